/* Forests of one extreme shape each, to show linear time and what each kind of record costs. */
#include "scaling.h"

#include <stdlib.h>

enum {
    /* Small, so that the holds' own records show beside the held bytes. */
    HOLD_BUDGET = 1 << 20
};

typedef struct Knot {
    uint64_t id;
    struct Knot *need, *link;
    struct Knot *first_child, *last_child, *next;
    struct Knot **needs;
    size_t need_count;
} Knot;

typedef struct Forest {
    Knot *knots;
    size_t count, capacity;
    Knot top; /* Its children are the roots. */
} Forest;

/* ---- The classes ---- */

static void append(Knot *parent, Knot *child)
{
    *(parent->last_child ? &parent->last_child->next : &parent->first_child) = child;
    parent->last_child = child;
}

static Knot *take(Forest *forest)
{
    if (forest->count == forest->capacity)
        die("too many knots");
    return &forest->knots[forest->count++];
}

static tl_object create(tl_call *call, void *forest)
{
    (void)call;
    return tl_object_of(take(forest));
}

static void attach(tl_call *call, void *forest, tl_object parent, tl_object child, const char *slot)
{
    (void)call, (void)forest, (void)slot;
    append(tl_pointer(parent), tl_pointer(child));
}

static bool next_child(tl_call *call, void *forest, tl_object parent, tl_child *child)
{
    (void)call, (void)forest;
    const Knot *last = tl_pointer(child->index == 0 ? parent : child->object);
    child->object = tl_object_of(child->index == 0 ? last->first_child : last->next);
    return child->object != 0;
}

static void visit_bundle(tl_call *call, void *forest, tl_object object)
{
    (void)forest;
    Knot *bundle = tl_pointer(object);
    if (!tl_visit_begin_list(call, "needs", &bundle->need_count))
        return;
    if (!bundle->needs)
        bundle->needs = allocate_zeroed(bundle->need_count, sizeof(Knot *));
    for (size_t i = 0; i < bundle->need_count; i++)
        tl_visit_need(call, NULL, &bundle->needs[i], "Knot");
    tl_visit_end(call);
}

static tl_registry *knot_classes(void)
{
    static const tl_field fields[] = {
        TL_ID(Knot, id),
        TL_NEED(Knot, need, "Knot"),
        TL_LINK(Knot, link, "Knot"),
    };
    tl_registry *classes = tl_registry_create(NULL);
    tl_registry_add(classes, &(tl_class){TL_CLASS(Knot, fields), .create = create, .attach = attach,
                                         .next_child = next_child});
    tl_registry_add(classes, &(tl_class){.name = "Bundle", .base = "Knot", .visit = visit_bundle});
    return classes;
}

/* ---- The shapes ---- */

static Knot *add(Forest *forest, Knot *parent)
{
    Knot *knot = take(forest);
    append(parent, knot);
    return knot;
}

static Knot *add_entity(Forest *forest)
{
    Knot *entity = add(forest, &forest->top);
    entity->id = forest->count * 0x9e3779b97f4a7c15U;
    return entity;
}

static void chain(Forest *forest, size_t count)
{
    for (Knot *last = &forest->top; count > 0; count--)
        last = add(forest, last);
}

static void siblings(Forest *forest, size_t count)
{
    for (Knot *root = add(forest, &forest->top); count > 0; count--)
        add(forest, root);
}

static void anonymous(Forest *forest, size_t count)
{
    for (; count > 0; count--)
        add(forest, &forest->top);
}

static void entities(Forest *forest, size_t count)
{
    for (; count > 0; count--)
        add_entity(forest);
}

/* Makes each knot so far need an entity that comes later. */
static void need_later_entities(Forest *forest, size_t count)
{
    for (size_t i = 0; i < count; i++)
        forest->knots[i].need = add_entity(forest);
}

static void staircase(Forest *forest, size_t count)
{
    chain(forest, count);
    need_later_entities(forest, count);
}

static void holds(Forest *forest, size_t count)
{
    anonymous(forest, count);
    need_later_entities(forest, count);
}

static void links(Forest *forest, size_t count)
{
    anonymous(forest, count);
    for (size_t i = 0; i < count; i++)
        forest->knots[i].link = add_entity(forest);
}

static void many_needs(Forest *forest, size_t count)
{
    Knot *bundle = add(forest, &forest->top);
    bundle->needs = allocate_zeroed(count, sizeof(Knot *));
    for (; bundle->need_count < count; bundle->need_count++)
        bundle->needs[bundle->need_count] = add_entity(forest);
}

static void grow(Forest *forest, const char *shape, size_t count)
{
    static const struct {
        const char *name;
        void (*grow)(Forest *forest, size_t count);
    } shapes[] = {{"chain", chain},           {"staircase", staircase}, {"siblings", siblings},
                  {"many-needs", many_needs}, {"anonymous", anonymous}, {"entities", entities},
                  {"holds", holds},           {"links", links}};
    for (size_t i = 0; i < TL_COUNT(shapes); i++)
        if (strcmp(shape, shapes[i].name) == 0)
            shapes[i].grow(forest, count);
    if (forest->count == 0)
        die("unknown shape");
}

/* ---- The measurement ---- */

static void save(Forest *forest, const char *path, tl_registry *classes)
{
    tl_header header = {0};
    for (size_t i = 0; i < forest->count; i++)
        header.entity_count += forest->knots[i].id != 0;
    double start = thread_ms();
    tl_saver *saver = tl_saver_open(path, classes, forest, &(tl_save_options){.header = &header});
    for (const Knot *root = forest->top.first_child; root; root = root->next)
        tl_saver_add_tree(saver, root->needs ? "Bundle" : "Knot", root);
    commit(saver);
    print_figure("save_ms", thread_ms() - start);
}

/* Returns how many knots there were. */
static size_t clear(Forest *forest)
{
    size_t count = forest->count;
    for (size_t i = 0; i < count; i++)
        free(forest->knots[i].needs);
    memset(forest->knots, 0, count * sizeof(Knot));
    forest->count = 0;
    return count;
}

void measure_shape(char **arguments)
{
    const char *path = arguments[0];
    size_t count = parse_count(arguments[1]);
    tl_registry *classes = knot_classes();
    Forest forest = {.capacity = 2 * count + 1};
    forest.knots = allocate_zeroed(forest.capacity, sizeof(Knot));
    grow(&forest, arguments[2], count);
    save(&forest, path, classes);
    size_t saved = clear(&forest);

    double start = thread_ms();
    load_all(tl_loader_open(path, classes, &forest, NULL));
    print_figure("load_ms", thread_ms() - start);
    if (clear(&forest) != saved)
        die("the load made another number of knots");

    start = thread_ms();
    load_all(tl_loader_open(path, NULL, NULL, &(tl_load_options){.verify_only = true}));
    print_figure("verify_ms", thread_ms() - start);

    const tl_load_options tight = {.hold_budget = HOLD_BUDGET};
    tl_stats stats = load_all(tl_loader_open(path, classes, &forest, &tight));
    double held = (double)(stats.peak_held < HOLD_BUDGET ? stats.peak_held : HOLD_BUDGET);
    print_figure("memory_beyond_held", (double)stats.peak_memory - held);
    end_line();

    clear(&forest);
    free(forest.knots);
    tl_registry_destroy(classes);
}
