/* Backups are the files that were recorded as such. Others of like names are left alone. */
#include "saves.h"

#include "support/check.h"
#include "support/files.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static void backups_step_around_saves_of_like_names(void **state)
{
    const char *path = temp_path(*state, "Chapter 1");
    must_save(temp_path(*state, "Chapter 1.1"), 11, 0);
    must_save(temp_path(*state, "Chapter 1.4"), 14, 0);
    assert_int_equal(mkdir(temp_path(*state, "Chapter 1.3"), 0700), 0);
    for (uint64_t generation = 1; generation <= 5; generation++)
        must_save(path, generation, 2);
    const uint64_t expected[] = {11, 4, 0, 14, 3, 0};
    for (uint32_t number = 1; number <= TL_COUNT(expected); number++)
        assert_int_equal(generation_of_backup(path, number), expected[number - 1]);

    assert_true(tl_remove_save(path, NULL));
    assert_int_equal(temp_folder_count(*state), 3);
    assert_int_equal(generation_of_backup(path, 1), 11);
    assert_int_equal(generation_of_backup(path, 4), 14);
}

static void recorded_backups_are_offered_before_the_others(void **state)
{
    const char *path = temp_path(*state, "town");
    must_save(temp_path(*state, "town.1"), 1, 0);
    must_save(path, 2, 1);
    must_save(path, 3, 1);
    damage_file(path);
    tl_good_save found;
    assert_true(tl_find_good_save(path, NULL, &found, NULL));
    assert_int_equal(generation_of(found.path), 2);
    damage_file(found.path);
    assert_true(tl_find_good_save(path, NULL, &found, NULL));
    assert_int_equal(generation_of(found.path), 1);
}

static void save_under_the_name_of_a_backup_is_no_backup_even_if_equal(void **state)
{
    const char *path = temp_path(*state, "town");
    must_save(path, 1, 1);
    must_save(path, 2, 1);
    must_save(temp_path(*state, "town.1"), 1, 0);
    assert_true(tl_remove_save(path, NULL));
    assert_int_equal(generation_of_backup(path, 1), 1);
}

static void file_moved_over_a_backup_is_no_backup(void **state)
{
    const char *path = temp_path(*state, "town");
    must_save(path, 1, 1);
    must_save(path, 2, 1);
    must_save(temp_path(*state, "other"), 9, 0);
    assert_int_equal(rename(temp_path(*state, "other"), temp_path(*state, "town.1")), 0);
    must_save(path, 3, 1);
    assert_int_equal(generation_of_backup(path, 1), 9);
    assert_int_equal(generation_of_backup(path, 2), 2);
}

static void backup_that_cannot_be_made_fails_the_commit(void **state)
{
    char name[256] = {0};
    memset(name, 'a', sizeof name - 1);
    const char *path = temp_path(*state, name);
    must_save(path, 1, 1);
    tl_error error;
    assert_false(save_generation(path, 2, 1, &(tl_write_options){.backups = 1}, &error));
    assert_error(&error, TL_ERR_IO, "cannot make a backup of");
    assert_int_equal(generation_of(path), 1);
    assert_int_equal(temp_folder_count(*state), 1);
}

static bool write_over(void *user, const char *draft, const char *path)
{
    (void)user;
    size_t size = 0;
    void *bytes = read_file(draft, &size);
    write_file(path, bytes, size);
    free(bytes);
    return true;
}

static void salvage_keeps_the_original_that_it_replaces(void **state)
{
    const char *path = temp_path(*state, "town");
    const char *names[] = {"town.damaged", "town.damaged-2"};
    for (size_t round = 0; round < TL_COUNT(names); round++) {
        assert_true(save_generation(path, round + 1, 3000, NULL, NULL));
        damage_file(path);
        size_t size = 0;
        void *original = read_file(path, &size);
        tl_sink sink = {.path = path, .commit = round ? write_over : NULL};
        assert_true(tl_salvage_source(&(tl_source){.path = path}, &sink, NULL, NULL, NULL));
        assert_int_equal(generation_of(path), round + 1);
        size_t kept_size = 0;
        void *kept = read_file(temp_path(*state, names[round]), &kept_size);
        assert_int_equal(kept_size, size);
        assert_memory_equal(kept, original, size);
        free(kept);
        free(original);
    }
    assert_true(tl_salvage(path, path, NULL, NULL, NULL));
    assert_true(tl_salvage(temp_path(*state, names[0]), path, NULL, NULL, NULL));
    assert_int_equal(temp_folder_count(*state), 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(backups_step_around_saves_of_like_names),
        FOLDER_TEST(recorded_backups_are_offered_before_the_others),
        FOLDER_TEST(save_under_the_name_of_a_backup_is_no_backup_even_if_equal),
        FOLDER_TEST(file_moved_over_a_backup_is_no_backup),
        FOLDER_TEST(backup_that_cannot_be_made_fails_the_commit),
        FOLDER_TEST(salvage_keeps_the_original_that_it_replaces),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
