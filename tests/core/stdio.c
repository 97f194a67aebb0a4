/* The ready-made callbacks for a FILE, when the system interrupts, has nothing yet, or fails. */
#define _GNU_SOURCE

#include "support/check.h"

#include <treeline/stream.h>

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

static void assert_reads(FILE *file, tl_status status, const char *expected)
{
    char text[16];
    size_t size = SIZE_MAX;
    assert_status(tl_stdio_read(file, text, sizeof text, &size), status);
    assert_text(((tl_text){text, size}), expected);
}

static void a_pipe_that_has_nothing_yet_is_asked_again_and_loses_no_byte(void **state)
{
    (void)state;
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    assert_int_equal(fcntl(ends[0], F_SETFL, O_NONBLOCK), 0);
    FILE *file = fdopen(ends[0], "rb");
    assert_non_null(file);
    assert_reads(file, TL_AGAIN, "");
    assert_int_equal(write(ends[1], "some", 4), 4);
    assert_reads(file, TL_OK, "some");
    assert_reads(file, TL_AGAIN, "");
    assert_int_equal(close(ends[1]), 0);
    assert_reads(file, TL_OK, "");
    assert_int_equal(fclose(file), 0);
}

static void a_stream_that_cannot_be_read_is_an_error_and_not_the_end(void **state)
{
    (void)state;
    FILE *folder = fopen(".", "rb");
    assert_non_null(folder);
    assert_reads(folder, TL_ERR_IO, "");
    assert_int_equal(fclose(folder), 0);
}

/* A signal cannot be timed to land inside a read, so this stream plays a script: each '!' is an
 * interruption, and anything else is a byte. */
static ssize_t play(void *cookie, char *byte, size_t capacity)
{
    (void)capacity;
    const char **script = cookie;
    if (**script == '\0')
        return 0;
    *byte = *(*script)++;
    if (*byte != '!')
        return 1;
    errno = EINTR;
    return -1;
}

static void an_interrupted_read_is_neither_an_error_nor_the_end(void **state)
{
    (void)state;
#ifdef __linux__
    const char *script = "!!ab!c";
    FILE *file = fopencookie(&script, "rb", (cookie_io_functions_t){.read = play});
    assert_non_null(file);
    assert_reads(file, TL_OK, "ab");
    assert_reads(file, TL_OK, "c");
    assert_reads(file, TL_OK, "");
    assert_int_equal(fclose(file), 0);
#else
    (void)play;
    skip();
#endif
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pipe_that_has_nothing_yet_is_asked_again_and_loses_no_byte),
        cmocka_unit_test(a_stream_that_cannot_be_read_is_an_error_and_not_the_end),
        cmocka_unit_test(an_interrupted_read_is_neither_an_error_nor_the_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
