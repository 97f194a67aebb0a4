#define _DEFAULT_SOURCE
#include "saves.h"

#include "support/allocator.h"
#include "support/check.h"
#include "support/files.h"

#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

enum {
    CRATES = 50000 /* Far more chunks than a queue that waits would hold. */
};

typedef struct Crate {
    uint64_t generation;
} Crate;

typedef struct game {
    tl_registry *classes;
    Crate crate;
    size_t crates;
    size_t pauses;
    atomic_bool disk_is_stuck;
} game;

static void open_game(game *world, size_t crates)
{
    static const tl_field fields[] = {TL_FIELD(Crate, generation)};
    *world = (game){.classes = tl_registry_create(NULL), .crate = {1}, .crates = crates};
    assert_true(tl_registry_add(world->classes, &(tl_class){TL_CLASS(Crate, fields)}));
}

static void add_crates(tl_saver *saver, void *user)
{
    game *world = user;
    world->pauses++;
    for (size_t i = 0; i < world->crates; i++)
        tl_saver_add_tree(saver, "Crate", &world->crate);
}

static tl_status start(tl_autosave *autosave, const char *path, game *world,
                       const tl_save_options *options)
{
    return tl_autosave_start(autosave, path, world->classes, world, options, add_crates);
}

static void wait_for_disk(game *world)
{
    while (world->disk_is_stuck)
        usleep(200);
}

static bool rename_slowly(void *world, const char *temporary, const char *path)
{
    wait_for_disk(world);
    return rename(temporary, path) == 0;
}

static bool write_slowly(void *world, const void *data, size_t size)
{
    (void)data;
    (void)size;
    wait_for_disk(world);
    return true;
}

static void game_goes_on_before_a_byte_is_written(void **state)
{
    (void)state;
    game world;
    open_game(&world, CRATES * 10);
    world.disk_is_stuck = true;
    tl_autosave *autosave = tl_autosave_create(NULL);
    tl_sink sink = {.write = write_slowly, .user = &world};
    assert_status(tl_autosave_start_sink(autosave, &sink, world.classes, &world, NULL, add_crates),
                  TL_MORE);
    assert_status(tl_autosave_poll(autosave, NULL), TL_MORE);
    world.disk_is_stuck = false;
    tl_error error;
    while (tl_autosave_poll(autosave, &error) == TL_MORE)
        usleep(200);
    assert_ok(error.status == TL_OK, &error);
    assert_true(tl_autosave_destroy(autosave, NULL));
    tl_registry_destroy(world.classes);
}

static void second_save_is_refused_and_the_first_keeps_its_moment(void **state)
{
    const char *path = temp_path(*state, "auto.tl");
    game world;
    open_game(&world, CRATES);
    world.disk_is_stuck = true;
    tl_autosave *autosave = tl_autosave_create(NULL);
    assert_status(tl_autosave_poll(autosave, NULL), TL_OK);
    tl_sink sink = {.path = path, .commit = rename_slowly, .user = &world};
    assert_status(tl_autosave_start_sink(autosave, &sink, world.classes, &world, NULL, add_crates),
                  TL_MORE);
    world.crate.generation = 2;
    assert_status(start(autosave, path, &world, NULL), TL_ERR_BUSY);
    assert_int_equal(world.pauses, 1);
    assert_status(tl_autosave_poll(autosave, NULL), TL_MORE);

    world.disk_is_stuck = false;
    tl_error error;
    assert_ok(tl_autosave_wait(autosave, &error), &error);
    assert_int_equal(generation_of(path), 1);
    assert_true(start(autosave, path, &world, NULL) >= TL_OK);
    assert_ok(tl_autosave_destroy(autosave, &error), &error);
    assert_int_equal(generation_of(path), 2);
    tl_registry_destroy(world.classes);
}

static void save_ends_without_being_polled(void **state)
{
    const char *path = temp_path(*state, "auto.tl");
    game world;
    open_game(&world, CRATES);
    tl_autosave *autosave = tl_autosave_create(NULL);
    assert_true(start(autosave, path, &world, NULL) >= TL_OK);
    for (int waited = 0; waited < 30000 && !file_exists(path); waited++)
        usleep(1000);
    assert_int_equal(generation_of(path), 1);
    assert_true(tl_autosave_destroy(autosave, NULL));
    tl_registry_destroy(world.classes);
}

static void failure_is_told_until_the_next_save_starts(void **state)
{
    game world;
    open_game(&world, 1);
    tl_autosave *autosave = tl_autosave_create(NULL);
    (void)start(autosave, temp_path(*state, "none/auto.tl"), &world, NULL);
    assert_false(tl_autosave_wait(autosave, NULL));
    tl_error error;
    assert_status(tl_autosave_poll(autosave, &error), TL_ERR_IO);
    assert_error(&error, TL_ERR_IO, "none/auto.tl");
    assert_true(start(autosave, temp_path(*state, "auto.tl"), &world, NULL) >= TL_OK);
    assert_ok(tl_autosave_destroy(autosave, &error), &error);
    tl_registry_destroy(world.classes);
}

static void refused_allocation_is_the_outcome(void **state)
{
    const char *path = temp_path(*state, "auto.tl");
    game world;
    open_game(&world, 10);
    counting_allocator counter;
    size_t at = 0;
    do {
        tl_save_options options = {.allocator = counting_allocator_init(&counter)};
        counter.fail_at = ++at;
        tl_autosave *autosave = tl_autosave_create(options.allocator);
        (void)start(autosave, path, &world, &options);
        tl_error error;
        bool saved = tl_autosave_destroy(autosave, &error);
        assert_status(error.status, counter.failures ? TL_ERR_MEMORY : TL_OK);
        assert_int_equal(temp_folder_count(*state), saved);
        assert_no_leak(&counter);
    } while (counter.failures > 0);
    tl_registry_destroy(world.classes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(game_goes_on_before_a_byte_is_written),
        FOLDER_TEST(second_save_is_refused_and_the_first_keeps_its_moment),
        FOLDER_TEST(save_ends_without_being_polled),
        FOLDER_TEST(failure_is_told_until_the_next_save_starts),
        FOLDER_TEST(refused_allocation_is_the_outcome),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
