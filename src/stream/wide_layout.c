#include "stream/wide_layout.h"

/* Each field that a node lacks costs a byte. */
enum {
    ALWAYS_WORTH_IT = 64,
    FOR_EACH_FIELD = 16,
    WHEN_RUNNING_OUT = 1 << 14
};

/* One field of the open node. */
typedef struct own_field {
    const char *name;
    tl_type type;
    uint32_t place; /* In the wide layout. */
    size_t start;
    size_t size;
} own_field;

typedef struct own_fields {
    own_field *items;
    size_t count;
    bool are_covered; /* By the wide layout as it is declared. */
} own_fields;

/* Gives the field its place, and a type there that suits it. */
static bool make_room(tli_memory *memory, tli_wide *wide, own_field *field, bool *is_covered)
{
    uint32_t number = tli_strings_add(memory, &wide->names, field->name, strlen(field->name));
    for (size_t i = wide->fields.count; i < wide->names.texts.count; i++)
        if (!TLI_PUSH(memory, &wide->fields,
                      (tl_layout_field){wide->names.texts.items[i].data, TL_TYPE_ABSENT}))
            return false;
    if (!number)
        return false;
    field->place = number - 1;
    tl_type *type = &wide->fields.items[field->place].type;
    *type = !*type || *type == field->type ? field->type : TL_TYPE_ANY;
    const tl_layout *declared = wide->branch ? &wide->branch->layout->shape : NULL;
    *is_covered &= declared && field->place < declared->field_count &&
                   (declared->fields[field->place].type == field->type ||
                    declared->fields[field->place].type == TL_TYPE_ANY);
    return true;
}

static bool list_fields(tl_writer *writer, tli_wide *wide, own_fields *own)
{
    const tli_branch *at = writer->branch;
    for (size_t i = own->count; i-- > 0; at = at->parent)
        own->items[i] = (own_field){.name = at->name, .type = at->type};
    const uint8_t *first = writer->out.bytes.items + writer->out.start;
    size_t start = 0;
    for (own_field *field = own->items; field < own->items + own->count; field++) {
        field->start = start;
        field->size = (size_t)(tli_item_end(first + start) - (first + start));
        start += field->size;
        if (!make_room(&writer->memory, wide, field, &own->are_covered))
            return false;
    }
    return true;
}

static bool take_own_layout(tl_writer *writer, const own_fields *own)
{
    tli_branch *branch = writer->branch->root;
    for (size_t i = 0; branch && i < own->count; i++)
        branch =
            tli_layouts_add_field(&writer->layouts, branch, own->items[i].name, own->items[i].type);
    writer->branch = branch ? branch : writer->branch;
    return branch != NULL;
}

static bool widen(tl_writer *writer, tli_wide *wide)
{
    tli_branch *branch = writer->branch->root;
    for (size_t i = 0; branch && i < wide->fields.count; i++) {
        const tl_layout_field *field = &wide->fields.items[i];
        branch = tli_layouts_add_field(&writer->layouts, branch, field->name,
                                       field->type ? field->type : TL_TYPE_ANY);
    }
    wide->branch = branch;
    wide->debt = 0;
    return branch && tli_layouts_get(&writer->layouts, branch);
}

/* A name or a reference needs its tag where the layout does not give its type. */
static void put_field(tl_writer *writer, const own_field *field, tl_type declared)
{
    tl_out *out = &writer->out;
    uint8_t *at = tli_out_reserve(out, field ? field->size : 0);
    if (!at)
        return;
    if (field && declared != field->type && field->type >= TL_TYPE_NAME)
        at = tli_wide_write(
            at, TLI_TAG,
            field->type == TL_TYPE_NAME ? TLI_TAG_NAME : tli_reference_tag(field->type), 2);
    if (field)
        at = (uint8_t *)memcpy(at, writer->moved.items + field->start, field->size) + field->size;
    else
        *at++ = TLI_UNDEFINED;
    out->bytes.count = (size_t)(at - out->bytes.items);
}

static bool take_wide_layout(tl_writer *writer, const tli_wide *wide, const own_fields *own)
{
    tl_out *out = &writer->out;
    const tl_layout *shape = &wide->branch->layout->shape;
    uint32_t *owners = tli_allocate_zeroed(&writer->memory, shape->field_count, sizeof *owners);
    bool are_distinct = owners != NULL;
    for (uint32_t i = 0; are_distinct && i < own->count; i++) {
        are_distinct = !owners[own->items[i].place];
        owners[own->items[i].place] = i + 1;
    }
    writer->moved.count = 0;
    if (are_distinct && tli_writer_read_late_ids(writer) &&
        tli_bytes_append(&writer->memory, &writer->moved, out->bytes.items + out->start,
                         out->bytes.count - out->start)) {
        out->bytes.count = out->start;
        for (size_t i = 0; i < shape->field_count; i++)
            put_field(writer, owners[i] ? &own->items[owners[i] - 1] : NULL, shape->fields[i].type);
        tli_logged_reference *references = writer->log.references.items;
        for (size_t i = writer->first_reference; i < writer->log.references.count; i++)
            references[i].field = own->items[references[i].field].place;
        writer->branch = wide->branch;
    }
    tli_release(&writer->memory, owners, shape->field_count * sizeof *owners);
    /* A layout of its own is what refuses a name that comes twice. */
    return !tli_failed(&writer->error) && (are_distinct || take_own_layout(writer, own));
}

/* Declaring the wide layout anew waits until as much has been spent on layouts for single nodes. */
static bool choose_layout(tl_writer *writer, tli_wide *wide, const own_fields *own)
{
    const tl_limits *limits = &writer->limits;
    bool is_running_out = writer->layout_count > limits->layouts / 2 ||
                          writer->declarations.count > limits->schema_size / 2;
    size_t width = own->are_covered ? wide->branch->layout->shape.field_count : wide->fields.count;
    bool is_worth_it = width <= ALWAYS_WORTH_IT + FOR_EACH_FIELD * own->count ||
                       (is_running_out && width <= WHEN_RUNNING_OUT);
    if (is_worth_it && (own->are_covered || is_running_out || wide->debt >= width))
        return (own->are_covered || widen(writer, wide)) && take_wide_layout(writer, wide, own);
    wide->debt += own->count;
    return take_own_layout(writer, own);
}

bool tli_settle_layout(tl_writer *writer)
{
    own_fields own = {.are_covered = true};
    for (const tli_branch *at = writer->branch; at->parent; at = at->parent)
        own.count++;
    own.items = tli_allocate_zeroed(&writer->memory, own.count, sizeof *own.items);
    tli_wide *wide = writer->branch->root->wide;
    bool good = own.items && list_fields(writer, wide, &own) && choose_layout(writer, wide, &own);
    tli_release(&writer->memory, own.items, own.count * sizeof *own.items);
    return good;
}
