/* Time and memory of the town: saving, loading in steps, verifying and autosaving. */
#include "scaling.h"

#include <math.h>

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

void measure_autosave(char **arguments)
{
    Town *town = generate(arguments[1], TOWN_ENTITIES_FIRST);
    tl_registry *classes = town_classes(TOWN_BY_TABLES, NULL);
    const tl_sink sink = {.path = arguments[0]};
    for (size_t round = parse_count(arguments[2]); round > 0; round--) {
        if (!town_tick(town))
            die("out of memory");
        double start = wall_ms();
        double thread_start = thread_ms();
        tl_saver *saver =
            town_saver_open(town, &sink, classes, &(tl_save_options){.background = true});
        tl_saver_poll(saver);
        print_figure("pause_ms", wall_ms() - start);
        print_figure("pause_thread_ms", thread_ms() - thread_start);
        commit(saver);
        print_figure("background_ms", wall_ms() - start);

        start = wall_ms();
        commit(town_saver_open(town, &sink, classes, NULL));
        print_figure("plain_ms", wall_ms() - start);
        end_line();
    }
    tl_registry_destroy(classes);
    town_destroy(town);
}
