/* A table for people, with columns as wide as their widest cell. */
#ifndef TOOL_GRID_H
#define TOOL_GRID_H

#include "shell/console.h"

typedef struct cell {
    size_t start;
    size_t size;
    colour shade;
} cell;

typedef struct grid {
    const char *alignment; /* For each column, 'l' or 'r'. There are 12 at most. */
    buffer text;
    TLI_ARRAY(cell) cells;
} grid;

/* Fills the next cell with text that may come from a save. */
void grid_add(grid *g, colour shade, const char *text);
/* Fills a row with titles, which are separated by '|'. */
void grid_add_titles(grid *g, const char *titles);
/* Fills the next cell with a bar that is longest when `value` is `largest`. */
void grid_add_bar(grid *g, colour shade, uint64_t value, uint64_t largest);
/* Prints and frees the table. */
void grid_print(grid *g);

#endif
