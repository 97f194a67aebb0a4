/* The calls for a layer on top. */
#include "save/instant.h"
#include "visit/values.h"

#include <stdio.h>

tl_layer *tl_call_layer(tl_call *call)
{
    return &call->layer;
}

tl_call *tl_saver_call(tl_saver *saver)
{
    return &saver->call;
}

tl_call *tl_loader_call(tl_loader *loader)
{
    return &loader->call;
}

tl_occasion tl_call_occasion(tl_call *call)
{
    const tl_saver *saver = call->saver;
    if (!call->serial)
        call->serial = tli_secret(call) | 1;
    if (!saver)
        return (tl_occasion){.handle = call->serial};
    const tl_kept *kept = saver->restorer.kept;
    return (tl_occasion){.handle = call->serial,
                         .lineage = kept ? kept->digest : 0,
                         .id = saver->writer->id,
                         .is_tentative = !saver->is_past_table || saver->writer->dry ||
                                         saver->restorer.repeats ||
                                         (saver->instant && saver->instant->taking),
                         .is_in_steps = saver->instant != NULL};
}

void tl_call_check_at_end(tl_call *call, const char *(*check)(tl_call *call, void *data),
                          void *data)
{
    if (call->loader)
        (void)TLI_PUSH(call->memory, &call->loader->checks, (tli_late_check){check, data});
}

uint64_t tl_call_put_off(const tl_call *call)
{
    return call->put_off;
}

bool tl_call_is_local(const tl_call *call, const void *address)
{
    return tli_is_local(call, (uintptr_t)address);
}

bool tl_call_peek(tl_call *call, uint64_t id, const char *target, tl_object *object)
{
    tli_match found;
    uint32_t number;
    bool is_ready = call->loader && id && tli_call_class_number(call, target, &number) &&
                    tli_find_ready(call->loader, &found, id, number);
    *object = is_ready ? found.object : 0;
    return is_ready;
}

uint32_t tl_call_name(tl_call *call, tl_text name)
{
    uint64_t number = 0;
    if (call->saver)
        call->saver->writer->out.host->name(&call->saver->writer->out, name, &number);
    else
        tli_call_misplaced(call, "tl_call_name", "a save");
    return (uint32_t)number;
}

/* ---- Values ---- */

bool tl_visit_adapted(tl_call *call, const char *name, const tl_adapter *adapter, void *value)
{
    if (!tli_may_visit(call))
        return false;
    if (call->saver) {
        uint8_t *at = tli_put_enter(call->saver, name, TL_TYPE_ANY);
        return tli_saved(call->saver, name,
                         at ? tli_custom_write(call->saver, at, adapter, value, 0) : NULL);
    }
    tli_item item = tli_take(call->loader, name, NULL);
    return tli_is_there(call->loader, item) &&
           tli_loaded(call->loader, tli_get_custom(call->loader, item, adapter, value));
}

tl_type tl_visit_type(tl_call *call, const char *name)
{
    if (!tli_may_visit(call) || call->saver)
        return TL_TYPE_ABSENT;
    const tli_level *level = call->loader->browser.level;
    tli_item item = level && !name && level->type != TL_TYPE_STRUCT && level->next < level->count
                        ? (tli_item){level->at, TL_TYPE_ABSENT}
                        : tli_search(call->loader, name, NULL, TLI_PEEK);
    /* Its end is not looked for, since only the type is wanted. */
    return item.at ? tli_value_make(NULL, 0, item.declared, item.at, item.at + 1).type
                   : TL_TYPE_ABSENT;
}

bool tl_visit_null(tl_call *call, const char *name)
{
    if (!tli_may_visit(call))
        return false;
    if (call->saver) {
        uint8_t *at = tli_put_enter(call->saver, name, TL_TYPE_ANY);
        if (at)
            *at++ = TLI_NULL;
        return tli_saved(call->saver, name, at);
    }
    tli_item item = tli_take(call->loader, name, NULL);
    return tli_is_there(call->loader, item) && tli_loaded(call->loader, tli_item_end(item.at));
}

/* ---- Unions. Once the key is dealt with, the value is like a list's only item. ---- */

TLI_INLINE bool is_called(const char *names, const char *name)
{
    while (*names == *name && *name)
        names++, name++;
    return !*name && (!*names || *names == '|');
}

static bool save_case(tl_saver *saver, const char *name, const char *const *cases, size_t count,
                      size_t index)
{
    tl_writer *writer = saver->writer;
    if (index >= count)
        return tli_fail(&writer->error, TL_ERR_RANGE, "the union holds none of its cases");
    uint32_t key = strchr(cases[index], '|') ? 0 : tli_writer_name(writer, cases[index]);
    const char *own = cases[index];
    char copy[256];
    if (!key && strchr(own, '|')) {
        (void)snprintf(copy, sizeof copy, "%.*s", (int)strcspn(own, "|"), own);
        key = tli_writer_name(writer, own = copy);
    }
    for (size_t i = 0; i < index; i++)
        if (is_called(cases[i], own))
            return tli_fail(&writer->error, TL_ERR_USAGE,
                            "two cases of a union have one name, \"%.63s\"; give each its own",
                            own);
    uint8_t *at = tli_put_enter(saver, name, TL_TYPE_ANY);
    if (!at)
        return false;
    at = tli_head_write(tli_wide_write(at, TLI_TAG, TLI_TAG_STRUCT, 2), TLI_MAP, 1);
    tli_container *open =
        tli_out_open(&writer->out, TL_TYPE_LIST, tli_head_write(at, TLI_UNSIGNED, key));
    if (open) {
        open->wanted = 1;
        open->by_visit = true;
    }
    return open && !tli_failed(&writer->error);
}

static size_t find_case(tl_loader *loader, const char *const *cases, size_t count, tl_text name,
                        const uint8_t *value)
{
    size_t index = 0;
    while (index < count && !is_called(cases[index], name.data))
        index++;
    if (index < count)
        return index;
    for (index = 0; index < count && !tli_aliases_have(cases[index], name);)
        index++;
    if (index < count && loader->options.kept) {
        char own[256];
        (void)snprintf(own, sizeof own, "%.*s", (int)strcspn(cases[index], "|"), cases[index]);
        tli_keep_alias(&loader->keeper, value, own);
    }
    return index;
}

static bool load_case(tl_loader *loader, const char *name, const char *const *cases, size_t count,
                      size_t *index, tl_unknown most)
{
    tli_item item = tli_take(loader, name, NULL);
    if (!tli_is_there(loader, item))
        return false;
    tl_text found;
    const uint8_t *value = tli_open_union(loader, item, &found);
    size_t chosen = value ? find_case(loader, cases, count, found, value) : count;
    if (chosen == count) {
        tli_loaded(loader, value ? tli_pass_unknown_case(loader, found, value, most) : NULL);
        return false;
    }
    *index = chosen;
    return tli_browse_one(&loader->browser, value);
}

bool tl_visit_begin_case(tl_call *call, const char *name, const char *const *cases, size_t count,
                         size_t *index, tl_unknown most)
{
    return tli_may_visit(call) &&
           (call->saver ? save_case(call->saver, name, cases, count, *index) ||
                              tli_fail_to_save(call->saver, name)
                        : load_case(call->loader, name, cases, count, index, most));
}

void tl_visit_sparse(tl_call *call)
{
    const tli_level *level = call->loader ? call->loader->browser.level : NULL;
    if (tli_may_visit(call) && level && level->count)
        tli_keep_mark(&call->loader->keeper, level->first - 1, TLI_MARK_SPARSE);
}

/* ---- Children. A slot shows in its parent's layout as a field that is always absent. ---- */

enum {
    LONGEST_SLOT = 126
};

TLI_INLINE const char *field_for(char *room, const char *slot, char end)
{
    size_t size = 0;
    room[0] = '#';
    for (; slot[size] && slot[size] != end && size < LONGEST_SLOT; size++)
        room[size + 1] = slot[size];
    room[size + 1] = '\0';
    return room;
}

static bool save_slot(tl_saver *saver, const char *slot, const char *field)
{
    const tli_branch *branch = saver->writer->branch;
    if (!tli_branch_adds(branch->recent[0], field, TL_TYPE_ANY))
        for (; branch->parent; branch = branch->parent)
            if (strcmp(branch->name, field) == 0)
                return tli_fail(saver->call.error, TL_ERR_USAGE,
                                "two members have this slot's name") ||
                       tli_blame(&saver->call, slot);
    uint8_t *at = tli_put_enter(saver, field, TL_TYPE_ANY);
    if (at)
        *at++ = TLI_UNDEFINED;
    return tli_saved(saver, slot, at);
}

bool tl_visit_slot(tl_call *call, const char *slot, const char *was)
{
    char field[LONGEST_SLOT + 2];
    if (!tli_may_visit(call))
        return false;
    if (call->saver ? call->saver->writer->out.open.count > 0 : call->loader->browser.level != NULL)
        return tli_fail(call->error, TL_ERR_USAGE,
                        "a nested struct cannot have children; save the pointer with `field`") ||
               tli_blame(call, slot);
    if (call->saver)
        return save_slot(call->saver, slot, field_for(field, slot, '\0'));
    tl_loader *loader = call->loader;
    if (!loader->node.plan->lists_slots)
        return true;
    tli_item item = tli_take(loader, field_for(field, slot, '\0'), NULL);
    for (tl_text alias; !item.at && tli_next_alias(&was, &alias);)
        item = tli_take(loader, field_for(field, alias.data, '|'), NULL);
    return item.at && tli_pass(loader, tli_item_end(item.at));
}

void tl_visit_child(tl_call *call, const char *slot, uint32_t class_number, tl_object child)
{
    if (!tli_may_save(call, "tl_visit_child"))
        return;
    call->put_off++;
    if (class_number > call->registry->classes.count)
        tli_fail(call->error, TL_ERR_USAGE, "no class has the number %" PRIu32, class_number);
    else
        (void)TLI_PUSH(call->memory, &call->saver->walk.given,
                       (tli_given_child){child, slot, class_number});
}
