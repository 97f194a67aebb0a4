/* A pattern compiled for checking. A run of values of fixed size is the same bytes in every node
 * but for its holes, so one masked comparison checks it, however its values nest. */
#ifndef TLI_STENCIL_H
#define TLI_STENCIL_H

#include "base/utf8.h"
#include "cbor/pattern.h"
#include "cbor/scan.h"

/* Sixteen bytes of a run. */
typedef struct tli_mask_block {
    uint8_t bits[16];
    uint8_t mask[16];
} tli_mask_block;

/* A name or a reference in a run. Its number is the eight bytes at `offset`, shifted right. */
typedef struct tli_hole {
    uint32_t field;
    tl_type type; /* TL_TYPE_ABSENT after a run's last. */
    uint16_t offset;
    uint8_t shift;
} tli_hole;

/* A run, and the value of varying size that follows it. */
typedef struct tli_run {
    const tli_mask_block *blocks;
    const tli_hole *holes;
    uint32_t size;
    uint32_t hole_count;
    uint32_t field;
    uint32_t item_runs; /* Of a list. They come next, and the last is followed by nothing. */
    uint32_t key;       /* Those of a choice come case by case. The first of each has its key, */
    uint32_t case_runs; /* and their number. */
    uint8_t form;       /* TLI_FORM_FIXED if nothing follows. */
    uint8_t type;
    uint8_t declared; /* The type of a whole field, or TL_TYPE_ABSENT. */
    uint8_t nesting;
    uint8_t unit; /* The size of a packed array's numbers, or one. */
} tli_run;

/* Zeroed, it has learnt nothing and must not be matched. */
typedef struct tli_stencil {
    tli_pattern pattern;
    TLI_ARRAY(tli_run) runs;
    TLI_ARRAY(tli_mask_block) blocks;
    TLI_ARRAY(tli_hole) holes;
} tli_stencil;

/* Makes it match the checked fields at `at` too. It fails as tli_pattern_learn does. */
bool tli_stencil_learn(tli_memory *memory, tli_stencil *stencil, const tl_layout *layout,
                       const uint8_t *at);
void tli_stencil_release(tli_memory *memory, tli_stencil *stencil);

/* These check as the scanner would, and return the end of what they read. Null with no error means
 * that the bytes do not match, and may have left references with the scanner. */
const uint8_t *tli_match_varying(tli_scanner *scanner, const tli_run *run, const uint8_t *at,
                                 const uint8_t *end);

TLI_INLINE const uint8_t *tli_match_fixed(tli_scanner *scanner, const tli_run *run,
                                          const uint8_t *at, const uint8_t *end)
{
    if (TLI_UNLIKELY((ptrdiff_t)run->size > end - at))
        return NULL;
    const uint8_t *stop = at + run->size;
    const tli_mask_block *block = run->blocks;
    for (const uint8_t *part = at; part < stop; part += sizeof block->bits, block++)
        if (TLI_UNLIKELY(((tli_load_le64(part) & tli_load_le64(block->mask)) !=
                          tli_load_le64(block->bits)) ||
                         ((tli_load_le64(part + 8) & tli_load_le64(block->mask + 8)) !=
                          tli_load_le64(block->bits + 8))))
            return NULL;
    if (!run->hole_count)
        return stop;
    tli_references *references = &scanner->references;
    if (TLI_UNLIKELY(references->capacity - references->count < run->hole_count) &&
        !tli_scanner_grow(scanner, run->hole_count))
        return NULL;
    tl_reference *next = references->items + references->count;
    for (const tli_hole *hole = run->holes; hole->type; hole++) {
        uint64_t number = tli_load_be64(at + hole->offset) >> hole->shift;
        if (hole->type == TL_TYPE_NAME) {
            if (TLI_UNLIKELY(number >= scanner->names->count))
                return NULL;
        } else if (TLI_LIKELY(number)) {
            *next++ = (tl_reference){number, hole->field, hole->type};
        }
    }
    references->count = (size_t)(next - references->items);
    return stop;
}

TLI_INLINE const uint8_t *tli_stencil_match(tli_scanner *scanner, const tli_run *run,
                                            const uint8_t *at, const uint8_t *end)
{
    at = tli_match_fixed(scanner, run, at, end);
    return at && run->form != TLI_FORM_FIXED ? tli_match_varying(scanner, run, at, end) : at;
}

#endif
