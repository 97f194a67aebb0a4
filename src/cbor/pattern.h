/* What all the nodes of one layout have had in common so far. Learning from a node only ever makes
 * a pattern more general, so every earlier node still has it. */
#ifndef TLI_PATTERN_H
#define TLI_PATTERN_H

#include "cbor/value.h"
#include "treeline/stream.h"

enum {
    TLI_MOST_MEMBERS = 250
}; /* A struct with more is anything. */

typedef enum tli_form {
    TLI_FORM_FIXED,  /* The bytes, and then `hole` that may be anything. */
    TLI_FORM_NUMBER, /* The tag, and then an integer, a name or an id of any width. */
    TLI_FORM_STRING, /* The tag, and then text or bytes of any length. */
    TLI_FORM_STRUCT, /* The bytes, and then a key and a value for each member. */
    TLI_FORM_CHOICE, /* The bytes, and then one of its keys, of any width, with its value. */
    TLI_FORM_TUPLE,  /* The bytes, and then `count` like items or pairs. */
    TLI_FORM_LIST,   /* Any number of like items or pairs. */
    TLI_FORM_ANY
} tli_form;

/* One value. Tokens are numbered from 1, and zero is none. */
typedef struct tli_token {
    uint8_t form;
    uint8_t type;     /* A tl_type; any integer is TL_TYPE_INT here. */
    uint8_t tag_size; /* Of the first of the bytes, */
    uint8_t size;     /* and of them all. */
    /* They end with a head's initial byte, or with a whole length or key. */
    uint8_t bytes[11];
    uint8_t mask; /* The bits of the last that count. */
    bool is_full; /* The top bit of an integer's hole may be set. */
    uint16_t hole;
    uint16_t first; /* Of its items. A list that has always been empty has none. */
    uint16_t next;
    uint16_t count;
} tli_token;

/* Zeroed, it has seen nothing. */
typedef struct tli_pattern {
    TLI_ARRAY(tli_token) tokens;
    uint16_t first; /* That of the first field. */
} tli_pattern;

TLI_INLINE tli_token *tli_pattern_token(const tli_pattern *pattern, uint16_t n)
{
    return n ? &pattern->tokens.items[n - 1] : NULL;
}

/* Takes in the checked fields at `at`. False on failure, and with no error if that would take too
 * many tokens; the pattern is then of no use. */
bool tli_pattern_learn(tli_memory *memory, tli_pattern *pattern, const tl_layout *layout,
                       const uint8_t *at);

#endif
