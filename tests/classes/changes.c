/* What each change to a class does to old saves, as docs/changing-classes.md lists them. */
#include "classes/node.h"

typedef struct Old {
    int16_t a, b;
    float f;
    int kind;
    int16_t list[2];
} Old;

typedef struct New {
    int64_t a, b, c;
    int8_t tiny;
    double d;
    char text[8];
    int kind;
    int32_t longer[3];
    int16_t shorter[1];
} New;

static const tl_enum_value old_kinds[] = {{.name = "cat", .value = 0}, {.name = "dog", .value = 1}};

/* Saves {a = 300, b = 2, f = 0.5, kind = dog, list = {7, 8}} as a "Thing" of version 1, with only
 * the fields whose letters are in `wanted`. The rig is left with no classes. */
static rig *old_save(void **state, const char *wanted)
{
    static const tl_field all[] = {TL_FIELD(Old, a), TL_FIELD(Old, b), TL_FIELD(Old, f),
                                   TL_ENUM(Old, kind, old_kinds), TL_ARRAY(Old, list)};
    rig *r = *state;
    tl_field fields[TL_COUNT(all)];
    size_t count = 0;
    for (size_t i = 0; i < TL_COUNT(all); i++)
        if (strchr(wanted, all[i].member[0]))
            fields[count++] = all[i];
    rig_new_release(r);
    ADD(r, .name = "Thing", .version = 1, .fields = fields, .field_count = count);
    assert_saves(r, "Thing", &(Old){300, 2, 0.5F, 1, {7, 8}});
    rig_new_release(r);
    return r;
}

#define THING(...) CLASS_AS("Thing", New, ((const tl_field[]){__VA_ARGS__}))

static const New *loaded(rig *r)
{
    assert_loads(r);
    assert_int_equal(r->root_count, 1);
    return r->roots[0];
}

static void an_added_field_keeps_its_default(void **state)
{
    rig *r = old_save(state, "a");
    ADD(r, THING(TL_FIELD(New, a), TL_FIELD(New, c)), .version = 1);
    r->defaults = &(New){.c = 42};
    const New *thing = loaded(r);
    assert_true(thing->a == 300 && thing->c == 42);
}

static void a_removed_field_is_refused_until_it_is_retired(void **state)
{
    rig *r = old_save(state, "abf");
    ADD(r, THING(TL_FIELD(New, a)), .version = 1, .retired = "f");
    assert_load_fails(r, TL_ERR_UNKNOWN, "Thing", "b");
    assert_string_equal(r->error.field, "b");
    rig_new_release(r);
    ADD(r, THING(TL_FIELD(New, a)), .version = 1, .retired = "f|b");
    assert_int_equal(loaded(r)->a, 300);
}

static void reordered_fields_match_by_name(void **state)
{
    rig *r = old_save(state, "ab");
    ADD(r, THING(TL_FIELD(New, b), TL_FIELD(New, a)), .version = 1);
    const New *thing = loaded(r);
    assert_true(thing->a == 300 && thing->b == 2);
}

static void a_renamed_field_is_found_by_any_earlier_name(void **state)
{
    rig *r = old_save(state, "a");
    ADD(r, THING(TL_FIELD(New, c, .was = "aa|a|z")), .version = 1);
    assert_int_equal(loaded(r)->c, 300);
}

static void a_reused_name_belongs_to_the_field_that_has_it_now(void **state)
{
    rig *r = old_save(state, "a");
    ADD(r, THING(TL_FIELD(New, c, .was = "a"), TL_FIELD(New, a)), .version = 1);
    const New *thing = loaded(r);
    assert_true(thing->a == 300 && thing->c == 0);
}

static void a_widened_number_keeps_its_value(void **state)
{
    rig *r = old_save(state, "af");
    ADD(r, THING(TL_FIELD(New, a), TL_FIELD(New, d, .name = "f")), .version = 1);
    const New *thing = loaded(r);
    assert_true(thing->a == 300 && thing->d == 0.5);
}

static void a_narrowed_number_loads_if_it_fits(void **state)
{
    rig *r = old_save(state, "b");
    ADD(r, THING(TL_FIELD(New, tiny, .was = "b")), .version = 1);
    assert_int_equal(loaded(r)->tiny, 2);
    old_save(state, "a");
    ADD(r, THING(TL_FIELD(New, tiny, .was = "a")), .version = 1);
    assert_load_fails(r, TL_ERR_RANGE, "Thing", "300");
}

static void an_integer_can_become_a_float(void **state)
{
    rig *r = old_save(state, "a");
    ADD(r, THING(TL_FIELD(New, d, .name = "a")), .version = 1);
    assert_true(loaded(r)->d == 300);
}

static void a_field_can_change_between_text_and_bytes(void **state)
{
    typedef struct Sign {
        char words[8];
        char *pointer;
    } Sign;
    static const tl_field text[] = {TL_FIELD(Sign, words)};
    static const tl_field bytes[] = {TL_BYTES(Sign, words)};
    static const tl_field string[] = {TL_FIELD(Sign, pointer, .name = "words")};
    rig *r = *state;
    ADD(r, TL_CLASS(Sign, text));
    assert_saves(r, "Sign", &(Sign){.words = "in\0ner"});
    rig_new_release(r);
    ADD(r, TL_CLASS(Sign, bytes));
    assert_loads(r);
    assert_memory_equal(r->roots[0], "in\0\0\0\0\0", 8);
    assert_saves(r, "Sign", &(Sign){.words = "in\0ner"});
    rig_new_release(r);
    ADD(r, TL_CLASS(Sign, text));
    assert_loads(r);
    assert_memory_equal(r->roots[0], "in\0ner\0", 8);
    rig_new_release(r);
    ADD(r, TL_CLASS(Sign, string));
    assert_load_fails(r, TL_ERR_RANGE, "Sign", "words", "NUL");
}

static void an_integer_can_become_an_enum_and_then_flags(void **state)
{
    typedef struct Mood {
        uint8_t bits;
    } Mood;
    static const tl_enum_value moods[] = {{"wet", 1, NULL}, {"cold", 2, NULL}};
    static const tl_field releases[][1] = {
        {TL_FIELD(Mood, bits)}, {TL_ENUM(Mood, bits, moods)}, {TL_FLAGS(Mood, bits, moods)}};
    rig *r = *state;
    for (size_t i = 0; i < TL_COUNT(releases); i++) {
        rig_new_release(r);
        ADD(r, TL_CLASS(Mood, releases[i]));
        if (i > 0) {
            assert_loads(r);
            assert_int_equal(((Mood *)r->roots[0])->bits, 2);
            assert_int_equal(((Mood *)r->roots[1])->bits, 200);
        }
        assert_saves(r, "Mood", &(Mood){2}, &(Mood){200});
    }
}

static void any_other_change_of_type_is_refused(void **state)
{
    rig *r = old_save(state, "a");
    ADD(r, THING(TL_FIELD(New, text, .name = "a")), .version = 1);
    assert_load_fails(r, TL_ERR_TYPE, "Thing", "a");
    old_save(state, "f");
    ADD(r, THING(TL_FIELD(New, a, .name = "f")), .version = 1);
    assert_load_fails(r, TL_ERR_TYPE, "Thing", "f");
}

static void a_longer_array_keeps_its_last_defaults(void **state)
{
    rig *r = old_save(state, "l");
    ADD(r, THING(TL_ARRAY(New, longer, .name = "list")), .version = 1);
    r->defaults = &(New){.longer = {1, 2, 3}};
    assert_memory_equal(loaded(r)->longer, ((int32_t[]){7, 8, 3}), 12);
}

static void a_shorter_array_is_refused(void **state)
{
    rig *r = old_save(state, "l");
    ADD(r, THING(TL_ARRAY(New, shorter, .name = "list")), .version = 1);
    assert_load_fails(r, TL_ERR_RANGE, "Thing", "list");
}

static void take_count(tl_call *call, void *user, tl_object object, uint32_t saved_version)
{
    (void)user, (void)saved_version;
    static const tl_field count = TL_FIELD(New, tiny);
    tl_call_get(call, tl_call_field(call, "b"), &count, tl_pointer(object));
}

static void an_array_and_its_count_become_a_list_by_a_migration(void **state)
{
    rig *r = *state;
    static const tl_field before[] = {TL_FIELD(New, b), TL_ARRAY(New, longer)};
    static const tl_field after[] = {TL_ARRAY(New, longer, TL_COUNTED_BY(New, tiny))};
    ADD(r, CLASS_AS("Thing", New, before));
    assert_saves(r, "Thing", &(New){.b = 2, .longer = {7, 8, 9}});
    rig_new_release(r);
    ADD(r, CLASS_AS("Thing", New, after));
    assert_load_fails(r, TL_ERR_UNKNOWN, "\"b\"", "set the count from it in `migrate`");
    rig_new_release(r);
    ADD(r, CLASS_AS("Thing", New, after), .version = 1, .migrate = take_count);
    assert_int_equal(loaded(r)->tiny, 2);
}

static void a_member_of_a_struct_is_retired_by_its_own_name(void **state)
{
    rig *r = *state;
    static const tl_field both[] = {TL_FIELD(New, a), TL_FIELD(New, b)};
    tl_field pair = {"pair", TL_KIND_STRUCT, .size = sizeof(New), .fields = both, .field_count = 2};
    ADD(r, THING(pair));
    assert_saves(r, "Thing", &(New){.a = 1, .b = 2});
    pair.field_count = 1;
    rig_new_release(r);
    ADD(r, THING(pair));
    assert_load_fails(r, TL_ERR_UNKNOWN, "pair", "member \"b\"");
    rig_new_release(r);
    ADD(r, THING(pair), .retired = "b");
    assert_int_equal(loaded(r)->a, 1);
}

/* Saves a union as "rest", which is empty, and as "a" with 5. */
static rig *old_unions(void **state)
{
    static const tl_field cases[] = {TL_EMPTY("rest", .when = 1), TL_FIELD(New, a, .when = 2)};
    rig *r = *state;
    ADD(r, THING(TL_UNION(New, kind, cases)));
    assert_saves(r, "Thing", &(New){.kind = 1}, &(New){.kind = 2, .a = 5});
    rig_new_release(r);
    return r;
}

static void a_removed_case_is_refused_until_it_is_retired(void **state)
{
    rig *r = old_unions(state);
    static const tl_field cases[] = {TL_EMPTY("rest", .when = 1), TL_EMPTY("wait", .when = 3)};
    ADD(r, THING(TL_UNION(New, kind, cases)));
    assert_load_fails(r, TL_ERR_UNKNOWN, "kind", "case \"a\"", "`retired`");
    rig_new_release(r);
    ADD(r, THING(TL_UNION(New, kind, cases)), .retired = "a");
    r->defaults = &(New){.kind = 3};
    assert_loads(r);
    assert_true(((New *)r->roots[0])->kind == 1 && ((New *)r->roots[1])->kind == 3);
}

static void a_case_can_gain_a_value_or_retire_it(void **state)
{
    rig *r = old_unions(state);
    static const tl_field cases[] = {TL_FIELD(New, b, .name = "rest", .when = 1),
                                     TL_EMPTY("a", .when = 2)};
    ADD(r, THING(TL_UNION(New, kind, cases)));
    assert_load_fails(r, TL_ERR_TYPE, "(in kind.a)");
    rig_new_release(r);
    ADD(r, THING(TL_UNION(New, kind, cases)), .retired = "a");
    r->defaults = &(New){.b = 9};
    assert_loads(r);
    const New *rest = r->roots[0];
    assert_true(rest->kind == 1 && rest->b == 0 && ((New *)r->roots[1])->kind == 2);
}

static void renumbered_enum_values_match_by_name(void **state)
{
    rig *r = old_save(state, "k");
    static const tl_enum_value kinds[] = {{.name = "eel", .value = 1}, {.name = "dog", .value = 9}};
    ADD(r, THING(TL_ENUM(New, kind, kinds)), .version = 1);
    assert_int_equal(loaded(r)->kind, 9);
}

static void a_renamed_enum_value_is_found_by_its_earlier_name(void **state)
{
    rig *r = old_save(state, "k");
    static const tl_enum_value kinds[] = {{"pet", 4, "cat|dog"}};
    ADD(r, THING(TL_ENUM(New, kind, kinds)), .version = 1);
    assert_int_equal(loaded(r)->kind, 4);
}

static void a_removed_enum_value_is_refused(void **state)
{
    rig *r = old_save(state, "k");
    static const tl_enum_value kinds[] = {{.name = "cat", .value = 0}};
    ADD(r, THING(TL_ENUM(New, kind, kinds)), .version = 1);
    assert_load_fails(r, TL_ERR_UNKNOWN, "kind", "dog");
}

static void a_renamed_class_is_found_by_its_earlier_name(void **state)
{
    rig *r = old_save(state, "a");
    static const tl_field fields[] = {TL_FIELD(New, a)};
    ADD(r, TL_CLASS(New, fields), .was = "Thing", .version = 1);
    assert_saves(r, "New", loaded(r));
    assert_string_equal(rig_outline(r, false), "New");
}

static void a_removed_class_is_refused_unless_it_is_skipped(void **state)
{
    rig *r = old_save(state, "a");
    assert_load_fails(r, TL_ERR_UNKNOWN, "Thing");
    r->load.unknown_classes = TL_UNKNOWN_SKIP;
    assert_loads(r);
    assert_int_equal(r->root_count, 0);
}

static void a_field_can_move_to_a_base(void **state)
{
    rig *r = old_save(state, "ab");
    static const tl_field base_fields[] = {TL_FIELD(New, b)};
    ADD(r, CLASS_AS("Base", New, base_fields));
    ADD(r, THING(TL_FIELD(New, a)), .base = "Base", .version = 1);
    const New *thing = loaded(r);
    assert_true(thing->a == 300 && thing->b == 2);
}

static void split_a(tl_call *call, void *user, tl_object object, uint32_t saved_version)
{
    New *thing = tl_pointer(object);
    rig_log(user, "from:%u,b:%d", saved_version, (int)thing->b);
    int64_t a = tl_value_int(tl_call_field(call, "a"));
    thing->c = a / 256;
    thing->tiny = (int8_t)(a % 256);
}

static void a_migration_reads_fields_that_are_gone(void **state)
{
    rig *r = old_save(state, "ab");
    ADD(r, THING(TL_FIELD(New, b), TL_FIELD(New, c), TL_FIELD(New, tiny)), .version = 3,
        .migrate = split_a);
    const New *thing = loaded(r);
    assert_true(thing->c == 1 && thing->tiny == 44);
    assert_string_equal(r->log, "from:1,b:2 ");

    assert_saves(r, "Thing", thing);
    assert_int_equal(loaded(r)->tiny, 44);
    assert_string_equal(r->log, "");
}

static void migrate_base(tl_call *call, void *user, tl_object object, uint32_t saved_version)
{
    (void)call, (void)object;
    rig_log(user, "base:%u", saved_version);
}

static void migrate_derived(tl_call *call, void *user, tl_object object, uint32_t saved_version)
{
    (void)call, (void)object;
    rig_log(user, "derived:%u", saved_version);
}

static void add_family(rig *r, uint32_t base_version, uint32_t version)
{
    rig_new_release(r);
    ADD(r, .name = "Base", .was = "Root", .version = base_version, .migrate = migrate_base);
    ADD(r, .name = "Derived", .base = "Base", .version = version, .migrate = migrate_derived);
}

static void a_base_has_a_version_and_a_migration_of_its_own(void **state)
{
    rig *r = *state;
    add_family(r, 0, 5);
    assert_saves(r, "Derived", r);
    add_family(r, 2, 5);
    assert_loads(r);
    assert_string_equal(r->log, "base:0 ");

    rig_new_release(r);
    ADD(r, .name = "Root", .version = 2);
    ADD(r, .name = "Derived", .base = "Root", .version = 5);
    assert_saves(r, "Derived", r);
    add_family(r, 3, 6);
    assert_loads(r);
    assert_string_equal(r->log, "base:2 derived:5 ");
    add_family(r, 1, 5);
    assert_load_fails(r, TL_ERR_VERSION, "2", "1");
}

static void a_newer_version_is_refused(void **state)
{
    rig *r = old_save(state, "a");
    ADD(r, THING(TL_FIELD(New, a)));
    r->load.unknown_classes = r->load.unknown_fields = TL_UNKNOWN_SKIP;
    assert_load_fails(r, TL_ERR_VERSION, "Thing", "version 1");
    assert_int_equal(r->made_count, 0);
}

static void a_link_can_become_a_need(void **state)
{
    rig *r = *state;
    rig_add(r, node_class());
    tl_put_link(tl_put_key(node_put(r, "a", 0, 1), "need"), 2);
    node_put(r, "b", 0, 2);
    assert_loads(r);
    assert_ptr_equal(r->made[0], node_named(r, "b"));
    assert_ptr_equal(node_named(r, "a")->need, r->made[0]);
}

static void a_need_can_become_a_link(void **state)
{
    rig *r = *state;
    rig_add(r, node_class());
    tl_put_need(tl_put_key(node_put(r, "a", 0, 1), "link"), 2);
    tl_put_need(tl_put_key(node_put(r, "b", 0, 2), "link"), 1);
    assert_loads(r);
    assert_ptr_equal(node_named(r, "a")->link->link, r->made[0]);
}

static void the_current_class_decides_what_is_weak(void **state)
{
    rig *r = *state;
    rig_add(r, node_class());
    tl_put_link(tl_put_key(node_put(r, "a", 0, 1), "weak_link"), 9);
    assert_loads(r);
    tl_put_reference(tl_put_key(node_put(r, "a", 0, 1), "link"), TL_TYPE_WEAK_LINK, 9);
    assert_load_fails(r, TL_ERR_MISSING, "link", "9");
}

static void a_retired_need_holds_nothing_up(void **state)
{
    rig *r = *state;
    tl_class node = node_class();
    node.retired = "boss";
    rig_add(r, node);
    tl_put_need(tl_put_key(node_put(r, "a", 0, 1), "boss"), 1);
    tl_put_need(tl_put_key(node_put(r, "b", 0, 2), "boss"), 9);
    assert_loads(r);
    assert_int_equal(r->root_count, 2);
}

static void a_pointer_can_become_an_id(void **state)
{
    rig *r = *state;
    rig_add(r, node_class());
    Node target = {"b", .id = 77};
    assert_saves(r, "Node", &(Node){"a", .link = &target, .id = 5}, &target);
    rig_new_release(r);
    static const tl_field fields[] = {TL_LINK(New, a, "Node", .name = "link", .as = TL_AS_ID)};
    ADD(r, CLASS_AS("Node", New, fields), .retired = "name|weak_link|need|weak_need");
    assert_loads(r);
    assert_int_equal(((New *)r->roots[0])->a, 77);
}

static void visit_a(tl_call *call, void *user, tl_object object)
{
    (void)user;
    TL_VISIT(call, "a", ((New *)tl_pointer(object))->a);
}

static void a_field_can_move_between_the_table_and_visit(void **state)
{
    rig *r = old_save(state, "a");
    ADD(r, .name = "Thing", .size = sizeof(New), .version = 1, .visit = visit_a);
    assert_saves(r, "Thing", loaded(r));
    rig_new_release(r);
    ADD(r, THING(TL_FIELD(New, a)), .version = 1);
    assert_int_equal(loaded(r)->a, 300);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(an_added_field_keeps_its_default),
        RIG_TEST(a_removed_field_is_refused_until_it_is_retired),
        RIG_TEST(reordered_fields_match_by_name),
        RIG_TEST(a_renamed_field_is_found_by_any_earlier_name),
        RIG_TEST(a_reused_name_belongs_to_the_field_that_has_it_now),
        RIG_TEST(a_widened_number_keeps_its_value),
        RIG_TEST(a_narrowed_number_loads_if_it_fits),
        RIG_TEST(an_integer_can_become_a_float),
        RIG_TEST(a_field_can_change_between_text_and_bytes),
        RIG_TEST(an_integer_can_become_an_enum_and_then_flags),
        RIG_TEST(any_other_change_of_type_is_refused),
        RIG_TEST(a_longer_array_keeps_its_last_defaults),
        RIG_TEST(a_shorter_array_is_refused),
        RIG_TEST(an_array_and_its_count_become_a_list_by_a_migration),
        RIG_TEST(a_member_of_a_struct_is_retired_by_its_own_name),
        RIG_TEST(a_removed_case_is_refused_until_it_is_retired),
        RIG_TEST(a_case_can_gain_a_value_or_retire_it),
        RIG_TEST(renumbered_enum_values_match_by_name),
        RIG_TEST(a_renamed_enum_value_is_found_by_its_earlier_name),
        RIG_TEST(a_removed_enum_value_is_refused),
        RIG_TEST(a_renamed_class_is_found_by_its_earlier_name),
        RIG_TEST(a_removed_class_is_refused_unless_it_is_skipped),
        RIG_TEST(a_field_can_move_to_a_base),
        RIG_TEST(a_migration_reads_fields_that_are_gone),
        RIG_TEST(a_base_has_a_version_and_a_migration_of_its_own),
        RIG_TEST(a_newer_version_is_refused),
        RIG_TEST(a_link_can_become_a_need),
        RIG_TEST(a_need_can_become_a_link),
        RIG_TEST(the_current_class_decides_what_is_weak),
        RIG_TEST(a_retired_need_holds_nothing_up),
        RIG_TEST(a_pointer_can_become_an_id),
        RIG_TEST(a_field_can_move_between_the_table_and_visit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
