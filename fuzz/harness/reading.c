#include "harness/reading.h"

delivery delivery_pick(rng *choices)
{
    static const job_style threadless[] = {JOBS_NONE, JOBS_NONE, JOBS_POLLED, JOBS_LATE};
    uint64_t bits = rng_below(choices, 256);
    return (delivery){.read_size = (size_t)7 << bits % 8,
                      .again_every = bits / 8 % 4 ? 1 + bits / 8 % 4 : 0,
                      .jobs = threadless[bits / 64]};
}

tl_source delivery_source(delivery how, scripted_source *script, tl_bytes file)
{
    if (!how.read_size)
        return (tl_source){.data = file.data, .size = file.size};
    tl_source source = *scripted_source_init(script, file.data, file.size);
    script->read_size = how.read_size;
    script->again_every = how.again_every;
    return source;
}

tl_limits limits_pick(rng *choices)
{
    tl_limits limits = {0};
    uint64_t *const members[] = {&limits.node_size,  &limits.depth,   &limits.nesting,
                                 &limits.entities,   &limits.layouts, &limits.names,
                                 &limits.schema_size};
    uint64_t bits = rng_below(choices, 256);
    if (bits >= 256 - 8 * TL_COUNT(members))
        *members[(255 - bits) / 8] = (uint64_t)1 << bits % 8;
    return limits;
}

/* ---- Digests ---- */

static uint64_t mix(uint64_t digest, uint64_t number)
{
    digest = (digest ^ number) * 0x9e3779b97f4a7c15U + 1;
    return digest ^ digest >> 29;
}

static uint64_t mix_bytes(uint64_t digest, const void *data, size_t size)
{
    for (size_t i = 0; i < size; i++)
        digest = digest * 31 + ((const uint8_t *)data)[i];
    return mix(digest, size);
}

static uint64_t mix_text(uint64_t digest, tl_text text)
{
    REQUIRE(tl_is_utf8(text.data, text.size), "text that is not UTF-8 was let through");
    return mix_bytes(digest, text.data, text.size);
}

static uint64_t mix_string(uint64_t digest, const char *text)
{
    return mix_text(digest, (tl_text){text, strlen(text)});
}

static uint64_t mix_packed(uint64_t digest, tl_value value)
{
    tl_element element = tl_value_element(value);
    size_t count = tl_value_count(value);
    void *numbers = must_allocate(count, tl_element_size(element));
    REQUIRE(tl_value_unpack(value, element, numbers, count) == count, "numbers are missing");
    digest = mix_bytes(mix(digest, element), numbers, count * tl_element_size(element));
    free(numbers);
    return digest;
}

/* The references that a node is said to have, and that its values have not shown yet. */
typedef struct expected {
    const tl_reference *next;
    size_t count;
    size_t field;
} expected;

static uint64_t mix_reference(uint64_t digest, tl_value value, expected *references)
{
    uint64_t id = tl_value_id(value);
    if (id != 0) {
        const tl_reference *next = references->next;
        REQUIRE(references->count > 0 && next->id == id && next->type == value.type &&
                    next->field == references->field,
                "the reference to %" PRIu64 " is not in the node's list", id);
        references->next++;
        references->count--;
    }
    return mix(digest, id);
}

static uint64_t mix_value(uint64_t digest, tl_value value, expected *references);

static uint64_t mix_items(uint64_t digest, tl_value value, size_t count, expected *references)
{
    tl_items items = tl_value_items(value);
    digest = mix(digest, count);
    for (tl_value item; tl_items_next(&items, &item); count--)
        digest = mix_value(digest, item, references);
    REQUIRE(count == 0, "a %s has not as many items as it says", tl_type_name(value.type));
    return digest;
}

static uint64_t mix_value(uint64_t digest, tl_value value, expected *references)
{
    digest = mix(digest, value.type);
    switch (value.type) {
    case TL_TYPE_BOOL:
        return mix(digest, tl_value_bool(value));
    case TL_TYPE_INT:
        return mix(digest, (uint64_t)tl_value_int(value));
    case TL_TYPE_UINT:
        return mix(digest, tl_value_uint(value));
    case TL_TYPE_F16:
    case TL_TYPE_F32:
    case TL_TYPE_F64:
        (void)tl_value_f64(value);
        return mix(digest, tl_value_float_bits(value));
    case TL_TYPE_TEXT:
    case TL_TYPE_NAME:
        return mix_text(digest, tl_value_text(value));
    case TL_TYPE_BYTES:
        return mix_bytes(digest, tl_value_bytes(value).data, tl_value_bytes(value).size);
    case TL_TYPE_NEGATIVE:
        return mix_bytes(digest, tl_value_cbor(value).data, tl_value_cbor(value).size);
    case TL_TYPE_LINK:
    case TL_TYPE_WEAK_LINK:
    case TL_TYPE_NEED:
    case TL_TYPE_WEAK_NEED:
        return mix_reference(digest, value, references);
    case TL_TYPE_PACKED:
        return mix_packed(digest, value);
    case TL_TYPE_LIST:
        return mix_items(digest, value, tl_value_count(value), references);
    case TL_TYPE_MAP:
    case TL_TYPE_STRUCT:
        digest = mix(digest, tl_value_find(value, "x").type);
        return mix_items(digest, value, 2 * tl_value_count(value), references);
    case TL_TYPE_TAG:
        return mix_items(mix(digest, tl_value_tag(value)), value, 1, references);
    default:
        return digest;
    }
}

uint64_t digest_header(const tl_header *header)
{
    const uint64_t numbers[] = {header->save_version,   header->kind,      header->build,
                                (uint64_t)header->date, header->play_time, header->entity_count,
                                header->thumbnail.size};
    uint64_t digest = 0;
    for (size_t i = 0; i < TL_COUNT(numbers); i++)
        digest = mix(digest, numbers[i]);
    digest = mix_string(mix_string(mix_string(digest, header->game), header->title), header->map);
    for (size_t i = 0; i < header->dependency_count; i++)
        digest = mix_string(mix_string(digest, header->dependencies[i].name),
                            header->dependencies[i].version);
    expected none = {0};
    return mix_value(mix_value(digest, header->fields, &none), header->restart, &none) | 1;
}

uint64_t digest_node(const tl_node *node)
{
    const tl_layout *layout = node->layout;
    uint64_t digest = mix_string(mix(node->depth, node->id), node->class_name);
    digest = mix(mix(digest, layout->version), layout->ready_after_children);
    if (node->slot)
        digest = mix_string(digest, node->slot);
    for (size_t i = 0; i < layout->base_count; i++)
        digest = mix_string(mix(digest, layout->bases[i].version), layout->bases[i].name);
    expected references = {0};
    references.count = tl_node_references(node, &references.next);
    for (; references.field < layout->field_count; references.field++) {
        const tl_layout_field *field = &layout->fields[references.field];
        tl_value value = tl_node_field(node, references.field);
        REQUIRE(value.type == field->type || value.type == TL_TYPE_ABSENT ||
                    field->type == TL_TYPE_ANY,
                "a value is not of its field's type");
        digest = mix_value(mix_string(mix(digest, field->type), field->name), value, &references);
    }
    REQUIRE(references.count == 0, "the node's list has references that its values lack");
    return digest;
}

/* Order and repeats mean nothing. */
static uint64_t digest_externals(const tl_reader *reader)
{
    const uint64_t *ids;
    uint64_t digest = 0;
    for (size_t count = tl_reader_externals(reader, &ids), i = 0; i < count; i++) {
        size_t first = 0;
        while (ids[first] != ids[i])
            first++;
        digest += first == i ? mix(0, ids[i]) : 0;
    }
    return digest;
}

/* ---- Reading ---- */

static void read_nodes(tl_reader *reader, job_runner *runner, reading *result)
{
    uint32_t deepest = 0;
    while (tl_reader_status(reader) > TL_OK) {
        const tl_node *node;
        job_runner_poll(runner);
        if (!tl_reader_next(reader, &node))
            continue;
        REQUIRE(node->number == ++result->node_count, "a node has the wrong number");
        REQUIRE(node->depth <= deepest, "a node has no parent");
        deepest = node->depth + 1;
        result->root_count += node->depth == 0;
        result->nodes = mix(result->nodes, digest_node(node));
        REQUIRE(tl_reader_status(reader) == TL_MORE, "a node that was given cannot be read");
    }
}

reading read_save(tl_bytes file, const tl_limits *limits, delivery how)
{
    counting_allocator counter;
    scripted_source script;
    tl_source source = delivery_source(how, &script, file);
    job_runner *runner = job_runner_create(how.jobs);
    tl_reader *reader = tl_reader_open_source(
        &source, &(tl_read_options){.allocator = counting_allocator_init(&counter),
                                    .limits = limits,
                                    .jobs = job_runner_jobs(runner)});
    reading result = {0};
    read_nodes(reader, runner, &result);
    const tl_header *header = tl_reader_header(reader);
    result.header = header ? digest_header(header) : 0;
    tl_bytes thumbnail = tl_reader_thumbnail(reader);
    result.thumbnail = mix_bytes(0, thumbnail.data, thumbnail.size);
    if (tl_reader_status(reader) == TL_OK) {
        REQUIRE(tl_reader_offset(reader) == file.size, "a file was accepted before its end");
        result.externals = digest_externals(reader);
    }
    tl_reader_close(reader, &result.error);
    job_runner_finish(runner);
    require_clear_error(&result.error);
    require_thrift(&counter, file.size);
    return result;
}

bool verify_save(tl_bytes file, tl_error *error)
{
    tl_loader *loader = tl_loader_open_source(&(tl_source){.data = file.data, .size = file.size},
                                              NULL, NULL, &(tl_load_options){.verify_only = true});
    tl_loader_step(loader, TL_NO_DEADLINE);
    return tl_loader_close(loader, error);
}

/* ---- Checks ---- */

void require_same_content(const reading *first, const reading *second, const char *what)
{
    require_same_error(&first->error, &second->error, what);
    REQUIRE(first->header == second->header, "%s: the headers differ", what);
    REQUIRE(first->thumbnail == second->thumbnail, "%s: the thumbnails differ", what);
    REQUIRE(first->nodes == second->nodes, "%s: the nodes differ", what);
    REQUIRE(first->externals == second->externals, "%s: the external ids differ", what);
}

void require_same_error(const tl_error *first, const tl_error *second, const char *what)
{
    REQUIRE(first->status == second->status && strcmp(first->message, second->message) == 0 &&
                first->node == second->node && first->id == second->id,
            "%s: the outcomes differ:\n  %s\n  %s", what, first->message, second->message);
}

void require_same_bytes(tl_buffer first, tl_buffer second, const char *what)
{
    REQUIRE(first.size == second.size && memcmp(first.data, second.data, first.size) == 0,
            "%s: the bytes differ", what);
}

void require_clear_error(const tl_error *error)
{
    const char *message = error->message;
    REQUIRE(error->status <= TL_OK && (error->status == TL_OK) == (*message == '\0'),
            "status %d has the message \"%s\"", error->status, message);
    REQUIRE(error->status != TL_ERR_USAGE && error->status != TL_ERR_MEMORY &&
                error->status != TL_ERR_IO && error->status != TL_ERR_CANCELLED,
            "the program is blamed for a bad file: %s", message);
    const char *const texts[] = {message, error->class_name, error->field};
    for (size_t i = 0; i < TL_COUNT(texts); i++) {
        REQUIRE(tl_is_utf8(texts[i], strlen(texts[i])), "an error is not UTF-8: %s", texts[i]);
        for (const char *at = texts[i]; *at; at++)
            REQUIRE((uint8_t)*at >= ' ' && *at != 0x7f, "an error has a control character");
    }
}

void require_thrift(const counting_allocator *counter, size_t size)
{
    enum {
        FIXED = 4 << 20,
        FOR_EACH_BYTE = 1024
    };
    REQUIRE(counter->blocks == 0, "%zu blocks were not released", counter->blocks);
    REQUIRE(counter->peak <= FIXED + FOR_EACH_BYTE * size, "a file of %zu bytes took %zu of memory",
            size, counter->peak);
}
