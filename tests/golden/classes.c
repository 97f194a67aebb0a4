/* The golden saves that the saver made load into the classes that it made them from. */
#include "golden.h"

#include <treeline/catalog.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    CALM = 1,
    HUNGRY = 2,
    MAP_ID = 900
};

typedef struct Food {
    int32_t price;
} Food;

typedef struct Point {
    float x, y;
} Point;

/* One struct serves for every class. */
typedef struct Thing {
    const char *class_name;
    char slot[8];
    struct Thing *children[4];
    size_t child_count;
    uint64_t id;
    char name[16];

    /* Person, by a table. */
    bool awake;
    int8_t luck;
    uint16_t age;
    int64_t debt;
    float height;
    double savings;
    char *motto, *nickname;
    uint8_t seal[3];
    int32_t mood;
    const Food *likes, *hates;
    int16_t scores[3];
    Point position, path[2];
    struct Thing *home, *friends[2];
    uint32_t rival; /* An id. */
    uint32_t map;   /* A handle. */

    /* Inn, by `visit`. */
    struct {
        char room[8];
        struct Thing *guest;
    } bookings[2];
    uint32_t takings[2];
    double prices[2];
    Point door;

    /* The mod adds `fears` to Person, and the class Dragon. */
    struct Thing *fears, *hoards;
} Thing;

typedef struct World {
    Thing things[5];
    size_t count;
    Thing *roots[2];
    size_t root_count;
} World;

static tl_object create(tl_call *call, void *user)
{
    World *world = user;
    assert_true(world->count < TL_COUNT(world->things));
    world->things[world->count].class_name = tl_call_class(call)->name;
    return tl_object_of(&world->things[world->count++]);
}

static void attach(tl_call *call, void *user, tl_object parent, tl_object child, const char *slot)
{
    (void)call, (void)user;
    Thing *above = tl_pointer(parent);
    Thing *thing = tl_pointer(child);
    above->children[above->child_count++] = thing;
    snprintf(thing->slot, sizeof thing->slot, "%s", slot ? slot : "");
}

static void attach_root(tl_call *call, void *user, tl_object root)
{
    (void)call;
    World *world = user;
    assert_true(world->root_count < TL_COUNT(world->roots));
    world->roots[world->root_count++] = tl_pointer(root);
}

static void identify(tl_call *call, void *user, tl_identity *identity)
{
    (void)call, (void)user;
    identity->class_name = ((const Thing *)tl_pointer(identity->object))->class_name;
}

static void identify_map(tl_call *call, void *user, tl_identity *identity)
{
    (void)call, (void)user;
    identity->id = MAP_ID;
    identity->external = true;
}

static bool next_child(tl_call *call, void *user, tl_object parent, tl_child *child)
{
    (void)call, (void)user;
    const Thing *next = ((const Thing *)tl_pointer(parent))->children[child->index];
    child->object = tl_object_of(next);
    child->slot = next && next->slot[0] ? next->slot : NULL;
    return next != NULL;
}

static void visit_inn(tl_call *call, void *user, tl_object object)
{
    (void)user;
    Thing *inn = tl_pointer(object);
    size_t count = 2;
    if (tl_visit_begin_map(call, "bookings", &count)) {
        for (size_t i = 0; i < 2; i++) {
            TL_VISIT(call, NULL, inn->bookings[i].room);
            tl_visit_link(call, NULL, (void *)&inn->bookings[i].guest, "Person");
        }
        tl_visit_end(call);
    }
    if (tl_visit_begin_list(call, "takings", &count)) {
        TL_VISIT(call, NULL, inn->takings[0]);
        TL_VISIT(call, NULL, inn->takings[1]);
        tl_visit_end(call);
    }
    tl_visit_packed(call, "prices", TL_F64, inn->prices, 2);
    if (tl_visit_begin_struct(call, "door")) {
        TL_VISIT(call, "x", inn->door.x);
        TL_VISIT(call, "y", inn->door.y);
        tl_visit_end(call);
    }
}

static const tl_enum_value moods[] = {{"calm", CALM, NULL}, {"hungry", HUNGRY, NULL}};
static const tl_field food_fields[] = {TL_FIELD(Food, price)};
static const tl_field point_fields[] = {TL_FIELD(Point, x), TL_FIELD(Point, y)};
static const tl_field thing_fields[] = {TL_ID(Thing, id), TL_FIELD(Thing, name)};
static const tl_field dragon_fields[] = {TL_LINK(Thing, hoards, "Inn")};
static const tl_field person_fields[] = {
    TL_FIELD(Thing, awake),
    TL_FIELD(Thing, luck),
    TL_FIELD(Thing, age),
    TL_FIELD(Thing, debt),
    TL_FIELD(Thing, height),
    TL_FIELD(Thing, savings),
    TL_FIELD(Thing, motto),
    TL_FIELD(Thing, nickname),
    TL_BYTES(Thing, seal),
    TL_ENUM(Thing, mood, moods),
    TL_CATALOG(Thing, likes, "foods"),
    TL_CATALOG(Thing, hates, "foods"),
    TL_ARRAY(Thing, scores),
    TL_STRUCT(Thing, position, point_fields),
    TL_STRUCTS(Thing, path, point_fields),
    TL_NEED(Thing, home, "Inn"),
    TL_LINKS(Thing, friends, "Person"),
    TL_LINK(Thing, rival, "Person", .as = TL_AS_ID, .weak = true),
    TL_NEED(Thing, map, "Map", .as = TL_AS_HANDLE, .weak = true),
    TL_LINK(Thing, fears, "Thing"),
};

typedef struct Game {
    tl_entries *foods;
    tl_registry *modded, *plain;
} Game;

static tl_registry *describe_classes(tl_entries *foods, bool with_mod)
{
    tl_registry *classes = tl_registry_create(NULL);
    tl_catalog catalog = {.name = "foods"};
    tl_entries_fill_catalog(foods, &catalog);
    tl_registry_add_catalog(classes, &catalog);
    tl_registry_add(classes, &(tl_class){.name = "Map", .identify = identify_map});
    tl_registry_add(classes,
                    &(tl_class){TL_CLASS(Thing, thing_fields), .version = 2, .create = create,
                                .attach = attach, .identify = identify, .next_child = next_child});
    tl_registry_add(classes, &(tl_class){.name = "Person",
                                         .base = "Thing",
                                         .version = 3,
                                         .fields = person_fields,
                                         .field_count = TL_COUNT(person_fields) - !with_mod});
    tl_registry_add(classes, &(tl_class){.name = "Inn",
                                         .base = "Thing",
                                         .ready_after_children = true,
                                         .visit = visit_inn});
    if (with_mod)
        tl_registry_add(classes, &(tl_class){.name = "Dragon",
                                             .base = "Thing",
                                             .fields = dragon_fields,
                                             .field_count = 1});
    return classes;
}

static int start_game(void **state)
{
    static Game game;
    tl_error error;
    game.foods = tl_entries_create(&(tl_class){TL_CLASS(Food, food_fields)}, NULL);
    assert_ok(tl_entries_add(game.foods, GOLDEN("catalog"), &error), &error);
    game.modded = describe_classes(game.foods, true);
    game.plain = describe_classes(game.foods, false);
    *state = &game;
    return 0;
}

static int stop_game(void **state)
{
    const Game *game = *state;
    tl_registry_destroy(game->modded);
    tl_registry_destroy(game->plain);
    tl_entries_destroy(game->foods);
    return 0;
}

static void load(World *world, const tl_source *source, tl_registry *classes, tl_kept *kept)
{
    tl_unknown unknown = kept ? TL_UNKNOWN_KEEP : TL_UNKNOWN_REFUSE;
    tl_load_options options = {.attach_root = attach_root,
                               .unknown_classes = unknown,
                               .unknown_fields = unknown,
                               .kept = kept};
    tl_loader *loader = tl_loader_open_source(source, classes, world, &options);
    tl_loader_provide(loader, MAP_ID, "Map", 77);
    while (tl_loader_step(loader, TL_NO_DEADLINE) == TL_MORE)
        continue;
    tl_error error;
    assert_ok(tl_loader_close(loader, &error), &error);
}

static void save(World *world, const tl_sink *sink, tl_registry *classes, const tl_kept *kept)
{
    tl_save_options options = {.kept = kept, .first_kept_id = 1000};
    tl_saver *saver = tl_saver_open_sink(sink, classes, world, &options);
    tl_saver_add_trees(saver, "Thing", (const void *)world->roots, world->root_count);
    tl_error error;
    assert_ok(tl_saver_commit(saver, &error), &error);
}

static void release(World *world)
{
    for (size_t i = 0; i < world->count; i++)
        free(world->things[i].motto);
}

static void check_ada(const Thing *ada)
{
    assert_string_equal(ada->name, "Ada");
    assert_true(ada->id == UINT64_C(0x0102030405060708));
    assert_true(ada->awake);
    assert_true(ada->luck == -128 && ada->age == 513 && ada->debt == -INT64_C(5000000000));
    assert_true(ada->height == 1.625F && ada->savings == -1234.5);
    assert_string_equal(ada->motto, "Größe 水");
    assert_null(ada->nickname);
    assert_memory_equal(ada->seal, "\x00\xff\x10", 3);
    assert_int_equal(ada->mood, HUNGRY);
    assert_non_null(ada->likes);
    assert_int_equal(ada->likes->price, 3);
    assert_null(ada->hates);
    assert_true(ada->scores[0] == 258 && ada->scores[1] == -2 && ada->scores[2] == 0);
    assert_true(ada->position.x == 1.5F && ada->position.y == -2.0F);
    assert_true(ada->path[0].y == 4.0F && ada->path[1].x == 5.0F);
    assert_int_equal(ada->rival, 5);
    assert_int_equal(ada->map, 77);
}

static void check_inn(const Thing *inn)
{
    assert_string_equal(inn->name, "The Anchor");
    assert_string_equal(inn->bookings[0].room, "attic");
    assert_string_equal(inn->bookings[1].room, "cellar");
    assert_true(inn->takings[0] == 7 && inn->takings[1] == UINT32_MAX);
    assert_true(inn->prices[0] == 0.5 && inn->prices[1] == 12.25);
    assert_true(inn->door.x == 8.0F && inn->door.y == 9.0F);
}

static void check_world_in(const tl_source *source, const Game *game)
{
    World world = {0};
    load(&world, source, game->modded, NULL);
    assert_int_equal(world.count, 5);
    assert_int_equal(world.root_count, 2);
    const Thing *ada = world.roots[0];
    const Thing *inn = world.roots[1];
    check_ada(ada);
    check_inn(inn);

    assert_int_equal(inn->child_count, 2);
    const Thing *dragon = inn->children[0];
    const Thing *cook = inn->children[1];
    assert_string_equal(dragon->class_name, "Dragon");
    assert_string_equal(dragon->slot, "roof");
    assert_string_equal(dragon->children[0]->name, "egg");
    assert_string_equal(cook->slot, "kitchen");
    assert_true(cook->mood == CALM && cook->likes->price == 1 && !cook->motto);
    assert_true(ada->home == inn && ada->fears == dragon && dragon->hoards == inn);
    assert_true(ada->friends[0] == cook && !ada->friends[1] && cook->friends[1] == ada);
    assert_true(inn->bookings[0].guest == ada && !inn->bookings[1].guest);
    release(&world);
}

static void tables_and_visit_load_what_they_saved(void **state)
{
    check_world_in(&(tl_source){.path = GOLDEN("classes")}, *state);
}

static void what_was_kept_without_the_mod_loads_with_it(void **state)
{
    check_world_in(&(tl_source){.path = GOLDEN("kept")}, *state);
}

static void an_old_save_comes_whole_through_a_load_and_save_without_the_mod(void **state)
{
    const Game *game = *state;
    World world = {0};
    tl_buffer file = {0};
    tl_kept *kept = tl_kept_create(NULL);
    load(&world, &(tl_source){.path = GOLDEN("classes")}, game->plain, kept);
    assert_int_equal(world.count, 3);
    save(&world, &(tl_sink){.buffer = &file}, game->plain, kept);
    tl_kept_destroy(kept);
    release(&world);
    check_world_in(&(tl_source){.data = file.data, .size = file.size}, game);
    tl_buffer_release(&file);
}

static void a_catalog_knows_its_entries_by_their_earlier_names(void **state)
{
    const Game *game = *state;
    assert_string_equal(tl_entries_name(game->foods, tl_entries_find(game->foods, "stock")),
                        "soup");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tables_and_visit_load_what_they_saved),
        cmocka_unit_test(what_was_kept_without_the_mod_loads_with_it),
        cmocka_unit_test(an_old_save_comes_whole_through_a_load_and_save_without_the_mod),
        cmocka_unit_test(a_catalog_knows_its_entries_by_their_earlier_names),
    };
    return cmocka_run_group_tests(tests, start_game, stop_game);
}
