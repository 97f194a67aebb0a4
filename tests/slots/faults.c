/* Every call to the file layer fails in turn, or is the process's last. The linker's --wrap puts
 * the functions below between the library and that layer. */
#define _DEFAULT_SOURCE
#include "saves.h"

#include "base/file.h"
#include "support/allocator.h"
#include "support/check.h"
#include "support/files.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    TREES = 1200, /* Three chunks. */
    OLD = 3,
    NEW = 4,
    FILES = 4 /* The save, two backups and their record. */
};

typedef enum fault {
    FAIL_ONCE,
    FAIL_FROM_THEN_ON,
    DIE
} fault;

static struct plan {
    size_t at; /* The call to hit, counted from 1; zero for none. */
    fault fault;
    bool no_links; /* As on FAT. */
    bool garble;   /* Writes succeed, with a wrong bit. */
    size_t calls;
    char trace[16384]; /* The calls' names. */
} plan;

static bool is_hit(const char *name)
{
    size_t used = strlen(plan.trace);
    snprintf(plan.trace + used, sizeof plan.trace - used, "%s ", name);
    plan.calls++;
    if (plan.at == 0 || plan.calls < plan.at)
        return false;
    if (plan.fault == DIE)
        raise(SIGKILL);
    return plan.calls == plan.at || plan.fault == FAIL_FROM_THEN_ON;
}

/* NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses) */
#define WRAP(name, parameters)                                                                     \
    tli_code __real_tli_##name parameters;                                                         \
    tli_code __wrap_tli_##name parameters
#define FAILING(name, parameters, arguments)                                                       \
    WRAP(name, parameters)                                                                         \
    {                                                                                              \
        return is_hit(#name) ? EIO : __real_tli_##name arguments;                                  \
    }

FAILING(path_resolve, (tli_path * target, const char *path), (target, path))
FAILING(path_inspect, (const char *path, tli_file_info *info), (path, info))
FAILING(path_rename, (const char *from, const char *to), (from, to))
FAILING(path_remove, (const char *path), (path))
FAILING(file_open, (tli_file * file, const char *path), (file, path))
FAILING(file_create, (tli_file * file, tli_file *claim, const char *path, const char *model),
        (file, claim, path, model))
FAILING(file_create_unnamed, (tli_file * file, tli_path *folder), (file, folder))
FAILING(file_size, (tli_file * file, uint64_t *size), (file, size))
FAILING(file_read, (tli_file * file, void *to, size_t room, size_t *size), (file, to, room, size))
FAILING(file_read_at, (tli_file * file, uint64_t at, void *to, size_t room, size_t *size),
        (file, at, to, room, size))
FAILING(file_write_at, (tli_file * file, uint64_t at, const void *data, size_t size),
        (file, at, data, size))
FAILING(folder_list, (const char *folder, bool (*visit)(void *, const char *), void *user),
        (folder, visit, user))

/* No power is cut here, so the thousands of syncs need not wait for the disk. */
WRAP(file_sync, (tli_file * file))
{
    (void)file;
    return is_hit("file_sync") ? EIO : 0;
}

WRAP(folder_sync, (const char *folder))
{
    (void)folder;
    return is_hit("folder_sync") ? EIO : 0;
}

WRAP(path_link, (const char *from, const char *to))
{
    if (plan.no_links)
        return EPERM;
    return is_hit("path_link") ? EIO : __real_tli_path_link(from, to);
}

/* Half of the bytes get through. */
WRAP(file_write, (tli_file * file, const void *data, size_t size))
{
    const uint8_t *bytes = data;
    size_t half = size / 2;
    tli_code code = __real_tli_file_write(file, bytes, half);
    if (code || is_hit("file_write"))
        return code ? code : ENOSPC;
    if (plan.garble && size > 1000) {
        uint8_t wrong = bytes[half++] ^ 1;
        (void)__real_tli_file_write(file, &wrong, 1);
    }
    return __real_tli_file_write(file, bytes + half, size - half);
}

WRAP(file_close, (tli_file * file))
{
    bool was_open = file->open;
    tli_code code = __real_tli_file_close(file);
    return was_open && is_hit("file_close") ? EIO : code;
}
/* NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses) */

/* Leaves generations 3, 2 and 1 as the save and its backups, and checks that saving cleaned up. */
static const char *prepare(temp_folder *folder)
{
    plan = (struct plan){0};
    const char *path = temp_path(folder, "town.tl");
    for (uint64_t generation = 1; generation <= OLD; generation++)
        must_save(path, generation, 2);
    assert_int_equal(temp_folder_count(folder), FILES);
    return path;
}

static bool save_new(const char *path, tl_error *error)
{
    tl_write_options options = {.backups = 2, .read_back = true};
    return save_generation(path, NEW, TREES, &options, error);
}

/* Backups moved only if the save did, and the newest of them is never the one to go. */
static void check_backups(const char *path)
{
    uint64_t first = generation_of_backup(path, 1);
    uint64_t second = generation_of_backup(path, 2);
    bool unmoved = first == 2 && second == 1;
    bool moved = (first == OLD || first == 0) && second == 2;
    bool oldest_gone = first == 2 && second == 0;
    assert_true(unmoved || ((moved || oldest_gone) && generation_of(path) == NEW));
}

static int next_descriptor(void)
{
    int descriptor = dup(STDERR_FILENO);
    close(descriptor);
    return descriptor;
}

static void sweep_failures(temp_folder *folder, fault kind, bool no_links)
{
    int descriptor = next_descriptor();
    size_t failures = 0;
    bool reached = true;
    for (size_t at = 1; reached; at++) {
        const char *path = prepare(folder);
        plan = (struct plan){.at = at, .fault = kind, .no_links = no_links};
        tl_error error;
        bool saved = save_new(path, &error);
        reached = plan.calls >= at;
        plan.at = 0;

        bool stuck = !saved && strstr(error.message, "the new save is in place");
        assert_int_equal(generation_of(path), saved || stuck ? NEW : OLD);
        assert_false(stuck && kind == FAIL_ONCE);
        assert_true(saved || reached);
        check_backups(path);
        if (!stuck)
            assert_int_equal(generation_of_backup(path, 1), saved ? OLD : 2);
        assert_int_equal(next_descriptor(), descriptor);
        if (!saved) {
            assert_error(&error, TL_ERR_IO, "town.tl");
            assert_true(error.system_error == EIO || error.system_error == ENOSPC);
            assert_true(kind != FAIL_ONCE || temp_folder_count(folder) == FILES);
            failures++;
        }
    }
    assert_true(failures > 10);
}

static void failure_at_any_call_leaves_the_old_save_or_reports_the_new(void **state)
{
    sweep_failures(*state, FAIL_ONCE, false);
}

static void failure_without_hard_links_leaves_the_old_save(void **state)
{
    sweep_failures(*state, FAIL_ONCE, true);
}

static void disk_that_is_gone_for_good_leaves_a_whole_save(void **state)
{
    sweep_failures(*state, FAIL_FROM_THEN_ON, false);
}

static void death_at_any_call_leaves_the_old_save_or_the_new(void **state)
{
    size_t outcomes[NEW + 1] = {0};
    bool died = true;
    for (size_t at = 1; died; at++) {
        const char *path = prepare(*state);
        pid_t child = fork();
        assert_true(child >= 0);
        if (child == 0) {
            plan = (struct plan){.at = at, .fault = DIE};
            _exit(!save_new(path, NULL));
        }
        int status;
        assert_int_equal(waitpid(child, &status, 0), child);
        died = WIFSIGNALED(status);
        uint64_t generation = generation_of(path);
        assert_true(generation == NEW || (died && generation == OLD));
        outcomes[generation]++;
        check_backups(path);
        assert_true(tl_remove_save(path, NULL));
        assert_int_equal(generation_of_backup(path, 1) + generation_of_backup(path, 2), 0);
    }
    assert_true(outcomes[OLD] > 5 && outcomes[NEW] > 5);
}

static void bytes_are_synced_before_the_rename_and_the_folder_after(void **state)
{
    const char *path = temp_path(*state, "town.tl");
    plan = (struct plan){0};
    must_save(path, 1, 0);
    assert_non_null(strstr(plan.trace, "file_write file_sync file_close file_close path_inspect "
                                       "path_rename folder_sync "));
}

static void first_save_that_fails_leaves_no_file(void **state)
{
    const char *path = temp_path(*state, "town.tl");
    size_t at = 0;
    do {
        plan = (struct plan){.at = ++at};
        if (save_new(path, NULL))
            assert_int_equal(remove(path), 0);
        assert_int_equal(temp_folder_count(*state), 0);
    } while (plan.calls >= at);
}

static void read_back_catches_a_disk_that_lies(void **state)
{
    const char *path = prepare(*state);
    plan.garble = true;
    tl_error error;
    assert_false(save_new(path, &error));
    assert_error(&error, TL_ERR_DAMAGED, "town.tl does not read back");
    assert_int_equal(generation_of(path), OLD);
    check_backups(path);
}

static void refused_allocation_leaves_the_old_save(void **state)
{
    const char *path = prepare(*state);
    plan.no_links = true;
    for (size_t at = 1;; at++) {
        counting_allocator counter;
        tl_write_options options = {
            .allocator = counting_allocator_init(&counter), .backups = 2, .read_back = true};
        counter.fail_at = at;
        tl_error error;
        bool saved = save_generation(path, NEW, 10, &options, &error);
        assert_no_leak(&counter);
        assert_int_equal(generation_of(path), saved ? NEW : OLD);
        assert_int_equal(temp_folder_count(*state), FILES);
        assert_int_equal(saved, counter.failures == 0);
        if (saved)
            break;
        assert_status(error.status, TL_ERR_MEMORY);
    }
}

static void salvage_in_place_survives_a_failure_at_any_call(void **state)
{
    const char *path = temp_path(*state, "town.tl");
    bool reached = true;
    for (size_t at = 1; reached; at++) {
        plan = (struct plan){0};
        must_save(path, OLD, 0);
        plan = (struct plan){.at = at};
        tl_salvage_report report;
        tl_error error;
        bool salvaged = tl_salvage(path, path, NULL, &report, &error);
        reached = plan.calls >= at;
        plan.at = 0;
        assert_int_equal(generation_of(path), OLD);
        assert_status(error.status, salvaged ? TL_OK : TL_ERR_IO);
        assert_true(salvaged ? report.trees == 10 && report.losses == 0 : reached);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(failure_at_any_call_leaves_the_old_save_or_reports_the_new),
        FOLDER_TEST(failure_without_hard_links_leaves_the_old_save),
        FOLDER_TEST(disk_that_is_gone_for_good_leaves_a_whole_save),
        FOLDER_TEST(death_at_any_call_leaves_the_old_save_or_the_new),
        FOLDER_TEST(bytes_are_synced_before_the_rename_and_the_folder_after),
        FOLDER_TEST(first_save_that_fails_leaves_no_file),
        FOLDER_TEST(read_back_catches_a_disk_that_lies),
        FOLDER_TEST(refused_allocation_leaves_the_old_save),
        FOLDER_TEST(salvage_in_place_survives_a_failure_at_any_call),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
