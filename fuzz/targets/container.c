/* The preamble, the frames and the header peek, on raw bytes. The outcome is the same however the
 * bytes arrive. A peek gives the header that a full read does, and reads nothing beyond it. No part
 * of a save is taken for the whole. */
#include "harness/reading.h"
#include "harness/samples.h"

static void check_peek(tl_bytes file, const reading *whole)
{
    counting_allocator counter;
    scripted_source script;
    tl_reader *reader =
        tl_reader_open_source(scripted_source_init(&script, file.data, file.size),
                              &(tl_read_options){.allocator = counting_allocator_init(&counter)});
    const tl_header *header = tl_reader_header(reader);
    REQUIRE((header ? digest_header(header) : 0) == whole->header, "a peek gives another header");
    REQUIRE(!header || script.offset == tl_reader_offset(reader), "a peek read past the header");
    tl_error error;
    REQUIRE(tl_reader_close(reader, &error) == (header != NULL), "a peek's outcome is unclear");
    if (!header)
        require_same_error(&whole->error, &error, "a peek");
    require_thrift(&counter, file.size);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* The choices come from the last bytes, so that the input is a file as it is. */
    size_t tail = size < 4 ? size : 4;
    rng choices = rng_from_bytes(data + size - tail, tail);
    tl_bytes file = {data, size};
    reading whole = read_save(file, NULL, (delivery){0});
    reading pieces = read_save(file, NULL, delivery_pick(&choices));
    require_same_content(&whole, &pieces, "short reads");
    check_peek(file, &whole);
    if (whole.error.status == TL_OK) {
        file.size = (size_t)rng_below(&choices, size);
        reading part = read_save(file, NULL, (delivery){0});
        REQUIRE(part.error.status == TL_ERR_TRUNCATED, "a cut file gives \"%s\"",
                part.error.message);
    }
    return 0;
}

static seed_sink *emit_file;

static void emit_forged(const void *data, size_t size)
{
    tl_buffer save = draft_forge(draft_parse(data, size).items);
    emit_file(save.data, save.size);
    tl_buffer_release(&save);
}

void fuzz_seeds(seed_sink *emit)
{
    emit_file = emit;
    sample_drafts(emit_forged, 0);
}
