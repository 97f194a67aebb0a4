#include "save/identify.h"

#include "references/faults.h"
#include "save/instant.h"

enum {
    BY_ID = TLI_MOST_CLASSES + 1
};

/* An identity as a map has it. */
typedef struct identity_key {
    uint64_t key;
    uint32_t group;
} identity_key;

static identity_key key_of(tli_known known)
{
    return known.id ? (identity_key){known.id, BY_ID}
                    : (identity_key){known.object, known.of->class_number};
}

static tli_entry *add_identity(tl_saver *saver, tli_map *map, tli_known known)
{
    identity_key own = key_of(known);
    return tli_map_add(saver->call.memory, map, own.key, own.group);
}

uint32_t tli_mark(tl_saver *saver, tli_known known, uint32_t mark)
{
    tli_entry *entry = add_identity(saver, &saver->identities.marks, known);
    uint32_t before = entry ? entry->flags : mark;
    if (entry)
        entry->flags |= mark;
    if (entry && mark & TLI_WRITTEN)
        entry->value = entry->value >> 32 << 32 | known.of->class_number;
    return before;
}

bool tli_has_mark(const tl_saver *saver, tli_known known, uint32_t marks)
{
    identity_key own = key_of(known);
    const tli_entry *entry = tli_map_find(&saver->identities.marks, own.key, own.group);
    return entry && (entry->flags & marks);
}

static bool fail_without_identify(tl_saver *saver, const tli_class *of, uint32_t base)
{
    return tli_fail(
        saver->call.error, TL_ERR_USAGE,
        "an object of class %s was first taken for a plain %s; give that class an `identify`",
        of->description.name, tli_class_name(saver->call.registry, base));
}

bool tli_redeem_early(tl_saver *saver, tli_known root)
{
    tli_entry *entry = add_identity(saver, &saver->identities.marks, root);
    if (!entry)
        return false;
    entry->flags &= ~(uint32_t)TLI_EARLY;
    uint32_t written = (uint32_t)entry->value;
    return tli_class_part(tli_registry_class(saver->call.registry, written),
                          root.of->class_number) ||
           fail_without_identify(saver, root.of, written);
}

/* ---- Handle 0 ---- */

enum {
    ZERO_IS_NONE = 1,
    ZERO_IS_OBJECT = 2
};

static bool note_zero(tl_saver *saver, uint32_t target, uint8_t meaning)
{
    uint8_t *meanings = target ? &saver->classes[target - 1].zero : &saver->identities.zero;
    *meanings |= meaning;
    return *meanings == meaning ||
           tli_fail(saver->call.error, TL_ERR_USAGE,
                    "handle 0 is an object, and also means none in a reference to %s; set that "
                    "field's `null_value`",
                    target ? tli_class_name(saver->call.registry, target) : "any class");
}

bool tli_note_handle_zero(tl_saver *saver, const tli_known *known)
{
    bool good = !known->id || note_zero(saver, 0, ZERO_IS_OBJECT);
    for (size_t i = 0; good && i < known->of->part_count; i++)
        good = note_zero(saver, known->of->parts[i].class_number, ZERO_IS_OBJECT);
    return good;
}

void tli_note_zero_as_none(tl_saver *saver, uint32_t target)
{
    note_zero(saver, target, ZERO_IS_NONE);
}

/* ---- Ids ---- */

uint64_t tli_new_id(tl_saver *saver)
{
    uint64_t *id = &saver->identities.last_id;
    do
        ++*id;
    while (tli_map_find(&saver->writer->externals, *id, 1) ||
           tli_restorer_has_id(&saver->restorer, *id));
    return *id;
}

void tli_note_own_id_slowly(tl_saver *saver, uint64_t id)
{
    if (!tli_map_find(&saver->writer->externals, id, 1) &&
        !tli_restorer_has_id(&saver->restorer, id))
        saver->identities.least_own = id - saver->options.first_automatic_id;
}

bool tli_check_own_ids(tl_saver *saver)
{
    uint64_t id = saver->options.first_automatic_id + saver->identities.least_own;
    if (!saver->options.automatic_ids || saver->options.unchecked || !id ||
        id > saver->identities.last_id || tli_map_find(&saver->writer->externals, id, 1))
        return true;
    tli_fail(saver->call.error, TL_ERR_DUPLICATE,
             "duplicate id: %" PRIu64 " is both the engine's and an automatic one", id);
    saver->call.error->target = id;
    return false;
}

/* Classes of handles may share a base and still count apart. */
static bool may_be_one_object(const tli_class *a, const tli_class *b)
{
    return (tli_class_part(a, b->class_number) || tli_class_part(b, a->class_number)) &&
           (!a->locate.of || !b->locate.of || a->locate.of == b->locate.of);
}

/* The entry of the object as `part`, or else as its own class if another object has that. */
static tli_entry *id_entry(tl_saver *saver, const tli_known *known, const tli_part *part)
{
    tli_map *ids = &saver->identities.ids;
    const tli_class *of = known->of;
    tli_entry *entry =
        tli_map_add(saver->call.memory, ids, known->object + part->shift, part->class_number);
    if (!entry || entry->flags == of->class_number)
        return entry;
    const tli_class *met =
        entry->flags ? tli_registry_class(saver->call.registry, entry->flags) : of;
    if (!may_be_one_object(met, of))
        return tli_map_add(saver->call.memory, ids, known->object, BY_ID + of->class_number);
    if (met->part_count <= of->part_count)
        entry->flags = of->class_number;
    return entry;
}

/* Gives the object the id that it has as any of its first bases, or a new one, unless it has its
 * own. Those bases then lead to it. */
static bool share_id(tl_saver *saver, tli_known *known)
{
    const tli_class *of = known->of;
    for (int pass = of->part_count == 1; pass < 2; pass++) {
        for (const tli_part *part = of->parts; part < of->parts + of->part_count; part++) {
            if (part->of->part_count > 1)
                continue;
            tli_entry *entry = id_entry(saver, known, part);
            if (!entry)
                return false;
            if (!known->id)
                known->id = entry->value || pass == 0 ? entry->value : tli_new_id(saver);
            if (entry->value && entry->value != known->id)
                return fail_without_identify(saver, of, part->class_number);
            entry->value = known->id;
        }
    }
    return true;
}

bool tli_find_id(tl_saver *saver, tli_known *known, bool referred)
{
    tl_call *call = &saver->call;
    const tli_class *of = known->of;
    if (of->id_size) {
        const char *base = tli_call_locate(call, of, known->object);
        if (!base)
            return false;
        /* A first base that cannot tell the id must be told it. */
        const tli_class *first = of->parts->of;
        known->id = tli_load_bits(base + of->id_offset, of->id_size);
        if (referred)
            tli_note_own_id(saver, known->id);
        if (known->id)
            return !saver->options.automatic_ids || !first->referable || first->id_size ||
                   first->identify.of || share_id(saver, known);
    }
    if (saver->options.automatic_ids && of->referable && !share_id(saver, known))
        return false;
    if (!known->id)
        known->id = tli_restore_id(&saver->restorer, (tli_holder){of->class_number, known->object});
    if (!known->id && referred)
        tli_fail_without_id(call->error, of->description.name, saver->options.automatic_ids);
    return !tli_failed(call->error);
}

/* Returns its id. Its class need not be registered. */
static uint64_t read_external(tl_saver *saver, uint32_t declared, tl_object object, size_t shift,
                              const tl_identity *identity)
{
    const tl_registry *registry = saver->call.registry;
    if (identity->id && !saver->instant)
        return identity->id;
    uint32_t number = identity->class_number ? identity->class_number
                      : identity->class_name ? tl_registry_find(registry, identity->class_name)
                                             : declared;
    tli_known whole = {
        number - 1 < registry->classes.count ? tli_registry_class(registry, number) : NULL,
        identity->object == object + shift && number == declared ? object : identity->object,
        identity->id};
    const char *base = !whole.id && whole.of && whole.of->id_size
                           ? tli_call_locate(&saver->call, whole.of, whole.object)
                           : NULL;
    if (base)
        whole.id = tli_load_bits(base + whole.of->id_offset, whole.of->id_size);
    if (saver->instant)
        saver->instant->external = whole;
    return whole.id;
}

bool tli_take_identity(tl_saver *saver, uint32_t declared, tl_object object, size_t shift,
                       const tl_identity *identity, bool referred, tli_known *known)
{
    tl_call *call = &saver->call;
    *known = (tli_known){0};
    if (tli_failed(call->error) || identity->dead)
        return !tli_failed(call->error);
    if (identity->external) {
        known->id = read_external(saver, declared, object, shift, identity);
        tli_have_effect(saver, TLI_DECLARES, *known);
        return !tli_failed(call->error);
    }
    uint32_t number;
    if (!tli_identity_class(call, identity, declared, &number))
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
    if (referred)
        tli_note_own_id(saver, known->id);
    return known->id || tli_find_id(saver, known, referred);
}

/* Only the first object with an id is saved, so a second must not pass for it. */
static void reach(tl_saver *saver, tli_known known)
{
    tli_identities *identities = &saver->identities;
    tli_entry *entry = add_identity(saver, &identities->marks, known);
    if (entry && !(entry->value >> 32) && TLI_PUSH(saver->call.memory, &identities->reached, known))
        entry->value |= (uint64_t)identities->reached.count << 32;
    const tli_known *first =
        entry && entry->value >> 32 ? &identities->reached.items[(entry->value >> 32) - 1] : NULL;
    if (first && first->of == known.of && first->object != known.object)
        tli_fail_duplicate(saver->call.error, known.id, false);
}

void tli_have_effect(tl_saver *saver, tli_effect_kind kind, tli_known known)
{
    tl_call *call = &saver->call;
    if (saver->writer->hold && (kind != TLI_DECLARES || known.id)) {
        call->put_off += TLI_PUSH(call->memory, &saver->effects, (tli_effect){known, kind}) &&
                         kind == TLI_SHARES;
    } else if (kind == TLI_SHARES) {
        if (!(tli_mark(saver, known, TLI_SHARED) & TLI_SHARED))
            call->put_off += TLI_PUSH(call->memory, &saver->identities.shared, known);
    } else if (kind == TLI_REACHES) {
        reach(saver, known);
    } else if (kind == TLI_WRITES) {
        tli_mark(saver, known, saver->writer->dry ? TLI_PROBED : TLI_WRITTEN);
    } else if (kind == TLI_RESTORES) {
        tli_restorer_note_saved(&saver->restorer,
                                (tli_holder){known.of->class_number, known.object});
    } else {
        tl_writer_add_external(saver->writer, known.id);
    }
}

/* In a save in steps, what the target was when that began. */
static bool recall(tl_saver *saver, uint32_t target, tl_object object, tli_known *known)
{
    const tl_registry *registry = saver->call.registry;
    const tli_sighting *seen = tli_census_find(&saver->instant->census, registry, object, target);
    if (!seen || seen->standing == TLI_UNREAD)
        return tli_identify(saver, target, object, true, known);
    *known = (tli_known){NULL, object, seen->id};
    if (seen->standing == TLI_OUTSIDE)
        tli_have_effect(saver, TLI_DECLARES, *known);
    if (seen->standing >= TLI_OUTSIDE)
        return true;
    known->of = tli_registry_class(registry, seen->class_number);
    known->object -= target && known->of->has_shifts ? tli_class_part(known->of, target)->shift : 0;
    return known->id || tli_fail_without_id(saver->call.error, known->of->description.name,
                                            saver->options.automatic_ids);
}

uint64_t tli_refer(tl_saver *saver, uint32_t target, tl_object object, tl_type type, tl_storage as)
{
    tl_call *call = &saver->call;
    /* `visit` may be running, and must find its call as it left it. */
    const tli_class *of = call->of;
    const tli_class *by = call->by;
    tli_callback callback = call->callback;
    tli_known known;
    bool good = saver->instant ? recall(saver, target, object, &known)
                               : tli_identify(saver, target, object, true, &known);
    tli_call_begin(call, callback, of, by);
    if (good && known.of && saver->restorer.first)
        tli_restorer_note_reference(&saver->restorer,
                                    (tli_holder){known.of->class_number, known.object}, known.id);
    if (good && known.of && as == TL_AS_SHARED) {
        if (type == TL_TYPE_LINK || type == TL_TYPE_NEED)
            tli_have_effect(saver, TLI_SHARES, known);
    } else if (good && known.of && saver->options.reachable) {
        tli_have_effect(saver, TLI_REACHES, known);
        if (type >= TL_TYPE_NEED && saver->writer->dry)
            (void)TLI_PUSH(call->memory, &saver->identities.needed, known);
    }
    return tli_failed(call->error) ? 0 : known.id;
}

bool tli_climb(tl_saver *saver, tli_known *known, uint64_t depth)
{
    tl_call *call = &saver->call;
    const tli_class *of = known->of;
    const tli_class *by = of->parent.of;
    tl_identity parent = {0};
    uint32_t number;
    tli_known above;
    tli_call_begin(call, TLI_IN_OTHER, of, by);
    if (!by || !by->description.parent(call, call->user, known->object + of->parent.shift, &parent))
        return false;
    if (depth == saver->writer->limits.depth)
        tli_fail_limit(call->error, "a chain of parents", "depth", depth);
    if (tli_failed(call->error) || !tli_identity_class(call, &parent, by->class_number, &number) ||
        !tli_identify(saver, number, parent.object, false, &above) || !above.of)
        return false;
    *known = above;
    return true;
}

bool tli_find_root(tl_saver *saver, tli_known *known)
{
    tl_call *call = &saver->call;
    tli_identities *identities = &saver->identities;
    if (!known->of->parent.of)
        return true;
    size_t number_of_root = identities->roots.count + 1;
    for (uint64_t depth = 0; known->of->parent.of; depth++) {
        tli_entry *climbed = add_identity(saver, &identities->climbed, *known);
        if (!climbed)
            break;
        if (climbed->value && climbed->value != number_of_root) {
            *known = identities->roots.items[climbed->value - 1];
            break;
        }
        climbed->value = number_of_root;
        if (!tli_climb(saver, known, depth))
            break;
    }
    if (tli_failed(call->error) || !TLI_PUSH(call->memory, &identities->roots, *known))
        tli_error_place(call->error, 0, known->id, known->of->description.name, tli_blamed(call));
    return !tli_failed(call->error);
}

bool tli_identities_release_some(tli_memory *memory, tli_identities *identities)
{
    if (tli_map_release_some(memory, &identities->ids) ||
        tli_map_release_some(memory, &identities->marks) ||
        tli_map_release_some(memory, &identities->climbed))
        return true;
    TLI_ARRAY_RELEASE(memory, &identities->roots);
    TLI_ARRAY_RELEASE(memory, &identities->reached);
    TLI_ARRAY_RELEASE(memory, &identities->needed);
    TLI_ARRAY_RELEASE(memory, &identities->shared);
    return false;
}
