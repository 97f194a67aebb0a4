/* When held subtrees come back, how they are read, and what is known of a child that waited. */
#include "crowd.h"

#include "support/jobs.h"
#include "support/scratch.h"

#include <stdio.h>
#include <string.h>

enum {
    KIB = 1024,
    MIB = 1024 * KIB,
    TREES = 40009,
    SHUFFLE = 7919
};

static const tl_scratch no_scratch;

static void trees_that_need_what_soon_follows_do_not_pile_up(void **state)
{
    rig *f = *state;
    for (uint64_t lead = 1; lead <= 4000; lead *= 4000) {
        start_writing(f, NULL);
        for (uint64_t n = 1; n <= 2 * TREES + lead; n++) {
            crowd_put(f, 0, 0, n <= 2 * TREES ? n + lead : 0, 100);
            crowd_put(f, 0, n, 0, 0);
        }
        assert_ok(commit(f), &f->error);
        crowd all;
        assert_ok(crowd_load(&all, f, (tl_load_options){0}), &f->error);
        assert_at_most(all.stats.peak_held, 4 * lead * 140 + 256 * KIB);
    }
}

/* Each entity needs the one before. The first needs one that soon comes, and a large tree before it
 * one that comes last. */
static void what_waits_behind_a_held_entity_brings_it_back(void **state)
{
    rig *f = *state;
    enum {
        SOON = 2 * TREES + 1,
        LAST
    };
    start_writing(f, NULL);
    crowd_put(f, 0, 0, LAST, 50000);
    for (uint64_t n = 1; n < SOON; n++) {
        crowd_put(f, 0, n, n > 1 ? n - 1 : SOON, 100);
        if (n == 10)
            crowd_put(f, 0, SOON, 0, 0);
    }
    crowd_put(f, 0, LAST, 0, 0);
    assert_ok(commit(f), &f->error);
    crowd all;
    assert_ok(crowd_load(&all, f, (tl_load_options){.hold_budget = MIB, .scratch = &no_scratch}),
              &f->error);
}

static void a_tree_that_is_held_once_costs_only_its_bytes(void **state)
{
    rig *f = *state;
    uint64_t peaks[2];
    for (uint64_t i = 0; i < 2; i++) {
        start_writing(f, NULL);
        for (uint64_t n = 0; n < TREES + i * 200000; n++)
            crowd_put(f, 0, 0, 1, 0);
        crowd_put(f, 0, 1, 0, 0);
        assert_ok(commit(f), &f->error);
        tl_stats stats;
        assert_ok(crowd_verify(f, (tl_load_options){.hold_budget = 1}, &stats), &f->error);
        peaks[i] = stats.peak_memory;
    }
    assert_at_most(peaks[1], peaks[0] + 200000);
}

/* Entities, each of which needs one of the last, which are themselves held to the end. */
static void write_entities_that_are_held_twice(rig *f)
{
    start_writing(f, NULL);
    for (uint64_t n = 1; n <= TREES; n++)
        crowd_put(f, 0, n, TREES + 1 + n * SHUFFLE % TREES, 300);
    for (uint64_t n = 1; n <= TREES; n++)
        crowd_put(f, 0, TREES + n, 2 * TREES + 1, 0);
    crowd_put(f, 0, 2 * TREES + 1, 0, 0);
    assert_ok(commit(f), &f->error);
}

static void the_spill_is_read_in_long_runs(void **state)
{
    rig *f = *state;
    for (int twice = 0; twice < 2; twice++) {
        if (twice)
            write_entities_that_are_held_twice(f);
        else
            crowd_write_trees_first(f, TREES, SHUFFLE);
        memory_scratch storage;
        crowd all;
        tl_load_options options = {.hold_budget = 3 * MIB,
                                   .scratch = memory_scratch_init(&storage)};
        assert_ok(crowd_load(&all, f, options), &f->error);
        memory_scratch_release(&storage);
        assert_at_most(4 * MIB, storage.read);
        assert_at_most(storage.calls * 16 * KIB, storage.read + storage.written);
    }
}

static void jobs_make_no_difference_to_what_comes_back(void **state)
{
    rig *f = *state;
    write_entities_that_are_held_twice(f);
    crowd plain, helped;
    assert_ok(crowd_load(&plain, f, (tl_load_options){0}), &f->error);
    for (job_style style = JOBS_BUILT_IN; style < JOB_STYLE_COUNT; style++) {
        job_runner *runner = job_runner_create(style);
        assert_ok(crowd_load(&helped, f,
                             (tl_load_options){.hold_budget = style * 4 * (uint64_t)MIB,
                                               .jobs = job_runner_jobs(runner)}),
                  &f->error);
        job_runner_finish(runner);
        assert_int_equal(helped.trace, plain.trace);
    }
}

static void a_load_can_be_closed_while_a_job_decodes_held_bytes(void **state)
{
    rig *f = *state;
    crowd_write_trees_first(f, 5000, 1);
    for (job_style style = JOBS_BUILT_IN; style < JOB_STYLE_COUNT; style++) {
        job_runner *runner = job_runner_create(style);
        crowd all;
        crowd_open(&all, f, NULL, (tl_load_options){.jobs = job_runner_jobs(runner)});
        while (all.made <= 5000)
            assert_status(tl_loader_step(all.loader, 0), TL_MORE);
        assert_false(crowd_close(&all, f));
        job_runner_finish(runner);
    }
}

/* ---- Scratch storage that changes a byte ---- */

typedef struct liar {
    memory_scratch storage;
    uint64_t offset;
} liar;

static bool write_truly(void *user, uint64_t offset, const void *data, size_t size)
{
    const tl_scratch *inner = &((liar *)user)->storage.scratch;
    return inner->write(inner->user, offset, data, size);
}

static bool read_falsely(void *user, uint64_t offset, void *data, size_t size)
{
    const liar *me = user;
    bool good = me->storage.scratch.read(me->storage.scratch.user, offset, data, size);
    if (me->offset - offset < size)
        ((uint8_t *)data)[me->offset - offset] ^= 1;
    return good;
}

/* A changed value cannot be told from a saved one, but nothing may go astray: crowd_close checks
 * that each object was attached or discarded. */
static void a_changed_byte_in_the_spill_is_noticed_or_harmless(void **state)
{
    rig *f = *state;
    crowd_write_trees_first(f, 600, 7);
    size_t noticed = 0;
    for (uint64_t offset = 0; offset < 8000; offset += offset < 64 ? 1 : 29) {
        liar me = {.offset = offset};
        memory_scratch_init(&me.storage);
        crowd all;
        bool loaded = crowd_load(
            &all, f,
            (tl_load_options){
                .hold_budget = 1,
                .scratch = &(tl_scratch){.write = write_truly, .read = read_falsely, .user = &me}});
        memory_scratch_release(&me.storage);
        assert_true(!loaded || all.made == 3000);
        noticed += strstr(f->error.message, "other bytes") != NULL;
    }
    assert_at_most(200, noticed);
}

/* ---- The place of a child that is attached late ---- */

enum {
    CHILDREN = 300
};

typedef struct family {
    uint64_t refused; /* The child whose attach fails. */
    uint64_t attached;
} family;

static const char *slot_of(uint64_t index)
{
    return index % 5 == 0 ? "left" : index % 7 == 0 ? "right" : NULL;
}

static bool is_skipped(uint64_t index)
{
    return index % 11 == 3 || index % 11 == 4;
}

static tl_object create_numbered(tl_call *call, void *user)
{
    (void)user;
    return tl_call_node(call)->number - 2;
}

static void attach_or_refuse(tl_call *call, void *user, tl_object parent, tl_object child,
                             const char *slot)
{
    (void)parent;
    family *all = user;
    assert_string_equal(slot ? slot : "", slot_of(child) ? slot_of(child) : "");
    all->attached++;
    if (child == all->refused)
        tl_call_fail(call, "no room");
}

static void visit_need(tl_call *call, void *user, tl_object object)
{
    (void)user, (void)object;
    tl_visit_field(call,
                   &(tl_field){.name = "need", .kind = TL_KIND_NEED, .size = 8, .as = TL_AS_ID},
                   &(uint64_t){0});
}

/* Every third child is held, and every other has an id. */
static void write_family(rig *f, uint64_t id_step)
{
    tl_writer *writer = start_writing(f, NULL);
    uint32_t known = bare_layout(writer, "Item"), unknown = bare_layout(writer, "Other");
    tl_writer_begin_node(writer, known, 0, 0, NULL);
    tl_writer_end_node(writer);
    for (uint64_t i = 0; i < CHILDREN; i++) {
        tl_out *out = tl_writer_begin_node(writer, is_skipped(i) ? unknown : known, 1,
                                           i % 2 ? (i + 1) * id_step : 0, slot_of(i));
        tl_put_need(tl_put_key(out, "need"), i % 3 ? 0 : 1);
        tl_writer_end_node(writer);
    }
    tl_writer_begin_node(writer, known, 0, 1, NULL);
    tl_writer_end_node(writer);
    assert_ok(commit(f), &f->error);
}

static void a_late_attach_that_fails_names_its_child(void **state)
{
    rig *f = *state;
    static const uint64_t id_steps[] = {1, 0x9e3779b97f4a7c15U};
    tl_registry *classes = tl_registry_create(NULL);
    tl_registry_add(classes, &(tl_class){.name = "Item",
                                         .create = create_numbered,
                                         .visit = visit_need,
                                         .attach = attach_or_refuse});
    for (size_t way = 0; way < TL_COUNT(id_steps); way++) {
        write_family(f, id_steps[way]);
        tl_source source = rig_source(f);
        for (uint64_t i = 0, before = 0; i < CHILDREN; before += !is_skipped(i++)) {
            if (is_skipped(i))
                continue;
            family all = {.refused = i};
            tl_loader *loader = tl_loader_open_source(
                &source, classes, &all, &(tl_load_options){.unknown_classes = TL_UNKNOWN_SKIP});
            assert_status(tl_loader_step(loader, TL_NO_DEADLINE), TL_ERR_CALLBACK);
            assert_false(tl_loader_close(loader, &f->error));
            char place[32];
            (void)snprintf(place, sizeof place, "Item[%d]", (int)i);
            assert_error(&f->error, TL_ERR_CALLBACK, i % 2 ? "Item" : place, "no room");
            assert_int_equal(f->error.id, i % 2 ? (i + 1) * id_steps[way] : 0);
            assert_true(i % 2 || f->error.node == i + 2);
            assert_int_equal(all.attached, before + 1);
        }
    }
    tl_registry_destroy(classes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(trees_that_need_what_soon_follows_do_not_pile_up),
        TEST(what_waits_behind_a_held_entity_brings_it_back),
        TEST(a_tree_that_is_held_once_costs_only_its_bytes),
        TEST(the_spill_is_read_in_long_runs),
        TEST(jobs_make_no_difference_to_what_comes_back),
        TEST(a_load_can_be_closed_while_a_job_decodes_held_bytes),
        TEST(a_changed_byte_in_the_spill_is_noticed_or_harmless),
        TEST(a_late_attach_that_fails_names_its_child),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
