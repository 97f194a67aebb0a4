#include "steps/bazaar.h"
#include "support/allocator.h"
#include "support/jobs.h"
#include "support/require.h"

#include <inttypes.h>
#include <string.h>

enum {
    LONGEST_TEXT = 256 * BAZAAR_ROOM,
    FIRST_OWN_ID = 5000
};

typedef struct roster {
    uint64_t ids[BAZAAR_ROOM];
    size_t count;
} roster;

/* An automatic id becomes the place of its node, or zero if there is none. */
static uint64_t plain_id(const roster *nodes, uint64_t id)
{
    for (size_t i = 0; id && id < FIRST_OWN_ID && i < nodes->count; i++)
        if (nodes->ids[i] == id)
            return i + 1;
    return id < FIRST_OWN_ID ? 0 : id;
}

char *bazaar_describe(tl_buffer file)
{
    const tl_source source = {.data = file.data, .size = file.size};
    roster nodes = {0};
    const tl_node *node;
    tl_error error;
    tl_reader *reader = tl_reader_open_source(&source, NULL);
    while (tl_reader_next(reader, &node) && nodes.count < BAZAAR_ROOM)
        nodes.ids[nodes.count++] = node->id;
    REQUIRE(tl_reader_close(reader, &error), "%s", error.message);

    char *text = must_allocate(LONGEST_TEXT, 1);
    size_t size = 0;
    for (reader = tl_reader_open_source(&source, NULL); tl_reader_next(reader, &node);) {
        size += (size_t)snprintf(text + size, LONGEST_TEXT - size, "\n%" PRIu32 " %s %" PRIu64,
                                 node->depth, node->layout->class_name, plain_id(&nodes, node->id));
        for (size_t i = 0; i < node->layout->field_count; i++) {
            tl_value value = tl_node_field(node, i);
            if (value.type != TL_TYPE_ABSENT)
                size += (size_t)snprintf(text + size, LONGEST_TEXT - size, " %s=%" PRIu64,
                                         node->layout->fields[i].name,
                                         value.type == TL_TYPE_INT || value.type == TL_TYPE_UINT
                                             ? tl_value_uint(value)
                                             : plain_id(&nodes, tl_value_id(value)));
        }
    }
    REQUIRE(tl_reader_close(reader, &error), "%s", error.message);
    return text;
}

static void step_and_play(bazaar *game, job_runner *jobs)
{
    rng *random = game->random;
    uint64_t liveliness = rng_between(random, 1, 60);
    double progress = 0;
    do {
        while (rng_chance(random, (unsigned)liveliness))
            bazaar_play(game);
        job_runner_poll(jobs);
        REQUIRE(tl_saver_progress(game->saver) >= progress, "the progress fell");
        progress = tl_saver_progress(game->saver);
    } while (rng_below(random, 400) != 1 && tl_saver_step(game->saver, 0) == TL_MORE);
}

void bazaar_check(rng *random)
{
    bazaar *game = bazaar_create(bazaar_random_ways(random), random);
    tl_buffer files[2] = {{0}};
    tl_error error;
    tl_saver *plain =
        bazaar_open_saver(game, &(tl_sink){.buffer = &files[0]}, (tl_save_options){0}, false);
    REQUIRE(tl_saver_commit(plain, &error), "%s", error.message);

    counting_allocator counter;
    job_runner *jobs = job_runner_create((job_style)rng_below(random, JOBS_LATE));
    bazaar_open_saver(game, &(tl_sink){.buffer = &files[1]},
                      (tl_save_options){.allocator = counting_allocator_init(&counter),
                                        .jobs = job_runner_jobs(jobs)},
                      true);
    step_and_play(game, jobs);
    REQUIRE(tl_saver_commit(game->saver, &error), "%s", error.message);
    job_runner_finish(jobs);

    char *texts[2] = {bazaar_describe(files[0]), bazaar_describe(files[1])};
    REQUIRE(strcmp(texts[0], texts[1]) == 0, "a plain save has%s\nbut one in steps has%s", texts[0],
            texts[1]);
    for (size_t i = 0; i < 2; i++) {
        free(texts[i]);
        tl_buffer_release(&files[i]);
    }
    REQUIRE(counter.blocks == 0, "the save has leaked");
    bazaar_destroy(game);
}
