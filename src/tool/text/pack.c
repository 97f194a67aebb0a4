#include "base/file.h"
#include "support/failure.h"
#include "text/expect.h"
#include "text/header.h"
#include "text/layouts.h"
#include "text/lines.h"
#include "text/put.h"
#include "text/text.h"

/* From this node on, until the next landmark, each node is one line further down. */
typedef struct landmark {
    uint64_t node;
    uint64_t line;
} landmark;

typedef struct node_line {
    const char *class_name;
    const char *slot;
    uint64_t id;
    uint32_t depth;
    const json *fields;
} node_line;

typedef struct packer {
    const tl_sink *sink;
    tl_write_options options;
    tl_error *error;
    json_parser *parser;
    tl_writer *writer; /* Opened by the first line, which may be the header. */
    putter to;
    layouts layouts;
    uint64_t line; /* Where the value being packed starts. */
    uint64_t node_count;
    uint32_t depth;
    TLI_ARRAY(landmark) landmarks;
    TLI_ARRAY(const json *) values;   /* The node's values in its layout's order. */
    TLI_ARRAY(const json *) new_keys; /* Its keys that the layout lacks. */
    TLI_ARRAY(tl_layout_field)
    fields; /* The layout's fields, with the types that the node needs. */
} packer;

/* The writer's checks report long after a line has gone. They only ever blame a node with an id or
 * a reference, so other nodes cost no memory. */
static void remember_line(packer *p)
{
    landmark last = p->landmarks.count > 0 ? LAST(&p->landmarks) : (landmark){0, 0};
    if (!p->options.unchecked && p->line - last.line != p->node_count - last.node)
        PUSH(&p->landmarks, (landmark){p->node_count, p->line});
}

static uint64_t line_of_node(const packer *p, uint64_t node)
{
    landmark last = {0, 0};
    for (size_t i = 0; i < p->landmarks.count && p->landmarks.items[i].node <= node; i++)
        last = p->landmarks.items[i];
    return last.line + (node - last.node);
}

static void match_fields(packer *p, const class_layout *c, const json *object)
{
    size_t count = c->layout.field_count;
    RESERVE(&p->values, count);
    RESERVE(&p->fields, count);
    for (size_t i = 0; i < count; i++)
        p->values.items[i] = NULL;
    p->new_keys.count = 0;
    if (!object)
        return;
    size_t next = 0;
    EACH_KEY (key, object) {
        bool in_order =
            next < count && texts_equal(c->field_names.texts.items[next], json_text(key));
        size_t number =
            in_order ? next + 1 : tli_strings_find(&c->field_names, key->text, key->size);
        if (number > 0) {
            p->values.items[number - 1] = key + 1;
            next = number;
        } else {
            PUSH(&p->new_keys, key);
        }
    }
}

/* A field that was edited to another type takes any value; the rest of the layout stays. */
static uint32_t choose_layout(packer *p, const class_layout *c)
{
    bool changed = false;
    for (size_t i = 0; i < c->layout.field_count; i++) {
        p->fields.items[i] = c->layout.fields[i];
        if (p->values.items[i] && !suits_field(p->values.items[i], c->layout.fields[i].type)) {
            p->fields.items[i].type = TL_TYPE_ANY;
            changed = true;
        }
    }
    tl_layout loosened = c->layout;
    loosened.fields = p->fields.items;
    return changed ? tl_writer_add_layout(p->writer, &loosened) : c->handle;
}

static bool put_fields(packer *p, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!p->values.items[i])
            tl_put_absent(p->to.out);
        else if (!put_field(&p->to, p->values.items[i], p->fields.items[i].type))
            return false;
    }
    for (size_t i = 0; i < p->new_keys.count; i++) {
        const json *key = p->new_keys.items[i];
        const char *name = NULL;
        if (!expect_name(key, "a field's name", &name, p->error))
            return false;
        tl_put_key(p->to.out, name);
        if (!put_field(&p->to, key + 1, TL_TYPE_ANY))
            return false;
    }
    return true;
}

static bool check_depth(packer *p, uint32_t depth, const json *given)
{
    if (given->kind == JSON_NULL)
        return fail_expected(given, "\"depth\"", "an integer", p->error);
    if (p->node_count == 0 && depth > 0)
        return FAIL_AT(p->error, given->line,
                       "the first node has depth %" PRIu32 ", but must be a root, of depth 0",
                       depth);
    if (depth > (uint64_t)p->depth + 1)
        return FAIL_AT(p->error, given->line,
                       "the depth jumps from %" PRIu32 " to %" PRIu32
                       "; a child is one deeper than its parent",
                       p->depth, depth);
    p->depth = depth;
    return true;
}

static bool read_node(packer *p, const json *object, node_line *node)
{
    enum {
        CLASS,
        ID,
        DEPTH,
        SLOT,
        FIELDS,
        KEY_COUNT
    };
    static const char *const keys[KEY_COUNT + 1] = {"class", "id", "depth", "slot", "fields"};
    const json *given[KEY_COUNT];
    if (!expect_members(object, "a node", keys, given, p->error) ||
        !expect_name(given[CLASS], "\"class\"", &node->class_name, p->error) ||
        !expect_id(given[ID], "\"id\"", &node->id, p->error) ||
        !expect_uint32(given[DEPTH], "\"depth\"", &node->depth, p->error) ||
        !expect_name(given[SLOT], "\"slot\"", &node->slot, p->error) ||
        !expect_kind(given[FIELDS], JSON_OBJECT, "\"fields\"", p->error))
        return false;
    node->fields = given[FIELDS];
    if (!node->class_name)
        return FAIL_AT(p->error, object->line, "a node needs a \"class\"");
    return check_depth(p, node->depth, given[DEPTH] ? given[DEPTH] : object);
}

static bool pack_node(packer *p, const json *object)
{
    node_line node = {0};
    if (!read_node(p, object, &node))
        return false;
    const class_layout *c = layouts_find(&p->layouts, p->writer, node.class_name);
    match_fields(p, c, node.fields);
    p->node_count++;
    p->to.put_form = false;
    p->to.out =
        tl_writer_begin_node(p->writer, choose_layout(p, c), node.depth, node.id, node.slot);
    if (!put_fields(p, c->layout.field_count))
        return false;
    tl_writer_end_node(p->writer);
    if (node.id != 0 || p->to.put_form)
        remember_line(p);
    return true;
}

static bool pack_external(packer *p, const json *value)
{
    uint64_t id = 0;
    if (!expect_id(value, "\"external\"", &id, p->error))
        return false;
    if (id == 0)
        return fail_expected(value, "\"external\"", "an id", p->error);
    tl_writer_add_external(p->writer, id);
    return true;
}

static bool pack_header(packer *p, const json *object)
{
    if (p->writer)
        return FAIL_AT(p->error, p->line, "the header must come first, and only once");
    p->writer = open_with_header(object, p->sink, p->options, p->error);
    return p->error->status == TL_OK;
}

static void open_writer(packer *p)
{
    if (!p->writer)
        p->writer = tl_writer_open_sink(p->sink, &p->options);
}

static bool pack_object(packer *p, const json *object)
{
    enum {
        HEADER,
        LAYOUT,
        EXTERNAL,
        KEY_COUNT = 8
    };
    static const char *const keys[KEY_COUNT + 1] = {"header", "layout", "external", "class",
                                                    "id",     "depth",  "slot",     "fields"};
    const json *given[KEY_COUNT] = {0};
    if (object->size == 1 && texts_equal(json_text(object + 1), text_of("error")))
        return FAIL_AT(
            p->error, p->line,
            "the dump that wrote this text failed here; delete this line to pack what came before");
    if (object->size == 1 && !expect_members(object, "a line", keys, given, p->error))
        return false;
    if (given[HEADER])
        return pack_header(p, given[HEADER]);
    open_writer(p);
    if (given[LAYOUT])
        return layouts_declare(&p->layouts, p->writer, given[LAYOUT], p->error);
    if (given[EXTERNAL])
        return pack_external(p, given[EXTERNAL]);
    return pack_node(p, object);
}

static bool on_value(void *user, const json *value)
{
    packer *p = user;
    p->line = value->line;
    if (value->kind != JSON_OBJECT)
        return fail_expected(value, "each line, or each item of one array,", "an object", p->error);
    return pack_object(p, value) && tl_writer_status(p->writer) == TL_OK;
}

static bool on_line(void *user, tl_text line, uint64_t number)
{
    packer *p = user;
    return json_parser_feed(p->parser, line, number);
}

/* A writer that has failed only gives up its error here, and commits nothing. */
static bool commit(packer *p)
{
    if (tl_writer_commit(p->writer, p->error))
        return true;
    tl_error cause = *p->error;
    if (cause.status == TL_ERR_IO || cause.status == TL_ERR_MEMORY)
        return false;
    bool checked = is_bad_reference(cause.status);
    uint64_t line = !checked ? p->line : cause.node > 0 ? line_of_node(p, cause.node) : 0;
    if (line > 0)
        place_at(p->error, line);
    return false;
}

/* No text at all is what a failed command leaves in a pipe or a file. */
static bool check_not_wiping(const packer *p)
{
    tli_file_info file;
    return p->writer || !p->sink->path || tli_path_inspect(p->sink->path, &file) ||
           file.size == 0 ||
           tli_fail(
               p->error, TL_ERR_MALFORMED,
               "there is no text, so %s is left as it is; {\"header\": {}} makes an empty save",
               p->sink->path);
}

bool text_pack(const tl_source *text, const tl_sink *sink, const tl_write_options *options,
               tl_error *error)
{
    packer p = {.sink = sink,
                .options = *options,
                .error = error,
                .to = {.error = error, .unchecked = options->unchecked}};
    p.options.header = NULL;
    p.parser = json_parser_create(on_value, &p, error);

    if (lines_read(text, on_line, &p, error) && json_parser_finish(p.parser) &&
        check_not_wiping(&p))
        open_writer(&p);
    bool ok = error->status == TL_OK;
    if (ok)
        ok = commit(&p);
    else
        tl_writer_abort(p.writer);
    if (!ok && json_parser_item(p.parser) > 0)
        tli_error_append(error, " (item %" PRIu64 " of the array)", json_parser_item(p.parser));
    json_parser_destroy(p.parser);
    layouts_release(&p.layouts);
    buffer_release(&p.to.bytes);
    RELEASE(&p.landmarks);
    RELEASE(&p.values);
    RELEASE(&p.new_keys);
    RELEASE(&p.fields);
    return ok;
}
