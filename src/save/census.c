#include "save/census.h"

enum {
    SEGMENT = 1 << TLI_SEGMENT_BITS,
    MOST_FILTER_BITS = 22
};

static size_t segment_size(const tli_census *census, size_t index)
{
    return TLI_MIN(census->planned - index * SEGMENT, SEGMENT) * sizeof(tli_sighting);
}

static size_t filter_size(const tli_census *census)
{
    return (size_t)1 << (census->filter_bits - 3);
}

bool tli_census_plan(tli_memory *memory, tli_census *census, size_t count)
{
    census->planned = count + count / 4 * 3 + 2;
    census->secret = tli_secret(census);
    while (census->segments.count * SEGMENT < census->planned) {
        size_t size = segment_size(census, census->segments.count);
        tli_sighting *segment =
            TLI_RESERVE(memory, &census->segments, 1) ? tli_allocate_large(memory, size) : NULL;
        if (!segment)
            return false;
        census->segments.items[census->segments.count++] = segment;
    }
    census->filter_bits = 6;
    while (census->filter_bits < MOST_FILTER_BITS && filter_size(census) < count / 4)
        census->filter_bits++;
    /* A filter would lack those that are there already. */
    return census->others.last ||
           (census->filter = tli_allocate_zeroed(memory, 1, filter_size(census)));
}

void tli_census_clear(tli_census *census, size_t most)
{
    size_t cells = TLI_MIN(census->planned - census->cleared, SEGMENT - census->cleared % SEGMENT);
    cells = TLI_MIN(cells, most);
    memset(tli_census_cell(census, census->cleared), 0, cells * sizeof(tli_sighting));
    census->cleared += cells;
}

bool tli_census_release_some(tli_memory *memory, tli_census *census)
{
    census->cells = 0;
    if (census->segments.count) {
        size_t last = --census->segments.count;
        tli_release_large(memory, census->segments.items[last], segment_size(census, last));
        return true;
    }
    TLI_ARRAY_RELEASE(memory, &census->segments);
    if (census->filter)
        tli_release(memory, census->filter, filter_size(census));
    census->filter = NULL;
    return tli_map_release_some(census->reserve, &census->newest) ||
           tli_pool_release_page(census->reserve, &census->others);
}

void tli_census_list(tli_census *census, tli_sighting root)
{
    size_t index = tli_census_home(census, root.address);
    for (; tli_census_cell(census, index)->standing;
         index = index + 1 == census->cells ? 0 : index + 1)
        census->has_twins |= tli_census_cell(census, index)->address == root.address;
    *tli_census_cell(census, index) = root;
}

TLI_INLINE tli_sighting *next_root(const tli_census *census, const tl_registry *registry,
                                   tl_object address, uint32_t target, size_t *probes)
{
    if (!census->cells || (*probes && !census->has_twins))
        return NULL;
    for (size_t home = tli_census_home(census, address);;) {
        size_t index = home + (*probes)++;
        tli_sighting *cell =
            tli_census_cell(census, index < census->cells ? index : index - census->cells);
        if (!cell->standing)
            return NULL;
        if (cell->address == address && tli_may_be_a(registry, cell, target))
            return cell;
    }
}

tli_sighting *tli_census_next_root(const tli_census *census, const tl_registry *registry,
                                   tl_object address, uint32_t target, size_t *probes)
{
    return next_root(census, registry, address, target, probes);
}

const tli_sighting *tli_census_find_other(const tli_census *census, const tl_registry *registry,
                                          tl_object address, uint32_t target)
{
    size_t bit = census->filter ? tli_census_bit(census, address) : 0;
    if (census->filter && !(census->filter[bit / 64] >> bit % 64 & 1))
        return NULL;
    const tli_entry *entry = tli_map_find(&census->newest, address, 1);
    const tli_sighting *oldest = NULL;
    for (uint32_t n = entry ? entry->flags : 0; n;) {
        const tli_other_sighting *other = TLI_POOL_AT(&census->others, tli_other_sighting, n);
        oldest = tli_may_be_a(registry, &other->sighting, target) ? &other->sighting : oldest;
        n = other->older;
    }
    return oldest;
}

const tli_sighting *tli_census_find(const tli_census *census, const tl_registry *registry,
                                    tl_object address, uint32_t target)
{
    const tli_sighting *unread = NULL;
    size_t probes = 0;
    for (const tli_sighting *root; (root = next_root(census, registry, address, target, &probes));
         unread = root)
        if (root->standing != TLI_UNREAD)
            return root;
    const tli_sighting *other = unread && census->is_settled
                                    ? NULL
                                    : tli_census_find_other(census, registry, address, target);
    return other ? other : unread;
}

const tli_sighting *tli_census_find_whole(const tli_census *census, const tl_registry *registry,
                                          const tli_class *of, tl_object object)
{
    const tli_sighting *seen = tli_census_find(census, registry, object, of->class_number);
    for (size_t i = 0; !seen && of->has_shifts && i < of->part_count; i++)
        seen = tli_census_find(census, registry, object + of->parts[i].shift, of->class_number);
    return seen;
}

static bool add_at(tli_census *census, const tl_registry *registry, tli_sighting seen)
{
    const tli_sighting *there = tli_census_find(census, registry, seen.address, seen.class_number);
    if (there && there->standing != TLI_UNREAD)
        return true;
    if (census->filter) {
        size_t bit = tli_census_bit(census, seen.address);
        census->filter[bit / 64] |= (uint64_t)1 << bit % 64;
    }
    census->others.item_size = sizeof(tli_other_sighting);
    tli_entry *entry = tli_map_add(census->reserve, &census->newest, seen.address, 1);
    uint32_t n = entry ? tli_pool_take(census->reserve, &census->others) : 0;
    if (n) {
        *TLI_POOL_AT(&census->others, tli_other_sighting, n) =
            (tli_other_sighting){seen, entry->flags};
        entry->flags = n;
    }
    return n != 0;
}

bool tli_census_add(tli_census *census, const tl_registry *registry, tli_sighting whole)
{
    const tli_class *of =
        whole.class_number ? tli_registry_class(registry, whole.class_number) : NULL;
    for (size_t i = 0; of && of->has_shifts && i < of->part_count; i++) {
        tli_sighting base = whole;
        base.address += of->parts[i].shift;
        if (of->parts[i].shift && !add_at(census, registry, base))
            return false;
    }
    return add_at(census, registry, whole);
}
