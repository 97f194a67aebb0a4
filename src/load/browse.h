/* Finding the values of the current node by name or in turn, and noting which were read. Asking in
 * saved order costs one comparison for each. */
#ifndef TLI_BROWSE_H
#define TLI_BROWSE_H

#include "classes/call.h"
#include "format/batch.h"

/* A checked value. */
typedef struct tli_item {
    const uint8_t *at; /* Null if there is none. */
    tl_type declared;  /* The type of a whole field, or TL_TYPE_ABSENT. */
} tli_item;

typedef struct tli_member {
    tl_text name;
    const uint8_t *at;
    uint32_t
        named; /* The first member that has name n of the level's `names` is that of member n. */
    bool read;
} tli_member;

/* The node's fields, or an open container. */
typedef struct tli_level {
    const uint8_t *at; /* The next value, or its key. Whoever reads one moves this to its end. */
    uint32_t next;
    uint32_t count;
    uint32_t in_order; /* The count, or zero once a member was taken out of order. */
    tl_type type;      /* TL_TYPE_ABSENT for the node. */
    const uint8_t *first;
    const uint8_t *end; /* Null until the members are listed. */
    uint64_t path;
    TLI_ARRAY(tli_member) members;
    tli_strings names; /* Of very many members. */
} tli_level;

typedef struct tli_browser {
    tli_level *level; /* The innermost. */
    TLI_ARRAY(tli_level) levels;
    const tl_layout *layout;
    uint32_t field; /* The one that is being read. */
    const tli_names *names;
    tl_call *call;
} tli_browser;

bool tli_browser_init(tli_browser *browser, tl_call *call, const tli_names *names, uint64_t path);
void tli_browser_release(tli_browser *browser);

/* Starts on a node. The fields before `next`, which is at `at`, count as read. */
TLI_INLINE void tli_browse_node(tli_browser *browser, const tl_layout *layout, const uint8_t *first,
                                uint32_t next)
{
    tli_level *level = browser->levels.items;
    browser->layout = layout;
    level->first = level->at = first;
    level->end = NULL;
    level->next = next;
    level->count = level->in_order = (uint32_t)layout->field_count;
}

TLI_INLINE bool tli_browser_is_inside(const tli_browser *browser)
{
    return browser->level != browser->levels.items;
}

/* Takes the next value, if that is the one called `name`. */
TLI_INLINE tli_item tli_browse_next(tli_browser *browser, const char *name)
{
    tli_level *level = browser->level;
    uint32_t next = level->next;
    tli_item none = {NULL, TL_TYPE_ABSENT};
    if (TLI_UNLIKELY(next >= level->in_order))
        return none;
    tli_item item = {level->at, TL_TYPE_ABSENT};
    const char *saved = NULL;
    if (level->type == TL_TYPE_ABSENT) {
        saved = browser->layout->fields[next].name;
        item.declared = browser->layout->fields[next].type;
        browser->field = next;
    } else if (level->type == TL_TYPE_STRUCT) {
        saved = browser->names->items[tli_argument_read(&item.at)].data;
    }
    if (TLI_UNLIKELY(saved && name ? strcmp(saved, name) != 0 : saved != name))
        return none;
    level->next = next + 1;
    return item;
}

/* What to look for. A member of a `table` does not get an earlier name that is another's. */
typedef struct tli_query {
    const char *name;
    const char *was;
    const tl_field *table;
    size_t index;
    bool peek; /* It does not count as read. */
} tli_query;

/* These take any value: in the innermost level, or among the node's fields whatever is open. */
tli_item tli_browse(tli_browser *browser, const tli_query *query);
tli_item tli_browse_fields(tli_browser *browser, const tli_query *query);

/* Opens the value as a `type`, and gives its items or pairs. False, with no error, if it is none.
 */
bool tli_browse_into(tli_browser *browser, tli_item item, tl_type type, uint64_t path,
                     size_t *count);

/* Whether the innermost level may have members that were not read, from number `*index` on. If so,
 * it moves `*index` to the first. */
const tli_member *tli_browse_unread(tli_browser *browser, size_t *index);

/* Closes the innermost container, whatever is unread in a struct, and returns its end. */
TLI_INLINE const uint8_t *tli_browse_out(tli_browser *browser)
{
    const tli_level *level = browser->level--;
    return level->end ? level->end : level->at;
}

#endif
