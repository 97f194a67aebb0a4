/* Files chosen to be slow do not make the work quadratic. Processor time is compared with that for
 * a harmless file of the same size: quadratic work would take hundreds of times as long, far beyond
 * any noise. */
#include "base/hash.h"
#include "support/check.h"
#include "support/random.h"
#include "support/require.h"

#include <treeline/slots.h>

#include <time.h>

enum {
    COUNT = 100000,
    SLOWEST = 10
};

typedef uint64_t id_maker(uint64_t index);

/* Of an odd number, modulo 2^64. Each round of Newton's method doubles the bits that are right. */
static uint64_t inverse(uint64_t odd)
{
    uint64_t result = odd;
    for (int round = 0; round < 5; round++)
        result *= 2 - odd * result;
    return result;
}

static uint64_t at_random(uint64_t index)
{
    rng random = rng_from_seed(index);
    return rng_next(&random);
}

static uint64_t equal_low_bits(uint64_t index)
{
    return index << 46;
}

static uint64_t equal_halves(uint64_t index)
{
    return index << 32 | index;
}

static uint64_t against_fibonacci_hashing(uint64_t index)
{
    return index * inverse(0x9e3779b97f4a7c15U);
}

/* All that an attacker who has the source can do: these share a bucket if the secret is zero. */
static uint64_t against_the_librarys_hash(uint64_t index)
{
    uint64_t mixed = index * inverse(0xd6e8feb86659fd93U);
    uint64_t id = against_fibonacci_hashing(mixed ^ mixed >> 32);
    assert_int_equal(tli_hash(id, 0), index);
    return id;
}

/* Each entity needs the next, and links to one far away. */
static clock_t time_to_save_and_load(id_maker *id)
{
    static const tl_layout_field fields[] = {{"next", TL_TYPE_NEED}, {"far", TL_TYPE_LINK}};
    clock_t start = clock();
    tl_buffer file = {0};
    tl_error error;
    tl_writer *writer = tl_writer_open_sink(&(tl_sink){.buffer = &file}, NULL);
    uint32_t layout = tl_writer_add_layout(
        writer, &(tl_layout){.class_name = "A", .fields = fields, .field_count = TL_COUNT(fields)});
    for (uint64_t i = 1; i <= COUNT; i++) {
        tl_out *out = tl_writer_begin_node(writer, layout, 0, id(i), NULL);
        tl_put_need(out, i < COUNT ? id(i + 1) : 0);
        tl_put_link(out, id(COUNT + 1 - i));
        tl_writer_end_node(writer);
    }
    assert_ok(tl_writer_commit(writer, &error), &error);

    tl_loader *loader = tl_loader_open_source(&(tl_source){.data = file.data, .size = file.size},
                                              NULL, NULL, &(tl_load_options){.verify_only = true});
    tl_loader_step(loader, TL_NO_DEADLINE);
    assert_int_equal(tl_loader_stats(loader)->entities, COUNT);
    assert_ok(tl_loader_close(loader, &error), &error);
    tl_buffer_release(&file);
    return clock() - start;
}

static void ids_chosen_to_collide_cost_about_as_much_as_random_ones(void **state)
{
    (void)state;
    id_maker *const attacks[] = {equal_low_bits, equal_halves, against_fibonacci_hashing,
                                 against_the_librarys_hash};
    uint64_t usual = (uint64_t)time_to_save_and_load(at_random) + CLOCKS_PER_SEC / 100;
    for (size_t i = 0; i < TL_COUNT(attacks); i++)
        assert_at_most((uint64_t)time_to_save_and_load(attacks[i]), SLOWEST * usual);
}

/* Of a file that is `pattern` over and over. */
static clock_t time_to_salvage(const char *pattern, size_t size)
{
    uint8_t *file = must_allocate(COUNT, size);
    for (size_t i = 0; i < COUNT; i++)
        memcpy(file + i * size, pattern, size);
    tl_buffer output = {0};
    tl_error error;
    clock_t start = clock();
    tl_salvage_source(&(tl_source){.data = file, .size = COUNT * size},
                      &(tl_sink){.buffer = &output}, NULL, NULL, &error);
    clock_t taken = clock() - start;
    assert_status(error.status, TL_ERR_NOT_TREELINE);
    free(file);
    return taken;
}

/* A frame's header and a block's size. The first block is impossible, so each frame fails at once.
 * The second covers the next header, so each frame reaches to the end of the file. */
static void frames_that_overlap_do_not_slow_a_salvage(void **state)
{
    (void)state;
    static const char apart[] = "\4\42\115\30\154\100\0\0\100\6\0\0\0\0\317\17\0\17\200";
    static const char overlapping[] = "\4\42\115\30\154\100\0\0\100\6\0\0\0\0\317\17\0\0\200";
    uint64_t usual = (uint64_t)time_to_salvage(apart, sizeof apart - 1) + CLOCKS_PER_SEC / 20;
    assert_at_most((uint64_t)time_to_salvage(overlapping, sizeof overlapping - 1), SLOWEST * usual);
}

static bool write_uses(tl_buffer *file, int place, size_t uses, const tl_limits *limits,
                       tl_error *error)
{
    static char name[8192];
    memset(name, 'a', sizeof name - 1);
    tl_writer *writer =
        tl_writer_open_sink(&(tl_sink){.buffer = file}, &(tl_write_options){.limits = limits});
    uint32_t layout =
        tl_writer_add_layout(writer, &(tl_layout){.class_name = place == 0 ? name : "A"});
    for (size_t i = 0; i < uses; i++) {
        tl_out *out = tl_writer_begin_node(writer, layout, 0, 0, place == 1 ? name : NULL);
        tl_put_begin_struct(tl_put_key(out, place == 2 ? name : "x"));
        tl_put_name(tl_put_key(out, place == 3 ? name : "y"), place == 4 ? name : "z");
        tl_put_end(out);
        tl_writer_end_node(writer);
    }
    return tl_writer_commit(writer, error);
}

/* As a class, a slot, a field, a member and a value. */
static void a_long_name_is_not_spelt_out_without_end(void **state)
{
    (void)state;
    static const tl_limits limits = {.schema_size = 1 << 20};
    for (int place = 0; place < 5; place++) {
        tl_buffer file = {0};
        tl_buffer output = {0};
        tl_error error;
        assert_false(write_uses(&file, place, 200, &limits, &error));
        assert_error(&error, TL_ERR_LIMIT, "long names", "schema_size");
        for (size_t uses = 100; uses <= 200; uses += 100) {
            assert_ok(write_uses(&file, place, uses, NULL, &error), &error);
            tl_source source = {.data = file.data, .size = file.size};
            tl_reader *reader =
                tl_reader_open_source(&source, &(tl_read_options){.limits = &limits});
            for (const tl_node *node; tl_reader_next(reader, &node);)
                continue;
            assert_int_equal(tl_reader_close(reader, &error), uses == 100);
            assert_int_equal(tl_salvage_source(&source, &(tl_sink){.buffer = &output},
                                               &(tl_salvage_options){.limits = &limits}, NULL,
                                               &error),
                             uses == 100);
            tl_buffer_release(&output);
            tl_buffer_release(&file);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_long_name_is_not_spelt_out_without_end),
        cmocka_unit_test(ids_chosen_to_collide_cost_about_as_much_as_random_ones),
        cmocka_unit_test(frames_that_overlap_do_not_slow_a_salvage),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
