/* A pointer graph. No object has an id: the game names one root, and all that it can reach is
 * saved, with its cycles and its sharing. */
#include "example.h"

typedef struct Place {
    const char *class_name;
    char name[16];
    struct Place *next; /* The next stop of a round trip. */
} Place;

typedef struct Mine {
    Place place;
    int ore;
} Mine;

typedef struct Forge {
    Place place;
    Mine *supplier;
    int round_trip; /* Not saved: worked out again once everything is linked. */
} Forge;

typedef struct Map {
    Place *places[8];
    size_t count;
} Map;

static const tl_field place_fields[] = {TL_FIELD(Place, name), TL_LINK(Place, next, "Place")};
static const tl_field mine_fields[] = {TL_FIELD(Mine, ore)};
static const tl_field forge_fields[] = {TL_NEED(Forge, supplier, "Mine")};

/* Derived classes inherit this, so it asks which class is wanted. */
static tl_object place_create(tl_call *call, void *user)
{
    (void)user;
    Place *place = allocate(tl_call_class(call)->size);
    place->class_name = tl_call_class(call)->name;
    return tl_object_of(place);
}

static void place_discard(tl_call *call, void *user, tl_object place)
{
    (void)call, (void)user;
    free(tl_pointer(place));
}

static void place_identify(tl_call *call, void *user, tl_identity *identity)
{
    (void)call, (void)user;
    const Place *place = tl_pointer(identity->object);
    identity->class_name = place->class_name;
}

static void forge_finish(tl_call *call, void *user, tl_object object)
{
    const Map *map = user;
    Forge *forge = tl_pointer(object);
    const Place *stop = forge->place.next;
    for (forge->round_trip = 1; stop != &forge->place; forge->round_trip++) {
        if (!stop || (size_t)forge->round_trip > map->count) {
            tl_call_fail(call, "the road does not lead back");
            return;
        }
        stop = stop->next;
    }
}

static tl_registry *describe_classes(void)
{
    tl_registry *classes = tl_registry_create(NULL);
    tl_registry_add(classes, &(tl_class){TL_CLASS(Place, place_fields), .create = place_create,
                                         .discard = place_discard, .identify = place_identify});
    tl_registry_add(classes, &(tl_class){TL_CLASS(Mine, mine_fields), .base = "Place"});
    tl_registry_add(classes, &(tl_class){TL_CLASS(Forge, forge_fields), .base = "Place",
                                         .finish = forge_finish});
    return classes;
}

static bool save(const Place *root, tl_registry *classes, bool needs_first, tl_error *error)
{
    tl_save_options options = {
        .automatic_ids = true, .reachable = true, .needs_first = needs_first};
    tl_saver *saver = tl_saver_open("graph.tl", classes, NULL, &options);
    tl_saver_add_tree(saver, "Place", root);
    return tl_saver_commit(saver, error);
}

static void map_add(tl_call *call, void *user, tl_object place)
{
    Map *map = user;
    if (map->count == TL_COUNT(map->places))
        tl_call_fail(call, "the map is full");
    else
        map->places[map->count++] = tl_pointer(place);
}

static bool load(Map *map, tl_registry *classes, uint64_t *holds, tl_error *error)
{
    tl_loader *loader =
        tl_loader_open("graph.tl", classes, map, &(tl_load_options){.attach_root = map_add});
    while (tl_loader_step(loader, 4000 /* microseconds */) == TL_MORE)
        printf("%3.0f%%\n", 100 * tl_loader_progress(loader));
    *holds = tl_loader_stats(loader)->holds;
    return tl_loader_close(loader, error);
}

static void *map_find(const Map *map, const char *name)
{
    size_t i = 0;
    while (i < map->count && strcmp(map->places[i]->name, name) != 0)
        i++;
    EXPECT(i < map->count);
    return map->places[i];
}

static void map_clear(Map *map)
{
    while (map->count > 0)
        free(map->places[--map->count]);
}

int main(void)
{
    Mine mine = {{"Mine", "Deep", NULL}, .ore = 70};
    Forge east = {{"Forge", "East", &mine.place}, .supplier = &mine};
    Forge west = {{"Forge", "West", &east.place}, .supplier = &mine};
    mine.place.next = &west.place;

    tl_registry *classes = describe_classes();
    for (int needs_first = 0; needs_first <= 1; needs_first++) {
        Map map = {0};
        uint64_t holds = 0;
        tl_error error;
        or_exit(save(&west.place, classes, needs_first, &error), &error);
        or_exit(load(&map, classes, &holds, &error), &error);

        const Forge *new_west = map_find(&map, "West");
        const Forge *new_east = map_find(&map, "East");
        EXPECT(map.count == 3 && new_west->round_trip == 3);
        EXPECT(new_west->supplier == new_east->supplier && new_west->supplier->ore == 70);
        EXPECT(needs_first ? holds == 0 : holds > 0);
        map_clear(&map);
    }
    tl_registry_destroy(classes);
    return 0;
}
