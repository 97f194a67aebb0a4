/* The numbers that a file gives the names of enum values and catalog entries. Each is looked up
 * once. */
#ifndef TLI_SAVE_NAMES_H
#define TLI_SAVE_NAMES_H

#include "classes/call.h"
#include "stream/node_writer.h"

enum {
    TLI_SMALL_VALUES = 512
};

/* Both have a name's number plus one, or zero. */
typedef struct tli_name_cache {
    uint32_t **small; /* By source, and then by value. */
    tli_map large;
    tli_arena arena;
} tli_name_cache;

uint32_t tli_find_name(tli_name_cache *cache, tl_call *call, tl_writer *writer, const tli_op *op,
                       uint64_t value);

/* The number of the name that `value` has in the op, plus one; zero on failure. */
TLI_INLINE uint32_t tli_name_of(tli_name_cache *cache, tl_call *call, tl_writer *writer,
                                const tli_op *op, uint64_t value)
{
    const tl_field *field = op->field;
    if (op->source) {
        const uint32_t *small = cache->small[op->source];
        if (TLI_LIKELY(small && value < TLI_SMALL_VALUES && small[value]))
            return small[value];
    } else if (value < field->value_count) {
        /* Most enums count up from zero. */
        const tl_enum_value *guess = &field->values[value];
        if (guess->name && (uint64_t)guess->value == value &&
            (!value || guess[-1].value == guess->value - 1))
            return tli_writer_name(writer, guess->name) + 1;
    }
    return tli_find_name(cache, call, writer, op, value);
}

#endif
