/* Savers that share a path, and savers that are killed. */
#define _DEFAULT_SOURCE
#include "saves.h"

#include "support/check.h"
#include "support/files.h"
#include "support/random.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    RIVALS = 3,
    ROUNDS = 15,
    BACKUPS = RIVALS * ROUNDS,
    KILLS = 60
};

typedef struct rival {
    const char *path;
    uint64_t first_generation;
    atomic_bool done;
    bool failed;
} rival;

static void *save_rounds(void *argument)
{
    rival *self = argument;
    tl_write_options options = {.backups = BACKUPS};
    for (uint64_t round = 0; round < ROUNDS; round++)
        self->failed |=
            !save_generation(self->path, self->first_generation + round, 600, &options, NULL);
    self->done = true;
    return NULL;
}

/* With room for all of them, every save is either the latest or a backup, in its saver's order. */
static void check_nothing_was_lost(temp_folder *folder, const char *path)
{
    uint64_t left[RIVALS] = {ROUNDS, ROUNDS, ROUNDS};
    for (uint32_t age = 0; age < BACKUPS; age++) {
        uint64_t generation = age ? generation_of_backup(path, age) : generation_of(path);
        uint64_t saver = generation / 100 - 1;
        assert_true(saver < RIVALS);
        assert_int_equal(generation % 100, --left[saver]);
    }
    assert_int_equal(generation_of_backup(path, BACKUPS), 1);
    assert_int_equal(temp_folder_count(folder), BACKUPS + 2);
}

static void threads_that_share_a_path_lose_nothing(void **state)
{
    const char *path = temp_path(*state, "town.tl");
    must_save(path, 1, 0);
    rival rivals[RIVALS] = {{0}};
    pthread_t threads[RIVALS];
    for (size_t i = 0; i < RIVALS; i++) {
        rivals[i].path = path;
        rivals[i].first_generation = 100 * (i + 1);
        assert_int_equal(pthread_create(&threads[i], NULL, save_rounds, &rivals[i]), 0);
    }
    bool always_whole = true;
    for (size_t i = 0; i < RIVALS; i++) {
        while (!rivals[i].done)
            always_whole &= generation_of(path) != 0;
        pthread_join(threads[i], NULL);
    }
    assert_true(always_whole);
    for (size_t i = 0; i < RIVALS; i++)
        assert_false(rivals[i].failed);
    check_nothing_was_lost(*state, path);
}

static void processes_that_share_a_path_lose_nothing(void **state)
{
    const char *path = temp_path(*state, "town.tl");
    must_save(path, 1, 0);
    pid_t children[RIVALS];
    for (size_t i = 0; i < RIVALS; i++) {
        children[i] = fork();
        assert_true(children[i] >= 0);
        if (children[i] == 0) {
            rival self = {.path = path, .first_generation = 100 * (i + 1)};
            save_rounds(&self);
            _exit(self.failed);
        }
    }
    for (size_t i = 0; i < RIVALS; i++) {
        int status;
        assert_int_equal(waitpid(children[i], &status, 0), children[i]);
        assert_int_equal(status, 0);
    }
    check_nothing_was_lost(*state, path);
}

/* Writes a byte to `progress` when it starts, and after each commit. */
static void save_until_killed(const char *path, uint64_t generation, int progress)
{
    tl_write_options options = {.backups = 2};
    while (write(progress, "", 1) == 1 && save_generation(path, ++generation, 2000, &options, NULL))
        continue;
    _exit(1);
}

/* Returns how many saves the child is known to have committed. */
static uint64_t kill_a_saver(const char *path, uint64_t generation, rng *random)
{
    int progress[2];
    assert_int_equal(pipe(progress), 0);
    pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0) {
        close(progress[0]);
        save_until_killed(path, generation, progress[1]);
    }
    close(progress[1]);
    char byte;
    uint64_t bytes = 0;
    for (uint64_t awaited = rng_between(random, 1, 2); bytes < awaited; bytes++)
        assert_int_equal(read(progress[0], &byte, 1), 1);
    usleep((useconds_t)rng_below(random, 8000));
    assert_int_equal(kill(child, SIGKILL), 0);
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFSIGNALED(status));
    while (read(progress[0], &byte, 1) == 1)
        bytes++;
    close(progress[0]);
    return bytes - 1;
}

static void kill_at_a_random_moment_leaves_the_old_save_or_the_new(void **state)
{
    const char *path = temp_path(*state, "town.tl");
    uint64_t generation = 0;
    while (generation < 3)
        must_save(path, ++generation, 2);
    rng random = rng_from_seed(5);
    size_t with_leftovers = 0;
    for (int i = 0; i < KILLS; i++) {
        uint64_t committed = generation + kill_a_saver(path, generation, &random);
        generation = generation_of(path);
        assert_true(generation == committed || generation == committed + 1);

        tl_listing *listing = tl_listing_open(temp_path(*state, NULL), NULL);
        assert_int_equal(tl_listing_count(listing), 1);
        assert_true(tl_listing_close(listing, NULL));
        with_leftovers += temp_folder_count(*state) > 4;
    }
    assert_true(with_leftovers > 0);
    must_save(path, ++generation, 2);
    assert_int_equal(temp_folder_count(*state), 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(processes_that_share_a_path_lose_nothing),
        FOLDER_TEST(kill_at_a_random_moment_leaves_the_old_save_or_the_new),
        FOLDER_TEST(threads_that_share_a_path_lose_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
