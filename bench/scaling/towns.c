/* Time and memory of the town: saving, loading in steps, verifying and autosaving. */
#include "scaling.h"

#include "autosave.h"

#include <math.h>
#include <time.h>

static Town *generate(const char *entities, TownOrder order)
{
    Town *town = town_generate(parse_count(entities), 1, order);
    if (!town)
        die("out of memory");
    return town;
}

void measure_town_save(char **arguments)
{
    Town *town = generate(arguments[1], parse_order(arguments[2]));
    tl_registry *classes = town_classes(TOWN_BY_TABLES, NULL);
    double start = wall_ms();
    commit(town_saver_open(town, &(tl_sink){.path = arguments[0]}, classes, NULL));
    print_figure("ms", wall_ms() - start);
    print_checksum(town);
    end_line();
    tl_registry_destroy(classes);
    town_destroy(town);
}

static void print_load(const tl_stats *stats, double start, double resident_before)
{
    print_figure("ms", wall_ms() - start);
    print_figure("resident_mib", peak_resident_mib() - resident_before);
    print_figure("peak_memory", (double)stats->peak_memory);
    print_figure("holds", (double)stats->holds);
    print_figure("spilled", (double)stats->spilled);
    print_figure("read_back", (double)stats->read_back);
    print_figure("reads", reads_so_far());
}

void measure_town_load(char **arguments)
{
    tl_registry *classes = town_classes(TOWN_BY_TABLES, NULL);
    Town *town = town_create();
    if (!town || !town_reserve(town, parse_count(arguments[1])))
        die("out of memory");
    uint32_t budget = (uint32_t)parse_count(arguments[2]);
    double resident = resident_mib();
    double start = wall_ms();

    /* The open counts towards the first step, and the close as a step of its own. */
    double step_start = thread_ms();
    double longest = 0;
    uint32_t steps = 0;
    tl_loader *loader = town_loader_open(town, &(tl_source){.path = arguments[0]}, classes, NULL);
    for (tl_status status = TL_MORE; status == TL_MORE; steps++) {
        status = town_loader_step(loader, budget);
        double now = thread_ms();
        longest = fmax(longest, now - step_start);
        step_start = now;
    }
    tl_stats stats = *tl_loader_stats(loader);
    tl_error error;
    if (!town_loader_close(town, loader, &error))
        die(error.message);
    print_figure("close_ms", thread_ms() - step_start);
    print_load(&stats, start, resident);
    print_figure("steps", steps);
    print_figure("longest_ms", longest);
    print_checksum(town);
    end_line();
    tl_registry_destroy(classes);
    town_destroy(town);
}

void measure_town_verify(char **arguments)
{
    double resident = resident_mib();
    double start = wall_ms();
    tl_stats stats =
        load_all(tl_loader_open(arguments[0], NULL, NULL, &(tl_load_options){.verify_only = true}));
    print_load(&stats, start, resident);
    end_line();
}

static double process_ms(void)
{
    return 1000.0 * (double)clock() / CLOCKS_PER_SEC;
}

/* All that the other threads do is the save's work. */
void measure_stepped_save(char **arguments)
{
    Town *town = generate(arguments[1], TOWN_SHUFFLED);
    tl_registry *classes = town_classes(TOWN_BY_TABLES, NULL);
    const tl_sink sink = {.path = arguments[0]};
    const tl_save_options options = {.background = true};
    double start = process_ms();
    commit(town_saver_open(town, &sink, classes, &options));
    print_figure("plain_ms", process_ms() - start);

    TownFrames frames;
    tl_error error;
    start = process_ms() - thread_ms();
    if (!town_autosave(town, &sink, classes, &options, &frames, &error))
        die(error.message);
    print_figure("work_ms", frames.all + process_ms() - thread_ms() - start);
    print_figure("start_ms", frames.start);
    print_figure("longest_ms", frames.longest);
    print_figure("frames", (double)frames.count);
    end_line();
    tl_registry_destroy(classes);
    town_destroy(town);
}
