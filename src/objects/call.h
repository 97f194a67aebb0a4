/* What a saver and a loader share: the context that callbacks get. */
#ifndef TLI_CALL_H
#define TLI_CALL_H

#include "base/hash.h"
#include "classes/registry.h"
#include "treeline/objects.h"

typedef enum tli_callback {
    TLI_IN_OTHER,
    TLI_IN_CREATE,
    TLI_IN_VISIT,
    TLI_IN_MIGRATE
} tli_callback;

/* Kept data inside a known field finds its way back by its spot: a hash of the names and indexes
 * that lead to it, as the class has them today. Spots are followed only while there is kept data.
 */
TLI_INLINE uint64_t tli_spot_at(uint64_t outer, uint64_t index)
{
    return tli_hash(index, outer + 1);
}

/* `outer` is zero for a field of the node. */
uint64_t tli_spot_named(uint64_t outer, const char *name);

/* What has been done inside one field of one node. */
typedef struct tli_tally {
    uint64_t node;
    uint32_t field;
    uint32_t calls; /* Of tl_call_get or tl_call_put, whose spots go by their order. */
    bool mentioned; /* The kept data knows of the field's references. */
} tli_tally;

enum {
    TLI_RECENT_CLASSES = 16
};

struct tl_call {
    const tli_class *of; /* The class at work, */
    const tli_class *by; /* and the one whose callback is running. */
    tli_callback callback;
    bool interrupted; /* The node will be held or set aside, so nothing more is read. */
    void *user;
    tl_error *error;
    tli_memory *memory;
    const tl_registry *registry;
    tl_loader *loader; /* One of these two is null. */
    tl_saver *saver;

    const char *was;
    uint64_t spot; /* Of the value at hand. */
    tli_tally tally;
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

/* Names the field at fault, unless one is named already or `field` is null. Returns false. */
bool tli_blame(tl_call *call, const char *field);

TLI_INLINE const char *tli_blamed(const tl_call *call)
{
    return call->has_blame ? call->blame : NULL;
}

/* The kind of the class called `name`, or zero for null. False if there is no such class. */
bool tli_call_kind(tl_call *call, const char *name, uint32_t *kind);
const char *tli_kind_name(const tl_registry *registry, uint32_t kind);
/* Fails if there is none. */
const tl_catalog *tli_call_catalog(tl_call *call, const char *name);
/* Fails unless a descriptor that no registry has checked is sound. */
bool tli_call_check_field(tl_call *call, const tl_field *field);
/* Fails with TL_ERR_USAGE: `function` belongs `where`. */
bool tli_call_misplaced(tl_call *call, const char *function, const char *where);
/* The struct that the table of class `of` describes; null on failure. */
void *tli_call_locate_handle(tl_call *call, const tli_class *of, tl_object object);

TLI_INLINE void *tli_call_locate(tl_call *call, const tli_class *of, tl_object object)
{
    return of->locate.of || !object ? tli_call_locate_handle(call, of, object) : tl_pointer(object);
}

TLI_INLINE tli_tally *tli_call_tally(tl_call *call, uint64_t node, uint32_t field)
{
    if (call->tally.node != node || call->tally.field != field)
        call->tally = (tli_tally){.node = node, .field = field};
    return &call->tally;
}

#endif
