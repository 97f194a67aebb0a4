/* Trees here follow from their number, so each that a salvage keeps can be checked in full. */
#include "saves.h"

#include "support/allocator.h"
#include "support/check.h"
#include "support/files.h"
#include "support/random.h"
#include "support/require.h"
#include "support/source.h"

#include <lz4frame.h>
#include <string.h>

enum {
    TREES = 4000, /* A handful of chunks. */
    MOST_FRAMES = 256,
    PREAMBLE_SIZE = 28,
    EXTERNAL_ID = 1 << 30
};

/* ---- Files ---- */

static size_t tree_size(uint64_t tree)
{
    return (size_t)(1 + tree % 5);
}

static const char *mood_of(uint64_t tree)
{
    static const char *const moods[] = {"calm", "busy", "cross"};
    return moods[tree % TL_COUNT(moods)];
}

static uint64_t noise_of(uint64_t tree, uint64_t index)
{
    rng random = rng_from_seed(tree * 8 + index);
    return rng_next(&random);
}

static tl_writer *begin_file(tl_buffer *file, bool unchecked)
{
    tl_header header = {.title = "Harbour", .save_version = 9, .kind = 2, .thumbnail = {"PNG", 3}};
    return tl_writer_open_sink(&(tl_sink){.buffer = file},
                               &(tl_write_options){.header = &header, .unchecked = unchecked});
}

static void end_file(tl_writer *writer)
{
    tl_error error;
    assert_ok(tl_writer_commit(writer, &error), &error);
}

static tl_out *begin_node(tl_writer *writer, const char *class_name, uint32_t depth, uint64_t id)
{
    uint32_t layout = tl_writer_add_layout(writer, &(tl_layout){.class_name = class_name});
    return tl_writer_begin_node(writer, layout, depth, id, depth ? "part" : NULL);
}

/* A chain whose root has the tree's number as its id. `world` tells two files apart. */
static void add_tree(tl_writer *writer, uint64_t tree, uint64_t world)
{
    for (uint32_t i = 0; i < tree_size(tree); i++) {
        tl_out *out = begin_node(writer, i ? "Part" : "Tree", i, i ? 0 : tree);
        tl_put_uint(tl_put_key(out, "noise"), noise_of(tree, i) ^ world);
        tl_put_name(tl_put_key(out, "mood"), mood_of(tree));
        tl_put_need(tl_put_key(out, "map"), EXTERNAL_ID);
        tl_writer_end_node(writer);
    }
}

static tl_buffer forest(uint64_t trees, uint64_t world)
{
    tl_buffer file;
    tl_writer *writer = begin_file(&file, false);
    tl_writer_add_external(writer, EXTERNAL_ID);
    for (uint64_t tree = 1; tree <= trees; tree++)
        add_tree(writer, tree, world);
    end_file(writer);
    return file;
}

/* Frames 0 and 1 are the header and the thumbnail, and the last is the end. */
typedef struct frame_list {
    const uint8_t *starts[MOST_FRAMES + 1];
    size_t count;
} frame_list;

static frame_list frames_of(tl_buffer file)
{
    frame_list list = {{(uint8_t *)file.data + PREAMBLE_SIZE}, 0};
    const uint8_t *at = list.starts[0];
    while (at < (uint8_t *)file.data + file.size) {
        at += 15;
        for (size_t block = 1; block; at += 4 + block)
            block = at[0] | (size_t)at[1] << 8 | (size_t)at[2] << 16;
        at += 4;
        assert_true(list.count < MOST_FRAMES);
        list.starts[++list.count] = at;
    }
    return list;
}

/* A file being put together from pieces. */
typedef struct collage {
    uint8_t *data;
    size_t size;
} collage;

static void paste(collage *file, const void *data, size_t size)
{
    file->data = must_resize(file->data, file->size + size, 1);
    memcpy(file->data + file->size, data, size);
    file->size += size;
}

/* From frame `first` up to `end`, or to the last. The header comes with the preamble. */
static void paste_frames(collage *file, tl_buffer from, size_t first, size_t end)
{
    frame_list list = frames_of(from);
    const uint8_t *start = first ? list.starts[first] : from.data;
    paste(file, start, (size_t)(list.starts[end < list.count ? end : list.count] - start));
}

/* ---- Outcomes ---- */

typedef struct outcome {
    bool salvaged;
    tl_error error;
    tl_buffer file;
    tl_salvage_report report;
    size_t losses[TL_LOSS_BYTES + 1];
    tl_error last[TL_LOSS_BYTES + 1];
} outcome;

static void note_loss(void *user, tl_loss lost, const tl_error *cause)
{
    outcome *result = user;
    result->losses[lost]++;
    result->last[lost] = *cause;
}

static tl_reader *open_output(const outcome *result)
{
    return tl_reader_open_source(&(tl_source){.data = result->file.data, .size = result->file.size},
                                 NULL);
}

/* Whatever it writes must verify. */
static outcome salvage(const void *data, size_t size)
{
    outcome result = {0};
    tl_salvage_options options = {.on_loss = note_loss, .user = &result};
    result.salvaged = tl_salvage_source(&(tl_source){.data = data, .size = size},
                                        &(tl_sink){.buffer = &result.file}, &options,
                                        &result.report, &result.error);
    if (result.salvaged) {
        tl_source source = {.data = result.file.data, .size = result.file.size};
        tl_loader *loader =
            tl_loader_open_source(&source, NULL, NULL, &(tl_load_options){.verify_only = true});
        tl_loader_step(loader, TL_NO_DEADLINE);
        assert_ok(tl_loader_close(loader, &result.error), &result.error);
    }
    return result;
}

/* Checks that every tree kept is whole, unaltered and in order. Frees the output. */
static uint64_t count_sound_trees(outcome *result)
{
    assert_ok(result->salvaged, &result->error);
    tl_reader *reader = open_output(result);
    const tl_node *node;
    uint64_t trees = 0;
    for (uint64_t tree = 0; tl_reader_next(reader, &node); trees++) {
        assert_true(node->id > tree);
        tree = node->id;
        for (uint32_t i = 0; i < tree_size(tree); i++) {
            assert_true(i == 0 || tl_reader_next(reader, &node));
            assert_int_equal(node->depth, i);
            assert_string_equal(i ? node->slot : node->class_name, i ? "part" : "Tree");
            assert_true(tl_value_uint(tl_node_find(node, "noise")) == noise_of(tree, i));
            assert_text(tl_value_text(tl_node_find(node, "mood")), mood_of(tree));
        }
    }
    assert_ok(tl_reader_close(reader, &result->error), &result->error);
    assert_int_equal(result->report.trees, trees);
    tl_buffer_release(&result->file);
    return trees;
}

static uint64_t trees_salvaged_from(collage *file, outcome *result)
{
    *result = salvage(file->data, file->size);
    free(file->data);
    *file = (collage){0};
    return count_sound_trees(result);
}

/* ---- Tests ---- */

static void sound_file_comes_out_as_it_went_in(void **state)
{
    (void)state;
    tl_buffer file = forest(TREES, 0);
    scripted_source pipe;
    const tl_source *source = scripted_source_init(&pipe, file.data, file.size);
    pipe.read_size = 777;
    tl_buffer copy;
    tl_salvage_report report;
    tl_error error;
    assert_ok(tl_salvage_source(source, &(tl_sink){.buffer = &copy}, NULL, &report, &error),
              &error);
    assert_int_equal(copy.size, file.size);
    assert_memory_equal(copy.data, file.data, file.size);
    assert_true(report.end_found && report.losses == 0 && report.nodes_lost == 0);
    assert_int_equal(report.nodes, TREES * 3);
    tl_buffer_release(&copy);
    tl_buffer_release(&file);
}

static void zeroed_4_kib_cost_under_5_percent_of_100000_trees(void **state)
{
    (void)state;
    tl_buffer file = forest(100000, 0);
    frame_list frames = frames_of(file);
    /* The worst place is across two chunks. */
    memset((uint8_t *)frames.starts[frames.count / 2] - 2048, 0, 4096);
    outcome result = salvage(file.data, file.size);
    uint64_t trees = count_sound_trees(&result);
    assert_true(trees > 95000 && trees < 100000 && result.report.end_found);
    assert_int_equal(result.losses[TL_LOSS_BYTES], 1);
    assert_int_equal(result.report.nodes + result.report.nodes_lost, 300000);
    tl_buffer_release(&file);
}

static void zeroed_start_costs_the_header_and_one_chunk(void **state)
{
    (void)state;
    tl_buffer file = forest(TREES, 0);
    size_t full_chunks = frames_of(file).count - 4;
    memset(file.data, 0, 4096);
    outcome result = salvage(file.data, file.size);
    assert_true(count_sound_trees(&result) > TREES - TREES / full_chunks);
    assert_int_equal(result.losses[TL_LOSS_HEADER], 1);
    tl_buffer_release(&file);
}

static void any_one_chunk_may_be_lost(void **state)
{
    (void)state;
    tl_buffer file = forest(TREES, 0);
    size_t count = frames_of(file).count;
    size_t orphans = 0;
    for (size_t lost = 2; lost + 1 < count; lost++) {
        collage damaged = {0};
        paste_frames(&damaged, file, 0, lost);
        paste_frames(&damaged, file, lost + 1, count);
        outcome result;
        assert_true(trees_salvaged_from(&damaged, &result) > TREES - TREES / (count - 4));
        assert_int_equal(result.losses[TL_LOSS_NODES], 1);
        assert_error(&result.last[TL_LOSS_NODES], TL_ERR_DAMAGED, "are lost");
        orphans += strstr(result.last[TL_LOSS_TREE].message, "its root is lost") != NULL;
    }
    assert_true(orphans > 0);
    tl_buffer_release(&file);
}

static void cut_file_keeps_what_came_before_the_cut(void **state)
{
    (void)state;
    tl_buffer file = forest(TREES, 0);
    frame_list frames = frames_of(file);
    uint64_t before = 0;
    for (size_t i = 3; i < frames.count; i++) {
        size_t size = (size_t)(frames.starts[i] - (uint8_t *)file.data) + i % 3 * 10;
        outcome result = salvage(file.data, size);
        uint64_t trees = count_sound_trees(&result);
        assert_true(trees > before && !result.report.end_found);
        assert_int_equal(result.losses[TL_LOSS_END], 1);
        before = trees;
    }
    assert_int_equal(before, TREES - 1);
    tl_buffer_release(&file);
}

static void no_cut_or_flipped_byte_makes_a_wrong_tree(void **state)
{
    (void)state;
    tl_buffer file = forest(4, 0);
    uint8_t *bytes = file.data;
    size_t header_end = (size_t)(frames_of(file).starts[1] - bytes);
    size_t body_end = (size_t)(frames_of(file).starts[3] - bytes);
    for (size_t i = 0; i < file.size; i++) {
        outcome result = salvage(bytes, i);
        assert_int_equal(result.salvaged, i >= body_end);
        assert_true(!result.salvaged || count_sound_trees(&result) == 3);

        bytes[i] ^= (uint8_t)(1U << i % 8);
        result = salvage(bytes, file.size);
        if (result.salvaged) {
            uint64_t trees = count_sound_trees(&result);
            assert_true(trees == 4 || (trees > 0 && i >= body_end && result.report.losses > 0));
        } else {
            assert_error(&result.error, TL_ERR_DAMAGED, "no whole tree");
            assert_true(i >= header_end && i < body_end && !result.file.data);
        }
        bytes[i] ^= (uint8_t)(1U << i % 8);
    }
    tl_buffer_release(&file);
}

static void check_header_after_damage(tl_buffer file, size_t offset, tl_loss lost)
{
    ((uint8_t *)file.data)[offset] ^= 0xff;
    outcome result = salvage(file.data, file.size);
    ((uint8_t *)file.data)[offset] ^= 0xff;
    assert_int_equal(result.losses[lost], 1);
    tl_reader *reader = open_output(&result);
    const tl_header *header = tl_reader_header(reader);
    assert_true(header->save_version == 9 && header->kind == 2);
    assert_string_equal(header->title, lost == TL_LOSS_HEADER ? "" : "Harbour");
    assert_int_equal(tl_reader_thumbnail(reader).size, lost == TL_LOSS_BYTES ? 3 : 0);
    assert_true(tl_reader_close(reader, NULL));
    assert_int_equal(count_sound_trees(&result), 50);
}

static void damage_before_the_body_costs_no_tree(void **state)
{
    (void)state;
    tl_buffer file = forest(50, 0);
    check_header_after_damage(file, 0, TL_LOSS_BYTES);
    check_header_after_damage(file, PREAMBLE_SIZE - 1, TL_LOSS_BYTES);
    check_header_after_damage(file, PREAMBLE_SIZE + 25, TL_LOSS_HEADER);
    check_header_after_damage(file, (size_t)(frames_of(file).starts[1] - (uint8_t *)file.data),
                              TL_LOSS_THUMBNAIL);
    tl_buffer_release(&file);
}

static void swapped_and_repeated_chunks_cost_nothing(void **state)
{
    (void)state;
    tl_buffer file = forest(TREES, 0);
    collage damaged = {0};
    static const size_t pieces[][2] = {{0, 4}, {5, 6}, {4, 5}, {6, 8}, {6, SIZE_MAX}, {3, 4}};
    for (size_t i = 0; i < TL_COUNT(pieces); i++)
        paste_frames(&damaged, file, pieces[i][0], pieces[i][1]);
    outcome result;
    assert_int_equal(trees_salvaged_from(&damaged, &result), TREES);
    assert_int_equal(result.report.losses, 3);
    tl_buffer_release(&file);
}

static void chunks_of_another_save_are_left_out(void **state)
{
    (void)state;
    tl_buffer file = forest(TREES, 0);
    tl_buffer other = forest(2 * TREES, 1);
    size_t count = frames_of(file).count;
    collage damaged = {0};
    outcome result;
    /* Alone, and then with its neighbours missing. */
    for (size_t margin = 0; margin <= 1; margin++) {
        for (size_t foreign = 2 + margin; foreign + margin + 1 < count; foreign++) {
            paste_frames(&damaged, file, 0, foreign - margin);
            paste_frames(&damaged, other, foreign, foreign + 1);
            paste_frames(&damaged, file, foreign + 1 + margin, count);
            assert_at_most(TREES - trees_salvaged_from(&damaged, &result),
                           (1 + 2 * margin) * TREES / (count - 4));
            assert_error(&result.last[TL_LOSS_BYTES], TL_ERR_DAMAGED, "another save");
        }
    }
    paste_frames(&damaged, file, 0, SIZE_MAX);
    paste_frames(&damaged, other, 0, SIZE_MAX);
    assert_int_equal(trees_salvaged_from(&damaged, &result), TREES);
    tl_buffer_release(&other);
    tl_buffer_release(&file);
}

/* The inner save is the longer, and so would win if its chunks could be seen. */
static void save_embedded_in_a_bytes_field_is_not_mistaken_for_the_file(void **state)
{
    (void)state;
    tl_buffer inner = forest(TREES, 1);
    tl_buffer file;
    tl_writer *writer = begin_file(&file, false);
    tl_writer_add_external(writer, EXTERNAL_ID);
    add_tree(writer, 1, 0);
    add_tree(writer, 2, 0);
    tl_put_bytes(tl_put_key(begin_node(writer, "Replay", 0, 0), "save"), inner.data, inner.size);
    tl_writer_end_node(writer);
    add_tree(writer, 3, 0);
    end_file(writer);

    frame_list frames = frames_of(file);
    size_t marks = 0;
    for (size_t i = 0; i + 6 <= file.size; i++)
        marks += memcmp((uint8_t *)file.data + i, frames.starts[0], 6) == 0;
    assert_int_equal(marks, frames.count);

    ((uint8_t *)file.data)[file.size / 2] ^= 1;
    outcome result = salvage(file.data, file.size);
    assert_int_equal(count_sound_trees(&result), 2);
    assert_int_equal(result.losses[TL_LOSS_BYTES], 1);
    tl_buffer_release(&inner);
    tl_buffer_release(&file);
}

static void add_referrer(tl_writer *writer, uint32_t depth, uint64_t id, tl_type type,
                         uint64_t target)
{
    tl_out *out = begin_node(writer, "Person", depth, id);
    tl_put_reference(tl_put_key(out, "direct"), type, target);
    tl_put_begin_list(tl_put_key(out, "nested"));
    tl_put_reference(out, type, target);
    tl_put_end(out);
    tl_writer_end_node(writer);
}

/* Pairs of an id and the target that its two references have. */
static void check_referrers(outcome *result, const uint64_t (*expected)[2], size_t count)
{
    assert_ok(result->salvaged, &result->error);
    tl_reader *reader = open_output(result);
    const tl_node *node;
    size_t found = 0;
    while (tl_reader_next(reader, &node)) {
        if (strcmp(node->class_name, "Person") != 0)
            continue;
        assert_true(found < count);
        assert_int_equal(node->id, expected[found][0]);
        tl_items items = tl_value_items(tl_node_find(node, "nested"));
        tl_value nested;
        assert_true(tl_items_next(&items, &nested));
        assert_int_equal(tl_value_id(nested), expected[found][1]);
        assert_int_equal(tl_value_id(tl_node_find(node, "direct")), expected[found++][1]);
    }
    assert_int_equal(found, count);
    assert_true(tl_reader_close(reader, NULL));
    tl_buffer_release(&result->file);
}

static tl_buffer people_who_refer_to_the_first_chunk(void)
{
    tl_buffer file;
    tl_writer *writer = begin_file(&file, false);
    tl_writer_add_external(writer, EXTERNAL_ID);
    for (uint64_t tree = 1; tree <= 1000; tree++)
        add_tree(writer, tree, 0);
    add_referrer(writer, 0, 9001, TL_TYPE_LINK, 1);
    add_referrer(writer, 1, 9002, TL_TYPE_NEED, 9005); /* Which goes in its turn. */
    add_referrer(writer, 2, 9003, TL_TYPE_LINK, 1);
    add_referrer(writer, 1, 9004, TL_TYPE_LINK, 9003);
    add_referrer(writer, 0, 9005, TL_TYPE_NEED, 2);
    add_referrer(writer, 0, 9006, TL_TYPE_WEAK_NEED, 3);
    add_referrer(writer, 0, 9007, TL_TYPE_NEED, 1000);
    end_file(writer);
    memset((uint8_t *)file.data + 1000, 0, 100);
    return file;
}

static void references_to_what_was_lost_go_as_in_the_lenient_mode(void **state)
{
    (void)state;
    tl_buffer file = people_who_refer_to_the_first_chunk();
    outcome result = salvage(file.data, file.size);
    static const uint64_t expected[][2] = {{9001, 0}, {9004, 0}, {9006, 3}, {9007, 1000}};
    check_referrers(&result, expected, TL_COUNT(expected));
    assert_int_equal(result.report.links_lost, 4);
    assert_int_equal(result.losses[TL_LOSS_SUBTREE], 2);
    assert_error(&result.last[TL_LOSS_LINK], TL_ERR_MISSING, "Person 9004.nested", "entity 9003");
    assert_error(&result.last[TL_LOSS_SUBTREE], TL_ERR_MISSING, "Person 9005.direct", "entity 2");
    assert_int_equal(result.last[TL_LOSS_SUBTREE].node, 3005);
    tl_buffer_release(&file);
}

static void intact_file_that_cannot_load_is_mended(void **state)
{
    (void)state;
    tl_buffer file;
    tl_writer *writer = begin_file(&file, true);
    add_referrer(writer, 0, 1, TL_TYPE_NEED, 2);
    add_referrer(writer, 0, 2, TL_TYPE_NEED, 1);
    add_referrer(writer, 0, 3, TL_TYPE_LINK, 3);
    add_referrer(writer, 0, 3, TL_TYPE_LINK, 4);
    add_referrer(writer, 0, 4, TL_TYPE_LINK, 2);
    end_file(writer);
    outcome result = salvage(file.data, file.size);
    static const uint64_t expected[][2] = {{3, 3}, {4, 0}};
    check_referrers(&result, expected, TL_COUNT(expected));
    assert_int_equal(result.report.nodes_lost, 3);
    tl_buffer_release(&file);
}

static void layouts_lost_twice_cost_only_their_own_trees(void **state)
{
    (void)state;
    tl_buffer file;
    tl_writer *writer = begin_file(&file, false);
    for (uint64_t id = 1; id <= 20000; id++) {
        begin_node(writer, "Early", 0, 0);
        tl_writer_end_node(writer);
    }
    add_referrer(writer, 0, 1, TL_TYPE_LINK, 0);
    begin_node(writer, "Early", 0, 0);
    tl_writer_end_node(writer);
    add_referrer(writer, 1, 2, TL_TYPE_LINK, 0);
    add_referrer(writer, 0, 3, TL_TYPE_LINK, 0);
    begin_node(writer, "Early", 1, 0);
    tl_writer_end_node(writer);
    add_referrer(writer, 0, 4, TL_TYPE_LINK, 1);
    add_referrer(writer, 0, 5, TL_TYPE_LINK, 0);
    end_file(writer);

    collage damaged = {0};
    paste_frames(&damaged, file, 0, 2);
    paste_frames(&damaged, file, 3, frames_of(file).count - 1);
    outcome result = salvage(damaged.data, damaged.size);
    static const uint64_t expected[][2] = {{1, 0}, {4, 1}};
    check_referrers(&result, expected, TL_COUNT(expected));
    assert_error(&result.last[TL_LOSS_NODES], TL_ERR_MALFORMED, "node 20005", "layout 0");
    assert_int_equal(result.losses[TL_LOSS_NODES], 4);
    free(damaged.data);
    tl_buffer_release(&file);
}

/* As if memory had gone bad before the checksum was taken. */
static void paste_garbled_frame(collage *file, const uint8_t *frame, size_t size, rng *random)
{
    uint8_t content[4096];
    uint8_t packed[8192];
    size_t content_size = sizeof content;
    LZ4F_dctx *context;
    assert_int_equal(LZ4F_createDecompressionContext(&context, LZ4F_VERSION), 0);
    assert_int_equal(LZ4F_decompress(context, content, &content_size, frame, &size, NULL), 0);
    LZ4F_freeDecompressionContext(context);
    content[rng_below(random, content_size)] ^= (uint8_t)(1U << rng_below(random, 8));
    LZ4F_preferences_t shape = {.frameInfo = {.blockMode = LZ4F_blockIndependent,
                                              .contentChecksumFlag = LZ4F_contentChecksumEnabled,
                                              .contentSize = content_size}};
    paste(file, packed, LZ4F_compressFrame(packed, sizeof packed, content, content_size, &shape));
}

static void garbled_records_under_a_good_checksum_still_give_a_file_that_verifies(void **state)
{
    (void)state;
    tl_buffer file = forest(12, 0);
    frame_list frames = frames_of(file);
    rng random = rng_from_seed(1);
    size_t salvaged = 0;
    for (int round = 0; round < 400; round++) {
        size_t hit = (size_t)rng_below(&random, frames.count);
        collage damaged = {0};
        paste(&damaged, file.data, (size_t)(frames.starts[hit] - (uint8_t *)file.data));
        paste_garbled_frame(&damaged, frames.starts[hit],
                            (size_t)(frames.starts[hit + 1] - frames.starts[hit]), &random);
        paste_frames(&damaged, file, hit + 1, SIZE_MAX);
        outcome result = salvage(damaged.data, damaged.size);
        salvaged += result.salvaged;
        if (result.error.status == TL_ERR_DAMAGED)
            assert_error(&result.error, TL_ERR_DAMAGED, "no whole tree");
        else if (!result.salvaged && result.error.status != TL_ERR_LIMIT)
            assert_error(&result.error, TL_ERR_VERSION, "program");
        tl_buffer_release(&result.file);
        free(damaged.data);
    }
    assert_true(salvaged > 240);
    tl_buffer_release(&file);
}

static void file_with_nothing_to_keep_is_an_error_and_stays(void **state)
{
    const char *path = temp_path(*state, "notes.txt");
    write_file(path, "Dear diary, this is not a saved game at all.", 44);
    tl_error error;
    assert_false(tl_salvage(path, path, NULL, NULL, &error));
    assert_error(&error, TL_ERR_NOT_TREELINE, "no part of a save");
    size_t size;
    free(read_file(path, &size));
    assert_int_equal(size, 44);
    assert_false(tl_salvage(temp_path(*state, "none.tl"), path, NULL, NULL, &error));
    assert_error(&error, TL_ERR_IO, "none.tl");
}

static void memory_does_not_grow_with_the_file(void **state)
{
    const char *path = temp_path(*state, "large.tl");
    tl_writer *writer = tl_writer_open(path, NULL);
    rng random = rng_from_seed(2);
    for (uint32_t i = 0; i < 5000; i++) {
        uint8_t noise[4000];
        rng_fill(&random, noise, sizeof noise);
        tl_put_bytes(tl_put_key(begin_node(writer, "Tile", i % 1000 > 0, 0), "heights"), noise,
                     sizeof noise);
        tl_writer_end_node(writer);
    }
    end_file(writer);
    damage_file(path);
    counting_allocator counter;
    tl_salvage_options options = {.allocator = counting_allocator_init(&counter), .backups = 1};
    tl_salvage_report report;
    tl_error error;
    assert_ok(tl_salvage(path, path, &options, &report, &error), &error);
    assert_int_equal(report.nodes, 4000);
    assert_at_most(counter.peak, 3 << 20);
    assert_true(file_exists(temp_path(*state, "large.tl.1")));
}

static void refused_allocation_fails_rather_than_loses_more(void **state)
{
    (void)state;
    tl_buffer file = people_who_refer_to_the_first_chunk();
    counting_allocator counter;
    size_t at = 0;
    do {
        tl_salvage_options options = {.allocator = counting_allocator_init(&counter)};
        counter.fail_at = ++at;
        tl_buffer output = {0};
        tl_error error;
        tl_salvage_source(&(tl_source){.data = file.data, .size = file.size},
                          &(tl_sink){.buffer = &output}, &options, NULL, &error);
        assert_status(error.status, counter.failures ? TL_ERR_MEMORY : TL_OK);
        tl_buffer_release(&output);
        assert_no_leak(&counter);
    } while (counter.failures > 0);
    tl_buffer_release(&file);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sound_file_comes_out_as_it_went_in),
        cmocka_unit_test(zeroed_4_kib_cost_under_5_percent_of_100000_trees),
        cmocka_unit_test(zeroed_start_costs_the_header_and_one_chunk),
        cmocka_unit_test(any_one_chunk_may_be_lost),
        cmocka_unit_test(cut_file_keeps_what_came_before_the_cut),
        cmocka_unit_test(no_cut_or_flipped_byte_makes_a_wrong_tree),
        cmocka_unit_test(damage_before_the_body_costs_no_tree),
        cmocka_unit_test(swapped_and_repeated_chunks_cost_nothing),
        cmocka_unit_test(chunks_of_another_save_are_left_out),
        cmocka_unit_test(save_embedded_in_a_bytes_field_is_not_mistaken_for_the_file),
        cmocka_unit_test(references_to_what_was_lost_go_as_in_the_lenient_mode),
        cmocka_unit_test(intact_file_that_cannot_load_is_mended),
        cmocka_unit_test(layouts_lost_twice_cost_only_their_own_trees),
        cmocka_unit_test(garbled_records_under_a_good_checksum_still_give_a_file_that_verifies),
        FOLDER_TEST(file_with_nothing_to_keep_is_an_error_and_stays),
        FOLDER_TEST(memory_does_not_grow_with_the_file),
        cmocka_unit_test(refused_allocation_fails_rather_than_loses_more),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
