/* From an object to its class and its id.
 *
 * An object's identity is its id. An automatic id goes with the object as each of its first bases,
 * so it is the same through whichever class the object is met. An object without an id can be
 * reached only as a root or a child, and there its address and class stand in for one. */
#ifndef TLI_IDENTIFY_H
#define TLI_IDENTIFY_H

#include "save/state.h"

/* An object's marks. */
enum {
    TLI_PROBED = 2,
    TLI_WRITTEN = 4,
    TLI_SHARED = 16, /* It is in line to be written as a shared object, or has been. */
    TLI_EARLY = 8 /* Its tree was written for another that needs it, before the engine added it. */
};

/* The rest of tli_identify, once any `identify` has been asked about `object` plus `shift`. */
bool tli_take_identity(tl_saver *saver, uint32_t declared, tl_object object, size_t shift,
                       const tl_identity *identity, bool referred, tli_known *known);

bool tli_find_id(tl_saver *saver, tli_known *known, bool referred);

void tli_note_own_id_slowly(tl_saver *saver, uint64_t id);
bool tli_check_own_ids(tl_saver *saver);

/* A reference has an id of the engine's. If its target is not saved, an automatic id could pass for
 * it. */
TLI_INLINE uint64_t tli_note_own_id(tl_saver *saver, uint64_t id)
{
    if (TLI_UNLIKELY(id - saver->options.first_automatic_id < saver->identities.least_own))
        tli_note_own_id_slowly(saver, id);
    return id;
}

/* `declared` may be zero. With `referred`, the object must have an id. */
TLI_INLINE bool tli_identify(tl_saver *saver, uint32_t declared, tl_object object, bool referred,
                             tli_known *known)
{
    tl_call *call = &saver->call;
    const tl_registry *registry = call->registry;
    const tli_class *of = declared ? tli_registry_class(registry, declared) : NULL;
    const tli_class *by = of ? of->identify.of : NULL;
    void (*identify)(tl_call *, void *, tl_identity *) = by   ? by->description.identify
                                                         : of ? NULL
                                                              : saver->options.identify;
    size_t shift = by ? of->identify.shift : 0;
    tl_identity identity = {.object = object + shift};
    if (identify) {
        tli_call_begin(call, TLI_IN_OTHER, of, by);
        identify(call, call->user, &identity);
    }
    /* The usual answer is a class's number or nothing, for an object whose id is at hand. */
    size_t index = (identity.class_number ? identity.class_number
                    : identity.class_name ? 0
                                          : declared) -
                   1U;
    if (TLI_LIKELY(index < registry->classes.count &&
                   (!declared || saver->classes[index].is_a == declared || index + 1 == declared) &&
                   !(shift | identity.dead | identity.external) && !tli_failed(call->error))) {
        *known = (tli_known){registry->classes.items[index], identity.object, identity.id};
        if (referred)
            tli_note_own_id(saver, known->id);
        return known->id || !(referred | saver->has_extras | known->of->id_size) ||
               tli_find_id(saver, known, referred);
    }
    return tli_take_identity(saver, declared, object, shift, &identity, referred, known);
}

/* Handle 0 cannot both be an object and mean none. These note each use, and fail on the second
 * kind. */
bool tli_note_handle_zero(tl_saver *saver, const tli_known *known);
void tli_note_zero_as_none(tl_saver *saver, uint32_t target);

/* The id to save for a reference to `object`, which is not null; zero if it is dead or on failure.
 */
uint64_t tli_refer(tl_saver *saver, uint32_t target, tl_object object, tl_type type, tl_storage as);

/* The id for the op's reference that lies at `from`; zero for null, and on failure. */
TLI_INLINE uint64_t tli_reference_id(tl_saver *saver, const tli_op *op, const char *from)
{
    const tl_field *field = op->field;
    uint64_t stored = field->size == 8 ? tli_load_bits(from, 8) : tli_load_bits(from, 4);
    if (stored == (field->size == 8 ? field->null_value : (uint32_t)field->null_value)) {
        if (field->as == TL_AS_HANDLE && !stored)
            tli_note_zero_as_none(saver, op->target);
        return 0;
    }
    if (field->as == TL_AS_ID)
        return stored ? tli_note_own_id(saver, stored)
                      : tli_fail(saver->call.error, TL_ERR_RANGE,
                                 "id zero is neither null nor an entity");
    const tli_class *of = op->target ? tli_registry_class(saver->call.registry, op->target) : NULL;
    uint64_t id = of && of->has_plain_id && stored && field->as != TL_AS_SHARED &&
                          !saver->options.reachable && !saver->restorer.first && !saver->instant
                      ? tli_load_bits((const char *)tl_pointer(stored) + of->id_offset, of->id_size)
                      : 0;
    return id ? tli_note_own_id(saver, id)
              : tli_refer(saver, op->target, stored, tli_reference_type(field), field->as);
}

/* Has it now, or with a tree that is being held when that is written. */
void tli_have_effect(tl_saver *saver, tli_effect_kind kind, tli_known known);
/* Frees one block. False once nothing is left. */
bool tli_identities_release_some(tli_memory *memory, tli_identities *identities);
/* Steps to the object's parent, which is `depth` above where the climb began. False if it has none,
 * and on failure. */
bool tli_climb(tl_saver *saver, tli_known *known, uint64_t depth);

/* The next automatic id. */
uint64_t tli_new_id(tl_saver *saver);
/* Sets `mark` on the object, and returns the marks it had. */
uint32_t tli_mark(tl_saver *saver, tli_known known, uint32_t mark);
bool tli_has_mark(const tl_saver *saver, tli_known known, uint32_t marks);
/* The engine adds a root that is marked TLI_EARLY. */
bool tli_redeem_early(tl_saver *saver, tli_known root);
/* The root of the tree that the object is in. */
bool tli_find_root(tl_saver *saver, tli_known *known);

#endif
