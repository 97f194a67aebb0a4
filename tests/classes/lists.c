/* Lists in tables: counted arrays, and lists behind a pointer. */
#include "classes/bag.h"

static const tl_field item_fields[] = {TL_FIELD(Item, weight), TL_FIELD(Item, label),
                                       TL_LIST(Item, marks, mark_count)};

static const tl_field bag_fields[] = {
    TL_ARRAY(Bag, slots, TL_COUNTED_BY(Bag, slot_count)),
    TL_LIST(Bag, numbers, number_count, TL_CAPACITY_IN(Bag, number_capacity)),
    TL_LIST(Bag, words, word_count),
    TL_STRUCTS(Bag, pockets, item_fields, TL_COUNTED_BY(Bag, pocket_count)),
    TL_STRUCT_LIST(Bag, items, item_count, item_fields, TL_CAPACITY_IN(Bag, item_capacity))};

static Bag full_bag(void)
{
    static int32_t numbers[] = {7, -8, 9};
    static char *words[] = {"one", NULL, ""};
    static int16_t marks[] = {-300, 5};
    static Item items[] = {{1, .label = "rope"}, {2, .marks = marks, .mark_count = 2}};
    return (Bag){.slots = {1, 2, 3, 4},
                 .slot_count = 2,
                 .numbers = numbers,
                 .number_count = 3,
                 .number_capacity = 200,
                 .words = words,
                 .word_count = 3,
                 .pockets = {{3, .label = "coin"}, {4, .label = "\377"}},
                 .pocket_count = 1,
                 .items = items,
                 .item_count = 2,
                 .item_capacity = 200};
}

static void save_full_bag(rig *r)
{
    DESCRIBE_BAG(r, bag_fields);
    Bag bag = full_bag();
    assert_saves(r, "Bag", &bag);
}

static void a_counted_array_saves_only_its_first_items_and_not_its_count(void **state)
{
    rig *r = *state;
    save_full_bag(r);
    assert_string_equal(rig_outline(r, true),
                        "Bag#1(slots:packed numbers:packed words:list pockets:list items:list)");
    r->defaults = &(Bag){.slots = {9, 9, 9, 9}, .slot_count = 4, .pockets[1].weight = 9};
    const Bag *bag = load_bag(r);
    assert_true(bag->slot_count == 2 && bag->pocket_count == 1);
    assert_memory_equal(bag->slots, ((int32_t[]){1, 2, 9, 9}), sizeof bag->slots);
    assert_true(bag->pockets[0].weight == 3 && bag->pockets[1].weight == 9);
    assert_string_equal(bag->pockets[0].label, "coin");
}

/* The rig's allocator checks each block's size when the bag is emptied. */
static void a_list_gets_zeroed_memory_for_exactly_its_items(void **state)
{
    rig *r = *state;
    save_full_bag(r);
    const Bag *bag = load_bag(r);
    assert_true(bag->number_count == 3 && bag->word_count == 3 && bag->item_count == 2);
    assert_memory_equal(bag->numbers, full_bag().numbers, 3 * sizeof *bag->numbers);
    assert_string_equal(bag->words[0], "one");
    assert_null(bag->words[1]);
    assert_string_equal(bag->words[2], "");
    assert_string_equal(bag->items[0].label, "rope");
    assert_true(bag->items[1].mark_count == 2 && bag->items[1].marks[0] == -300);
    assert_true(bag->items[0].charm == 0 && bag->items[1].charm == 0 && !bag->items[1].owner);
}

static void a_load_sets_the_capacity_to_the_count(void **state)
{
    rig *r = *state;
    save_full_bag(r);
    const Bag *bag = load_bag(r);
    assert_true(bag->number_capacity == 3 && bag->item_capacity == 2);
}

static void an_empty_list_overwrites_its_pointer_with_null(void **state)
{
    rig *r = *state;
    DESCRIBE_BAG(r, bag_fields);
    Bag defaults = full_bag();
    memset(defaults.pockets, 0, sizeof defaults.pockets);
    r->defaults = &defaults;
    assert_saves(r, "Bag", &(Bag){.numbers = defaults.numbers, .item_capacity = 5});
    const Bag *bag = load_bag(r);
    assert_true(!bag->numbers && !bag->words && !bag->items);
    assert_true(!bag->number_count && !bag->word_count && !bag->item_count);
    assert_true(!bag->number_capacity && !bag->item_capacity);
    assert_true(!bag->slot_count && !bag->pocket_count);
}

static void a_list_that_was_not_saved_keeps_its_defaults(void **state)
{
    rig *r = *state;
    DESCRIBE_BAG(r, bag_fields);
    r->empty = NULL;
    Bag defaults = full_bag();
    r->defaults = &defaults;
    rig_node(r, "Bag", 0, 0);
    const Bag *bag = load_bag(r);
    assert_true(bag->items == defaults.items && bag->item_count == 2 && bag->slot_count == 2);
}

/* ---- One form of list for another ---- */

typedef enum form {
    FIXED,
    COUNTED,
    POINTER,
    VISITED,
    FORM_COUNT
} form;

static void visit_lists(tl_call *call, void *user, tl_object object)
{
    (void)user;
    static const tl_field item = {.kind = TL_KIND_STRUCT,
                                  .size = sizeof(Item),
                                  .fields = item_fields,
                                  .field_count = TL_COUNT(item_fields)};
    Bag *bag = tl_pointer(object);
    bag->slot_count = (int8_t)tl_visit_count(call, "n", (size_t)bag->slot_count);
    tl_visit_packed(call, "n", TL_I32, bag->slots, (size_t)bag->slot_count);
    size_t count = bag->pocket_count;
    if (tl_visit_begin_list(call, "i", &count)) {
        for (size_t i = 0; i < count; i++)
            tl_visit_field(call, &item, &bag->pockets[i]);
        bag->pocket_count = (uint8_t)count;
        tl_visit_end(call);
    }
}

static void describe_form(rig *r, form which)
{
    static const tl_field tables[][2] = {
        [FIXED] = {TL_ARRAY(Bag, slots, .name = "n"),
                   TL_STRUCTS(Bag, pockets, item_fields, .name = "i")},
        [COUNTED] = {TL_ARRAY(Bag, slots, TL_COUNTED_BY(Bag, slot_count), .name = "n"),
                     TL_STRUCTS(Bag, pockets, item_fields, TL_COUNTED_BY(Bag, pocket_count),
                                .name = "i")},
        [POINTER] = {TL_LIST(Bag, numbers, number_count, .name = "n"),
                     TL_STRUCT_LIST(Bag, items, item_count, item_fields, .name = "i")}};
    if (which != VISITED) {
        DESCRIBE_BAG(r, tables[which]);
        return;
    }
    rig_new_release(r);
    ADD(r, .name = "Bag", .size = sizeof(Bag), .visit = visit_lists);
}

static void every_form_of_list_loads_what_every_other_saved(void **state)
{
    rig *r = *state;
    Bag saved = {.slots = {5, -6, 7, 8},
                 .slot_count = 4,
                 .number_count = 4,
                 .pockets = {{.weight = 1}, {2, .label = "key"}, {.weight = 3}},
                 .pocket_count = 3,
                 .item_count = 3};
    saved.numbers = saved.slots;
    saved.items = saved.pockets;
    for (form from = FIXED; from < FORM_COUNT; from++) {
        describe_form(r, from);
        assert_saves(r, "Bag", &saved);
        for (form to = FIXED; to < FORM_COUNT; to++) {
            describe_form(r, to);
            const Bag *bag = load_bag(r);
            const Item *items = to == POINTER ? bag->items : bag->pockets;
            assert_int_equal(bag->slot_count + bag->number_count, to == FIXED ? 0 : 4);
            assert_int_equal(bag->pocket_count + bag->item_count, to == FIXED ? 0 : 3);
            assert_memory_equal(to == POINTER ? bag->numbers : bag->slots, saved.slots,
                                sizeof saved.slots);
            assert_true(items[0].weight == 1 && items[2].weight == 3);
            assert_string_equal(items[1].label, "key");
        }
    }
}

static void visit_numbers_one_by_one(tl_call *call, void *user, tl_object object)
{
    (void)user;
    Bag *bag = tl_pointer(object);
    size_t count = 0;
    if (!tl_visit_begin_list(call, "slots", &count))
        return;
    for (bag->slot_count = 0; (size_t)bag->slot_count < count; bag->slot_count++)
        TL_VISIT(call, NULL, bag->slots[bag->slot_count]);
    tl_visit_end(call);
    TL_VISIT(call, "item_count", bag->near_count);
}

static void visit_reads_packed_numbers_as_a_list(void **state)
{
    rig *r = *state;
    static const tl_field table[] = {TL_ARRAY(Bag, slots, TL_COUNTED_BY(Bag, slot_count)),
                                     TL_FIELD(Bag, near_count, .name = "item_count")};
    Bag bags[] = {{{INT32_MIN, 0, INT32_MAX}, 3, .near_count = 7},
                  {.near_count = 8},
                  {{-1}, 1, .near_count = 9}};
    DESCRIBE_BAG(r, table);
    assert_saves(r, "Bag", &bags[0], &bags[1], &bags[2]);
    rig_new_release(r);
    ADD(r, .name = "Bag", .size = sizeof(Bag), .visit = visit_numbers_one_by_one);
    assert_loads(r);
    for (size_t i = 0; i < TL_COUNT(bags); i++) {
        const Bag *bag = r->roots[i];
        assert_true(bag->slot_count == bags[i].slot_count && bag->near_count == bags[i].near_count);
        assert_memory_equal(bag->slots, bags[i].slots, sizeof bag->slots);
    }
}

/* ---- Files that do not fit ---- */

static void an_error_names_the_value_inside_its_field(void **state)
{
    rig *r = *state;
    static const tl_field marked[] = {TL_FIELD(Item, weight), TL_LIST(Item, marks, mark_count)};
    static const tl_field narrow[] = {TL_FIELD(Item, mark_count, .name = "weight")};
    static const tl_field before[] = {TL_STRUCT_LIST(Bag, items, item_count, marked)};
    static const tl_field after[] = {TL_STRUCTS(Bag, pockets, narrow, .name = "items")};
    Item items[] = {{.weight = 0}, {.weight = 0}, {300, .mark_count = 3}};
    const Bag bag = {.items = items, .item_count = 3};
    DESCRIBE_BAG(r, before);
    assert_save_fails(r, SAVE(r, "Bag", &bag), TL_ERR_RANGE, "pointer is null (in items[2].marks)");
    assert_string_equal(r->error.field, "items");
    items[2].mark_count = 0;
    assert_saves(r, "Bag", &bag);
    DESCRIBE_BAG(r, after);
    r->load.unknown_fields = TL_UNKNOWN_SKIP;
    assert_load_fails(r, TL_ERR_RANGE, "300", "(in items[2].weight)");
    assert_string_equal(r->error.field, "items");
}

static void a_count_that_its_capacity_cannot_hold_is_not_saved(void **state)
{
    rig *r = *state;
    static int32_t numbers[256];
    DESCRIBE_BAG(r, bag_fields);
    assert_save_fails(r, SAVE(r, "Bag", &(Bag){.numbers = numbers, .number_count = 256}),
                      TL_ERR_RANGE, "numbers", "256");
}

/* A bag whose `field` is a list of `count` numbers, or of empty structs. */
static void put_list(rig *r, const char *field, size_t count, tl_type type)
{
    tl_out *out = tl_put_key(rig_node(r, "Bag", 0, 0), field);
    tl_put_begin_list(out);
    for (size_t i = 0; i < count; i++) {
        if (type == TL_TYPE_STRUCT) {
            tl_put_begin_struct(out);
            tl_put_end(out);
        } else {
            tl_put_uint(out, i);
        }
    }
    tl_put_end(out);
}

static void a_list_of_numbers_need_not_be_packed_or_of_the_same_type(void **state)
{
    rig *r = *state;
    DESCRIBE_BAG(r, bag_fields);
    put_list(r, "numbers", 3, TL_TYPE_UINT);
    tl_put_packed(tl_put_key(rig_node(r, "Bag", 0, 0), "slots"), TL_I8, (int8_t[]){-1, 2}, 2);
    const Bag *first = load_bag(r);
    const Bag *second = r->roots[1];
    assert_true(first->number_count == 3 && first->numbers[2] == 2);
    assert_true(second->slot_count == 2 && second->slots[0] == -1);
}

static void more_items_than_the_array_the_count_or_the_capacity_holds_are_refused(void **state)
{
    rig *r = *state;
    static const struct {
        const char *field;
        size_t most;
        tl_type type;
        const char *words;
    } cases[] = {{"slots", 4, TL_TYPE_UINT, "an array of 4"},
                 {"pockets", 3, TL_TYPE_STRUCT, "an array of 3"},
                 {"numbers", UINT8_MAX, TL_TYPE_UINT, "a capacity of 255"},
                 {"items", INT16_MAX, TL_TYPE_STRUCT, "a count of 32767"}};
    DESCRIBE_BAG(r, bag_fields);
    for (size_t i = 0; i < TL_COUNT(cases); i++) {
        put_list(r, cases[i].field, cases[i].most, cases[i].type);
        assert_loads(r);
        put_list(r, cases[i].field, cases[i].most + 1, cases[i].type);
        assert_load_fails(r, TL_ERR_RANGE, "Bag", cases[i].field, cases[i].words);
    }
}

static void a_list_cannot_ask_for_more_than_the_limit_on_memory(void **state)
{
    rig *r = *state;
    DESCRIBE_BAG(r, bag_fields);
    put_list(r, "items", INT16_MAX, TL_TYPE_STRUCT);
    r->load.limits = &(tl_limits){.memory = INT16_MAX * sizeof(Item) - 1};
    assert_load_fails(r, TL_ERR_LIMIT, "items", "tl_limits.memory");
}

static void a_value_that_is_no_list_is_refused(void **state)
{
    rig *r = *state;
    DESCRIBE_BAG(r, bag_fields);
    for (size_t i = 0; i < TL_COUNT(bag_fields); i++) {
        tl_put_uint(tl_put_key(rig_node(r, "Bag", 0, 0), bag_fields[i].member), 2);
        assert_load_fails(r, TL_ERR_TYPE, bag_fields[i].member);
    }
}

/* ---- Memory that cannot be saved ---- */

static void assert_bag_is_refused(rig *r, Bag bag, const char *field, const char *words)
{
    DESCRIBE_BAG(r, bag_fields);
    assert_save_fails(r, SAVE(r, "Bag", &(Bag){.slot_count = 0}, &bag), TL_ERR_RANGE, words);
    assert_string_equal(r->error.field, field);
    assert_int_equal(r->error.node, 2);
}

static void a_negative_count_is_not_saved(void **state)
{
    assert_bag_is_refused(*state, (Bag){.slot_count = -1}, "slots", "count is -1");
    assert_bag_is_refused(*state, (Bag){.items = &(Item){0}, .item_count = -2}, "items", "is -2");
}

static void a_count_past_the_end_of_its_array_is_not_saved(void **state)
{
    assert_bag_is_refused(*state, (Bag){.slot_count = 5}, "slots", "more than it can hold");
    assert_bag_is_refused(*state, (Bag){.pocket_count = 4}, "pockets", "more than it can hold");
}

static void a_count_without_a_pointer_is_not_saved(void **state)
{
    assert_bag_is_refused(*state, (Bag){.number_count = 1}, "numbers", "null");
    assert_bag_is_refused(*state, (Bag){.word_count = 1}, "words", "null");
    assert_bag_is_refused(*state, (Bag){.items = &(Item){.mark_count = 1}, .item_count = 1},
                          "items", "null");
}

/* ---- Ownership ---- */

/* The bags that were not attached are left to `discard`. */
static void assert_discard_frees_the_rest(rig *r, size_t blocks_before)
{
    for (size_t i = 0; i < r->root_count; i++)
        bag_empty(r, r->roots[i]);
    assert_int_equal(r->counter.blocks, blocks_before);
}

static void whichever_allocation_fails_the_object_owns_what_it_was_given(void **state)
{
    rig *r = *state;
    DESCRIBE_BAG(r, bag_fields);
    Bag bags[] = {full_bag(), full_bag()};
    assert_saves(r, "Bag", &bags[0], &bags[1]);
    size_t blocks = r->counter.blocks;
    size_t half_loaded = 0;
    for (size_t n = 1, loaded = 0; !loaded; n++) {
        r->counter.fail_at = r->counter.calls + n;
        loaded = rig_load(r);
        assert_true(loaded || r->error.status == TL_ERR_MEMORY);
        half_loaded += r->made_count > r->root_count;
        assert_discard_frees_the_rest(r, blocks);
    }
    assert_true(half_loaded >= 16);
}

static void a_bad_item_leaves_the_list_whole_for_discard(void **state)
{
    rig *r = *state;
    DESCRIBE_BAG(r, bag_fields);
    tl_out *out = tl_put_key(rig_node(r, "Bag", 0, 0), "words");
    tl_put_begin_list(out);
    tl_put_string(out, "good");
    tl_put_uint(out, 1);
    tl_put_string(out, "never read");
    tl_put_end(out);
    assert_true(tl_registry_check(r->classes, NULL));
    size_t blocks = r->counter.blocks;
    assert_load_fails(r, TL_ERR_TYPE, "words");
    assert_discard_frees_the_rest(r, blocks);
}

/* ---- Descriptions ---- */

static void every_mistake_in_a_list_is_refused_by_the_registry(void **state)
{
    rig *r = *state;
    static const tl_field too_far[] = {TL_FIELD(Bag, friend_count)};
    static const struct {
        const char *words;
        tl_field fields[2];
    } mistakes[] = {
        {"must be integers", {{"x", TL_KIND_INT, .size = 4, .count_type = TL_F32}}},
        {"must be integers", {TL_LIST(Bag, words, word_count, .capacity_type = TL_F64)}},
        {"has a capacity",
         {TL_ARRAY(Bag, slots, TL_COUNTED_BY(Bag, slot_count),
                   TL_CAPACITY_IN(Bag, item_capacity))}},
        {"has a capacity", {TL_FIELD(Bag, slot_count, TL_CAPACITY_IN(Bag, item_capacity))}},
        {"size does not suit",
         {{"x", TL_KIND_STRUCT, .behind_pointer = true, TL_COUNTED_BY(Bag, item_count)}}},
        {"size does not suit",
         {{"x", TL_KIND_INT, .size = 3, .behind_pointer = true, TL_COUNTED_BY(Bag, item_count)}}},
        {"an id must be",
         {{"x", TL_KIND_ID, .size = 8, .behind_pointer = true, TL_COUNTED_BY(Bag, item_count)}}},
        {"outside", {TL_ARRAY(Bag, slots, .count_type = TL_U16, .count_offset = sizeof(Bag) - 1)}},
        {"outside",
         {TL_LIST(Bag, words, word_count, .capacity_type = TL_U8, .capacity_offset = sizeof(Bag))}},
        {"outside",
         {{"x", TL_KIND_INT, sizeof(Bag) - 1, 1, .behind_pointer = true,
           TL_COUNTED_BY(Bag, item_count)}}},
        {"no other field", {TL_LIST(Bag, words, word_count), TL_FIELD(Bag, word_count)}},
        {"no other field", {TL_LIST(Bag, words, word_count), TL_LIST(Bag, numbers, word_count)}},
        {"no other field",
         {TL_FIELD(Bag, item_capacity),
          TL_LIST(Bag, words, word_count, TL_CAPACITY_IN(Bag, item_capacity))}},
        {"only an array", {TL_FIELD(Bag, number_count, TL_COUNTED_BY(Bag, item_count))}},
        {"needs a count", {TL_ARRAY(Bag, slots, .behind_pointer = true)}},
        {"(in pockets)", {TL_STRUCTS(Bag, pockets, too_far)}},
        {"later release", {TL_LIST(Bag, words, word_count, .reserved = {1})}}};
    for (size_t i = 0; i < TL_COUNT(mistakes); i++) {
        ADD(r, .name = "Bag", .size = sizeof(Bag), .fields = mistakes[i].fields,
            .field_count = mistakes[i].fields[1].member ? 2 : 1);
        assert_mistake(r, "Bag", mistakes[i].words);
    }
}

/* A file could then make the count larger than the list. */
static void a_count_cannot_be_a_field_of_a_base_or_a_derived_class(void **state)
{
    rig *r = *state;
    static const tl_field list[] = {TL_LIST(Bag, words, word_count)};
    static const tl_field count[] = {TL_FIELD(Bag, word_count)};
    ADD(r, CLASS_AS("Base", Bag, list));
    ADD(r, TL_CLASS(Bag, count), .base = "Base");
    assert_mistake(r, "Bag", "no other field");
    ADD(r, CLASS_AS("Base", Bag, count));
    ADD(r, TL_CLASS(Bag, list), .base = "Base");
    assert_mistake(r, "Bag", "no other field");
}

static void a_count_cannot_lie_in_its_own_list(void **state)
{
    rig *r = *state;
    static const tl_field first_slot[] = {TL_ARRAY(Bag, slots, TL_COUNTED_BY(Bag, slots[0]))};
    ADD(r, TL_CLASS(Bag, first_slot));
    assert_mistake(r, "Bag", "slots");
}

int main(void)
{
    const struct CMUnitTest both[] = {
        RIG_TEST(a_counted_array_saves_only_its_first_items_and_not_its_count),
        RIG_TEST(a_list_gets_zeroed_memory_for_exactly_its_items),
        RIG_TEST(a_load_sets_the_capacity_to_the_count),
        RIG_TEST(an_empty_list_overwrites_its_pointer_with_null),
        RIG_TEST(a_list_that_was_not_saved_keeps_its_defaults),
        RIG_TEST(every_form_of_list_loads_what_every_other_saved),
        RIG_TEST(a_list_of_numbers_need_not_be_packed_or_of_the_same_type),
        RIG_TEST(more_items_than_the_array_the_count_or_the_capacity_holds_are_refused),
        RIG_TEST(a_list_cannot_ask_for_more_than_the_limit_on_memory),
        RIG_TEST(a_value_that_is_no_list_is_refused),
        RIG_TEST(a_negative_count_is_not_saved),
        RIG_TEST(a_count_that_its_capacity_cannot_hold_is_not_saved),
        RIG_TEST(a_count_past_the_end_of_its_array_is_not_saved),
        RIG_TEST(a_count_without_a_pointer_is_not_saved),
        RIG_TEST(whichever_allocation_fails_the_object_owns_what_it_was_given),
        RIG_TEST(a_bad_item_leaves_the_list_whole_for_discard),
    };
    const struct CMUnitTest by_table[] = {
        RIG_TEST(every_mistake_in_a_list_is_refused_by_the_registry),
        RIG_TEST(a_count_cannot_be_a_field_of_a_base_or_a_derived_class),
        RIG_TEST(a_count_cannot_lie_in_its_own_list),
        RIG_TEST(visit_reads_packed_numbers_as_a_list),
        RIG_TEST(an_error_names_the_value_inside_its_field),
    };
    return RUN_BOTH_WAYS(both, by_table);
}
