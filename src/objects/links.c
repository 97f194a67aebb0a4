/* Links whose targets were not ready. They are logged in order and filled in one pass at the end,
 * which can prefetch, and which needs no list of waiters.
 *
 * An entry is three words: the target's id, the owner, and the site and node number with two flags.
 * The owner's id follows if it differs from the last entry's. Then come `where` and the spot,
 * and a callback's data, unless the link is a whole field of the table. */
#include "objects/loader.h"
#include "references/faults.h"

enum {
    SITE_BITS = 22,
    NUMBER_SHIFT = SITE_BITS + 2
};
static const uint64_t NEW_OWNER = (uint64_t)1 << SITE_BITS;
static const uint64_t DETAILED = (uint64_t)2 << SITE_BITS;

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

static bool put_entry(tl_loader *loader, uint64_t id, uint32_t site, uint64_t flags)
{
    uint64_t owner_id = tli_loader_head(loader)->id;
    bool new_owner = owner_id != loader->links.last_owner_id || loader->links.owner_unknown;
    loader->links.last_owner_id = owner_id;
    loader->links.owner_unknown = false;
    uint64_t word = loader->schedule.cursor->number << NUMBER_SHIFT | flags |
                    (new_owner ? NEW_OWNER : 0) | site;
    return put_word(loader, id) && put_word(loader, loader->object) && put_word(loader, word) &&
           (!new_owner || put_word(loader, owner_id));
}

static bool same_site(const tli_site *a, const tli_site *b)
{
    return a->delivery == b->delivery && a->target == b->target && a->size == b->size &&
           a->as == b->as && a->weak == b->weak && a->on_link == b->on_link &&
           a->offset == b->offset;
}

/* The site's number, from 1; zero on failure. */
static uint32_t find_site(tl_loader *loader, uint32_t field, tli_site site)
{
    tli_links *links = &loader->links;
    uint32_t *first = &loader->plan->matches[field].first_site;
    for (uint32_t n = *first; n; n = links->sites.items[n - 1].next)
        if (same_site(&links->sites.items[n - 1], &site))
            return n;
    if (links->sites.count + 1 == NEW_OWNER)
        return tli_fail(loader->call.error, TL_ERR_LIMIT,
                        "more than 2^22 different fields hold links");
    site.class_name = tli_loader_head(loader)->layout->shape.class_name;
    site.field = tli_loader_field_name(loader, field);
    site.kind = loader->plan->kind;
    site.next = *first;
    if (!TLI_PUSH(loader->call.memory, &links->sites, site))
        return 0;
    *first = (uint32_t)links->sites.count;
    return *first;
}

bool tli_defer_link(tl_loader *loader, uint32_t field, tli_site site, tli_link link)
{
    uint32_t n = find_site(loader, field, site);
    if (!n || !loader->plan->of)
        return n && put_entry(loader, link.id, n, 0);
    return put_entry(loader, link.id, n, DETAILED) && put_word(loader, link.where) &&
           put_word(loader, link.spot) &&
           (site.delivery != TLI_TO_CALLBACK || put_word(loader, tl_object_of(link.data)));
}

bool tli_defer_direct_link(tl_loader *loader, const tli_op *op, uint64_t id)
{
    uint32_t *site = &loader->plan->matches[op->field].direct_site;
    const tl_field *field = &op->member->field;
    if (!*site)
        *site = find_site(loader, op->field,
                          (tli_site){.offset = op->offset,
                                     .target = op->target,
                                     .size = op->size,
                                     .as = field->as,
                                     .delivery = TLI_TO_TABLE,
                                     .weak = field->weak});
    return *site && put_entry(loader, id, *site, 0);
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
        link->where = word & DETAILED ? take_word(links) : site->offset;
        link->spot = word & DETAILED ? take_word(links) : 0;
        link->data = site->delivery == TLI_TO_CALLBACK ? tl_pointer(take_word(links)) : NULL;
        tli_ids_prefetch(&loader->schedule.queue.ids, link->id);
        /* For a handle this is no address, which a prefetch does not mind. */
        TLI_PREFETCH(tl_pointer(link->where + (site->delivery == TLI_TO_TABLE ? link->owner : 0)));
    }
}

static void deliver(tl_loader *loader, const tli_site *site, const tli_link *link, tl_object target)
{
    tl_call *call = &loader->call;
    if (site->delivery == TLI_TO_NOWHERE)
        return;
    const tli_class *of = tli_registry_class(call->registry, site->kind);
    if (site->delivery == TLI_TO_CALLBACK) {
        tli_call_begin(call, TLI_IN_OTHER, of, NULL);
        site->on_link(call, link->data, link->owner, link->where,
                      site->as == TL_AS_ID ? link->id : target);
        return;
    }
    char *at = tl_pointer(link->where);
    if (site->delivery == TLI_TO_TABLE && (at = tli_call_locate(call, of, link->owner)))
        at += link->where;
    if (at)
        tli_store_reference(call->error, at, site->size, site->as, link->id, target);
}

static void remember_kept_target(tl_loader *loader, const tli_site *site, const tli_link *link)
{
    tl_kept *kept = loader->options.kept;
    uint32_t owner = tli_kept_add_owner(kept, site->kind, link->owner);
    uint64_t spot = link->spot ? link->spot : tli_spot_named(0, site->field);
    tli_kept_outcome(loader, tli_kept_add_reference(kept, owner, spot, link->id));
}

static void fill(tl_loader *loader, const tli_site *site, const tli_link *link)
{
    tl_call *call = &loader->call;
    tli_cell cell = tli_ids_find(&loader->schedule.queue.ids, link->id);
    bool ready = tli_cell_state(cell) == TLI_READY;
    uint32_t kind = ready ? tli_cell_kind(cell) : 0;
    tl_object target = ready ? *cell.value : 0;
    if (kind == TLI_KEPT) {
        remember_kept_target(loader, site, link);
    } else if (ready && kind != TLI_SKIPPED &&
               tli_cast(call->registry, kind, site->target, &target)) {
        deliver(loader, site, link, target);
    } else if (ready ? kind != TLI_SKIPPED : !site->weak) {
        tl_error *error = loader->options.lenient ? &loader->fault : call->error;
        loader->fault.status = TL_OK;
        if (ready)
            tli_fail_wrong_class(error, link->id, tli_kind_name(call->registry, kind),
                                 tli_kind_name(call->registry, site->target));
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

/* Tells the kept data what an id that it mentions has become. */
static void resolve_mention(tl_loader *loader, uint64_t id)
{
    tli_cell cell = tli_ids_find(&loader->schedule.queue.ids, id);
    bool external = cell.tag && (*cell.tag & TLI_FROM_ENGINE);
    if (external || (tli_cell_state(cell) == TLI_READY && tli_cell_kind(cell) <= TLI_MOST_CLASSES))
        tli_kept_outcome(loader, tli_kept_resolve(loader->options.kept, id,
                                                  external ? TLI_FATE_EXTERNAL : TLI_FATE_OBJECT,
                                                  tli_cell_kind(cell), *cell.value));
}

bool tli_fill_link(tl_loader *loader)
{
    tli_links *links = &loader->links;
    const tl_kept *kept = loader->options.kept;
    if (links->ahead_index == links->ahead_count)
        read_ahead(loader);
    if (links->ahead_index < links->ahead_count) {
        const tli_link *link = &links->ahead[links->ahead_index++];
        fill(loader, &links->sites.items[link->site - 1], link);
        return true;
    }
    if (!kept || links->resolved_mentions == kept->mentioned.count)
        return false;
    resolve_mention(loader, kept->mentioned.items[links->resolved_mentions++]);
    return true;
}
