/* An entity component system. Entities are 32-bit handles, of which 0 is a valid one, and get new
 * handles when loaded. Components are their children, in an array that moves as it grows. */
#include "example.h"

typedef uint32_t Entity; /* The generation, then 16 bits of index. */
#define NO_ENTITY UINT32_MAX
#define INDEX(entity) ((entity)&0xffffU)

typedef struct Position {
    float x, y;
} Position;

typedef struct Chase {
    Entity prey;
} Chase;

typedef struct Row {
    Entity entity; /* NO_ENTITY once it is destroyed. */
    bool has_position, has_chase;
    Position position;
    Chase chase;
} Row;

typedef struct World {
    Row *rows;
    uint32_t count;
    uint16_t *tiles;
    size_t tile_count;
} World;

static Entity entity_new(World *world)
{
    EXPECT(world->count < INDEX(NO_ENTITY));
    Row *moved = allocate((world->count + 1) * sizeof(Row));
    for (uint32_t i = 0; i < world->count; i++)
        moved[i] = world->rows[i];
    free(world->rows);
    world->rows = moved;
    world->rows[world->count].entity = world->count;
    return world->count++;
}

static Row *row_of(World *world, tl_object entity)
{
    return &world->rows[INDEX(entity)];
}

/* ---- Entities ---- */

static tl_object entity_create(tl_call *call, void *world)
{
    (void)call;
    return entity_new(world);
}

/* A stale handle is saved as null, so it cannot come to mean some other entity. */
static void entity_identify(tl_call *call, void *world, tl_identity *identity)
{
    (void)call;
    identity->dead = row_of(world, identity->object)->entity != identity->object;
}

/* A component's object is its entity's handle; the class says which component is meant. */
static bool entity_next_child(tl_call *call, void *world, tl_object entity, tl_child *child)
{
    (void)call;
    const Row *row = row_of(world, entity);
    const char *components[] = {row->has_position ? "Position" : NULL,
                                row->has_chase ? "Chase" : NULL};
    child->object = entity;
    child->class_name = NULL;
    while (!child->class_name && child->cursor < TL_COUNT(components))
        child->class_name = components[child->cursor++];
    return child->class_name != NULL;
}

/* ---- Components ---- */

static tl_object component_create(tl_call *call, void *world)
{
    tl_object entity = 0;
    if (!tl_call_parent(call, "Entity", &entity))
        tl_call_fail(call, "a component must belong to an entity");
    else if (tl_call_is_a(call, "Position"))
        row_of(world, entity)->has_position = true;
    else
        row_of(world, entity)->has_chase = true;
    return entity;
}

static void *position_locate(tl_call *call, void *world, tl_object entity)
{
    (void)call;
    return &row_of(world, entity)->position;
}

static void *chase_locate(tl_call *call, void *world, tl_object entity)
{
    (void)call;
    return &row_of(world, entity)->chase;
}

static const tl_field position_fields[] = {TL_FIELD(Position, x), TL_FIELD(Position, y)};
static const tl_field chase_fields[] = {
    TL_LINK(Chase, prey, "Entity", .as = TL_AS_HANDLE, .null_value = NO_ENTITY),
};

/* ---- The tile map ---- */

static tl_object tiles_create(tl_call *call, void *world)
{
    (void)call;
    return tl_object_of(world);
}

static void tiles_visit(tl_call *call, void *user, tl_object object)
{
    (void)user;
    World *world = tl_pointer(object);
    size_t count = tl_visit_count(call, "tiles", world->tile_count);
    if (count != world->tile_count) {
        free(world->tiles);
        world->tiles = allocate((count + 1) * sizeof *world->tiles);
        world->tile_count = count;
    }
    tl_visit_packed(call, "tiles", TL_U16, world->tiles, count);
}

static tl_registry *describe_classes(void)
{
    const tl_class all[] = {
        {.name = "Entity",
         .create = entity_create,
         .identify = entity_identify,
         .child_class = "*",
         .next_child = entity_next_child,
         .ready_after_children = true},
        {TL_CLASS(Position, position_fields), .create = component_create,
         .locate = position_locate},
        {TL_CLASS(Chase, chase_fields), .create = component_create, .locate = chase_locate},
        {.name = "TileMap", .create = tiles_create, .visit = tiles_visit},
    };
    tl_registry *classes = tl_registry_create(NULL);
    for (size_t i = 0; i < TL_COUNT(all); i++)
        tl_registry_add(classes, &all[i]);
    return classes;
}

static bool save(World *world, tl_registry *classes, tl_error *error)
{
    tl_saver *saver =
        tl_saver_open("ecs.tl", classes, world, &(tl_save_options){.automatic_ids = true});
    for (uint32_t i = 0; i < world->count; i++)
        if (world->rows[i].entity != NO_ENTITY)
            tl_saver_add_handle(saver, "Entity", world->rows[i].entity);
    tl_saver_add_tree(saver, "TileMap", world);
    return tl_saver_commit(saver, error);
}

static void chase(World *world, Entity hunter, Entity prey)
{
    row_of(world, hunter)->has_chase = true;
    row_of(world, hunter)->chase.prey = prey;
}

static void world_clear(World *world)
{
    free(world->rows);
    free(world->tiles);
}

int main(void)
{
    World world = {.tiles = allocate(1000000 * sizeof(uint16_t)), .tile_count = 1000000};
    for (size_t i = 0; i < world.tile_count; i++)
        world.tiles[i] = (uint16_t)(i % 1009);
    Entity cat = entity_new(&world);
    Entity mouse = entity_new(&world);
    Entity owl = entity_new(&world);
    Entity dog = entity_new(&world);
    row_of(&world, dog)->has_position = true;
    row_of(&world, dog)->position = (Position){3, 4};
    chase(&world, cat, dog);
    chase(&world, dog, cat);
    chase(&world, owl, mouse);
    row_of(&world, mouse)->entity = NO_ENTITY;

    tl_registry *classes = describe_classes();
    World loaded = {0};
    tl_error error;
    or_exit(save(&world, classes, &error), &error);
    or_exit(tl_load("ecs.tl", classes, &loaded, NULL, &error), &error);

    /* With the mouse gone, the owl is 1 and the dog is 2. */
    EXPECT(loaded.count == 3);
    EXPECT(loaded.rows[0].chase.prey == 2 && loaded.rows[2].chase.prey == 0);
    EXPECT(loaded.rows[1].chase.prey == NO_ENTITY);
    EXPECT(loaded.rows[2].position.y == 4 && !loaded.rows[0].has_position);
    EXPECT(loaded.tile_count == world.tile_count);
    EXPECT(memcmp(loaded.tiles, world.tiles, world.tile_count * sizeof(uint16_t)) == 0);
    world_clear(&world);
    world_clear(&loaded);
    tl_registry_destroy(classes);
    return 0;
}
