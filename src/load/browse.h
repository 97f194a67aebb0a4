/* Finding the values in a container by name or in turn, and noting which were read. Asking in saved
 * order costs one comparison for each. */
#ifndef TLI_BROWSE_H
#define TLI_BROWSE_H

#include "base/arena.h"
#include "kept/keeper.h"
#include "load/asking.h"

typedef struct tli_member {
    tl_text name;
    const uint8_t *at;
    uint32_t
        named; /* The first member that has name n of the level's `names` is that of member n. */
    bool read;
    bool by_alias;
} tli_member;

/* An open container. */
typedef struct tli_level {
    const uint8_t *at; /* The next value, or its key. Whoever reads one moves this to its end. */
    uint32_t next;
    uint32_t taken;    /* Of the members from `next` on, out of order. */
    uint32_t in_order; /* The count, or zero once a member was taken out of order. */
    uint32_t count;
    tl_type type;
    const uint8_t *end; /* Null until the members are listed. */

    const uint8_t *first;
    TLI_ARRAY(tli_member) members;
    tli_strings names; /* Of very many members. */
} tli_level;

typedef struct tli_browser {
    tli_level *level; /* The innermost, or null. */
    TLI_ARRAY(tli_level) levels;
    const tli_names *names;
    tli_memory *memory;
    tli_keeper *keeper; /* Is told of earlier names. */
    tli_arena numbers;  /* The packed arrays of one node, spelt out as lists. */
    uint64_t numbers_node;
} tli_browser;

void tli_browser_release(tli_browser *browser);

/* Takes the next value of the innermost container, if that is the one called `name`. */
TLI_INLINE const uint8_t *tli_browse_next(const tli_browser *browser, const char *name)
{
    tli_level *level = browser->level;
    const uint8_t *at = level->at;
    if (TLI_UNLIKELY(
            level->next >= level->in_order ||
            (level->type == TL_TYPE_STRUCT
                 ? !name || strcmp(browser->names->items[tli_argument_read(&at)].data, name) != 0
                 : name != NULL)))
        return NULL;
    level->next++;
    return at;
}

/* What to look for. A member of a `table` does not get an earlier name that is another's. */
typedef struct tli_query {
    const char *name;
    const char *was;
    const tl_field *table;
    size_t index;
    bool peek; /* It does not count as read. */
} tli_query;

/* Finds a value of the innermost container, which unless it peeks is not the next; null if there is
 * none. */
const uint8_t *tli_browse(tli_browser *browser, const tli_query *query);
bool tli_browser_deepen(tli_browser *browser);
/* Opens a packed array in node number `node` as a list. */
bool tli_browse_into_numbers(tli_browser *browser, tl_value packed, uint64_t node);
/* Lists the members of the innermost level, whose keys are text unless they are numbers. */
bool tli_list_members(const tli_browser *browser, bool keys_are_numbers);

/* Null on failure. */
TLI_INLINE tli_level *tli_browse_down(tli_browser *browser, const uint8_t *first, uint32_t count,
                                      tl_type type)
{
    size_t depth = browser->level ? (size_t)(browser->level - browser->levels.items) + 1 : 0;
    if (TLI_UNLIKELY(depth == browser->levels.count) && !tli_browser_deepen(browser))
        return NULL;
    tli_level *level = browser->level = &browser->levels.items[depth];
    level->count = level->in_order = count;
    level->first = level->at = first;
    level->end = NULL;
    level->next = level->taken = 0;
    level->type = type;
    return level;
}

/* Opens one value as if it were the only item of a list. */
TLI_INLINE bool tli_browse_one(tli_browser *browser, const uint8_t *at)
{
    return tli_browse_down(browser, at, 1, TL_TYPE_LIST) != NULL;
}

/* Opens the value as a `type`. False, with no error, if it is none. */
TLI_INLINE bool tli_browse_into(tli_browser *browser, const uint8_t *at, tl_type type)
{
    bool has_tag = type == TL_TYPE_STRUCT && *at >> 5 == TLI_TAG;
    if ((has_tag && tli_argument_read(&at) != TLI_TAG_STRUCT) ||
        *at >> 5 != (type == TL_TYPE_LIST ? TLI_LIST : TLI_MAP))
        return false;
    uint32_t count = (uint32_t)tli_argument_read(&at) << (type == TL_TYPE_MAP);
    return tli_browse_down(browser, at, count, type) &&
           (has_tag || type != TL_TYPE_STRUCT || tli_list_members(browser, false));
}

/* Closes the innermost container, whatever is unread in a struct, and returns its end. */
TLI_INLINE const uint8_t *tli_browse_out(tli_browser *browser)
{
    tli_level *level = browser->level;
    browser->level = level == browser->levels.items ? NULL : level - 1;
    return level->end ? level->end : level->at;
}

#endif
