/** What the worlds have in common, and what each gives the driver. Running out of memory ends the
 *  program. */
#ifndef DRIVER_WORLD_H
#define DRIVER_WORLD_H

#include "arena.h"
#include "frames.h"
#include "require.h"

#include <string.h>
#include <treeline.h>

typedef union Root {
    void *pointer;
    uint32_t handle;
} Root;

/** The start of each world's own struct. Objects lie in the arena, and own strings and lists that
 *  come from malloc. */
typedef struct World {
    const struct WorldType *type;
    /** The game is the patched release: a widened field lies in its `wide_` member. */
    bool patched;
    Arena arena;
    Root *roots;
    size_t root_count, root_capacity;
    size_t node_count, entity_count;
    size_t arena_size; /**< The bytes taken from the arena. */
    size_t heap_size;  /**< About what the blocks from world_allocate take. */
} World;

typedef struct WorldType {
    const char *name;
    size_t size;
    /** Adds about `node_count` nodes: first the roots that others need, whose count it returns,
     *  and then the trees. */
    size_t (*generate)(World *world, size_t node_count, uint64_t *random);
    /** A hash of everything that a load restores, the order of the roots included. */
    uint64_t (*checksum)(const World *world);
    /** Frees what the objects own. */
    void (*release)(World *world);

    void (*describe)(tl_registry *registry, bool patched);
    void (*identify)(tl_call *call, void *world, tl_identity *identity);
    void (*add_trees)(const World *world, tl_saver *saver);
    void (*attach_root)(tl_call *call, void *world, tl_object root);

    void (*save_by_hand)(const World *world, frame_writer *frames);
    void (*load_by_hand)(World *world, frame_reader *frames, size_t entity_count);
} WorldType;

typedef enum Order {
    ENTITIES_FIRST,
    SHUFFLED,
    TREES_FIRST,
    ORDER_COUNT
} Order;

extern const char *const order_names[ORDER_COUNT];

World *world_create(const WorldType *type);
/** `order` changes only the order of the roots. */
World *world_generate(const WorldType *type, size_t node_count, uint64_t seed, Order order);
void world_destroy(World *world);

void world_reserve_roots(World *world, size_t capacity);
/** For generators: zeroed memory for a list, null for no items; and a copy of a string. */
void *world_allocate(World *world, size_t count, size_t item_size);
char *world_copy_text(World *world, const char *text);

static inline void *world_take(World *world, size_t size)
{
    world->arena_size += size;
    return allocated(arena_take(&world->arena, size));
}

static inline void world_add_root(World *world, Root root)
{
    if (world->root_count == world->root_capacity)
        world_reserve_roots(world, 2 * world->root_count + 64);
    world->roots[world->root_count++] = root;
}

#endif
