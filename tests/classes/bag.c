#include "classes/bag.h"

static void empty_item(rig *r, const Item *item)
{
    rig_release_string(r, item->label);
    rig_release(r, item->marks, item->mark_count * sizeof *item->marks);
}

void bag_empty(rig *r, void *object)
{
    Bag *bag = object;
    for (size_t i = 0; i < bag->word_count; i++)
        rig_release_string(r, bag->words[i]);
    for (size_t i = 0; i < TL_COUNT(bag->pockets); i++)
        empty_item(r, &bag->pockets[i]);
    for (int i = 0; i < bag->item_count; i++)
        empty_item(r, &bag->items[i]);
    rig_release(r, bag->numbers, (size_t)bag->number_count * sizeof *bag->numbers);
    rig_release(r, (void *)bag->words, bag->word_count * sizeof *bag->words);
    rig_release(r, bag->items, (size_t)bag->item_count * sizeof *bag->items);
    rig_release(r, (void *)bag->friends, bag->friend_count * sizeof(Bag *));
    *bag = (Bag){0};
}

static void discard(tl_call *call, void *r, tl_object bag)
{
    (void)call;
    bag_empty(r, tl_pointer(bag));
}

void describe_bag(rig *r, const tl_field *fields, size_t count)
{
    rig_new_release(r);
    r->empty = bag_empty;
    add_either_way(r, (tl_class){.name = "Bag",
                                 .size = sizeof(Bag),
                                 .fields = fields,
                                 .field_count = count,
                                 .discard = discard});
}

Bag *load_bag(rig *r)
{
    assert_loads(r);
    assert_true(r->root_count > 0);
    return r->roots[0];
}
