#include "format/schema.h"

#include "base/string_set.h"

static const char ready_key[] = "ready_after_children";
static const char bases_key[] = "bases";

static bool names_are_distinct(tli_memory *memory, const tl_layout *shape, tl_status status)
{
    tli_strings seen = {0};
    bool distinct = true;
    for (size_t i = 0; distinct && i < shape->field_count; i++) {
        const char *name = shape->fields[i].name;
        uint32_t number = tli_strings_add(memory, &seen, name, strlen(name));
        distinct = number > i ||
                   tli_fail(memory->error, status, "class %.63s has two fields called \"%.63s\"",
                            shape->class_name, name);
    }
    tli_strings_release(memory, &seen);
    return distinct;
}

/* Completes a layout whose arrays and strings are in the arena already. */
static tli_layout *complete(tli_memory *memory, tli_arena *arena, const tl_layout *shape,
                            tl_status status)
{
    tli_layout *layout = tli_arena_allocate(memory, arena, 1, sizeof *layout);
    if (!layout || !names_are_distinct(memory, shape, status))
        return NULL;
    layout->shape = *shape;
    layout->expansion = tli_layout_expansion(shape);

    layout->shape.struct_size = 0; /* A caller of any release may copy it. */
    return layout;
}

tli_layout *tli_layout_copy(tli_memory *memory, tli_arena *arena, const tl_layout *shape,
                            tl_status status)
{
    tl_layout copy = *shape;
    tl_layout_field *fields = tli_arena_allocate(memory, arena, copy.field_count, sizeof *fields);
    tl_layout_base *bases = tli_arena_allocate(memory, arena, copy.base_count, sizeof *bases);
    bool good = fields && bases && tli_arena_adopt(memory, arena, &copy.class_name);
    for (size_t i = 0; good && i < copy.field_count; i++) {
        fields[i] = shape->fields[i];
        good = tli_arena_adopt(memory, arena, &fields[i].name);
    }
    for (size_t i = 0; good && i < copy.base_count; i++) {
        bases[i] = shape->bases[i];
        good = tli_arena_adopt(memory, arena, &bases[i].name);
    }
    copy.fields = fields;
    copy.bases = bases;
    return good ? complete(memory, arena, &copy, status) : NULL;
}

/* ---- Reading ---- */

static const char *read_string(tli_schema *schema, tl_value value)
{
    tl_text text = tli_value_string(value);
    return tli_arena_copy(schema->memory, &schema->arena, text.data, text.size);
}

static uint32_t read_version(tl_value value)
{
    uint32_t version = 0;
    tli_value_to_integer(value, false, &version, sizeof version);
    return version;
}

/* Starts on a map, with room in the arena for a record of `size` bytes for each pair. */
static void *begin_pairs(tli_schema *schema, tl_value map, size_t size, tl_items *items,
                         size_t *count)
{
    if (map.type != TL_TYPE_MAP) {
        tli_value_mismatch(map, "map");
        return NULL;
    }
    *items = tl_value_items(map);
    *count = tl_value_count(map);
    return tli_arena_allocate(schema->memory, &schema->arena, *count, size);
}

static void read_fields(tli_schema *schema, tl_value map, tl_layout *shape)
{
    tl_error *error = schema->memory->error;
    tl_items items;
    tl_layout_field *fields = begin_pairs(schema, map, sizeof *fields, &items, &shape->field_count);
    shape->fields = fields;
    for (size_t i = 0; i < shape->field_count && !tli_failed(error); i++) {
        fields[i].name = read_string(schema, tli_next(&items));
        tl_text word = tli_value_utf8(tli_next(&items));
        tl_type type = TL_TYPE_WEAK_NEED;
        while (type != TL_TYPE_ABSENT && !tli_text_is(word, tl_type_name(type)))
            type--;
        if (type == TL_TYPE_ABSENT)
            tli_fail(error, TL_ERR_VERSION,
                     "field type \"%.*s\" is unknown; the file needs a newer program",
                     (int)TLI_MIN(word.size, 64), word.data);
        fields[i].type = type;
    }
}

static void read_bases(tli_schema *schema, tl_value map, tl_layout *shape)
{
    tl_items items;
    tl_layout_base *bases = begin_pairs(schema, map, sizeof *bases, &items, &shape->base_count);
    shape->bases = bases;
    for (size_t i = 0; i < shape->base_count && !tli_failed(schema->memory->error); i++) {
        bases[i].name = read_string(schema, tli_next(&items));
        bases[i].version = read_version(tli_next(&items));
    }
}

static void read_options(tli_schema *schema, tl_value map, tl_layout *shape)
{
    if (map.type != TL_TYPE_MAP)
        tli_value_mismatch(map, "map");
    tl_items items = tl_value_items(map);
    for (tl_value key; !tli_failed(schema->memory->error) && tl_items_next(&items, &key);) {
        tl_text word = tli_value_utf8(key);
        tl_value value = tli_next(&items);
        if (tli_text_is(word, ready_key))
            shape->ready_after_children = tl_value_bool(value);
        else if (tli_text_is(word, bases_key))
            read_bases(schema, value, shape);
        else
            tli_pass_over(schema->memory->error, "layout option", word);
    }
}

/* Whether `number` may be declared when `count` have been. */
static bool check_number(const tli_schema *schema, uint64_t number, size_t count, uint64_t limit,
                         const char *option)
{
    tl_error *error = schema->memory->error;
    if (schema->has_gaps ? number > TLI_MAX(count, schema->highest_number) : number != count)
        return tli_fail(error, TL_ERR_MALFORMED,
                        "of the %s, number %" PRIu64 " comes in place of %zu", option, number,
                        count);
    return !tli_failed(error) &&
           (number < limit || tli_fail_limit(error, "a count of declarations", option, limit));
}

static void declare_layout(tli_schema *schema, tl_items *items)
{
    tli_memory *memory = schema->memory;
    uint64_t number = tl_value_uint(tli_next(items));
    if (!check_number(schema, number, schema->layouts.count, schema->limits->layouts, "layouts"))
        return;
    tl_layout shape = {.class_name = read_string(schema, tli_next(items))};
    shape.version = read_version(tli_next(items));
    read_fields(schema, tli_next(items), &shape);
    read_options(schema, tli_next(items), &shape);
    while (schema->layouts.count <= number && TLI_PUSH(memory, &schema->layouts, NULL))
        continue;
    tli_layout *layout = tli_failed(memory->error)
                             ? NULL
                             : complete(memory, &schema->arena, &shape, TL_ERR_MALFORMED);
    if (!layout)
        return;
    layout->number = (uint32_t)number;
    if (!schema->layouts.items[number])
        schema->layouts.items[number] = layout;
    schema->most_fields = TLI_MAX(schema->most_fields, shape.field_count);
}

static void declare_name(tli_schema *schema, tl_items *items)
{
    uint64_t number = tl_value_uint(tli_next(items));
    if (!check_number(schema, number, schema->names.count, schema->limits->names, "names"))
        return;
    const char *name = read_string(schema, tli_next(items));
    while (schema->names.count <= number && TLI_PUSH(schema->memory, &schema->names, (tl_text){0}))
        continue;
    if (!tli_failed(schema->memory->error))
        schema->names.items[number] = (tl_text){name, strlen(name)};
}

static void declare_external(tli_schema *schema, tl_items *items)
{
    tl_value id = tli_next(items);
    if (tl_value_uint(id) == 0)
        tli_value_fail(id, TL_ERR_RANGE, "zero is no id");
    else
        (void)TLI_PUSH(schema->memory, &schema->externals, tl_value_uint(id));
}

static bool no_more_items(tl_error *error, tli_record *record, const char *kind)
{
    if (tli_next(&record->items).type != TL_TYPE_ABSENT)
        tli_fail(error, TL_ERR_TYPE, "too many items");
    return tli_record_done(error, kind);
}

void tli_declared_add_bytes(tli_declared *declared, const uint8_t *bytes, size_t size)
{
    uint64_t digest = declared->digest;
    for (size_t i = 0; i < size; i++)
        digest = tli_digest(digest, bytes[i] + 1U);
    declared->digest = digest;
    declared->size += size;
}

bool tli_schema_declare(tli_schema *schema, tli_record *record)
{
    static const struct {
        const char *kind;
        void (*declare)(tli_schema *schema, tl_items *items);
    } kinds[] = {
        {"layout", declare_layout}, {"name", declare_name}, {"external", declare_external}};
    static const char *const elsewhere[] = {"header", "thumbnail", "chunk", "end"};

    tl_error *error = schema->memory->error;
    size_t size = (size_t)(record->end - record->item);
    for (size_t i = 0; i < TL_COUNT(kinds); i++) {
        if (!tli_text_is(record->kind, kinds[i].kind))
            continue;
        /* Salvage reads every declaration twice. */
        if (schema->declared.size + size > schema->limits->schema_size << schema->has_gaps)
            return tli_fail_limit(error, "the size of the declarations", "schema_size",
                                  schema->limits->schema_size);
        kinds[i].declare(schema, &record->items);
        if (!no_more_items(error, record, kinds[i].kind))
            return false;
        schema->has_long_names |= size > TLI_LONG_NAME;
        schema->declared.count++;
        tli_declared_add_bytes(&schema->declared, record->item, size);
        return true;
    }
    for (size_t i = 0; i < TL_COUNT(elsewhere); i++)
        if (tli_text_is(record->kind, elsewhere[i]))
            return tli_fail(error, TL_ERR_MALFORMED, "the %s record is out of place", elsewhere[i]);
    return tli_pass_over(error, "record kind", record->kind);
}

/* A hostile file has many layouts, and teaches each as often as it can. */
enum {
    MOST_LESSONS = 200,
    STENCIL_BUDGET = 8 << 20
};

static bool is_over_budget(const tli_schema *schema)
{
    return schema->stencil_size > TLI_MIN(STENCIL_BUDGET, schema->limits->memory / 16);
}

bool tli_schema_may_learn(const tli_schema *schema, const tli_layout *layout)
{
    return layout->stencil || (!layout->lessons && !schema->has_gaps && !is_over_budget(schema));
}

static void give_up_stencil(tli_schema *schema, tli_layout *layout)
{
    if (!layout || !layout->stencil)
        return;
    tli_stencil_release(schema->memory, layout->stencil);
    tli_release(schema->memory, layout->stencil, sizeof *layout->stencil);
    layout->stencil = NULL;
    layout->runs = NULL;
}

void tli_schema_learn(tli_schema *schema, const tli_layout *seen, const uint8_t *at)
{
    tli_memory *memory = schema->memory;
    tli_layout *layout = schema->layouts.items[seen->number];
    uint64_t before = memory->used;
    if (!layout->stencil)
        layout->stencil = tli_allocate_zeroed(memory, 1, sizeof *layout->stencil);
    if (++layout->lessons < MOST_LESSONS && layout->stencil && !is_over_budget(schema) &&
        tli_stencil_learn(memory, layout->stencil, &layout->shape, at))
        layout->runs = layout->stencil->runs.items;
    else
        give_up_stencil(schema, layout);

    layout->bound = NULL;
    /* What is given up is not taken off, so that the budget bounds the work too. */
    schema->stencil_size += memory->used > before ? memory->used - before : 0;
}

bool tli_schema_drop_stencils(tli_schema *schema)
{
    enum {
        AT_ONCE = 64
    };
    for (int i = 0; i < AT_ONCE && schema->layouts.count; i++)
        give_up_stencil(schema, schema->layouts.items[--schema->layouts.count]);
    return schema->layouts.count > 0;
}

void tli_schema_release(tli_schema *schema)
{
    while (tli_schema_drop_stencils(schema))
        continue;
    TLI_ARRAY_RELEASE(schema->memory, &schema->layouts);
    TLI_ARRAY_RELEASE(schema->memory, &schema->names);
    TLI_ARRAY_RELEASE(schema->memory, &schema->externals);
    tli_arena_release(schema->memory, &schema->arena);
}

bool tli_end_peek(const uint8_t *at, const uint8_t *stop, tli_end *end)
{
    static const tli_major majors[] = {TLI_LIST, TLI_TEXT, TLI_UNSIGNED, TLI_UNSIGNED, TLI_LIST};
    uint64_t arguments[TL_COUNT(majors)];
    for (size_t i = 0; i < TL_COUNT(majors); i++) {
        if (stop - at < 2 * TLI_LONGEST_HEAD || !tli_is_major(*at, majors[i]))
            return false;
        arguments[i] = tli_argument_read(&at);
        if (majors[i] == TLI_TEXT && (arguments[i] != 3 || memcmp(at, "end", 3) != 0))
            return false;
        at += majors[i] == TLI_TEXT ? 3 : 0;
    }
    *end = (tli_end){arguments[2], arguments[3], arguments[4], {at, (size_t)(stop - at)}};
    return arguments[0] == 4;
}

bool tli_end_read(tl_error *error, tli_record *record, tli_end *end)
{
    end->nodes = tl_value_uint(tli_next(&record->items));
    end->entities = tl_value_uint(tli_next(&record->items));
    tl_value list = tli_next(&record->items);
    if (list.type != TL_TYPE_LIST)
        tli_value_mismatch(list, "list");
    if (!no_more_items(error, record, "end"))
        return false;
    const uint8_t *first = tli_head_at(tl_value_cbor(list).data).next;
    end->declaration_count = tl_value_count(list);
    end->declarations = (tl_bytes){first, (size_t)(record->end - first)};
    return true;
}

/* ---- Writing ---- */

static void begin_record(tl_out *out, const char *kind, uint64_t number)
{
    tl_put_begin_list(out);
    tl_put_string(out, kind);
    tl_put_uint(out, number);
}

void tli_put_layout_record(tl_out *out, const tli_layout *layout)
{
    const tl_layout *shape = &layout->shape;
    begin_record(out, "layout", layout->number);
    tl_put_string(out, shape->class_name);
    tl_put_uint(out, shape->version);
    tl_put_begin_map(out);
    for (size_t i = 0; i < shape->field_count; i++) {
        tl_put_string(out, shape->fields[i].name);
        tl_put_string(out, tl_type_name(shape->fields[i].type));
    }
    tl_put_end(out);
    tl_put_begin_map(out);
    if (shape->ready_after_children) {
        tl_put_string(out, ready_key);
        tl_put_bool(out, true);
    }
    if (shape->base_count) {
        tl_put_string(out, bases_key);
        tl_put_begin_map(out);
        for (size_t i = 0; i < shape->base_count; i++) {
            tl_put_string(out, shape->bases[i].name);
            tl_put_uint(out, shape->bases[i].version);
        }
        tl_put_end(out);
    }
    tl_put_end(out);
    tl_put_end(out);
}

void tli_put_name_record(tl_out *out, uint64_t number, tl_text name)
{
    begin_record(out, "name", number);
    tl_put_text(out, name.data, name.size);
    tl_put_end(out);
}

void tli_put_external_record(tl_out *out, uint64_t id)
{
    begin_record(out, "external", id);
    tl_put_end(out);
}

bool tli_end_append(tli_memory *memory, tli_bytes *bytes, const tli_end *end)
{
    uint8_t start[5 + 3 * TLI_LONGEST_HEAD] = {0x84, 0x63, 'e', 'n', 'd'};
    uint8_t *at = tli_head_encode(start + 5, TLI_UNSIGNED, end->nodes);
    at = tli_head_encode(at, TLI_UNSIGNED, end->entities);
    size_t size = (size_t)(tli_head_encode(at, TLI_LIST, end->declaration_count) - start);
    uint8_t length[TLI_LONGEST_HEAD];
    at = tli_length_write(length, size + end->declarations.size);
    return tli_bytes_append(memory, bytes, length, (size_t)(at - length)) &&
           tli_bytes_append(memory, bytes, start, size) &&
           tli_bytes_append(memory, bytes, end->declarations.data, end->declarations.size);
}
