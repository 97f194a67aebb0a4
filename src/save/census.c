#include "save/census.h"

#include "base/platform.h"

enum {
    SEGMENT = 1 << TLI_SEGMENT_BITS,
    CLEARED_AT_ONCE = 1 << 12
};

typedef struct chain {
    tli_sighting sighting;
    uint32_t next;
} chain;

static size_t segment_size(const tli_census *census, size_t index)
{
    return TLI_MIN(census->planned - index * SEGMENT, SEGMENT) * sizeof(tli_sighting);
}

bool tli_census_prepare_some(tli_memory *memory, tli_census *census, size_t count)
{
    census->planned = 2 * count + 1;
    if (census->cleared % SEGMENT == 0) {
        size_t size = segment_size(census, census->segments.count);
        tli_sighting *segment =
            TLI_RESERVE(memory, &census->segments, 1) ? tli_allocate(memory, size) : NULL;
        if (!segment)
            return false;
        tli_prefer_huge_pages(segment, size);
        census->segments.items[census->segments.count++] = segment;
    }
    size_t cells = TLI_MIN(census->planned - census->cleared, CLEARED_AT_ONCE);
    memset(tli_census_cell(census, census->cleared), 0, cells * sizeof(tli_sighting));
    if ((census->cleared += cells) < census->planned)
        return true;
    census->cells = census->planned;
    census->secret = tli_secret(census);
    return false;
}

bool tli_census_release_some(tli_memory *memory, tli_census *census)
{
    if (census->segments.count) {
        size_t last = --census->segments.count;
        tli_release(memory, census->segments.items[last], segment_size(census, last));
        return true;
    }
    TLI_ARRAY_RELEASE(memory, &census->segments);
    return tli_map_release_some(memory, &census->others) ||
           tli_pool_release_page(memory, &census->chains);
}

void tli_census_list(tli_census *census, tli_sighting root)
{
    size_t index = tli_census_home(census, root.address);
    while (tli_census_cell(census, index)->standing)
        index = index + 1 == census->cells ? 0 : index + 1;
    *tli_census_cell(census, index) = root;
}

/* Of one that is not saved, no more may be known than a base. */
TLI_INLINE bool is_a(const tl_registry *registry, const tli_sighting *seen, uint32_t target)
{
    return seen->class_number == target || !target || !seen->class_number ||
           tli_class_part(tli_registry_class(registry, seen->class_number), target) ||
           (seen->standing >= TLI_OUTSIDE &&
            tli_class_part(tli_registry_class(registry, target), seen->class_number));
}

TLI_INLINE const tli_sighting *next_root(const tli_census *census, const tl_registry *registry,
                                         tl_object address, uint32_t target, size_t *probes)
{
    for (size_t home = tli_census_home(census, address); census->cells;) {
        size_t index = home + (*probes)++;
        const tli_sighting *cell =
            tli_census_cell(census, index < census->cells ? index : index - census->cells);
        if (!cell->standing)
            break;
        if (cell->address == address && is_a(registry, cell, target))
            return cell;
    }
    return NULL;
}

const tli_sighting *tli_census_next_root(const tli_census *census, const tl_registry *registry,
                                         tl_object address, uint32_t target, size_t *probes)
{
    return next_root(census, registry, address, target, probes);
}

const tli_sighting *tli_census_find_other(const tli_census *census, const tl_registry *registry,
                                          tl_object address, uint32_t target)
{
    const tli_entry *entry = tli_map_find(&census->others, address, 1);
    const tli_sighting *oldest = NULL;
    for (uint32_t n = entry ? entry->flags : 0; n;) {
        const chain *link = TLI_POOL_AT(&census->chains, chain, n);
        oldest = is_a(registry, &link->sighting, target) ? &link->sighting : oldest;
        n = link->next;
    }
    return oldest;
}

const tli_sighting *tli_census_find(const tli_census *census, const tl_registry *registry,
                                    tl_object address, uint32_t target)
{
    const tli_sighting *root = next_root(census, registry, address, target, &(size_t){0});
    return root ? root : tli_census_find_other(census, registry, address, target);
}

static bool add_at(tli_memory *memory, tli_census *census, const tl_registry *registry,
                   tli_sighting seen)
{
    if (tli_census_find(census, registry, seen.address, seen.class_number))
        return true;
    census->chains.item_size = sizeof(chain);
    tli_entry *entry = tli_map_add(memory, &census->others, seen.address, 1);
    uint32_t n = entry ? tli_pool_take(memory, &census->chains) : 0;
    if (n) {
        *TLI_POOL_AT(&census->chains, chain, n) = (chain){seen, entry->flags};
        entry->flags = n;
    }
    return n != 0;
}

bool tli_census_add(tli_memory *memory, tli_census *census, const tl_registry *registry,
                    tli_sighting whole)
{
    const tli_class *of =
        whole.class_number ? tli_registry_class(registry, whole.class_number) : NULL;
    for (size_t i = 0; of && i < of->part_count; i++) {
        tli_sighting base = whole;
        base.address += of->parts[i].shift;
        if (of->parts[i].shift && !add_at(memory, census, registry, base))
            return false;
    }
    return add_at(memory, census, registry, whole);
}
