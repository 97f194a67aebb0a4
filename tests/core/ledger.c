#include "ledger.h"

#include "support/random.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct entry {
    uint32_t depth;
    uint64_t id;
    char class_name[32]; /* New layouts and names keep coming all through the file. */
    char name[32];
    uint8_t noise[128];
    size_t noise_size;
} entry;

static entry entry_of(uint64_t number)
{
    static const uint32_t depths[] = {0, 1, 2, 2, 1, 2, 3};
    entry made = {.depth = depths[(number - 1) % TL_COUNT(depths)],
                  .id = number % 3 ? 0 : number << 32,
                  .noise_size = (size_t)(number % 128)};
    (void)snprintf(made.class_name, sizeof made.class_name, "Entry%" PRIu64, number / 500);
    (void)snprintf(made.name, sizeof made.name, "name %" PRIu64, number / 300);
    rng random = rng_from_seed(number);
    rng_fill(&random, made.noise, made.noise_size / 8);
    return made;
}

void ledger_put(tl_writer *writer, uint64_t count, uint64_t edition)
{
    for (uint64_t number = 1; number <= count; number++) {
        entry it = entry_of(number);
        tl_out *out = tl_writer_begin_node(writer, bare_layout(writer, it.class_name), it.depth,
                                           it.id, it.depth == 3 ? "deepest" : NULL);
        tl_put_uint(tl_put_key(out, "edition"), edition);
        tl_put_name(tl_put_key(out, "name"), it.name);
        tl_put_bytes(tl_put_key(out, "noise"), it.noise, it.noise_size);
        tl_writer_end_node(writer);
    }
}

void ledger_write(rig *f, uint64_t count)
{
    ledger_put(start_writing(f, NULL), count, 0);
    assert_ok(commit(f), &f->error);
}

void ledger_check(const tl_node *node, uint64_t number)
{
    entry it = entry_of(number);
    assert_int_equal(node->number, number);
    assert_int_equal(node->depth, it.depth);
    assert_int_equal(node->id, it.id);
    assert_string_equal(node->class_name, it.class_name);
    assert_string_equal(node->slot ? node->slot : "", it.depth == 3 ? "deepest" : "");
    assert_int_equal(tl_value_uint(tl_node_find(node, "edition")), 0);
    assert_text(tl_value_text(tl_node_find(node, "name")), it.name);
    tl_bytes noise = tl_value_bytes(tl_node_find(node, "noise"));
    assert_int_equal(noise.size, it.noise_size);
    assert_memory_equal(noise.data, it.noise, noise.size);
}

uint64_t ledger_read(tl_reader *reader)
{
    uint64_t count = 0;
    do {
        const tl_node *node;
        while (tl_reader_next(reader, &node))
            ledger_check(node, ++count);
    } while (tl_reader_status(reader) == TL_AGAIN);
    return count;
}
