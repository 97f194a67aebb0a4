/* Who owns the zoo's objects, and saving and loading them. */
#include "sweeps/zoo_things.h"

static bool is(const Thing *thing, const char *class_name)
{
    return strcmp(thing->class_name, class_name) == 0;
}

char *zoo_copy(const void *data, size_t size)
{
    char *copy = must_allocate(size + 1, 1);
    return size ? memcpy(copy, data, size) : copy;
}

Thing *zoo_make(zoo *park, const char *class_name, size_t size)
{
    Thing *thing = must_allocate(1, size);
    thing->class_name = class_name;
    thing->number = park->count;
    if ((park->count & (park->count - 1)) == 0)
        park->things = must_resize(park->things, 2 * park->count, sizeof(Thing *));
    park->things[park->count++] = thing;
    return thing;
}

void zoo_adopt(Thing *parent, Thing *child, const char *slot)
{
    REQUIRE(!child->attached, "a %s was attached twice", child->class_name);
    child->attached = true;
    child->parent = parent;
    child->slot = slot ? zoo_copy(slot, strlen(slot)) : NULL;
    *(parent->last_child ? &parent->last_child->next : &parent->first_child) = child;
    parent->last_child = child;
}

static void free_block(const zoo *park, void *block, size_t size)
{
    if (block && park->allocator)
        park->allocator->release(park->allocator->user, block, size);
    else
        free(block);
}

static void free_string(const zoo *park, char *text)
{
    free_block(park, text, text ? strlen(text) + 1 : 0);
}

static void empty_chore(const zoo *park, const Chore *chore)
{
    if (chore->errand == CHORE_PAINT)
        free_string(park, chore->colour);
    else if (chore->errand == CHORE_SWEEP)
        free_string(park, chore->spot.label);
    else if (chore->errand == CHORE_WEIGH)
        free_block(park, chore->weights, chore->weight_count * sizeof *chore->weights);
}

static void empty_pen(const zoo *park, const Pen *pen)
{
    free_string(park, pen->sign);
    free_string(park, pen->centre.label);
    for (size_t i = 0; i < TL_COUNT(pen->corners); i++)
        free_string(park, pen->corners[i].label);
    empty_chore(park, &pen->today);
    for (size_t i = 0; i < pen->chore_count; i++)
        empty_chore(park, &pen->chores[i]);
    free_block(park, pen->chores, pen->chore_capacity * sizeof *pen->chores);
    free_block(park, pen->rations, (size_t)pen->ration_count * sizeof *pen->rations);
    free_block(park, (void *)pen->suppliers, pen->supplier_count * sizeof(Thing *));
}

static void free_thing(zoo *park, Thing *thing)
{
    if (is(thing, "Pen") || is(thing, "Lair")) {
        empty_pen(park, (Pen *)thing);
    } else if (is(thing, "Keeper")) {
        free((void *)((Keeper *)thing)->motto.data);
        free((void *)((Keeper *)thing)->note.data);
    }
    park->things[thing->number] = NULL;
    free(thing->slot);
    free(thing);
}

void zoo_free_tree(zoo *park, Thing *root)
{
    for (Thing *child = root->first_child, *next; child; child = next) {
        next = child->next;
        zoo_free_tree(park, child);
    }
    free_thing(park, root);
}

void zoo_open(zoo *park, const tl_allocator *allocator)
{
    *park = (zoo){.allocator = allocator};
    park->gate = zoo_make(park, "Animal", sizeof(Animal));
    park->gate->id = ZOO_GATE_ID;
    park->gate->attached = park->gate->finished = true;
}

void zoo_close(zoo *park)
{
    for (size_t i = 0; i < park->count; i++)
        if (park->things[i])
            free_thing(park, park->things[i]);
    free(park->things);
    tl_kept_destroy(park->kept);
}

bool zoo_enter(tl_call *call, char event, uint64_t detail)
{
    zoo *park = tl_call_user(call);
    park->trace = (park->trace ^ (detail << 8 | (uint8_t)event)) * 0x100000001b3U;
    if (++park->callbacks == park->fail_at)
        tl_call_fail(call, "the keeper is on strike");
    return tl_call_ok(call);
}

Thing *zoo_thing(tl_call *call, tl_object object)
{
    const zoo *park = tl_call_user(call);
    if (!tl_call_is_a(call, "Ticket"))
        return tl_pointer(object);
    REQUIRE(object < park->count && park->things[object], "a handle leads to no object");
    return park->things[object];
}

bool zoo_save(zoo *park, tl_registry *classes, const tl_sink *sink, const tl_save_options *options,
              tl_error *error)
{
    tl_save_options all = options ? *options : (tl_save_options){0};
    all.kept = park->kept;
    tl_saver *saver = tl_saver_open_sink(sink, classes, park, &all);
    for (const Thing *root = park->roots.first_child; root; root = root->next) {
        if (is(root, "Ticket"))
            tl_saver_add_handle(saver, "Ticket", root->number);
        else
            tl_saver_add_tree(saver, "Thing", root);
    }
    return tl_saver_commit(saver, error);
}

static void attach_root(tl_call *call, void *user, tl_object root)
{
    zoo *park = user;
    Thing *thing = zoo_thing(call, root);
    if (zoo_enter(call, 'r', thing->number))
        zoo_adopt(&park->roots, thing, NULL);
}

tl_loader *zoo_loader_open(zoo *park, tl_registry *classes, const tl_source *source,
                           tl_load_options options)
{
    options.allocator = park->allocator;
    options.attach_root = attach_root;
    options.verify_only = !classes;
    if (options.unknown_classes == TL_UNKNOWN_KEEP || options.unknown_fields == TL_UNKNOWN_KEEP) {
        options.kept = park->kept = tl_kept_create(park->allocator);
        if (!options.kept)
            return NULL;
    }
    return tl_loader_open_source(source, classes, park, &options);
}

bool zoo_loader_step(zoo *park, tl_loader *loader, uint32_t microseconds)
{
    tl_status status = tl_loader_step(loader, microseconds);
    if (status == TL_WAITING) {
        uint64_t id;
        REQUIRE(tl_loader_awaited(loader, &id, 1) > 0, "the load waits for nothing");
        if (id == ZOO_GATE_ID)
            tl_loader_provide(loader, id, "Animal", tl_object_of(park->gate));
        else
            tl_loader_decline(loader, id);
    }
    return status > TL_OK;
}

bool zoo_loader_close(zoo *park, tl_loader *loader, tl_error *error)
{
    bool loaded = tl_loader_close(loader, error);
    for (size_t i = 0; i < park->count; i++) {
        const Thing *thing = park->things[i];
        REQUIRE(!thing || thing->attached, "a %s was neither attached nor discarded",
                thing->class_name);
        REQUIRE(!thing || thing->finished || !loaded, "a %s was not finished", thing->class_name);
    }
    return loaded;
}

bool zoo_load(zoo *park, tl_registry *classes, const tl_source *source, tl_load_options options,
              tl_error *error)
{
    tl_loader *loader = zoo_loader_open(park, classes, source, options);
    while (zoo_loader_step(park, loader, TL_NO_DEADLINE))
        continue;
    return zoo_loader_close(park, loader, error);
}
