/* cmocka, with the headers it needs first, and assertions about Treeline's types. */
#ifndef SUPPORT_CHECK_H
#define SUPPORT_CHECK_H

#include <treeline/base.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#include <cmocka.h>
/* cmocka 2 takes this name for a macro. */
#undef stop
#ifdef __cplusplus /* And this one, which streams have. */
#undef fail
#endif

/* `*error` has `status`, and its message holds each of the texts that follow (one at least):
 * assert_error(&error, TL_ERR_MISSING, "Person 7", "entity 4"). */
#define assert_error(error, status, ...)                                                           \
    check_error(__FILE__, __LINE__, error, status, __VA_ARGS__, (const char *)NULL)

/* `succeeded` is true; otherwise the message of `*error` is shown:
 * assert_ok(tl_reader_close(reader, &error), &error). */
#define assert_ok(succeeded, error) check_ok(__FILE__, __LINE__, succeeded, error)

/* Two statuses are equal; otherwise their names are shown. */
#define assert_status(actual, expected) check_status(__FILE__, __LINE__, actual, expected)

/* A tl_text equals a string. */
#define assert_text(actual, expected) check_text(__FILE__, __LINE__, actual, expected)

/* `actual` is no more than `limit`; otherwise both are shown. */
#define assert_at_most(actual, limit) check_at_most(__FILE__, __LINE__, actual, limit)

/* A counting_allocator has every block back. */
#define assert_no_leak(counter) assert_int_equal((counter)->blocks, 0)

void check_error(const char *file, int line, const tl_error *error, tl_status status, ...);
void check_ok(const char *file, int line, bool succeeded, const tl_error *error);
void check_status(const char *file, int line, tl_status actual, tl_status expected);
void check_text(const char *file, int line, tl_text actual, const char *expected);
void check_at_most(const char *file, int line, uint64_t actual, uint64_t limit);

#ifdef __cplusplus
}
#endif

/* cmocka does not declare that a failed assertion never returns, so the analyzer would go on. */
#ifdef __clang_analyzer__
#undef assert_true
#undef assert_false
#undef assert_non_null
#define assert_true(condition) ((condition) ? (void)0 : __builtin_trap())
#define assert_false(condition) assert_true(!(condition))
#define assert_non_null(pointer) assert_true((pointer) != NULL)
#endif

#endif
