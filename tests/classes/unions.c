/* Tagged unions in tables. */
#include "classes/both_ways.h"

enum {
    IDLE,
    WAIT,
    SAY,
    GO,
    FOLLOW,
    WORK,
    PATROL,
    FLEE = -1
};

typedef struct Goal {
    float x, y;
    uint32_t guide;
    char *reason;
} Goal;

typedef struct Order {
    int8_t kind;
    int8_t inner_kind;
    uint8_t stop_count;
    union {
        int32_t ticks;
        char *words;
        Goal goal;
        struct Order *other;
        int16_t *stops;
    } as;
} Order;

static const tl_field goal_fields[] = {TL_FIELD(Goal, x), TL_FIELD(Goal, y)};

static const tl_field cases[] = {
    TL_EMPTY("idle", .when = IDLE),
    TL_FIELD(Order, as.ticks, .name = "wait", .when = WAIT),
    TL_FIELD(Order, as.words, .name = "say", .when = SAY),
    TL_STRUCT(Order, as.goal, goal_fields, .name = "go", .when = GO),
    TL_LINK(Order, as.other, "Order", .name = "follow", .when = FOLLOW),
    TL_NEED(Order, as.other, "Order", .name = "work", .when = WORK),
    TL_LIST(Order, as.stops, stop_count, .name = "patrol", .when = PATROL),
    TL_EMPTY("flee", .when = FLEE)};

static void empty_order(rig *r, void *object)
{
    Order *order = object;
    if (order->kind == SAY)
        rig_release_string(r, order->as.words);
    if (order->kind == PATROL)
        rig_release(r, order->as.stops, order->stop_count * sizeof *order->as.stops);
    *order = (Order){0};
}

static void discard(tl_call *call, void *r, tl_object order)
{
    (void)call;
    empty_order(r, tl_pointer(order));
}

/* Starts a release whose one class is an Order with these cases. */
#define DESCRIBE(r, table) describe(r, table, TL_COUNT(table))
static void describe(rig *r, const tl_field *table, size_t count)
{
    static tl_field fields[] = {TL_UNION(Order, kind, cases)};
    fields->fields = table;
    fields->field_count = count;
    rig_new_release(r);
    r->empty = empty_order;
    add_either_way(r, (tl_class){TL_CLASS(Order, fields), .discard = discard});
}

static const Order *root(const rig *r, size_t index)
{
    assert_true(index < r->root_count);
    return r->roots[index];
}

static void save_every_case(rig *r)
{
    Order last = {FLEE, .as.ticks = 99};
    DESCRIBE(r, cases);
    assert_saves(r, "Order", &(Order){.kind = IDLE}, &(Order){WAIT, .as.ticks = -5},
                 &(Order){SAY, .as.words = "halt"}, &(Order){GO, .as.goal = {1, .y = 2}},
                 &(Order){FOLLOW, .as.other = &last}, &(Order){WORK, .as.other = &last},
                 &(Order){PATROL, .stop_count = 2, .as.stops = (int16_t[]){3, -4}}, &last);
}

static void every_case_loads_with_its_tag_and_its_value(void **state)
{
    rig *r = *state;
    save_every_case(r);
    assert_loads(r);
    for (size_t i = 0; i < TL_COUNT(cases); i++)
        assert_int_equal(root(r, i)->kind, cases[i].when);
    const Order *last = root(r, TL_COUNT(cases) - 1);
    assert_int_equal(root(r, WAIT)->as.ticks, -5);
    assert_string_equal(root(r, SAY)->as.words, "halt");
    assert_true(root(r, GO)->as.goal.x == 1 && root(r, GO)->as.goal.y == 2);
    assert_true(root(r, FOLLOW)->as.other == last && root(r, WORK)->as.other == last);
    assert_true(root(r, PATROL)->stop_count == 2 && root(r, PATROL)->as.stops[1] == -4);
    assert_int_equal(last->as.ticks, 0);
}

static void a_need_holds_the_owner_only_in_its_own_case(void **state)
{
    rig *r = *state;
    save_every_case(r);
    assert_loads(r);
    assert_ptr_equal(r->made[FOLLOW], root(r, FOLLOW));
    assert_ptr_equal(r->made[r->made_count - 1], root(r, WORK));
}

static void a_file_holds_a_struct_of_one_member_with_the_name_of_the_case(void **state)
{
    rig *r = *state;
    save_every_case(r);
    tl_reader *reader =
        tl_reader_open_source(&(tl_source){.data = r->file.data, .size = r->file.size}, NULL);
    r->log[0] = '\0';
    for (const tl_node *node; tl_reader_next(reader, &node);) {
        tl_value value = tl_node_find(node, "kind");
        assert_true(value.type == TL_TYPE_STRUCT && tl_value_count(value) == 1);
        const tl_field *saved = &cases[node->number - 1];
        rig_log(r, "%s",
                tl_type_name(tl_value_find(value, saved->name ? saved->name : saved->member).type));
    }
    assert_true(tl_reader_close(reader, NULL));
    assert_string_equal(r->log, "null int text struct link need packed null ");
}

static void cases_can_be_renumbered_reordered_renamed_and_merged(void **state)
{
    rig *r = *state;
    static const tl_field later[] = {
        TL_STRUCT(Order, as.goal, goal_fields, .name = "walk", .was = "run|go", .when = 40),
        TL_EMPTY("rest", .was = "idle|flee", .when = 41),
        TL_FIELD(Order, as.ticks, .name = "wait", .when = GO)};
    DESCRIBE(r, cases);
    assert_saves(r, "Order", &(Order){WAIT, .as.ticks = 6}, &(Order){GO, .as.goal.y = 7},
                 &(Order){.kind = IDLE}, &(Order){.kind = FLEE});
    DESCRIBE(r, later);
    assert_loads(r);
    assert_true(root(r, 0)->kind == GO && root(r, 0)->as.ticks == 6);
    assert_true(root(r, 1)->kind == 40 && root(r, 1)->as.goal.y == 7);
    assert_true(root(r, 2)->kind == 41 && root(r, 3)->kind == 41);
}

static void a_name_belongs_to_the_case_that_has_it_now(void **state)
{
    rig *r = *state;
    static const tl_field later[] = {TL_EMPTY("doze", .was = "idle", .when = 40),
                                     TL_EMPTY("idle", .when = 41)};
    DESCRIBE(r, cases);
    assert_saves(r, "Order", &(Order){.kind = IDLE}, &(Order){.kind = IDLE});
    DESCRIBE(r, later);
    assert_loads(r);
    assert_true(root(r, 0)->kind == 41 && root(r, 1)->kind == 41);
}

static void an_unknown_case_is_refused_skipped_or_kept(void **state)
{
    rig *r = *state;
    save_every_case(r);
    describe(r, cases, SAY);
    assert_load_fails(r, TL_ERR_UNKNOWN, "Order", "kind", "\"say\"");
    r->load.unknown_fields = TL_UNKNOWN_SKIP;
    assert_loads(r);
    assert_true(root(r, WAIT)->kind == WAIT && root(r, SAY)->kind == IDLE);

    DESCRIBE(r, cases);
    assert_saves(r, "Order", &(Order){SAY, .as.words = "hi"}, &(Order){SAY, .as.words = "ho"});
    r->load.unknown_fields = TL_UNKNOWN_KEEP;
    describe(r, cases + WAIT, 1);
    r->load.kept = tl_kept_create(NULL);
    assert_load_fails(r, TL_ERR_UNKNOWN, "Order", "\"say\"", "an empty case");
    describe(r, cases, SAY);
    r->save.kept = r->load.kept = tl_kept_create(NULL);
    assert_loads(r);
    *(Order *)r->roots[1] = (Order){WAIT, .as.ticks = 3};
    assert_saves(r, "Order", r->roots[0], r->roots[1]);
    assert_non_null(strstr(r->error.message, "replaced a value of an unknown type"));
    DESCRIBE(r, cases);
    r->load.unknown_fields = TL_UNKNOWN_REFUSE;
    assert_loads(r);
    assert_string_equal(root(r, 0)->as.words, "hi");
    assert_int_equal(root(r, 1)->as.ticks, 3);
}

static void a_tag_without_a_case_is_not_saved(void **state)
{
    rig *r = *state;
    DESCRIBE(r, cases);
    assert_save_fails(r, SAVE(r, "Order", &(Order){.kind = IDLE}, &(Order){.kind = -9}),
                      TL_ERR_RANGE, "Order", "no case for the tag -9");
    assert_string_equal(r->error.field, "kind");
}

typedef struct Wide {
    uint64_t tag;
} Wide;

static void all_the_bits_of_a_wide_tag_count(void **state)
{
    rig *r = *state;
    static const tl_field wide_cases[] = {TL_EMPTY("one", .when = 1), TL_EMPTY("less", .when = -1)};
    static const tl_field fields[] = {TL_UNION(Wide, tag, wide_cases)};
    add_either_way(r, (tl_class){TL_CLASS(Wide, fields)});
    assert_save_fails(r, SAVE(r, "Wide", &(Wide){0x100000001}), TL_ERR_RANGE, "no case");
    assert_save_fails(r, SAVE(r, "Wide", &(Wide){UINT32_MAX}), TL_ERR_RANGE, "no case");
    assert_saves(r, "Wide", &(Wide){UINT64_MAX});
    assert_loads(r);
    assert_true(((Wide *)r->roots[0])->tag == UINT64_MAX);
}

/* ---- Files written by hand ---- */

/* Opens the union of a new Order. */
static tl_out *begin_union(rig *r)
{
    tl_out *out = tl_put_key(rig_node(r, "Order", 0, 0), "kind");
    tl_put_begin_struct(out);
    return out;
}

static void a_union_must_have_exactly_one_member_of_the_type_of_its_case(void **state)
{
    rig *r = *state;
    DESCRIBE(r, cases);
    tl_put_uint(tl_put_key(rig_node(r, "Order", 0, 0), "kind"), WAIT);
    assert_load_fails(r, TL_ERR_TYPE, "kind", "union");
    tl_put_end(begin_union(r));
    assert_load_fails(r, TL_ERR_TYPE, "kind", "union");
    tl_out *out = begin_union(r);
    tl_put_null(tl_put_key(out, "idle"));
    tl_put_null(tl_put_key(out, "flee"));
    tl_put_end(out);
    assert_load_fails(r, TL_ERR_TYPE, "kind", "union");
    for (size_t i = IDLE; i <= PATROL; i++) {
        out = begin_union(r);
        tl_put_bool(tl_put_key(out, i ? cases[i].name : cases[i].member), true);
        tl_put_end(out);
        assert_load_fails(r, TL_ERR_TYPE, "kind");
    }
}

/* ---- Defaults ---- */

static const tl_field longer_goal[] = {
    TL_FIELD(Goal, x), TL_FIELD(Goal, y), TL_FIELD(Goal, reason),
    TL_LINK(Goal, guide, "Order", .as = TL_AS_ID, .null_value = 77)};

static void the_defaults_of_a_case_last_only_if_that_case_was_saved(void **state)
{
    rig *r = *state;
    static const tl_field later[] = {
        TL_STRUCT(Order, as.goal, longer_goal, .name = "go", .when = GO)};
    DESCRIBE(r, cases);
    assert_saves(r, "Order", &(Order){GO, .as.goal.x = 1});
    DESCRIBE(r, later);
    Order defaults = {GO, .as.goal = {5, 5, 5, "five"}};
    r->defaults = &defaults;
    assert_loads(r);
    assert_true(root(r, 0)->as.goal.x == 1 && root(r, 0)->as.goal.guide == 5);
    defaults.kind = WAIT;
    assert_loads(r);
    const Goal *goal = &root(r, 0)->as.goal;
    assert_true(goal->x == 1 && goal->guide == 77 && !goal->reason);
}

static void a_union_in_another_case_loses_the_defaults_of_the_outer_one(void **state)
{
    rig *r = *state;
    static const tl_field inner[][1] = {{TL_STRUCT(Order, as.goal, goal_fields, .when = 0)},
                                        {TL_STRUCT(Order, as.goal, longer_goal, .when = 0)}};
    static const tl_field outer[][1] = {{TL_UNION(Order, inner_kind, inner[0], .when = GO)},
                                        {TL_UNION(Order, inner_kind, inner[1], .when = GO)}};
    DESCRIBE(r, outer[0]);
    assert_saves(r, "Order", &(Order){GO, .as.goal.x = 1});
    DESCRIBE(r, outer[1]);
    r->defaults = &(Order){WAIT, .as.goal = {5, 5, 5, "five"}};
    assert_loads(r);
    const Goal *goal = &root(r, 0)->as.goal;
    assert_true(goal->x == 1 && goal->guide == 77 && !goal->reason);
}

static void a_union_that_was_not_saved_keeps_its_defaults(void **state)
{
    rig *r = *state;
    DESCRIBE(r, cases);
    r->defaults = &(Order){WAIT, .as.ticks = 12};
    rig_node(r, "Order", 0, 0);
    assert_loads(r);
    assert_true(root(r, 0)->kind == WAIT && root(r, 0)->as.ticks == 12);
}

/* The default's number would be a wild pointer in another case. */
static void whichever_allocation_fails_the_tag_tells_discard_what_to_free(void **state)
{
    rig *r = *state;
    save_every_case(r);
    r->defaults = &(Order){WAIT, .stop_count = 9, .as.ticks = 12};
    size_t blocks = r->counter.blocks;
    size_t discarded = 0;
    for (size_t n = 1, loaded = 0; !loaded; n++) {
        r->counter.fail_at = r->counter.calls + n;
        loaded = rig_load(r);
        assert_true(loaded || r->error.status == TL_ERR_MEMORY);
        discarded += r->made_count > r->root_count;
        for (size_t i = 0; i < r->root_count; i++)
            empty_order(r, r->roots[i]);
        assert_int_equal(r->counter.blocks, blocks);
    }
    assert_true(discarded >= 2);
}

static void an_unknown_member_of_a_case_is_kept_while_the_case_stays(void **state)
{
    rig *r = *state;
    static const tl_field only_x[] = {TL_FIELD(Goal, x)};
    static const tl_field plain[] = {TL_STRUCT(Order, as.goal, only_x, .name = "go", .when = GO),
                                     TL_EMPTY("flee", .when = FLEE)};
    DESCRIBE(r, cases);
    assert_saves(r, "Order", &(Order){GO, .as.goal = {1, .y = 2}},
                 &(Order){GO, .as.goal = {3, .y = 4}});
    DESCRIBE(r, plain);
    r->load.unknown_fields = TL_UNKNOWN_KEEP;
    r->save.kept = r->load.kept = tl_kept_create(&r->counter.allocator);
    assert_loads(r);
    ((Order *)r->roots[1])->kind = FLEE;
    assert_saves(r, "Order", r->roots[0], r->roots[1]);
    DESCRIBE(r, cases);
    r->load.unknown_fields = TL_UNKNOWN_REFUSE;
    assert_loads(r);
    assert_true(root(r, 0)->as.goal.y == 2 && root(r, 1)->kind == FLEE);
}

/* ---- Descriptions ---- */

static void every_mistake_in_a_union_is_refused_by_the_registry(void **state)
{
    rig *r = *state;
    static const tl_field pairs[][2] = {
        {TL_EMPTY("a", .when = 1), TL_EMPTY("b", .when = 1)},
        {TL_EMPTY("a", .when = 1), TL_EMPTY("a", .when = 2)},
        {TL_EMPTY("a", .when = 1), TL_EMPTY("b", .when = 256)},
        {TL_EMPTY("a", .when = 1), TL_EMPTY(NULL, .when = 2)},
        {TL_EMPTY("a", .when = 1), TL_ID(Order, as.ticks, .when = 2)},
        {TL_EMPTY("a", .when = 1), {"b", TL_KIND_INT, sizeof(Order) - 1, 2, .when = 2}},
        {TL_EMPTY("a", .when = 1), TL_EMPTY("b", .count = 2, .when = 2)},
        {TL_EMPTY("a", .when = 1), TL_LINK(Order, as.other, "Ghost", .when = 2)}};
    static const struct {
        const char *words;
        tl_field fields[2];
    } mistakes[] = {
        {"have one tag", {TL_UNION(Order, kind, pairs[0])}},
        {"two members of this name", {TL_UNION(Order, kind, pairs[1])}},
        {"does not fit the union's tag", {TL_UNION(Order, kind, pairs[2])}},
        {"no name", {TL_UNION(Order, kind, pairs[3])}},
        {"an id must be", {TL_UNION(Order, kind, pairs[4])}},
        {"outside", {TL_UNION(Order, kind, pairs[5])}},
        {"cannot be an array", {TL_UNION(Order, kind, pairs[6])}},
        {"Ghost", {TL_UNION(Order, kind, pairs[7])}},
        {"must be an integer", {TL_UNION(Order, as.goal, cases)}},
        {"no cases", {{"kind", TL_KIND_UNION, .size = 1}}},
        {"cannot be an array", {TL_UNION(Order, kind, cases, .count = 2)}},
        {"cannot be an array", {TL_UNION(Order, kind, cases, TL_COUNTED_BY(Order, stop_count))}},
        {"not that of a TL_UNION", {TL_EMPTY("idle")}},
        {"not that of a TL_UNION", {TL_FIELD(Order, as.ticks, .when = WAIT)}},
        {"no other field", {TL_UNION(Order, kind, cases), TL_FIELD(Order, kind, .name = "tag")}}};
    for (size_t i = 0; i < TL_COUNT(mistakes); i++) {
        ADD(r, .name = "Order", .size = sizeof(Order), .fields = mistakes[i].fields,
            .field_count = mistakes[i].fields[1].member ? 2 : 1);
        assert_mistake(r, "Order", mistakes[i].words);
    }
}

/* With any of these, a file could make a number into a pointer, or a count larger than its list. */
static void nothing_else_can_write_the_tag_or_the_count_of_a_case(void **state)
{
    rig *r = *state;
    static const tl_field over_the_tag[] = {TL_FIELD(Order, kind, .when = 1)};
    static const tl_field tables[][2] = {
        {TL_UNION(Order, kind, over_the_tag), TL_FIELD(Order, inner_kind)},
        {TL_UNION(Order, kind, cases), TL_FIELD(Order, stop_count)}};
    for (size_t i = 0; i < TL_COUNT(tables); i++) {
        ADD(r, TL_CLASS(Order, tables[i]));
        assert_mistake(r, "Order");
    }
}

/* Tags are compared in the bits that they have. */
static void two_cases_cannot_have_one_tag_in_different_signs(void **state)
{
    rig *r = *state;
    static const tl_field pair[] = {TL_EMPTY("a", .when = -1), TL_EMPTY("b", .when = 255)};
    static const tl_field fields[] = {TL_UNION(Order, kind, pair)};
    ADD(r, TL_CLASS(Order, fields));
    assert_mistake(r, "Order", "have one tag");
}

int main(void)
{
    const struct CMUnitTest both[] = {
        RIG_TEST(every_case_loads_with_its_tag_and_its_value),
        RIG_TEST(a_need_holds_the_owner_only_in_its_own_case),
        RIG_TEST(a_file_holds_a_struct_of_one_member_with_the_name_of_the_case),
        RIG_TEST(cases_can_be_renumbered_reordered_renamed_and_merged),
        RIG_TEST(a_name_belongs_to_the_case_that_has_it_now),
        RIG_TEST(an_unknown_case_is_refused_skipped_or_kept),
        RIG_TEST(a_tag_without_a_case_is_not_saved),
        RIG_TEST(all_the_bits_of_a_wide_tag_count),
        RIG_TEST(a_union_must_have_exactly_one_member_of_the_type_of_its_case),
        RIG_TEST(the_defaults_of_a_case_last_only_if_that_case_was_saved),
        RIG_TEST(a_union_in_another_case_loses_the_defaults_of_the_outer_one),
        RIG_TEST(a_union_that_was_not_saved_keeps_its_defaults),
        RIG_TEST(whichever_allocation_fails_the_tag_tells_discard_what_to_free),
        RIG_TEST(an_unknown_member_of_a_case_is_kept_while_the_case_stays),
    };
    const struct CMUnitTest by_table[] = {
        RIG_TEST(every_mistake_in_a_union_is_refused_by_the_registry),
        RIG_TEST(nothing_else_can_write_the_tag_or_the_count_of_a_case),
        RIG_TEST(two_cases_cannot_have_one_tag_in_different_signs),
    };
    return RUN_BOTH_WAYS(both, by_table);
}
