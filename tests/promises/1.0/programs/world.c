/* A game's objects, saved and loaded through every macro that describes a field. */
#include "check.h"

#include <treeline/register.h>

typedef struct Point {
    float x, y;
} Point;

typedef struct Thing {
    uint64_t id;
    char name[8];
    int32_t mood;
    uint16_t scores[3];
    uint8_t seed[4];
    uint32_t tool;
    Point at, route[2];
    struct Thing *home, *friends[2], *employers[1], *rival;
    Point goal; /* Saved by `visit`. */
    struct Thing *child;
    bool finished;
} Thing;

typedef struct World {
    Thing things[3];
    size_t count;
    Thing *roots[2];
    size_t root_count;
} World;

static const tl_enum_value moods[] = {{"calm", 0, NULL}, {"angry", 7, "cross"}};
static const tl_field point_fields[] = {TL_FIELD(Point, x), TL_FIELD(Point, y, .name = "up")};
static const tl_field thing_fields[] = {
    TL_ID(Thing, id),
    TL_FIELD(Thing, name, .was = "title"),
    TL_ENUM(Thing, mood, moods),
    TL_ARRAY(Thing, scores),
    TL_BYTES(Thing, seed),
    TL_CATALOG(Thing, tool, "tools"),
    TL_STRUCT(Thing, at, point_fields),
    TL_STRUCTS(Thing, route, point_fields),
    TL_NEED(Thing, home, "Thing"),
    TL_NEEDS(Thing, employers, "Thing"),
    TL_LINKS(Thing, friends, "Thing"),
    TL_LINK(Thing, rival, "Thing", .weak = true),
};

static tl_object create(tl_call *call, void *user)
{
    World *world = user;
    CHECK(world->count < TL_COUNT(world->things) && SAME(tl_call_node(call)->class_name, "Thing"));
    return tl_object_of(&world->things[world->count++]);
}

static void visit(tl_call *call, void *user, tl_object object)
{
    (void)user;
    static const tl_field goal = TL_STRUCT(Thing, goal, point_fields);
    Thing *thing = tl_pointer(object);
    uint64_t echo = tl_call_is_loading(call) ? 0 : thing->id;
    CHECK(tl_visit_field(call, &goal, thing));
    CHECK(TL_VISIT(call, "echo", echo) && echo == tl_call_id(call));
}

static void identify(tl_call *call, void *user, tl_identity *identity)
{
    (void)call, (void)user;
    identity->class_name = "Thing";
    identity->dead = ((const Thing *)tl_pointer(identity->object))->id == 0;
}

static bool next_child(tl_call *call, void *user, tl_object parent, tl_child *next)
{
    (void)call, (void)user;
    next->object = tl_object_of(((const Thing *)tl_pointer(parent))->child);
    next->slot = "pet";
    return next->index == 0 && next->object != 0;
}

static void attach(tl_call *call, void *user, tl_object parent, tl_object child, const char *slot)
{
    (void)call, (void)user;
    CHECK(SAME(slot, "pet"));
    ((Thing *)tl_pointer(parent))->child = tl_pointer(child);
}

static void attach_root(tl_call *call, void *user, tl_object root)
{
    (void)call;
    World *world = user;
    world->roots[world->root_count++] = tl_pointer(root);
}

static void finish(tl_call *call, void *user, tl_object object)
{
    (void)call, (void)user;
    ((Thing *)tl_pointer(object))->finished = true;
}

static tl_class_list listed_classes;
TL_REGISTER(listed_classes, Thing, TL_CLASS(Thing, thing_fields), .create = create, .visit = visit,
            .identify = identify, .next_child = next_child, .attach = attach, .finish = finish);

static bool find_tool(void *data, const char *name, tl_object *entry)
{
    *entry = 5;
    return SAME(name, data);
}

static const char *name_of_tool(void *data, tl_object entry)
{
    return entry == 5 ? data : NULL;
}

static void save(tl_registry *classes)
{
    Thing dead = {0};
    Thing inn = {.id = 4, .name = "Inn"};
    Thing cat = {.id = 9, .name = "Cat"};
    Thing ada = {.id = 17,
                 .name = "Ada",
                 .mood = 7,
                 .scores = {1, 2, 300},
                 .seed = {0, 0, 0, 255},
                 .tool = 5,
                 .at = {1, 2},
                 .route = {{3, 4}, {5, 6}},
                 .home = &inn,
                 .friends = {&cat, &ada},
                 .employers = {&inn},
                 .rival = &dead,
                 .goal = {7, 8},
                 .child = &cat};
    tl_saver *saver =
        tl_saver_open("world.tl", classes, NULL, &(tl_save_options){.read_back = true});
    tl_saver_add_tree(saver, "Thing", &ada);
    tl_saver_add_tree(saver, "Thing", &inn);
    CHECK(tl_saver_commit(saver, &error));

    saver = tl_saver_open("world.tl", classes, NULL, NULL);
    tl_saver_add_tree(saver, "Thing", &ada);
    CHECK(!tl_saver_commit(saver, &error) && error.status == TL_ERR_MISSING);
    CHECK(error.id == 17 && error.target == 4 && SAME(error.class_name, "Thing"));

    saver = tl_saver_open("world.tl", classes, NULL, NULL);
    tl_saver_add_tree(saver, "Thing", &inn);
    tl_saver_abort(saver);
}

static void load(tl_registry *classes, World *world)
{
    tl_load_options options = {.attach_root = attach_root, .jobs = &(tl_jobs){0}};
    tl_loader *loader = tl_loader_open("world.tl", classes, world, &options);
    while (tl_loader_step(loader, 0) == TL_MORE)
        continue;
    tl_stats stats = *tl_loader_stats(loader);
    CHECK(tl_loader_close(loader, &error));
    CHECK(stats.nodes == 3 && stats.entities == 3 && stats.holds > 0 && stats.losses == 0);
}

int main(void)
{
    tl_registry *classes = tl_registry_create(NULL);
    tl_registry_add_list(classes, &listed_classes);
    tl_registry_add_catalog(
        classes,
        &(tl_catalog){.name = "tools", .find = find_tool, .name_of = name_of_tool, .data = "axe"});
    CHECK(SAME(tl_registry_class(classes, 1)->fields[7].fields[1].name, "up"));
    World world = {0};
    save(classes);
    load(classes, &world);
    tl_registry_destroy(classes);

    const Thing *ada = world.roots[0];
    const Thing *inn = world.roots[1];
    CHECK(ada->id == 17 && SAME(ada->name, "Ada") && SAME(inn->name, "Inn") && ada->finished);
    CHECK(ada->mood == 7 && ada->scores[2] == 300 && ada->seed[3] == 255 && ada->tool == 5);
    CHECK(ada->at.y == 2 && ada->route[1].x == 5 && ada->goal.y == 8);
    CHECK(ada->home == inn && ada->employers[0] == inn && !ada->rival);
    CHECK(ada->child->id == 9 && ada->friends[0] == ada->child && ada->friends[1] == ada);
    return passed();
}
