/* Numbers as people read and type them. */
#ifndef TOOL_UNITS_H
#define TOOL_UNITS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct short_text {
    char text[64];
} short_text;

short_text count_text(uint64_t count);                                    /* 1,204 */
short_text counted(uint64_t count, const char *one, const char *several); /* 1,204 nodes */
short_text size_text(uint64_t bytes);                                     /* 1.2 KiB */
short_text duration_text(uint64_t seconds);                               /* 2:05:09 */
short_text date_text(int64_t seconds); /* 2026-03-01 14:05:09, in local time */

/* Decimal digits and nothing else. */
bool parse_count(const char *text, uint64_t *count);
/* A count of bytes, or of K, M or G, which are powers of 1,024 and may be followed by B or iB. */
bool parse_size(const char *text, uint64_t *bytes);

#endif
