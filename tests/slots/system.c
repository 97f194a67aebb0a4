/* What the library must not do to the game's process: signals, forks, locks and pages. */
#define _GNU_SOURCE
#include "saves.h"

#include "support/check.h"
#include "support/files.h"

#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    TREES = 3000
};

static tl_error error;

static void a_closed_pipe_is_an_error_and_no_signal(void **state)
{
    (void)state;
    signal(SIGPIPE, SIG_DFL);
    for (int by_path = 0; by_path < 2; by_path++) {
        int ends[2];
        assert_int_equal(pipe(ends), 0);
        FILE *stream = fdopen(ends[1], "w");
        char path[32];
        snprintf(path, sizeof path, "/dev/fd/%d", ends[1]);
        tl_writer *writer =
            tl_writer_open_sink(by_path ? &(tl_sink){.path = path}
                                        : &(tl_sink){.write = tl_stdio_write, .user = stream},
                                NULL);
        close(ends[0]);
        add_trees(writer, 1, TREES);
        assert_false(tl_writer_commit(writer, &error));
        assert_error(&error, TL_ERR_IO, "cannot write");
        fclose(stream);
        sigset_t blocked;
        sigprocmask(SIG_BLOCK, NULL, &blocked);
        assert_false(sigismember(&blocked, SIGPIPE));
    }
}

static void in_a_child(bool (*action)(void *handle), void *handle)
{
    pid_t child = fork();
    if (child == 0) {
        alarm(20);
        _exit(!action(handle));
    }
    int status = -1;
    waitpid(child, &status, 0);
    assert_int_equal(status, 0);
}

static bool abort_writer(void *writer)
{
    tl_writer_abort(writer);
    return true;
}

static bool fail_to_commit(void *writer)
{
    return !tl_writer_commit(writer, &error) && strstr(error.message, "forked");
}

static bool fail_to_read(void *reader)
{
    for (const tl_node *node; tl_reader_next(reader, &node);)
        continue;
    return !tl_reader_close(reader, &error) && strstr(error.message, "forked");
}

static atomic_bool is_in_hook, may_leave_hook;

static bool rename_late(void *user, const char *temporary, const char *path)
{
    (void)user;
    for (is_in_hook = true; !may_leave_hook;)
        usleep(100);
    return rename(temporary, path) == 0;
}

static void a_forked_child_ends_its_handles_and_spares_the_parents_save(void **state)
{
    const char *path = temp_path(*state, "town.tl");
    for (uint64_t way = 0; way < 3; way++) {
        tl_writer *writer =
            tl_writer_open_sink(&(tl_sink){.path = path, .commit = way == 2 ? rename_late : NULL},
                                &(tl_write_options){.background = way > 0});
        add_trees(writer, way + 1, TREES);
        while (way == 2 && tl_writer_poll(writer) == TL_MORE && !is_in_hook)
            usleep(100);
        in_a_child(abort_writer, writer);
        if (way > 0)
            in_a_child(fail_to_commit, writer);
        may_leave_hook = way == 2;
        assert_ok(tl_writer_commit(writer, &error), &error);
        assert_int_equal(generation_of(path), way + 1);
    }
    tl_reader *reader = tl_reader_open(path, &(tl_read_options){.jobs = &(tl_jobs){0}});
    assert_true(tl_reader_next(reader, &(const tl_node *){0}));
    in_a_child(fail_to_read, reader);
    tl_reader_close(reader, NULL);
}

static bool rename_if_unlocked(void *user, const char *temporary, const char *path)
{
    (void)user;
    int file = open(temporary, O_RDONLY);
    bool is_unlocked = flock(file, LOCK_EX | LOCK_NB) == 0;
    close(file);
    return is_unlocked && rename(temporary, path) == 0;
}

static void a_commit_hook_has_the_draft_to_itself(void **state)
{
    tl_writer *writer = tl_writer_open_sink(
        &(tl_sink){.path = temp_path(*state, "town.tl"), .commit = rename_if_unlocked}, NULL);
    assert_ok(tl_writer_commit(writer, &error), &error);
}

static size_t advised_mappings(void)
{
    FILE *maps = fopen("/proc/self/smaps", "r");
    size_t count = 0;
    for (char line[512]; maps && fgets(line, sizeof line, maps);)
        count += strncmp(line, "VmFlags:", 8) == 0 && strstr(line, " hg");
    if (maps)
        fclose(maps);
    return count;
}

static void *take_from_arena(void *next, size_t size)
{
    *(char **)next += (size + 15) / 16 * 16;
    return *(char **)next - (size + 15) / 16 * 16;
}

static void no_advice_about_huge_pages_outlasts_a_save(void **state)
{
    (void)state;
    size_t before = advised_mappings();
    char *arena = malloc(64 << 20);
    for (int has_allocator = 0; has_allocator < 2; has_allocator++) {
        char *next = arena;
        tl_allocator allocator = {.allocate = take_from_arena, .user = (void *)&next};
        tl_buffer file = {0};
        tl_writer *writer = tl_writer_open_sink(
            &(tl_sink){.buffer = &file},
            &(tl_write_options){.allocator = has_allocator ? &allocator : NULL,
                                .header = &(tl_header){.entity_count = 300000}});
        uint32_t layout = tl_writer_add_layout(writer, &(tl_layout){.class_name = "Thing"});
        for (uint64_t i = 1; i <= 100000; i++) {
            tl_writer_begin_node(writer, layout, 0, i * 0x9e3779b97f4a7c15U, NULL);
            tl_writer_end_node(writer);
        }
        assert_ok(tl_writer_commit(writer, &error), &error);
        tl_buffer_release(&file);
        assert_int_equal(advised_mappings(), before);
    }
    free(arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_closed_pipe_is_an_error_and_no_signal),
        FOLDER_TEST(a_forked_child_ends_its_handles_and_spares_the_parents_save),
        FOLDER_TEST(a_commit_hook_has_the_draft_to_itself),
        cmocka_unit_test(no_advice_about_huge_pages_outlasts_a_save),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
