/* The town's classes apart from their fields: names, bases and callbacks. */
#include "classes.h"

const tl_enum_value town_uses[] = {
    {"home", USE_HOME, NULL}, {"restaurant", USE_RESTAURANT, NULL}, {"office", USE_OFFICE, NULL}};

const tl_enum_value town_states[] = {
    {"waiting", STATE_WAITING, NULL}, {"running", STATE_RUNNING, NULL}, {"done", STATE_DONE, NULL}};

const tl_enum_value town_dishes[] = {{"soup", DISH_SOUP, NULL},
                                     {"noodles", DISH_NOODLES, NULL},
                                     {"fish", DISH_FISH, NULL},
                                     {"pie", DISH_PIE, NULL}};

#define NAME(type, kind) [kind] = #type,
const char *const town_class_names[] = {TOWN_CLASSES(NAME)};

static inline tl_object create(tl_call *call, Town *town, Kind kind, size_t size)
{
    void *object = town_new(town, kind, size);
    if (!object)
        tl_call_fail(call, "out of memory");
    return tl_object_of(object);
}

/* No class has a `discard`: the arena owns every object from the start. */
#define CREATE(type, kind)                                                                         \
    static tl_object create_##type(tl_call *call, void *town)                                      \
    {                                                                                              \
        return create(call, town, kind, sizeof(type));                                             \
    }
TOWN_CLASSES(CREATE)

void town_identify(tl_call *call, void *town, tl_identity *identity)
{
    (void)call, (void)town;
    const Object *object = tl_pointer(identity->object);
    identity->class_number = object->kind + 1U; /* The kinds are registered first, in order. */
}

static bool next_activity(tl_call *call, void *town, tl_object parent, tl_child *child)
{
    (void)call, (void)town;
    const Activity *last = tl_pointer(child->index == 0 ? parent : child->object);
    const Activity *next = child->index == 0 ? last->first_child : last->next;
    child->object = tl_object_of(next);
    return next != NULL;
}

static void attach_activity(tl_call *call, void *town, tl_object parent, tl_object child,
                            const char *slot)
{
    (void)call, (void)town, (void)slot;
    activity_add_child(tl_pointer(parent), tl_pointer(child));
}

/* The town has nowhere to put such a child, and would lose it at the next save. */
static void refuse_child(tl_call *call, void *town, tl_object parent, tl_object child,
                         const char *slot)
{
    (void)town, (void)parent, (void)child, (void)slot;
    tl_call_fail(call, "only an activity can have children");
}

#define CONCRETE(type, kind)                                                                       \
    [kind] = {.name = #type, .size = sizeof(type), .create = create_##type},
static const tl_class outlines[DESCRIBED_COUNT] = {
    [BASE_ENTITY] = {.name = "Entity", .size = sizeof(Entity)},
    [BASE_ACTIVITY] = {.name = "Activity",
                       .size = sizeof(Activity),
                       .identify = town_identify,
                       .next_child = next_activity,
                       .attach = attach_activity},
    [BASE_PLAN] = {.name = "Plan", .size = sizeof(Plan), .base = "Activity"},
    TOWN_CLASSES(CONCRETE)};

static const char *base_of(Kind kind)
{
    const Object object = {(uint8_t)kind};
    if (is_activity(&object))
        return is_plan(&object) ? "Plan" : "Activity";
    return is_entity(&object) ? "Entity" : NULL;
}

static tl_class describe(int number, TownDescription description)
{
    static const tl_field id_alone[] = {TL_ID(Entity, id)};
    tl_class outline = outlines[number];
    outline.struct_size = sizeof(tl_class);
    if (number < KIND_COUNT)
        outline.base = base_of((Kind)number);
    if (number == KIND_CLOCK || number == BASE_ENTITY) {
        outline.attach = refuse_child;
        outline.child_class = "*";
    }
    if (description == TOWN_BY_TABLES) {
        outline.fields = town_tables[number].fields;
        outline.field_count = town_tables[number].field_count;
        return outline;
    }
    outline.visit = town_visits[number];
    if (number == BASE_ENTITY) {
        outline.fields = id_alone;
        outline.field_count = TL_COUNT(id_alone);
    }
    return outline;
}

tl_registry *town_classes(TownDescription description, const tl_allocator *allocator)
{
    tl_registry *registry = tl_registry_create(allocator);
    for (int number = 0; number < DESCRIBED_COUNT; number++) {
        tl_class outline = describe(number, description);
        tl_registry_add(registry, &outline);
    }
    return registry;
}
