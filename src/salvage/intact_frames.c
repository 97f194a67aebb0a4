#include "salvage/intact_frames.h"

#include "stream/frames.h"

enum {
    SEARCH_WINDOW = 4096,
    /* Bad frames may cost this much for each byte passed, and this much besides. */
    WASTE_RATIO = 8,
    WASTE_ALLOWANCE = 1 << 20
};

typedef struct frame_scan {
    tli_intact_frames *intact;
    tli_salvage *salvage;
    tli_frames frames;
    tli_bytes content;
    tli_preamble preamble;
    uint64_t first_digest;
    uint64_t accounted; /* The bytes before this offset have been used, or told of as lost. */
    uint64_t wasted;    /* The bytes looked at in frames that proved bad. */
} frame_scan;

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

static bool fetched(frame_scan *scan, tli_fetch fetch)
{
    if (fetch == TLI_FETCH_AGAIN)
        tli_fail(&scan->salvage->error, TL_ERR_USAGE, "a salvage cannot wait for its source");
    return fetch == TLI_FETCHED;
}

static bool take(frame_scan *scan, const uint8_t **bytes, size_t *size)
{
    return fetched(scan, tli_frames_take(&scan->frames, &scan->salvage->memory, bytes, size));
}

/* To a byte of what was last consumed, which is still in the buffer. */
static void go_back(frame_scan *scan, uint64_t offset)
{
    scan->frames.start -= (size_t)(scan->frames.offset - offset);
    scan->frames.offset = offset;
}

/* Moves to the next frame mark; false at the end of the file. */
static bool find_mark(frame_scan *scan)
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
static void skip_bad_frame(frame_scan *scan, uint64_t offset)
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
static bool read_frame(frame_scan *scan, uint32_t *checksum)
{
    tli_salvage *salvage = scan->salvage;
    uint64_t offset = scan->frames.offset;
    tl_error problem = {0};
    if (fetched(scan, tli_frames_next(&scan->frames, &salvage->memory, &scan->content, checksum,
                                      &problem)))
        return true;
    bool is_damage = problem.status == TL_ERR_DAMAGED || problem.status == TL_ERR_TRUNCATED ||
                     problem.status == TL_ERR_LIMIT;
    if (!is_damage || tli_failed(&salvage->error))
        return tli_fail_with(&salvage->error, &problem);
    skip_bad_frame(scan, offset);
    return false;
}

static void report_bytes_before(frame_scan *scan, uint64_t offset)
{
    if (scan->accounted < offset)
        tli_salvage_report_damage(scan->salvage, TL_LOSS_BYTES, scan->accounted, 0,
                                  "bytes %" PRIu64 " to %" PRIu64 " are damaged", scan->accounted,
                                  offset - 1);
    scan->accounted = offset;
}

/* ---- Keeping what is found ---- */

static void read_preamble(frame_scan *scan)
{
    const uint8_t *bytes;
    size_t size = TLI_PREAMBLE_SIZE;
    tl_error ignored = {0};
    if (!take(scan, &bytes, &size))
        return;
    scan->intact->has_signature = tli_preamble_read(bytes, size, &scan->preamble, &ignored);
    if (scan->intact->has_signature)
        scan->accounted = size;
    else
        go_back(scan, 0);
}

static tl_bytes hand_over_content(frame_scan *scan, tli_bytes *owner)
{
    TLI_ARRAY_RELEASE(&scan->salvage->memory, owner);
    *owner = scan->content;
    scan->content = (tli_bytes){0};
    return (tl_bytes){owner->items, owner->count};
}

static bool keep_header(frame_scan *scan)
{
    tli_intact_frames *intact = scan->intact;
    tli_salvage *salvage = scan->salvage;
    tl_bytes content = hand_over_content(scan, &intact->header_content);
    intact->has_header = tli_header_read(&salvage->memory, &intact->arena, &intact->scope,
                                         &salvage->limits, content, &intact->header) &&
                         tli_header_check_version(&intact->header, &salvage->error);
    const tli_preamble *preamble = &scan->preamble;
    const tl_header *header = &intact->header.header;
    if (intact->has_header && scan->accounted == TLI_PREAMBLE_SIZE &&
        (preamble->format != intact->header.format || preamble->kind != header->kind ||
         preamble->save_version != header->save_version))
        tli_salvage_report_damage(salvage, TL_LOSS_BYTES, 0, 0, "the preamble is damaged");
    return intact->has_header;
}

static bool keep_thumbnail(frame_scan *scan)
{
    tli_intact_frames *intact = scan->intact;
    tl_bytes *thumbnail = &intact->header.header.thumbnail;
    return thumbnail->size > 0 && !thumbnail->data &&
           tli_thumbnail_read(&intact->scope, hand_over_content(scan, &intact->thumbnail_content),
                              thumbnail);
}

static bool keep_header_or_thumbnail(frame_scan *scan, uint32_t checksum)
{
    if (scan->intact->chunks.count > 0)
        return false;
    bool kept = scan->intact->has_header ? keep_thumbnail(scan) : keep_header(scan);
    tl_error damage;
    if (kept)
        scan->first_digest = tli_digest(scan->first_digest, checksum);
    else
        (void)tli_salvage_catch_damage(scan->salvage, &damage);
    return kept;
}

static bool keep_chunk(frame_scan *scan, tli_chunk chunk)
{
    tli_intact_frames *intact = scan->intact;
    tli_memory *memory = &scan->salvage->memory;
    tli_end end;
    chunk.is_end = tli_chunk_is_end(&scan->content, &end);
    chunk.size = (size_t)(scan->frames.offset - chunk.offset);
    chunk.stored = intact->store.size;
    const uint8_t *frame = scan->frames.buffer.items + scan->frames.start - chunk.size;
    return tli_salvage_store_append(&intact->store, frame, chunk.size) &&
           TLI_PUSH(memory, &intact->chunks, chunk);
}

static void keep_frames(frame_scan *scan)
{
    while (!tli_failed(&scan->salvage->error) && find_mark(scan)) {
        tli_chunk chunk = {.offset = scan->frames.offset};
        if (!read_frame(scan, &chunk.checksum))
            continue;
        bool is_chunk = tli_chunk_head_read(scan->content.items, scan->content.count, &chunk.head);
        if (is_chunk ? chunk.head.nodes_before <= INT64_MAX && keep_chunk(scan, chunk)
                     : keep_header_or_thumbnail(scan, chunk.checksum)) {
            report_bytes_before(scan, chunk.offset);
            scan->accounted = scan->frames.offset;
        }
    }
    report_bytes_before(scan, scan->frames.offset);
}

static void choose_chunks(frame_scan *scan)
{
    tli_intact_frames *intact = scan->intact;
    tli_salvage *salvage = scan->salvage;
    tl_header *header = &intact->header.header;
    bool lost_thumbnail = intact->has_header && header->thumbnail.size && !header->thumbnail.data;
    bool knows_digest = intact->has_header && !lost_thumbnail;
    if (!tli_chunks_put_in_order(salvage, &intact->chunks,
                                 knows_digest ? &scan->first_digest : NULL))
        return;
    const tli_chunk_head *first = intact->chunks.count ? &intact->chunks.items->head : NULL;
    if (knows_digest && first && first->number == 0 && first->digest != scan->first_digest) {
        *header = (tl_header){0};
        intact->has_header = false;
        tli_salvage_report_damage(salvage, TL_LOSS_HEADER, 0, 0,
                                  "the header belongs to another save");
    } else if (!intact->has_header) {
        *header =
            (tl_header){.save_version = scan->preamble.save_version, .kind = scan->preamble.kind};
        tli_salvage_report_damage(salvage, TL_LOSS_HEADER, 0, 0, "the header is lost%s",
                                  intact->has_signature ? ", but for the save version and kind"
                                                        : "");
    } else if (lost_thumbnail) {
        header->thumbnail.size = 0;
        tli_salvage_report_damage(salvage, TL_LOSS_THUMBNAIL, 0, 0, "the thumbnail is lost");
    }
}

static void scan_input(frame_scan *scan)
{
    tli_intact_frames *intact = scan->intact;
    tli_salvage *salvage = scan->salvage;
    if (!tli_salvage_store_open(&intact->store, &salvage->memory, salvage->options.scratch) ||
        !tli_frames_begin_body(&scan->frames, &salvage->memory))
        return;
    read_preamble(scan);
    keep_frames(scan);
    if (!intact->has_signature && !intact->has_header && intact->chunks.count == 0)
        tli_fail(&salvage->error, TL_ERR_NOT_TREELINE,
                 "not a Treeline file: no part of a save is found in it");
    choose_chunks(scan);
}

bool tli_intact_frames_find(tli_intact_frames *intact, tli_salvage *salvage,
                            const tl_source *source)
{
    *intact = (tli_intact_frames){.salvage = salvage, .scope.error = &salvage->error};
    frame_scan scan = {
        .intact = intact,
        .salvage = salvage,
        .frames = {.input = tli_input_open(&salvage->memory, source), .limits = &salvage->limits},
        .first_digest = TLI_FIRST_DIGEST};
    if (scan.frames.input)
        scan_input(&scan);
    tli_frames_release(&scan.frames, &salvage->memory);
    TLI_ARRAY_RELEASE(&salvage->memory, &scan.content);
    return !tli_failed(&salvage->error);
}

const tli_chunk *tli_intact_frames_end(const tli_intact_frames *intact)
{
    const tli_chunks *chunks = &intact->chunks;
    const tli_chunk *last = chunks->count ? &chunks->items[chunks->count - 1] : NULL;
    return last && last->is_end ? last : NULL;
}

bool tli_intact_frames_read(tli_intact_frames *intact, const tli_chunk *chunk, tli_bytes *content)
{
    tli_salvage *salvage = intact->salvage;
    tli_decompressor *decompressor = &intact->decompressor;
    tli_bytes *frame = &intact->frame;
    content->count = 0;
    if (!TLI_RESERVE(&salvage->memory, frame, chunk->size) ||
        !tli_salvage_store_read(&intact->store, chunk->stored, frame->items, chunk->size))
        return false;
    if (tli_frame_measure(decompressor, frame->items, chunk->size, &salvage->limits,
                          &salvage->error) != chunk->size)
        return tli_fail(&salvage->error, TL_ERR_IO,
                        "the scratch storage gave back other bytes than it was given");
    size_t size = decompressor->content_size;
    if (!TLI_RESERVE(&salvage->memory, content, size + TLI_SLACK) ||
        !tli_frame_read(decompressor, frame->items, content->items, content->capacity,
                        &salvage->error))
        return false;
    content->count = size;
    return true;
}

void tli_intact_frames_release(tli_intact_frames *intact)
{
    tli_memory *memory = &intact->salvage->memory;
    tli_salvage_store_close(&intact->store);
    tli_decompressor_release(&intact->decompressor);
    tli_arena_release(memory, &intact->arena);
    TLI_ARRAY_RELEASE(memory, &intact->chunks);
    TLI_ARRAY_RELEASE(memory, &intact->header_content);
    TLI_ARRAY_RELEASE(memory, &intact->thumbnail_content);
    TLI_ARRAY_RELEASE(memory, &intact->frame);
}
