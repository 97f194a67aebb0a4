/* The loading rules one at a time, in the order of docs/loading.md. */
#include "stage.h"

#include <string.h>

#define assert_plays(play, sketch, expected)                                                       \
    do {                                                                                           \
        assert_ok(stage_load(play, sketch), &(play)->f->error);                                    \
        assert_string_equal((play)->log.text, expected);                                           \
    } while (0)

#define assert_fails(play, sketch, ...)                                                            \
    do {                                                                                           \
        assert_false(stage_load(play, sketch));                                                    \
        assert_error(&(play)->f->error, __VA_ARGS__);                                              \
    } while (0)

/* ---- 1. A node is created when its parent exists and its needs are ready ---- */

static void a_subtree_is_held_until_all_its_needs_are_ready(void **state)
{
    stage play = {.f = *state, .events = "m"};
    assert_plays(&play,
                 "Eat eat need=1 deep_need=2\n"
                 "  Eat pay\n"
                 "Inn inn #1\n"
                 "Car van\n"
                 "Car car #2\n",
                 "make inn, make van, make car, make eat, make pay");
    assert_ptr_equal(stage_find(&play, "eat")->need, stage_find(&play, "inn"));
    assert_ptr_equal(stage_find(&play, "eat")->deep_need[0].need, stage_find(&play, "car"));
}

static void a_need_on_an_ancestor_or_a_sibling_is_fine(void **state)
{
    stage play = {.f = *state, .events = "m"};
    assert_plays(&play,
                 "Gate ada #1\n"
                 "  Eat first need=2\n"
                 "  Eat second #2\n"
                 "    Eat inner need=1\n",
                 "make ada, make second, make inner, make first");
}

static void a_need_on_itself_or_a_descendant_is_a_circle(void **state)
{
    stage play = {.f = *state};
    assert_fails(&play, "Person ada #1 need=1\n", TL_ERR_CIRCLE, "Person 1", "need");
    assert_fails(&play, "Person ada #1 need=2\n  Eat eat\n    Eat pay #2\n", TL_ERR_CIRCLE,
                 "Person 1", "need", "2");
}

/* ---- 2. Each object is made once ---- */

static void create_is_called_again_once_what_it_awaited_is_ready(void **state)
{
    stage play = {.f = *state, .events = "mw"};
    assert_plays(&play,
                 "Eat eat await=1\n"
                 "  Eat pay await=1\n"
                 "Inn inn #1\n",
                 "wait eat, make inn, make eat, make pay");
    assert_ptr_equal(stage_find(&play, "eat")->awaited, stage_find(&play, "inn"));
}

static void look_around(stage *play, tl_call *call, const char *label)
{
    if (strcmp(label, "pay") != 0)
        return;
    tl_object found;
    assert_true(tl_call_parent(call, "Eat", &found));
    assert_ptr_equal(tl_pointer(found), stage_find(play, "eat"));
    assert_false(tl_call_parent(call, "Person", &found));
    assert_false(tl_call_ancestor(call, "Car", &found));
    assert_true(tl_call_ancestor(call, "Person", &found));
    assert_ptr_equal(((actor *)tl_pointer(found))->home, stage_find(play, "house"));
    assert_ptr_equal(tl_call_need(call, "need", "Building"), stage_find(play, "inn"));
    assert_null(tl_call_need(call, "weak_need", NULL));
    assert_true(tl_call_id(call) == 7 && tl_call_node(call)->depth == 2);
    assert_true(tl_call_is_loading(call) && tl_call_is_a(call, "Thing"));
    assert_string_equal(tl_call_class(call)->name, "Eat");
    journal_add(&play->log, "looked");
}

static void create_sees_its_node_its_needs_and_its_ancestors(void **state)
{
    stage play = {.f = *state, .on_make = look_around};
    assert_plays(&play,
                 "Person ada home=1\n"
                 "  Eat eat\n"
                 "    Eat pay #7 need=2 weak_need=9\n"
                 "House house #1\n"
                 "Inn inn #2\n",
                 "looked");
}

static void need_the_link(stage *play, tl_call *call, const char *label)
{
    if (strcmp(label, "eat") == 0)
        journal_add(&play->log, tl_call_need(call, "link", NULL) ? "got it" : "not yet");
}

static void create_can_turn_a_link_into_a_need(void **state)
{
    stage play = {.f = *state, .events = "m", .on_make = need_the_link};
    assert_plays(&play, "Eat eat link=1\nInn inn #1\n", "not yet, make inn, got it, make eat");
}

/* ---- 3. When an entity is ready ---- */

static void an_entity_is_ready_before_its_children_and_links(void **state)
{
    stage play = {.f = *state, .events = "m"};
    assert_plays(&play,
                 "Person ada #1 link=2\n"
                 "  Eat eat need=2\n"
                 "Car car #2 need=1\n",
                 "make ada, make car, make eat");
}

static void a_class_can_be_ready_only_after_its_direct_children(void **state)
{
    stage play = {.f = *state, .events = "m"};
    assert_plays(&play,
                 "Gate ada #1\n"
                 "  Eat part need=2\n"
                 "    Eat detail need=3\n"
                 "Car car #3 need=1\n"
                 "Inn inn #2\n",
                 "make ada, make inn, make part, make car, make detail");
    assert_fails(&play, "Gate ada #1\n  Eat part need=2\nCar car #2 need=1\n", TL_ERR_CIRCLE,
                 "which waits for Eat", "Car 2");
}

/* ---- 4. Attaching ---- */

static void a_held_child_delays_only_its_subtree_and_is_attached_in_saved_order(void **state)
{
    stage play = {.f = *state, .events = "m"};
    const char *sketch = "Person ada\n"
                         "  Eat a\n"
                         "  Eat b need=1 slot=body\n"
                         "  Eat c\n"
                         "  Inn d #1\n";
    assert_plays(&play, sketch, "make ada, make a, make c, make d, make b");
    play.events = "a";
    assert_ok(stage_load(&play, sketch), &play.f->error);
    assert_non_null(strstr(play.log.text, "attach a to ada, attach b to ada.body, "
                                          "attach c to ada, attach d to ada"));
}

static void roots_are_attached_in_saved_order_too(void **state)
{
    stage play = {.f = *state, .events = "a"};
    assert_plays(&play, "Eat a need=2\nEat b #2 need=1\nInn c #1\n",
                 "attach a, attach b, attach c");
}

/* ---- 5. Links ---- */

static void links_may_form_cycles(void **state)
{
    stage play = {.f = *state, .events = "m"};
    assert_plays(&play, "Person ada #1 link=2 weak_link=1\nCar car #2 link=1\n",
                 "make ada, make car");
    actor *ada = stage_find(&play, "ada"), *car = stage_find(&play, "car");
    assert_true(ada->link == car && car->link == ada && ada->weak_link == ada);
}

static void peek_at_link(stage *play, tl_call *call, const char *label)
{
    (void)call;
    if (strcmp(label, "eat") == 0)
        assert_null(stage_find(play, "ada")->link);
}

static void delayed_links_stay_null_while_the_stream_runs(void **state)
{
    stage play = {.f = *state, .events = "m", .options.delay_links = true, .on_make = peek_at_link};
    assert_plays(&play, "Car car #1\nPerson ada link=1\n  Eat eat\n",
                 "make car, make ada, make eat");
    assert_ptr_equal(stage_find(&play, "ada")->link, stage_find(&play, "car"));
}

/* ---- 6. External ids ---- */

static const char *const needs_a_map = "external #1\nEat eat home=1\nCar car\n";

static void an_id_provided_before_the_first_step_holds_nothing_up(void **state)
{
    stage play = {.f = *state, .events = "m"};
    actor map = {0};
    stage_open(&play, needs_a_map);
    tl_loader_provide(play.loader, 1, "House", tl_object_of(&map));
    assert_status(stage_run(&play), TL_OK);
    assert_true(stage_close(&play));
    assert_string_equal(play.log.text, "make eat, make car");
    assert_ptr_equal(stage_find(&play, "eat")->home, &map);
}

static void an_id_provided_later_takes_effect_when_the_stream_has_ended(void **state)
{
    stage play = {.f = *state, .events = "m"};
    stage_open(&play, needs_a_map);
    assert_status(tl_loader_step(play.loader, 0), TL_MORE);
    tl_loader_provide(play.loader, 1, NULL, tl_object_of(&play));
    assert_status(stage_run(&play), TL_OK);
    assert_true(stage_close(&play));
    assert_string_equal(play.log.text, "make car, make eat");
}

static void a_load_says_what_it_waits_for_and_a_declined_id_is_missing(void **state)
{
    stage play = {.f = *state, .events = "mf"};
    stage_open(&play, needs_a_map);
    for (int i = 0; i < 2; i++) {
        uint64_t id = 0;
        assert_status(stage_run(&play), TL_WAITING);
        assert_true(tl_loader_awaited(play.loader, &id, 1) == 1 && id == 1);
    }
    tl_loader_decline(play.loader, 1);
    assert_status(stage_run(&play), TL_ERR_MISSING);
    assert_false(stage_close(&play));
    assert_error(&play.f->error, TL_ERR_MISSING, "Eat", "home");
    assert_string_equal(play.log.text, "make car");
}

static void a_provided_id_is_checked_against_the_class_asked_for(void **state)
{
    stage play = {.f = *state};
    stage_open(&play, needs_a_map);
    tl_loader_provide(play.loader, 1, "Car", tl_object_of(&play));
    assert_status(stage_run(&play), TL_ERR_WRONG_CLASS);
    assert_false(stage_close(&play));
}

static void announce_walls(stage *play, tl_call *call, const char *label)
{
    (void)call;
    if (strcmp(label, "wall") == 0)
        tl_loader_provide(play->loader, 100, NULL, 0);
}

static void a_callback_can_provide_a_milestone_that_the_file_does_not_mark(void **state)
{
    stage play = {.f = *state, .events = "m", .on_make = announce_walls};
    stage_open(&play, "Car shelf await=100\nHouse wall\nCar car\n");
    tl_loader_add_external(play.loader, 100);
    assert_status(stage_run(&play), TL_OK);
    assert_true(stage_close(&play));
    assert_string_equal(play.log.text, "make wall, make car, make shelf");
}

/* ---- 7. Finishing ---- */

static void finish_runs_by_phase_and_then_in_saved_order(void **state)
{
    stage play = {.f = *state, .events = "f"};
    assert_plays(&play,
                 "Car last phase=2147483647\n"
                 "Car held need=1\n"
                 "  House room\n"
                 "Car prompt\n"
                 "Inn inn #1\n"
                 "Inn first phase=-2147483648\n",
                 "finish first, finish room, finish inn, finish held, finish prompt, finish last");
}

static void nothing_is_finished_unless_the_whole_file_is_sound(void **state)
{
    stage play = {.f = *state, .events = "f"};
    stage_open(&play, "Car car\n");
    ((uint8_t *)play.f->file.data)[play.f->file.size - 1] ^= 1;
    assert_status(stage_run(&play), TL_ERR_DAMAGED);
    assert_false(stage_close(&play));
    assert_string_equal(play.log.text, "");

    assert_fails(&play, "Car car\nCar van link=9\n", TL_ERR_MISSING, "link");
    assert_string_equal(play.log.text, "");
}

/* ---- 9. Bad references. Rule 8 is the subject of forests.c. ---- */

static void a_missing_target_is_named_with_its_whole_place(void **state)
{
    stage play = {.f = *state};
    const tl_error *error = &play.f->error;
    assert_fails(&play,
                 "Person ada #812\n"
                 "  Car a\n"
                 "  Car b\n"
                 "  Eat eat need=4\n",
                 TL_ERR_MISSING, "Person 812", "Eat", "need", "entity 4 is missing");
    assert_true(error->node == 4 && error->id == 0 && error->target == 4);
    assert_string_equal(error->class_name, "Eat");
    assert_string_equal(error->field, "need");

    assert_fails(&play, "Car a\nPerson ada #812 link=4\n", TL_ERR_MISSING, "Person 812.link",
                 "entity 4 is missing");
    assert_true(error->node == 2 && error->id == 812 && error->target == 4);
}

static void the_missing_entity_is_blamed_rather_than_those_behind_it(void **state)
{
    stage play = {.f = *state};
    assert_fails(&play, "Eat eat need=1 link=2\nPerson ada #1 need=2\nCar car #2 need=9\n",
                 TL_ERR_MISSING, "Car 2", "entity 9");
}

static void a_duplicate_id_is_found_even_inside_a_held_subtree(void **state)
{
    stage play = {.f = *state};
    assert_fails(&play, "Car car #1\nPerson ada #1\n", TL_ERR_DUPLICATE, "Person 1");
    assert_fails(&play, "Eat eat need=2\n  Car car #1\nPerson ada #1\nInn inn #2\n",
                 TL_ERR_DUPLICATE, "Person 1");
}

static void a_target_must_be_of_the_class_asked_for_or_derived(void **state)
{
    stage play = {.f = *state};
    assert_plays(&play, "Person ada home=1 owner=2\nHouse house #1\nBuilding shed #2\n", "");
    assert_fails(&play, "Person ada #5 home=1\nCar car #1\n", TL_ERR_WRONG_CLASS, "Person 5.home",
                 "Car", "Building");
    assert_fails(&play, "Person ada #5 owner=1\nThing it #1\n", TL_ERR_WRONG_CLASS,
                 "Person 5.owner", "Thing", "Building");
}

static void a_circle_is_named_link_by_link(void **state)
{
    stage play = {.f = *state};
    assert_fails(&play,
                 "Eat bystander #9 need=1\n"
                 "Person ada #1 need=2\n"
                 "Car car #2 home=3\n"
                 "House house #3 need=1\n",
                 TL_ERR_CIRCLE, "Person 1", "Car 2", "House 3", "home");
    assert_true(play.f->error.id != 9);
}

static void a_weak_reference_may_dangle(void **state)
{
    stage play = {.f = *state, .events = "ml"};
    assert_plays(&play, "Person ada weak_link=8 weak_need=9\nCar car\n", "make car, make ada");
    assert_true(!stage_find(&play, "ada")->weak_link && !stage_find(&play, "ada")->weak_need);
}

static void the_lenient_mode_nulls_bad_links(void **state)
{
    stage play = {.f = *state, .events = "l", .options.lenient = true};
    assert_plays(&play, "Person ada link=9\n", "lose link of Person (missing entity)");
    assert_plays(&play, "Person ada owner=1\nCar car #1\n", "lose link of Person (wrong class)");
    assert_null(stage_find(&play, "ada")->owner);
}

static void the_lenient_mode_drops_what_can_never_be_made_and_what_needs_that(void **state)
{
    stage play = {.f = *state, .events = "l", .options.lenient = true};
    assert_plays(&play,
                 "Person ada\n"
                 "  Inn inn need=9\n"
                 "    Thing table #1\n"
                 "  Thing nap weak_need=1\n"
                 "Eat eat need=1\n"
                 "Car car link=1\n",
                 "lose subtree of Inn (missing entity), lose subtree of Eat (missing entity), "
                 "lose link of Car (missing entity)");
    assert_int_equal(play.count, 3);
    assert_plays(&play, "Car car #1\nPerson ada #1\n  Eat eat\nEat ride need=1\n",
                 "lose subtree of Person (duplicate id)");
    assert_ptr_equal(stage_find(&play, "ride")->need, stage_find(&play, "car"));
    assert_plays(&play, "Car car #1 need=1\nPerson ada\n", "lose subtree of Car (circle of needs)");
}

/* ---- 10. Ownership ---- */

static const char *const half_attached = "Person ada\n"
                                         "  Eat a\n"
                                         "  Eat b need=1\n"
                                         "  Eat c link=1\n"
                                         "    Eat d\n"
                                         "  Eat e\n"
                                         "external #1\n";

static void a_cancel_discards_what_is_not_attached_newest_first(void **state)
{
    stage play = {.f = *state, .events = "d"};
    stage_open(&play, half_attached);
    assert_status(stage_run(&play), TL_WAITING);
    tl_loader_cancel(play.loader);
    assert_status(stage_run(&play), TL_ERR_CANCELLED);
    assert_string_equal(play.log.text, "discard e, discard c");
    assert_false(stage_close(&play));
    assert_string_equal(play.log.text, "discard e, discard c");
    assert_null(stage_find(&play, "c")->link);
}

static void closing_an_unfinished_load_cancels_it(void **state)
{
    stage play = {.f = *state, .events = "d"};
    stage_open(&play, half_attached);
    stage_run(&play);
    assert_false(stage_close(&play));
    assert_status(play.f->error.status, TL_ERR_CANCELLED);
    assert_string_equal(play.log.text, "discard e, discard c");
}

static void cancelling_a_complete_load_does_nothing(void **state)
{
    stage play = {.f = *state};
    stage_open(&play, "Car car\n");
    stage_run(&play);
    tl_loader_cancel(play.loader);
    assert_status(stage_run(&play), TL_OK);
    assert_true(stage_close(&play));
}

static void a_create_that_fails_has_nothing_to_discard(void **state)
{
    stage play = {.f = *state, .events = "d"};
    assert_fails(&play, "Eat held need=1\nCar car\nPerson ada #3 fail=1\n", TL_ERR_CALLBACK,
                 "Person 3", "no room on the stage");
    assert_string_equal(play.log.text, "discard car");
}

static void an_object_whose_fields_do_not_fit_is_discarded(void **state)
{
    stage play = {.f = *state, .events = "ad"};
    assert_fails(&play, "Car a_label_of_16_ch #3\n", TL_ERR_RANGE, "Car 3.label");
    assert_string_equal(play.log.text, "discard a_label_of_16_c");
}

static void a_null_loader_is_one_that_ran_out_of_memory(void **state)
{
    rig *f = *state;
    tl_loader_provide(NULL, 1, NULL, 1);
    tl_loader_decline(NULL, 1);
    tl_loader_add_external(NULL, 1);
    tl_loader_cancel(NULL);
    assert_null(tl_loader_header(NULL));
    assert_non_null(tl_loader_stats(NULL));
    assert_true(tl_loader_progress(NULL) == 0 && tl_loader_awaited(NULL, NULL, 0) == 0);
    assert_status(tl_loader_step(NULL, 0), TL_ERR_MEMORY);
    assert_false(tl_loader_close(NULL, &f->error));
    assert_status(f->error.status, TL_ERR_MEMORY);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_subtree_is_held_until_all_its_needs_are_ready),
        TEST(a_need_on_an_ancestor_or_a_sibling_is_fine),
        TEST(a_need_on_itself_or_a_descendant_is_a_circle),
        TEST(create_is_called_again_once_what_it_awaited_is_ready),
        TEST(create_sees_its_node_its_needs_and_its_ancestors),
        TEST(create_can_turn_a_link_into_a_need),
        TEST(an_entity_is_ready_before_its_children_and_links),
        TEST(a_class_can_be_ready_only_after_its_direct_children),
        TEST(a_held_child_delays_only_its_subtree_and_is_attached_in_saved_order),
        TEST(roots_are_attached_in_saved_order_too),
        TEST(links_may_form_cycles),
        TEST(delayed_links_stay_null_while_the_stream_runs),
        TEST(an_id_provided_before_the_first_step_holds_nothing_up),
        TEST(an_id_provided_later_takes_effect_when_the_stream_has_ended),
        TEST(a_load_says_what_it_waits_for_and_a_declined_id_is_missing),
        TEST(a_provided_id_is_checked_against_the_class_asked_for),
        TEST(a_callback_can_provide_a_milestone_that_the_file_does_not_mark),
        TEST(finish_runs_by_phase_and_then_in_saved_order),
        TEST(nothing_is_finished_unless_the_whole_file_is_sound),
        TEST(a_missing_target_is_named_with_its_whole_place),
        TEST(the_missing_entity_is_blamed_rather_than_those_behind_it),
        TEST(a_duplicate_id_is_found_even_inside_a_held_subtree),
        TEST(a_target_must_be_of_the_class_asked_for_or_derived),
        TEST(a_circle_is_named_link_by_link),
        TEST(a_weak_reference_may_dangle),
        TEST(the_lenient_mode_nulls_bad_links),
        TEST(the_lenient_mode_drops_what_can_never_be_made_and_what_needs_that),
        TEST(a_cancel_discards_what_is_not_attached_newest_first),
        TEST(closing_an_unfinished_load_cancels_it),
        TEST(cancelling_a_complete_load_does_nothing),
        TEST(a_create_that_fails_has_nothing_to_discard),
        TEST(an_object_whose_fields_do_not_fit_is_discarded),
        TEST(a_null_loader_is_one_that_ran_out_of_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
