/* Text that is being built. Zeroed, a buffer is empty. */
#ifndef TOOL_BUFFER_H
#define TOOL_BUFFER_H

#include "support/containers.h"

typedef struct buffer {
    char *data;
    size_t size;
    size_t capacity;
} buffer;

/* Adds `size` bytes for the caller to fill. */
char *buffer_extend(buffer *out, size_t size);
void buffer_add(buffer *out, const void *data, size_t size);
void buffer_add_uint(buffer *out, uint64_t number);
void buffer_add_int(buffer *out, int64_t number);
void buffer_repeat(buffer *out, const char *string, size_t count);
void buffer_format(buffer *out, const char *format, ...) TLI_PRINTF(2, 3);
void buffer_release(buffer *out);

static inline void buffer_add_char(buffer *out, char c)
{
    if (out->size < out->capacity)
        out->data[out->size++] = c;
    else
        buffer_add(out, &c, 1);
}

static inline void buffer_add_string(buffer *out, const char *string)
{
    buffer_add(out, string, strlen(string));
}

static inline tl_text buffer_text(const buffer *in)
{
    return (tl_text){in->data ? in->data : "", in->size};
}

static inline tl_text text_of(const char *string)
{
    return (tl_text){string, strlen(string)};
}

static inline bool texts_equal(tl_text a, tl_text b)
{
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

/* Orders texts by their bytes, as strcmp does. */
int texts_compare(tl_text a, tl_text b);

#endif
