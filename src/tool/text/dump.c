#include "support/failure.h"
#include "text/binary.h"
#include "text/print.h"
#include "text/text.h"

enum {
    FLUSH_SIZE = 64 * 1024
};

typedef struct dumper {
    tl_reader *reader;
    const tl_sink *sink;
    const text_dump_options *options;
    tl_error *error;
    buffer out;
    printer to;
    tli_strings classes;
    TLI_ARRAY(size_t) class_of_layout;    /* By layout number. */
    TLI_ARRAY(const tl_layout *) current; /* By class: the layout last printed. */
    TLI_ARRAY(bool)
    met; /* For each class of the filters, and then each id: whether a node had it. */
    size_t external_count;
    bool flushed;
    bool in_subtree;
    uint32_t root_depth;
} dumper;

static bool flush(dumper *d)
{
    size_t size = d->out.size;
    d->out.size = 0;
    d->flushed = d->flushed || size > 0;
    return size == 0 || d->sink->write(d->sink->user, d->out.data, size) ||
           tli_fail(d->error, TL_ERR_IO, "cannot write the text");
}

static bool is_filtered(const text_dump_options *options)
{
    return options->class_count > 0 || options->id_count > 0;
}

static bool passes_filters(dumper *d, const tl_node *node)
{
    const text_dump_options *options = d->options;
    bool has_class = options->class_count == 0;
    for (size_t i = 0; i < options->class_count; i++) {
        if (strcmp(options->classes[i], node->class_name) == 0)
            has_class = d->met.items[i] = true;
    }
    bool has_id = options->id_count == 0;
    for (size_t i = 0; i < options->id_count; i++) {
        if (options->ids[i] == node->id)
            has_id = d->met.items[options->class_count + i] = true;
    }
    return has_class && has_id;
}

static bool is_selected(dumper *d, const tl_node *node)
{
    bool passes = passes_filters(d, node);
    if (d->in_subtree && node->depth > d->root_depth)
        return true;
    d->in_subtree = passes && d->options->subtrees;
    d->root_depth = d->in_subtree ? node->depth : 0;
    return passes;
}

static void dump_header(dumper *d)
{
    const tl_header *header = tl_reader_header(d->reader);
    if (!header)
        return;
    buffer_add_string(&d->out, "{\"header\":{");
    size_t start = d->out.size;
    print_header_members(&d->to, header, false);
    tl_bytes thumbnail = tl_reader_thumbnail(d->reader);
    if (thumbnail.size > 0) {
        print_key(&d->out, "thumbnail");
        print_base64(&d->out, thumbnail);
    }
    if (d->out.size == start)
        d->out.size = 0;
    else
        buffer_add_string(&d->out, "}}\n");
}

static void dump_new_externals(dumper *d)
{
    const uint64_t *ids = NULL;
    size_t count = is_filtered(d->options) ? 0 : tl_reader_externals(d->reader, &ids);
    for (; d->external_count < count; d->external_count++) {
        buffer_add_string(&d->out, "{\"external\":");
        print_id(&d->to, ids[d->external_count]);
        buffer_add_string(&d->out, "}\n");
    }
}

static void dump_layout(buffer *out, const tl_layout *layout)
{
    buffer_add_string(out, "{\"layout\":{");
    print_string_member(out, "class", layout->class_name);
    if (layout->version != 0)
        print_uint_member(out, "version", layout->version);
    if (layout->ready_after_children)
        buffer_add_string(out, ",\"ready_after_children\":true");
    if (layout->base_count > 0) {
        buffer_add_string(out, ",\"bases\":{");
        for (size_t i = 0; i < layout->base_count; i++)
            print_uint_member(out, layout->bases[i].name, layout->bases[i].version);
        buffer_add_char(out, '}');
    }
    buffer_add_string(out, ",\"fields\":{");
    for (size_t i = 0; i < layout->field_count; i++)
        print_string_member(out, layout->fields[i].name, tl_type_name(layout->fields[i].type));
    buffer_add_string(out, "}}}\n");
}

static size_t class_of(dumper *d, const tl_node *node)
{
    while (d->class_of_layout.count <= node->layout_number)
        PUSH(&d->class_of_layout, SIZE_MAX);
    size_t *number = &d->class_of_layout.items[node->layout_number];
    if (*number == SIZE_MAX)
        *number = name_index(&d->classes, text_of(node->class_name));
    if (*number == d->current.count)
        PUSH(&d->current, NULL);
    return *number;
}

/* Node lines name only their class, so that they still pack once the layout lines are gone. */
static void dump_layout_if_changed(dumper *d, const tl_node *node)
{
    size_t number = class_of(d, node);
    if (d->current.items[number] != node->layout) {
        d->current.items[number] = node->layout;
        dump_layout(&d->out, node->layout);
    }
}

static void dump_fields(dumper *d, const tl_node *node)
{
    bool any = false;
    for (size_t i = 0; i < node->layout->field_count; i++) {
        const tl_layout_field *field = &node->layout->fields[i];
        tl_value value = tl_node_field(node, i);
        if (value.type == TL_TYPE_ABSENT)
            continue;
        if (!any)
            buffer_add_string(&d->out, ",\"fields\":{");
        any = true;
        print_key(&d->out, field->name);
        (field->type == TL_TYPE_ANY ? print_value : print_typed)(&d->to, value);
    }
    if (any)
        buffer_add_char(&d->out, '}');
}

static void dump_node(dumper *d, const tl_node *node)
{
    if (!d->options->no_layouts)
        dump_layout_if_changed(d, node);
    buffer_add_char(&d->out, '{');
    print_string_member(&d->out, "class", node->class_name);
    if (node->id != 0) {
        print_key(&d->out, "id");
        print_id(&d->to, node->id);
    }
    if (node->depth > d->root_depth)
        print_uint_member(&d->out, "depth", node->depth - d->root_depth);
    if (node->slot)
        print_string_member(&d->out, "slot", node->slot);
    dump_fields(d, node);
    buffer_add_string(&d->out, "}\n");
}

/* In a pipe, only the text can tell pack whether the dump went well. */
static void dump_ending(dumper *d)
{
    bool has_lines = d->flushed || d->out.size > 0;
    tl_status status = tl_reader_status(d->reader);
    if (status != TL_OK && has_lines)
        buffer_format(&d->out, "{\"error\":\"%s\"}\n", tl_status_name(status));
    else if (status == TL_OK && !has_lines && !is_filtered(d->options))
        buffer_add_string(&d->out, "{\"header\":{}}\n");
}

/* A class or an id that no node has is most likely mistyped. */
static bool check_filters_were_met(dumper *d)
{
    const text_dump_options *options = d->options;
    for (size_t i = 0; i < d->met.count; i++) {
        if (d->met.items[i])
            continue;
        if (i < options->class_count)
            return tli_fail(d->error, TL_ERR_MISSING, "there is no node of class %s",
                            options->classes[i]);
        return tli_fail(d->error, TL_ERR_MISSING, "there is no entity %" PRIu64,
                        options->ids[i - options->class_count]);
    }
    return true;
}

static bool dump_all(dumper *d)
{
    while (d->met.count < d->options->class_count + d->options->id_count)
        PUSH(&d->met, false);
    if (!is_filtered(d->options))
        dump_header(d);
    const tl_node *node = NULL;
    while (tl_reader_next(d->reader, &node)) {
        dump_new_externals(d);
        if (is_selected(d, node))
            dump_node(d, node);
        if (d->out.size >= FLUSH_SIZE && !flush(d))
            return false;
    }
    dump_new_externals(d);
    dump_ending(d);
    return flush(d) && (tl_reader_status(d->reader) != TL_OK || check_filters_were_met(d));
}

bool text_dump(const tl_source *save, const tl_sink *text, const text_dump_options *options,
               tl_error *error)
{
    dumper d = {.sink = text, .options = options, .error = error};
    d.reader = tl_reader_open_source(save, NULL);
    d.to = (printer){.out = &d.out, .quote_ids = options->quote_ids};
    bool written = dump_all(&d);
    printer_release(&d.to);
    buffer_release(&d.out);
    tli_strings_release(account(), &d.classes);
    RELEASE(&d.class_of_layout);
    RELEASE(&d.met);
    RELEASE(&d.current);
    return tl_reader_close(d.reader, written ? error : NULL) && written;
}
