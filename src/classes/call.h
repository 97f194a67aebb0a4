/* What a saver and a loader share: the context that callbacks get. */
#ifndef TLI_CALL_H
#define TLI_CALL_H

#include "classes/registry.h"
#include "treeline/layer.h"

/* The slot of a root that is saved only because references share it. */
#define TLI_SLOT_SHARED "treeline.shared"
/* Among a layout's bases, it says that the layout has a field for each slot. */
#define TLI_LISTS_SLOTS "#slots"

typedef enum tli_callback {
    TLI_IN_OTHER,
    TLI_IN_CREATE,
    TLI_IN_VISIT,
    TLI_IN_MIGRATE
} tli_callback;

enum {
    TLI_RECENT_CLASSES = 64
};

struct tl_call {
    const tli_class *of; /* The class at work, */
    const tli_class *by; /* and the one whose callback is running. */
    tli_callback callback;
    bool interrupted; /* The node will be held or left out, so nothing more is read. */
    void *user;
    tl_error *error;
    tli_memory *memory;
    const tl_registry *registry;
    tl_loader *loader; /* One of these two is null. */
    tl_saver *saver;

    const char *was;
    tl_layer layer;
    uint64_t serial; /* For tl_call_occasion; zero until it is asked for. */
    uint64_t put_off;
    uintptr_t stack; /* An address in the public call that is running. */

    bool has_blame;
    char blame[64]; /* The field at fault. */
    /* Names given as text again and again are mostly literals, so the address is a good guess. */
    const tli_class *recent[TLI_RECENT_CLASSES];
};

TLI_INLINE bool tli_call_ok(const tl_call *call)
{
    return !tli_failed(call->error) && !call->interrupted;
}

TLI_INLINE void tli_call_begin(tl_call *call, tli_callback callback, const tli_class *of,
                               const tli_class *by)
{
    call->callback = callback;
    call->of = of;
    call->by = by;
}

/* Whether the address lies on the stack between here and the public call. */
bool tli_is_local(const tl_call *call, uintptr_t address);

/* Names the field at fault, unless one is named already or `field` is null. Returns false. */
bool tli_blame(tl_call *call, const char *field);

TLI_INLINE const char *tli_blamed(const tl_call *call)
{
    return call->has_blame ? call->blame : NULL;
}

const tli_class *tli_call_find_class(tl_call *call, const char *name);

/* The number of the class called `name`, or zero for null. False if there is no such class. */
TLI_INLINE bool tli_call_class_number(tl_call *call, const char *name, uint32_t *number)
{
    *number = 0;
    if (!name)
        return true;
    const tli_class **recent = &call->recent[(uint32_t)(uintptr_t)name * 0x9e3779b9U >> 26];
    if (TLI_UNLIKELY(!*recent || strcmp((*recent)->description.name, name) != 0) &&
        !(*recent = tli_call_find_class(call, name)))
        return false;
    *number = (*recent)->class_number;
    return true;
}

/* The class that an identity names, or else `declared`. */
bool tli_identity_class(tl_call *call, const tl_identity *identity, uint32_t declared,
                        uint32_t *number);

/* Makes an op of a descriptor that no registry has checked, unless it is unsound. */
bool tli_call_compile(tl_call *call, const tl_field *field, tli_op *op);

/* The op of a struct's member or a union's case, which may be made in `room`; null on failure. */
TLI_INLINE const tli_op *tli_call_member(tl_call *call, const tli_op *op, size_t index,
                                         tli_op *room)
{
    if (op->members)
        return &op->members[index];
    return tli_call_compile(call, &op->field->fields[index], room) ? room : NULL;
}

/* Fails with TL_ERR_USAGE if there is a `problem` with a descriptor. True if there is none. */
bool tli_call_check(tl_call *call, const char *problem);
/* Fails with TL_ERR_USAGE: `function` belongs `where`. */
bool tli_call_misplaced(tl_call *call, const char *function, const char *where);
/* The struct that the table of class `of` describes; null on failure. */
void *tli_call_locate_handle(tl_call *call, const tli_class *of, tl_object object);

TLI_INLINE void *tli_call_locate(tl_call *call, const tli_class *of, tl_object object)
{
    return of->locate.of || !object ? tli_call_locate_handle(call, of, object) : tl_pointer(object);
}

#endif
