/* Stepping through an object's children, and listing those of one whose children may have keys.
 * A save and a load list them alike, so that both give each child the same slot. */
#ifndef TLI_SIBLINGS_H
#define TLI_SIBLINGS_H

#include "classes/call.h"

/* What the slot of a child with a key starts with. */
#define TLI_KEY_MARK '@'

typedef struct tli_sibling {
    tl_object object;
    uint32_t class_number; /* Zero if it is not declared; TLI_SKIPPED if it is dead or external. */
    uint32_t slot;         /* Among `slots`; zero for none. */
    uint32_t saved;        /* In a load: its index in the file plus one, once it is filled. */
    bool has_key;
    bool has_position; /* In a load: one of its parent's names it. */
} tli_sibling;

typedef struct tli_namesakes {
    uint32_t count;
    uint32_t passed;
} tli_namesakes;

/* Zeroed, it is empty. */
typedef struct tli_siblings {
    TLI_ARRAY(tli_sibling) all;
    tli_strings slots;
    TLI_ARRAY(tli_namesakes) namesakes; /* By slot; zero between listings. */
    tli_bytes text;
    tli_arena arena;
    void *iterator;
} tli_siblings;

/* Adds the children of `parent` to `all`. It leaves the call as it found it. */
bool tli_list_siblings(tl_call *call, tli_siblings *siblings, const tli_class *of,
                       tl_object parent);
void tli_siblings_release(tli_memory *memory, tli_siblings *siblings);

TLI_INLINE const char *tli_sibling_slot(const tli_siblings *siblings, const tli_sibling *sibling)
{
    return sibling->slot ? siblings->slots.texts.items[sibling->slot - 1].data : NULL;
}

/* Room for the iterator of any class, aligned for any type; null on failure. */
void *tli_allocate_iterator(tl_call *call, tli_arena *arena);

TLI_INLINE bool tli_step_to_child(tl_call *call, const tli_class *of, tl_object parent,
                                  tl_child *at)
{
    at->slot = at->class_name = NULL;
    call->of = of;
    call->by = of->next_child.of;
    return call->by->description.next_child(call, call->user, parent + of->next_child.shift, at);
}

void tli_end_children(tl_call *call, const tli_class *of, tl_object parent, tl_child *at);
/* Fails unless `child` suits the `child_class` of `of`. */
bool tli_check_child_class(tl_call *call, const tli_class *of, const tli_class *child);

#endif
