#include "harness/alike.h"

enum {
    COUNT = 10,
    FIRST_UNLIKE = 6
};

typedef struct Point {
    float x;
    int16_t level;
    struct Unit *seen;
} Point;

typedef struct Unit {
    uint32_t id;
    int64_t wealth;
    bool awake;
    uint8_t side;
    Point at;
    uint16_t counts[3];
    Point bounds[2];
    Point route[3];
    uint8_t route_count;
    char name[8];
    uint8_t state;
    struct Unit *leader;
} Unit;

static const tl_enum_value sides[] = {{"red", 0, NULL}, {"blue", 1, NULL}};
static const tl_field point_fields[] = {TL_FIELD(Point, x), TL_FIELD(Point, level),
                                        TL_LINK(Point, seen, "Unit")};
static const tl_field states[] = {TL_EMPTY("idle", .when = 0),
                                  TL_NEED(Unit, leader, "Unit", .when = 1)};
static const tl_field unit_fields[] = {
    TL_ID(Unit, id),
    TL_FIELD(Unit, wealth),
    TL_FIELD(Unit, awake),
    TL_ENUM(Unit, side, sides),
    TL_STRUCT(Unit, at, point_fields),
    TL_ARRAY(Unit, counts),
    TL_STRUCTS(Unit, bounds, point_fields),
    TL_STRUCTS(Unit, route, point_fields, TL_COUNTED_BY(Unit, route_count)),
    TL_FIELD(Unit, name),
    TL_UNION(Unit, state, states)};

static void visit_unit(tl_call *call, void *user, tl_object object)
{
    (void)user;
    Unit *unit = tl_pointer(object);
    size_t count = unit->route_count;
    tl_visit_begin_map(call, "notes", &count);
    for (size_t i = 0; i < count; i++) {
        TL_VISIT(call, NULL, unit->name);
        TL_VISIT(call, NULL, unit->counts[i]);
    }
    tl_visit_end(call);
}

tl_buffer alike_save(void)
{
    tl_registry *classes = tl_registry_create(NULL);
    tl_registry_add(classes, &(tl_class){TL_CLASS(Unit, unit_fields), .visit = visit_unit});
    tl_buffer save = {0};
    tl_saver *saver = tl_saver_open_sink(&(tl_sink){.buffer = &save}, classes, NULL, NULL);
    Unit units[COUNT];
    for (uint8_t i = 0; i < (uint8_t)COUNT; i++) {
        Point at = {i, (int16_t)(i > FIRST_UNLIKE ? -i : i), &units[i / 2]};
        units[i] = (Unit){i + 1U,
                          1000 * at.level,
                          i % 2,
                          i % 2,
                          at,
                          {i, 2, 300},
                          .bounds = {at, at},
                          .route = {at, at, at},
                          .route_count = i < FIRST_UNLIKE ? 2 : i % 4,
                          .name = "Ann",
                          .state = i == COUNT - 1,
                          .leader = units};
        tl_saver_add_tree(saver, "Unit", &units[i]);
    }
    tl_error error;
    REQUIRE(tl_saver_commit(saver, &error), "%s", error.message);
    tl_registry_destroy(classes);
    return save;
}
