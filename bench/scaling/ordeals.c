/* Files of small nodes that make a load do one thing very often, or fail late, and the longest step
 * that each then takes. */
#include "scaling.h"

#include <math.h>
#include <stdlib.h>

typedef struct Writing {
    tl_writer *writer;
    uint32_t item, gate;
    uint64_t count;
} Writing;

/* ---- The files ---- */

/* Ids are hashed, which is the dearer way. */
static uint64_t id_of(uint64_t n)
{
    return n * 0x9e3779b97f4a7c15U;
}

static void put(const Writing *to, uint32_t layout, uint64_t depth, uint64_t n, uint64_t need,
                uint64_t link)
{
    tl_out *out = tl_writer_begin_node(to->writer, layout, (uint32_t)depth, id_of(n), NULL);
    tl_put_need(out, id_of(need));
    tl_put_link(out, id_of(link));
    tl_writer_end_node(to->writer);
}

static void entities(const Writing *to)
{
    for (uint64_t n = 1; n <= to->count; n++)
        put(to, to->item, 0, n, 0, 0);
}

static void missing_need(const Writing *to)
{
    for (uint64_t n = 1; n <= to->count; n++)
        put(to, to->item, 0, n, n + 1, 0);
}

static void circle(const Writing *to)
{
    for (uint64_t n = 1; n <= to->count; n++)
        put(to, to->item, 0, n, n % to->count + 1, 0);
}

/* Each waits for its child, which needs the next. */
static void circle_of_children(const Writing *to)
{
    uint64_t gates = to->count / 2;
    for (uint64_t n = 1; n <= gates; n++) {
        put(to, to->gate, 0, n, 0, 0);
        put(to, to->item, 1, 0, n % gates + 1, 0);
    }
}

static void missing_link(const Writing *to)
{
    for (uint64_t n = 1; n <= to->count; n++)
        put(to, to->item, 0, n, 0, n + 1);
}

/* All the others are made, and wait to be attached behind the first. */
static void discards(const Writing *to)
{
    put(to, to->item, 0, 0, to->count + 1, 0);
    entities(to);
}

static void externals(const Writing *to)
{
    for (uint64_t n = 1; n <= to->count; n++) {
        put(to, to->item, 0, 0, n, 0);
        tl_writer_add_external(to->writer, id_of(n));
    }
}

static void layouts(const Writing *to)
{
    uint32_t layout = tl_writer_add_layout(to->writer, &(tl_layout){.class_name = "Item"});
    for (uint64_t n = 1; n <= to->count / 5; n++) {
        tl_out *out = tl_writer_begin_node(to->writer, layout, 0, id_of(n), NULL);
        for (int bit = 0; n >> bit; bit++)
            if (n >> bit & 1)
                tl_put_int(tl_put_key(out, (char[]){'f', (char)('a' + bit), 0}), 1);
        tl_writer_end_node(to->writer);
    }
}

static void names(const Writing *to)
{
    put(to, to->item, 0, 0, 0, 0);
    for (uint64_t n = 1; n < to->count / 2; n++) {
        char slot[32];
        (void)snprintf(slot, sizeof slot, "slot %llu", (unsigned long long)n);
        tl_writer_begin_node(to->writer, to->item, 1, 0, slot);
        tl_writer_end_node(to->writer);
    }
}

/* Each level waits for its child, and the last for the entity that follows them all. */
static void deep_tree(const Writing *to)
{
    for (uint64_t n = 1; n < to->count; n++)
        put(to, to->gate, n - 1, n, n + 1 == to->count ? to->count : 0, 0);
    put(to, to->item, 0, to->count, 0, 0);
}

/* Its root needs an entity that is itself held to the end. */
static void held_deep_tree(const Writing *to)
{
    for (uint64_t depth = 0; depth < to->count; depth++)
        put(to, to->item, depth, 0, 1, 0);
    put(to, to->item, 0, 1, 2, 0);
    put(to, to->item, 0, 2, 0, 0);
}

typedef struct Ordeal {
    const char *name;
    void (*write)(const Writing *to);
    tl_status outcome;
    bool lenient, keeps, cancels;
} Ordeal;

static const Ordeal ordeals[] = {
    {"entities", entities, .outcome = TL_OK},
    {"missing need", missing_need, .outcome = TL_ERR_MISSING},
    {"missing need, lenient", missing_need, .outcome = TL_OK, .lenient = true},
    {"circle", circle, .outcome = TL_ERR_CIRCLE},
    {"circle, lenient", circle, .outcome = TL_OK, .lenient = true},
    {"circle through children", circle_of_children, .outcome = TL_ERR_CIRCLE},
    {"missing link", missing_link, .outcome = TL_ERR_MISSING},
    {"discards", discards, .outcome = TL_ERR_MISSING},
    {"cancel", discards, .outcome = TL_ERR_CANCELLED, .cancels = true},
    {"externals", externals, .outcome = TL_OK},
    {"kept nodes", missing_link, .outcome = TL_OK, .keeps = true},
    {"layouts", layouts, .outcome = TL_OK},
    {"names", names, .outcome = TL_OK},
    {"deep tree", deep_tree, .outcome = TL_OK},
    {"held deep tree", held_deep_tree, .outcome = TL_OK},
};

static void write_file(const Ordeal *ordeal, const char *path, uint64_t count)
{
    static const tl_layout_field fields[] = {{"need", TL_TYPE_NEED}, {"link", TL_TYPE_LINK}};
    Writing to = {.writer = tl_writer_open(path, &(tl_write_options){.unchecked = true}),
                  .count = count};
    tl_layout layout = {.class_name = "Item", .fields = fields, .field_count = TL_COUNT(fields)};
    to.item = tl_writer_add_layout(to.writer, &layout);
    layout.class_name = "Gate";
    layout.ready_after_children = true;
    to.gate = tl_writer_add_layout(to.writer, &layout);
    ordeal->write(&to);
    tl_error error;
    if (!tl_writer_commit(to.writer, &error))
        die(error.message);
}

/* ---- An engine whose callbacks do nothing ---- */

typedef struct Item {
    uint64_t need, link;
} Item;

static tl_object create(tl_call *call, void *made)
{
    (void)call;
    return ++*(uint64_t *)made;
}

static void *locate(tl_call *call, void *made, tl_object object)
{
    static Item only;
    (void)call, (void)made, (void)object;
    return &only;
}

static void take(tl_call *call, void *made, tl_object object)
{
    (void)call, (void)made, (void)object;
}

static void attach(tl_call *call, void *made, tl_object parent, tl_object child, const char *slot)
{
    (void)call, (void)made, (void)parent, (void)child, (void)slot;
}

static tl_registry *item_classes(void)
{
    static const tl_field fields[] = {TL_NEED(Item, need, "Item", .as = TL_AS_HANDLE),
                                      TL_LINK(Item, link, "Item", .as = TL_AS_HANDLE)};
    tl_registry *classes = tl_registry_create(NULL);
    tl_registry_add(classes, &(tl_class){TL_CLASS(Item, fields), .create = create, .locate = locate,
                                         .attach = attach, .finish = take, .discard = take});
    tl_registry_add(classes,
                    &(tl_class){.name = "Gate", .base = "Item", .ready_after_children = true});
    return classes;
}

/* An engine's allocator, which cannot enlarge a block in place. */
static void *allocate(void *user, size_t size)
{
    (void)user;
    return malloc(size);
}

static void release(void *user, void *block, size_t size)
{
    (void)user, (void)size;
    free(block);
}

/* ---- The measurement ---- */

static void provide_all(tl_loader *loader)
{
    uint64_t ids[256];
    for (size_t count; (count = tl_loader_awaited(loader, ids, TL_COUNT(ids))) > 0;)
        for (size_t i = 0; i < count && i < TL_COUNT(ids); i++)
            tl_loader_provide(loader, ids[i], "Item", ids[i]);
}

static void load_in_steps(const Ordeal *ordeal, const char *path, uint64_t count,
                          const tl_allocator *allocator)
{
    tl_registry *classes = ordeal->keeps ? tl_registry_create(NULL) : item_classes();
    tl_kept *kept = ordeal->keeps ? tl_kept_create(allocator) : NULL;
    uint64_t made = 0;
    tl_loader *loader = tl_loader_open(
        path, classes, &made,
        &(tl_load_options){.allocator = allocator,
                           .attach_root = take,
                           .lenient = ordeal->lenient || ordeal->keeps,
                           .unknown_classes = kept ? TL_UNKNOWN_KEEP : TL_UNKNOWN_SKIP,
                           .unknown_fields = TL_UNKNOWN_SKIP,
                           .kept = kept});
    double longest = 0;
    uint32_t steps = 0;
    tl_status status = TL_MORE;
    for (; status > TL_OK; steps++) {
        if (status == TL_WAITING)
            provide_all(loader);
        if (ordeal->cancels && made >= count / 2)
            tl_loader_cancel(loader);
        double start = thread_ms();
        status = tl_loader_step(loader, 1000);
        longest = fmax(longest, thread_ms() - start);
    }
    tl_error error;
    double start = thread_ms();
    tl_loader_close(loader, &error);
    print_figure("close_ms", thread_ms() - start);
    if (status != ordeal->outcome)
        die(status == TL_OK ? "the load should have failed" : error.message);
    print_figure("steps", steps);
    print_figure("longest_ms", longest);
    end_line();
    tl_kept_destroy(kept);
    tl_registry_destroy(classes);
}

static const Ordeal *ordeal_named(const char *name)
{
    for (size_t i = 0; i < TL_COUNT(ordeals); i++)
        if (strcmp(name, ordeals[i].name) == 0)
            return &ordeals[i];
    die("unknown ordeal");
}

void list_ordeals(char **arguments)
{
    (void)arguments;
    for (size_t i = 0; i < TL_COUNT(ordeals); i++)
        printf("{\"name\": \"%s\"}\n", ordeals[i].name);
}

void write_ordeal(char **arguments)
{
    write_file(ordeal_named(arguments[2]), arguments[0], parse_count(arguments[1]));
}

void measure_ordeal(char **arguments)
{
    static const tl_allocator engines = {.allocate = allocate, .release = release};
    bool by_engine = strcmp(arguments[3], "engine") == 0;

    load_in_steps(ordeal_named(arguments[2]), arguments[0], parse_count(arguments[1]),
                  by_engine ? &engines : NULL);
}
