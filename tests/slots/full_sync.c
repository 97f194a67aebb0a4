/* The file layer as it is compiled for macOS, with a drive that answers as the test says. */
#define _GNU_SOURCE
#define _FILE_OFFSET_BITS 64
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

static int full_answer, plain_syncs;

static int answer(int command, ...)
{
    (void)command;
    return (errno = full_answer) ? -1 : 0;
}

#undef fcntl
#define F_FULLFSYNC 51
#define fcntl(file, ...) ((void)(file), answer(__VA_ARGS__))
#define fsync(file) ((void)(file), plain_syncs++, 0)
#include "base/file_posix.c" /* NOLINT(bugprone-suspicious-include) */

#include "support/check.h"

static void only_a_lack_of_support_leads_to_the_weaker_sync(void **state)
{
    (void)state;
    const int cases[][3] = {
        {0, 0, 0}, {EIO, EIO, 0}, {ENOSPC, ENOSPC, 0}, {ENOTSUP, 0, 1}, {ENOTTY, 0, 1}};
    for (size_t i = 0; i < TL_COUNT(cases); i++) {
        full_answer = cases[i][0];
        plain_syncs = 0;
        assert_int_equal(tli_file_sync(&(tli_file){0}), cases[i][1]);
        assert_int_equal(plain_syncs, cases[i][2]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_lack_of_support_leads_to_the_weaker_sync)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
