/* An entry of the log is three words: the target's id, the owner, and the site and node number with
 * three flags. The owner's id follows if it differs from the last entry's, then `where` if it
 * differs from the site's, then the path if there is one, and a callback's data. For each list
 * that the link is in, innermost first, come its field and the offset of its pointer. */
#include "load/links.h"

#include "load/left_out.h"
#include "references/faults.h"

enum {
    NEW_OWNER = 1 << 21, /* The site lies below it. */
    HAS_WHERE = 1 << 22,
    HAS_PATH = 1 << 23,
    NUMBER_SHIFT = 24
};

bool tli_store_reference(tl_error *error, void *at, size_t size, tl_storage as, uint64_t id,
                         tl_object object)
{
    uint64_t bits = as == TL_AS_ID ? id : object;
    if (bits > tli_mask(size))
        return tli_fail(error, TL_ERR_RANGE, "the %s of entity %" PRIu64 " does not fit %zu bits",
                        as == TL_AS_ID ? "id" : "handle", id, 8 * size);
    tli_store_bits(at, size, bits);
    return true;
}

TLI_INLINE bool put_word(tl_loader *loader, uint64_t word)
{
    tli_pool *words = &loader->links.words;
    /* Entries that were taken back may have left a page to spare. */
    if ((words->last + 1) >> TLI_PAGE_BITS >= words->pages.count &&
        !tli_pool_add_page(loader->call.memory, words))
        return false;
    *TLI_POOL_AT(words, uint64_t, ++words->last) = word;
    return true;
}

static uint64_t take_word(tli_links *links)
{
    return *TLI_POOL_AT(&links->words, uint64_t, ++links->read);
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
            site->on_link == field->on_link)
            return n;
    }
    if (links->sites.count + 1 == NEW_OWNER)
        return tli_fail(loader->call.error, TL_ERR_LIMIT,
                        "more than 2^21 different fields hold links");
    tli_site site = {tli_loader_head(loader)->layout->shape.class_name,
                     tli_loader_field_name(loader, loader->asker.field),
                     field->on_link,
                     where,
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

bool tli_defer_link(tl_loader *loader, const tl_field *field, uint32_t target, uint64_t id,
                    const char *to, uint64_t path)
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
    uint32_t site = find_site(loader, field, target, delivery, where);
    if (!site)
        return false;
    uint64_t owner_id = tli_loader_head(loader)->id;
    uint64_t word = loader->schedule.cursor->number << NUMBER_SHIFT | site;
    word |= owner_id != links->last_owner_id || links->owner_unknown ? NEW_OWNER : 0;
    word |= (where != links->sites.items[site - 1].where ? HAS_WHERE : 0U) | (path ? HAS_PATH : 0U);
    links->last_owner_id = owner_id;
    links->owner_unknown = false;
    bool good = put_word(loader, id) && put_word(loader, loader->attacher.unattached) &&
                put_word(loader, word) && (!(word & NEW_OWNER) || put_word(loader, owner_id)) &&
                (!(word & HAS_WHERE) || put_word(loader, where)) &&
                (!path || put_word(loader, path)) &&
                (delivery != TLI_TO_CALLBACK || put_word(loader, tl_object_of(field->data)));
    for (const tli_inside *in = &loader->node.inside; good && delivery == TLI_TO_TABLE && in->list;
         in = in->outer)
        good = put_word(loader, tl_object_of(in->list)) &&
               put_word(loader, (uint64_t)(in->pointer - in->outer->base));
    return good;
}

/* ---- The pass at the end ---- */

static void read_ahead(tl_loader *loader)
{
    tli_links *links = &loader->links;
    links->ahead_count = links->ahead_index = 0;
    while (links->ahead_count < TLI_LINKS_AT_ONCE && links->read < links->words.last) {
        tli_link *link = &links->ahead[links->ahead_count++];
        link->id = take_word(links);
        link->owner = take_word(links);
        uint64_t word = take_word(links);
        if (word & NEW_OWNER)
            links->read_owner_id = take_word(links);
        link->owner_id = links->read_owner_id;
        link->number = word >> NUMBER_SHIFT;
        link->site = (uint32_t)(word & (NEW_OWNER - 1));
        const tli_site *site = &links->sites.items[link->site - 1];
        link->where = word & HAS_WHERE ? take_word(links) : site->where;
        link->path = word & HAS_PATH ? take_word(links) : 0;
        link->data = site->delivery == TLI_TO_CALLBACK ? tl_pointer(take_word(links)) : NULL;
        link->lists = links->read += 2 * site->lists;
        tli_ids_prefetch(&loader->schedule.queue.ids, link->id);
        /* For a handle this is no address, which a prefetch does not mind. */
        TLI_PREFETCH(tl_pointer(link->where + (site->delivery == TLI_TO_TABLE ? link->owner : 0)));
    }
}

/* Goes from the owner's struct to the items of the link's innermost list. Null on failure. */
static char *follow_lists(tl_loader *loader, const tli_site *site, const tli_link *link, char *at)
{
    const tli_pool *words = &loader->links.words;
    for (uint32_t left = site->lists, n = link->lists; at && left > 0; left--, n -= 2) {
        const tl_field *list = tl_pointer(*TLI_POOL_AT(words, uint64_t, n - 1));
        at += *TLI_POOL_AT(words, uint64_t, n);
        uint64_t count = tli_load_bits(at - list->offset + list->count_offset,
                                       tli_element_size(list->count_type));
        uint64_t index =
            (left > 1 ? *TLI_POOL_AT(words, uint64_t, n - 2) : link->where) / list->size;
        void *items;
        memcpy((void *)&items, at, sizeof items);
        at = items;
        if (!at || index >= count) {
            tli_fail(loader->call.error, TL_ERR_USAGE,
                     "item %" PRIu64 " has left the list \"%.63s\" before its link was filled; "
                     "shorten lists in `finish`",
                     index, list->name);
            return NULL;
        }
    }
    return at;
}

static void deliver(tl_loader *loader, const tli_site *site, const tli_link *link, tl_object target)
{
    tl_call *call = &loader->call;
    if (site->delivery == TLI_TO_NOWHERE)
        return;
    const tli_class *of = tli_registry_class(call->registry, site->class_number);
    if (site->delivery == TLI_TO_CALLBACK) {
        tli_call_begin(call, TLI_IN_OTHER, of, NULL);
        site->on_link(call, link->data, link->owner, link->where,
                      site->as == TL_AS_ID ? link->id : target);
        return;
    }
    char *at = tl_pointer(link->where);
    if (site->delivery == TLI_TO_TABLE &&
        (at = follow_lists(loader, site, link, tli_call_locate(call, of, link->owner))))
        at += link->where;
    if (at)
        tli_store_reference(call->error, at, site->size, site->as, link->id, target);
}

static void fill(tl_loader *loader, const tli_site *site, const tli_link *link)
{
    tl_call *call = &loader->call;
    tli_cell cell = tli_ids_find(&loader->schedule.queue.ids, link->id);
    bool ready = tli_cell_state(cell) == TLI_READY;
    uint32_t class_number = ready ? tli_cell_class(cell) : 0;
    tl_object target = ready ? *cell.value : 0;
    if (class_number == TLI_KEPT) {
        tli_keep_reference(&loader->keeper, (tli_holder){site->class_number, link->owner},
                           link->path, link->id);
    } else if (ready && class_number != TLI_SKIPPED &&
               tli_cast(call->registry, class_number, site->target, &target)) {
        deliver(loader, site, link, target);
    } else if (ready ? class_number != TLI_SKIPPED : !site->weak) {
        tl_error *error = loader->options.lenient ? &loader->fault : call->error;
        loader->fault.status = TL_OK;
        if (ready)
            tli_fail_wrong_class(error, link->id, tli_class_name(call->registry, class_number),
                                 tli_class_name(call->registry, site->target));
        else
            tli_fail_missing(error, link->id);
        if (loader->options.lenient) {
            tli_error_place(error, link->number, link->owner_id, site->class_name, site->field);
            tli_report_loss(loader, TL_LOSS_LINK);
        }
    }
    if (tli_failed(call->error) && call->error->status != TL_ERR_CANCELLED)
        tli_error_place(call->error, link->number, link->owner_id, site->class_name, site->field);
}

bool tli_fill_link(tl_loader *loader)
{
    tli_links *links = &loader->links;
    if (links->ahead_index == links->ahead_count)
        read_ahead(loader);
    if (links->ahead_index == links->ahead_count)
        return tli_keeper_resolve_one(&loader->keeper, &loader->schedule.queue.ids);
    const tli_link *link = &links->ahead[links->ahead_index++];
    fill(loader, &links->sites.items[link->site - 1], link);
    return true;
}
