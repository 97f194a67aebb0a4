#include "stream/reader.h"

static void place_in_header(tli_scope *scope, uint32_t field)
{
    (void)field;
    tli_error_prepend(scope->error, "header: ");
}

tl_reader *tl_reader_open_source(const tl_source *source, const tl_read_options *given)
{
    tl_read_options options;
    tl_error refusal = {0};
    TLI_COPY_SIZED(tl_read_options, &options, given, &refusal);
    tl_reader *reader = tli_handle_allocate(options.allocator, sizeof *reader);
    if (!reader)
        return NULL;
    reader->error = refusal;
    reader->limits = tli_limits(options.limits, &reader->error);
    tli_memory_init(&reader->memory, options.allocator, reader->limits.memory, &reader->error);
    tli_handle_count(&reader->memory, sizeof *reader);
    TLI_COPY_SIZED(tl_jobs, &reader->jobs, options.jobs, &reader->error);
    reader->has_jobs = options.jobs != NULL;
    reader->digest = TLI_FIRST_DIGEST;
    reader->header_scope.error = &reader->error;
    reader->schema = (tli_schema){.memory = &reader->memory, .limits = &reader->limits};
    reader->skip_below = UINT32_MAX;
    tli_node_init(&reader->node, &reader->schema, &reader->error);
    reader->frames.limits = &reader->limits;
    reader->frames.input = tli_input_open(&reader->memory, source);
    return reader;
}

tl_reader *tl_reader_open(const char *path, const tl_read_options *options)
{
    return tl_reader_open_source(&(tl_source){.path = path}, options);
}

static bool fetched(tl_reader *reader, tli_fetch fetch, const char *what)
{
    reader->again = fetch == TLI_FETCH_AGAIN;
    if (fetch == TLI_FETCH_ENDED)
        tli_fail(&reader->error, TL_ERR_TRUNCATED, "the file is truncated: its %s is missing",
                 what);
    return fetch == TLI_FETCHED;
}

static bool read_preamble(tl_reader *reader)
{
    const uint8_t *bytes = NULL;
    size_t size = TLI_PREAMBLE_SIZE;
    return fetched(reader, tli_frames_take(&reader->frames, &reader->memory, &bytes, &size), "") &&
           tli_preamble_read(bytes, size, &reader->preamble, &reader->error);
}

static bool read_frame(tl_reader *reader, tli_bytes *content, const char *what)
{
    uint32_t checksum = 0;
    if (!fetched(
            reader,
            tli_frames_next(&reader->frames, &reader->memory, content, &checksum, &reader->error),
            what))
        return false;
    reader->digest = tli_digest(reader->digest, checksum);
    tli_chunk_head chunk;
    return !tli_chunk_head_read(content->items, content->count, &chunk) ||
           tli_fail(&reader->error, TL_ERR_DAMAGED,
                    "the file is damaged: a chunk stands in place of the %s", what);
}

static bool read_header(tl_reader *reader)
{
    const tli_bytes *content = &reader->header_content;
    if (!read_frame(reader, &reader->header_content, "header") ||
        !tli_header_read(&reader->memory, &reader->schema.arena, &reader->header_scope,
                         &reader->limits, (tl_bytes){content->items, content->count},
                         &reader->header))
        return false;
    reader->header_scope.place = place_in_header;
    const tli_preamble *preamble = &reader->preamble;
    const tl_header *header = &reader->header.header;
    if (preamble->format != reader->header.format)
        return tli_fail(&reader->error, TL_ERR_DAMAGED,
                        "the file is damaged: its format version is %" PRIu32
                        " in the preamble and %" PRIu32 " in the header",
                        preamble->format, reader->header.format);
    return (preamble->save_version == header->save_version && preamble->kind == header->kind) ||
           tli_fail(&reader->error, TL_ERR_DAMAGED,
                    "the file is damaged: its preamble and its header disagree");
}

static bool read_thumbnail(tl_reader *reader)
{
    const tli_bytes *content = &reader->thumbnail_content;
    tl_bytes *thumbnail = &reader->header.header.thumbnail;
    tli_scope scope = {.error = &reader->error};
    return thumbnail->size == 0 ||
           (read_frame(reader, &reader->thumbnail_content, "thumbnail") &&
            tli_thumbnail_read(&scope, (tl_bytes){content->items, content->count}, thumbnail));
}

static bool begin_body(tl_reader *reader)
{
    return tli_header_check_version(&reader->header, &reader->error) &&
           tli_feed_init(&reader->feed, &reader->frames, &reader->schema,
                         reader->has_jobs ? &reader->jobs : NULL, reader->digest);
}

/* Reads on until the reader is at `section`. */
static bool reach(tl_reader *reader, tli_section section)
{
    static bool (*const steps[])(tl_reader *) = {read_preamble, read_header, read_thumbnail,
                                                 begin_body};
    if (!reader || reader->section >= section)
        return reader != NULL;
    while (reader->section < section && !tli_failed(&reader->error)) {
        uint64_t offset = reader->frames.offset;
        if (steps[reader->section](reader))
            reader->section++;
        else if (tli_failed(&reader->error))
            tli_error_at_byte(&reader->error, offset);
        else
            break;
    }
    return reader->section == section;
}

const tl_header *tl_reader_header(tl_reader *reader)
{
    return reach(reader, TLI_AT_THUMBNAIL) ? &reader->header.header : NULL;
}

tl_bytes tl_reader_thumbnail(tl_reader *reader)
{
    return reach(reader, TLI_AT_BODY) ? reader->header.header.thumbnail : (tl_bytes){NULL, 0};
}

tl_status tli_reader_next_batch(tl_reader *reader, const tli_batch **batch)
{
    if (!reach(reader, TLI_IN_BODY) || reader->section == TLI_AT_END || tli_failed(&reader->error))
        return tl_reader_status(reader);
    tl_status status = tli_feed_next(&reader->feed, batch);
    reader->again = status == TL_AGAIN;
    if (status == TL_OK)
        reader->section = TLI_AT_END;
    if (status == TL_MORE && !tli_node_reserve(&reader->node, &reader->schema))
        return reader->error.status;
    return status;
}

bool tl_reader_next(tl_reader *reader, const tl_node **node)
{
    *node = NULL;
    while (reader && !tli_failed(&reader->error)) {
        const tli_batch *batch = reader->batch;
        if (!batch || reader->next_head == batch->heads.count) {
            reader->batch = NULL;
            reader->next_head = reader->next_external = 0;
            if (tli_reader_next_batch(reader, &reader->batch) != TL_MORE)
                return false;
            if (reader->batch)
                reader->externals =
                    reader->schema.externals.count - reader->batch->external_places.count;
            continue;
        }
        size_t index = reader->next_head++;
        const tli_node_head *head = &batch->heads.items[index];
        if (head->depth > reader->skip_below)
            continue;
        reader->skip_below = UINT32_MAX;
        for (; reader->next_external < batch->external_places.count &&
               batch->external_places.items[reader->next_external] <= index;
             reader->next_external++)
            reader->externals++;
        uint64_t number = reader->feed.expected.nodes_before - batch->heads.count + index + 1;
        *node = tli_node_show(&reader->node, batch, head, number);
        return true;
    }
    return false;
}

void tl_reader_skip(tl_reader *reader)
{
    if (reader && reader->node.node.layout)
        reader->skip_below = reader->node.node.depth;
}

size_t tl_reader_externals(const tl_reader *reader, const uint64_t **ids)
{
    *ids = reader ? reader->schema.externals.items : NULL;
    return !reader ? 0 : reader->batch ? reader->externals : reader->schema.externals.count;
}

uint64_t tl_reader_offset(const tl_reader *reader)
{
    if (!reader)
        return 0;
    return reader->section >= TLI_IN_BODY ? reader->feed.offset : reader->frames.offset;
}

tl_status tl_reader_status(const tl_reader *reader)
{
    if (!reader)
        return TL_ERR_MEMORY;
    if (tli_failed(&reader->error))
        return reader->error.status;
    return reader->again ? TL_AGAIN : reader->section == TLI_AT_END ? TL_OK : TL_MORE;
}

bool tli_reader_release_some(tl_reader *reader)
{
    return tli_feed_release_some(&reader->feed) || tli_schema_drop_stencils(&reader->schema);
}

bool tl_reader_close(tl_reader *reader, tl_error *error)
{
    bool good = tli_error_report(reader ? &reader->error : NULL, error);
    if (!reader)
        return false;
    while (tli_reader_release_some(reader))
        continue;
    tli_frames_release(&reader->frames, &reader->memory);
    tli_schema_release(&reader->schema);
    tli_node_release(&reader->node, &reader->memory);
    TLI_ARRAY_RELEASE(&reader->memory, &reader->header_content);
    TLI_ARRAY_RELEASE(&reader->memory, &reader->thumbnail_content);
    tli_memory memory = reader->memory;
    tli_handle_release(&memory, reader, sizeof *reader);
    return good;
}
