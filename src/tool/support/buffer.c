#include "support/buffer.h"

#include <stdarg.h>
#include <stdio.h>

char *buffer_extend(buffer *out, size_t size)
{
    if (size >= out->capacity - out->size)
        MUST(tli_array_grow(account(), (void *)&out->data, &out->capacity, out->size, size + 1, 1));
    out->size += size;
    return out->data + out->size - size;
}

void buffer_add(buffer *out, const void *data, size_t size)
{
    if (size > 0)
        memcpy(buffer_extend(out, size), data, size);
}

void buffer_add_uint(buffer *out, uint64_t number)
{
    char digits[20];
    size_t start = sizeof digits;
    do {
        digits[--start] = (char)('0' + number % 10);
        number /= 10;
    } while (number > 0);
    buffer_add(out, digits + start, sizeof digits - start);
}

void buffer_add_int(buffer *out, int64_t number)
{
    if (number < 0)
        buffer_add_char(out, '-');
    buffer_add_uint(out, number < 0 ? 0 - (uint64_t)number : (uint64_t)number);
}

void buffer_repeat(buffer *out, const char *string, size_t count)
{
    for (size_t i = 0; i < count; i++)
        buffer_add_string(out, string);
}

void buffer_format(buffer *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int size = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    MUST(size >= 0);
    char *room = buffer_extend(out, (size_t)size + 1);
    va_start(arguments, format);
    (void)vsnprintf(room, (size_t)size + 1, format, arguments);
    va_end(arguments);
    out->size--;
}

void buffer_release(buffer *out)
{
    tli_release(account(), out->data, out->capacity);
    *out = (buffer){0};
}

int texts_compare(tl_text a, tl_text b)
{
    size_t shared = a.size < b.size ? a.size : b.size;
    int order = shared > 0 ? memcmp(a.data, b.data, shared) : 0;
    return order != 0 ? order : (a.size > b.size) - (a.size < b.size);
}
