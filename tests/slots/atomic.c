/* Saving to a path when nothing fails but the saver itself. */
#define _DEFAULT_SOURCE
#include "saves.h"

#include "support/check.h"
#include "support/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    SEVERAL_CHUNKS = 5000 /* Trees: enough that the file is begun before the commit. */
};

static void unfinished_save_leaves_the_old_one(void **state)
{
    const char *path = temp_path(*state, "town.tl");
    must_save(path, 1, 0);
    tl_writer *writer = tl_writer_open(path, &(tl_write_options){.backups = 2});
    add_trees(writer, 2, SEVERAL_CHUNKS);
    assert_int_equal(temp_folder_count(*state), 2);
    assert_int_equal(generation_of(path), 1);
    tl_writer_abort(writer);
    assert_int_equal(generation_of(path), 1);
    assert_int_equal(temp_folder_count(*state), 1);
}

static void save_that_could_not_load_replaces_nothing(void **state)
{
    const char *path = temp_path(*state, "town.tl");
    must_save(path, 1, 2);
    must_save(path, 2, 2);
    tl_writer *writer = tl_writer_open(path, &(tl_write_options){.backups = 2});
    add_trees(writer, 3, SEVERAL_CHUNKS);
    add_trees(writer, 3, 1);
    tl_error error;
    assert_false(tl_writer_commit(writer, &error));
    assert_status(error.status, TL_ERR_DUPLICATE);
    assert_int_equal(generation_of(path), 2);
    assert_int_equal(generation_of_backup(path, 1), 1);
    assert_int_equal(temp_folder_count(*state), 3);
}

static void backups_are_the_latest_saves_newest_first(void **state)
{
    const char *path = temp_path(*state, "town.tl");
    for (uint64_t generation = 1; generation <= 6; generation++) {
        must_save(path, generation, 3);
        for (uint32_t number = 1; number <= 3 && number < generation; number++)
            assert_int_equal(generation_of_backup(path, number), generation - number);
        assert_int_equal(temp_folder_count(*state),
                         (generation < 4 ? generation : 4) + (generation > 1));
    }
}

static void gap_among_backups_is_filled_before_any_is_dropped(void **state)
{
    const char *path = temp_path(*state, "town.tl");
    for (uint64_t generation = 1; generation <= 4; generation++)
        must_save(path, generation, 3);
    assert_int_equal(remove(temp_path(*state, "town.tl.2")), 0);
    must_save(path, 5, 3);
    assert_int_equal(generation_of_backup(path, 1), 4);
    assert_int_equal(generation_of_backup(path, 2), 3);
    assert_int_equal(generation_of_backup(path, 3), 1);
}

static mode_t mode_of(const char *path)
{
    struct stat status;
    assert_int_equal(lstat(path, &status), 0);
    return status.st_mode;
}

static void permissions_are_kept(void **state)
{
    const char *path = temp_path(*state, "town.tl");
    mode_t mask = umask(027);
    must_save(path, 1, 0);
    assert_int_equal(mode_of(path) & 0777, 0640);
    static const mode_t modes[] = {0600, 0666, 0444};
    for (size_t i = 0; i < TL_COUNT(modes); i++) {
        assert_int_equal(chmod(path, modes[i]), 0);
        must_save(path, 2 + i, 1);
        assert_int_equal(mode_of(path) & 0777, modes[i]);
        assert_int_equal(mode_of(temp_path(*state, "town.tl.1")) & 0777, modes[i]);
    }
    umask(mask);
}

static void links_are_followed_even_to_a_file_yet_to_come(void **state)
{
    const char *link = temp_path(*state, "town.tl");
    const char *target = temp_path(*state, "cloud/real.tl");
    assert_int_equal(mkdir(temp_path(*state, "cloud"), 0700), 0);
    assert_int_equal(symlink(temp_path(*state, "cloud/step"), link), 0);
    assert_int_equal(symlink("real.tl", temp_path(*state, "cloud/step")), 0);
    must_save(link, 1, 1);
    must_save(link, 2, 1);
    assert_true(S_ISLNK(mode_of(link)));
    assert_int_equal(generation_of(target), 2);
    assert_int_equal(generation_of_backup(target, 1), 1);
    assert_int_equal(temp_folder_count(*state), 2);
}

static void pipe_is_written_directly(void **state)
{
    const char *path = temp_path(*state, "pipe");
    assert_int_equal(mkfifo(path, 0600), 0);
    int reader = open(path, O_RDONLY | O_NONBLOCK);
    tl_error error;
    tl_write_options options = {.backups = 1, .read_back = true};
    assert_ok(save_generation(path, 7, 3, &options, &error), &error);
    assert_true(S_ISFIFO(mode_of(path)));
    assert_int_equal(temp_folder_count(*state), 1);

    char bytes[4096];
    ssize_t size = read(reader, bytes, sizeof bytes);
    close(reader);
    assert_true(size > 0);
    write_file(temp_path(*state, "copy.tl"), bytes, (size_t)size);
    assert_int_equal(generation_of(temp_path(*state, "copy.tl")), 7);
}

static bool write_unless_told(void *user, const void *data, size_t size)
{
    (void)data;
    (void)size;
    return !user;
}

static bool answer_commit(void *user, const char *temporary, const char *path)
{
    (void)user;
    assert_null(temporary);
    assert_null(path);
    return mock();
}

static void callback_sink_commits_only_after_its_last_byte(void **state)
{
    tl_error error;
    for (int accepted = 0; accepted <= 1; accepted++) {
        tl_writer *writer = tl_writer_open_sink(
            &(tl_sink){.write = write_unless_told, .commit = answer_commit}, NULL);
        add_trees(writer, 1, 1);
        will_return(answer_commit, accepted);
        assert_int_equal(tl_writer_commit(writer, &error), accepted);
    }
    tl_sink failing = {.write = write_unless_told, .commit = answer_commit, .user = state};
    assert_false(tl_writer_commit(tl_writer_open_sink(&failing, NULL), &error));
    assert_error(&error, TL_ERR_IO, "cannot write");
}

static void name_of_the_greatest_length_can_be_saved(void **state)
{
    char name[256] = {0};
    memset(name, 'n', 255);
    must_save(temp_path(*state, name), 1, 0);
    must_save(temp_path(*state, name), 2, 0);
    assert_int_equal(generation_of(temp_path(*state, name)), 2);
}

static void bad_path_is_an_error_that_names_it(void **state)
{
    tl_error error;
    assert_false(save_generation(temp_path(*state, "none/town.tl"), 1, 1, NULL, &error));
    assert_error(&error, TL_ERR_IO, "none/town.tl", strerror(ENOENT));
    assert_int_equal(error.system_error, ENOENT);

    assert_false(save_generation(temp_path(*state, NULL), 1, 1, NULL, &error));
    assert_error(&error, TL_ERR_IO, "it is a folder");

    assert_int_equal(symlink("loop", temp_path(*state, "loop")), 0);
    assert_false(save_generation(temp_path(*state, "loop"), 1, 1, NULL, &error));
    assert_int_equal(error.system_error, ELOOP);

    assert_false(save_generation("", 1, 1, NULL, &error));
    assert_error(&error, TL_ERR_USAGE, "empty");
}

static void cleaning_spares_a_live_saver_and_the_players_files(void **state)
{
    const char *path = temp_path(*state, "town.tl");
    const char *leftover = temp_path(*state, ".treeline-1f-2e.tmp");
    const char *notes = temp_path(*state, ".treeline-notes.tmp");
    tl_writer *slow = tl_writer_open(path, NULL);
    add_trees(slow, 2, SEVERAL_CHUNKS);
    write_file(leftover, "half", 4);
    write_file(notes, "mine", 4);

    must_save(path, 1, 0);
    assert_false(file_exists(leftover));
    assert_true(file_exists(notes));
    tl_error error;
    assert_ok(tl_writer_commit(slow, &error), &error);
    assert_int_equal(generation_of(path), 2);
    assert_int_equal(temp_folder_count(*state), 2);
}

/* As a platform without rename must: over the old bytes. */
static bool commit_by_copying(void *allowed, const char *temporary, const char *path)
{
    if (!*(bool *)allowed)
        return false;
    size_t size;
    void *bytes = read_file(temporary, &size);
    write_file(path, bytes, size);
    free(bytes);
    return true;
}

static bool save_through_hook(const char *path, uint64_t generation, bool allowed, tl_error *error)
{
    tl_sink sink = {.path = path, .commit = commit_by_copying, .user = &allowed};
    tl_writer *writer = tl_writer_open_sink(&sink, &(tl_write_options){.backups = 2});
    add_trees(writer, generation, 10);
    return tl_writer_commit(writer, error);
}

static void commit_hook_takes_the_place_of_the_rename(void **state)
{
    const char *path = temp_path(*state, "town.tl");
    tl_error error;
    assert_ok(save_through_hook(path, 1, true, &error), &error);
    assert_ok(save_through_hook(path, 2, true, &error), &error);
    assert_false(save_through_hook(path, 3, false, &error));
    assert_error(&error, TL_ERR_IO, "commit hook", "town.tl");
    assert_int_equal(generation_of(path), 2);
    assert_int_equal(generation_of_backup(path, 1), 1);
    assert_int_equal(temp_folder_count(*state), 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(unfinished_save_leaves_the_old_one),
        FOLDER_TEST(save_that_could_not_load_replaces_nothing),
        FOLDER_TEST(backups_are_the_latest_saves_newest_first),
        FOLDER_TEST(gap_among_backups_is_filled_before_any_is_dropped),
        FOLDER_TEST(permissions_are_kept),
        FOLDER_TEST(links_are_followed_even_to_a_file_yet_to_come),
        FOLDER_TEST(pipe_is_written_directly),
        FOLDER_TEST(callback_sink_commits_only_after_its_last_byte),
        FOLDER_TEST(name_of_the_greatest_length_can_be_saved),
        FOLDER_TEST(bad_path_is_an_error_that_names_it),
        FOLDER_TEST(cleaning_spares_a_live_saver_and_the_players_files),
        FOLDER_TEST(commit_hook_takes_the_place_of_the_rename),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
