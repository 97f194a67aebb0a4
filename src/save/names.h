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
    uint8_t
        *zeros; /* By catalog: zero until it is asked, then one more than whether it has entry 0. */
    /* Values in tables from `visit` that were found to be the first of their names. One that is
     * taken for another at its address only goes unchecked. */
    const tl_enum_value *checked[256];
    tli_arena arena;
} tli_name_cache;

TLI_INLINE const tl_enum_value **tli_checked_place(tli_name_cache *cache,
                                                   const tl_enum_value *value)
{
    return &cache->checked[(uintptr_t)value / 8 % TL_COUNT(cache->checked)];
}

bool tli_ask_for_entry_zero(tli_name_cache *cache, const tl_call *call, uint32_t source);

/* Whether zero in the op's field is an entry of its catalog, although no other null value is set.
 * A catalog of pointers must not be asked for the name of a null one. */
TLI_INLINE bool tli_is_entry_zero(tli_name_cache *cache, const tl_call *call, const tli_op *op)
{
    return !op->field->null_value && (op->field->size < sizeof(void *) || op->field->as) &&
           (cache->zeros[op->source] ? cache->zeros[op->source] > 1
                                     : tli_ask_for_entry_zero(cache, call, op->source));
}

uint32_t tli_find_name(tli_name_cache *cache, tl_call *call, tl_writer *writer, const tli_op *op,
                       uint64_t value);

/* The number of the name that `value` has in the op, plus one; zero on failure, and for an
 * enum value that has none. */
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
        if (*tli_checked_place(cache, guess) == guess && guess->name &&
            (uint64_t)guess->value == value && (!value || guess[-1].value == guess->value - 1))
            return tli_writer_name(writer, guess->name) + 1;
    }
    return tli_find_name(cache, call, writer, op, value);
}

#endif
