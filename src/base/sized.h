/* Taking in a caller's struct that starts with `struct_size`, whichever release it was built for.
 * The library is compiled with TL_EXPLICIT_SIZES, so a caller's structs pass through its own public
 * calls untouched, and one that it makes must set `struct_size` to use a member added after 1.0. */
#ifndef TLI_SIZED_H
#define TLI_SIZED_H

#include "base/error.h"

/* The last member that each had in 1.0, which is as far as a `struct_size` of zero reaches. These
 * never change, however a struct grows. */
#define TLI_LAST_tl_allocator user
#define TLI_LAST_tl_catalog fallback
#define TLI_LAST_tl_class parent
#define TLI_LAST_tl_entries_options user
#define TLI_LAST_tl_header thumbnail
#define TLI_LAST_tl_jobs user
#define TLI_LAST_tl_layout base_count
#define TLI_LAST_tl_limits memory
#define TLI_LAST_tl_list_options backups
#define TLI_LAST_tl_load_options verify_only
#define TLI_LAST_tl_pending_options user
#define TLI_LAST_tl_read_options jobs
#define TLI_LAST_tl_salvage_options user
#define TLI_LAST_tl_save_options first_automatic_id
#define TLI_LAST_tl_scratch user
#define TLI_LAST_tl_sink user
#define TLI_LAST_tl_source user
#define TLI_LAST_tl_write_options unchecked

/* Makes `*to` today's version of `*from`, with zero in what that lacks; null lacks everything.
 * It fails if the size is impossible, or if a member that this release does not have is set. */
/* NOLINTBEGIN(bugprone-sizeof-expression) */
#define TLI_COPY_SIZED(type, to, from, error)                                                      \
    tli_copy_sized(to, from, sizeof(type),                                                         \
                   offsetof(type, TLI_LAST_##type) + sizeof((to)->TLI_LAST_##type), #type, error)
/* NOLINTEND(bugprone-sizeof-expression) */

bool tli_copy_sized(void *to, const void *from, size_t size, size_t first_size, const char *name,
                    tl_error *error);

#endif
