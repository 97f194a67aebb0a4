/* It takes a sample of the entities whose id now stands for something else, and looks for each by
 * marks that do not depend on ids. A mark counts if just one entity on each side has it. */
#include "diff/renumbering.h"

enum {
    MARK_COUNT = 3,
    MOST_SAMPLED = 2000,
    LEAST_FOUND = 3,
    NEIGHBOURS = 12
};

#define SEVERAL UINT64_MAX

typedef struct marks {
    uint64_t of[MARK_COUNT];
} marks;

typedef struct suspect {
    marks marks;
    uint64_t id;
    uint32_t class_number;
} suspect;

/* Goes through one side's entities in order. */
typedef struct scan {
    side *s;
    size_t next;
    entry e;
    marks marks;
    uint64_t recent[NEIGHBOURS];
} scan;

/* Its content; its text, which play seldom changes; and, to tell equal entities apart, the content
 * of those before it too. */
static bool next_entity(scan *at)
{
    if (at->next == at->s->entities.count)
        return false;
    at->e = side_entry(at->s, at->s->entities.items[at->next]);
    at->recent[at->next++ % NEIGHBOURS] = at->e.shape;
    uint64_t run = 0;
    for (size_t i = 0; i < NEIGHBOURS; i++)
        run = hash_number(run, at->recent[(at->next + i) % NEIGHBOURS]);
    at->marks = (marks){{at->e.shape, at->e.wording, run}};
    return true;
}

static bool is_replaced(side *newer, const entry *e)
{
    position counterpart = map_get(&newer->by_id, e->id);
    return counterpart == TOP || side_entry(newer, counterpart).shape != e->shape;
}

/* For each mark that is in `owners`: the id that has it, or SEVERAL. */
static void find_owners(tli_map *owners, side *s)
{
    for (scan at = {.s = s}; next_entity(&at);) {
        for (size_t i = 0; i < MARK_COUNT; i++) {
            tli_entry *owner = tli_map_find(owners, at.marks.of[i], 1);
            if (owner)
                owner->value = owner->value == 0 ? at.e.id : SEVERAL;
        }
    }
}

/* Its id on the later side, or zero. */
static uint64_t trace(const suspect *s, const tli_map *older, const tli_map *newer)
{
    for (size_t i = 0; i < MARK_COUNT; i++) {
        uint64_t id = map_get(newer, s->marks.of[i]);
        if (id != 0 && id != SEVERAL && map_get(older, s->marks.of[i]) != SEVERAL)
            return id;
    }
    return 0;
}

renumbering find_renumbering(side *older, side *newer)
{
    size_t replaced = 0;
    for (scan at = {.s = older}; next_entity(&at);)
        replaced += is_replaced(newer, &at.e);
    if (replaced < LEAST_FOUND)
        return (renumbering){0};

    TLI_ARRAY(suspect) sample = {0};
    tli_map owners[2] = {{0}};
    size_t met = 0;
    for (scan at = {.s = older}; next_entity(&at);) {
        if (!is_replaced(newer, &at.e) || met++ % (replaced / MOST_SAMPLED + 1) != 0)
            continue;
        PUSH(&sample, (suspect){at.marks, at.e.id, at.e.class_number});
        for (size_t i = 0; i < (size_t)MARK_COUNT * 2; i++)
            map_at(&owners[i % 2], at.marks.of[i / 2]);
    }
    find_owners(&owners[0], older);
    find_owners(&owners[1], newer);

    renumbering example = {0};
    size_t found = 0;
    for (size_t i = 0; i < sample.count; i++) {
        const suspect *s = &sample.items[i];
        uint64_t id = trace(s, &owners[0], &owners[1]);
        if (id != 0 && id != s->id && found++ == 0)
            example = (renumbering){s->id, id, s->class_number};
    }
    bool is_likely = found >= LEAST_FOUND && found * 3 >= sample.count;
    RELEASE(&sample);
    tli_map_release(account(), &owners[0]);
    tli_map_release(account(), &owners[1]);
    return is_likely ? example : (renumbering){0};
}
