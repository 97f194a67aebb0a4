/* The registry: what it copies, what it finds, and the mistakes that it reports. */
#include "classes/node.h"

#include <stdio.h>

typedef struct Pair {
    int32_t a, b;
    void *other;
} Pair;

static const tl_field pair_fields[] = {TL_FIELD(Pair, a), TL_FIELD(Pair, b)};

static void classes_are_numbered_and_found_by_any_of_their_names(void **state)
{
    rig *r = *state;
    assert_int_equal(ADD(r, .name = "Child", .base = "Pair"), 1);
    assert_int_equal(ADD(r, TL_CLASS(Pair, pair_fields), .was = "Two|Couple"), 2);
    assert_ok(tl_registry_check(r->classes, &r->error), &r->error);
    assert_int_equal(tl_registry_find(r->classes, "Child"), 1);
    assert_int_equal(tl_registry_find(r->classes, "Two"), 2);
    assert_int_equal(tl_registry_find(r->classes, "Couple"), 2);
    assert_int_equal(tl_registry_find(r->classes, "Two|Couple"), 0);
    assert_string_equal(tl_registry_class(r->classes, 2)->name, "Pair");
    assert_null(tl_registry_class(r->classes, 0));
    assert_null(tl_registry_class(r->classes, 3));
}

typedef struct Outer {
    Pair pair;
    int mood;
} Outer;

static void a_description_is_copied_to_its_last_string(void **state)
{
    rig *r = *state;
    struct {
        char text[5][8];
        tl_enum_value values[1];
        tl_field inner[1], outer[2];
    } d = {.text = {"Outer", "a", "pair", "mood", "glad"}};
    d.values[0] = (tl_enum_value){.name = d.text[4], .value = 3};
    d.inner[0] = (tl_field)TL_FIELD(Pair, a, .name = d.text[1]);
    d.outer[0] = (tl_field)TL_STRUCT(Outer, pair, d.inner, .name = d.text[2]);
    d.outer[1] = (tl_field)TL_ENUM(Outer, mood, d.values, .name = d.text[3]);
    ADD(r, CLASS_AS(d.text[0], Outer, d.outer));
    memset(&d, 0xee, sizeof d);

    assert_saves(r, "Outer", &(Outer){{.a = 5}, 3});
    assert_string_equal(rig_outline(r, true), "Outer(pair:struct mood:name)");
    assert_loads(r);
    assert_true(((Outer *)r->roots[0])->pair.a == 5 && ((Outer *)r->roots[0])->mood == 3);
}

static void a_name_can_mean_only_one_class(void **state)
{
    rig *r = *state;
    ADD(r, .name = "Twin");
    ADD(r, .name = "Twin");
    assert_mistake(r, "Twin");
    ADD(r, .name = "Old");
    ADD(r, .name = "New", .was = "Older|Old");
    assert_mistake(r, "Old");
    ADD(r, .name = NULL);
    assert_mistake(r, "name");
}

static void a_name_can_mean_only_one_field(void **state)
{
    rig *r = *state;
    static const tl_field twice[] = {TL_FIELD(Pair, a), TL_FIELD(Pair, b, .name = "a")};
    ADD(r, TL_CLASS(Pair, twice));
    assert_mistake(r, "Pair", "a");
    ADD(r, TL_CLASS(Pair, pair_fields));
    ADD(r, CLASS_AS("Derived", Pair, pair_fields), .base = "Pair");
    assert_mistake(r, "Derived", "a");
}

static void every_name_that_a_class_mentions_must_exist(void **state)
{
    rig *r = *state;
    ADD(r, .name = "Orphan", .base = "Ghost");
    assert_mistake(r, "Orphan", "Ghost");
    ADD(r, .name = "Orphan", .bases = &(tl_base){"Ghost", 8}, .base_count = 1);
    assert_mistake(r, "Orphan", "Ghost");
    ADD(r, .name = "Parent", .child_class = "Ghost");
    assert_mistake(r, "Parent", "Ghost");
    static const tl_field link[] = {TL_LINK(Pair, other, "Ghost")};
    ADD(r, TL_CLASS(Pair, link));
    assert_mistake(r, "Pair", "other", "Ghost");
    static const tl_field entry[] = {TL_CATALOG(Pair, other, "ghosts")};
    ADD(r, TL_CLASS(Pair, entry));
    assert_mistake(r, "Pair", "other", "ghosts");
}

static void bases_cannot_form_a_circle(void **state)
{
    rig *r = *state;
    ADD(r, .name = "Hen", .base = "Egg");
    ADD(r, .name = "Egg", .base = "Hen");
    assert_mistake(r, "Hen");
    ADD(r, .name = "Self", .base = "Self");
    assert_mistake(r, "Self");
}

static void a_field_must_make_sense_and_lie_inside_its_struct(void **state)
{
    rig *r = *state;
    static const tl_field bad[] = {
        {"bad", .kind = TL_KIND_INT, .size = 3},
        {"bad", .kind = TL_KIND_FLOAT, .size = 2},
        {"bad", .kind = TL_KIND_BOOL, .size = 3},
        {"bad", .kind = TL_KIND_CHARS, .size = 0},
        {"bad", .kind = TL_KIND_STRING, .size = 1},
        {"bad", .kind = TL_KIND_ID, .size = 2},
        {"bad", .kind = TL_KIND_LINK, .size = 2},
        {"bad", .kind = TL_KIND_LINK, .size = 2, .as = TL_AS_HANDLE},
        {"bad", .kind = TL_KIND_ENUM, .size = 4},
        {"bad", .kind = (tl_kind)99, .size = 4},
        {"bad", .size = 4},
        {"bad", .kind = TL_KIND_INT, .size = 4, .offset = sizeof(Pair) - 3},
        {"bad", .kind = TL_KIND_INT, .size = 4, .count = sizeof(Pair)},
        {"bad", .kind = TL_KIND_STRUCT, .size = 4, .fields = pair_fields, .field_count = 2},
    };
    for (size_t i = 0; i < TL_COUNT(bad); i++) {
        ADD(r, .name = "Pair", .size = sizeof(Pair), .fields = &bad[i], .field_count = 1);
        if (tl_registry_check(r->classes, NULL))
            fail_msg("field %zu was accepted", i);
        assert_mistake(r, "Pair");
    }
}

static void a_struct_cannot_contain_itself(void **state)
{
    rig *r = *state;
    static const tl_field endless[] = {
        {"again", .kind = TL_KIND_STRUCT, .size = 4, .fields = endless, .field_count = 1}};
    ADD(r, TL_CLASS(Pair, endless));
    assert_false(tl_registry_check(r->classes, &r->error));
    assert_error(&r->error, r->error.status, "Pair");
}

static void a_mistake_fails_every_save_and_load(void **state)
{
    rig *r = *state;
    ADD(r, TL_CLASS(Pair, pair_fields));
    ADD(r, .name = "Orphan", .base = "Ghost");
    assert_save_fails(r, SAVE(r, "Pair", &(Pair){0}), TL_ERR_USAGE, "Ghost");
    rig_node(r, "Pair", 0, 0);
    assert_load_fails(r, TL_ERR_USAGE, "Ghost");
    assert_int_equal(r->made_count, 0);
}

static void a_class_can_be_added_after_the_registry_was_used(void **state)
{
    rig *r = *state;
    rig_add(r, node_class());
    assert_saves(r, "Node", &(Node){.name = "a"});
    ADD(r, .name = "Late", .size = sizeof(Node), .base = "Node");
    Node late = {"b", .link = &late, .class_name = "Late"};
    assert_saves(r, "Node", &late);
    assert_loads(r);
    assert_ptr_equal(node_named(r, "b")->link, r->roots[0]);
}

static void a_class_that_is_not_there_cannot_be_saved(void **state)
{
    rig *r = *state;
    rig_add(r, node_class());
    assert_false(SAVE(r, "Ghost", &(Node){.id = 0}));
    assert_error(&r->error, r->error.status, "Ghost");
    assert_false(SAVE(r, "Node", &(Node){.class_name = "Ghost"}));
    assert_error(&r->error, r->error.status, "Ghost");
}

static void a_class_without_create_cannot_be_loaded(void **state)
{
    rig *r = *state;
    tl_registry_add(r->classes, &(tl_class){.name = "Abstract"});
    rig_node(r, "Abstract", 0, 0);
    assert_false(rig_load(r));
    assert_error(&r->error, r->error.status, "Abstract", "create");
}

static void a_null_registry_acts_as_one_that_ran_out_of_memory(void **state)
{
    rig *r = *state;
    assert_int_equal(tl_registry_add(NULL, &(tl_class){.name = "A"}), 0);
    assert_int_equal(tl_registry_find(NULL, "A"), 0);
    assert_false(tl_registry_check(NULL, &r->error));
    assert_status(r->error.status, TL_ERR_MEMORY);
    tl_registry_destroy(NULL);

    rig_node(r, "A", 0, 0);
    rig_end_file(r);
    tl_source source = {.data = r->file.data, .size = r->file.size};
    tl_loader *loader = tl_loader_open_source(&source, NULL, NULL, NULL);
    assert_status(rig_run(loader), TL_ERR_MEMORY);
    assert_false(tl_loader_close(loader, NULL));
}

static void verifying_runs_no_callback_of_the_registry(void **state)
{
    rig *r = *state;
    ADD(r, TL_CLASS(Pair, pair_fields));
    assert_saves(r, "Pair", &(Pair){0});
    r->load.verify_only = true;
    assert_loads(r);
    assert_int_equal(r->made_count + r->root_count, 0);
}

static void a_field_with_an_option_of_a_later_release_is_refused(void **state)
{
    rig *r = *state;
    static const tl_field later[] = {TL_FIELD(Pair, a, .reserved = {1})};
    ADD(r, TL_CLASS(Pair, later));
    assert_mistake(r, "Pair.a", "later release");
}

static void an_id_a_base_and_an_enum_must_be_unambiguous(void **state)
{
    rig *r = *state;
    static const tl_field ids[] = {TL_ID(Pair, a), TL_ID(Pair, b)};
    ADD(r, TL_CLASS(Pair, ids));
    assert_mistake(r, "Pair", "second id");
    ADD(r, TL_CLASS(Pair, pair_fields));
    ADD(r, .name = "Small", .size = 4, .base = "Pair");
    assert_mistake(r, "Small", "too small");
    static const tl_enum_value twins[] = {{.name = "x", .value = 1}, {.name = "x", .value = 2}};
    static const tl_field moody[] = {TL_ENUM(Outer, mood, twins)};
    ADD(r, TL_CLASS(Outer, moody));
    assert_mistake(r, "Outer", "mood");
    static const tl_enum_value edges[] = {{.name = "too low", .value = -129},
                                          {.name = "low", .value = -128},
                                          {.name = "high", .value = 255},
                                          {.name = "too high", .value = 256}};
    for (size_t first = 0; first < 3; first++) {
        tl_field byte = {"mood", .kind = TL_KIND_ENUM, .size = 1, .values = &edges[first],
                         .value_count = 2};
        ADD(r, .name = "Outer", .fields = &byte, .field_count = 1);
        if (first == 1)
            assert_true(tl_registry_check(r->classes, NULL));
        else
            assert_mistake(r, "Outer.mood", "does not fit");
        rig_new_release(r);
    }
    ADD(r, .name = "Pair", .field_count = 2);
    assert_mistake(r, "Pair", "count");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(classes_are_numbered_and_found_by_any_of_their_names),
        RIG_TEST(a_description_is_copied_to_its_last_string),
        RIG_TEST(a_name_can_mean_only_one_class),
        RIG_TEST(a_name_can_mean_only_one_field),
        RIG_TEST(every_name_that_a_class_mentions_must_exist),
        RIG_TEST(bases_cannot_form_a_circle),
        RIG_TEST(a_field_must_make_sense_and_lie_inside_its_struct),
        RIG_TEST(a_struct_cannot_contain_itself),
        RIG_TEST(a_mistake_fails_every_save_and_load),
        RIG_TEST(a_class_can_be_added_after_the_registry_was_used),
        RIG_TEST(a_class_that_is_not_there_cannot_be_saved),
        RIG_TEST(a_class_without_create_cannot_be_loaded),
        RIG_TEST(a_null_registry_acts_as_one_that_ran_out_of_memory),
        RIG_TEST(verifying_runs_no_callback_of_the_registry),
        RIG_TEST(a_field_with_an_option_of_a_later_release_is_refused),
        RIG_TEST(an_id_a_base_and_an_enum_must_be_unambiguous),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
