/* Salvage of random forests whose bytes are sound, and whose references have faults of any kind. */
#include "support/check.h"
#include "support/forest.h"

#include <treeline/slots.h>

enum {
    FORESTS = 300
};

typedef struct survivors {
    const forest *trees;
    size_t roots;
} survivors;

static void count_loss(void *user, tl_loss loss, const tl_error *cause)
{
    survivors *left = user;
    left->roots -= loss == TL_LOSS_SUBTREE && left->trees->nodes[cause->node - 1].parent == NONE;
}

/* The roots that a lenient load can create. */
static size_t loadable_roots(tl_buffer file, const forest *trees)
{
    survivors left = {trees, 0};
    for (uint32_t n = 0; n < trees->count; n++)
        left.roots += trees->nodes[n].parent == NONE;
    tl_loader *loader = tl_loader_open_source(
        &(tl_source){.data = file.data, .size = file.size}, NULL, &left,
        &(tl_load_options){.lenient = true, .on_loss = count_loss, .verify_only = true});
    tl_loader_step(loader, TL_NO_DEADLINE);
    assert_true(tl_loader_close(loader, NULL));
    return left.roots;
}

/* False, with the file as it was, if no tree can be had from it. */
static bool salvage_over(tl_buffer *file, const forest *trees, tl_salvage_report *report)
{
    tl_buffer damaged = *file;
    tl_error error;
    if (!tl_salvage_source(&(tl_source){.data = damaged.data, .size = damaged.size},
                           &(tl_sink){.buffer = file}, NULL, report, &error)) {
        FOREST_REQUIRE(trees, error.status == TL_ERR_DAMAGED && loadable_roots(*file, trees) == 0,
                       "%s", error.message);
        return false;
    }
    tl_buffer_release(&damaged);
    return true;
}

static bool verifies(tl_buffer file)
{
    tl_source source = {.data = file.data, .size = file.size};
    tl_loader *loader =
        tl_loader_open_source(&source, NULL, NULL, &(tl_load_options){.verify_only = true});
    tl_loader_step(loader, TL_NO_DEADLINE);
    return tl_loader_close(loader, NULL);
}

static void salvage_loses_something_exactly_when_the_file_does_not_verify(void **state)
{
    (void)state;
    size_t mended = 0;
    for (uint64_t seed = 1; seed <= FORESTS; seed++) {
        rng random = rng_from_seed(seed);
        forest trees = forest_generate(&random, 40);
        tl_buffer file;
        tl_error error;
        assert_ok(forest_write(&trees, &(tl_write_options){.unchecked = true}, &file, &error),
                  &error);
        bool was_sound = verifies(file);
        tl_salvage_report report;
        if (salvage_over(&file, &trees, &report)) {
            FOREST_REQUIRE(&trees, verifies(file), "the output does not verify");
            FOREST_REQUIRE(&trees, (report.losses == 0) == was_sound, "the losses are wrong");
            assert_int_equal(report.nodes + report.nodes_lost, trees.count);
            mended += !was_sound;
        }
        tl_buffer_release(&file);
        forest_destroy(&trees);
    }
    assert_true(mended > FORESTS / 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(salvage_loses_something_exactly_when_the_file_does_not_verify),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
