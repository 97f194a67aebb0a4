/* Encoding values: a node's fields, or one value that stands alone. Failures have no place; whoever
 * owns the out adds it, with the help of tli_out_field_name. */
#ifndef TLI_OUT_H
#define TLI_OUT_H

#include "cbor/value.h"
#include "treeline/stream.h"

/* What a node's fields need from their file. Each returns false on failure. */
typedef struct tli_out_host {
    bool (*name)(tl_out *out, tl_text name, uint64_t *number);
    /* Adds a field to the node's layout. */
    bool (*field)(tl_out *out, const char *name, tl_type type);
    bool (*reference)(tl_out *out, tl_type type, uint64_t id);
    /* Gives the field being put another type in the node's layout. */
    bool (*retype)(tl_out *out, tl_type type);
} tli_out_host;

typedef struct tli_container {
    size_t head;     /* Where its count goes. */
    uint64_t count;  /* Items so far, keys included. */
    uint64_t wanted; /* The items that it was begun with, or UINT64_MAX. */
    bool by_visit;   /* The saver's. */
    tl_type type;
} tli_container;

struct tl_out {
    tli_bytes bytes;
    size_t start; /* What comes before it is the owner's. */
    tli_memory *memory;
    tl_error *error;
    const tli_out_host *host; /* Null for a value that stands alone. */
    uint64_t size_limit;
    uint64_t nesting_limit;

    bool accepting;
    const tl_layout_field *fields; /* Those that come without a key. */
    uint32_t field_count;
    uint32_t field; /* How many are complete. */
    TLI_ARRAY(tli_container) open;
    tli_bytes key; /* Of the current field, if it has one; it ends with a NUL. */
    bool has_key;
    bool has_opaque_bytes; /* Bytes or a packed array were put. */
};

void tli_out_init(tl_out *out, tli_memory *memory, const tl_limits *limits,
                  const tli_out_host *host);
void tli_out_release(tl_out *out);

TLI_INLINE void tli_out_start(tl_out *out, const tl_layout_field *fields, size_t field_count)
{

    out->fields = fields;
    out->field_count = (uint32_t)field_count;
    out->field = 0;
    out->accepting = true;
}

uint8_t *tli_out_grow(tl_out *out, size_t size);

/* Room for `size` more bytes and TLI_SLACK beyond; null on failure. The limit is looked at only
 * when the buffer grows. */
TLI_INLINE uint8_t *tli_out_reserve(tl_out *out, size_t size)
{
    size_t room = out->bytes.capacity - out->bytes.count;
    return TLI_LIKELY(size <= room && room - size >= TLI_SLACK)
               ? out->bytes.items + out->bytes.count
               : tli_out_grow(out, size);
}

TLI_INLINE tli_container *tli_out_innermost(const tl_out *out)
{
    return out->open.count ? &out->open.items[out->open.count - 1] : NULL;
}

/* Each value goes between these two. The first returns the type that it is stored as: `type` in a
 * typed field, TL_TYPE_ANY where it must describe itself, TL_TYPE_ABSENT on failure. */
tl_type tli_out_enter(tl_out *out, tl_type type);

TLI_INLINE void tli_out_leave(tl_out *out, const uint8_t *end)
{
    out->bytes.count = (size_t)(end - out->bytes.items);
    if (out->open.count) {
        out->open.items[out->open.count - 1].count++;
    } else {
        out->field++;
        out->has_key = false;
    }
}

/* Makes the value that was entered a container whose items start at `first`; null on failure. */
TLI_INLINE tli_container *tli_out_open(tl_out *out, tl_type type, const uint8_t *first)
{
    if (TLI_UNLIKELY(out->open.count >= out->nesting_limit)) {
        tli_fail_limit(out->error, "a value's nesting", "nesting", out->nesting_limit);
        return NULL;
    }
    out->bytes.count = (size_t)(first - out->bytes.items);
    tli_container open = {.head = out->bytes.count - 1, .wanted = UINT64_MAX, .type = type};
    return TLI_PUSH(out->memory, &out->open, open) ? tli_out_innermost(out) : NULL;
}

/* Ends the innermost container, for whose count one byte was set aside. */
void tli_out_close(tl_out *out);

/* Checks that nothing is left open, and leaves out the fields that were not put. */
bool tli_out_complete(tl_out *out);

TLI_INLINE bool tli_out_finish(tl_out *out)
{
    bool complete = out->field >= out->field_count && !out->open.count && !out->has_key;
    if (!complete && !tli_out_complete(out))
        return false;
    out->accepting = false;
    out->field_count = 0;
    return !tli_failed(out->error);
}
/* The field being put, or null. */
const char *tli_out_field_name(const tl_out *out);

/* As tl_put_text, but anything other than UTF-8 is an error. */
void tli_put_utf8(tl_out *out, const char *text, size_t size);
void tli_put_name(tl_out *out, tl_text name);
void tli_put_key(tl_out *out, tl_text name);
/* -1 - `argument`, for any argument. */
void tli_put_negative(tl_out *out, uint64_t argument);
void tli_put_undefined(tl_out *out);
/* Numbers that are little-endian already. */
void tli_put_stored_numbers(tl_out *out, tl_element element, const void *numbers, size_t size);

/* As tl_put_value, with every id that is not zero replaced by what `map` gives. */
typedef uint64_t tli_id_map(void *context, uint64_t id);
void tli_put_mapped(tl_out *out, tl_value value, tli_id_map *map, void *context);

#endif
