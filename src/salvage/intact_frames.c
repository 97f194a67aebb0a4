#include "salvage/intact_frames.h"

#include "stream/frames.h"

enum {
    SEARCH_WINDOW = 4096,
    /* Bad frames may cost this much for each byte passed, and this much besides. */
    WASTE_RATIO = 8,
    WASTE_ALLOWANCE = 1 << 20
};

typedef struct search {
    tli_remains *remains;
    tli_rescue *rescue;
    tli_frames frames;
    tli_bytes content;
    tli_preamble preamble;
    uint64_t first_digest;
    uint64_t explained; /* The bytes before this offset have been used, or told of as lost. */
    uint64_t wasted;    /* The bytes looked at in frames that proved bad. */
} search;

bool tli_chunk_is_end(const tli_bytes *content, tli_end *end)
{
    tl_error error = {0};
    tli_scanner scanner = {.error = &error};
    tli_scope scope = {.error = &error};
    tli_record record;
    const uint8_t *at = content->items + TLI_CHUNK_HEAD_SIZE;
    const uint8_t *stop = content->items + content->count;
    return at < stop && tli_record_open(&scanner, &at, stop) == stop &&
           !tli_record_is_node(at, stop) &&
           tli_record_parse(&scope, TLI_MAX_NESTING, at, stop, &record) &&
           tli_text_is(record.kind, "end") && tli_end_read(&error, &record, end);
}

/* ---- Moving through the bytes ---- */

static bool fetched(search *scan, tli_fetch fetch)
{
    if (fetch == TLI_FETCH_AGAIN)
        tli_fail(&scan->rescue->error, TL_ERR_USAGE, "a salvage cannot wait for its source");
    return fetch == TLI_FETCHED;
}

static bool take(search *scan, const uint8_t **bytes, size_t *size)
{
    return fetched(scan, tli_frames_take(&scan->frames, &scan->rescue->memory, bytes, size));
}

/* To a byte of what was last consumed, which is still in the buffer. */
static void go_back(search *scan, uint64_t offset)
{
    scan->frames.start -= (size_t)(scan->frames.offset - offset);
    scan->frames.offset = offset;
}

/* Moves to the next frame mark; false at the end of the file. */
static bool find_mark(search *scan)
{
    for (;;) {
        uint64_t offset = scan->frames.offset;
        const uint8_t *bytes;
        size_t size = SEARCH_WINDOW;
        if (!take(scan, &bytes, &size) || size < TLI_FRAME_MARK_SIZE)
            return false;
        size_t places = size - TLI_FRAME_MARK_SIZE + 1;
        size_t place = 0;
        while (place < places && memcmp(bytes + place, tli_frame_mark, TLI_FRAME_MARK_SIZE) != 0)
            place++;
        go_back(scan, offset + place);
        if (place < places)
            return true;
    }
}

/* A bad frame may claim to reach over good ones, so the search goes on from its second byte. Many
 * that overlap would make that quadratic; past a budget, each is passed over whole. */
static void pass_bad_frame(search *scan, uint64_t offset)
{
    tli_frames *frames = &scan->frames;
    size_t consumed = (size_t)(frames->offset - offset);
    size_t covered = TLI_MAX(
        consumed, TLI_MIN(frames->decompressor.measured, frames->buffer.count - frames->start));
    size_t step = scan->wasted > offset * WASTE_RATIO + WASTE_ALLOWANCE ? TLI_MAX(covered, 1) : 1;
    scan->wasted += covered + (consumed ? frames->decompressor.content_size / WASTE_RATIO : 0);
    tli_decompressor_release(&frames->decompressor);
    go_back(scan, offset);
    const uint8_t *bytes;
    (void)take(scan, &bytes, &step);
}

/* Reads the frame at the mark, or moves past the mark. */
static bool read_frame(search *scan, uint32_t *checksum)
{
    tli_rescue *rescue = scan->rescue;
    uint64_t offset = scan->frames.offset;
    tl_error problem = {0};
    if (fetched(scan, tli_frames_next(&scan->frames, &rescue->memory, &scan->content, checksum,
                                      &problem)))
        return true;
    bool is_damage = problem.status == TL_ERR_DAMAGED || problem.status == TL_ERR_TRUNCATED ||
                     problem.status == TL_ERR_LIMIT;
    if (!is_damage || tli_failed(&rescue->error))
        return tli_fail_with(&rescue->error, &problem);
    pass_bad_frame(scan, offset);
    return false;
}

static void lose_bytes_before(search *scan, uint64_t offset)
{
    if (scan->explained < offset)
        tli_rescue_describe(scan->rescue, TL_LOSS_BYTES, scan->explained, 0,
                            "bytes %" PRIu64 " to %" PRIu64 " are damaged", scan->explained,
                            offset - 1);
    scan->explained = offset;
}

/* ---- Keeping what is found ---- */

static void read_preamble(search *scan)
{
    const uint8_t *bytes;
    size_t size = TLI_PREAMBLE_SIZE;
    tl_error ignored = {0};
    if (!take(scan, &bytes, &size))
        return;
    scan->remains->has_signature = tli_preamble_read(bytes, size, &scan->preamble, &ignored);
    if (scan->remains->has_signature)
        scan->explained = size;
    else
        go_back(scan, 0);
}

static tl_bytes hand_over_content(search *scan, tli_bytes *owner)
{
    TLI_ARRAY_RELEASE(&scan->rescue->memory, owner);
    *owner = scan->content;
    scan->content = (tli_bytes){0};
    return (tl_bytes){owner->items, owner->count};
}

static bool keep_header(search *scan)
{
    tli_remains *remains = scan->remains;
    tli_rescue *rescue = scan->rescue;
    tl_bytes content = hand_over_content(scan, &remains->header_content);
    remains->has_header = tli_header_read(&rescue->memory, &remains->arena, &remains->scope,
                                          &rescue->limits, content, &remains->header) &&
                          tli_header_check_version(&remains->header, &rescue->error);
    const tli_preamble *preamble = &scan->preamble;
    const tl_header *header = &remains->header.header;
    if (remains->has_header && scan->explained == TLI_PREAMBLE_SIZE &&
        (preamble->format != remains->header.format || preamble->kind != header->kind ||
         preamble->save_version != header->save_version))
        tli_rescue_describe(rescue, TL_LOSS_BYTES, 0, 0, "the preamble is damaged");
    return remains->has_header;
}

static bool keep_thumbnail(search *scan)
{
    tli_remains *remains = scan->remains;
    tl_bytes *thumbnail = &remains->header.header.thumbnail;
    return thumbnail->size > 0 && !thumbnail->data &&
           tli_thumbnail_read(&remains->scope, hand_over_content(scan, &remains->thumbnail_content),
                              thumbnail);
}

static bool keep_header_or_thumbnail(search *scan, uint32_t checksum)
{
    if (scan->remains->chunks.count > 0)
        return false;
    bool kept = scan->remains->has_header ? keep_thumbnail(scan) : keep_header(scan);
    tl_error damage;
    if (kept)
        scan->first_digest = tli_digest(scan->first_digest, checksum);
    else
        (void)tli_rescue_forgive(scan->rescue, &damage);
    return kept;
}

static bool keep_chunk(search *scan, tli_chunk chunk)
{
    tli_remains *remains = scan->remains;
    tli_memory *memory = &scan->rescue->memory;
    tli_end end;
    chunk.is_end = tli_chunk_is_end(&scan->content, &end);
    chunk.size = (size_t)(scan->frames.offset - chunk.offset);
    chunk.stored = remains->store_size;
    remains->store_size += chunk.size;
    const uint8_t *frame = scan->frames.buffer.items + scan->frames.start - chunk.size;
    return tli_temporary_write(remains->store, chunk.stored, frame, chunk.size) &&
           TLI_PUSH(memory, &remains->chunks, chunk);
}

static void keep_frames(search *scan)
{
    while (!tli_failed(&scan->rescue->error) && find_mark(scan)) {
        tli_chunk chunk = {.offset = scan->frames.offset};
        if (!read_frame(scan, &chunk.checksum))
            continue;
        bool is_chunk = tli_chunk_head_read(scan->content.items, scan->content.count, &chunk.head);
        if (is_chunk ? chunk.head.nodes_before <= INT64_MAX && keep_chunk(scan, chunk)
                     : keep_header_or_thumbnail(scan, chunk.checksum)) {
            lose_bytes_before(scan, chunk.offset);
            scan->explained = scan->frames.offset;
        }
    }
    lose_bytes_before(scan, scan->frames.offset);
}

static void choose_chunks(search *scan)
{
    tli_remains *remains = scan->remains;
    tli_rescue *rescue = scan->rescue;
    tl_header *header = &remains->header.header;
    bool lost_thumbnail = remains->has_header && header->thumbnail.size && !header->thumbnail.data;
    bool knows_digest = remains->has_header && !lost_thumbnail;
    if (!tli_chain_choose(rescue, &remains->chunks, knows_digest ? &scan->first_digest : NULL))
        return;
    const tli_chunk_head *first = remains->chunks.count ? &remains->chunks.items->head : NULL;
    if (knows_digest && first && first->number == 0 && first->digest != scan->first_digest) {
        *header = (tl_header){0};
        remains->has_header = false;
        tli_rescue_describe(rescue, TL_LOSS_HEADER, 0, 0, "the header belongs to another save");
    } else if (!remains->has_header) {
        *header =
            (tl_header){.save_version = scan->preamble.save_version, .kind = scan->preamble.kind};
        tli_rescue_describe(rescue, TL_LOSS_HEADER, 0, 0, "the header is lost%s",
                            remains->has_signature ? ", but for the save version and kind" : "");
    } else if (lost_thumbnail) {
        header->thumbnail.size = 0;
        tli_rescue_describe(rescue, TL_LOSS_THUMBNAIL, 0, 0, "the thumbnail is lost");
    }
}

static void search_input(search *scan)
{
    tli_remains *remains = scan->remains;
    tli_rescue *rescue = scan->rescue;
    remains->store = tli_temporary_open(&rescue->memory);
    if (!remains->store || !tli_frames_begin_body(&scan->frames, &rescue->memory))
        return;
    read_preamble(scan);
    keep_frames(scan);
    if (!remains->has_signature && !remains->has_header && remains->chunks.count == 0)
        tli_fail(&rescue->error, TL_ERR_NOT_TREELINE,
                 "not a Treeline file: no part of a save is found in it");
    choose_chunks(scan);
}

bool tli_remains_gather(tli_remains *remains, tli_rescue *rescue, const tl_source *source)
{
    *remains = (tli_remains){.rescue = rescue, .scope.error = &rescue->error};
    search scan = {
        .remains = remains,
        .rescue = rescue,
        .frames = {.input = tli_input_open(&rescue->memory, source), .limits = &rescue->limits},
        .first_digest = TLI_FIRST_DIGEST};
    if (scan.frames.input)
        search_input(&scan);
    tli_frames_release(&scan.frames, &rescue->memory);
    TLI_ARRAY_RELEASE(&rescue->memory, &scan.content);
    return !tli_failed(&rescue->error);
}

const tli_chunk *tli_remains_end(const tli_remains *remains)
{
    const tli_chunks *chunks = &remains->chunks;
    const tli_chunk *last = chunks->count ? &chunks->items[chunks->count - 1] : NULL;
    return last && last->is_end ? last : NULL;
}

bool tli_remains_read(tli_remains *remains, const tli_chunk *chunk, tli_bytes *content)
{
    tli_rescue *rescue = remains->rescue;
    tli_decompressor *decompressor = &remains->decompressor;
    tli_bytes *frame = &remains->frame;
    content->count = 0;
    if (!TLI_RESERVE(&rescue->memory, frame, chunk->size) ||
        !tli_temporary_read(remains->store, chunk->stored, frame->items, chunk->size))
        return false;
    if (tli_frame_measure(decompressor, frame->items, chunk->size, &rescue->limits,
                          &rescue->error) != chunk->size)
        return tli_fail(&rescue->error, TL_ERR_IO, "a temporary file has changed");
    size_t size = decompressor->content_size;
    if (!TLI_RESERVE(&rescue->memory, content, size + TLI_SLACK) ||
        !tli_frame_read(decompressor, frame->items, content->items, content->capacity,
                        &rescue->error))
        return false;
    content->count = size;
    return true;
}

void tli_remains_release(tli_remains *remains)
{
    tli_memory *memory = &remains->rescue->memory;
    tli_temporary_close(remains->store);
    tli_decompressor_release(&remains->decompressor);
    tli_arena_release(memory, &remains->arena);
    TLI_ARRAY_RELEASE(memory, &remains->chunks);
    TLI_ARRAY_RELEASE(memory, &remains->header_content);
    TLI_ARRAY_RELEASE(memory, &remains->thumbnail_content);
    TLI_ARRAY_RELEASE(memory, &remains->frame);
}
