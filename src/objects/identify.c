/* From an object to its class and its id. */
#include "objects/saver.h"

uint32_t tli_mark(tl_saver *saver, tli_known known, uint32_t flag)
{
    tli_entry *entry =
        tli_map_add(saver->call.memory, &saver->objects, known.object, known.of->kind);
    uint32_t before = entry ? entry->flags : flag;
    if (entry)
        entry->flags |= flag;
    return before;
}

bool tli_has_mark(const tl_saver *saver, tli_known known, uint32_t flags)
{
    const tli_entry *entry = tli_map_find(&saver->objects, known.object, known.of->kind);
    return entry && (entry->flags & flags);
}

/* Kept data marks its external ids only when it is written, which may be last. */
static bool is_external(const tl_saver *saver, uint64_t id)
{
    const tl_kept *kept = saver->options.kept;
    const tli_entry *target = kept ? tli_map_find(&kept->targets, id, 1) : NULL;
    return (target && target->flags == TLI_FATE_EXTERNAL) ||
           tli_map_find(&saver->writer->externals, id, 1);
}

uint64_t tli_new_id(tl_saver *saver)
{
    while (is_external(saver, ++saver->last_id))
        continue;
    return saver->last_id;
}

static bool find_id(tl_saver *saver, tli_known *known, bool referred)
{
    tl_call *call = &saver->call;
    const tli_class *of = known->of;
    if (of->id_size) {
        const char *base = tli_call_locate(call, of, known->object);
        if (!base)
            return false;
        known->id = tli_load_bits(base + of->id_offset, of->id_size);
    }
    if (!known->id && saver->options.automatic_ids && of->referable) {
        tli_entry *entry = tli_map_add(call->memory, &saver->objects, known->object, of->kind);
        if (!entry)
            return false;
        if (!entry->value)
            entry->value = tli_new_id(saver);
        known->id = entry->value;
    }
    /* Only kept data may know that objects of this class are referred to. */
    const tl_kept *kept = saver->options.kept;
    uint32_t owner = !known->id && kept ? tli_kept_find_owner(kept, of->kind, known->object) : 0;
    if (owner && tli_kept_owner(kept, owner)->old_id &&
        !(known->id = tli_kept_id(saver, tli_kept_owner(kept, owner)->old_id)))
        return false;
    return known->id || !referred ||
           tli_fail(call->error, TL_ERR_USAGE, "its target, of class %s, has no id; %s",
                    of->description.name,
                    saver->options.automatic_ids ? "mark that class `referable`"
                                                 : "give it one, or set automatic_ids");
}

/* The kind that an identity names, or else `declared`. */
static bool kind_of(tl_call *call, const tl_identity *identity, uint32_t declared, uint32_t *kind)
{
    *kind = identity->class_number ? identity->class_number : declared;
    if (!identity->class_number && identity->class_name)
        return tli_call_kind(call, identity->class_name, kind);
    if (*kind > call->registry->classes.count)
        return tli_fail(call->error, TL_ERR_USAGE, "no class has the number %" PRIu32, *kind);
    return *kind || tli_fail(call->error, TL_ERR_USAGE,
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
    uint32_t kind;
    if (!kind_of(call, identity, declared, &kind))
        return false;
    /* An object that `identify` left alone is where it was. */
    bool unmoved = identity->object == object + shift && kind == declared;
    *known = (tli_known){tli_registry_class(call->registry, kind),
                         unmoved ? object : identity->object, identity->id};
    if (declared && kind != declared && !tli_class_part(known->of, declared))
        return tli_fail(call->error, TL_ERR_WRONG_CLASS, "an object is of class %s, not %s",
                        known->of->description.name, tli_kind_name(call->registry, declared));
    if (declared)
        saver->classes[kind - 1].is_a = declared;
    return known->id || find_id(saver, known, referred);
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
            (void)TLI_PUSH(call->memory, &saver->reached, known);
        if (is_need && saver->writer->dry)
            (void)TLI_PUSH(call->memory, &saver->needed, known);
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
        uint32_t kind;
        tli_known above;
        tli_call_begin(call, TLI_IN_OTHER, of, by);
        if (!by->description.parent(call, call->user, known->object + of->parent.shift, &parent))
            break;
        if (depth == saver->writer->limits.depth)
            tli_fail_limit(call->error, "a chain of parents", "depth", depth);
        if (tli_failed(call->error) || !kind_of(call, &parent, by->kind, &kind) ||
            !tli_identify(saver, kind, parent.object, false, &above) || !above.of)
            break;
        *known = above;
    }
    if (tli_failed(call->error))
        tli_error_place(call->error, 0, known->id, known->of->description.name, tli_blamed(call));
    return !tli_failed(call->error);
}
