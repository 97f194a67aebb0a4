/** How the hand-written loader turns ids into handles: an open-addressing map, and a list of the
 *  references that came before their targets. Each look-up waits in a ring while its cell is
 *  fetched. Like Treeline, it refuses a duplicate id, a missing target and a target of the wrong
 *  class. */
#ifndef SCENE_LINKER_H
#define SCENE_LINKER_H

#include "engine.h"

typedef struct Cell {
    uint64_t id;
    Handle handle;
} Cell;

typedef struct Reference {
    uint64_t id;
    Handle *field;
    uint32_t kinds; /**< A bit for each kind that the target may have. */
} Reference;

enum {
    RING_SIZE = 32
};

typedef struct Linker {
    Cell *cells;
    size_t mask, room;
    unsigned shift;
    Cell entities[RING_SIZE];
    Reference references[RING_SIZE];
    size_t entity_count, reference_count;
    Reference *fixups;
    size_t fixup_count, fixup_capacity;
} Linker;

void linker_begin(Linker *linker, size_t entity_count);
/** Fills every field that is still empty, and frees the linker's memory. */
void linker_end(Linker *linker);
void linker_postpone(Linker *linker, Reference reference);

static inline size_t linker_home(const Linker *linker, uint64_t id)
{
    return (size_t)(id * 0x9e3779b97f4a7c15U >> linker->shift);
}

static inline Cell *linker_cell(const Linker *linker, uint64_t id)
{
    size_t at = linker_home(linker, id);
    while (linker->cells[at].id != id && linker->cells[at].id != 0)
        at = (at + 1) & linker->mask;
    return &linker->cells[at];
}

static inline bool linker_fill(const Linker *linker, Reference reference)
{
    const Cell *cell = linker_cell(linker, reference.id);
    if (cell->id == 0)
        return false;
    require(reference.kinds >> kind_of(cell->handle) & 1, "a target of the wrong class");
    *reference.field = cell->handle;
    return true;
}

static inline void linker_declare(Linker *linker, Cell entity)
{
    __builtin_prefetch(&linker->cells[linker_home(linker, entity.id)], 1);
    Cell *turn = &linker->entities[linker->entity_count++ % RING_SIZE];
    if (turn->id != 0) {
        Cell *cell = linker_cell(linker, turn->id);
        require(cell->id == 0, "duplicate id");
        require(linker->room-- > 0, "more entities than the file said");
        *cell = *turn;
    }
    *turn = entity;
}

static inline void linker_link(Linker *linker, Reference reference)
{
    __builtin_prefetch(&linker->cells[linker_home(linker, reference.id)]);
    Reference *turn = &linker->references[linker->reference_count++ % RING_SIZE];
    if (turn->id != 0 && !linker_fill(linker, *turn))
        linker_postpone(linker, *turn);
    *turn = reference;
}

#endif
