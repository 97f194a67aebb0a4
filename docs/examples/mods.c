/* A mod is removed, then comes back. The plain game keeps what it does not understand and saves it
 * again, in place, although every save numbers its own entities anew. */
#include "example.h"

/* One struct serves for the game's Things and the mod's Dragons, to keep the example short. */
typedef struct Thing {
    const char *class_name;
    char name[16];
    struct Thing *first_child, *next_sibling;
    struct Thing *fears;  /* A field that the mod adds to every Thing. */
    struct Thing *hoards; /* A field of the mod's Dragon. */
} Thing;

typedef struct World {
    Thing things[8];
    size_t count;
} World;

static Thing *thing_new(World *world, const char *class_name, const char *name)
{
    EXPECT(world->count < TL_COUNT(world->things));
    Thing *thing = &world->things[world->count++];
    thing->class_name = class_name;
    snprintf(thing->name, sizeof thing->name, "%s", name);
    return thing;
}

static Thing *append(Thing *parent, Thing *child)
{
    Thing **end = &parent->first_child;
    while (*end)
        end = &(*end)->next_sibling;
    return *end = child;
}

static tl_object thing_create(tl_call *call, void *world)
{
    return tl_object_of(thing_new(world, tl_call_class(call)->name, ""));
}

static void thing_identify(tl_call *call, void *world, tl_identity *identity)
{
    (void)call, (void)world;
    identity->class_name = ((const Thing *)tl_pointer(identity->object))->class_name;
}

static bool thing_next_child(tl_call *call, void *world, tl_object parent, tl_child *child)
{
    (void)call, (void)world;
    const Thing *from = tl_pointer(child->index == 0 ? parent : child->object);
    child->object = tl_object_of(child->index == 0 ? from->first_child : from->next_sibling);
    return child->object != 0;
}

static void thing_attach(tl_call *call, void *world, tl_object parent, tl_object child,
                         const char *slot)
{
    (void)call, (void)world, (void)slot;
    append(tl_pointer(parent), tl_pointer(child));
}

static const tl_field thing_fields[] = {TL_FIELD(Thing, name), TL_LINK(Thing, fears, "Thing")};
static const tl_field dragon_fields[] = {TL_LINK(Thing, hoards, "Thing")};

static tl_registry *describe_classes(bool with_mod)
{
    tl_registry *classes = tl_registry_create(NULL);
    tl_registry_add(classes, &(tl_class){.name = "Thing",
                                         .fields = thing_fields,
                                         .field_count = with_mod ? 2 : 1,
                                         .referable = true,
                                         .create = thing_create,
                                         .identify = thing_identify,
                                         .next_child = thing_next_child,
                                         .attach = thing_attach});
    if (with_mod)
        tl_registry_add(classes, &(tl_class){.name = "Dragon",
                                             .base = "Thing",
                                             .fields = dragon_fields,
                                             .field_count = 1});
    return classes;
}

static void tell_player(void *user, tl_loss loss, const tl_error *cause)
{
    (void)user, (void)loss;
    printf("A mod that is switched off has lost some data: %s\n", cause->message);
}

static bool save(const Thing *root, tl_registry *classes, const tl_kept *kept, tl_error *error)
{
    tl_save_options options = {.automatic_ids = true, .kept = kept, .on_loss = tell_player};
    tl_saver *saver = tl_saver_open("valley.tl", classes, NULL, &options);
    tl_saver_add_tree(saver, "Thing", root);
    return tl_saver_commit(saver, error);
}

static bool load(World *world, tl_registry *classes, tl_kept *kept, tl_error *error)
{
    tl_load_options options = {
        .unknown_classes = TL_UNKNOWN_KEEP, .unknown_fields = TL_UNKNOWN_KEEP, .kept = kept};
    return tl_load("valley.tl", classes, world, &options, error);
}

static void play_with_mod(tl_registry *modded)
{
    World world = {0};
    Thing *valley = thing_new(&world, "Thing", "valley");
    Thing *farmer = append(valley, thing_new(&world, "Thing", "farmer"));
    Thing *dragon = append(valley, thing_new(&world, "Dragon", "dragon"));
    append(dragon, thing_new(&world, "Thing", "egg"));
    dragon->hoards = append(valley, thing_new(&world, "Thing", "gold"));
    farmer->fears = dragon;
    tl_error error;
    or_exit(save(valley, modded, NULL, &error), &error);
}

static void play_without_mod(tl_registry *plain)
{
    World world = {0};
    tl_kept *kept = tl_kept_create(NULL);
    tl_error error;
    or_exit(load(&world, plain, kept, &error), &error);
    EXPECT(world.count == 3);

    /* The farmer's new hat takes an id, so all that follows is renumbered. */
    Thing *valley = &world.things[0];
    append(valley->first_child, thing_new(&world, "Thing", "hat"));
    /* The kept dragon is the valley's child, so the kept data must hear that the valley moves. */
    Thing moved = *valley;
    tl_kept_move(kept, "Thing", tl_object_of(valley), tl_object_of(&moved));
    or_exit(save(&moved, plain, kept, &error), &error);
    tl_kept_destroy(kept);
}

int main(void)
{
    tl_registry *modded = describe_classes(true);
    tl_registry *plain = describe_classes(false);
    play_with_mod(modded);
    play_without_mod(plain);

    World world = {0};
    tl_error error;
    or_exit(tl_load("valley.tl", modded, &world, NULL, &error), &error);
    const Thing *farmer = world.things[0].first_child;
    const Thing *dragon = farmer->next_sibling;
    EXPECT(strcmp(farmer->first_child->name, "hat") == 0);
    EXPECT(strcmp(dragon->class_name, "Dragon") == 0 && farmer->fears == dragon);
    EXPECT(strcmp(dragon->first_child->name, "egg") == 0);
    EXPECT(dragon->hoards == dragon->next_sibling && strcmp(dragon->hoards->name, "gold") == 0);
    tl_registry_destroy(plain);
    tl_registry_destroy(modded);
    return 0;
}
