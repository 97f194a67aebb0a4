/* A set of strings, numbered from 1 in the order they were added. Zeroed, it is empty. */
#ifndef TLI_STRING_SET_H
#define TLI_STRING_SET_H

#include "base/arena.h"
#include "base/array.h"

typedef struct tli_strings {
    TLI_ARRAY(tl_text) texts; /* String n is item n - 1. Each ends with a NUL and never moves. */
    uint32_t *slots;
    size_t slot_count;
    uint64_t secret;
    tli_arena arena;
} tli_strings;

/* The string's number; zero if it is not there. */
uint32_t tli_strings_find(const tli_strings *strings, const void *text, size_t size);
/* The string's number, old or new; zero on failure. */
uint32_t tli_strings_add(tli_memory *memory, tli_strings *strings, const void *text, size_t size);
void tli_strings_release(tli_memory *memory, tli_strings *strings);

#endif
