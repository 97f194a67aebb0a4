#include "load/browse.h"

enum {
    MOST_SEARCHED = 32
}; /* More members than this are found by hashing. */

bool tli_browser_init(tli_browser *browser, tl_call *call, const tli_names *names, uint64_t path)
{
    *browser = (tli_browser){.call = call, .names = names};
    bool good = TLI_PUSH(call->memory, &browser->levels, (tli_level){.path = path});
    browser->level = browser->levels.items;
    return good;
}

void tli_browser_release(tli_browser *browser)
{
    for (size_t i = 0; i < browser->levels.count; i++) {
        TLI_ARRAY_RELEASE(browser->call->memory, &browser->levels.items[i].members);
        tli_strings_release(browser->call->memory, &browser->levels.items[i].names);
    }
    TLI_ARRAY_RELEASE(browser->call->memory, &browser->levels);
    browser->level = NULL;
}

/* The key at `*at`: a name's number, or in a map that stands for a struct, text or a name. */
static bool read_key(const tli_browser *browser, const uint8_t **at, bool is_number, tl_text *name)
{
    if (is_number) {
        *name = browser->names->items[tli_argument_read(at)];
        return true;
    }
    tli_scope scope = {.error = browser->call->error, .names = browser->names};
    const uint8_t *key = *at;
    *at = tli_item_end(key);
    *name = tli_value_string(tli_value_make(&scope, 0, TL_TYPE_ABSENT, key, *at));
    return !tli_failed(scope.error);
}

static bool list_members(const tli_browser *browser, tli_level *level, bool keys_are_numbers)
{
    tli_memory *memory = browser->call->memory;
    const uint8_t *at = level->first;
    if (level->end)
        return true;
    if (level->names.slots)
        tli_strings_release(memory, &level->names);
    if (!TLI_RESERVE(memory, &level->members, level->count))
        return false;
    for (uint32_t i = 0; i < level->count; i++) {
        tli_member *member = &level->members.items[i];
        if (level->type == TL_TYPE_ABSENT)
            member->name =
                (tl_text){browser->layout->fields[i].name, strlen(browser->layout->fields[i].name)};
        else if (!read_key(browser, &at, keys_are_numbers, &member->name))
            return false;
        member->at = at;
        member->read = false;
        at = tli_item_end(at);
        size_t known = level->names.texts.count;
        if (level->count > MOST_SEARCHED &&
            tli_strings_add(memory, &level->names, member->name.data, member->name.size) > known)
            level->members.items[known].named = i;
    }
    level->end = at;
    return !tli_failed(memory->error);
}

/* The index of the member called `name`, or the count. The few fields of a node are not listed for
 * this, since it is often one that was left out. */
static size_t find(const tli_browser *browser, tli_level *level, tl_text name)
{
    size_t i = 0;
    if (!level->end && level->type == TL_TYPE_ABSENT && level->count <= MOST_SEARCHED) {
        const tl_layout_field *fields = browser->layout->fields;
        while (i < level->count && !tli_text_is(name, fields[i].name))
            i++;
        return i;
    }
    if (!list_members(browser, level, true))
        return level->count;
    const tli_member *members = level->members.items;
    if (level->count > MOST_SEARCHED) {
        uint32_t n = tli_strings_find(&level->names, name.data, name.size);
        return n ? members[n - 1].named : level->count;
    }
    while (i < level->count && (members[i].name.size != name.size ||
                                memcmp(members[i].name.data, name.data, name.size) != 0))
        i++;
    return i;
}

static tli_item search(tli_browser *browser, tli_level *level, const tli_query *query)
{
    tli_item item = {NULL, TL_TYPE_ABSENT};
    if (!query->name) {
        tli_fail(browser->call->error, TL_ERR_USAGE, "%s name is null",
                 level->type ? "a struct member's" : "a field's");
        return item;
    }
    size_t index = find(browser, level, (tl_text){query->name, strlen(query->name)});
    const char *aliases = index == level->count ? query->was : NULL;
    for (tl_text alias; tli_next_alias(&aliases, &alias);) {
        size_t found = find(browser, level, alias);
        if (found < index &&
            (!query->table || tli_find_field(query->table->fields, query->table->field_count,
                                             alias) == query->index))
            index = found;
    }
    if (index == level->count || !list_members(browser, level, true))
        return item;
    item.at = level->members.items[index].at;
    if (level->type == TL_TYPE_ABSENT) {
        item.declared = browser->layout->fields[index].type;
        browser->field = (uint32_t)index;
    }
    if (!query->peek) {
        level->in_order = 0;
        level->members.items[index].read = true;
    }
    return item;
}

tli_item tli_browse_fields(tli_browser *browser, const tli_query *query)
{
    return search(browser, browser->levels.items, query);
}

tli_item tli_browse(tli_browser *browser, const tli_query *query)
{
    tli_level *level = browser->level;
    tli_item item = tli_browse_next(browser, query->name);
    if (item.at)
        level->next -= query->peek;
    else if (level->type == TL_TYPE_ABSENT || level->type == TL_TYPE_STRUCT)
        return search(browser, level, query);
    else if (query->name)
        tli_fail(browser->call->error, TL_ERR_USAGE, "the items of a list or map have no names");
    else
        tli_fail(browser->call->error, TL_ERR_TYPE, "`visit` reads more items than were saved");
    return item;
}

bool tli_browse_into(tli_browser *browser, tli_item item, tl_type type, uint64_t path,
                     size_t *count)
{
    const uint8_t *at = item.at;
    bool has_tag = *at >> 5 == TLI_TAG;
    if ((has_tag && (type != TL_TYPE_STRUCT || tli_argument_read(&at) != TLI_TAG_STRUCT)) ||
        *at >> 5 != (type == TL_TYPE_LIST ? TLI_LIST : TLI_MAP))
        return false;
    size_t depth = (size_t)(browser->level - browser->levels.items) + 1;
    if (depth == browser->levels.count &&
        !TLI_PUSH(browser->call->memory, &browser->levels, (tli_level){0}))
        return false;
    tli_level *level = browser->level = &browser->levels.items[depth];
    *count = (size_t)tli_argument_read(&at);
    level->first = level->at = at;
    level->end = NULL;
    level->next = 0;
    level->count = level->in_order = (uint32_t)*count << (type == TL_TYPE_MAP);
    level->type = type;
    level->path = path;
    if (has_tag || type != TL_TYPE_STRUCT)
        return true;
    level->in_order = 0;
    return list_members(browser, level, false);
}

const tli_member *tli_browse_unread(tli_browser *browser, size_t *index)
{
    tli_level *level = browser->level;
    *index = TLI_MAX(*index, level->next);
    if (*index >= level->count || !list_members(browser, level, true))
        return NULL;
    while (*index < level->count && level->members.items[*index].read)
        ++*index;
    return *index < level->count ? &level->members.items[*index] : NULL;
}
