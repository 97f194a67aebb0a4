/* Salvage, on a draft that the input's choices then damage. Its output verifies, and its report is
 * true. A sound file comes through whole, and one with a header is given up only for its losses. */
#include "harness/reading.h"
#include "harness/samples.h"

#include <treeline/slots.h>

enum {
    MOST_BLOWS = 3,
    LONGEST_BLOW = 255
};

typedef enum blow {
    BLOW_FLIP,
    BLOW_ZERO,
    BLOW_REMOVE,
    BLOW_REPEAT,
    BLOW_CUT,
    BLOW_COUNT
} blow;

/* Returns the new size. `file` has room for LONGEST_BLOW more bytes. */
static size_t strike(uint8_t *file, size_t size, rng *choices)
{
    uint64_t bits = rng_below(choices, 1 << 24);
    size_t at = (size_t)(bits & 0xfff) * size >> 12;
    size_t length = (size_t)(bits >> 12 & LONGEST_BLOW);
    if (length > size - at)
        length = size - at;
    switch ((blow)((bits >> 20) % BLOW_COUNT)) {
    case BLOW_FLIP:
        file[at] ^= (uint8_t)length;
        return size;
    case BLOW_ZERO:
        memset(file + at, 0, length);
        return size;
    case BLOW_REMOVE:
        memmove(file + at, file + at + length, size - at - length);
        return size - length;
    case BLOW_REPEAT:
        memmove(file + at + length, file + at, size - at);
        return size + length;
    default:
        return at;
    }
}

static void count_loss(void *count, tl_loss lost, const tl_error *cause)
{
    (void)lost;
    REQUIRE(cause->status != TL_OK, "a loss has no cause");
    require_clear_error(cause);
    ++*(uint64_t *)count;
}

static void check_output(tl_bytes file, tl_bytes output, const tl_salvage_report *report)
{
    tl_error error;
    REQUIRE(verify_save(output, &error), "the output does not verify: %s", error.message);
    reading kept = read_save(output, NULL, (delivery){0});
    REQUIRE(kept.node_count == report->nodes && kept.root_count == report->trees,
            "the report's counts are not the output's");
    REQUIRE(report->losses > 0 || (report->nodes_lost == 0 && report->links_lost == 0),
            "something was lost without a word");
    if (verify_save(file, &error)) {
        reading original = read_save(file, NULL, (delivery){0});
        require_same_content(&original, &kept, "a sound file's salvage");
        REQUIRE(report->losses == 0 && report->end_found, "a sound file has losses");
    }
}

static void check_salvage(tl_bytes file, tl_bytes undamaged)
{
    counting_allocator counter;
    uint64_t losses = 0;
    tl_salvage_options options = {
        .allocator = counting_allocator_init(&counter), .on_loss = count_loss, .user = &losses};
    tl_buffer output = {0};
    tl_salvage_report report;
    tl_error error;
    tl_error fault;
    if (tl_salvage_source(&(tl_source){.data = file.data, .size = file.size},
                          &(tl_sink){.buffer = &output}, &options, &report, &error)) {
        REQUIRE(report.losses == losses, "the report's losses are not those told");
        check_output(file, bytes_of(output), &report);
        if (report.end_found && verify_save(undamaged, &fault))
            REQUIRE(report.nodes + report.nodes_lost ==
                        read_save(undamaged, NULL, (delivery){0}).node_count,
                    "the nodes kept and lost are not all of them");
    } else {
        REQUIRE(!output.data, "a salvage that failed has an output");
        bool all_lost = losses > 0 && strstr(error.message, "beyond salvage");
        REQUIRE(!all_lost || !verify_save(file, &fault), "a sound file was given up");
        REQUIRE(all_lost || read_save(undamaged, NULL, (delivery){0}).error.status != TL_OK ||
                    read_save(file, NULL, (delivery){0}).header == 0,
                "a file with a header was given up: %s", error.message);
    }
    tl_buffer_release(&output);
    require_clear_error(&error);
    require_thrift(&counter, file.size);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    draft input = draft_parse(data, size);
    tl_buffer save = draft_forge(input.items);
    uint8_t *file = must_allocate(save.size + MOST_BLOWS * LONGEST_BLOW, 1);
    memcpy(file, save.data, save.size);
    size = save.size;
    for (uint64_t blows = rng_below(&input.choices, MOST_BLOWS + 1); blows > 0; blows--)
        size = strike(file, size, &input.choices);
    check_salvage((tl_bytes){file, size}, bytes_of(save));
    free(file);
    tl_buffer_release(&save);
    return 0;
}

void fuzz_seeds(seed_sink *emit)
{
    sample_drafts(emit, 0);
    sample_drafts(emit, MOST_BLOWS);
}
