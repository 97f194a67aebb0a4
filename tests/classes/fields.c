/* Every kind of field in a table, and values that do not fit. */
#include "support/rig.h"

#include <float.h>
#include <stdlib.h>

typedef struct Scalars {
    bool flag;
    int8_t i8;
    int16_t i16;
    int32_t i32;
    int64_t i64;
    uint8_t u8;
    uint16_t u16;
    uint32_t u32;
    uint64_t u64;
    float f32;
    double f64;
    char chars[4];
    unsigned char raw[3];
} Scalars;

static const tl_field scalar_fields[] = {
    TL_FIELD(Scalars, flag), TL_FIELD(Scalars, i8),  TL_FIELD(Scalars, i16),
    TL_FIELD(Scalars, i32),  TL_FIELD(Scalars, i64), TL_FIELD(Scalars, u8),
    TL_FIELD(Scalars, u16),  TL_FIELD(Scalars, u32), TL_FIELD(Scalars, u64),
    TL_FIELD(Scalars, f32),  TL_FIELD(Scalars, f64), TL_FIELD(Scalars, chars),
    TL_BYTES(Scalars, raw),
};

static rig *with_scalars(void **state)
{
    ADD(*state, TL_CLASS(Scalars, scalar_fields));
    return *state;
}

static tl_out *put_field(rig *r, const char *class_name, const char *field)
{
    return tl_put_key(rig_node(r, class_name, 0, 0), field);
}

static void scalars_keep_their_extremes(void **state)
{
    rig *r = with_scalars(state);
    static const Scalars extremes[] = {
        {true,
         INT8_MAX,
         INT16_MAX,
         INT32_MAX,
         INT64_MAX,
         UINT8_MAX,
         UINT16_MAX,
         UINT32_MAX,
         UINT64_MAX,
         FLT_MAX,
         DBL_MAX,
         "\xc3\xa9!",
         {0, 0xff, 0x80}},
        {false, INT8_MIN, INT16_MIN, INT32_MIN, INT64_MIN, 0, 0, 0, 0, -0.0F, DBL_MIN, "", {0}},
    };
    assert_saves(r, "Scalars", &extremes[0], &extremes[1]);
    assert_loads(r);
    assert_memory_equal(r->roots[0], &extremes[0], sizeof(Scalars));
    assert_memory_equal(r->roots[1], &extremes[1], sizeof(Scalars));
}

static void a_nan_keeps_its_payload(void **state)
{
    rig *r = with_scalars(state);
    static Scalars nans;
    memcpy(&nans.f32, &(uint32_t){0xffa00001}, sizeof nans.f32);
    memcpy(&nans.f64, &(uint64_t){0x7ff4000000000123}, sizeof nans.f64);
    assert_saves(r, "Scalars", &nans);
    assert_loads(r);
    assert_memory_equal(r->roots[0], &nans, sizeof nans);
}

static void an_integer_just_outside_its_field_is_an_error(void **state)
{
    rig *r = with_scalars(state);
    static const struct {
        const char *field;
        int64_t value;
    } cases[] = {
        {"i8", 128},
        {"i8", -129},
        {"i16", 32768},
        {"i16", -32769},
        {"i32", 2147483648},
        {"i32", -2147483649},
        {"u8", 256},
        {"u8", -1},
        {"u16", 65536},
        {"u32", 4294967296},
        {"u64", -1},
        {"f32", 16777217},
        {"f64", 9007199254740993},
    };
    for (size_t i = 0; i < TL_COUNT(cases); i++) {
        tl_put_int(put_field(r, "Scalars", cases[i].field), cases[i].value);
        assert_load_fails(r, TL_ERR_RANGE, "Scalars", cases[i].field);
        assert_string_equal(r->error.class_name, "Scalars");
        assert_string_equal(r->error.field, cases[i].field);
    }
    tl_put_uint(put_field(r, "Scalars", "i64"), (uint64_t)INT64_MAX + 1);
    assert_load_fails(r, TL_ERR_RANGE, "i64");
}

static void a_double_rounds_into_a_float_unless_it_is_too_large(void **state)
{
    rig *r = with_scalars(state);
    tl_put_f64(put_field(r, "Scalars", "f32"), 0.1);
    assert_loads(r);
    assert_memory_equal(&((Scalars *)r->roots[0])->f32, &(float){0.1F}, sizeof(float));
    tl_put_f64(put_field(r, "Scalars", "f32"), 1e39);
    assert_load_fails(r, TL_ERR_RANGE, "f32");
}

static void a_value_of_another_type_is_an_error(void **state)
{
    rig *r = with_scalars(state);
    for (size_t i = 0; i < TL_COUNT(scalar_fields); i++) {
        tl_out *out = put_field(r, "Scalars", scalar_fields[i].member);
        tl_put_begin_map(out);
        tl_put_end(out);
        assert_load_fails(r, TL_ERR_TYPE, "Scalars", scalar_fields[i].member);
    }
    tl_put_int(put_field(r, "Scalars", "flag"), 1);
    assert_load_fails(r, TL_ERR_TYPE, "flag");
    tl_put_f64(put_field(r, "Scalars", "i32"), 2.0);
    assert_load_fails(r, TL_ERR_TYPE, "i32");
    tl_put_link(put_field(r, "Scalars", "u64"), 0);
    assert_load_fails(r, TL_ERR_TYPE, "u64");
}

static void text_and_bytes_are_never_cut(void **state)
{
    rig *r = with_scalars(state);
    tl_put_string(put_field(r, "Scalars", "chars"), "four");
    assert_load_fails(r, TL_ERR_RANGE, "chars");
    tl_put_text(put_field(r, "Scalars", "chars"), "a\0b", 3);
    assert_load_fails(r, TL_ERR_RANGE, "chars");
    tl_put_bytes(put_field(r, "Scalars", "raw"), "four", 4);
    assert_load_fails(r, TL_ERR_RANGE, "raw");
}

static void chars_that_could_not_be_loaded_are_not_saved(void **state)
{
    rig *r = with_scalars(state);
    Scalars bad = {0};
    memcpy(bad.chars, "full", 4);
    assert_false(SAVE(r, "Scalars", &bad));
    assert_string_equal(r->error.field, "chars");
}

typedef struct Note {
    char *text;
} Note;

static void a_string_is_a_copy_from_the_allocator_or_null(void **state)
{
    rig *r = *state;
    static const tl_field fields[] = {TL_FIELD(Note, text, .name = "words")};
    ADD(r, TL_CLASS(Note, fields));
    assert_saves(r, "Note", &(Note){"hello"}, &(Note){""}, &(Note){NULL});
    r->defaults = &(Note){"default"};
    assert_loads(r);
    assert_null(((Note *)r->roots[2])->text);
    for (size_t i = 0; i < 2; i++) {
        char *text = ((Note *)r->roots[i])->text;
        assert_string_equal(text, i == 0 ? "hello" : "");
        r->counter.allocator.release(r->counter.allocator.user, text, strlen(text) + 1);
    }
    assert_non_null(strstr(rig_outline(r, true), "Note(words:text)"));
}

typedef struct Arrays {
    int16_t shorts[3];
    double doubles[2];
    bool flags[2];
    char words[2][4];
} Arrays;

static const tl_field array_fields[] = {TL_ARRAY(Arrays, shorts), TL_ARRAY(Arrays, doubles),
                                        TL_ARRAY(Arrays, flags), TL_ARRAY(Arrays, words)};

static void arrays_of_numbers_are_packed_and_others_are_lists(void **state)
{
    rig *r = *state;
    ADD(r, TL_CLASS(Arrays, array_fields));
    static const Arrays arrays = {{-1, 2, INT16_MIN}, {0.5, -1e300}, {false, true}, {"ab", "cde"}};
    assert_saves(r, "Arrays", &arrays);
    assert_string_equal(rig_outline(r, true),
                        "Arrays(shorts:packed doubles:packed flags:list words:list)");
    assert_loads(r);
    assert_memory_equal(r->roots[0], &arrays, sizeof arrays);
}

static void an_array_converts_its_numbers_and_checks_each(void **state)
{
    rig *r = *state;
    ADD(r, TL_CLASS(Arrays, array_fields));
    tl_put_packed(put_field(r, "Arrays", "shorts"), TL_I64, (int64_t[]){-7, 8, 9}, 3);
    assert_loads(r);
    assert_memory_equal(r->roots[0], ((int16_t[]){-7, 8, 9}), 6);
    tl_put_packed(put_field(r, "Arrays", "shorts"), TL_U16, (uint16_t[]){1, 40000}, 2);
    assert_load_fails(r, TL_ERR_RANGE, "shorts");

    tl_out *out = put_field(r, "Arrays", "flags");
    tl_put_begin_list(out);
    for (int i = 0; i < 3; i++)
        tl_put_bool(out, true);
    tl_put_end(out);
    assert_load_fails(r, TL_ERR_RANGE, "flags");
}

typedef struct Moods {
    int8_t small;
    uint8_t high;
    int64_t large;
} Moods;

static const tl_enum_value moods[] = {
    {.name = "sad", .value = -1}, {.name = "calm", .value = 0}, {.name = "wild", .value = 200}};
static const tl_field mood_fields[] = {TL_ENUM(Moods, small, moods), TL_ENUM(Moods, high, moods),
                                       TL_ENUM(Moods, large, moods)};

static void enums_of_any_size_and_sign_are_saved_by_name(void **state)
{
    rig *r = *state;
    static const tl_field fields[] = {
        {"small", TL_KIND_ENUM, offsetof(Moods, small), 1, .values = moods, .value_count = 2},
        {"high", TL_KIND_ENUM, offsetof(Moods, high), 1, .values = moods + 1, .value_count = 2},
        TL_ENUM(Moods, large, moods)};
    ADD(r, TL_CLASS(Moods, fields));
    static const Moods saved = {-1, 200, -1};
    assert_saves(r, "Moods", &saved);
    assert_string_equal(rig_outline(r, true), "Moods(small:name high:name large:name)");
    assert_loads(r);
    assert_memory_equal(r->roots[0], &saved, sizeof saved);
}

static void an_enum_refuses_an_unknown_name_and_a_number_that_does_not_fit(void **state)
{
    rig *r = *state;
    ADD(r, TL_CLASS(Moods, mood_fields));
    tl_put_uint(put_field(r, "Moods", "small"), 256);
    assert_load_fails(r, TL_ERR_RANGE, "small", "256");
    tl_put_name(put_field(r, "Moods", "large"), "bored");
    assert_load_fails(r, TL_ERR_UNKNOWN, "large", "bored");
    tl_put_string(put_field(r, "Moods", "large"), "wild"); /* As a file from JSON has it. */
    assert_loads(r);
    assert_int_equal(((Moods *)r->roots[0])->large, 200);
}

typedef struct Stop {
    int minutes;
    struct Route *change;
} Stop;

typedef struct Leg {
    Stop stops[2];
} Leg;

typedef struct Route {
    Stop depot;
    Leg leg;
    struct Route *links[3];
    struct Route *needs[2];
} Route;

static const tl_field stop_fields[] = {TL_FIELD(Stop, minutes, .was = "time"),
                                       TL_LINK(Stop, change, "Route")};
static const tl_field leg_fields[] = {TL_STRUCTS(Leg, stops, stop_fields)};
static const tl_field route_fields[] = {
    TL_STRUCT(Route, depot, stop_fields), TL_STRUCT(Route, leg, leg_fields),
    TL_LINKS(Route, links, "Route"), TL_NEEDS(Route, needs, "Route")};

static void references_work_in_nested_structs_and_arrays(void **state)
{
    rig *r = *state;
    ADD(r, TL_CLASS(Route, route_fields));
    Route b = {.depot.minutes = 9};
    Route a = {{1, &b}, {{{2, &a}, {3, &b}}}, {&b, NULL, &a}, {NULL, &b}};
    assert_saves(r, "Route", &a, &b);
    assert_loads(r);
    const Route *first = r->roots[0];
    const Route *second = r->roots[1];
    assert_true(first->depot.change == second && second->depot.minutes == 9);
    assert_true(first->leg.stops[0].change == first && first->leg.stops[1].change == second);
    assert_int_equal(first->leg.stops[1].minutes, 3);
    assert_true(first->links[0] == second && !first->links[1] && first->links[2] == first);
    assert_true(!first->needs[0] && first->needs[1] == second);
    assert_ptr_equal(r->made[0], second);
}

static void put_depot(rig *r, const char *member)
{
    tl_out *out = put_field(r, "Route", "depot");
    tl_put_begin_struct(out);
    tl_put_int(tl_put_key(out, member), 4);
    tl_put_end(out);
}

static void struct_members_match_by_name_as_fields_do(void **state)
{
    rig *r = *state;
    ADD(r, TL_CLASS(Route, route_fields));
    put_depot(r, "time");
    assert_loads(r);
    assert_int_equal(((Route *)r->roots[0])->depot.minutes, 4);
    put_depot(r, "platform");
    assert_load_fails(r, TL_ERR_UNKNOWN, "Route", "depot", "platform");
    r->load.unknown_fields = TL_UNKNOWN_SKIP;
    assert_loads(r);
}

typedef struct Unit {
    uint32_t id;
    uint32_t short_id;
    uint64_t long_id;
} Unit;

static const tl_field unit_fields[] = {
    TL_ID(Unit, id), TL_LINK(Unit, short_id, "Unit", .as = TL_AS_ID, .null_value = UINT32_MAX),
    TL_NEED(Unit, long_id, "Unit", .as = TL_AS_ID)};

static void plain_ids_stay_as_they_are_with_the_engines_null(void **state)
{
    rig *r = *state;
    ADD(r, TL_CLASS(Unit, unit_fields));
    r->save.automatic_ids = false;
    Unit a = {4000000000, 7, 7};
    Unit b = {7, UINT32_MAX, 0};
    assert_saves(r, "Unit", &a, &b);
    assert_string_equal(rig_outline(r, false), "Unit#4000000000 Unit#7");
    assert_loads(r);
    assert_memory_equal(r->roots[0], &a, sizeof a);
    assert_memory_equal(r->roots[1], &b, sizeof b);
}

static void an_id_too_large_for_its_field_is_an_error(void **state)
{
    rig *r = *state;
    ADD(r, TL_CLASS(Unit, unit_fields));
    rig_node(r, "Unit", 0, 1ULL << 32);
    assert_load_fails(r, TL_ERR_RANGE, "Unit", "4294967296");

    rig_new_release(r);
    ADD(r, .name = "Unit", .size = sizeof(Unit), .fields = &unit_fields[1], .field_count = 1);
    tl_put_link(put_field(r, "Unit", "short_id"), 1ULL << 32);
    rig_node(r, "Unit", 0, 1ULL << 32);
    assert_load_fails(r, TL_ERR_RANGE, "short_id");
}

/* Objects are handles: `first_handle` plus an index into rig.made. */
typedef struct Handles {
    uint32_t narrow;
    uint64_t wide;
} Handles;

static tl_object first_handle;

static tl_object handle_create(tl_call *call, void *user)
{
    rig_create(call, user);
    return first_handle + ((rig *)user)->made_count - 1;
}

static void *handle_locate(tl_call *call, void *user, tl_object handle)
{
    (void)call;
    return ((rig *)user)->made[handle - first_handle];
}

static void write_handles(rig *r)
{
    static const tl_field fields[] = {
        TL_LINK(Handles, narrow, "Handles", .as = TL_AS_HANDLE, .null_value = UINT32_MAX),
        TL_NEED(Handles, wide, "Handles", .as = TL_AS_HANDLE, .null_value = UINT64_MAX)};
    ADD(r, TL_CLASS(Handles, fields), .create = handle_create, .locate = handle_locate);
    tl_out *out = rig_node(r, "Handles", 0, 10);
    tl_put_link(tl_put_key(out, "narrow"), 20);
    tl_put_need(tl_put_key(out, "wide"), 0);
    out = rig_node(r, "Handles", 0, 20);
    tl_put_link(tl_put_key(out, "narrow"), 10);
    tl_put_need(tl_put_key(out, "wide"), 10);
}

static void handle_zero_is_a_handle_like_any_other(void **state)
{
    rig *r = *state;
    first_handle = 0;
    write_handles(r);
    for (int round = 0; round < 2; round++) {
        assert_loads(r);
        const Handles *a = r->made[0];
        const Handles *b = r->made[1];
        assert_true(a->narrow == 1 && a->wide == UINT64_MAX && b->narrow == 0 && b->wide == 0);
        tl_saver *saver = rig_saver(r);
        tl_saver_add_handle(saver, "Handles", 0);
        tl_saver_add_handle(saver, "Handles", 1);
        assert_ok(tl_saver_commit(saver, &r->error), &r->error);
    }
}

static void a_handle_too_large_for_its_field_is_an_error(void **state)
{
    rig *r = *state;
    first_handle = 1ULL << 40;
    write_handles(r);
    assert_load_fails(r, TL_ERR_RANGE, "Handles", "narrow");
}

static void note_link(tl_call *call, void *data, tl_object owner, uint64_t cookie, tl_object target)
{
    const Route *from = tl_pointer(owner);
    const Route *to = tl_pointer(target);
    rig_log(tl_call_user(call), "%s:%d[%d]=%d", (const char *)data, from->depot.minutes,
            (int)cookie, to->depot.minutes);
}

static void on_link_takes_the_place_of_writing_the_field(void **state)
{
    rig *r = *state;
    static const tl_field fields[] = {
        TL_STRUCT(Route, depot, stop_fields),
        TL_LINKS(Route, links, "Route", .on_link = note_link, .data = "data", .cookie = 10)};
    ADD(r, TL_CLASS(Route, fields));
    Route b = {.depot.minutes = 2};
    Route a = {.depot.minutes = 1, .links = {&b, NULL, &b}};
    assert_saves(r, "Route", &a, &b);
    r->defaults = &a;
    assert_loads(r);
    assert_int_equal(strlen(r->log), strlen("data:1[10]=2 data:1[12]=2 "));
    assert_true(strstr(r->log, "data:1[10]=2") && strstr(r->log, "data:1[12]=2"));
    assert_null(((Route *)r->roots[0])->links[0]);
}

static void of_a_repeated_member_the_one_that_is_read_is_waited_for(void **state)
{
    rig *r = *state;
    static const tl_field members[] = {TL_FIELD(Stop, minutes), TL_NEED(Stop, change, "Route")};
    static const tl_field fields[] = {TL_STRUCT(Route, depot, members)};
    ADD(r, TL_CLASS(Route, fields));
    r->load.unknown_fields = TL_UNKNOWN_SKIP;
    tl_out *out = put_field(r, "Route", "depot");
    tl_put_begin_struct(out);
    tl_put_need(tl_put_key(out, "change"), 2);
    tl_put_int(tl_put_key(out, "minutes"), 5);
    tl_put_need(tl_put_key(out, "change"), 0);
    tl_put_end(out);
    rig_node(r, "Route", 0, 2);
    assert_loads(r);
    assert_ptr_equal(((Route *)r->roots[0])->depot.change, r->roots[1]);
}

static void a_need_in_a_renamed_struct_member_is_waited_for(void **state)
{
    rig *r = *state;
    static const tl_field members[] = {TL_NEED(Stop, change, "Route", .was = "transfer")};
    static const tl_field fields[] = {TL_STRUCT(Route, depot, members)};
    ADD(r, TL_CLASS(Route, fields));
    tl_out *out = put_field(r, "Route", "depot");
    tl_put_begin_struct(out);
    tl_put_link(tl_put_key(out, "transfer"), 2);
    tl_put_end(out);
    rig_node(r, "Route", 0, 2);
    assert_loads(r);
    assert_ptr_equal(r->made[0], r->roots[1]);
    assert_ptr_equal(((Route *)r->roots[0])->depot.change, r->roots[1]);
}

static tl_object create_handle_zero(tl_call *call, void *user)
{
    (void)call, (void)user;
    return 0;
}

static void a_table_of_a_handle_needs_locate(void **state)
{
    rig *r = *state;
    ADD(r, TL_CLASS(Scalars, scalar_fields), .create = create_handle_zero);
    tl_put_int(put_field(r, "Scalars", "i8"), 1);
    assert_load_fails(r, TL_ERR_CALLBACK, "Scalars", "locate");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(scalars_keep_their_extremes),
        RIG_TEST(a_nan_keeps_its_payload),
        RIG_TEST(an_integer_just_outside_its_field_is_an_error),
        RIG_TEST(a_double_rounds_into_a_float_unless_it_is_too_large),
        RIG_TEST(a_value_of_another_type_is_an_error),
        RIG_TEST(text_and_bytes_are_never_cut),
        RIG_TEST(chars_that_could_not_be_loaded_are_not_saved),
        RIG_TEST(a_string_is_a_copy_from_the_allocator_or_null),
        RIG_TEST(arrays_of_numbers_are_packed_and_others_are_lists),
        RIG_TEST(an_array_converts_its_numbers_and_checks_each),
        RIG_TEST(enums_of_any_size_and_sign_are_saved_by_name),
        RIG_TEST(an_enum_refuses_an_unknown_name_and_a_number_that_does_not_fit),
        RIG_TEST(references_work_in_nested_structs_and_arrays),
        RIG_TEST(struct_members_match_by_name_as_fields_do),
        RIG_TEST(plain_ids_stay_as_they_are_with_the_engines_null),
        RIG_TEST(an_id_too_large_for_its_field_is_an_error),
        RIG_TEST(handle_zero_is_a_handle_like_any_other),
        RIG_TEST(a_handle_too_large_for_its_field_is_an_error),
        RIG_TEST(on_link_takes_the_place_of_writing_the_field),
        RIG_TEST(of_a_repeated_member_the_one_that_is_read_is_waited_for),
        RIG_TEST(a_need_in_a_renamed_struct_member_is_waited_for),
        RIG_TEST(a_table_of_a_handle_needs_locate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
