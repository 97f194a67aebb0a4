/* Values are compared and not bytes, since widths and layouts may have changed meanwhile. */
#include "save/changes.h"

#include "save/identify.h"

static const char advice[] = "changed since the save began, without a notice; touch its tree first";

/* Moves past both values if they are equal. If not, `way` gets the way into them. */
static bool are_equal(const tl_writer *writer, const uint8_t **then, const uint8_t **now,
                      bool is_struct, tl_error *way)
{
    tli_head old = tli_head_at(*then);
    tli_head new = tli_head_at(*now);
    bool is_string = old.major == TLI_TEXT || old.major == TLI_BYTES;
    if (old.major != new.major || old.argument != new.argument ||
        (old.major == TLI_SIMPLE && **then != **now) ||
        (is_string &&
         memcmp(old.next - old.argument, new.next - new.argument, (size_t)old.argument) != 0))
        return false;
    *then = old.next;
    *now = new.next;
    if (old.major == TLI_TAG)
        return are_equal(writer, then, now, old.argument == TLI_TAG_STRUCT, way);
    for (uint64_t i = 0; (old.major == TLI_LIST || old.major == TLI_MAP) && i < old.argument; i++) {
        tli_head key = tli_head_at(*then);
        bool same_key = old.major == TLI_LIST || are_equal(writer, then, now, false, way);
        if (same_key && are_equal(writer, then, now, false, way))
            continue;
        if (same_key && is_struct)
            tli_error_prepend(way, ".%.63s", writer->names.texts.items[key.argument].data);
        else if (same_key && old.major == TLI_MAP && key.major == TLI_TEXT)
            tli_error_prepend(way, "[\"%.*s\"]", (int)TLI_MIN(key.argument, 63),
                              key.next - key.argument);
        else if (!is_struct)
            tli_error_prepend(way, "[%" PRIu64 "]", i);
        return false;
    }
    return true;
}

/* Null if the node lacks it. */
static const uint8_t *field_called(const tli_held_node *node, const char *name)
{
    const tl_layout *layout = &node->branch->layout->shape;
    const uint8_t *at = node->fields;
    for (size_t i = 0; i < layout->field_count; i++, at = tli_item_end(at))
        if (*at != TLI_UNDEFINED && strcmp(layout->fields[i].name, name) == 0)
            return at;
    return NULL;
}

/* The first field of `one` that `other` lacks or has another value for; or null. */
static const char *differing_field(const tl_writer *writer, const tli_held_node *one,
                                   const tli_held_node *other, tl_error *way)
{
    const tl_layout *layout = &one->branch->layout->shape;
    const uint8_t *at = one->fields;
    const uint8_t *match = other->fields;
    for (size_t i = 0; i < layout->field_count; i++) {
        if (one->branch != other->branch && *at == TLI_UNDEFINED) {
            at++;
            continue;
        }
        if (one->branch != other->branch)
            match = field_called(other, layout->fields[i].name);
        if (!match || !are_equal(writer, &at, &match, false, way))
            return layout->fields[i].name;
    }
    return NULL;
}

typedef TLI_ARRAY(tli_step) path;

static bool fail_at(tl_saver *saver, const path *steps, const char *field, const char *what,
                    const tl_error *way)
{
    tl_error *error = saver->call.error;
    tli_fail(error, TL_ERR_USAGE, "%s %s", what, advice);
    if (way->message[0])
        tli_error_append(error, " (in %.63s%.128s)", field, way->message);
    tli_path_begin(error, &steps->items[steps->count - 1], field);
    for (size_t i = 0; i < steps->count &&
                       tli_path_step(error, &steps->items[steps->count - 1 - i], (unsigned)i);)
        i++;
    return false;
}

static bool compare(tl_saver *saver, const tli_held *then, const tli_held *now, path *steps)
{
    const tl_writer *writer = saver->writer;
    const uint8_t *at = tli_held_nodes(now);
    tl_error way = {0};
    for (const uint8_t *was = tli_held_nodes(then); was < tli_held_end(then);) {
        tli_held_node early = tli_held_node_at(writer, was);
        tli_held_node late =
            at < tli_held_end(now) ? tli_held_node_at(writer, at) : (tli_held_node){0};
        bool is_there = late.branch && late.depth == early.depth && late.slot == early.slot &&
                        late.class_number == early.class_number;
        if (!is_there && steps->count) {
            steps->count = TLI_MAX(early.depth, late.depth);
            return fail_at(saver, steps, NULL, "its children have", &way);
        }
        uint64_t index = early.depth < steps->count ? steps->items[early.depth].index + 1 : 0;
        assert(early.depth <= steps->count); /* The nodes are in pre-order. */
        steps->count = early.depth;
        if (!TLI_PUSH(saver->call.memory, steps,
                      (tli_step){early.branch->layout->shape.class_name, early.id, 0, index,
                                 early.depth > 0}))
            return false;
        if (!is_there || late.id != early.id)
            return fail_at(saver, steps, NULL, "its class or its id has", &way);
        const char *field = differing_field(writer, &early, &late, &way);
        if (field ||
            (early.branch != late.branch && (field = differing_field(writer, &late, &early, &way))))
            return fail_at(saver, steps, field, "it has", &way);
        was = early.end;
        at = late.end;
    }
    if (at == tli_held_end(now) || !steps->count)
        return true;
    steps->count = tli_held_node_at(writer, at).depth;
    return fail_at(saver, steps, NULL, "its children have", &way);
}

bool tli_check_unchanged(tl_saver *saver, const tli_subject *subject)
{
    tli_known root;
    if (subject->held->fault)
        return true;
    tli_begin_holding(saver);
    saver->restorer.repeats = true;
    if (tli_identify(saver, subject->root.of->class_number, subject->root.object, false, &root))
        tli_hold_tree(saver, root.of ? root : subject->root);
    saver->restorer.repeats = false;
    tli_held *now = tli_end_holding(saver, false);
    path steps = {0};
    if (now)
        compare(saver, subject->held, now, &steps);
    else if (saver->call.error->status != TL_ERR_MEMORY &&
             saver->call.error->status != TL_ERR_USAGE && !saver->writer->packer.failed)
        tli_error_append(saver->call.error, "; it has %s", advice);
    TLI_ARRAY_RELEASE(saver->call.memory, &steps);
    tli_held_release(saver, now);
    return !tli_failed(saver->call.error);
}
