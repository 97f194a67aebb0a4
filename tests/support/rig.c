#include "support/rig.h"

#include "support/require.h"

#include <inttypes.h>

static void add_root(tl_call *call, void *user, tl_object root)
{
    (void)call;
    rig *r = user;
    assert_true(r->root_count < RIG_MOST_OBJECTS);
    r->roots[r->root_count++] = tl_pointer(root);
}

static void forget_load(rig *r)
{
    for (; r->made_count > 0; r->made_count--) {
        if (r->empty)
            r->empty(r, r->made[r->made_count - 1]);
        free(r->made[r->made_count - 1]);
    }
    r->root_count = 0;
    r->log[0] = '\0';
}

int rig_setup_bare(void **state)
{
    rig *r = *state = must_allocate(1, sizeof *r);
    const tl_allocator *allocator = r->allocator = counting_allocator_init(&r->counter);
    r->save = (tl_save_options){.allocator = allocator, .automatic_ids = true};
    r->load = (tl_load_options){.allocator = allocator, .attach_root = add_root};
    return 0;
}

int rig_setup(void **state)
{
    rig_setup_bare(state);
    rig_new_release(*state);
    return 0;
}

int rig_teardown(void **state)
{
    rig *r = *state;
    if (r->writer)
        tl_writer_abort(r->writer);
    if (r->reader)
        tl_reader_close(r->reader, NULL);
    forget_load(r);
    tl_buffer_release(&r->file);
    tl_kept_destroy(r->load.kept);
    tl_registry_destroy(r->classes);
    size_t leaked = r->counter.blocks;
    free(r);
    assert_int_equal(leaked, 0);
    return 0;
}

uint32_t rig_add(rig *r, tl_class description)
{
    if (!description.create && !description.base && !description.bases)
        description.create = rig_create;
    return tl_registry_add(r->classes, &description);
}

void rig_new_release(rig *r)
{
    tl_kept_destroy(r->load.kept);
    r->save.kept = r->load.kept = NULL;
    tl_registry_destroy(r->classes);
    r->classes = tl_registry_create(&r->counter.allocator);
}

tl_object rig_create(tl_call *call, void *user)
{
    rig *r = user;
    size_t size = tl_call_class(call)->size;
    assert_true(r->made_count < RIG_MOST_OBJECTS);
    void *object = r->made[r->made_count++] = must_allocate(size, 1);
    if (r->defaults)
        memcpy(object, r->defaults, size);
    return tl_object_of(object);
}

void rig_release(rig *r, void *block, size_t size)
{
    if (block)
        r->counter.allocator.release(r->counter.allocator.user, block, size);
}

void rig_release_string(rig *r, char *text)
{
    rig_release(r, text, text ? strlen(text) + 1 : 0);
}

static void append(rig *r, const char *format, va_list arguments)
{
    size_t used = strlen(r->log);
    int size = vsnprintf(r->log + used, sizeof r->log - used, format, arguments);
    assert_true(size >= 0 && (size_t)size < sizeof r->log - used);
}

static void print(rig *r, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    append(r, format, arguments);
    va_end(arguments);
}

void rig_log(rig *r, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    append(r, format, arguments);
    va_end(arguments);
    print(r, " ");
}

tl_saver *rig_saver(rig *r)
{
    tl_buffer_release(&r->file);
    return tl_saver_open_sink(&(tl_sink){.buffer = &r->file}, r->classes, r, &r->save);
}

bool rig_save(rig *r, const char *class_name, const void *const *roots)
{
    tl_saver *saver = rig_saver(r);
    for (; *roots; roots++)
        tl_saver_add_tree(saver, class_name, *roots);
    return tl_saver_commit(saver, &r->error);
}

tl_source rig_source(rig *r)
{
    rig_end_file(r);
    return (tl_source){.data = r->file.data, .size = r->file.size};
}

tl_loader *rig_loader(rig *r)
{
    forget_load(r);
    tl_source source = rig_source(r);
    return tl_loader_open_source(&source, r->classes, r, &r->load);
}

tl_status rig_run(tl_loader *loader)
{
    tl_status status = TL_MORE;
    while (status == TL_MORE)
        status = tl_loader_step(loader, TL_NO_DEADLINE);
    return status;
}

bool rig_load(rig *r)
{
    tl_loader *loader = rig_loader(r);
    rig_run(loader);
    return tl_loader_close(loader, &r->error);
}

tl_out *rig_node_as(rig *r, const tl_layout *layout, uint32_t depth, uint64_t id, const char *slot)
{
    if (!r->writer) {
        tl_buffer_release(&r->file);
        r->writer = tl_writer_open_sink(&(tl_sink){.buffer = &r->file},
                                        &(tl_write_options){.unchecked = true});
    }
    if (r->in_node)
        tl_writer_end_node(r->writer);
    r->in_node = true;
    return tl_writer_begin_node(r->writer, tl_writer_add_layout(r->writer, layout), depth, id,
                                slot);
}

tl_out *rig_node(rig *r, const char *class_name, uint32_t depth, uint64_t id)
{
    return rig_node_as(r, &(tl_layout){.class_name = class_name}, depth, id, NULL);
}

void rig_end_file(rig *r)
{
    if (!r->in_node)
        return;
    tl_writer_end_node(r->writer);
    bool committed = tl_writer_commit(r->writer, &r->error);
    r->writer = NULL;
    r->in_node = false;
    assert_ok(committed, &r->error);
}

static void outline_fields(rig *r, const tl_node *node)
{
    const char *gap = "";
    print(r, "(");
    for (size_t i = 0; i < node->layout->field_count; i++) {
        tl_type type = tl_node_field(node, i).type;
        if (type != TL_TYPE_ABSENT) {
            print(r, "%s%s:%s", gap, node->layout->fields[i].name, tl_type_name(type));
            gap = " ";
        }
    }
    print(r, ")");
}

const char *rig_outline(rig *r, bool with_fields)
{
    tl_source source = rig_source(r);
    tl_reader *reader = tl_reader_open_source(&source, NULL);
    r->log[0] = '\0';
    for (const tl_node *node; tl_reader_next(reader, &node);) {
        print(r, "%s%.*s%s", node->number > 1 ? " " : "", (int)node->depth, "........",
              node->class_name);
        if (node->id != 0)
            print(r, "#%" PRIu64, node->id);
        if (with_fields)
            outline_fields(r, node);
    }
    assert_ok(tl_reader_close(reader, &r->error), &r->error);
    return r->log;
}
