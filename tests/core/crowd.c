#include "crowd.h"

void crowd_put(rig *f, uint32_t depth, uint64_t id, uint64_t need, size_t padding)
{
    static const uint8_t zeros[200000];
    static const tl_layout_field fields[] = {{"need", TL_TYPE_NEED}, {"padding", TL_TYPE_BYTES}};
    static const tl_layout layout = {.class_name = "Item", .fields = fields, .field_count = 2};
    assert_true(padding <= sizeof zeros);
    if (!f->layout)
        f->layout = tl_writer_add_layout(f->writer, &layout);
    tl_out *out = tl_writer_begin_node(f->writer, f->layout, depth, id, NULL);
    tl_put_need(out, need);
    if (padding)
        tl_put_bytes(out, zeros, padding);
    tl_writer_end_node(f->writer);
}

uint64_t crowd_write_trees_first(rig *f, uint64_t count, uint64_t stride)
{
    start_writing(f, NULL);
    for (uint64_t n = 0; n < count; n++)
        for (uint32_t i = 0; i < 4; i++)
            crowd_put(f, (i + 1) / 2, 0, 1 + n * stride % count, 40);
    for (uint64_t n = 0; n < count; n++)
        crowd_put(f, 0, 1 + n, 0, 0);
    assert_ok(commit(f), &f->error);
    return 5 * count;
}

uint64_t crowd_write_staircase(rig *f, uint64_t count, size_t padding)
{
    start_writing(f, NULL);
    for (uint32_t level = 0; level < count; level++)
        crowd_put(f, level, 0, 1 + level, padding);
    for (uint64_t id = 1; id <= count; id++)
        crowd_put(f, 0, id, 0, 0);
    assert_ok(commit(f), &f->error);
    return 2 * count;
}

static void note(crowd *all, uint64_t *counter, uint64_t what)
{
    ++*counter;
    all->trace = (all->trace + what + *counter) * 0x9e3779b97f4a7c15u;
    all->trace ^= all->trace >> 29;
}

static tl_object create(tl_call *call, void *user)
{
    crowd *all = user;
    uint64_t number = tl_call_node(call)->number;
    note(all, &all->made, number);
    return number;
}

static void attach_root(tl_call *call, void *user, tl_object root)
{
    (void)call;
    crowd *all = user;
    note(all, &all->attached, root);
}

static void attach(tl_call *call, void *user, tl_object parent, tl_object child, const char *slot)
{
    (void)slot;
    attach_root(call, user, parent << 32 | child);
}

static void finish(tl_call *call, void *user, tl_object object)
{
    (void)call;
    crowd *all = user;
    note(all, &all->finished, object);
}

static void discard(tl_call *call, void *user, tl_object object)
{
    (void)call;
    crowd *all = user;
    note(all, &all->discarded, object);
}

/* Nobody reads a need again, so all Items share one place for theirs. */
static void *locate(tl_call *call, void *user, tl_object object)
{
    (void)call;
    (void)user;
    (void)object;
    static uint64_t need;
    return &need;
}

void crowd_open(crowd *all, rig *f, const tl_source *source, tl_load_options options)
{
    static const tl_field need = {
        .member = "need", .kind = TL_KIND_NEED, .size = 8, .target = "Item", .as = TL_AS_HANDLE};
    *all = (crowd){.classes = tl_registry_create(NULL)};
    tl_registry_add(all->classes, &(tl_class){.name = "Item",
                                              .fields = &need,
                                              .field_count = 1,
                                              .retired = "padding",
                                              .create = create,
                                              .attach = attach,
                                              .finish = finish,
                                              .discard = discard,
                                              .locate = locate});
    options.allocator = f->allocator;
    options.attach_root = attach_root;
    tl_source memory = rig_source(f);
    all->loader = tl_loader_open_source(source ? source : &memory, all->classes, all, &options);
}

bool crowd_close(crowd *all, rig *f)
{
    all->stats = *tl_loader_stats(all->loader);
    bool complete = tl_loader_close(all->loader, &f->error);
    tl_registry_destroy(all->classes);
    assert_int_equal(all->made, all->attached + all->discarded);
    return complete;
}

bool crowd_load(crowd *all, rig *f, tl_load_options options)
{
    crowd_open(all, f, NULL, options);
    rig_run(all->loader);
    return crowd_close(all, f);
}

uint64_t crowd_callbacks(const crowd *all)
{
    return all->made + all->attached + all->finished + all->discarded;
}

bool crowd_verify(rig *f, tl_load_options options, tl_stats *stats)
{
    tl_source source = rig_source(f);
    options.allocator = f->allocator;
    options.verify_only = true;
    tl_loader *loader = tl_loader_open_source(&source, NULL, NULL, &options);
    rig_run(loader);
    *stats = *tl_loader_stats(loader);
    return tl_loader_close(loader, &f->error);
}
