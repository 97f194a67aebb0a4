/* The node's fields are taken out and written again. A field that has kept data is walked beside
 * the same field as it was loaded, and gets that data wherever the two still agree on the place. */
#include "kept/merge.h"

#include "kept/recognise.h"

#include <stdio.h>
#include <stdlib.h>

/* A field of the node, or a member of a struct. */
typedef struct named_value {
    const char *name;
    const uint8_t *start; /* With its key, if it has one. */
    const uint8_t *at;
    const uint8_t *loaded; /* The same one in `field`; null if there is none. */
    const tli_kept_field *field;
    tl_type declared;
} named_value;

typedef TLI_ARRAY(named_value) named_values;

typedef struct merger {
    tli_restorer *restorer;
    tl_out *out;
    const tli_kept_field *field;
    char path[128]; /* From the field to the value at hand. */
} merger;

static bool is_well(const merger *merge)
{
    return !tli_failed(merge->out->error);
}

/* ---- Losses ---- */

/* Adds to the path, and returns where to cut it again. */
static char *step_to_member(merger *merge, const char *name)
{
    size_t size = strlen(merge->path);
    (void)snprintf(merge->path + size, sizeof merge->path - size, ".%s", name);
    return merge->path + size;
}

static char *step_to_item(merger *merge, size_t index)
{
    size_t size = strlen(merge->path);
    (void)snprintf(merge->path + size, sizeof merge->path - size, "[%zu]", index);
    return merge->path + size;
}

static void report(const merger *merge, tl_loss loss, tl_error *cause, bool in_doubt)
{
    tli_restorer *restorer = merge->restorer;
    const char *name = tli_kept_word(restorer->kept, merge->field->name);
    if (merge->path[0])
        tli_error_append(cause, " (in %.63s%s, as loaded)", name, merge->path);
    restorer->host.place(restorer->host.saver, cause, name);
    tli_report_kept_loss(restorer, loss, cause, in_doubt);
}

static void lose(const merger *merge, const char *reason, bool in_doubt)
{
    tl_error cause = {0};
    tli_fail(&cause, TL_ERR_UNKNOWN, "kept data has no place, as %s", reason);
    report(merge, TL_LOSS_FIELD, &cause, in_doubt);
}

static void lose_to_target(const merger *merge, tl_loss loss, uint64_t id)
{
    tl_error cause = {0};
    tli_fail(&cause, TL_ERR_MISSING, "%s, as entity %" PRIu64 " is gone",
             loss == TL_LOSS_LINK ? "a kept link becomes null" : "kept data is dropped", id);
    cause.target = id;
    report(merge, loss, &cause, false);
}

/* ---- The loaded side ---- */

static bool has_kept_data(const merger *merge, const uint8_t *at, const uint8_t *end)
{
    return tli_has_kept_data(merge->restorer->kept, merge->field, at, end);
}

static tl_value loaded_value(const merger *merge, const uint8_t *at, tl_type declared)
{
    return tli_value_make((tli_scope *)&merge->restorer->kept->scope, 0, declared, at,
                          tli_item_end(at));
}

/* Whether an unknown field or member can be written back. */
static bool may_return(const merger *merge, const uint8_t *loaded, bool is_written)
{
    uint64_t need = tli_lost_need(merge->restorer, loaded_value(merge, loaded, TL_TYPE_ABSENT));
    if (is_written)
        lose(merge, "the game has saved a value of that name itself", false);
    else if (need)
        lose_to_target(merge, TL_LOSS_FIELD, need);
    return !is_written && !need;
}

static void put_unknown(const merger *merge, const uint8_t *loaded, tl_type declared)
{
    uint64_t gone = tli_put_kept(merge->restorer, loaded_value(merge, loaded, declared));
    if (gone)
        lose_to_target(merge, TL_LOSS_LINK, gone);
}

/* ---- Writing. The out's containers are opened only so that it knows how deep it is. ---- */

static void copy(const merger *merge, const uint8_t *from, const uint8_t *end)
{
    uint8_t *to = tli_out_reserve(merge->out, (size_t)(end - from));
    if (to)
        merge->out->bytes.count += (size_t)(end - from), memcpy(to, from, (size_t)(end - from));
}

static void put_head(const merger *merge, tli_major major, uint64_t argument)
{
    uint8_t head[TLI_LONGEST_HEAD];
    copy(merge, head, tli_head_write(head, major, argument));
}

static bool descend(const merger *merge)
{
    tl_out *out = merge->out;
    return is_well(merge) && tli_out_open(out, TL_TYPE_LIST, out->bytes.items + out->bytes.count);
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const named_value *)a)->name, ((const named_value *)b)->name);
}

static int by_place(const void *a, const void *b)
{
    return TLI_COMPARE(((const named_value *)a)->at, ((const named_value *)b)->at);
}

static void sort(named_value *values, size_t count, int (*compare)(const void *, const void *))
{
    if (count > 1)
        qsort(values, count, sizeof *values, compare);
}

/* Among the first `count`, which are sorted by name. */
static named_value *find(const named_values *values, size_t count, const char *name)
{
    return count ? bsearch(&(named_value){.name = name}, values->items, count, sizeof(named_value),
                           by_name)
                 : NULL;
}

static void merge_value(merger *merge, const uint8_t *loaded, const uint8_t *today,
                        tl_type declared);

static void merge_reference(const merger *merge, uint64_t old_id, const uint8_t *today,
                            tl_type declared)
{
    tl_value value = tli_value_make(NULL, 0, declared, today, tli_item_end(today));
    bool is_null = tli_is_reference(value.type) && !value.private_bits;
    uint64_t id = tli_restore_reference(merge->restorer, old_id);
    if (!id)
        lose_to_target(merge, TL_LOSS_LINK, old_id);
    else if (!is_null && !(tli_is_reference(value.type) && value.private_bits == id))
        lose(merge, "the game has replaced a link to a kept entity", false);
    if (!is_null) {
        copy(merge, today, today + value.private_size);
        return;
    }
    if (*today >> 5 == TLI_TAG)
        put_head(merge, TLI_TAG, tli_reference_tag(value.type));
    put_head(merge, TLI_UNSIGNED, id);
    tli_writer_log(merge->restorer->writer, tli_logged(id, merge->out->field, value.type, 0));
}

/* The name of the loaded member at `*at`, which moves to its value. A map with keys of text serves
 * as a struct. */
static const char *loaded_name(const merger *merge, tli_arena *arena, const uint8_t **at,
                               bool is_map)
{
    const tl_kept *kept = merge->restorer->kept;
    tl_value key = loaded_value(merge, *at, is_map ? TL_TYPE_ABSENT : TL_TYPE_NAME);
    *at += key.private_size;
    uint32_t mark = tli_kept_mark_at(merge->field, *at);
    if (mark > TLI_MARK_NONE)
        return tli_kept_word(kept, mark - TLI_MARK_NONE);
    if (key.type == TL_TYPE_NAME)
        return kept->names.items[key.private_bits].data;
    size_t size =
        key.type == TL_TYPE_TEXT || key.type == TL_TYPE_BYTES ? (size_t)key.private_bits : 0;
    return tli_arena_copy(merge->out->memory, arena, *at - size, size);
}

/* Finds the loaded members among the `count` of today, and adds those that are to return. */
static void match_members(merger *merge, named_values *members, tli_arena *arena, const uint8_t *at)
{
    size_t count = members->count;
    bool is_map = *at >> 5 == TLI_MAP;
    if (!is_map)
        tli_argument_read(&at);
    sort(members->items, count, by_name);
    for (uint64_t left = tli_argument_read(&at); left > 0; left--, at = tli_item_end(at)) {
        const char *name = loaded_name(merge, arena, &at, is_map);
        if (!is_well(merge))
            return;
        if (!has_kept_data(merge, at, tli_item_end(at)))
            continue;
        named_value *today = find(members, count, name);
        char *outside = step_to_member(merge, name);
        if (tli_kept_mark_at(merge->field, at) != TLI_MARK_UNKNOWN) {
            if (today && !today->loaded)
                today->loaded = at;
            else
                lose(merge, "the member that held it is gone", false);
        } else if (may_return(merge, at, today != NULL)) {
            (void)TLI_PUSH(merge->out->memory, members, (named_value){.name = name, .loaded = at});
        }
        *outside = '\0';
    }
    sort(members->items, count, by_place);
}

static void merge_struct(merger *merge, const uint8_t *loaded, const uint8_t *today)
{
    tl_writer *writer = merge->restorer->writer;
    named_values members = {0};
    tli_arena arena = {0};
    tli_argument_read(&today);
    for (uint64_t left = tli_argument_read(&today); left > 0; left--, today = tli_item_end(today)) {
        named_value member = {.start = today};
        member.name = writer->names.texts.items[tli_argument_read(&today)].data;
        member.at = today;
        (void)TLI_PUSH(&writer->memory, &members, member);
    }
    match_members(merge, &members, &arena, loaded);
    put_head(merge, TLI_TAG, TLI_TAG_STRUCT);
    put_head(merge, TLI_MAP, members.count);
    bool is_open = descend(merge);
    for (size_t i = 0; i < members.count && is_well(merge); i++) {
        const named_value *member = &members.items[i];
        char *outside = step_to_member(merge, member->name);
        if (member->at) {
            copy(merge, member->start, member->at);
            merge_value(merge, member->loaded, member->at, TL_TYPE_ABSENT);
        } else {
            put_head(merge, TLI_UNSIGNED,
                     tli_writer_add_name(writer, (tl_text){member->name, strlen(member->name)}));
            put_unknown(merge, member->loaded, TL_TYPE_ABSENT);
        }
        *outside = '\0';
    }
    merge->out->open.count -= is_open;
    TLI_ARRAY_RELEASE(&writer->memory, &members);
    tli_arena_release(&writer->memory, &arena);
}

static const uint8_t *end_of_item(const tli_lists *lists, const uint8_t *at)
{
    return tli_item_end(lists->is_map ? tli_item_end(at) : at);
}

static void lose_items(merger *merge, const tli_lists *lists)
{
    for (size_t i = 0; i < lists->counts[0]; i++) {
        const tli_listed *item = &lists->items[i];
        if (item->partner || !has_kept_data(merge, item->at, end_of_item(lists, item->at)))
            continue;
        char *outside = step_to_item(merge, i);
        lose(merge,
             item->in_doubt ? "the item that held it cannot be recognised"
                            : "the item that held it is gone",
             item->in_doubt);
        *outside = '\0';
    }
}

static void merge_items(merger *merge, const tli_lists *lists)
{
    const tli_listed *first = lists->items + lists->counts[0];
    for (const tli_listed *item = first; item < first + lists->counts[1] && is_well(merge);
         item++) {
        const uint8_t *loaded = item->partner ? item->partner->at : NULL;
        char *outside = step_to_item(merge, loaded ? (size_t)(item->partner - lists->items) : 0);
        merge_value(merge, loaded, item->at, TL_TYPE_ABSENT);
        if (lists->is_map)
            merge_value(merge, loaded ? tli_item_end(loaded) : NULL, tli_item_end(item->at),
                        TL_TYPE_ABSENT);
        *outside = '\0';
    }
}

/* An item that the game has never had, since its container has no place for a null key. */
static bool is_hidden(const merger *merge, bool is_sparse, const uint8_t *at)
{
    return is_sparse && tli_kept_target(merge->restorer->kept, at);
}

/* Counts the hidden items that can return, and with `puts` writes them. */
static size_t restore_hidden(const merger *merge, const tli_lists *lists, tli_head head, bool puts)
{
    const uint8_t *at = head.next;
    size_t count = 0;
    for (uint64_t left = head.argument; left > 0; left--, at = end_of_item(lists, at)) {
        uint64_t key = tli_kept_target(merge->restorer->kept, at);
        if (!key)
            continue;
        const uint8_t *value = lists->is_map ? tli_item_end(at) : at;
        uint64_t gone =
            !tli_restore_reference(merge->restorer, key)
                ? key
                : tli_lost_need(merge->restorer, loaded_value(merge, value, TL_TYPE_ABSENT));
        count += !gone;
        if (puts && gone)
            lose_to_target(merge, TL_LOSS_FIELD, gone);
        if (puts && !gone && lists->is_map)
            put_unknown(merge, at, TL_TYPE_ABSENT);
        if (puts && !gone)
            put_unknown(merge, value, TL_TYPE_ABSENT);
    }
    return count;
}

static void merge_list(merger *merge, const uint8_t *loaded, const uint8_t *today)
{
    const tli_head heads[2] = {tli_head_at(loaded), tli_head_at(today)};
    tli_lists lists = {.field = merge->field, .is_map = heads[0].major == TLI_MAP};
    bool is_sparse = tli_kept_is_sparse(merge->field, heads[0].next);
    size_t total = (size_t)(heads[0].argument + heads[1].argument);
    if (!(lists.items = tli_allocate_zeroed(merge->out->memory, total, sizeof *lists.items)))
        return;
    for (size_t side = 0; side < 2; side++) {
        const uint8_t *at = heads[side].next;
        for (uint64_t left = heads[side].argument; left > 0; left--, at = end_of_item(&lists, at))
            if (side || !is_hidden(merge, is_sparse, at))
                lists.items[side * lists.counts[0] + lists.counts[side]++].at = at;
    }
    put_head(merge, heads[1].major,
             lists.counts[1] + (is_sparse ? restore_hidden(merge, &lists, heads[0], false) : 0));
    if (tli_recognise(merge->restorer, &lists) && descend(merge)) {
        lose_items(merge, &lists);
        merge_items(merge, &lists);
        if (is_sparse)
            restore_hidden(merge, &lists, heads[0], true);
        merge->out->open.count--;
    }
    tli_release(merge->out->memory, lists.items, total * sizeof *lists.items);
}

static bool is_struct(tli_head head)
{
    return head.major == TLI_TAG && head.argument == TLI_TAG_STRUCT;
}

/* The value of a struct's only member, or of a map's only pair; null if it is neither. */
static const uint8_t *only_value(const uint8_t *at)
{
    tli_head head = tli_head_at(at);
    head = is_struct(head) ? tli_head_at(head.next) : head;
    return head.major == TLI_MAP && head.argument == 1 ? tli_item_end(head.next) : NULL;
}

/* It returns only in place of the empty case that has stood for it. */
static void merge_unknown_case(merger *merge, const uint8_t *loaded, const uint8_t *today)
{
    bool is_empty = *today == TLI_NULL || (only_value(today) && *only_value(today) == TLI_NULL);
    if (!is_empty)
        lose(merge, "the game has replaced a value of an unknown type", false);
    if (!is_empty || !may_return(merge, loaded, false)) {
        copy(merge, today, tli_item_end(today));
    } else if (descend(merge)) { /* So that the out does not count it as a whole field. */
        put_unknown(merge, loaded, TL_TYPE_ABSENT);
        merge->out->open.count--;
    }
}

/* `loaded` may be null. */
static void merge_value(merger *merge, const uint8_t *loaded, const uint8_t *today,
                        tl_type declared)
{
    if (!loaded || !has_kept_data(merge, loaded, tli_item_end(loaded))) {
        copy(merge, today, tli_item_end(today));
        return;
    }
    tli_head was = tli_head_at(loaded);
    tli_head is = tli_head_at(today);
    uint64_t target = tli_kept_target(merge->restorer->kept, loaded);
    if (target) {
        merge_reference(merge, target, today, declared);
    } else if (only_value(loaded) && tli_kept_is_sparse(merge->field, only_value(loaded))) {
        merge_unknown_case(merge, loaded, today);
    } else if (is_struct(is) && (is_struct(was) || was.major == TLI_MAP)) {
        merge_struct(merge, loaded, today);
    } else if (is.major == was.major && (is.major == TLI_LIST || is.major == TLI_MAP)) {
        merge_list(merge, loaded, today);
    } else if (is.major == TLI_TAG && was.major == TLI_TAG && is.argument == was.argument) {
        copy(merge, today, is.next);
        merge_value(merge, was.next, is.next, TL_TYPE_ABSENT);
    } else {
        lose(merge, "the value that held it is now of another type", false);
        copy(merge, today, tli_item_end(today));
    }
}

/* ---- The node ---- */

static bool list_fields(tl_writer *writer, named_values *fields, const uint8_t *at)
{
    size_t count = writer->out.field;
    if (!TLI_RESERVE(&writer->memory, fields, count))
        return false;
    fields->count = count;
    for (const tli_branch *branch = writer->branch; count > 0; branch = branch->parent)
        fields->items[--count] = (named_value){.name = branch->name, .declared = branch->type};
    for (size_t i = 0; i < fields->count; i++, at = tli_item_end(at))
        fields->items[i].at = at;
    return true;
}

/* Finds the loaded fields among those of today, and adds those that are to return. */
static void match_fields(merger *merge, named_values *fields)
{
    size_t count = fields->count;
    sort(fields->items, count, by_name);
    for (merge->field = merge->restorer->first; merge->field; merge->field = merge->field->next) {
        const tli_kept_field *field = merge->field;
        const uint8_t *loaded = tli_kept_bytes(field);
        const char *name = tli_kept_word(merge->restorer->kept, field->name);
        named_value *today = find(fields, count, name);
        if (field->is_unknown) {
            if (may_return(merge, loaded, today != NULL))
                (void)TLI_PUSH(merge->out->memory, fields,
                               (named_value){.name = name, .loaded = loaded, .field = field});

        } else if (today && !today->field) {
            today->field = field;
            today->loaded = loaded;
        } else {
            lose(merge, "the field that held it is gone", false);
        }
    }
    sort(fields->items, count, by_place);
}

/* Kept fields may be those of a base that the game lacks, so its version must stay with them. */
static void restore_bases(const tli_restorer *restorer, const tl_layout *loaded)
{
    tl_writer *writer = restorer->writer;
    const tli_layout *today = tli_layouts_get(&writer->layouts, writer->branch);
    TLI_ARRAY(tl_layout_base) bases = {0};
    for (size_t i = 0; today && i < today->shape.base_count; i++)
        (void)TLI_PUSH(&writer->memory, &bases, today->shape.bases[i]);
    for (size_t i = 0; today && i < loaded->base_count; i++) {
        size_t same = 0;
        while (same < today->shape.base_count &&
               strcmp(today->shape.bases[same].name, loaded->bases[i].name) != 0)
            same++;
        if (same == today->shape.base_count &&
            !tl_registry_find(restorer->kept->registry, loaded->bases[i].name))
            (void)TLI_PUSH(&writer->memory, &bases, loaded->bases[i]);
    }
    if (today && bases.count > today->shape.base_count) {
        tl_layout shape = today->shape;
        shape.bases = bases.items;
        shape.base_count = bases.count;
        tli_branch *branch = tli_layouts_add(&writer->layouts, &shape);
        writer->branch = branch ? branch : writer->branch;
    }
    TLI_ARRAY_RELEASE(&writer->memory, &bases);
}

bool tli_merge_fields(tli_restorer *restorer)
{
    tl_writer *writer = restorer->writer;
    tl_out *out = &writer->out;
    merger merge = {.restorer = restorer, .out = out};
    tli_bytes today = {0};
    named_values fields = {0};
    const tli_layout *layout = NULL;
    size_t size = out->bytes.count - out->start;
    if (TLI_RESERVE(&writer->memory, &today, size + TLI_SLACK) && today.items &&
        list_fields(writer, &fields, memcpy(today.items, out->bytes.items + out->start, size))) {
        match_fields(&merge, &fields);
        out->bytes.count = out->start;
    }
    for (size_t i = 0; i < fields.count && is_well(&merge); i++) {
        const named_value *field = &fields.items[i];
        merge.field = field->field;
        out->field = (uint32_t)i;
        if (field->at) {
            merge_value(&merge, field->loaded, field->at, field->declared);
            out->field++;
        } else {
            layout = field->field->layout;
            tl_put_key(out, field->name);
            put_unknown(&merge, field->loaded, field->field->declared);
        }
    }
    if (layout && is_well(&merge))
        restore_bases(restorer, &layout->shape);
    TLI_ARRAY_RELEASE(&writer->memory, &today);
    TLI_ARRAY_RELEASE(&writer->memory, &fields);
    return is_well(&merge);
}
