/* A system that gives no threads, as a browser may be. */
#include "support/check.h"

#include <treeline.h>

#include <errno.h>
#include <pthread.h>

static int refusals;

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                   void *argument)
{
    (void)thread, (void)attributes, (void)run, (void)argument;
    refusals++;
    return EAGAIN;
}

enum {
    CRATES = 100000
};

typedef struct Crate {
    uint64_t weight;
} Crate;

static Crate crates[CRATES];
static Crate *roots[CRATES];

static void add(tl_saver *saver, void *in_steps)
{
    (in_steps ? tl_saver_begin_trees : tl_saver_add_trees)(saver, "Crate", (const void *)roots,
                                                           CRATES);
}

static void polls_alone_bring_an_autosave_to_its_end(void **state)
{
    (void)state;
    static const tl_field fields[] = {TL_FIELD(Crate, weight)};
    tl_registry *classes = tl_registry_create(NULL);
    tl_registry_add(classes, &(tl_class){TL_CLASS(Crate, fields)});
    for (size_t i = 0; i < CRATES; i++)
        (roots[i] = &crates[i])->weight = i;
    tl_autosave *autosave = tl_autosave_create(NULL);
    tl_buffer files[2] = {{0}};
    tl_error error;
    for (int i = 0; i < 2; i++) {
        tl_status status = tl_autosave_start_sink(autosave, &(tl_sink){.buffer = &files[i]},
                                                  classes, i ? &i : NULL, NULL, add);
        while (status == TL_MORE)
            status = tl_autosave_poll(autosave, &error);
        assert_ok(status == TL_OK, &error);
    }
    assert_int_equal(refusals, 2);
    assert_true(files[0].size > CRATES && files[0].size == files[1].size);
    assert_memory_equal(files[0].data, files[1].data, files[0].size);
    tl_buffer_release(&files[0]);
    tl_buffer_release(&files[1]);
    tl_autosave_destroy(autosave, NULL);
    tl_registry_destroy(classes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(polls_alone_bring_an_autosave_to_its_end)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
