/** The steps of a hand-written save: values by position, in the machine's byte order.
 *
 *  Each step takes a cursor and returns it moved, so that it stays in a register. Reading checks
 *  only what has a length; the rest of a node fits in the padding behind its batch. */
#ifndef DRIVER_POSITIONAL_H
#define DRIVER_POSITIONAL_H

#include "frames.h"
#include "require.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static inline char *put(char *at, const void *data, size_t size)
{
    memcpy(at, data, size);
    return at + size;
}

static inline const char *get(const char *at, void *data, size_t size)
{
    memcpy(data, at, size);
    return at + size;
}

#define PUT(at, lvalue) ((at) = put(at, &(lvalue), sizeof(lvalue)))
#define PUT_AS(at, type, value) ((at) = put(at, &(type){(type)(value)}, sizeof(type)))
#define GET(at, lvalue) ((at) = get(at, &(lvalue), sizeof(lvalue)))
#define GET_BOOL(at, lvalue) ((lvalue) = *(at)++ != 0)

static inline void require_bytes(const char *at, const char *end, size_t size)
{
    require(end - at >= (ptrdiff_t)size, "a node overruns its batch");
}

/** A char array of up to 256 bytes. Copying it whole is quicker than copying its text. */
static inline char *put_chars(char *at, const char *chars, size_t capacity)
{
    size_t size = strlen(chars);
    PUT_AS(at, uint8_t, size);
    memcpy(at, chars, capacity);
    return at + size;
}

/** Into a zeroed array. */
static inline const char *get_chars(const char *at, char *chars, size_t capacity)
{
    uint8_t size;
    GET(at, size);
    require(size < capacity, "a name is too long");
    return get(at, chars, size);
}

/** Room for a list; null for no items. */
static inline void *new_items(size_t count, size_t item_size)
{
    return count > 0 ? allocated(malloc(count * item_size)) : NULL;
}

/** A list of items that have no padding and no pointers. */
static inline char *put_items(char *at, const void *items, size_t count, size_t item_size)
{
    return count ? put(at, items, count * item_size) : at;
}

static inline void *get_items(const char **at, const char *end, size_t count, size_t item_size)
{
    require_bytes(*at, end, count * item_size);
    void *items = new_items(count, item_size);
    if (items)
        *at = get(*at, items, count * item_size);
    return items;
}

/** A `char *`, which may be null. */
static inline char *put_string(char *at, const char *string)
{
    size_t size = string ? strlen(string) + 1 : 0;
    PUT_AS(at, uint16_t, size);
    return put_items(at, string, size, 1);
}

static inline const char *get_string(const char *at, const char *end, char **string)
{
    uint16_t size;
    GET(at, size);
    *string = get_items(&at, end, size, 1);
    require(size == 0 || at[-1] == '\0', "a string has no end");
    return at;
}

/** Where the next node goes in the batch that starts at `batch`, which is written out if full. */
static inline char *make_room(frame_writer *frames, char *batch, char *at)
{
    if (at - batch < BATCH_SIZE)
        return at;
    frame_writer_add(frames, batch, (size_t)(at - batch));
    return batch;
}

#endif
