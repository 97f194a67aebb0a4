#include "scaling.h"

#include <stdlib.h>

static const struct {
    const char *name, *parameters;
    int count;
    void (*run)(char **arguments);
} commands[] = {
    {"save", "FILE ENTITIES ORDER", 3, measure_town_save},
    {"load", "FILE ENTITIES STEP_MICROSECONDS", 3, measure_town_load},
    {"verify", "FILE", 1, measure_town_verify},
    {"stepped", "FILE ENTITIES", 2, measure_stepped_save},
    {"shape", "FILE COUNT SHAPE", 3, measure_shape},
    {"ordeals", "", 0, list_ordeals},
    {"ordeal", "FILE COUNT NAME", 3, write_ordeal},
    {"steps", "FILE COUNT NAME system|engine", 4, measure_ordeal},
    {"cargo", "FILE MEGABYTES ORDER", 3, write_cargo},
    {"tool", "TREELINE FILE HOLD_BUDGET", 3, measure_tool},
    {"pipe", "MEGABYTES reader|loader", 2, measure_pipe},
    {"tiles", "COUNT ROUNDS", 2, measure_tiles},
};

static const char *separator = "{";

void die(const char *problem)
{
    fprintf(stderr, "bench_scaling: %s\n", problem);
    exit(EXIT_FAILURE);
}

size_t parse_count(const char *text)
{
    char *end = NULL;
    size_t count = strtoul(text, &end, 10);
    if (*text == '-' || *end != '\0' || count == 0)
        die("a count must be a whole number above zero");
    return count;
}

TownOrder parse_order(const char *text)
{
    TownOrder order = TOWN_SHUFFLED;
    if (!town_order_named(text, &order))
        die("unknown order");
    return order;
}

void *allocate_zeroed(size_t count, size_t size)
{
    void *block = calloc(count, size);
    if (!block)
        die("out of memory");
    return block;
}

void print_figure(const char *name, double value)
{
    printf("%s\"%s\": %.4f", separator, name, value);
    separator = ", ";
}

void print_checksum(const Town *town)
{
    /* The top 48 bits, which a double holds exactly. */
    print_figure("checksum", (double)(town_checksum(town) >> 16));
}

void end_line(void)
{
    puts("}");
    fflush(stdout);
    separator = "{";
}

void commit(tl_saver *saver)
{
    tl_error error;
    if (!tl_saver_commit(saver, &error))
        die(error.message);
}

tl_stats load_all(tl_loader *loader)
{
    while (tl_loader_step(loader, TL_NO_DEADLINE) == TL_MORE)
        continue;
    tl_stats stats = *tl_loader_stats(loader);
    tl_error error;
    if (!tl_loader_close(loader, &error))
        die(error.message);
    return stats;
}

int main(int count, char **arguments)
{
    for (size_t i = 0; i < TL_COUNT(commands); i++) {
        if (count == 2 + commands[i].count && strcmp(arguments[1], commands[i].name) == 0) {
            commands[i].run(arguments + 2);
            return EXIT_SUCCESS;
        }
    }
    for (size_t i = 0; i < TL_COUNT(commands); i++)
        fprintf(stderr, "usage: bench_scaling %s %s\n", commands[i].name, commands[i].parameters);
    return 2;
}
