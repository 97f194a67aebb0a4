#include "save/identify.h"

#include "references/faults.h"

uint32_t tli_mark(tl_saver *saver, tli_known known, uint32_t mark)
{
    tli_entry *entry = tli_map_add(saver->call.memory, &saver->identities.objects, known.object,
                                   known.of->class_number);
    uint32_t before = entry ? entry->flags : mark;
    if (entry)
        entry->flags |= mark;
    return before;
}

bool tli_has_mark(const tl_saver *saver, tli_known known, uint32_t marks)
{
    const tli_entry *entry =
        tli_map_find(&saver->identities.objects, known.object, known.of->class_number);
    return entry && (entry->flags & marks);
}

uint64_t tli_new_id(tl_saver *saver)
{
    uint64_t *id = &saver->identities.last_id;
    do
        ++*id;
    while (tli_map_find(&saver->writer->externals, *id, 1) ||
           tli_restorer_has_external(&saver->restorer, *id));
    return *id;
}

bool tli_find_id(tl_saver *saver, tli_known *known, bool referred)
{
    tl_call *call = &saver->call;
    const tli_class *of = known->of;
    if (of->id_size) {
        const char *base = tli_call_locate(call, of, known->object);
        if (!base)
            return false;
        if ((known->id = tli_load_bits(base + of->id_offset, of->id_size)))
            return true;
    }
    if (saver->options.automatic_ids && of->referable) {
        tli_entry *entry =
            tli_map_add(call->memory, &saver->identities.objects, known->object, of->class_number);
        if (!entry)
            return false;
        if (!entry->value)
            entry->value = tli_new_id(saver);
        known->id = entry->value;
    }
    if (!known->id)
        known->id = tli_restore_id(&saver->restorer, (tli_holder){of->class_number, known->object});
    if (!known->id && referred)
        tli_fail_without_id(call->error, of->description.name, saver->options.automatic_ids);
    return !tli_failed(call->error);
}

/* The class that an identity names, or else `declared`. */
static bool class_of(tl_call *call, const tl_identity *identity, uint32_t declared,
                     uint32_t *number)
{
    *number = identity->class_number ? identity->class_number : declared;
    if (!identity->class_number && identity->class_name)
        return tli_call_class_number(call, identity->class_name, number);
    if (*number > call->registry->classes.count)
        return tli_fail(call->error, TL_ERR_USAGE, "no class has the number %" PRIu32, *number);
    return *number || tli_fail(call->error, TL_ERR_USAGE,
                               "an object's class is not declared, and no `identify` names it");
}

bool tli_take_identity(tl_saver *saver, uint32_t declared, tl_object object, size_t shift,
                       const tl_identity *identity, bool referred, tli_known *known)
{
    tl_call *call = &saver->call;
    *known = (tli_known){0};
    if (tli_failed(call->error) || identity->dead)
        return !tli_failed(call->error);
    if (identity->external) {
        known->id = identity->id;
        tl_writer_add_external(saver->writer, identity->id);
        return !tli_failed(call->error);
    }
    uint32_t number;
    if (!class_of(call, identity, declared, &number))
        return false;
    /* An object that `identify` left alone is where it was. */
    bool unmoved = identity->object == object + shift && number == declared;
    *known = (tli_known){tli_registry_class(call->registry, number),
                         unmoved ? object : identity->object, identity->id};
    if (declared && number != declared && !tli_class_part(known->of, declared))
        return tli_fail(call->error, TL_ERR_WRONG_CLASS, "an object is of class %s, not %s",
                        known->of->description.name, tli_class_name(call->registry, declared));
    if (declared && number != declared)
        saver->classes[number - 1].is_a = declared;
    return known->id || tli_find_id(saver, known, referred);
}

uint64_t tli_refer(tl_saver *saver, uint32_t target, tl_object object, bool is_need)
{
    tl_call *call = &saver->call;
    /* `visit` may be running, and must find its call as it left it. */
    const tli_class *of = call->of;
    const tli_class *by = call->by;
    tli_callback callback = call->callback;
    tli_known known;
    bool good = tli_identify(saver, target, object, true, &known);
    tli_call_begin(call, callback, of, by);
    if (good && known.of && saver->options.reachable) {
        if (!(tli_mark(saver, known, TLI_QUEUED) & (TLI_QUEUED | TLI_WRITTEN)))
            (void)TLI_PUSH(call->memory, &saver->identities.reached, known);
        if (is_need && saver->writer->dry)
            (void)TLI_PUSH(call->memory, &saver->identities.needed, known);
    }
    return tli_failed(call->error) ? 0 : known.id;
}

bool tli_find_root(tl_saver *saver, tli_known *known)
{
    tl_call *call = &saver->call;
    for (uint64_t depth = 0; known->of->parent.of; depth++) {
        const tli_class *of = known->of;
        const tli_class *by = of->parent.of;
        tl_identity parent = {0};
        uint32_t number;
        tli_known above;
        tli_call_begin(call, TLI_IN_OTHER, of, by);
        if (!by->description.parent(call, call->user, known->object + of->parent.shift, &parent))
            break;
        if (depth == saver->writer->limits.depth)
            tli_fail_limit(call->error, "a chain of parents", "depth", depth);
        if (tli_failed(call->error) || !class_of(call, &parent, by->class_number, &number) ||
            !tli_identify(saver, number, parent.object, false, &above) || !above.of)
            break;
        *known = above;
    }
    if (tli_failed(call->error))
        tli_error_place(call->error, 0, known->id, known->of->description.name, tli_blamed(call));
    return !tli_failed(call->error);
}
