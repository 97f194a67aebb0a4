/* Links and needs inside lists, and data that is kept inside them. */
#include "classes/bag.h"

#include <inttypes.h>
#include <stdlib.h>

static const tl_field item_fields[] = {TL_FIELD(Item, weight), TL_LINK(Item, owner, "Bag"),
                                       TL_NEED(Item, maker, "Bag"), TL_FIELD(Item, charm)};

static const tl_field bag_fields[] = {
    TL_LINK_LIST(Bag, friends, friend_count, "Bag"),
    TL_STRUCT_LIST(Bag, items, item_count, item_fields),
    TL_LINKS(Bag, near, "Bag", TL_COUNTED_BY(Bag, near_count)),
    TL_STRUCTS(Bag, pockets, item_fields, TL_COUNTED_BY(Bag, pocket_count))};

/* The second of three bags links to the others from every list. With `needs` it needs the third. */
static void save_three(rig *r, bool needs)
{
    Bag a = {0};
    Bag c = {0};
    Item items[] = {{1, .owner = &c, .charm = 10},
                    {2, .owner = &a, .maker = needs ? &c : &a, .charm = 20}};
    Bag b = {.friends = (Bag *[]){&a, NULL, &c},
             .friend_count = 3,
             .items = items,
             .item_count = 2,
             .near = {&c, &a, &(Bag){.slot_count = 0}},
             .near_count = 2,
             .pockets = {items[1], items[0]},
             .pocket_count = 2};
    assert_saves(r, "Bag", &a, &b, &c);
}

static void assert_three_are_linked(Bag *const *bags, bool needs)
{
    const Bag *a = bags[0];
    const Bag *b = bags[1];
    const Bag *c = bags[2];
    assert_true(b->friend_count == 3 && b->near_count == 2);
    assert_true(b->friends[0] == a && !b->friends[1] && b->friends[2] == c);
    assert_true(b->near[0] == c && b->near[1] == a && !b->near[2]);
    assert_true(b->items[0].owner == c && b->items[1].owner == a && !b->items[0].maker);
    assert_true(b->pockets[1].owner == c && b->pockets[0].owner == a);
    assert_ptr_equal(b->items[1].maker, needs ? c : a);
    assert_ptr_equal(b->pockets[0].maker, needs ? c : a);
}

static void assert_three_load(rig *r, bool needs)
{
    assert_loads(r);
    assert_int_equal(r->root_count, 3);
    assert_three_are_linked((Bag *[]){r->roots[0], r->roots[1], r->roots[2]}, needs);
}

static void links_in_lists_are_filled_at_once_or_later(void **state)
{
    rig *r = *state;
    DESCRIBE_BAG(r, bag_fields);
    save_three(r, false);
    assert_three_load(r, false);
    r->load.delay_links = true;
    assert_three_load(r, false);
}

static void a_need_in_an_item_holds_the_owner_of_the_list(void **state)
{
    rig *r = *state;
    DESCRIBE_BAG(r, bag_fields);
    save_three(r, true);
    assert_three_load(r, true);
    assert_ptr_equal(r->made[r->made_count - 1], r->roots[1]);
}

static const tl_field needed_friends[] = {TL_NEED_LIST(Bag, friends, friend_count, "Bag")};

static void assert_waits_for_its_friends(rig *r, const tl_field *saved_as)
{
    Bag b = {0};
    Bag c = {0};
    describe_bag(r, saved_as, 1);
    assert_saves(r, "Bag", &(Bag){.friends = (Bag *[]){&c, &b, &c}, .friend_count = 3}, &b, &c);
    DESCRIBE_BAG(r, needed_friends);
    const Bag *a = load_bag(r);
    assert_ptr_equal(a, r->made[r->made_count - 1]);
    assert_true(a->friends[0] == r->roots[2] && a->friends[1] == r->roots[1]);
}

static void a_list_of_needs_holds_its_owner_until_all_are_ready(void **state)
{
    assert_waits_for_its_friends(*state, needed_friends);
}

static void a_list_of_links_can_become_one_of_needs(void **state)
{
    assert_waits_for_its_friends(*state, &bag_fields[0]);
}

static void a_circle_of_needs_through_lists_is_not_saved(void **state)
{
    rig *r = *state;
    Bag a = {.friend_count = 2};
    Bag b = {.friends = (Bag *[]){&a}, .friend_count = 1};
    a.friends = (Bag *[]){NULL, &b};
    DESCRIBE_BAG(r, needed_friends);
    assert_save_fails(r, SAVE(r, "Bag", &a, &b), TL_ERR_CIRCLE, "friends");
}

/* Bag 1, whose friends are the entities `first` and 2. */
static void put_friends(rig *r, tl_type type, uint64_t first)
{
    tl_out *out = tl_put_key(rig_node(r, "Bag", 0, 1), "friends");
    tl_put_begin_list(out);
    tl_put_reference(out, type, first);
    tl_put_reference(out, type, 2);
    tl_put_end(out);
}

static void a_missing_target_is_an_error_unless_the_list_is_weak(void **state)
{
    rig *r = *state;
    static const tl_field tables[][1] = {
        {TL_LINK_LIST(Bag, friends, friend_count, "Bag")},
        {TL_LINK_LIST(Bag, friends, friend_count, "Bag", .weak = true)},
        {TL_NEED_LIST(Bag, friends, friend_count, "Bag")},
        {TL_NEED_LIST(Bag, friends, friend_count, "Bag", .weak = true)}};
    for (tl_type type = TL_TYPE_LINK; type <= TL_TYPE_WEAK_NEED; type++) {
        put_friends(r, type, 99);
        rig_node(r, "Bag", 0, 2);
        DESCRIBE_BAG(r, tables[type - TL_TYPE_LINK]);
        if (tables[type - TL_TYPE_LINK]->weak) {
            const Bag *bag = load_bag(r);
            assert_true(bag->friend_count == 2 && !bag->friends[0]);
            assert_ptr_equal(bag->friends[1], r->roots[1]);
        } else {
            assert_load_fails(r, TL_ERR_MISSING, "Bag", "friends", "99");
        }
    }
}

static void log_link(tl_call *call, void *data, tl_object owner, uint64_t cookie, tl_object target)
{
    rig *r = tl_call_user(call);
    assert_ptr_equal(tl_pointer(owner), r->roots[1]);
    rig_log(r, "%s%" PRIu64 "=%c", (const char *)data, cookie,
            tl_pointer(target) == r->roots[0] ? 'a' : 'c');
}

static void on_link_is_told_the_index_in_the_list(void **state)
{
    rig *r = *state;
    static const tl_field told[] = {TL_LINK_LIST(Bag, friends, friend_count, "Bag",
                                                 .on_link = log_link, .data = "friend",
                                                 .cookie = 10),
                                    TL_LINKS(Bag, near, "Bag", TL_COUNTED_BY(Bag, near_count),
                                             .on_link = log_link, .data = "near")};
    DESCRIBE_BAG(r, told);
    save_three(r, false);
    assert_loads(r);
    assert_string_equal(r->log, "friend10=a friend12=c near0=c near1=a ");
    const Bag *b = r->roots[1];
    assert_true(b->friend_count == 3 && !b->friends[0] && !b->friends[2] && !b->near[0]);
}

static void new_items_have_the_null_values_of_fields_that_were_not_saved(void **state)
{
    rig *r = *state;
    static const tl_field new_item[] = {
        TL_FIELD(Item, weight), TL_LINKS(Item, tickets, "Bag", .as = TL_AS_ID, .null_value = 77)};
    static const tl_field before[] = {{"items", TL_KIND_STRUCT, offsetof(Bag, items), sizeof(Item),
                                       .fields = new_item, .field_count = 1, .behind_pointer = true,
                                       TL_COUNTED_BY(Bag, item_count)}};
    static const tl_field after[] = {TL_STRUCT_LIST(Bag, items, item_count, new_item)};
    DESCRIBE_BAG(r, before);
    assert_saves(r, "Bag",
                 &(Bag){.items = (Item[]){{.weight = 1}, {.weight = 2}}, .item_count = 2});
    DESCRIBE_BAG(r, after);
    const Item *items = load_bag(r)->items;
    assert_true(items[1].weight == 2 && items[1].charm == 0);
    assert_true(items[0].tickets[0] == 77 && items[1].tickets[1] == 77);
}

/* ---- Kept data ---- */

static void keep_everything(rig *r)
{
    r->load.unknown_classes = r->load.unknown_fields = TL_UNKNOWN_KEEP;
    r->save.kept = r->load.kept = tl_kept_create(&r->counter.allocator);
}

static void unknown_members_of_items_are_kept_and_saved_in_place(void **state)
{
    rig *r = *state;
    static const tl_field plain_item[] = {TL_FIELD(Item, weight), TL_NEED(Item, maker, "Bag")};
    static const tl_field plain[] = {
        TL_LINK_LIST(Bag, friends, friend_count, "Bag"),
        TL_STRUCT_LIST(Bag, items, item_count, plain_item),
        TL_STRUCTS(Bag, pockets, plain_item, TL_COUNTED_BY(Bag, pocket_count))};
    DESCRIBE_BAG(r, bag_fields);
    save_three(r, true);
    DESCRIBE_BAG(r, plain);
    assert_load_fails(r, TL_ERR_UNKNOWN, "Bag");
    keep_everything(r);
    assert_loads(r);
    assert_saves(r, "Bag", r->roots[0], r->roots[1], r->roots[2]);

    DESCRIBE_BAG(r, bag_fields);
    r->load.unknown_classes = r->load.unknown_fields = TL_UNKNOWN_REFUSE;
    assert_three_load(r, true);
    const Bag *b = r->roots[1];
    assert_true(b->items[0].charm == 10 && b->items[1].charm == 20 && b->pockets[0].charm == 20);
}

static void a_link_in_a_list_to_a_kept_entity_is_null_and_saved_again(void **state)
{
    rig *r = *state;
    DESCRIBE_BAG(r, bag_fields);
    put_friends(r, TL_TYPE_LINK, 1);
    rig_node(r, "Pouch", 0, 2);
    keep_everything(r);
    const Bag *bag = load_bag(r);
    assert_true(bag->friends[0] == bag && !bag->friends[1]);
    assert_saves(r, "Bag", bag);

    DESCRIBE_BAG(r, bag_fields);
    ADD(r, .name = "Pouch", .size = sizeof(Bag), .base = "Bag");
    r->load.unknown_classes = r->load.unknown_fields = TL_UNKNOWN_REFUSE;
    bag = load_bag(r);
    assert_int_equal(r->root_count, 2);
    assert_true(bag->friends[0] == bag && bag->friends[1] == r->roots[1]);
}

/* ---- Owners that move ---- */

/* An object is the address of a cell that points to the bag. Every creation moves all bags. */
static tl_object create_and_move(tl_call *call, void *user)
{
    rig *r = user;
    for (size_t i = 0; i < r->made_count; i++) {
        Bag *moved = malloc(sizeof *moved);
        assert_non_null(moved);
        *moved = *(Bag *)r->made[i];
        free(r->made[i]);
        r->made[i] = moved;
    }
    rig_create(call, r);
    return tl_object_of(&r->made[r->made_count - 1]);
}

static void *locate(tl_call *call, void *user, tl_object cell)
{
    (void)call, (void)user;
    return *(void **)tl_pointer(cell);
}

static void links_in_lists_are_filled_after_their_owner_has_moved(void **state)
{
    rig *r = *state;
    DESCRIBE_BAG(r, bag_fields);
    save_three(r, false);
    rig_new_release(r);
    ADD(r, TL_CLASS(Bag, bag_fields), .create = create_and_move, .locate = locate);
    assert_loads(r);
    const Bag *b = r->made[1];
    const void *c = r->roots[2];
    assert_true(b->friends[2] == c && b->items[0].owner == c);
    assert_true(b->near[0] == c && b->pockets[1].owner == c);
}

/* ---- Lists that change before their links are filled ---- */

typedef struct Squad {
    struct Army **allies;
    size_t ally_count;
} Squad;

typedef struct Army {
    Squad *squads;
    size_t squad_count;
} Army;

static void *move_block(rig *r, void *block, size_t size)
{
    void *moved =
        memcpy(r->counter.allocator.allocate(r->counter.allocator.user, size), block, size);
    rig_release(r, memset(block, 0xee, size), size);
    return moved;
}

static void empty_army(rig *r, void *object)
{
    const Army *army = object;
    for (size_t i = 0; army->squads && i < 2; i++)
        rig_release(r, (void *)army->squads[i].allies, 2 * sizeof(Army *));
    rig_release(r, army->squads, 2 * sizeof(Squad));
}

static void move_lists(tl_call *call, void *user, tl_object root)
{
    (void)call;
    rig *r = user;
    Army *army = r->roots[r->root_count++] = tl_pointer(root);
    if (!army->squads)
        return;
    army->squads = move_block(r, army->squads, 2 * sizeof(Squad));
    for (Squad *squad = army->squads; squad < army->squads + 2; squad++)
        squad->allies = (Army **)move_block(r, (void *)squad->allies, 2 * sizeof(Army *));
}

static void shorten_a_list(tl_call *call, void *user, tl_object root)
{
    (void)call, (void)user;
    Army *army = tl_pointer(root);
    if (army->squads)
        army->squads[1].ally_count = 1;
}

static void save_armies(rig *r)
{
    static const tl_field squad_fields[] = {TL_LINK_LIST(Squad, allies, ally_count, "Army")};
    static const tl_field army_fields[] = {TL_STRUCT_LIST(Army, squads, squad_count, squad_fields)};
    Army b = {0};
    Army c = {0};
    Army a = {(Squad[]){{(Army *[]){&b, NULL}, 2}, {(Army *[]){&b, &c}, 2}}, 2};
    r->empty = empty_army;
    ADD(r, TL_CLASS(Army, army_fields));
    assert_saves(r, "Army", &a, &b, &c);
}

static void links_follow_lists_that_the_game_has_moved(void **state)
{
    rig *r = *state;
    save_armies(r);
    r->load.attach_root = move_lists;
    /* Keeping unknown data has each value read by its op, and not by a move. */

    for (int keeps = 0; keeps < 2; keeps++) {
        r->load.kept = keeps ? tl_kept_create(NULL) : NULL;
        assert_loads(r);
        const Squad *squads = ((const Army *)r->roots[0])->squads;
        assert_true(squads[0].allies[0] == r->roots[1] && !squads[0].allies[1]);
        assert_true(squads[1].allies[0] == r->roots[1] && squads[1].allies[1] == r->roots[2]);
    }
}

static void a_list_that_has_lost_the_item_of_a_link_fails_the_load(void **state)
{
    rig *r = *state;
    save_armies(r);
    r->load.attach_root = shorten_a_list;
    assert_load_fails(r, TL_ERR_USAGE, "Army", "squads", "item 1 has left the list \"allies\"");
}

int main(void)
{
    const struct CMUnitTest both[] = {
        RIG_TEST(links_in_lists_are_filled_at_once_or_later),
        RIG_TEST(a_need_in_an_item_holds_the_owner_of_the_list),
        RIG_TEST(a_list_of_needs_holds_its_owner_until_all_are_ready),
        RIG_TEST(a_circle_of_needs_through_lists_is_not_saved),
        RIG_TEST(a_missing_target_is_an_error_unless_the_list_is_weak),
        RIG_TEST(on_link_is_told_the_index_in_the_list),
        RIG_TEST(new_items_have_the_null_values_of_fields_that_were_not_saved),
        RIG_TEST(unknown_members_of_items_are_kept_and_saved_in_place),
        RIG_TEST(a_link_in_a_list_to_a_kept_entity_is_null_and_saved_again),
    };
    const struct CMUnitTest by_table[] = {
        RIG_TEST(a_list_of_links_can_become_one_of_needs),
        RIG_TEST(links_follow_lists_that_the_game_has_moved),
        RIG_TEST(a_list_that_has_lost_the_item_of_a_link_fails_the_load),
        RIG_TEST(links_in_lists_are_filled_after_their_owner_has_moved),
    };
    return RUN_BOTH_WAYS(both, by_table);
}
