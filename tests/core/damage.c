/* Files that are cut, changed or of another kind: which error, where, and that no wrong node gets
 * through first. */
#include "ledger.h"

#include <string.h>

/* Where each LZ4 frame starts, and where the last one ends. */
typedef struct frames {
    const uint8_t *data;
    size_t starts[32];
    size_t count;
} frames;

enum {
    PREAMBLE,
    HEADER,
    FIRST_CHUNK
};

static size_t little_endian(const uint8_t *at)
{
    return at[0] | (size_t)at[1] << 8 | (size_t)at[2] << 16 | (size_t)at[3] << 24;
}

static size_t frame_size(const uint8_t *frame)
{
    if (frame[3] == 0x18 && frame[2] == 0x4d && frame[1] == 0x2a)
        return 8 + little_endian(frame + 4);
    bool has_content_size = frame[4] & 0x08;
    size_t size = has_content_size ? 15 : 7;
    for (size_t block; (block = little_endian(frame + size)) != 0;)
        size += 4 + (block & 0x7fffffff);
    return size + 8;
}

static frames find_frames(tl_buffer file)
{
    frames found = {.data = file.data};
    for (size_t at = 0; at < file.size; found.starts[++found.count] = at) {
        assert_true(found.count + 1 < TL_COUNT(found.starts));
        at += frame_size(found.data + at);
    }
    assert_int_equal(found.starts[found.count], file.size);
    return found;
}

/* Reads these bytes, which must fail, and returns how many sound nodes came first. */
static uint64_t read_bad(rig *f, const void *data, size_t size)
{
    f->reader = tl_reader_open_source(&(tl_source){.data = data, .size = size},
                                      &(tl_read_options){.allocator = f->allocator});
    uint64_t count = ledger_read(f->reader);
    assert_false(stop_reading(f));
    return count;
}

typedef struct splice {
    uint8_t data[1 << 19];
    size_t size;
} splice;

static void append(splice *to, const frames *from, size_t first, size_t end)
{
    size_t size = from->starts[end] - from->starts[first];
    assert_true(size <= sizeof to->data - to->size);
    memcpy(to->data + to->size, from->data + from->starts[first], size);
    to->size += size;
}

/* Puts `count` of the frames of `other`, in the order of `picks`, in the place of the file's frames
 * from `first` to `end`. The reader must stop right there. */
static void assert_splice_fails(rig *f, size_t first, size_t end, const frames *other,
                                const size_t *picks, size_t count)
{
    static splice spliced;
    frames own = find_frames(f->file);
    spliced.size = 0;
    append(&spliced, &own, 0, first);
    uint64_t sound = read_bad(f, spliced.data, spliced.size);
    for (size_t i = 0; i < count; i++)
        append(&spliced, other, picks[i], picks[i] + 1);
    append(&spliced, &own, end, own.count);

    assert_int_equal(read_bad(f, spliced.data, spliced.size), sound);
    assert_error(&f->error, TL_ERR_DAMAGED, "chunk");
    assert_int_equal(f->error.offset, own.starts[first]);
}

static frames write_chunks(rig *f)
{
    ledger_write(f, LEDGER_NODES);
    frames own = find_frames(f->file);
    assert_true(own.count >= FIRST_CHUNK + 4);
    return own;
}

static void a_missing_chunk_is_an_error_at_once(void **state)
{
    frames own = write_chunks(*state);
    for (size_t i = FIRST_CHUNK; i + 1 < own.count; i++)
        assert_splice_fails(*state, i, i + 1, &own, NULL, 0);
}

static void a_repeated_chunk_is_an_error_at_once(void **state)
{
    frames own = write_chunks(*state);
    for (size_t i = FIRST_CHUNK + 1; i < own.count; i++)
        assert_splice_fails(*state, i, i, &own, (size_t[]){i - 1}, 1);
}

static void swapped_chunks_are_an_error_at_once(void **state)
{
    frames own = write_chunks(*state);
    for (size_t i = FIRST_CHUNK; i + 1 < own.count; i++)
        assert_splice_fails(*state, i, i + 2, &own, (size_t[]){i + 1, i}, 2);
}

static void a_chunk_of_another_save_is_an_error_at_once(void **state)
{
    rig *f = *state;
    frames own = write_chunks(f);
    tl_buffer other = {0};
    tl_writer *writer = tl_writer_open_sink(&(tl_sink){.buffer = &other},
                                            &(tl_write_options){.header = &(tl_header){.date = 1}});
    ledger_put(writer, LEDGER_NODES, 1);
    assert_ok(tl_writer_commit(writer, &f->error), &f->error);
    frames foreign = find_frames(other);
    for (size_t i = FIRST_CHUNK; i < own.count; i++)
        assert_splice_fails(f, i, i + 1, &foreign, &i, 1);
    tl_buffer_release(&other);
}

static void a_small_file_cut_anywhere_is_truncated(void **state)
{
    rig *f = *state;
    ledger_write(f, 20);
    for (size_t size = 1; size < f->file.size; size++) {
        read_bad(f, f->file.data, size);
        assert_status(f->error.status, TL_ERR_TRUNCATED);
    }
}

static void a_cut_names_the_frame_that_it_is_in(void **state)
{
    rig *f = *state;
    frames own = write_chunks(f);
    for (size_t i = HEADER; i < own.count; i++) {
        const size_t cuts[] = {own.starts[i], own.starts[i] + 9, own.starts[i + 1] - 1};
        for (size_t k = 0; k < TL_COUNT(cuts); k++) {
            read_bad(f, f->file.data, cuts[k]);
            assert_status(f->error.status, TL_ERR_TRUNCATED);
            assert_int_equal(f->error.offset, own.starts[i]);
        }
    }
}

/* A few bits of an LZ4 block do not change what it holds, and then the file is as good as ever. */
static void no_flipped_bit_changes_what_is_read(void **state)
{
    rig *f = *state;
    ledger_write(f, 12);
    uint8_t *bytes = f->file.data;
    size_t harmless = 0;
    for (size_t bit = 0; bit < 8 * f->file.size; bit++) {
        bytes[bit / 8] ^= (uint8_t)(1 << bit % 8);
        uint64_t count = ledger_read(start_reading(f));
        if (stop_reading(f)) {
            assert_int_equal(count, 12);
            harmless++;
        }
        bytes[bit / 8] ^= (uint8_t)(1 << bit % 8);
    }
    assert_at_most(harmless, f->file.size / 10);
}

static void a_flipped_bit_names_its_frame_and_spares_the_header(void **state)
{
    rig *f = *state;
    frames own = write_chunks(f);
    uint8_t *bytes = f->file.data;
    for (size_t i = HEADER; i < own.count; i++) {
        size_t last_of_content = own.starts[i + 1] - 9;
        bytes[last_of_content] ^= 1;
        assert_int_equal(tl_reader_header(start_reading(f)) != NULL, i > HEADER);
        stop_reading(f);
        read_bad(f, bytes, f->file.size);
        assert_error(&f->error, TL_ERR_DAMAGED, "checksum");
        assert_int_equal(f->error.offset, own.starts[i]);
        bytes[last_of_content] ^= 1;
    }
}

static void a_file_of_another_kind_is_told_apart(void **state)
{
    rig *f = *state;
    static const char *const others[] = {
        "89504e470d0a1a0a0000000d49484452000000010000000108060000001f15c489", /* PNG */
        "04224d186440a70300008068690a000000006e1b41f3",                       /* plain LZ4 */
        "502a4d1818000000000000000000000000000000000000000000000000000000",   /* skippable */
        "7b7d0a"};                                                            /* JSON */
    for (size_t i = 0; i < TL_COUNT(others); i++) {
        tl_bytes bytes = from_hex(others[i]);
        read_bad(f, bytes.data, bytes.size);
        assert_status(f->error.status, TL_ERR_NOT_TREELINE);
    }
    read_bad(f, "", 0);
    assert_error(&f->error, f->error.status, "empty");
}

static void bytes_after_the_end_are_an_error(void **state)
{
    rig *f = *state;
    static splice twice;
    frames own = write_chunks(f);
    append(&twice, &own, 0, own.count);
    append(&twice, &own, 0, own.count);
    read_bad(f, twice.data, f->file.size + 1);
    assert_int_equal(f->error.offset, f->file.size);
    read_bad(f, twice.data, twice.size);
    assert_int_equal(f->error.offset, f->file.size);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_missing_chunk_is_an_error_at_once),
        TEST(a_repeated_chunk_is_an_error_at_once),
        TEST(swapped_chunks_are_an_error_at_once),
        TEST(a_chunk_of_another_save_is_an_error_at_once),
        TEST(a_small_file_cut_anywhere_is_truncated),
        TEST(a_cut_names_the_frame_that_it_is_in),
        TEST(no_flipped_bit_changes_what_is_read),
        TEST(a_flipped_bit_names_its_frame_and_spares_the_header),
        TEST(a_file_of_another_kind_is_told_apart),
        TEST(bytes_after_the_end_are_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
