#include "world.h"

#include <stdlib.h>
#include <treeline.h>

/* An entity, and its share of the activities, with a tenth to spare. */
enum {
    BYTES_PER_ENTITY = 400
};

Town *town_create(void)
{
    return calloc(1, sizeof(Town));
}

void town_destroy(Town *town)
{
    if (!town)
        return;
    tl_kept_destroy(town->kept);
    free(town->directory);
    free(town->roots);
    arena_release(&town->arena);
    free(town);
}

bool town_reserve_roots(Town *town, size_t capacity)
{
    if (capacity <= town->root_capacity)
        return true;
    if (capacity > SIZE_MAX / sizeof(Object *))
        return false;
    Object **roots = realloc(town->roots, capacity * sizeof(Object *));
    if (!roots)
        return false;
    town->roots = roots;
    town->root_capacity = capacity;
    return true;
}

bool town_reserve(Town *town, size_t entity_count)
{
    if (entity_count >= SIZE_MAX / BYTES_PER_ENTITY ||
        !town_reserve_roots(town, town->root_count + 2 * entity_count + 1) ||
        !arena_grow(&town->arena, (entity_count + 1) * BYTES_PER_ENTITY))
        return false;
    memset(town->arena.unused, 0, town->arena.room);
    memset(town->roots + town->root_count, 0,
           (town->root_capacity - town->root_count) * sizeof(Object *));
    return true;
}
