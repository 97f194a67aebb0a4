/* Finding the values of the current node by name or in turn, and noting which were read. */
#include "objects/loader.h"

static tl_value absent(tl_loader *loader)
{
    return (tl_value){.private_field = UINT32_MAX, .private_scope = &loader->reader->node.scope};
}

/* A plain field from its cell, which spares finding and decoding it again. */
static bool from_cell(tl_loader *loader, uint32_t field, tl_value *value)
{
    const tli_batch *batch = loader->schedule.cursor->batch;
    const tli_node_head *head = tli_loader_head(loader);
    tl_type type = head->layout->types[field];
    uint64_t cell = batch->cells.items[head->cells + field];
    *value = (tl_value){type, field, cell, NULL, 0, &loader->reader->node.scope};
    if (type == TL_TYPE_BOOL) {
        value->private_bits = TLI_FALSE + cell;
    } else if (type == TL_TYPE_TEXT || type == TL_TYPE_BYTES) {
        value->private_data = batch->bytes.items + (cell >> 32);
        value->private_bits = value->private_size = (uint32_t)cell;
    }
    return type != TL_TYPE_ANY && !head->has_absent;
}

static size_t find_field(const tl_layout *layout, size_t guess, const char *name, const char *was)
{
    if (guess < layout->field_count && strcmp(layout->fields[guess].name, name) == 0)
        return guess;
    size_t index = tli_layout_find(layout, name);
    for (size_t i = 0; was && index == layout->field_count && i < layout->field_count; i++)
        if (tli_aliases_have(was,
                             (tl_text){layout->fields[i].name, strlen(layout->fields[i].name)}))
            index = i;
    return index;
}

tl_value tli_browse_node(tl_loader *loader, const char *name, const char *was, tli_taking taking)
{
    const tl_layout *layout = &tli_loader_head(loader)->layout->shape;
    if (!name) {
        tli_fail(loader->call.error, TL_ERR_USAGE, "a field's name is null");
        return absent(loader);
    }
    size_t index = find_field(layout, loader->guess, name, was);
    if (index == layout->field_count)
        return absent(loader);
    loader->guess = (uint32_t)index;
    if (taking != TLI_PEEK)
        tli_note_read(loader, (uint32_t)index);
    tl_value value;
    if (taking == TLI_TAKE_QUICKLY && from_cell(loader, (uint32_t)index, &value))
        return value;
    return tl_node_field(tli_loader_node(loader), index);
}

static tl_value find_member(tl_loader *loader, tli_level *level, const char *name, const char *was,
                            tli_taking taking)
{
    tli_pair *pairs = loader->pairs.items + level->first_pair;
    size_t count = loader->pairs.count - level->first_pair;
    size_t index = level->guess;
    if (index >= count || !tli_text_is(pairs[index].name, name))
        for (index = 0; index < count && !tli_text_is(pairs[index].name, name);)
            index++;
    for (size_t i = 0; was && index == count && i < count; i++)
        if (tli_aliases_have(was, pairs[i].name))
            index = i;
    if (index == count)
        return absent(loader);
    level->guess = index + (taking != TLI_PEEK);
    pairs[index].read |= taking != TLI_PEEK;
    return pairs[index].value;
}

static bool fail_in(tl_loader *loader, const tli_level *level, tl_status status,
                    const char *problem)
{
    tli_fail(loader->call.error, status, "%s", problem);
    return tli_blame(&loader->call, tli_loader_field_name(loader, level->field));
}

tl_value tli_browse(tl_loader *loader, const char *name, const char *was, tli_taking taking)
{
    tli_level *level =
        loader->levels.count ? &loader->levels.items[loader->levels.count - 1] : NULL;
    if (loader->options.kept)
        loader->call.spot = level && !name ? tli_spot_at(level->spot, level->guess)
                                           : tli_spot_named(level ? level->spot : 0, name);
    if (!level)
        return tli_browse_node(loader, name, was, taking);
    if (level->type == TL_TYPE_STRUCT && name)
        return find_member(loader, level, name, was, taking);
    tl_items ahead = level->items;
    tl_value item = absent(loader);
    if (level->type == TL_TYPE_STRUCT)
        fail_in(loader, level, TL_ERR_USAGE, "a struct member's name is null");
    else if (name)
        fail_in(loader, level, TL_ERR_USAGE, "the items of a list or map have no names");
    else if (!tl_items_next(taking == TLI_PEEK ? &ahead : &level->items, &item))
        fail_in(loader, level, TL_ERR_TYPE, "`visit` reads more items than were saved");
    level->guess += taking != TLI_PEEK;
    return item;
}

bool tli_browse_into(tl_loader *loader, tl_value container, tl_type type)
{
    tl_call *call = &loader->call;
    bool is_struct = type == TL_TYPE_STRUCT;
    if (container.type != type && !(is_struct && container.type == TL_TYPE_MAP))
        return tli_value_mismatch(container, tl_type_name(type));
    tli_level level = {.type = type,
                       .field = container.private_field,
                       .spot = call->spot,
                       .items = tl_value_items(container),
                       .first_pair = loader->pairs.count};
    for (tl_value name, item;
         is_struct && tl_items_next(&level.items, &name) && tl_items_next(&level.items, &item);)
        if (!TLI_PUSH(call->memory, &loader->pairs,
                      (tli_pair){tli_value_string(name), item, false}))
            return false;
    return !tli_failed(call->error) && TLI_PUSH(call->memory, &loader->levels, level);
}

void tli_browse_back(tl_loader *loader)
{
    loader->pairs.count = loader->levels.items[--loader->levels.count].first_pair;
}

bool tli_browse_out(tl_loader *loader)
{
    tl_call *call = &loader->call;
    const tli_level *level = &loader->levels.items[--loader->levels.count];
    if (tli_call_ok(call) && level->items.private_left)
        fail_in(loader, level, TL_ERR_TYPE, "`visit` reads fewer items than were saved");
    /* Backwards, since kept members are listed newest first. */
    while (loader->pairs.count > level->first_pair) {
        const tli_pair *pair = &loader->pairs.items[--loader->pairs.count];
        if (!pair->read && tli_call_ok(call))
            tli_settle_member(loader, level, pair);
    }
    return tli_call_ok(call) || tli_blame(call, tli_loader_field_name(loader, level->field));
}
