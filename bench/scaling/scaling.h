/** The measurements behind bench/scale. Each prints lines of JSON, and exits on any failure. */
#ifndef BENCH_SCALING_H
#define BENCH_SCALING_H

#include "probe.h"
#include "town.h"

#include <stdio.h>

/* Each takes the arguments after its name; main.c lists them. */
void measure_town_save(char **arguments);
void measure_town_load(char **arguments);
void measure_town_verify(char **arguments);

void measure_stepped_save(char **arguments);
void measure_shape(char **arguments);
void measure_pipe(char **arguments);
void measure_tiles(char **arguments);
void measure_tool(char **arguments);
void measure_ordeal(char **arguments);
void write_cargo(char **arguments);
void write_ordeal(char **arguments);
void list_ordeals(char **arguments);

_Noreturn void die(const char *problem);
size_t parse_count(const char *text);
TownOrder parse_order(const char *text);
void *allocate_zeroed(size_t count, size_t size);

/** Adds a figure to the current line, and ends the line. */
void print_figure(const char *name, double value);
void print_checksum(const Town *town);
void end_line(void);

/** Commits the saver, or dies. */
void commit(tl_saver *saver);
/** Runs the loader to its end and closes it, or dies. */
tl_stats load_all(tl_loader *loader);

#endif
