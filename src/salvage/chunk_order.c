/* After a crash, a disk may show blocks of an older save in the middle of a newer one. Such chunks
 * pass their checksums, and only the digests give them away. Chunks whose digests follow on each
 * other form a run. Runs are taken longest first, if they fit those taken before. */
#include "salvage/chunk_order.h"

#include <stdlib.h>

enum {
    MOST_RUNS = 16384 /* Each is inserted among the others, which is quadratic. */
};

typedef struct run {
    const tli_chunk *first;
    const tli_chunk *last;
    bool is_whole_save;
} run;

typedef TLI_ARRAY(run) runs;

static uint64_t digest_after(const tli_chunk *chunk)
{
    return tli_digest(chunk->head.digest, chunk->checksum);
}

/* Whether some checksum takes the digest from `before` to `after`, which by chance is so once in
 * 2^32. A step multiplies by an odd number, whose inverse Newton's method finds. */
static bool is_one_step(uint64_t before, uint64_t after)
{
    uint64_t factor = tli_digest(1, 0);
    uint64_t inverse = factor;
    while (factor * inverse != 1)
        inverse *= 2 - factor * inverse;
    return ((after * inverse) ^ before) <= UINT32_MAX;
}

/* With two or more chunks missing between them, the digests prove nothing. */
static bool may_precede(const tli_chunk *a, const tli_chunk *b)
{
    if (a->is_end || a->head.number >= b->head.number ||
        a->head.nodes_before > b->head.nodes_before)
        return false;
    uint64_t missing = b->head.number - a->head.number - 1;
    if (missing == 0)
        return digest_after(a) == b->head.digest;
    return missing > 1 || is_one_step(digest_after(a), b->head.digest);
}

static bool follows(const tli_chunk *a, const tli_chunk *b)
{
    return b->head.number - a->head.number == 1 && may_precede(a, b);
}

static bool repeats_part_of(const run *current, const tli_chunk *chunk)
{
    uint64_t index = chunk->head.number - current->first->head.number;
    return index <= (size_t)(current->last - current->first) &&
           current->first[index].checksum == chunk->checksum;
}

static void reject(tli_salvage *salvage, const tli_chunk *first, const tli_chunk *last)
{
    tli_salvage_report_damage(salvage, TL_LOSS_BYTES, first->offset, 0,
                              "bytes %" PRIu64 " to %" PRIu64
                              " hold chunks that are repeated, or belong to another save",
                              first->offset, last->offset + last->size - 1);
}

/* Repeats are taken out of `chunks`, so that they do not split a run. */
static bool find_runs(tli_salvage *salvage, tli_chunks *chunks, const uint64_t *first_digest,
                      runs *found)
{
    tli_chunk *next = chunks->items;
    for (size_t i = 0; i < chunks->count; i++) {
        run *current = found->count ? &found->items[found->count - 1] : NULL;
        *next = chunks->items[i];
        if (current && repeats_part_of(current, next)) {
            reject(salvage, next, next);
            continue;
        }
        if (current && follows(current->last, next)) {
            current->last = next;
            current->is_whole_save =
                next->is_end && first_digest && current->first->head.digest == *first_digest;
        } else if (!TLI_PUSH(&salvage->memory, found, (run){next, next, false})) {
            return false;
        }
        next++;
    }
    return true;
}

static int compare_priorities(const void *left, const void *right)
{
    const run *a = left;
    const run *b = right;
    if (a->is_whole_save != b->is_whole_save)
        return a->is_whole_save ? -1 : 1;
    if (!a->is_whole_save && a->last - a->first != b->last - b->first)
        return a->last - a->first > b->last - b->first ? -1 : 1;
    return TLI_COMPARE(a->first, b->first);
}

static size_t position_among(const run *taken, size_t count, const run *candidate)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (taken[middle].first->head.number < candidate->first->head.number)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

/* Leaves the runs that are taken, by their numbers. */
static void take_runs(tli_salvage *salvage, runs *all)
{
    qsort(all->items, all->count, sizeof(run), compare_priorities);
    run *taken = all->items;
    size_t count = 0;
    for (size_t i = 0; i < all->count; i++) {
        run candidate = all->items[i];
        size_t place = position_among(taken, count, &candidate);
        if ((place > 0 && !may_precede(taken[place - 1].last, candidate.first)) ||
            (place < count && !may_precede(candidate.last, taken[place].first))) {
            reject(salvage, candidate.first, candidate.last);
            continue;
        }
        if (count == MOST_RUNS) {
            tli_fail(&salvage->error, TL_ERR_LIMIT,
                     "the file is broken into more than %d pieces, too many to salvage", MOST_RUNS);
            break;
        }
        memmove(taken + place + 1, taken + place, (count++ - place) * sizeof(run));
        taken[place] = candidate;
    }
    all->count = count;
}

bool tli_chunks_put_in_order(tli_salvage *salvage, tli_chunks *chunks, const uint64_t *first_digest)
{
    tli_memory *memory = &salvage->memory;
    runs found = {0};
    tli_chunks chosen = {0};
    if (find_runs(salvage, chunks, first_digest, &found) && found.count > 0)
        take_runs(salvage, &found);
    for (size_t i = 0; i < found.count; i++)
        for (const tli_chunk *chunk = found.items[i].first; chunk <= found.items[i].last; chunk++)
            (void)TLI_PUSH(memory, &chosen, *chunk);
    TLI_ARRAY_RELEASE(memory, &found);
    TLI_ARRAY_RELEASE(memory, chunks);
    *chunks = chosen;
    return !tli_failed(&salvage->error);
}
