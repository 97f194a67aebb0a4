/* The zoo's classes. */
#include "sweeps/zoo_things.h"

/* ---- What all have in common ---- */

static tl_object create(tl_call *call, void *park)
{
    if (!zoo_enter(call, 'c', tl_call_id(call)))
        return 0;
    const tl_class *class = tl_call_class(call);
    Thing *thing = zoo_make(park, class->name, class->size);
    if (tl_call_is_a(call, "Pen"))
        ((Pen *)thing)->ticket = NO_TICKET;
    if (!tl_call_is_a(call, "Ticket"))
        return tl_object_of(thing);
    ((Ticket *)thing)->pair = NO_TICKET;
    return thing->number;
}

static void attach(tl_call *call, void *park, tl_object parent, tl_object child, const char *slot)
{
    (void)park;
    Thing *thing = tl_pointer(child);
    if (zoo_enter(call, 'a', thing->number))
        zoo_adopt(tl_pointer(parent), thing, slot);
}

static void finish(tl_call *call, void *park, tl_object object)
{
    (void)park;
    Thing *thing = zoo_thing(call, object);
    REQUIRE(!thing->finished, "a %s was finished twice", thing->class_name);
    thing->finished = zoo_enter(call, 'f', thing->number);
}

static void discard(tl_call *call, void *user, tl_object object)
{
    zoo *park = user;
    size_t number = park->count;
    while (number > 0 && !tl_call_is_a(call, "Ticket") &&
           park->things[number - 1] != tl_pointer(object))
        number--;
    REQUIRE(number > 0, "an object was discarded twice, or never made");
    Thing *thing = zoo_thing(call, object);
    REQUIRE(!thing->attached, "a %s was discarded although it has an owner", thing->class_name);
    zoo_enter(call, 'd', thing->number);
    park->discards++;
    zoo_free_tree(park, thing);
}

static void identify(tl_call *call, void *user, tl_identity *identity)
{
    const zoo *park = user;
    const Thing *thing = tl_pointer(identity->object);
    zoo_enter(call, 'i', thing->number);
    identity->class_name = thing->class_name;
    identity->id = thing->id;
    identity->external = thing == park->gate;
}

static bool next_child(tl_call *call, void *park, tl_object parent, tl_child *child)
{
    (void)park;
    const Thing *last = tl_pointer(child->index == 0 ? parent : child->object);
    const Thing *next = child->index == 0 ? last->first_child : last->next;
    child->object = tl_object_of(next);
    child->slot = next ? next->slot : NULL;
    return zoo_enter(call, 'n', last->number) && next;
}

static bool find_parent(tl_call *call, void *user, tl_object object, tl_identity *parent)
{
    const zoo *park = user;
    const Thing *thing = tl_pointer(object);
    parent->object = tl_object_of(thing->parent);
    parent->class_name = "Thing";
    return zoo_enter(call, 'p', thing->number) && thing->parent && thing->parent != &park->roots;
}

static const tl_field thing_fields[] = {TL_ID(Thing, id)};

/* ---- Animal ---- */

static const tl_enum_value diets[] = {
    {"hay", 0, NULL}, {"meat", 1, "fish|mice"}, {"fruit", 7, NULL}};

enum {
    MODDED_FIELDS = 2
};

static const tl_field animal_fields[] = {TL_FIELD(Animal, tame),
                                         TL_FIELD(Animal, mood),
                                         TL_FIELD(Animal, age, .was = "years"),
                                         TL_FIELD(Animal, height),
                                         TL_FIELD(Animal, steps),
                                         TL_FIELD(Animal, speed),
                                         TL_FIELD(Animal, weight),
                                         TL_FIELD(Animal, name),
                                         TL_ENUM(Animal, diet, diets),
                                         TL_FLAGS(Animal, habits, diets),
                                         TL_FIELD(Animal, initial),
                                         TL_LINK(Animal, mate, "Animal"),
                                         TL_NEED(Animal, home, "Pen"),
                                         TL_FIELD(Animal, magic),
                                         TL_LINK(Animal, familiar, "Thing")};

static void migrate_animal(tl_call *call, void *park, tl_object object, uint32_t saved_version)
{
    (void)park;
    static const tl_field inches = TL_FIELD(Animal, height);
    if (zoo_enter(call, 'm', saved_version))
        tl_call_get(call, tl_call_field(call, "inches"), &inches, tl_pointer(object));
}

/* ---- Pen ---- */

static const char *const materials[] = {"none", "sand", "stone", "wood"};

static bool find_material(void *data, const char *name, tl_object *entry)
{
    (void)data;
    for (*entry = 1; *entry < TL_COUNT(materials); ++*entry)
        if (strcmp(name, materials[*entry]) == 0)
            return true;
    return false;
}

static const char *name_material(void *data, tl_object entry)
{
    (void)data;
    return entry < TL_COUNT(materials) ? materials[entry] : NULL;
}

static const tl_field spot_fields[] = {TL_FIELD(Spot, x, .was = "left"), TL_FIELD(Spot, label),
                                       TL_LINK(Spot, near, "Thing"),
                                       TL_NEED(Spot, ground, "Thing", .was = "soil")};

static const tl_field errands[] = {TL_EMPTY("none", .when = CHORE_NONE),
                                   TL_FIELD(Chore, colour, .when = CHORE_PAINT, .was = "tint"),
                                   TL_STRUCT(Chore, spot, spot_fields, .when = CHORE_SWEEP),
                                   TL_LINK(Chore, stray, "Thing", .when = CHORE_FETCH),
                                   TL_LIST(Chore, weights, weight_count, .when = CHORE_WEIGH)};

static const tl_field chore_fields[] = {TL_UNION(Chore, errand, errands)};

static const tl_field pen_fields[] = {
    TL_FIELD(Pen, sign, .was = "title"),
    TL_BYTES(Pen, key),
    TL_ARRAY(Pen, heights),
    TL_ARRAY(Pen, angles),
    TL_ARRAY(Pen, doors),
    TL_STRUCT(Pen, centre, spot_fields),
    TL_STRUCTS(Pen, corners, spot_fields),
    TL_LINKS(Pen, neighbours, "Thing", .weak = true),
    TL_NEEDS(Pen, supports, "Thing", .weak = true),
    TL_LINK(Pen, warden, "Badge"),
    TL_LINK(Pen, ticket, "Ticket", .as = TL_AS_HANDLE, .null_value = NO_TICKET),
    TL_LINK(Pen, founder, "Keeper", .as = TL_AS_ID),
    TL_NEED(Pen, view, "Ticket", .as = TL_AS_ID),
    TL_CATALOG(Pen, floor, "floors"),
    TL_CATALOG(Pen, roof, "roofs"),
    TL_CATALOG(Pen, fence, "fences"),
    TL_STRUCT(Pen, today, chore_fields),
    TL_STRUCT_LIST(Pen, chores, chore_count, chore_fields, TL_CAPACITY_IN(Pen, chore_capacity)),
    TL_LIST(Pen, rations, ration_count),
    TL_NEED_LIST(Pen, suppliers, supplier_count, "Thing"),
    TL_LINKS(Pen, visitors, "Thing", TL_COUNTED_BY(Pen, visitor_count))};

/* ---- Keeper ---- */

static const tl_field badge_fields[] = {TL_FIELD(Badge, rank), TL_LINK(Badge, mentor, "Thing")};

static void identify_badge(tl_call *call, void *park, tl_identity *identity)
{
    identity->object -= offsetof(Keeper, badge);
    identify(call, park, identity);
}

/* It waits for a field that the file may call a link, as a constructor would. */
static tl_object create_keeper(tl_call *call, void *park)
{
    tl_call_need(call, "pen", "Pen");
    if (!tl_call_ok(call))
        return 0;
    tl_object around;
    if (tl_call_parent(call, "Pen", &around) || tl_call_ancestor(call, "Animal", &around))
        tl_call_set_phase(call, -(int32_t)(tl_call_node(call)->depth % 3));
    return create(call, park);
}

static bool fits(tl_call *call, const char *name, size_t count, size_t room)
{
    if (count > room)
        tl_call_fail_as(call, TL_ERR_RANGE, name, "there are too many");
    return count <= room;
}

static void visit_containers(tl_call *call, Keeper *keeper)
{
    if (tl_visit_begin_list(call, "wards", &keeper->ward_count) &&
        fits(call, "wards", keeper->ward_count, TL_COUNT(keeper->wards))) {
        for (size_t i = 0; i < keeper->ward_count; i++)
            tl_visit_link(call, NULL, &keeper->wards[i], "Thing");
        tl_visit_end(call);
    }
    if (tl_visit_begin_map(call, "scores", &keeper->score_count) &&
        fits(call, "scores", keeper->score_count, TL_COUNT(keeper->scores))) {
        for (size_t i = 0; i < 2 * keeper->score_count; i++)
            TL_VISIT(call, NULL, keeper->scores[i / 2][i % 2]);
        tl_visit_end(call);
    }
    keeper->sample_count = tl_visit_count(call, "samples", keeper->sample_count);
    if (fits(call, "samples", keeper->sample_count, TL_COUNT(keeper->samples)))
        tl_visit_packed(call, "samples", TL_F32, keeper->samples, keeper->sample_count);
    if (tl_visit_begin_struct(call, "job")) {
        tl_visit_was(call, "hours");
        TL_VISIT(call, "shift", keeper->shift);
        tl_visit_need(call, "boss", &keeper->boss, "Thing");
        tl_visit_end(call);
    }
}

static void on_called(tl_call *call, void *data, tl_object owner, uint64_t cookie, tl_object target)
{
    (void)data;
    Keeper *keeper = tl_pointer(owner);
    REQUIRE(cookie < TL_COUNT(keeper->called), "a link came with a wrong cookie");
    if (zoo_enter(call, 'l', cookie))
        keeper->called[cookie] = tl_pointer(target);
}

/* A link inside a tag. */
static void visit_favourite(tl_call *call, Keeper *keeper)
{
    static const tl_field favourite = TL_LINK(Keeper, favourite, "Thing");
    tl_value value;
    if (!tl_call_is_loading(call)) {
        tl_out *out = tl_visit_out(call, "favourite");
        tl_put_begin_tag(out, 1000);
        tl_call_put(call, &favourite, keeper);
        tl_put_end(out);
    } else if (tl_visit_value(call, "favourite", &value)) {
        tl_items items = tl_value_items(value);
        if (tl_items_next(&items, &value))
            tl_call_get(call, value, &favourite, keeper);
    }
}

static void visit_keeper(tl_call *call, void *park, tl_object object)
{
    (void)park;
    static const tl_field called = TL_LINKS(Keeper, called, "Thing", .on_link = on_called);
    Keeper *keeper = tl_pointer(object);
    zoo_enter(call, 'v', keeper->thing.number);
    tl_visit_need(call, "pen", &keeper->pen, "Pen");
    visit_containers(call, keeper);
    tl_visit_field(call, &called, keeper);
    visit_favourite(call, keeper);
    tl_visit_was(call, "slogan");
    if (tl_visit_text(call, "motto", &keeper->motto) && tl_call_is_loading(call))
        keeper->motto.data = zoo_copy(keeper->motto.data, keeper->motto.size);
    if (tl_visit_bytes(call, "note", &keeper->note) && tl_call_is_loading(call))
        keeper->note.data = zoo_copy(keeper->note.data, keeper->note.size);
}

/* ---- Ticket ---- */

static const tl_field ticket_fields[] = {
    TL_ID(Ticket, thing.id), TL_FIELD(Ticket, price),
    TL_LINK(Ticket, pair, "Ticket", .as = TL_AS_HANDLE, .null_value = NO_TICKET)};

static void *locate_ticket(tl_call *call, void *user, tl_object ticket)
{
    const zoo *park = user;
    REQUIRE(ticket < park->count && park->things[ticket], "a handle leads to no object");
    zoo_enter(call, 'w', ticket);
    return park->things[ticket];
}

static void refuse_child(tl_call *call, void *park, tl_object parent, tl_object child,
                         const char *slot)
{
    (void)park, (void)parent, (void)child, (void)slot;
    tl_call_fail(call, "a ticket has no children");
}

/* ---- The registry ---- */

static void add_catalog(tl_registry *classes, const char *name, tl_missing missing)
{
    tl_registry_add_catalog(
        classes, &(tl_catalog){.name = name,
                               .find = find_material,
                               .name_of = name_material,
                               .missing = missing,
                               .fallback = missing == TL_MISSING_FALLBACK ? "sand" : NULL});
}

tl_registry *zoo_classes(zoo_edition edition, const tl_allocator *allocator)
{
    static const tl_base badge = {"Badge", offsetof(Keeper, badge)};
    static const tl_class common[] = {
        {TL_CLASS(Thing, thing_fields), .create = create, .attach = attach, .finish = finish,
         .discard = discard, .identify = identify, .next_child = next_child, .parent = find_parent},
        {TL_CLASS(Badge, badge_fields), .version = 1, .identify = identify_badge},
        {TL_CLASS(Pen, pen_fields), .base = "Thing", .was = "Cage", .ready_after_children = true,
         .phase = 1},
        {.name = "Keeper",
         .size = sizeof(Keeper),
         .base = "Thing",
         .bases = &badge,
         .base_count = 1,
         .identify = identify,
         .create = create_keeper,
         .visit = visit_keeper},
        {TL_CLASS(Ticket, ticket_fields), .create = create, .finish = finish, .discard = discard,
         .locate = locate_ticket, .attach = refuse_child, .child_class = "*"}};

    tl_registry *classes = tl_registry_create(allocator);
    for (size_t i = 0; i < TL_COUNT(common); i++)
        tl_registry_add(classes, &common[i]);
    tl_class animal = {TL_CLASS(Animal, animal_fields), .base = "Thing", .retired = "fleas",
                       .version = 1, .migrate = migrate_animal};
    if (edition == ZOO_CURRENT) {
        animal.version++;
        animal.field_count -= MODDED_FIELDS;
    } else {
        tl_registry_add(classes, &(tl_class){.name = "Lair", .size = sizeof(Pen), .base = "Pen"});
    }
    tl_registry_add(classes, &animal);
    add_catalog(classes, "floors", TL_MISSING_REFUSE);
    add_catalog(classes, "roofs", TL_MISSING_NULL);
    add_catalog(classes, "fences", TL_MISSING_FALLBACK);
    return classes;
}
