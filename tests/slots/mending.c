/* Salvage of random forests whose bytes are sound, and whose references have faults of any kind. */
#include "support/check.h"
#include "support/forest.h"

#include <treeline/slots.h>

enum {
    FORESTS = 300
};

static tl_salvage_report salvage_over(tl_buffer *file, const forest *trees)
{
    tl_buffer damaged = *file;
    tl_salvage_report report;
    tl_error error;
    bool salvaged = tl_salvage_source(&(tl_source){.data = damaged.data, .size = damaged.size},
                                      &(tl_sink){.buffer = file}, NULL, &report, &error);
    FOREST_REQUIRE(trees, salvaged, "%s", error.message);
    tl_buffer_release(&damaged);
    return report;
}

static bool verifies(tl_buffer file)
{
    tl_source source = {.data = file.data, .size = file.size};
    tl_loader *loader = tl_loader_open_source(&source, NULL, NULL, NULL);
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
        tl_salvage_report report = salvage_over(&file, &trees);
        FOREST_REQUIRE(&trees, verifies(file), "the output does not verify");
        FOREST_REQUIRE(&trees, (report.losses == 0) == was_sound, "the losses are wrong");
        assert_int_equal(report.nodes + report.nodes_lost, trees.count);
        mended += !was_sound;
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
