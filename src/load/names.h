/* What a file's names stand for in enums and catalogs. Each is looked up once. */
#ifndef TLI_NAMES_H
#define TLI_NAMES_H

#include "base/map.h"
#include "classes/call.h"

/* What a name was last found to be. */
typedef struct tli_meaning {
    uint64_t value;
    uint32_t key;
    uint32_t
        guess; /* Its index in the last table that is no source, such as an enum from `visit`. */
} tli_meaning;

typedef struct tli_answers {
    TLI_ARRAY(tli_meaning) latest; /* By the name's number. */
    tli_map all;                   /* By that and the source. */
} tli_answers;

/* A meaning that has this key suits the op, whose field it is known to fit. */
TLI_INLINE uint32_t tli_meaning_key(const tli_op *op)
{
    return op->source * 8 + (uint32_t)op->field->size;
}

/* The enum value, flags or catalog entry that `value` stands for in the op. */
bool tli_look_up(tli_answers *answers, tl_call *call, const tli_op *op, tl_value value,
                 uint64_t *found);
/* Text that a C string can hold. */
bool tli_get_string(tl_value value, tl_text *text);

/* The name that what was found will be saved under; null if it has none. */
const char *tli_name_today(const tl_call *call, const tli_op *op, uint64_t found);

#endif
