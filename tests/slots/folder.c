/* Listing a folder, and finding or deleting a save among its backups. */
#define _DEFAULT_SOURCE
#include "saves.h"

#include "support/allocator.h"
#include "support/check.h"
#include "support/files.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <utime.h>

/* The names listed, each followed by a space. */
static const char *names_in(temp_folder *folder, tl_list_options options)
{
    static char names[256];
    size_t used = 0;
    names[0] = '\0';
    tl_listing *listing = tl_listing_open(temp_path(folder, NULL), &options);
    for (size_t i = 0; i < tl_listing_count(listing); i++)
        used += (size_t)snprintf(names + used, sizeof names - used, "%s ",
                                 tl_listing_at(listing, i)->name);
    tl_error error;
    assert_ok(tl_listing_close(listing, &error), &error);
    return names;
}

#define assert_listed(folder, names, ...)                                                          \
    assert_string_equal(names_in(folder, (tl_list_options){__VA_ARGS__}), names)
#define SAVE(folder, name, ...) must_save_header(temp_path(folder, name), &(tl_header){__VA_ARGS__})

static void listing_sorts_and_puts_unreadable_files_last(void **state)
{
    SAVE(*state, "s10", .title = "day 9", .date = 300, .play_time = 2);
    SAVE(*state, "S9", .title = "Day 10", .date = 100, .play_time = 3);
    SAVE(*state, "s11", .title = "Autumn", .play_time = 1);
    assert_int_equal(utime(temp_path(*state, "s11"), &(struct utimbuf){200, 200}), 0);
    write_file(temp_path(*state, "a"), "", 0);
    assert_listed(*state, "s10 s11 S9 a ", .order = TL_ORDER_NEWEST);
    assert_listed(*state, "S9 s11 s10 a ", .reversed = true);
    assert_listed(*state, "s11 s10 S9 a ", .order = TL_ORDER_TITLE);
    assert_listed(*state, "S9 s10 s11 a ", .order = TL_ORDER_NAME);
    assert_listed(*state, "s11 s10 S9 a ", .order = TL_ORDER_PLAY_TIME, .reversed = true);
}

static void listing_filters_by_game_kind_version_and_suffix(void **state)
{
    SAVE(*state, "a.tl", .game = "Town", .kind = 0, .save_version = 1);
    SAVE(*state, "b.TL", .game = "Town", .kind = 1, .save_version = 2);
    SAVE(*state, "c.tl", .game = "Farm", .kind = 2, .save_version = 3);
    SAVE(*state, "d", .game = "Town", .kind = 2, .save_version = 4);
    const uint32_t kinds[] = {0, 2};
    const tl_order by = TL_ORDER_NAME;
    assert_listed(*state, "a.tl b.TL d ", .order = by, .game = "Town");
    assert_listed(*state, "a.tl ", .order = by, .kinds = kinds, .kind_count = 1);
    assert_listed(*state, "a.tl c.tl d ", .order = by, .kinds = kinds, .kind_count = 2);
    assert_listed(*state, "b.TL c.tl ", .order = by, .min_save_version = 2, .max_save_version = 3);
    assert_listed(*state, "a.tl b.TL c.tl ", .order = by, .suffix = ".tl");
}

static void listing_tells_backups_from_numbered_saves(void **state)
{
    const char *names[] = {"a.tl", "a.tl.1", "gone.tl.2", "slot.1", ".treeline-1-2.tmp"};
    for (size_t i = 0; i < TL_COUNT(names); i++)
        must_save(temp_path(*state, names[i]), 1, 0);
    const tl_order by = TL_ORDER_NAME;
    must_save(temp_path(*state, "a.tl"), 2, 1);
    assert_listed(*state, "a.tl a.tl.1 gone.tl.2 slot.1 ", .order = by);
    assert_listed(*state, "a.tl a.tl.1 a.tl.2 gone.tl.2 slot.1 ", .order = by, .backups = true);
    assert_listed(*state, "a.tl ", .order = by, .suffix = ".tl");
    assert_listed(*state, "a.tl a.tl.1 a.tl.2 gone.tl.2 ", .order = by, .suffix = ".tl",
                  .backups = true);
}

static void huge_header_marks_its_own_file(void **state)
{
    enum {
        HUGE = 5 << 20
    };
    char *title = calloc(HUGE + 1, 1);
    assert_non_null(title);
    memset(title, 'a', HUGE);
    must_save_header(temp_path(*state, "huge"), &(tl_header){.title = title});
    title[HUGE / 4] = '\0';
    must_save_header(temp_path(*state, "large"), &(tl_header){.title = title});
    free(title);
    must_save(temp_path(*state, "small"), 1, 0);
    const struct {
        tl_limits limits;
        size_t readable;
    } cases[] = {{{0}, 2}, {{.memory = 1 << 20}, 1}, {{.node_size = 6 << 20}, 3}};
    for (size_t i = 0; i < TL_COUNT(cases); i++) {
        tl_listing *listing = tl_listing_open(temp_path(*state, NULL),
                                              &(tl_list_options){.limits = &cases[i].limits});
        assert_int_equal(tl_listing_count(listing), 3);
        for (size_t at = 0; at < 3; at++)
            assert_status(tl_listing_at(listing, at)->status,
                          at < cases[i].readable ? TL_OK : TL_ERR_LIMIT);
        assert_true(tl_listing_close(listing, NULL));
    }
}

static void unreadable_file_is_marked_and_fails_nothing(void **state)
{
    write_file(temp_path(*state, "1"), "Dear diary, this is not a saved game at all.", 44);
    SAVE(*state, "2", .title = "cut");
    assert_int_equal(truncate(temp_path(*state, "2"), 30), 0);
    assert_int_equal(symlink("3", temp_path(*state, "3")), 0);
    assert_int_equal(mkfifo(temp_path(*state, "pipe"), 0600), 0);
    assert_int_equal(mkdir(temp_path(*state, "folder"), 0700), 0);

    tl_list_options options = {.order = TL_ORDER_NAME, .game = "Town"};
    tl_listing *listing = tl_listing_open(temp_path(*state, NULL), &options);
    const tl_status expected[] = {TL_ERR_NOT_TREELINE, TL_ERR_TRUNCATED, TL_ERR_IO};
    assert_int_equal(tl_listing_count(listing), TL_COUNT(expected));
    for (size_t i = 0; i < TL_COUNT(expected); i++) {
        const tl_save_info *info = tl_listing_at(listing, i);
        assert_status(info->status, expected[i]);
        assert_true(strlen(info->problem) > 0);
        assert_string_equal(info->header->title, "");
        assert_int_equal(tl_listing_thumbnail(listing, i).size, 0);
    }
    assert_int_equal(tl_listing_at(listing, 0)->size, 44);
    assert_null(tl_listing_at(listing, TL_COUNT(expected)));
    assert_true(tl_listing_close(listing, NULL));
}

static void missing_folder_is_empty_and_a_file_is_no_folder(void **state)
{
    const char *path = temp_path(*state, "saves");
    tl_error error;
    tl_listing *listing = tl_listing_open(path, NULL);
    assert_int_equal(tl_listing_count(listing), 0);
    assert_ok(tl_listing_close(listing, &error), &error);
    write_file(path, "", 0);
    assert_false(tl_listing_close(tl_listing_open(path, NULL), &error));
    assert_error(&error, TL_ERR_IO, "saves", strerror(ENOTDIR));
}

static void check_rich_entry(tl_listing *listing, const char *path)
{
    const tl_save_info *info = tl_listing_at(listing, 0);
    assert_string_equal(info->path, path);
    assert_string_equal(info->header->map, "harbour");
    assert_string_equal(info->header->dependencies[0].version, "1.2");
    assert_text(tl_value_text(info->header->fields), "level one");
    assert_text(tl_value_text(info->header->restart), "level one");
    assert_null(info->header->thumbnail.data);
}

static void listing_keeps_whole_headers_or_says_memory_ran_out(void **state)
{
    tl_out *out = tl_out_create(NULL);
    tl_put_string(out, "level one");
    SAVE(*state, "a.tl", .map = "harbour", .dependencies = &(tl_dependency){"trams", "1.2"},
         .dependency_count = 1, .fields = tl_out_value(out), .restart = tl_out_value(out),
         .thumbnail = {"PNG", 3});
    assert_true(tl_out_destroy(out, NULL));
    write_file(temp_path(*state, "b.tl"), "", 0);

    counting_allocator counter;
    size_t at = 0;
    do {
        tl_list_options options = {.allocator = counting_allocator_init(&counter)};
        counter.fail_at = ++at;
        tl_listing *listing = tl_listing_open(temp_path(*state, NULL), &options);
        bool listed = counter.failures == 0;
        assert_int_equal(tl_listing_count(listing), listed ? 2 : 0);
        tl_bytes png = tl_listing_thumbnail(listing, 0);
        assert_int_equal(png.size, counter.failures ? 0 : 3);
        if (png.size)
            assert_memory_equal(png.data, "PNG", 3);
        if (listed)
            check_rich_entry(listing, temp_path(*state, "a.tl"));
        tl_error error;
        assert_int_equal(tl_listing_close(listing, &error), listed);
        assert_status(error.status, listed ? TL_OK : TL_ERR_MEMORY);
        assert_no_leak(&counter);
    } while (counter.failures > 0);
}

static void misread_field_is_told_at_the_close_and_empties_nothing(void **state)
{
    SAVE(*state, "a.tl", .title = "It has no fields");
    tl_listing *listing = tl_listing_open(temp_path(*state, NULL), NULL);
    assert_int_equal(tl_value_int(tl_listing_at(listing, 0)->header->fields), 0);
    assert_int_equal(tl_listing_count(listing), 1);
    tl_error error;
    assert_false(tl_listing_close(listing, &error));
    assert_error(&error, TL_ERR_TYPE, "absent");
}

static const char *save_with_backups(temp_folder *folder, uint32_t backups)
{
    const char *path = temp_path(folder, "town.tl");
    for (uint64_t generation = 1; generation <= backups + 1; generation++)
        must_save(path, generation, backups);
    return path;
}

static void newest_good_file_is_found_past_damage_and_gaps(void **state)
{
    const char *path = save_with_backups(*state, 11);
    tl_good_save found;
    tl_error error;
    assert_ok(tl_find_good_save(path, NULL, &found, &error), &error);
    assert_string_equal(found.path, path);
    assert_int_equal(found.backup, 0);
    assert_status(found.problem.status, TL_OK);

    damage_file(path);
    damage_file(temp_path(*state, "town.tl.1"));
    assert_int_equal(remove(temp_path(*state, "town.tl.2")), 0);
    assert_ok(tl_find_good_save(path, NULL, &found, &error), &error);
    assert_int_equal(found.backup, 3);
    assert_int_equal(generation_of(found.path), 9);
    assert_status(found.problem.status, TL_ERR_DAMAGED);

    assert_int_equal(remove(path), 0);
    assert_int_equal(symlink("town.tl", temp_path(*state, "link")), 0);
    assert_ok(tl_find_good_save(temp_path(*state, "link"), NULL, &found, &error), &error);
    assert_int_equal(found.backup, 3);
    assert_int_equal(found.problem.system_error, ENOENT);
}

static void intact_file_that_cannot_load_is_not_good(void **state)
{
    const char *path = save_with_backups(*state, 0);
    tl_writer *writer = tl_writer_open(path, &(tl_write_options){.backups = 1, .unchecked = true});
    add_trees(writer, 2, 1);
    add_trees(writer, 2, 1);
    assert_true(tl_writer_commit(writer, NULL));
    tl_good_save found;
    tl_error error;
    assert_ok(tl_find_good_save(path, NULL, &found, &error), &error);
    assert_int_equal(found.backup, 1);
    assert_status(found.problem.status, TL_ERR_DUPLICATE);

    damage_file(found.path);
    assert_false(tl_find_good_save(path, NULL, &found, &error));
    assert_error(&error, TL_ERR_DUPLICATE, "no backup is good");
    assert_false(tl_find_good_save(temp_path(*state, "none/a.tl"), NULL, &found, &error));
    assert_error(&error, TL_ERR_IO, "none/a.tl", "there is no backup");
}

static void lack_of_memory_never_picks_an_older_file(void **state)
{
    const char *path = save_with_backups(*state, 2);
    damage_file(path);
    counting_allocator counter;
    size_t at = 0;
    do {
        tl_load_options options = {.allocator = counting_allocator_init(&counter)};
        counter.fail_at = ++at;
        tl_good_save found;
        tl_error error;
        if (tl_find_good_save(path, &options, &found, &error))
            assert_int_equal(found.backup, 1);
        else
            assert_status(error.status, counter.failures ? TL_ERR_MEMORY : TL_OK);
        assert_no_leak(&counter);
    } while (counter.failures > 0);
}

static void deleting_a_save_takes_its_backups_and_nothing_else(void **state)
{
    const char *path = save_with_backups(*state, 3);
    assert_int_equal(remove(temp_path(*state, "town.tl.2")), 0);
    const char *others[] = {"town.tl.01", "town.tl.1a", "town.tl2.1", "town.1"};
    for (size_t i = 0; i < TL_COUNT(others); i++)
        write_file(temp_path(*state, others[i]), "", 0);
    tl_error error;
    assert_ok(tl_remove_save(path, &error), &error);
    assert_ok(tl_remove_save(path, &error), &error);
    assert_listed(*state, "town.1 town.tl.01 town.tl.1a town.tl2.1 ", .order = TL_ORDER_NAME);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(listing_sorts_and_puts_unreadable_files_last),
        FOLDER_TEST(listing_filters_by_game_kind_version_and_suffix),
        FOLDER_TEST(listing_tells_backups_from_numbered_saves),
        FOLDER_TEST(huge_header_marks_its_own_file),
        FOLDER_TEST(unreadable_file_is_marked_and_fails_nothing),
        FOLDER_TEST(missing_folder_is_empty_and_a_file_is_no_folder),
        FOLDER_TEST(listing_keeps_whole_headers_or_says_memory_ran_out),
        FOLDER_TEST(misread_field_is_told_at_the_close_and_empties_nothing),
        FOLDER_TEST(newest_good_file_is_found_past_damage_and_gaps),
        FOLDER_TEST(intact_file_that_cannot_load_is_not_good),
        FOLDER_TEST(lack_of_memory_never_picks_an_older_file),
        FOLDER_TEST(deleting_a_save_takes_its_backups_and_nothing_else),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
