#include "kept/kept.h"

#include "base/hash.h"

tl_kept *tl_kept_create(const tl_allocator *allocator)
{
    tl_kept *kept = tli_handle_allocate(allocator, sizeof *kept);
    if (kept) {
        tli_memory_init(&kept->memory, allocator, UINT64_MAX, &kept->error);
        kept->scope = (tli_scope){.error = &kept->error, .names = &kept->names};
        kept->secret = tli_secret(kept);
        kept->owners = TLI_POOL(tli_owner);
        kept->trees = TLI_POOL(tli_kept_tree);
        kept->nodes = TLI_POOL(tli_kept_node);
        kept->tickets = TLI_POOL(uint64_t);
    }
    return kept;
}

void tl_kept_destroy(tl_kept *kept)
{
    if (!kept)
        return;
    if (kept->layer.release)
        kept->layer.release(kept->layer.state);
    tli_memory memory = kept->memory;
    tli_arena_release(&memory, &kept->arena);
    TLI_ARRAY_RELEASE(&memory, &kept->names);
    tli_strings_release(&memory, &kept->words);
    tli_pool_release(&memory, &kept->owners);
    tli_pool_release(&memory, &kept->trees);
    tli_pool_release(&memory, &kept->nodes);
    tli_pool_release(&memory, &kept->tickets);
    tli_map_release(&memory, &kept->renamed);
    tli_map_release(&memory, &kept->owner_by_object);
    tli_map_release(&memory, &kept->targets);
    tli_handle_release(&memory, kept, sizeof *kept);
}

uint64_t tl_kept_count(const tl_kept *kept)
{
    return kept ? kept->count : 0;
}

/* ---- Owners ---- */

uint32_t tli_kept_find_owner(const tl_kept *kept, tli_holder holder)
{
    const tli_entry *entry = tli_map_find(&kept->owner_by_object, holder.object, 1);
    uint32_t n = entry ? entry->flags : 0;
    while (n && tli_kept_owner(kept, n)->class_number != holder.class_number)
        n = tli_kept_owner(kept, n)->next;
    return n;
}

/* Lists owner `n` under its object. */
static bool file_owner(tl_kept *kept, uint32_t n)
{
    tli_owner *owner = tli_kept_owner(kept, n);
    tli_entry *entry = tli_map_add(&kept->memory, &kept->owner_by_object, owner->object, 1);
    if (entry) {
        owner->next = entry->flags;
        entry->flags = n;
    }
    return entry != NULL;
}

uint32_t tli_kept_add_owner(tl_kept *kept, tli_holder holder)
{
    uint32_t n = tli_kept_find_owner(kept, holder);
    if (n || !(n = tli_pool_take(&kept->memory, &kept->owners)))
        return n;
    *tli_kept_owner(kept, n) =
        (tli_owner){.object = holder.object, .class_number = holder.class_number};
    return file_owner(kept, n) ? n : 0;
}

static void note_past(tli_kept_past *past, uint32_t n, const tli_owner *owner)
{
    tli_entry *entry = tli_map_add(past->memory, &past->objects, n, 1);
    if (!entry || entry->flags)
        return;
    entry->value = owner->object;
    entry->flags = true;
    if ((entry = tli_map_add(past->memory, &past->owners, owner->object, owner->class_number)))
        entry->flags = n;
}

/* Takes the records that the game means off their list, and returns a list of them. */
static uint32_t take_owners(tl_kept *kept, const char *class_name, tl_object object)
{
    tli_entry *entry = kept ? tli_map_find(&kept->owner_by_object, object, 1) : NULL;
    uint32_t class_number = kept ? tl_registry_find(kept->registry, class_name) : 0;
    uint32_t taken = 0;
    if (kept && kept->registry && class_name && !class_number)
        return tli_fail(&kept->error, TL_ERR_USAGE,
                        "it was told of an object of class \"%.63s\", which is not registered",
                        class_name);
    if (!entry || !kept->registry)
        return 0;
    for (uint32_t *link = &entry->flags; *link;) {
        uint32_t n = *link;
        tli_owner *owner = tli_kept_owner(kept, n);
        if (tli_cast(kept->registry, owner->class_number, class_number, &(tl_object){0})) {
            if (kept->past)
                note_past(kept->past, n, owner);
            *link = owner->next;
            owner->next = taken;
            taken = n;
        } else {
            link = &owner->next;
        }
    }
    return taken;
}

void tl_kept_forget(tl_kept *kept, const char *class_name, tl_object object)
{
    for (uint32_t n = take_owners(kept, class_name, object); n; n = tli_kept_owner(kept, n)->next)
        tli_kept_owner(kept, n)->forgotten = true;
}

void tl_kept_move(tl_kept *kept, const char *class_name, tl_object from, tl_object to)
{
    for (uint32_t n = take_owners(kept, class_name, from); n;) {
        uint32_t next = tli_kept_owner(kept, n)->next;
        tli_kept_owner(kept, n)->object = to;
        file_owner(kept, n); /* A failure stays in the kept data, and fails every save. */
        n = next;
    }
}

/* ---- Looking inside ---- */

tli_fate tli_kept_fate(const tl_kept *kept, uint64_t id, uint32_t *number)
{
    const tli_entry *target = tli_map_find(&kept->targets, id, 1);
    if (number)
        *number = target ? (uint32_t)target->value : 0;
    return target ? (tli_fate)target->flags : TLI_FATE_MISSING;
}

/* The first mark at `at` or after it. */
static const tli_value_mark *mark_from(const tli_kept_field *field, const uint8_t *at)
{
    const tli_value_mark *marks = tli_kept_marks(field);
    size_t low = 0;
    for (size_t high = field->mark_count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (tli_kept_bytes(field) + marks[middle].offset < at)
            low = middle + 1;
        else
            high = middle;
    }
    return marks + low;
}

/* The first meaning at `at` that is TLI_MARK_SPARSE, or that is not. */
static uint32_t meaning_at(const tli_kept_field *field, const uint8_t *at, bool is_sparse)
{
    const tli_value_mark *end = tli_kept_marks(field) + field->mark_count;
    for (const tli_value_mark *mark = mark_from(field, at);
         mark < end && tli_kept_bytes(field) + mark->offset == at; mark++)
        if ((mark->meaning == TLI_MARK_SPARSE) == is_sparse)
            return mark->meaning;
    return TLI_MARK_NONE;
}

uint32_t tli_kept_mark_at(const tli_kept_field *field, const uint8_t *at)
{
    return meaning_at(field, at, false);
}

bool tli_kept_is_sparse(const tli_kept_field *field, const uint8_t *first)
{
    return meaning_at(field, first - 1, true) == TLI_MARK_SPARSE;
}

uint64_t tli_kept_target(const tl_kept *kept, const uint8_t *at)
{
    tli_head head = tli_head_at(at);
    if (head.major != TLI_TAG || !tli_is_reference(tli_tag_type(head.argument)))
        return 0;
    uint64_t id = tli_head_at(head.next).argument;
    return tli_kept_fate(kept, id, NULL) == TLI_FATE_KEPT ? id : 0;
}

bool tli_has_kept_data(const tl_kept *kept, const tli_kept_field *field, const uint8_t *at,
                       const uint8_t *end)
{
    while (at < end) {
        uint32_t mark = tli_kept_mark_at(field, at);
        if (mark == TLI_MARK_UNKNOWN || (mark != TLI_MARK_PASSED && tli_kept_target(kept, at)))
            return true;
        at = mark == TLI_MARK_PASSED ? tli_item_end(at) : tli_head_at(at).next;
    }
    return false;
}

uint64_t tli_kept_hash(const tl_kept *kept, const void *data, size_t size)
{
    return tli_hash_bytes(data, size, kept->secret);
}

bool tli_next_reference(const uint8_t **at, const uint8_t *end, tl_reference *reference)
{
    while (*at < end) {
        tli_head head = tli_head_at(*at);
        *at = head.next;
        if (head.major == TLI_TAG && tli_is_reference(tli_tag_type(head.argument))) {
            *reference = (tl_reference){.type = tli_tag_type(head.argument)};
            if ((reference->id = tli_argument_read(at)))
                return true;
        }
    }
    return false;
}
