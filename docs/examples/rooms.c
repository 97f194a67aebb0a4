/* Rooms, then furniture. Loading replays placement, so a bench is created only after every wall
 * stands. The engine provides some ids itself: a map object, two assets and a milestone. */
#include "example.h"

enum {
    PLOT = 1000,
    BRICK,
    MARBLE,
    WALLS_STAND
};

/* Something that the engine has without the save. */
typedef struct Fixture {
    uint64_t id;
} Fixture;

typedef struct Wall {
    Fixture *plot;
    Fixture *texture; /* An asset, which loads in the background or not at all. */
    int x;
} Wall;

typedef struct Bench {
    int x;
    Wall *leans_on; /* Not saved: placement finds it. */
    bool indoors;
} Bench;

typedef struct House {
    Wall walls[4];
    Bench benches[4];
    size_t wall_count, bench_count, joined_walls;
} House;

static Fixture plot = {PLOT}, brick = {BRICK}, marble = {MARBLE};

static void fixture_identify(tl_call *call, void *user, tl_identity *identity)
{
    (void)call, (void)user;
    identity->id = ((const Fixture *)tl_pointer(identity->object))->id;
    identity->external = true;
}

static tl_object wall_create(tl_call *call, void *user)
{
    (void)call;
    House *house = user;
    EXPECT(house->wall_count < TL_COUNT(house->walls));
    return tl_object_of(&house->walls[house->wall_count++]);
}

static tl_object bench_create(tl_call *call, void *user)
{
    if (!tl_call_await(call, WALLS_STAND, NULL, NULL))
        return 0; /* Called again once the milestone is provided. */
    House *house = user;
    int64_t x = tl_value_int(tl_call_field(call, "x"));
    for (size_t i = 0; i < house->wall_count; i++) {
        if (house->walls[i].x == x && house->bench_count < TL_COUNT(house->benches)) {
            house->benches[house->bench_count].leans_on = &house->walls[i];
            return tl_object_of(&house->benches[house->bench_count++]);
        }
    }
    tl_call_drop(call, "there is no place for it along a wall"); /* The load goes on. */
    return 0;
}

static void wall_finish(tl_call *call, void *user, tl_object wall)
{
    (void)call, (void)wall;
    ((House *)user)->joined_walls++;
}

static void bench_finish(tl_call *call, void *user, tl_object bench)
{
    (void)call;
    const House *house = user;
    ((Bench *)tl_pointer(bench))->indoors = house->joined_walls == house->wall_count;
}

static const tl_field wall_fields[] = {
    TL_NEED(Wall, plot, "Fixture"),
    TL_NEED(Wall, texture, "Fixture", .weak = true),
    TL_FIELD(Wall, x),
};
static const tl_field bench_fields[] = {TL_FIELD(Bench, x)};

static tl_registry *describe_classes(void)
{
    tl_registry *classes = tl_registry_create(NULL);
    tl_registry_add(classes, &(tl_class){.name = "Fixture", .identify = fixture_identify});
    tl_registry_add(classes, &(tl_class){TL_CLASS(Wall, wall_fields), .create = wall_create,
                                         .finish = wall_finish});
    tl_registry_add(classes, &(tl_class){TL_CLASS(Bench, bench_fields), .create = bench_create,
                                         .finish = bench_finish, .phase = 1});
    return classes;
}

static bool save(const House *house, tl_registry *classes, tl_error *error)
{
    tl_saver *saver = tl_saver_open("house.tl", classes, NULL, NULL);
    tl_saver_add_external(saver, WALLS_STAND);
    for (size_t i = 0; i < house->bench_count; i++)
        tl_saver_add_tree(saver, "Bench", &house->benches[i]);
    for (size_t i = 0; i < house->wall_count; i++)
        tl_saver_add_tree(saver, "Wall", &house->walls[i]);
    return tl_saver_commit(saver, error);
}

/* Settles one id a frame. The walls stand when the load waits for nothing else. */
static void answer(tl_loader *loader)
{
    uint64_t ids[2];
    size_t count = tl_loader_awaited(loader, ids, TL_COUNT(ids));
    uint64_t id = count > 1 && ids[0] == WALLS_STAND ? ids[1] : ids[0];
    if (id == WALLS_STAND)
        tl_loader_provide(loader, WALLS_STAND, NULL, 0);
    else if (id == BRICK)
        tl_loader_provide(loader, BRICK, "Fixture", tl_object_of(&brick));
    else
        tl_loader_decline(loader, id);
}

static bool load(House *house, tl_registry *classes, tl_error *error)
{
    tl_loader *loader = tl_loader_open("house.tl", classes, house, NULL);
    tl_loader_provide(loader, PLOT, "Fixture", tl_object_of(&plot));
    for (tl_status status = TL_MORE; status > TL_OK;) {
        status = tl_loader_step(loader, 4000);
        if (status == TL_WAITING)
            answer(loader);
    }
    return tl_loader_close(loader, error);
}

int main(void)
{
    House house = {.walls = {{&plot, &brick, .x = 0}, {&plot, &marble, .x = 9}},
                   .wall_count = 2,
                   .benches = {{.x = 9}, {.x = 5}, {.x = 0}},
                   .bench_count = 3};
    House loaded = {0};
    tl_registry *classes = describe_classes();
    tl_error error;
    or_exit(save(&house, classes, &error) && load(&loaded, classes, &error), &error);
    tl_registry_destroy(classes);

    EXPECT(loaded.bench_count == 2);
    for (size_t i = 0; i < loaded.bench_count; i++) {
        const Bench *bench = &loaded.benches[i];
        EXPECT(bench->indoors && bench->leans_on->plot == &plot);
        EXPECT(bench->leans_on->texture == (bench->x == 0 ? &brick : NULL));
    }
    return 0;
}
