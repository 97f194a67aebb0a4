/* The tl_visit calls. */
#include "support/rig.h"

typedef struct Bag {
    int number;
    char word[8];
    size_t count;
    uint16_t numbers[4];
    struct Bag *links[2], *need;
} Bag;

/* The class's `visit` runs whichever script the test has set. */
static void (*script)(tl_call *call, Bag *bag);

static void bag_visit(tl_call *call, void *user, tl_object object)
{
    (void)user;
    script(call, tl_pointer(object));
}

static rig *with_bags(void **state, void (*first_script)(tl_call *, Bag *))
{
    ADD(*state, .name = "Bag", .size = sizeof(Bag), .visit = bag_visit, .referable = true);
    script = first_script;
    return *state;
}

static void visit_all(tl_call *call, Bag *bag)
{
    assert_true(TL_VISIT(call, "number", bag->number));
    bag->count = tl_visit_count(call, "numbers", bag->count);
    assert_true(tl_visit_packed(call, "numbers", TL_U16, bag->numbers, bag->count));
    size_t count = 1;
    assert_true(tl_visit_begin_map(call, "map", &count) && count == 1);
    TL_VISIT(call, NULL, bag->word);
    assert_true(tl_visit_begin_struct(call, NULL));
    tl_visit_need(call, "need", &bag->need, "Bag");
    count = 2;
    assert_true(tl_visit_begin_list(call, "links", &count) && count == 2);
    for (size_t i = 0; i < count; i++)
        tl_visit_link(call, NULL, &bag->links[i], "Bag");
    tl_visit_end(call);
    tl_visit_end(call);
    tl_visit_end(call);
}

static void one_function_saves_and_loads_nested_containers(void **state)
{
    rig *r = with_bags(state, visit_all);
    Bag b = {.number = 2};
    Bag a = {-1, "word", 3, {5, 6, 7}, {&a, &b}, &b};
    assert_saves(r, "Bag", &a, &b);
    assert_loads(r);
    const Bag *bag = r->roots[0];
    assert_memory_equal(bag->numbers, a.numbers, sizeof a.numbers);
    assert_true(bag->number == -1 && bag->count == 3);
    assert_string_equal(bag->word, "word");
    assert_true(bag->links[0] == bag && bag->links[1] == r->roots[1] && bag->need == r->roots[1]);
    assert_ptr_equal(r->made[0], bag->need);
}

static void visit_sometimes(tl_call *call, Bag *bag)
{
    bool loading = tl_call_is_loading(call);
    if (loading || bag->word[0])
        rig_log(tl_call_user(call), "%d", TL_VISIT(call, "word", bag->word));
    if (loading || bag->number)
        rig_log(tl_call_user(call), "%d", TL_VISIT(call, "number", bag->number));
}

static void a_field_that_is_left_out_keeps_its_default(void **state)
{
    rig *r = with_bags(state, visit_sometimes);
    assert_saves(r, "Bag", &(Bag){.number = 1}, &(Bag){.word = "w"}, &(Bag){0},
                 &(Bag){.number = 4, .word = "x"});
    r->defaults = &(Bag){.number = 9, .word = "none"};
    assert_loads(r);
    assert_string_equal(r->log, "0 1 1 0 0 0 1 1 ");
    assert_string_equal(((Bag *)r->roots[0])->word, "none");
    assert_true(((Bag *)r->roots[1])->number == 9 && ((Bag *)r->roots[3])->number == 4);
}

static void visit_absent(tl_call *call, Bag *bag)
{
    size_t count = 7;
    assert_int_equal(tl_visit_count(call, "x", 7), 7);
    assert_false(tl_visit_begin_list(call, "x", &count) || tl_visit_begin_map(call, "x", &count));
    assert_false(tl_visit_begin_struct(call, "x") || tl_visit_packed(call, "x", TL_U8, bag, 1));
    assert_false(tl_visit_text(call, "x", &(tl_text){0}) ||
                 tl_visit_link(call, "x", &bag->need, NULL));
    assert_true(count == 7 && tl_call_ok(call));
}

static void an_absent_container_is_not_opened(void **state)
{
    rig *r = with_bags(state, visit_absent);
    rig_node(r, "Bag", 0, 0);
    assert_loads(r);
    assert_int_equal(r->root_count, 1);
}

static void visit_renamed(tl_call *call, Bag *bag)
{
    tl_visit_was(call, "figures|digits");
    bag->count = tl_visit_count(call, "numbers", bag->count);
    tl_visit_packed(call, "numbers", TL_U16, bag->numbers, bag->count);
    assert_false(TL_VISIT(call, "number", bag->number));
}

static void earlier_names_apply_to_the_next_field_only(void **state)
{
    rig *r = with_bags(state, visit_renamed);
    tl_put_packed(tl_put_key(rig_node(r, "Bag", 0, 0), "digits"), TL_U8, "\1\2", 2);
    assert_loads(r);
    assert_true(((Bag *)r->roots[0])->count == 2 && ((Bag *)r->roots[0])->numbers[1] == 2);
}

static void visit_views(tl_call *call, Bag *bag)
{
    bool loading = tl_call_is_loading(call);
    tl_text text = {"a\0b", loading ? 0 : 3};
    tl_bytes bytes = {"\xff\0", loading ? 0 : 2};
    assert_true(tl_visit_text(call, "text", &text) && tl_visit_bytes(call, "bytes", &bytes));
    assert_true(text.size == 3 && bytes.size == 2);
    assert_memory_equal(text.data, "a\0b", 3);
    assert_memory_equal(bytes.data, "\xff\0", 2);
    bag->number = (int)tl_call_id(call);
}

static void text_and_bytes_may_hold_nuls(void **state)
{
    rig *r = with_bags(state, visit_views);
    Bag bag = {0};
    assert_saves(r, "Bag", &bag);
    assert_loads(r);
    assert_true(bag.number == 1 && ((Bag *)r->roots[0])->number == 1);
}

static void visit_free_form(tl_call *call, Bag *bag)
{
    tl_field link = {.kind = TL_KIND_LINK, .size = sizeof(Bag *), .target = "Bag"};
    tl_value value;
    if (!tl_call_is_loading(call)) {
        tl_out *out = tl_visit_out(call, "any");
        tl_put_begin_map(out);
        tl_put_string(out, "to");
        tl_call_put(call, &link, &bag->links[0]);
        tl_put_end(out);
    } else if (tl_visit_value(call, "any", &value)) {
        assert_true(tl_call_get(call, tl_value_find(value, "to"), &link, &bag->links[0]));
        assert_false(tl_call_get(call, tl_value_find(value, "from"), &link, &bag->links[1]));
    }
}

static void a_free_form_value_can_hold_objects(void **state)
{
    rig *r = with_bags(state, visit_free_form);
    Bag b = {0};
    Bag a = {.links = {&b}};
    assert_saves(r, "Bag", &a, &b);
    assert_loads(r);
    assert_ptr_equal(((Bag *)r->roots[0])->links[0], r->roots[1]);
    assert_save_fails(r, SAVE(r, "Bag", &a), TL_ERR_MISSING, "Bag", "any");
}

/* ---- A visit that reads something other than it wrote, or breaks a rule ---- */

static void visit_list(tl_call *call, size_t declared, size_t visited, bool ends)
{
    int item = 0;
    if (!tl_visit_begin_list(call, "list", &declared))
        return;
    for (size_t i = 0; i < visited; i++)
        TL_VISIT(call, NULL, item);
    if (ends)
        tl_visit_end(call);
}

static void visit_two(tl_call *call, Bag *bag)
{
    (void)bag;
    visit_list(call, 2, 2, true);
}

static void visit_too_few(tl_call *call, Bag *bag)
{
    (void)bag;
    visit_list(call, 2, 1, true);
}

static void visit_too_many(tl_call *call, Bag *bag)
{
    (void)bag;
    visit_list(call, 2, 3, true);
}

static void visit_without_end(tl_call *call, Bag *bag)
{
    (void)bag;
    visit_list(call, 2, 2, false);
}

static void visit_as_number(tl_call *call, Bag *bag)
{
    TL_VISIT(call, "list", bag->number);
}

static void visit_as_map(tl_call *call, Bag *bag)
{
    tl_visit_begin_map(call, "list", &bag->count);
}

static void visit_nothing(tl_call *call, Bag *bag)
{
    (void)call, (void)bag;
}

static void assert_fault_at(const rig *r, const char *field)
{
    assert_string_equal(r->error.class_name, "Bag");
    assert_string_equal(r->error.field, field);
}

static void reading_something_else_is_an_error_at_that_field(void **state)
{
    rig *r = with_bags(state, visit_two);
    assert_saves(r, "Bag", &(Bag){0});
    void (*const readers[])(tl_call *, Bag *) = {visit_too_few,   visit_too_many, visit_without_end,
                                                 visit_as_number, visit_as_map,   visit_nothing};
    for (size_t i = 0; i < TL_COUNT(readers); i++) {
        script = readers[i];
        assert_false(rig_load(r));
        assert_fault_at(r, "list");
    }
}

static void writing_other_than_the_declared_count_is_an_error(void **state)
{
    rig *r = with_bags(state, NULL);
    void (*const writers[])(tl_call *, Bag *) = {visit_too_few, visit_too_many, visit_without_end};
    for (size_t i = 0; i < TL_COUNT(writers); i++) {
        script = writers[i];
        assert_false(SAVE(r, "Bag", &(Bag){0}));
        assert_fault_at(r, "list");
    }
}

static void visit_one_member(tl_call *call, Bag *bag)
{
    if (tl_visit_begin_struct(call, "box")) {
        TL_VISIT(call, "number", bag->number);
        if (!tl_call_is_loading(call))
            TL_VISIT(call, "word", bag->word);
        tl_visit_end(call);
    }
}

static void an_unread_struct_member_is_unknown(void **state)
{
    rig *r = with_bags(state, visit_one_member);
    assert_saves(r, "Bag", &(Bag){0});
    assert_load_fails(r, TL_ERR_UNKNOWN, "Bag", "box", "word");
}

static void visit_three_numbers(tl_call *call, Bag *bag)
{
    tl_visit_packed(call, "numbers", TL_U16, bag->numbers, 3);
}

static void a_packed_array_may_grow_but_not_shrink(void **state)
{
    rig *r = with_bags(state, visit_three_numbers);
    tl_put_packed(tl_put_key(rig_node(r, "Bag", 0, 0), "numbers"), TL_U8, "1234", 4);
    assert_load_fails(r, TL_ERR_RANGE, "Bag", "numbers");
    r->defaults = &(Bag){.numbers = {7, 7, 7}};
    tl_put_packed(tl_put_key(rig_node(r, "Bag", 0, 0), "numbers"), TL_U8, "12", 2);
    assert_loads(r);
    assert_memory_equal(((Bag *)r->roots[0])->numbers, ((uint16_t[]){'1', '2', 7}), 6);
}

static void visit_twice(tl_call *call, Bag *bag)
{
    TL_VISIT(call, "number", bag->number);
    TL_VISIT(call, "number", bag->number);
}

static void visit_without_name(tl_call *call, Bag *bag)
{
    TL_VISIT(call, NULL, bag->number);
}

static void visit_stray_end(tl_call *call, Bag *bag)
{
    (void)bag;
    tl_visit_end(call);
}

static void visit_odd_size(tl_call *call, Bag *bag)
{
    tl_visit_plain(call, "number", TL_KIND_INT, &bag->number, 3);
}

static void visit_unknown_target(tl_call *call, Bag *bag)
{
    tl_visit_link(call, "to", &bag->need, "Ghost");
}

static void visit_awaiting(tl_call *call, Bag *bag)
{
    (void)bag;
    tl_call_await(call, 1, NULL, NULL);
}

static void a_call_that_breaks_the_rules_fails_the_save(void **state)
{
    rig *r = with_bags(state, NULL);
    void (*const writers[])(tl_call *, Bag *) = {visit_twice,          visit_without_name,
                                                 visit_stray_end,      visit_odd_size,
                                                 visit_unknown_target, visit_awaiting};
    for (size_t i = 0; i < TL_COUNT(writers); i++) {
        script = writers[i];
        Bag bag = {.need = &bag};
        assert_save_fails(r, SAVE(r, "Bag", &bag), TL_ERR_USAGE, "Bag");
    }
}

static void visit_need(tl_call *call, Bag *bag)
{
    tl_visit_need(call, "need", &bag->need, "Bag");
}

static void a_visited_need_is_never_silently_null(void **state)
{
    rig *r = with_bags(state, visit_need);
    tl_put_link(tl_put_key(rig_node(r, "Bag", 0, 1), "need"), 2);
    rig_node(r, "Bag", 0, 2);
    assert_false(rig_load(r));
    assert_fault_at(r, "need");
}

static void visit_after_failing(tl_call *call, Bag *bag)
{
    tl_call_fail_as(call, TL_ERR_RANGE, "weight", "too heavy");
    tl_call_fail(call, "a second complaint");
    assert_false(tl_call_ok(call) || TL_VISIT(call, "number", bag->number));
}

static void the_first_failure_sticks_and_later_calls_do_nothing(void **state)
{
    rig *r = with_bags(state, visit_after_failing);
    assert_save_fails(r, SAVE(r, "Bag", &(Bag){0}), TL_ERR_RANGE, "Bag", "weight", "too heavy");
    tl_put_int(tl_put_key(rig_node(r, "Bag", 0, 6), "number"), 1);
    assert_load_fails(r, TL_ERR_RANGE, "Bag 6.weight", "too heavy");
    assert_int_equal(((Bag *)r->made[0])->number, 0);
}

static void visit_value(tl_call *call, Bag *bag)
{
    tl_out *out = tl_out_create(NULL);
    tl_put_int(out, 41);
    tl_value value = tl_call_is_loading(call) ? (tl_value){0} : tl_out_value(out);
    assert_true(tl_visit_value(call, "value", &value));
    bag->number = (int)tl_value_int(value) + 1;
    assert_true(tl_out_destroy(out, NULL));
}

static void a_value_that_stands_alone_can_be_a_field(void **state)
{
    rig *r = with_bags(state, visit_value);
    assert_saves(r, "Bag", &(Bag){0});
    assert_loads(r);
    assert_int_equal(((Bag *)r->roots[0])->number, 42);
}

static void visit_with_a_later_option(tl_call *call, Bag *bag)
{
    /* The second node would take the quick path. */
    tl_field field = TL_FIELD(Bag, number, .reserved = {(uint8_t)bag->number});
    tl_visit_field(call, &field, bag);
}

static void a_field_with_an_option_of_a_later_release_is_refused(void **state)
{
    rig *r = with_bags(state, visit_with_a_later_option);
    assert_save_fails(r, SAVE(r, "Bag", &(Bag){0}, &(Bag){.number = 1}), TL_ERR_USAGE, "number",
                      "later release");
}

static void visit_owner(tl_call *call, void *user, tl_object object)
{
    (void)user;
    tl_visit_need(call, "owner", (void **)tl_pointer(object), NULL);
}

static void a_need_is_awaited_although_its_name_is_also_retired(void **state)
{
    rig *r = *state;
    rig_new_release(r);
    ADD(r, .name = "Pet", .size = sizeof(void *), .visit = visit_owner, .retired = "owner");
    tl_put_need(tl_put_key(rig_node(r, "Pet", 0, 1), "owner"), 2);
    rig_node(r, "Pet", 0, 2);
    assert_loads(r);
    assert_ptr_equal(*(void **)r->roots[0], r->roots[1]);
}

static void visit_local_link(tl_call *call, void *user, tl_object object)
{
    (void)user;
    void *local = NULL;
    tl_visit_link(call, "friend", &local, NULL);
    *(void **)tl_pointer(object) = local;
}

static void a_link_into_a_local_variable_is_refused(void **state)
{
    rig *r = *state;
    rig_new_release(r);
    ADD(r, .name = "Pet", .size = sizeof(void *), .visit = visit_local_link);
    tl_put_link(tl_put_key(rig_node(r, "Pet", 0, 1), "friend"), 2);
    rig_node(r, "Pet", 0, 2);
    if (TREELINE_SMALL) /* A sanitizer may keep local variables elsewhere. */
        skip();
    assert_load_fails(r, TL_ERR_USAGE, "Pet 1.friend", "local variable");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(a_link_into_a_local_variable_is_refused),
        RIG_TEST(a_need_is_awaited_although_its_name_is_also_retired),
        RIG_TEST(one_function_saves_and_loads_nested_containers),
        RIG_TEST(a_field_that_is_left_out_keeps_its_default),
        RIG_TEST(an_absent_container_is_not_opened),
        RIG_TEST(earlier_names_apply_to_the_next_field_only),
        RIG_TEST(text_and_bytes_may_hold_nuls),
        RIG_TEST(a_free_form_value_can_hold_objects),
        RIG_TEST(reading_something_else_is_an_error_at_that_field),
        RIG_TEST(writing_other_than_the_declared_count_is_an_error),
        RIG_TEST(an_unread_struct_member_is_unknown),
        RIG_TEST(a_packed_array_may_grow_but_not_shrink),
        RIG_TEST(a_call_that_breaks_the_rules_fails_the_save),
        RIG_TEST(a_visited_need_is_never_silently_null),
        RIG_TEST(the_first_failure_sticks_and_later_calls_do_nothing),
        RIG_TEST(a_value_that_stands_alone_can_be_a_field),
        RIG_TEST(a_field_with_an_option_of_a_later_release_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
