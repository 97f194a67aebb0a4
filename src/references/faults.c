#include "references/faults.h"

static bool about(tl_error *error, uint64_t target)
{
    error->target = target;
    return false;
}

bool tli_fail_missing(tl_error *error, uint64_t target)
{
    if (tli_failed(error))
        return false;
    tli_fail(error, TL_ERR_MISSING, "entity %" PRIu64 " is missing", target);
    return about(error, target);
}

bool tli_fail_duplicate(tl_error *error, uint64_t id, bool external)
{
    if (tli_failed(error))
        return false;
    tli_fail(error, TL_ERR_DUPLICATE, "duplicate id: %" PRIu64 " is %s", id,
             external ? "both external and an entity" : "taken by an earlier entity");
    return about(error, id);
}

bool tli_fail_unshared(tl_error *error, uint64_t target)
{
    if (tli_failed(error))
        return false;
    tli_fail(error, TL_ERR_USAGE,
             "entity %" PRIu64 " is shared here, but is also saved as a child or a plain root; add "
             "a root by its shared pointer",
             target);
    return about(error, target);
}

bool tli_fail_wrong_class(tl_error *error, uint64_t target, const char *actual, const char *wanted)
{
    if (tli_failed(error))
        return false;
    tli_fail(error, TL_ERR_WRONG_CLASS, "entity %" PRIu64 " is of class %s, not %s", target, actual,
             wanted);
    return about(error, target);
}

void tli_error_place_under(tl_error *error, uint64_t node, uint64_t id, const char *class_name,
                           const char *field, tli_trail trail, const char *owner_class)
{
    bool has_owner = !id && trail.owner;
    tli_step step = {class_name, id, node, trail.index, has_owner};
    tli_path_begin(error, &step, field);
    tli_path_step(error, &step, 0);
    if (has_owner)
        tli_error_prepend(error, "%.63s %" PRIu64 " > %s", owner_class, trail.owner,
                          trail.is_deeper ? "... > " : "");
}

static void append_node(tl_error *error, const tli_wait *wait)
{
    if (!wait->id && wait->owner)
        tli_error_append(error, "%.32s %" PRIu64 " > ", wait->owner_class, wait->owner);
    if (wait->id)
        tli_error_append(error, "%.32s %" PRIu64, wait->class_name, wait->id);
    else
        tli_error_append(error, "%.32s (node %" PRIu64 ")", wait->class_name, wait->number);
}

void tli_error_append_wait(tl_error *error, const tli_wait *wait)
{
    append_node(error, wait);
    if (wait->field)
        tli_error_append(error, ".%.32s", wait->field);
    tli_error_append(error, " needs entity %" PRIu64, wait->target);
}

bool tli_fail_circle(tl_error *error, const tli_wait *waits, uint64_t length)
{
    if (tli_failed(error))
        return false;
    tli_fail(error, TL_ERR_CIRCLE, "circle of needs: ");
    size_t shown = (size_t)TLI_MIN(length, TLI_CHAIN_SHOWN);
    for (size_t i = 0; i < shown; i++) {
        tli_error_append_wait(error, &waits[i]);
        /* The entity needed may be waiting for an ancestor or a child, and not for a need. */
        const tli_wait *next = i + 1 < shown ? &waits[i + 1] : length == shown ? waits : NULL;
        if (next && next->id != waits[i].target) {
            tli_error_append(error, ", which waits for ");
            append_node(error, next);
        }
        tli_error_append(error, "%s", i + 1 < shown ? "; " : "");
    }
    if (length > TLI_CHAIN_SHOWN)
        tli_error_append(error, "; and %" PRIu64 " more", length - TLI_CHAIN_SHOWN);
    tli_error_place(error, waits->number, waits->id, waits->class_name, waits->field);
    return about(error, waits->target);
}

bool tli_fail_without_id(tl_error *error, const char *class_name, bool automatic_ids)
{
    return tli_fail(error, TL_ERR_USAGE, "its target, of class %s, has no id; %s", class_name,
                    automatic_ids ? "mark that class `referable`"
                                  : "give it one, or set automatic_ids");
}
