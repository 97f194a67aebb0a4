#include "load/slots.h"

#include "load/needs.h"

static const char *slot_name(const tl_loader *loader, uint32_t slot)
{
    return slot ? loader->browser.names->items[slot - 1].data : NULL;
}

static bool is(const char *slot, const char *name)
{
    return slot && *slot == *name && strcmp(slot, name) == 0;
}

/* A slot is a member of its parent, and holds a node, so either option can let it pass. */
static TLI_NOINLINE bool leave_out(tl_loader *loader, const char *slot)
{
    const tli_class *above = loader->node.above;
    const tl_load_options *options = &loader->options;
    tl_unknown policy =
        options->unknown_fields ? options->unknown_fields : options->unknown_classes;
    if (slot && tli_class_retired(above, (tl_text){slot, strlen(slot)}))
        policy = TL_UNKNOWN_SKIP;
    if (is(slot, TL_SLOT_OWNED)) /* It goes the way of the field that owns it. */
        policy = options->unknown_fields == TL_UNKNOWN_KEEP ? TL_UNKNOWN_KEEP : TL_UNKNOWN_SKIP;
    if (policy == TL_UNKNOWN_SKIP || policy == TL_UNKNOWN_KEEP) {
        loader->node.left_out = policy == TL_UNKNOWN_KEEP ? TLI_KEPT : TLI_SKIPPED;
        return false;
    }
    loader->fault.status = TL_OK;
    tli_fail(&loader->fault, TL_ERR_UNKNOWN,
             "%s has no slot \"%.63s\" for a child; list it as `retired`, or set unknown_fields",
             above->description.name, slot ? slot : "");
    tli_blame(&loader->call, slot);
    return tli_interrupt_with_fault(loader);
}

bool tli_check_slot(tl_loader *loader)
{
    tl_call *call = &loader->call;
    const tli_class *above = loader->node.above;
    const char *slot = slot_name(loader, tli_loader_head(loader)->slot);
    call->layer.depth = TLI_MAX(call->layer.depth, tli_loader_head(loader)->depth);
    tli_call_begin(call, TLI_IN_OTHER, above, above->has_slot.of);
    bool is_known = above->has_slot.of->description.has_slot(
        call, call->user, loader->node.parent->object + above->has_slot.shift, slot,
        tli_loader_head(loader)->id);
    return !tli_failed(call->error) && (is_known || leave_out(loader, slot));
}

bool tli_skips_attach(const tl_loader *loader, uint32_t slot)
{
    return loader->call.layer.adopt &&
           is(slot_name(loader, slot), loader->node.above ? TL_SLOT_OWNED : TLI_SLOT_SHARED);
}

bool tli_offer_to_layer(tl_loader *loader, uint32_t slot)
{
    tl_call *call = &loader->call;
    tli_attacher *attacher = &loader->attacher;
    const tli_ancestor *parent = loader->node.parent;
    bool is_root = !loader->node.above && strncmp(slot_name(loader, slot), TL_SLOT_SHARED_ROOT,
                                                  strlen(TL_SLOT_SHARED_ROOT)) == 0;
    if (!is_root && !tli_skips_attach(loader, slot))
        return true;
    if (!loader->node.above)
        tli_keep_shared(&loader->keeper, parent[1].id);
    tli_call_begin(call, TLI_IN_OTHER, attacher->unattached_class, NULL);
    call->layer.adopt(call, call->layer.state, parent[1].id, attacher->unattached,
                      loader->node.above ? TL_AS_POINTER : TL_AS_SHARED, is_root);
    if (is_root && !tli_failed(call->error))
        return true;
    tli_end_attach(attacher, parent + 1);
    tli_abandon_turn(attacher, parent, tli_schedule_turn(&loader->schedule, parent));
    return false;
}
