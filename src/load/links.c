/* A link's entry starts with its site and three flags, and its target's id. Its owner follows if
 * that differs from the last link's, then `where` if it differs from the site's, and a callback's
 * data. Each list that the link is in, outermost first, has a further entry: its field, and the
 * offset of its pointer. An entry with site zero has a size, and so many bytes of a keeper's draft.
 */
#include "load/links.h"

#include "base/varint.h"
#include "load/left_out.h"
#include "references/faults.h"

enum {
    NEW_OWNER = 1,
    HAS_WHERE = 2,
    LONG_ID = 4,
    SITE_SHIFT = 3
};

bool tli_store_reference(tl_error *error, void *at, size_t size, tl_storage as, uint64_t none,
                         uint64_t id, tl_object object)
{
    uint64_t bits = as == TL_AS_ID ? id : object;
    if (bits > tli_mask(size))
        return tli_fail(error, TL_ERR_RANGE, "the %s of entity %" PRIu64 " does not fit %zu bits",
                        as == TL_AS_ID ? "id" : "handle", id, 8 * size);
    if (as == TL_AS_HANDLE && bits == (none & tli_mask(size)))
        return tli_fail(error, TL_ERR_USAGE,
                        "entity %" PRIu64
                        " has the handle that means none here; set the field's `null_value`",
                        id);
    tli_store_bits(at, size, bits);
    return true;
}

/* The site's number, from 1; zero on failure.  */
TLI_INLINE uint32_t find_site(tl_loader *loader, const tl_field *field, uint32_t target,
                              tli_delivery delivery, uint64_t where)
{
    tli_links *links = &loader->links;
    uint32_t lists = 0;
    for (const tli_inside *in = &loader->node.inside; delivery == TLI_TO_TABLE && in->list;
         in = in->outer)
        lists++;
    uint32_t *first = &loader->node.plan->matches[loader->asker.field].first_site;
    for (uint32_t n = *first; n; n = links->sites.items[n - 1].next) {
        const tli_site *site = &links->sites.items[n - 1];
        if (site->delivery == delivery && site->target == target && site->size == field->size &&
            site->lists == lists && site->as == field->as && site->weak == field->weak &&
            site->on_link == field->on_link && site->null_value == field->null_value)
            return n;
    }
    tli_site site = {tli_loader_head(loader)->layout->shape.class_name,
                     tli_loader_field_name(loader, loader->asker.field),
                     field->on_link,
                     where,
                     field->null_value,
                     loader->node.plan->class_number,
                     target,
                     (uint32_t)field->size,
                     lists,
                     field->as,
                     delivery,
                     field->weak,
                     *first};
    if (!TLI_PUSH(loader->call.memory, &links->sites, site))
        return 0;
    *first = (uint32_t)links->sites.count;
    return *first;
}

static bool log_lists(tl_loader *loader, const tli_inside *in)
{
    tli_spool *log = &loader->schedule.store.spool;
    if (!in->list)
        return true;
    uint8_t *start = log_lists(loader, in->outer) ? tli_spool_entry(log, &log->end) : NULL;
    if (!start)
        return false;
    uint8_t *at = tli_varint_put(start, tl_object_of(in->list));
    log->end += (size_t)(tli_varint_put(at, (uint64_t)(in->pointer - in->outer->base)) - start);
    return true;
}

/* The search upwards is short, so that a deep tree takes no more than linear time. */
TLI_INLINE tli_link_owner current_owner(const tl_loader *loader)
{
    enum {
        MOST_LEVELS = 16
    };
    const tli_cursor *cursor = loader->schedule.cursor;
    const tli_ancestor *parent = loader->node.parent;
    uint64_t id = cursor->head->id;
    uint64_t below = 0;
    for (const tli_ancestor *above = parent; !id && above->layout && below < MOST_LEVELS; below++)
        if (!(id = above->id))
            above = tli_ancestor_parent(&loader->schedule.families, above);
    return (tli_link_owner){cursor->number, loader->attacher.unattached,
                            tli_ids_hint(&loader->schedule.queue.ids, id),
                            id && below ? 2 * ((uint64_t)parent->children + 1) + (below > 1) : 0};
}

bool tli_defer_link(tl_loader *loader, const tl_field *field, uint32_t target, uint64_t id,
                    const char *to)
{
    tli_links *links = &loader->links;
    const char *base = loader->node.inside.base;
    tli_delivery delivery = field->kind != TL_KIND_LINK ? TLI_TO_NOWHERE
                            : field->on_link            ? TLI_TO_CALLBACK
                            : base                      ? TLI_TO_TABLE
                                                        : TLI_TO_ADDRESS;
    uint64_t where = delivery == TLI_TO_CALLBACK  ? field->cookie + loader->node.item
                     : delivery == TLI_TO_NOWHERE ? 0
                                                  : tl_object_of(to) - tl_object_of(base);
    if (delivery == TLI_TO_ADDRESS && tli_is_local(&loader->call, (uintptr_t)to))
        return tli_fail(loader->call.error, TL_ERR_USAGE,
                        "a link is loaded into a local variable, which will be gone when it is "
                        "filled; load it where it stays, or use `on_link`");
    loader->call.put_off++;
    uint32_t site = find_site(loader, field, target, delivery, where);
    tli_spool *log = &loader->schedule.store.spool;
    size_t end = log->end;
    uint8_t *start = site ? tli_spool_entry(log, &log->end) : NULL;
    if (!start)
        return false;
    const tli_cursor *cursor = loader->schedule.cursor;
    uint64_t word = (uint64_t)site << SITE_SHIFT | (id >> 49 ? LONG_ID : 0U) |
                    (cursor->number != links->last.number ? NEW_OWNER : 0U) |
                    (where != links->sites.items[site - 1].where ? HAS_WHERE : 0U);
    uint8_t *at = tli_varint_put(start, word);
    at = word & LONG_ID ? tli_varint_put_whole(at, id, 8) : tli_varint_put(at, id);
    if (word & NEW_OWNER) {
        tli_link_owner owner = current_owner(loader);
        at = tli_varint_put_near(at, owner.number, links->last.number);
        at = tli_varint_put_near(at, owner.object, links->last.object);
        at = tli_varint_put(tli_varint_put_whole(at, owner.hint, 4), owner.below);
        links->last_but_one = links->last;
        log->settled = end;
        links->last = owner;
    }
    if (word & HAS_WHERE)
        at = tli_varint_put(at, where);

    if (delivery == TLI_TO_CALLBACK)
        at = tli_varint_put(at, tl_object_of(field->data));
    log->end += (size_t)(at - start);
    return delivery != TLI_TO_TABLE || log_lists(loader, &loader->node.inside);
}

bool tli_defer_draft(tl_loader *loader)
{
    tli_spool *log = &loader->schedule.store.spool;
    const tli_bytes *draft = &loader->keeper.draft;
    for (size_t done = 0, size; done < draft->count; done += size) {
        uint8_t *at = tli_spool_entry(log, &log->end);
        if (!at)
            return false;
        size = TLI_MIN(draft->count - done, TLI_LONGEST_ENTRY - 2);
        at[0] = 0;
        at[1] = (uint8_t)size;
        memcpy(at + 2, draft->items + done, size);
        log->settled = log->end += 2 + size; /* The object stays, so nothing is taken back. */
    }

    return true;
}

void tli_take_back_links(tl_loader *loader)
{
    tli_links *links = &loader->links;
    tli_spool *log = &loader->schedule.store.spool;
    if (links->last.number != loader->schedule.cursor->number)
        return;
    links->last = links->last_but_one;
    log->end = log->settled;
}

/* ---- The pass at the end ---- */

/* Null on failure. */
static const tl_field *read_list(tl_loader *loader, size_t *position, uint64_t *offset)
{
    const uint8_t *start = tli_spool_entry(&loader->schedule.store.spool, position);
    const uint8_t *at = start;
    if (!start)
        return NULL;
    const tl_field *list = tl_pointer(tli_varint_take(&at));
    *offset = tli_varint_take(&at);
    *position += (size_t)(at - start);
    return list;
}

static bool read_ahead(tl_loader *loader)
{
    tli_spool *log = &loader->schedule.store.spool;
    tli_links *links = &loader->links;
    tli_link_owner *owner = &links->read_owner;
    links->ahead_count = links->ahead_index = 0;
    tli_spool_pass(log, links->read);
    for (size_t left = TLI_LINKS_AT_ONCE; left > 0 && links->read < log->end; left--) {
        const uint8_t *start = tli_spool_entry(log, &links->read);
        const uint8_t *at = start;
        if (!start)
            return false;
        if (*start == 0) {
            uint8_t piece[TLI_LONGEST_ENTRY];
            memcpy(piece, start, 2U + start[1]);
            links->read += 2U + piece[1];
            tli_keeper_take_piece(&loader->keeper, piece + 2, piece[1]);
            continue;
        }
        tli_link *link = &links->ahead[links->ahead_count++];
        uint64_t word = tli_varint_take(&at);
        link->site = (uint32_t)(word >> SITE_SHIFT);
        link->id = word & LONG_ID ? tli_varint_take_whole(&at, 8) : tli_varint_take(&at);
        if (word & NEW_OWNER) {
            owner->number = tli_varint_take_near(&at, owner->number);
            owner->object = tli_varint_take_near(&at, owner->object);
            owner->hint = (uint32_t)tli_varint_take_whole(&at, 4);
            owner->below = tli_varint_take(&at);
        }
        link->owner = (tli_link_owner){owner->number, owner->object, owner->hint, owner->below};
        const tli_site *site = &links->sites.items[link->site - 1];
        link->where = word & HAS_WHERE ? tli_varint_take(&at) : site->where;

        link->data = site->delivery == TLI_TO_CALLBACK ? tl_pointer(tli_varint_take(&at)) : NULL;
        link->lists = links->read += (size_t)(at - start);
        for (uint32_t i = 0; i < site->lists; i++)
            if (!read_list(loader, &links->read, &(uint64_t){0}))
                return false;
    }
    for (const tli_link *link = links->ahead; link < links->ahead + links->ahead_count; link++) {
        bool in_table = links->sites.items[link->site - 1].delivery == TLI_TO_TABLE;
        tli_ids_prefetch(&loader->schedule.queue.ids, link->id);
        /* For a handle this is no address, which a prefetch does not mind. */
        TLI_PREFETCH(tl_pointer(link->where + (in_table ? link->owner.object : 0)));
    }
    return true;
}

/* Goes from the owner's struct to the link, by way of the lists that it is in. Null on failure. */
static char *follow_lists(tl_loader *loader, const tli_site *site, const tli_link *link, char *at)
{
    size_t position = link->lists;
    const tl_field *list = NULL;
    uint64_t count = 0;
    for (uint32_t left = site->lists;; left--) {
        uint64_t offset = link->where;
        const tl_field *next = left ? read_list(loader, &position, &offset) : NULL;
        if (list && (!at || offset / list->size >= count)) {
            tli_fail(loader->call.error, TL_ERR_USAGE,
                     "item %" PRIu64 " has left the list \"%.63s\" before its link was filled; "
                     "shorten lists in `finish`",
                     offset / list->size, list->name);
            return NULL;
        }
        at += offset;
        if (!next)
            return at;
        list = next;
        if (list->count_type == TL_ADAPTED) {
            size_t items = 0;
            at = tli_adapter(list)->items(tli_adapter(list)->data, at, &items);
            count = items;
            continue;
        }
        count = tli_load_bits(at - list->offset + list->count_offset,
                              tli_element_size(list->count_type));
        void *items;
        memcpy((void *)&items, at, sizeof items);
        at = items;
    }
}

static void place(const tl_loader *loader, tl_error *error, const tli_site *site,
                  const tli_link *link)
{
    const tli_ids *ids = &loader->schedule.queue.ids;
    uint64_t id = tli_ids_recall(ids, link->owner.hint, link->owner.object);
    uint64_t below = link->owner.below;
    tli_trail trail = {below ? id : 0, (uint32_t)(below / 2 - 1), 0, below & 1};
    uint32_t owner_class = trail.owner ? tli_cell_class(tli_ids_find(ids, id)) : 0;
    tli_error_place_under(
        error, link->owner.number, below ? 0 : id, site->class_name, site->field, trail,
        owner_class - 1 < TLI_MOST_CLASSES ? tli_class_name(loader->call.registry, owner_class)
                                           : "entity");
}

static void deliver(tl_loader *loader, const tli_site *site, const tli_link *link, tl_object target)
{
    tl_call *call = &loader->call;
    if (site->delivery == TLI_TO_NOWHERE)
        return;
    const tli_class *of = tli_registry_class(call->registry, site->class_number);
    if (site->delivery == TLI_TO_CALLBACK) {
        tli_call_begin(call, TLI_IN_OTHER, of, NULL);
        site->on_link(call, link->data, link->owner.object, link->where,
                      site->as == TL_AS_ID ? link->id : target);
        return;
    }
    char *at = tl_pointer(link->where);
    if (site->delivery == TLI_TO_TABLE && (at = tli_call_locate(call, of, link->owner.object)))
        at = site->lists ? follow_lists(loader, site, link, at) : at + link->where;
    if (at)
        tli_store_reference(call->error, at, site->size, site->as, site->null_value, link->id,
                            target);
}

static void fill(tl_loader *loader, const tli_site *site, const tli_link *link)
{
    tl_call *call = &loader->call;
    tli_cell cell = tli_ids_find(&loader->schedule.queue.ids, link->id);
    bool ready = tli_cell_state(cell) == TLI_READY;
    uint32_t class_number = ready ? tli_cell_class(cell) : 0;
    tl_object target = ready ? *cell.value : 0;
    bool is_left_out = class_number == TLI_KEPT || class_number == TLI_SKIPPED;
    if (ready && !is_left_out && tli_cast(call->registry, class_number, site->target, &target)) {
        deliver(loader, site, link, target);
    } else if (site->weak && tli_was_declined(loader, link->id)) {
        loader->fault.status = TL_OK;
        tli_fail_missing(&loader->fault, link->id);
        tli_error_append(&loader->fault, ": it is external, and tl_load provides none");
        place(loader, &loader->fault, site, link);
        tli_report_loss(loader, TL_LOSS_LINK);
    } else if (ready ? !is_left_out : !site->weak) {
        tl_error *error = loader->options.lenient ? &loader->fault : call->error;
        loader->fault.status = TL_OK;
        if (ready)
            tli_fail_wrong_class(error, link->id, tli_class_name(call->registry, class_number),
                                 tli_class_name(call->registry, site->target));
        else
            tli_fail_missing(error, link->id);
        if (loader->options.lenient) {
            place(loader, error, site, link);
            tli_report_loss(loader, TL_LOSS_LINK);
        }
    }
    if (tli_failed(call->error) && call->error->status != TL_ERR_CANCELLED)
        place(loader, call->error, site, link);
}

bool tli_fill_link(tl_loader *loader)
{
    tli_links *links = &loader->links;
    if (links->ahead_index == links->ahead_count && !read_ahead(loader))
        return true;
    if (links->ahead_index == links->ahead_count)
        return links->read < loader->schedule.store.spool.end ||
               tli_keeper_resolve_one(&loader->keeper, &loader->schedule.queue.ids);
    const tli_link *link = &links->ahead[links->ahead_index++];
    fill(loader, &links->sites.items[link->site - 1], link);
    return true;
}
