/* Random values of random classes load as they were saved, whatever the widths of their heads, and
 * whichever way they take through the reader and the loader. */
#include "classes/random_world.h"
#include "limits/insides.h"
#include "limits/rewrite.h"
#include "support/check.h"

#include <inttypes.h>
#include <string.h>

enum {
    SEEDS = TREELINE_SMALL ? 10 : 100
};

typedef struct trial {
    uint64_t first_seed;
    bool needs_later;
    bool changed;
    bool keeps;
    bool without_stencils;
    tl_load_options options;
} trial;

typedef struct tally {
    uint64_t holds;
    size_t with_stencil;
    size_t without_stencil;
} tally;

static const tl_limits little_memory = {.memory = BALLAST_MEMORY};

static tl_reader *open_reader(tl_buffer file, const tl_limits *limits)
{
    return tl_reader_open_source(&(tl_source){.data = file.data, .size = file.size},
                                 &(tl_read_options){.limits = limits});
}

static void count_stencils(tl_buffer file, const tl_limits *limits, tally *seen)
{
    tl_reader *reader = open_reader(file, limits);
    for (const tl_node *node; tl_reader_next(reader, &node);)
        if (node->id != 0)
            ++*(has_stencil(node) ? &seen->with_stencil : &seen->without_stencil);
    tl_error error;
    assert_ok(tl_reader_close(reader, &error), &error);
}

static void try_seed(trial how, uint64_t seed, tally *seen)
{
    /* Every other seed loads by table alone, since only tables are bound to stencils. */
    static const described loading[] = {BY_TABLE,     BY_VISIT, BY_TABLE,
                                        OWN_BY_VISIT, BY_TABLE, BASE_BY_VISIT};
    release *first = release_create(seed);
    release *later = release_change(first, seed);
    const release *current = how.changed ? later : first;
    world *saved = world_generate(first, seed, how.needs_later);
    tl_registry *savers = world_registry(first, seed % 5 < 4 ? seed % 5 : BY_TABLE);
    tl_registry *loaders = world_registry(current, loading[seed % TL_COUNT(loading)]);
    tl_buffer file = world_save(saved, savers, how.without_stencils);

    for (widths style = WIDTHS_AS_SAVED; style < WIDTHS_COUNT; style++) {
        tl_buffer rewritten = rewrite_save(file, style, seed);
        tl_error error;
        how.options.kept = how.keeps ? tl_kept_create(NULL) : NULL;
        world *loaded = world_load(current, loaders, rewritten, how.options, &error);
        const char *fault = loaded ? world_difference(loaded, saved) : error.message;
        if (fault || !loaded) {
            fail_msg("seed %" PRIu64 ", widths %d: %s", seed, (int)style, fault);
            return;
        }
        assert_true(!how.keeps || tl_kept_count(how.options.kept) == 0);
        seen->holds += loaded->holds;
        if (style == WIDTHS_AS_SAVED || how.without_stencils)
            count_stencils(rewritten, how.options.limits, seen);
        tl_kept_destroy(how.options.kept);
        world_destroy(loaded);
        tl_buffer_release(&rewritten);
    }
    tl_buffer_release(&file);
    tl_registry_destroy(loaders);
    tl_registry_destroy(savers);
    world_destroy(saved);
    release_destroy(later);
    release_destroy(first);
}

static void assert_every_width_loads(trial how)
{
    tally seen = {0};
    if (how.without_stencils)
        how.options.limits = &little_memory;
    if (how.keeps)
        how.options.unknown_fields = TL_UNKNOWN_KEEP;
    for (uint64_t seed = how.first_seed; seed < how.first_seed + SEEDS; seed++)
        try_seed(how, seed, &seen);
    assert_int_equal(seen.holds > 0, how.needs_later);
    assert_int_equal(how.without_stencils ? seen.with_stencil : seen.without_stencil, 0);
    assert_true(seen.with_stencil + seen.without_stencil > 0);
}

static void values_load_alike_at_every_width(void **state)
{
    (void)state;
    assert_every_width_loads((trial){.first_seed = 1000});
}

static void values_load_alike_with_a_worker(void **state)
{
    (void)state;
    assert_every_width_loads((trial){2000, .needs_later = true, .options.jobs = &(tl_jobs){0}});
}

static void values_load_alike_after_their_subtree_was_held(void **state)
{
    (void)state;
    assert_every_width_loads((trial){3000, .needs_later = true});
}

static void values_load_alike_when_unknown_data_would_be_kept(void **state)
{
    (void)state;
    assert_every_width_loads((trial){4000, .changed = true, .keeps = true});
}

static void values_load_alike_without_stencils(void **state)
{
    (void)state;
    assert_every_width_loads(
        (trial){5000, .needs_later = true, .changed = true, .without_stencils = true});
}

static void values_load_alike_into_changed_classes(void **state)
{
    (void)state;
    assert_every_width_loads((trial){6000, .changed = true});
    assert_every_width_loads((trial){7000, .needs_later = true, .changed = true,
                                     .options.unknown_fields = TL_UNKNOWN_SKIP});
}

static void assert_same_bytes(const void *a, size_t a_size, const void *b, size_t b_size)
{
    assert_int_equal(a_size, b_size);
    assert_memory_equal(a, b, a_size);
}

static void assert_same_value(tl_value a, tl_value b)
{
    assert_int_equal(a.type, b.type);
    if (a.type == TL_TYPE_LIST || a.type == TL_TYPE_STRUCT) {
        assert_int_equal(tl_value_count(a), tl_value_count(b));
        tl_items first = tl_value_items(a);
        tl_items second = tl_value_items(b);
        while (tl_items_next(&first, &a) && tl_items_next(&second, &b))
            assert_same_value(a, b);
    } else if (a.type == TL_TYPE_NAME) {
        assert_string_equal(tl_value_text(a).data, tl_value_text(b).data);
    } else if (a.type >= TL_TYPE_LINK && a.type <= TL_TYPE_WEAK_NEED) {
        assert_int_equal(tl_value_id(a), tl_value_id(b));
    } else {
        assert_same_bytes(tl_value_cbor(a).data, tl_value_cbor(a).size, tl_value_cbor(b).data,
                          tl_value_cbor(b).size);
    }
}

static void assert_same_nodes(tl_buffer first_file, tl_buffer second_file)
{
    tl_reader *first = open_reader(first_file, NULL);
    tl_reader *second = open_reader(second_file, NULL);
    const tl_node *a;
    const tl_node *b;
    while (tl_reader_next(first, &a)) {
        assert_true(tl_reader_next(second, &b));
        assert_true(a->id == b->id && a->depth == b->depth);
        assert_int_equal(a->layout->field_count, b->layout->field_count);
        for (size_t i = 0; i < a->layout->field_count; i++) {
            assert_string_equal(a->layout->fields[i].name, b->layout->fields[i].name);
            assert_int_equal(a->layout->fields[i].type, b->layout->fields[i].type);
            assert_same_value(tl_node_field(a, i), tl_node_field(b, i));
        }
    }
    assert_false(tl_reader_next(second, &b));
    assert_true(tl_reader_close(first, NULL) && tl_reader_close(second, NULL));
}

/* At the shortest widths, only the numbers of names can differ. */
static tl_buffer save_shortest(world *game, described how)
{
    tl_registry *registry = world_registry(game->classes, how);
    tl_buffer file = world_save(game, registry, false);
    tl_buffer shortest = rewrite_save(file, WIDTHS_SHORTEST, 0);
    tl_buffer_release(&file);
    tl_registry_destroy(registry);
    return shortest;
}

static void a_table_and_visit_save_the_same_values(void **state)
{
    (void)state;
    for (uint64_t seed = 8000; seed < 8000 + SEEDS; seed++) {
        release *classes = release_create(seed);
        world *game = world_generate(classes, seed, seed % 2);
        tl_buffer by_table = save_shortest(game, BY_TABLE);
        tl_buffer by_visit = save_shortest(game, BY_VISIT);
        assert_same_nodes(by_table, by_visit);
        tl_buffer_release(&by_table);
        tl_buffer_release(&by_visit);
        world_destroy(game);
        release_destroy(classes);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_load_alike_at_every_width),
        cmocka_unit_test(values_load_alike_with_a_worker),
        cmocka_unit_test(values_load_alike_after_their_subtree_was_held),
        cmocka_unit_test(values_load_alike_when_unknown_data_would_be_kept),
        cmocka_unit_test(values_load_alike_without_stencils),
        cmocka_unit_test(values_load_alike_into_changed_classes),
        cmocka_unit_test(a_table_and_visit_save_the_same_values),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
