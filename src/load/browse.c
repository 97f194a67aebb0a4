#include "load/browse.h"

#include "classes/numbers.h"

enum {
    MOST_SEARCHED = 32
}; /* More members than this are found by hashing. */

bool tli_browser_deepen(tli_browser *browser)
{
    return TLI_PUSH(browser->memory, &browser->levels, (tli_level){0});
}

void tli_browser_release(tli_browser *browser)
{
    for (size_t i = 0; i < browser->levels.count; i++) {
        TLI_ARRAY_RELEASE(browser->memory, &browser->levels.items[i].members);
        tli_strings_release(browser->memory, &browser->levels.items[i].names);
    }
    TLI_ARRAY_RELEASE(browser->memory, &browser->levels);
    tli_arena_release(browser->memory, &browser->numbers);
}

bool tli_browse_into_numbers(tli_browser *browser, tl_value packed, uint64_t node)
{
    tl_element element = tl_value_element(packed);
    size_t size = tli_element_size(element);
    size_t count = tl_value_count(packed);
    const uint8_t *end = (const uint8_t *)packed.private_data + packed.private_size;
    if (browser->numbers_node != node)
        tli_arena_release(browser->memory, &browser->numbers);
    browser->numbers_node = node;
    uint8_t *list =
        tli_arena_allocate(browser->memory, &browser->numbers, count + TLI_SLACK, size + 1);
    if (!list)
        return false;
    uint8_t *at = tli_head_write(list, TLI_LIST, count);
    for (const uint8_t *from = end - count * size; from < end; from += size) {
        uint64_t native = 0;
        tli_copy_numbers(&native, from, size, size);
        at = tli_number_write(at, element, (const char *)&native);
    }
    if (!tli_browse_into(browser, list, TL_TYPE_LIST))
        return false;
    browser->level->end = end;
    return true;
}

static TLI_NOINLINE void hash_members(tli_memory *memory, tli_level *level)
{
    tli_strings_release(memory, &level->names);
    for (uint32_t i = 0; i < level->count; i++) {
        tl_text name = level->members.items[i].name;
        size_t known = level->names.texts.count;
        if (tli_strings_add(memory, &level->names, name.data, name.size) > known)
            level->members.items[known].named = i;
    }
}

static TLI_NOINLINE tl_text text_key(const tli_browser *browser, const uint8_t *at)
{
    tli_scope scope = {.error = browser->memory->error, .names = browser->names};
    return tli_value_string(tli_value_make(&scope, 0, TL_TYPE_ABSENT, at, tli_item_end(at)));
}

TLI_INLINE bool list_members(const tli_browser *browser, tli_level *level, bool keys_are_numbers)
{
    const uint8_t *at = level->first;
    if (!TLI_RESERVE(browser->memory, &level->members, level->count))
        return false;
    for (tli_member *member = level->members.items, *end = member + level->count; member < end;
         member++) {
        member->name = keys_are_numbers ? browser->names->items[tli_argument_read(&at)]
                                        : text_key(browser, at);
        member->at = keys_are_numbers ? at : tli_item_end(at);
        member->read = member->by_alias = false;
        at = tli_item_end(member->at);
    }
    if (level->count > MOST_SEARCHED)
        hash_members(browser->memory, level);
    level->end = at;
    return !tli_failed(browser->memory->error);
}

bool tli_list_members(const tli_browser *browser, bool keys_are_numbers)
{
    tli_level *level = browser->level;
    level->in_order = keys_are_numbers ? level->in_order : 0;
    return level->end || !level->count || list_members(browser, level, keys_are_numbers);
}

/* The index of the first member called `name`, or the count. */
TLI_INLINE size_t find(const tli_level *level, tl_text name)
{
    const tli_member *members = level->members.items;
    if (level->count > MOST_SEARCHED) {
        uint32_t n = tli_strings_find(&level->names, name.data, name.size);
        return n ? members[n - 1].named : level->count;
    }
    size_t i = 0;
    while (i < level->count &&
           (members[i].name.size != name.size ||
            (name.size && (*members[i].name.data != *name.data ||
                           memcmp(members[i].name.data, name.data, name.size) != 0))))
        i++;
    return i;
}

static bool is_taken_by_name(const tli_level *level, size_t index)
{
    const tli_member *member = &level->members.items[index];
    return (index < level->next || member->read) && !member->by_alias;
}

const uint8_t *tli_browse(tli_browser *browser, const tli_query *query)
{
    tli_level *level = browser->level;
    const uint8_t *at = query->peek ? tli_browse_next(browser, query->name) : NULL;
    if (at)
        level->next--;
    if (at || level->type != TL_TYPE_STRUCT || !query->name) {
        if (!at)
            tli_fail(browser->memory->error,
                     query->name || level->type == TL_TYPE_STRUCT ? TL_ERR_USAGE : TL_ERR_TYPE,
                     "%s",
                     level->type == TL_TYPE_STRUCT ? "a struct member's name is null"
                     : query->name                 ? "the items of a list or map have no names"
                                                   : "`visit` reads more items than were saved");
        return at;
    }
    if (!level->count || (!level->end && !list_members(browser, level, true)))
        return NULL;
    size_t index = find(level, (tl_text){query->name, strlen(query->name)});
    bool by_alias = index == level->count;
    if (!by_alias && level->members.items[index].by_alias && !query->peek) {
        tli_fail_alias(browser->memory->error, query->name);
        return NULL;
    }
    const char *aliases = by_alias ? query->was : NULL;
    for (tl_text alias; aliases && tli_next_alias(&aliases, &alias);) {
        size_t found = find(level, alias);
        if (found < index &&
            (query->table ? tli_find_field(query->table->fields, query->table->field_count,
                                           alias) == query->index
                          : !is_taken_by_name(level, found)))
            index = found;
    }
    if (index == level->count)
        return NULL;
    if (by_alias && !query->peek) {
        level->members.items[index].by_alias = true;
        tli_keep_alias(browser->keeper, level->members.items[index].at, query->name);
    }
    if (!query->peek && index == level->next && level->in_order) {
        level->next++;
    } else if (!query->peek) {
        level->in_order = 0;
        level->taken += index >= level->next && !level->members.items[index].read;
        level->members.items[index].read = true;
    }
    return level->members.items[index].at;
}
