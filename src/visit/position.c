/* A position among an object's children, which is saved as the key of the child there. */
#include "save/walk.h"
#include "visit/values.h"

static bool save_position(tl_saver *saver, const char *name, int64_t index, bool has_begun)
{
    tl_call *call = &saver->call;
    if (!tli_list_own_children(saver))
        return tli_blame(call, name);
    const tli_siblings *siblings = &saver->siblings;
    uint64_t at = has_begun ? (uint64_t)index : UINT64_MAX;
    if (at && at == siblings->all.count)
        return tl_visit_null(call, name);
    if (at >= siblings->all.count || !siblings->all.items[at].has_key)
        return tl_visit_plain(call, name, TL_KIND_INT, &index, sizeof index);
    tl_put_name(tl_visit_out(call, name), tli_sibling_slot(siblings, &siblings->all.items[at]));
    return tli_call_ok(call) || tli_fail_to_save(saver, name);
}

static bool load_position(tl_loader *loader, const char *name, int64_t *index)
{
    tl_value value;
    if (!tl_visit_value(&loader->call, name, &value))
        return false;
    if (value.type != TL_TYPE_NAME && value.type != TL_TYPE_TEXT && value.type != TL_TYPE_NULL)
        return tli_value_to_integer(value, true, index, sizeof *index);
    tli_brood *brood = tli_own_brood(loader);
    if (!brood)
        return tli_blame_current_field(loader);
    tl_text slot = value.type == TL_TYPE_NULL ? (tl_text){"", 0} : tli_value_string(value);
    uint32_t found = tli_find_in_brood(loader, brood, slot);
    if (found < brood->count)
        loader->built.siblings.all.items[brood->first + found].has_position = true;
    if (found < brood->count || value.type == TL_TYPE_NULL) {
        *index = found;
        return tli_call_ok(&loader->call);
    }
    brood->changes |= TL_CHANGE_LOST_POSITION;
    if (!loader->node.plan->of->changed.of)
        tli_value_fail(value, TL_ERR_MISSING,
                       "the child \"%.*s\" is gone; give the class a `changed` that restarts it",
                       (int)TLI_MIN(slot.size - (slot.size > 0), 63), slot.data + (slot.size > 0));
    return false;
}

bool tl_visit_position(tl_call *call, const char *name, int64_t *index, bool has_begun)
{
    if (!tli_may_visit(call))
        return false;
    if (!call->of->may_have_keys)
        return tli_fail(call->error, TL_ERR_USAGE,
                        "a position needs `next_child`, and children that have a `key`") ||
               tli_blame(call, name);
    return call->saver ? save_position(call->saver, name, *index, has_begun)
                       : load_position(call->loader, name, index);
}
