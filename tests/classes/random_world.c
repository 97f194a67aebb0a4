#include "classes/random_world.h"

#include "classes/random_values.h"
#include "support/require.h"

#include <string.h>

enum {
    TREES = 16,
    LARGEST_TREE = 4
};

/* ---- Objects ---- */

static Head *make_object(const world *game, size_t class_index)
{
    const random_class *of = &game->classes->classes[class_index];
    Head *object = memset(must_allocate(of->size, 1), DEFAULT_BYTE, of->size);
    *object = (Head){.class_index = class_index};
    for (size_t i = 0; i < PART_COUNT; i++)
        values_blank(&of->parts[i], (char *)object + of->offsets[i]);
    return object;
}

static void adopt(Head *parent, Head *child)
{
    *(parent->last_child ? &parent->last_child->next : &parent->first_child) = child;
    parent->last_child = child;
    child->parent = parent;
}

static void free_tree(world *game, Head *object);

static void free_children(world *game, const Head *parent)
{
    for (Head *child = parent->first_child, *next; child; child = next) {
        next = child->next;
        free_tree(game, child);
    }
}

static void free_tree(world *game, Head *object)
{
    const random_class *of = &game->classes->classes[object->class_index];
    free_children(game, object);
    for (size_t i = 0; i < PART_COUNT; i++)
        values_release(&game->counter.allocator, &of->parts[i], (char *)object + of->offsets[i]);
    free(object);
}

static world *make_world(const release *classes)
{
    world *game = must_allocate(1, sizeof *game);
    game->classes = classes;
    counting_allocator_init(&game->counter);
    return game;
}

void world_destroy(world *game)
{
    free_children(game, &game->roots);
    REQUIRE(game->counter.blocks == 0, "%zu blocks have no owner", game->counter.blocks);
    free(game);
}

/* ---- Classes ---- */

static tl_object create(tl_call *call, void *user)
{
    const world *game = user;
    size_t index = 0;
    while (strcmp(game->classes->classes[index].name, tl_call_class(call)->name) != 0)
        index++;
    return tl_object_of(make_object(game, index));
}

static void discard(tl_call *call, void *game, tl_object object)
{
    (void)call;
    free_tree(game, tl_pointer(object));
}

static void attach(tl_call *call, void *game, tl_object parent, tl_object child, const char *slot)
{
    (void)call, (void)game, (void)slot;
    adopt(tl_pointer(parent), tl_pointer(child));
}

static void attach_root(tl_call *call, void *user, tl_object root)
{
    world *game = user;
    if (tl_call_is_a(call, "Head"))
        adopt(&game->roots, tl_pointer(root));
}

static bool next_child(tl_call *call, void *user, tl_object parent, tl_child *child)
{
    (void)call;
    const world *game = user;
    const Head *last = tl_pointer(child->index ? child->object : parent);
    const Head *next = child->index ? last->next : last->first_child;
    child->object = tl_object_of(next);
    child->class_name = next ? game->classes->classes[next->class_index].name : NULL;
    child->slot = child->index == 1 ? "second" : NULL;
    return next != NULL;
}

static void identify(tl_call *call, void *user, tl_identity *identity)
{
    (void)call;
    const Head *object = tl_pointer(identity->object);
    identity->class_name = ((const world *)user)->classes->classes[object->class_index].name;
}

static bool find_parent(tl_call *call, void *user, tl_object object, tl_identity *parent)
{
    (void)call;
    parent->object = tl_object_of(((const Head *)tl_pointer(object))->parent);
    return parent->object != tl_object_of(&((world *)user)->roots);
}

static void visit_part(tl_call *call, void *game, tl_object object)
{
    (void)game;
    const part *table = tl_call_data(call);
    for (size_t i = 0; i < table->count; i++)
        tl_visit_field(call, &table->fields[i], tl_pointer(object));
}

static void add_part(tl_registry *registry, tl_class description, const part *table, bool by_visit)
{
    description.size = table->size;
    description.data = (void *)table;
    description.visit = by_visit ? visit_part : NULL;
    description.fields = by_visit || !table->count ? NULL : table->fields;
    description.field_count = by_visit ? 0 : table->count;
    tl_registry_add(registry, &description);
}

static tl_object create_ballast(tl_call *call, void *game)
{
    (void)call;
    return tl_object_of(game);
}

/* Each has another count of fields, and so a layout and a large stencil of its own. */
static void visit_ballast(tl_call *call, void *game, tl_object number)
{
    (void)game;
    char block[256] = {0};
    size_t count =
        tl_call_is_loading(call) ? tl_call_node(call)->layout->field_count : 100 + (size_t)number;
    for (size_t i = 0; i < count; i++) {
        char name[] = {(char)('a' + i / 26), (char)('a' + i % 26), '\0'};
        tl_visit_plain(call, name, TL_KIND_BYTES, block, sizeof block);
    }
}

tl_registry *world_registry(const release *classes, described how)
{
    static const tl_field head_fields[] = {TL_ID(Head, id)};
    tl_registry *registry = tl_registry_create(NULL);
    add_numbered_catalog(registry);
    tl_registry_add(registry,
                    &(tl_class){TL_CLASS(Head, head_fields), .create = create, .discard = discard,
                                .attach = attach, .next_child = next_child,
                                .identify = how & IDENTIFIED ? identify : NULL,
                                .parent = how & IDENTIFIED ? find_parent : NULL,
                                .retired = classes->retired[0] ? classes->retired : NULL});
    tl_registry_add(
        registry, &(tl_class){.name = "Ballast", .create = create_ballast, .visit = visit_ballast});
    for (const random_class *of = classes->classes; of < classes->classes + CLASS_COUNT; of++) {
        char base[32];
        snprintf(base, sizeof base, "base of %s", of->name);
        add_part(registry, (tl_class){.name = base}, &of->parts[0], how & BASE_BY_VISIT);
        add_part(registry,
                 (tl_class){.name = of->name,
                            .base = "Head",
                            .bases = &(tl_base){base, of->offsets[0]},
                            .base_count = 1},
                 &of->parts[1], how & OWN_BY_VISIT);
    }

    return registry;
}

/* ---- Worlds ---- */

world *world_generate(const release *classes, uint64_t seed, bool needs_later)
{
    static const uint64_t first_ids[] = {1, 230, 65500, UINT32_MAX - 20, UINT64_MAX - 100};
    world *game = make_world(classes);
    Head *objects[TREES * LARGEST_TREE];
    size_t starts[TREES + 1] = {0};
    filler fill = {rng_from_seed(seed), &game->counter.allocator, .targets = objects};
    uint64_t first_id = first_ids[rng_below(&fill.random, TL_COUNT(first_ids))];
    for (size_t tree = 0; tree < TREES; tree++) {
        size_t first = starts[tree];
        starts[tree + 1] = first + 1 + (size_t)rng_below(&fill.random, LARGEST_TREE);
        for (size_t i = first; i < starts[tree + 1]; i++) {
            objects[i] = make_object(game, (size_t)rng_below(&fill.random, CLASS_COUNT));
            objects[i]->id = first_id + i;
            if (i > first)
                adopt(objects[rng_between(&fill.random, first, i - 1)], objects[i]);
        }
    }
    fill.link_targets = starts[TREES];
    size_t calm_trees = (size_t)rng_below(&fill.random, 3) * TREES / 2;
    for (size_t place = 0; place < TREES; place++) {
        size_t tree = needs_later ? TREES - 1 - place : place;
        adopt(&game->roots, objects[starts[tree]]);
        fill.calm = place < calm_trees;
        fill.need_targets = starts[tree];
        for (size_t i = starts[tree]; i < starts[tree + 1]; i++) {
            const random_class *of = &classes->classes[objects[i]->class_index];
            for (size_t n = 0; n < PART_COUNT; n++)
                values_fill(&fill, &of->parts[n], (char *)objects[i] + of->offsets[n]);
        }
    }
    return game;
}

static bool add_trees(tl_saver *saver, const world *game, tl_error *error)
{
    for (const Head *root = game->roots.first_child; root; root = root->next) {
        const char *name = game->classes->classes[root->class_index].name;
        if (root->id % 2)
            tl_saver_add_tree(saver, name, root);
        else
            tl_saver_add_trees(saver, name, (const void *)&root, 1);
    }
    return tl_saver_commit(saver, error);
}

bool world_try_to_save(world *game, tl_registry *registry, const tl_save_options *options,
                       tl_buffer *file, tl_error *error)
{
    return add_trees(tl_saver_open_sink(&(tl_sink){.buffer = file}, registry, game, options), game,
                     error);
}

tl_buffer world_save(world *game, tl_registry *registry, bool ballast)
{
    tl_buffer file = {0};
    tl_saver *saver = tl_saver_open_sink(&(tl_sink){.buffer = &file}, registry, game, NULL);
    for (tl_object number = 0; ballast && number < 9; number++)
        tl_saver_add_handle(saver, "Ballast", number);
    tl_error error;
    REQUIRE(add_trees(saver, game, &error), "%s", error.message);
    return file;
}

world *world_load(const release *classes, tl_registry *registry, tl_buffer file,
                  tl_load_options options, tl_error *error)
{
    world *game = make_world(classes);
    options.allocator = &game->counter.allocator;
    options.attach_root = attach_root;
    tl_loader *loader = tl_loader_open_source(&(tl_source){.data = file.data, .size = file.size},
                                              registry, game, &options);
    while (tl_loader_step(loader, TL_NO_DEADLINE) == TL_MORE)
        continue;
    game->holds = tl_loader_stats(loader)->holds;
    if (tl_loader_close(loader, error))
        return game;
    world_destroy(game);
    return NULL;
}

void world_order_roots_as(world *loaded, const world *saved)
{
    Head *rest = loaded->roots.first_child;
    loaded->roots.first_child = loaded->roots.last_child = NULL;
    for (const Head *wanted = saved->roots.first_child; wanted; wanted = wanted->next) {
        Head **link = &rest;
        while (*link && (*link)->id != wanted->id)
            link = &(*link)->next;
        Head *root = *link;
        REQUIRE(root, "a root is missing");
        *link = root->next;
        root->next = NULL;
        adopt(&loaded->roots, root);
    }
    REQUIRE(!rest, "a root is too many");
}

static const char *children_difference(const world *loaded, const Head *a, const world *saved,
                                       const Head *b)
{
    const char *found = NULL;
    for (a = a->first_child, b = b->first_child; !found && a && b; a = a->next, b = b->next) {
        const random_class *now = &loaded->classes->classes[a->class_index];
        const random_class *then = &saved->classes->classes[b->class_index];
        if (a->id != b->id || a->class_index != b->class_index)
            return "an id or a class";
        for (size_t i = 0; !found && i < PART_COUNT; i++)
            found = values_difference(&now->parts[i], (const char *)a + now->offsets[i],
                                      (const char *)b + then->offsets[i]);
        found = found ? found : children_difference(loaded, a, saved, b);
    }
    return found || (!a && !b) ? found : "a count of children";
}

const char *world_difference(const world *loaded, const world *saved)
{
    return children_difference(loaded, &loaded->roots, saved, &saved->roots);
}
