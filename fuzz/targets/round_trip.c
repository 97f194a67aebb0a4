/* Write then read, and `pack` then `dump`. The first byte says what the rest is: calls on a writer,
 * text to pack, or a draft to dump. Nothing changes on the way there and back. */
#include "harness/calls.h"
#include "harness/samples.h"
#include "text/text.h"

typedef enum mode {
    MODE_PROPER_CALLS,
    MODE_ANY_CALLS,
    MODE_TEXT,
    MODE_DRAFT,
    MODE_COUNT
} mode;

typedef struct text {
    uint8_t *data;
    size_t size;
} text;

static bool append(void *user, const void *data, size_t size)
{
    text *lines = user;
    lines->data = must_resize(lines->data, lines->size + size, 1);
    memcpy(lines->data + lines->size, data, size);
    lines->size += size;
    return true;
}

static bool pack_as(tl_bytes lines, bool unchecked, tl_buffer *save, tl_error *error)
{
    scripted_source script;
    *error = (tl_error){0};
    return text_pack(scripted_source_init(&script, lines.data, lines.size),
                     &(tl_sink){.buffer = save}, &(tl_write_options){.unchecked = unchecked},
                     error);
}

/* The checks may refuse more, and change nothing else. */
static bool pack(tl_bytes lines, tl_buffer *save, tl_error *error)
{
    tl_buffer checked = {0};
    bool passes = pack_as(lines, false, &checked, error);
    bool packed = pack_as(lines, true, save, error);
    REQUIRE(!passes || (packed && save->size == checked.size &&
                        memcmp(save->data, checked.data, checked.size) == 0),
            "the checks change what is packed");
    tl_buffer_release(&checked);
    return packed;
}

static bool dump(tl_buffer save, text *lines, tl_error *error)
{
    *error = (tl_error){0};
    return text_dump(&(tl_source){.data = save.data, .size = save.size},
                     &(tl_sink){.write = append, .user = lines}, &(text_dump_options){0}, error);
}

/* Dumps and packs `save`, and gives the new save; an empty one if `save` cannot be read. */
static tl_buffer check_dump(tl_buffer save)
{
    reading original = read_save(bytes_of(save), NULL, (delivery){0});
    text lines = {0};
    tl_buffer again = {0};
    tl_error error;
    bool dumped = dump(save, &lines, &error);
    require_same_error(&original.error, &error, "a dump");
    REQUIRE(tl_is_utf8((const char *)lines.data, lines.size), "a dump is not UTF-8");
    REQUIRE(lines.size == 0 || pack((tl_bytes){lines.data, lines.size}, &again, &error) == dumped,
            "pack takes a failed dump, or refuses a good one: %s", error.message);
    if (dumped) {
        reading packed = read_save(bytes_of(again), NULL, (delivery){0});
        require_same_content(&original, &packed, "dump then pack");
    }
    free(lines.data);
    return again;
}

static void check_text(tl_bytes lines)
{
    tl_buffer save = {0};
    tl_error error;
    if (!pack(lines, &save, &error)) {
        REQUIRE(error.status < TL_OK && error.message[0] && !save.data, "a refusal is unclear");
        return;
    }
    tl_buffer again = check_dump(save);
    REQUIRE(again.data, "what was packed cannot be read");
    tl_buffer_release(&again);
    tl_buffer_release(&save);
}

static void check_draft(tl_bytes items)
{
    tl_buffer save = draft_forge(items);
    tl_buffer again = check_dump(save);
    tl_buffer_release(&again);
    tl_buffer_release(&save);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    rng script = rng_from_bytes(data, size);
    switch ((mode)rng_below(&script, MODE_COUNT)) {
    case MODE_PROPER_CALLS:
        check_proper_calls(script);
        break;
    case MODE_ANY_CALLS:
        check_any_calls(script);
        break;
    case MODE_TEXT:
        check_text((tl_bytes){script.script, script.script_size});
        break;
    default:
        check_draft(draft_parse(data, size).items);
    }
    return 0;
}

static void emit_texts(seed_sink *emit)
{
    static const char by_hand[] =
        "\2{\"class\": \"A\", \"id\": 1, \"fields\": {\"s\": \"\\u00e9\\n\", \"l\": [1, -2.5e3]}}\n"
        "{\"class\": \"B\", \"depth\": 1, \"fields\": {\"a\": {\"$need\": 1}, \"m\": {\"k\": "
        "null}}}\n";
    emit(by_hand, sizeof by_hand - 1);
    for (sample which = SAMPLE_EMPTY; which < SAMPLE_COUNT; which++) {
        tl_buffer save = sample_save(which);
        text lines = {0};
        tl_error error;
        append(&lines, &(uint8_t){MODE_TEXT}, 1);
        REQUIRE(dump(save, &lines, &error), "%s", error.message);
        emit(lines.data, lines.size);
        free(lines.data);
        tl_buffer_release(&save);
    }
}

void fuzz_seeds(seed_sink *emit)
{
    rng random = rng_from_seed(1);
    uint8_t calls[256];
    for (size_t size = 32; size <= sizeof calls; size += 32) {
        rng_fill(&random, calls, size);
        calls[0] = size % 64 ? MODE_ANY_CALLS : MODE_PROPER_CALLS;
        emit(calls, size);
    }
    emit_texts(emit);
    sample_drafts(emit, MODE_DRAFT);
}
