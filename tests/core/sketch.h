/* Small files written from a sketch, one node a line:
 *
 *     "Person ada #1 need=2\n"
 *     "  Eat lunch link=1 slot=body\n"
 *     "external #2\n"
 *
 * Two spaces are one level. The class and a label come first; then an id, a slot, references (need,
 * weak_need, link, weak_link, home, owner; deep_need lies inside containers) and integers under any
 * other name. The class Gate is ready only after its children. */
#ifndef CORE_SKETCH_H
#define CORE_SKETCH_H

#include "nodes.h"

/* Adds the sketch's nodes to `writer`. */
void sketch_put(tl_writer *writer, const char *sketch);
/* Writes the sketch to the rig's file, unchecked. */
void sketch_write(rig *f, const char *sketch);

/* Events as one line of text, to compare with what a test expects. */
typedef struct journal {
    char text[2048];
} journal;

/* Adds an entry, after a comma unless it is the first. */
void journal_add(journal *log, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
