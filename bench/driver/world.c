#include "world.h"

#include "random.h"

#include <stdlib.h>

const char *const order_names[] = {"entities-first", "shuffled", "trees-first"};

World *world_create(const WorldType *type)
{
    World *world = allocated(calloc(1, type->size));
    world->type = type;
    return world;
}

static void swap(Root *one, Root *other)
{
    Root first = *one;
    *one = *other;
    *other = first;
}

static void reverse(Root *roots, size_t count)
{
    for (size_t i = 0; i < count / 2; i++)
        swap(&roots[i], &roots[count - 1 - i]);
}

World *world_generate(const WorldType *type, size_t node_count, uint64_t seed, Order order)
{
    World *world = world_create(type);
    size_t needed_count = type->generate(world, node_count, &seed);
    Root *roots = world->roots;
    if (order == SHUFFLED) {
        for (uint32_t left = (uint32_t)world->root_count; left > 1; left--)
            swap(&roots[left - 1], &roots[random_below(&seed, left)]);
    } else if (order == TREES_FIRST) {
        reverse(roots, needed_count);
        reverse(roots + needed_count, world->root_count - needed_count);
        reverse(roots, world->root_count);
    }
    return world;
}

void world_destroy(World *world)
{
    world->type->release(world);
    arena_release(&world->arena);
    free(world->roots);
    free(world);
}

void world_reserve_roots(World *world, size_t capacity)
{
    world->roots = allocated(realloc(world->roots, capacity * sizeof(Root)));
    world->root_capacity = capacity;
}

void *world_allocate(World *world, size_t count, size_t item_size)
{
    if (count == 0)
        return NULL;
    /* glibc adds a word to each block, and rounds it up to 16 bytes and to 32 at least. */
    size_t size = (count * item_size + 8 + 15) / 16 * 16;
    world->heap_size += size < 32 ? 32 : size;
    return allocated(calloc(count, item_size));
}

char *world_copy_text(World *world, const char *text)
{
    size_t size = strlen(text) + 1;
    return memcpy(allocated(world_allocate(world, 1, size)), text, size);
}
