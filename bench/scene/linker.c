#define _DEFAULT_SOURCE
#include "linker.h"

#include <stdlib.h>
#include <sys/mman.h>

static size_t map_size(const Linker *linker)
{
    return (linker->mask + 1) * sizeof(Cell);
}

/* The map is sized once, and is at most two thirds full. Like Treeline's, it asks for huge pages.
 */
void linker_begin(Linker *linker, size_t entity_count)
{
    *linker = (Linker){.mask = 1, .room = entity_count, .shift = 63};
    for (; linker->mask < entity_count + entity_count / 2; linker->shift--)
        linker->mask = linker->mask * 2 + 1;
    void *cells =
        mmap(NULL, map_size(linker), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    require(cells != MAP_FAILED, "out of memory"); /* NOLINT(performance-no-int-to-ptr) */
    madvise(cells, map_size(linker), MADV_HUGEPAGE);
    linker->cells = cells;
}

void linker_postpone(Linker *linker, Reference reference)
{
    if (linker->fixup_count == linker->fixup_capacity) {
        linker->fixup_capacity = 2 * linker->fixup_capacity + 1024;
        linker->fixups =
            allocated(realloc(linker->fixups, linker->fixup_capacity * sizeof reference));
    }
    linker->fixups[linker->fixup_count++] = reference;
}

void linker_end(Linker *linker)
{
    for (size_t i = 0; i < RING_SIZE; i++)
        linker_declare(linker, (Cell){0});
    for (size_t i = 0; i < RING_SIZE; i++)
        linker_link(linker, (Reference){0});
    for (size_t i = 0; i < linker->fixup_count; i++) {
        if (i + RING_SIZE < linker->fixup_count) {
            const Reference *ahead = &linker->fixups[i + RING_SIZE];
            __builtin_prefetch(&linker->cells[linker_home(linker, ahead->id)]);
            __builtin_prefetch(ahead->field, 1);
        }
        require(linker_fill(linker, linker->fixups[i]), "missing entity");
    }
    free(linker->fixups);
    munmap(linker->cells, map_size(linker));
}
