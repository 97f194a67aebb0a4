/* Sticky errors: only the first failure is recorded. */
#ifndef TLI_ERROR_H
#define TLI_ERROR_H

#include "base/compiler.h"
#include "treeline/base.h"

#include <inttypes.h>
#include <stdarg.h>

TLI_INLINE bool tli_failed(const tl_error *error)
{
    return error->status != TL_OK;
}

/* These record a failure unless one is there already, and return false. */
bool tli_fail(tl_error *error, tl_status status, const char *format, ...) TLI_PRINTF(3, 4);
bool tli_vfail(tl_error *error, tl_status status, const char *format, va_list arguments)
    TLI_PRINTF(3, 0);
bool tli_fail_with(tl_error *error, const tl_error *cause);

/* Text before or after the message. What does not fit is cut from the end. */
void tli_error_prepend(tl_error *error, const char *format, ...) TLI_PRINTF(2, 3);
void tli_error_append(tl_error *error, const char *format, ...) TLI_PRINTF(2, 3);

/* Fills in the members that name a node. `field` may be null. */
void tli_error_set_node(tl_error *error, uint64_t node, uint64_t id, const char *class_name,
                        const char *field);
/* The same, and puts "Eat 17.waiter: " or "Eat (node 5).waiter: "
 * before the message. */
void tli_error_place(tl_error *error, uint64_t node, uint64_t id, const char *class_name,
                     const char *field);

/* One node on a path such as "Person 812 > Eat[2]". */
typedef struct tli_step {
    const char *class_name;
    uint64_t id;
    uint64_t number; /* In the file; zero if it is not known. */
    uint64_t index;  /* Among its parent's children. */
    bool is_child;
} tli_step;

/* The same with a path, which is built backwards: begin, then step through the node and each of
 * its ancestors for as long as that returns true. */
void tli_path_begin(tl_error *error, const tli_step *node, const char *field);
bool tli_path_step(tl_error *error, const tli_step *step, unsigned steps_before);

/* Hands a handle's outcome to the caller's `out`, which may be null. A null `error` stands for a
 * handle that could not be allocated. True if nothing failed. */
bool tli_error_report(const tl_error *error, tl_error *out);

#endif
