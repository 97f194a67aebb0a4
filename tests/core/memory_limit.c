/* What waits gives way to the limit on memory, and by default to a large load. */
#include "crowd.h"

#include "support/scratch.h"

#include <stdlib.h>
#include <string.h>

enum {
    KIB = 1024,
    MIB = 1024 * KIB,
    TREES = 20011,
    LINKED = 150000
};

static const tl_scratch no_scratch;

static void held_bytes_give_way_to_any_limit_that_the_rest_fits(void **state)
{
    rig *f = *state;
    crowd_write_trees_first(f, TREES, 7919);
    crowd roomy, tight;
    assert_ok(crowd_load(&roomy, f, (tl_load_options){0}), &f->error);
    assert_ok(crowd_load(&tight, f, (tl_load_options){.hold_budget = 1}), &f->error);
    uint64_t least = tight.stats.peak_memory + 64 * KIB;
    assert_at_most(least + MIB, roomy.stats.peak_memory);
    for (uint64_t limit = least; limit < roomy.stats.peak_memory; limit += 133333) {
        assert_ok(crowd_load(&tight, f, (tl_load_options){.limits = &(tl_limits){.memory = limit}}),
                  &f->error);
        assert_int_equal(tight.trace, roomy.trace);
        assert_at_most(tight.stats.peak_memory, limit);
        assert_at_most(1, tight.stats.spilled);
    }
}

static void the_limit_is_an_error_where_nothing_can_give_way(void **state)
{
    rig *f = *state;
    crowd_write_trees_first(f, TREES, 1);
    crowd all;
    tl_load_options options = {.limits = &(tl_limits){.memory = 4 * MIB}, .scratch = &no_scratch};
    assert_false(crowd_load(&all, f, options));
    assert_error(&f->error, TL_ERR_LIMIT, "tl_limits.memory");

    memory_scratch storage;
    options.scratch = memory_scratch_init(&storage);
    storage.capacity = 100 * KIB;
    assert_false(crowd_load(&all, f, options));
    memory_scratch_release(&storage);
    assert_error(&f->error, TL_ERR_IO, "to save memory", "scratch");

    options.scratch = &(tl_scratch){.write = storage.scratch.write};
    assert_false(crowd_load(&all, f, options));
    assert_error(&f->error, TL_ERR_USAGE, "both");
}

static void an_error_in_reading_back_blames_no_other_node(void **state)
{
    rig *f = *state;
    start_writing(f, NULL);
    for (uint64_t id = 1; id <= 50000; id++)
        crowd_put(f, 0, id, 50001, 0);
    crowd_put(f, 0, 50001, 0, 0);
    assert_ok(commit(f), &f->error);
    tl_stats stats;
    size_t failures = 0;
    for (uint64_t limit = 2 * MIB; limit < 4 * MIB; limit += 40 * KIB) {
        size_t before = f->counter.peak = f->counter.bytes;
        failures += !crowd_verify(
            f, (tl_load_options){.limits = &(tl_limits){.memory = limit}, .scratch = &no_scratch},
            &stats);
        assert_int_equal(f->error.node, f->error.id);
        assert_at_most(f->counter.peak - before, limit);
    }
    assert_at_most(10, failures);
}

static void a_large_load_spills_early_only_if_it_can(void **state)
{
    rig *f = *state;
    start_writing(f, NULL);
    for (int n = 0; n < 48 * 32; n++)
        crowd_put(f, 0, 0, 1, 32 * KIB);
    crowd_put(f, 0, 1, 0, 0);
    assert_ok(commit(f), &f->error);

    crowd all;
    assert_ok(crowd_load(&all, f, (tl_load_options){0}), &f->error);
    assert_at_most(all.stats.peak_memory, 33 * MIB);
    assert_ok(crowd_load(&all, f, (tl_load_options){.hold_budget = 64 * MIB}), &f->error);
    assert_int_equal(all.stats.spilled, 0);
    assert_ok(crowd_load(&all, f, (tl_load_options){.scratch = &no_scratch}), &f->error);

    memory_scratch storage;
    tl_load_options options = {.scratch = memory_scratch_init(&storage)};
    storage.capacity = MIB;
    assert_ok(crowd_load(&all, f, options), &f->error);
    memory_scratch_release(&storage);
    assert_true(storage.written == MIB && f->error.message[0] == '\0');
}

/* ---- Links ---- */

typedef struct Tag {
    uint64_t to;
} Tag;

typedef struct Item {
    uint64_t link;
    Tag *tags;
    uint32_t tag_count;
} Item;

typedef struct shelf {
    Item *items;
    size_t count;
} shelf;

static uint64_t target_of(uint64_t n)
{
    return (n % 50 + 1) * 0x9e3779b97f4a7c15U;
}

/* The fifty targets come last, but for those that are `missing`. */
static void write_links(rig *f, uint64_t missing)
{
    tl_writer *writer = start_writing(f, &(tl_write_options){.unchecked = true});
    uint32_t layout = bare_layout(writer, "Item");
    for (uint64_t n = 0; n < LINKED + 50 - missing; n++) {
        tl_out *out = tl_writer_begin_node(writer, layout, 0, n < LINKED ? 0 : target_of(n), NULL);
        tl_put_link(tl_put_key(out, "link"), target_of(n));
        tl_put_begin_list(tl_put_key(out, "tags"));
        for (uint64_t i = 0; i < n % 3; i++) {
            tl_put_begin_struct(out);
            tl_put_link(tl_put_key(out, "to"), target_of(n + i));
            tl_put_end(out);
        }
        tl_put_end(out);
        tl_writer_end_node(writer);
    }
    assert_ok(commit(f), &f->error);
}

static tl_object take_item(tl_call *call, void *user)
{
    (void)call;
    shelf *all = user;
    return tl_object_of(&all->items[all->count++]);
}

static bool load_links(rig *f, const tl_scratch *scratch)
{
    static const tl_field tag_fields[] = {TL_LINK(Tag, to, "Item", .as = TL_AS_ID)};
    static const tl_field fields[] = {TL_LINK(Item, link, "Item", .as = TL_AS_ID),
                                      TL_STRUCT_LIST(Item, tags, tag_count, tag_fields)};
    tl_registry *classes = tl_registry_create(NULL);
    tl_registry_add(classes, &(tl_class){TL_CLASS(Item, fields), .create = take_item});
    shelf all = {.items = calloc(LINKED + 50, sizeof(Item))};
    assert_non_null(all.items);
    tl_source source = rig_source(f);
    tl_loader *loader = tl_loader_open_source(
        &source, classes, &all,
        &(tl_load_options){.limits = &(tl_limits){.memory = 2 * MIB}, .scratch = scratch});
    tl_loader_step(loader, TL_NO_DEADLINE);
    bool loaded = tl_loader_close(loader, &f->error);
    for (size_t n = 0; n < all.count; n++) {
        assert_true(!loaded || all.items[n].link == target_of(n));
        for (size_t i = 0; loaded && i < n % 3; i++)
            assert_true(all.items[n].tags[i].to == target_of(n + i));
        free(all.items[n].tags);
    }
    free(all.items);
    tl_registry_destroy(classes);
    return loaded;
}

static void links_that_wait_give_way_too(void **state)
{
    rig *f = *state;
    write_links(f, 0);
    assert_ok(load_links(f, NULL), &f->error);
    assert_false(load_links(f, &no_scratch));
    assert_error(&f->error, TL_ERR_LIMIT, "tl_limits.memory");

    memory_scratch storage;
    assert_ok(load_links(f, memory_scratch_init(&storage)), &f->error);
    memory_scratch_release(&storage);
    assert_true(storage.written > MIB && storage.read == storage.written);
    for (size_t calls = storage.calls, turn = 1; turn <= calls; turn += calls / 7) {
        const tl_scratch *scratch = memory_scratch_init(&storage);
        storage.fail_at = turn;
        assert_false(load_links(f, scratch));
        memory_scratch_release(&storage);
        assert_error(&f->error, TL_ERR_IO, "scratch");
    }
}

static bool write_nowhere(void *user, uint64_t offset, const void *data, size_t size)
{
    (void)user, (void)offset, (void)data, (void)size;
    return true;
}

static bool read_ones(void *user, uint64_t offset, void *data, size_t size)
{
    (void)user, (void)offset;
    memset(data, 1, size);
    return true;
}

static void links_that_come_back_changed_are_not_filled(void **state)
{
    rig *f = *state;
    write_links(f, 0);
    assert_false(load_links(f, &(tl_scratch){.write = write_nowhere, .read = read_ones}));
    assert_error(&f->error, TL_ERR_IO, "other bytes");
}

static void verifying_keeps_one_record_for_each_target(void **state)
{
    rig *f = *state;
    tl_load_options options = {.limits = &(tl_limits){.memory = 2 * MIB}, .scratch = &no_scratch};
    tl_stats stats;
    write_links(f, 0);
    assert_ok(crowd_verify(f, options, &stats), &f->error);

    write_links(f, 1);
    assert_false(crowd_verify(f, options, &stats));
    assert_error(&f->error, TL_ERR_MISSING, "Item (node 50).link");
    assert_ok(crowd_verify(f, (tl_load_options){.lenient = true}, &stats), &f->error);
    assert_int_equal(stats.losses, 2 * LINKED / 50);
}

static bool discard_bytes(void *user, const void *data, size_t size)
{
    (void)user, (void)data, (void)size;
    return true;
}

/* The checks take memory on the jobs' side, and the large node on the writer's. */
static void a_writer_keeps_to_the_limit_with_its_jobs(void **state)
{
    rig *f = *state;
    static const char large[MIB];
    size_t committed = 0;
    for (size_t limit = 2 * MIB; limit < 12 * MIB; limit += MIB / 2) {
        counting_allocator counter;
        tl_write_options options = {.allocator = counting_allocator_init(&counter),
                                    .limits = &(tl_limits){.memory = limit},
                                    .background = limit % MIB == 0};
        tl_writer *writer = tl_writer_open_sink(&(tl_sink){.write = discard_bytes}, &options);
        uint32_t layout = tl_writer_add_layout(writer, &(tl_layout){.class_name = "A"});
        for (uint64_t id = 1; id <= LINKED; id++) {
            tl_out *out = tl_writer_begin_node(writer, layout, 0, id, NULL);
            if (id == LINKED)
                tl_put_bytes(tl_put_key(out, "b"), large, sizeof large);
            tl_writer_end_node(writer);
        }
        committed += tl_writer_commit(writer, &f->error);
        assert_true(f->error.status == TL_OK || f->error.status == TL_ERR_LIMIT);
        assert_at_most(counter.peak, limit);
    }
    assert_true(committed > 0 && committed < 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_writer_keeps_to_the_limit_with_its_jobs),
        TEST(held_bytes_give_way_to_any_limit_that_the_rest_fits),
        TEST(the_limit_is_an_error_where_nothing_can_give_way),
        TEST(an_error_in_reading_back_blames_no_other_node),
        TEST(a_large_load_spills_early_only_if_it_can),
        TEST(links_that_wait_give_way_too),
        TEST(links_that_come_back_changed_are_not_filled),
        TEST(verifying_keeps_one_record_for_each_target),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
