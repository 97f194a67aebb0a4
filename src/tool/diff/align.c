/* As in a patience diff, siblings that are recognisable on both sides become fixed points, and
 * those between them pair up in order. */
#include "diff/align.h"

#include "shell/console.h"

#define SEVERAL UINT64_MAX

/* Siblings from `older` up to `old_end`, and from `newer` up to `new_end`. */
typedef struct gap {
    size_t older;
    size_t old_end;
    size_t newer;
    size_t new_end;
} gap;

static void pair_up(siblings *older, size_t i, siblings *newer, size_t j)
{
    older->items[i].partner = j;
    newer->items[j].partner = i;
}

static uint64_t key_of(const sibling *s, bool exact)
{
    return exact || s->is_entity ? s->hash : s->likeness;
}

/* Maps each key of the unpaired siblings to the index plus one, or to SEVERAL. */
static tli_map index_by_key(const siblings *all, bool exact)
{
    tli_map index = {0};
    for (size_t i = 0; i < all->count; i++) {
        uint64_t key = key_of(&all->items[i], exact);
        if (key == 0 || all->items[i].partner != NO_PARTNER)
            continue;
        uint64_t *found = map_at(&index, key);
        *found = *found == 0 ? i + 1 : SEVERAL;
    }
    return index;
}

static void pair_unique(siblings *older, siblings *newer, bool exact)
{
    tli_map in_old = index_by_key(older, exact);
    tli_map in_new = index_by_key(newer, exact);
    for (size_t j = 0; j < newer->count; j++) {
        uint64_t key = key_of(&newer->items[j], exact);
        uint64_t found = map_get(&in_old, key);
        if (found != 0 && found != SEVERAL && map_get(&in_new, key) == j + 1)
            pair_up(older, (size_t)found - 1, newer, j);
    }
    tli_map_release(account(), &in_old);
    tli_map_release(account(), &in_new);
}

/* The longest run of pairs that is in order on both sides stayed, and the others moved. */
static void mark_moves(siblings *newer)
{
    size_t *ends = calloc(2 * newer->count + 1, sizeof *ends); /* Of the best run of each length. */
    MUST(ends != NULL);
    size_t *before = ends + newer->count;
    size_t longest = 0;
    for (size_t j = 0; j < newer->count; j++) {
        if (newer->items[j].partner == NO_PARTNER)
            continue;
        size_t low = 0;
        for (size_t high = longest; low < high;) {
            size_t middle = low + (high - low) / 2;
            if (newer->items[ends[middle]].partner < newer->items[j].partner)
                low = middle + 1;
            else
                high = middle;
        }
        newer->items[j].moved = true;
        before[j] = low > 0 ? ends[low - 1] : NO_PARTNER;
        ends[low] = j;
        longest += low == longest;
    }
    for (size_t j = longest > 0 ? ends[longest - 1] : NO_PARTNER; j != NO_PARTNER; j = before[j])
        newer->items[j].moved = false;
    free(ends);
}

static bool is_free(const sibling *s)
{
    return s->partner == NO_PARTNER && !s->is_entity;
}

static bool are_same(const sibling *a, const sibling *b)
{
    return is_free(a) && is_free(b) && a->hash == b->hash;
}

static void pair_equal_ends(siblings *older, siblings *newer, gap *g)
{
    while (g->older < g->old_end && g->newer < g->new_end &&
           are_same(&older->items[g->old_end - 1], &newer->items[g->new_end - 1]))
        pair_up(older, --g->old_end, newer, --g->new_end);
}

/* Pairs siblings of one class in order. The side with more left gives up one that has no match, or
 * that stands just before an exact one. */
static void pair_in_gap(siblings *older, siblings *newer, gap g)
{
    pair_equal_ends(older, newer, &g);
    while (g.older < g.old_end && g.newer < g.new_end) {
        const sibling *a = &older->items[g.older];
        const sibling *b = &newer->items[g.newer];
        bool old_is_longer = g.old_end - g.older > g.new_end - g.newer;
        bool new_is_longer = g.old_end - g.older < g.new_end - g.newer;
        bool spare = !are_same(a, b) && ((old_is_longer && are_same(a + 1, b)) ||
                                         (new_is_longer && are_same(a, b + 1)));
        if (!is_free(a) || !is_free(b)) {
            g.older += !is_free(a);
            g.newer += !is_free(b);
        } else if (!spare && a->class_number == b->class_number) {
            pair_up(older, g.older++, newer, g.newer++);
        } else {
            g.older += !new_is_longer;
            g.newer += !old_is_longer;
        }
    }
}

void align(siblings *older, siblings *newer)
{
    pair_unique(older, newer, true);
    pair_unique(older, newer, false);
    mark_moves(newer);
    gap g = {0};
    for (size_t j = 0; j <= newer->count; j++) {
        if (j < newer->count && (newer->items[j].partner == NO_PARTNER || newer->items[j].moved))
            continue;
        g.old_end = j < newer->count ? newer->items[j].partner : older->count;
        g.new_end = j;
        pair_in_gap(older, newer, g);
        g = (gap){.older = g.old_end + 1, .newer = j + 1};
    }
}
