/* What callbacks can ask, and how they are inherited from bases. */
#include "classes/node.h"

#include <stdlib.h>

/* "Special" is a Node whose `create` first runs the test's script, and waits if that does. */
static void (*script)(tl_call *call, rig *r);

static tl_object special_create(tl_call *call, void *user)
{
    script(call, user);
    return tl_call_ok(call) ? node_class().create(call, user) : 0;
}

static void log_finish(tl_call *call, void *user, tl_object object)
{
    (void)call;
    rig_log(user, "finish:%s", ((const Node *)tl_pointer(object))->name);
}

static rig *with_special(void **state, void (*first_script)(tl_call *, rig *))
{
    rig_add(*state, node_class());
    ADD(*state, .name = "Special", .size = sizeof(Node), .base = "Node", .create = special_create);
    script = first_script;
    return *state;
}

static void read_node(tl_call *call, rig *r)
{
    const tl_node *node = tl_call_node(call);
    assert_true(tl_call_is_loading(call) && tl_call_user(call) == r && tl_call_id(call) == 7);
    assert_true(tl_call_is_a(call, "Special") && tl_call_is_a(call, "Node"));
    assert_false(tl_call_is_a(call, "Ghost"));
    assert_int_equal(tl_call_field(call, "ghost").type, TL_TYPE_ABSENT);
    rig_log(r, "%s %s %u %d", node->class_name, node->slot, node->depth,
            (int)tl_value_int(tl_call_field(call, "seed")));
}

static void create_can_read_the_whole_node(void **state)
{
    rig *r = with_special(state, read_node);
    node_put(r, "a", 0, 0);
    tl_out *out = rig_node_as(r, &(tl_layout){.class_name = "Special"}, 1, 7, "left");
    tl_put_int(tl_put_key(out, "seed"), 99);
    assert_loads(r);
    assert_string_equal(r->log, "Special left 1 99 ");
}

static void take_need(tl_call *call, rig *r)
{
    const Node *boss = tl_call_need(call, "boss", "Node");
    rig_log(r, "%s", boss ? boss->name : tl_call_ok(call) ? "null" : "wait");
}

static void create_waits_for_a_need_whatever_the_file_calls_it(void **state)
{
    rig *r = with_special(state, take_need);
    tl_put_link(tl_put_key(rig_node(r, "Special", 0, 0), "boss"), 2);
    tl_put_link(tl_put_key(rig_node(r, "Special", 0, 0), "boss"), 0);
    rig_node(r, "Special", 0, 0);
    node_put(r, "boss", 0, 2);
    assert_loads(r);
    assert_string_equal(r->log, "wait null null boss ");
    assert_int_equal(r->made_count, 4);
}

static void await_two(tl_call *call, rig *r)
{
    tl_object second = 0;
    bool has_first = tl_call_await(call, 1, NULL, NULL);
    bool has_second = tl_call_await(call, 2, "Node", &second);
    rig_log(r, "%d%d%s", has_first, has_second, second ? ((Node *)tl_pointer(second))->name : "");
}

static void create_runs_again_once_all_that_it_awaited_is_ready(void **state)
{
    rig *r = with_special(state, await_two);
    rig_node(r, "Special", 0, 0);
    node_put(r, "a", 0, 1);
    node_put(r, "b", 0, 2);
    assert_loads(r);
    assert_string_equal(r->log, "00 11b ");
}

static void what_is_awaited_must_come_and_be_of_its_class(void **state)
{
    rig *r = with_special(state, await_two);
    ADD(r, .name = "Rock");
    rig_node(r, "Special", 0, 0);
    node_put(r, "a", 0, 1);
    assert_load_fails(r, TL_ERR_MISSING, "Special", "2");
    rig_node(r, "Special", 0, 0);
    node_put(r, "a", 0, 1);
    rig_node(r, "Rock", 0, 2);
    assert_load_fails(r, TL_ERR_WRONG_CLASS, "Special", "Rock");
    node_put(r, "a", 0, 1);
    rig_node(r, "Special", 0, 2);
    assert_load_fails(r, TL_ERR_CIRCLE, "Special");
}

static void look_up(tl_call *call, rig *r)
{
    tl_object parent = 0;
    tl_object special = 0;
    assert_false(tl_call_ancestor(call, "Rock", &special) || tl_call_parent(call, "Rock", &parent));
    bool has_parent = tl_call_parent(call, NULL, &parent);
    bool has_special = tl_call_ancestor(call, "Special", &special);
    rig_log(r, "%s/%s", has_parent ? ((Node *)tl_pointer(parent))->name : "-",
            has_special ? ((Node *)tl_pointer(special))->need->name : "-");
}

static void ancestors_and_their_needs_are_there_even_after_a_hold(void **state)
{
    rig *r = with_special(state, look_up);
    ADD(r, .name = "Rock");
    tl_put_need(tl_put_key(rig_node(r, "Special", 0, 0), "need"), 1);
    node_put(r, "middle", 1, 0);
    tl_put_need(tl_put_key(rig_node(r, "Special", 2, 0), "need"), 2);
    node_put(r, "one", 0, 1);
    node_put(r, "two", 0, 2);
    assert_loads(r);
    assert_string_equal(r->log, "-/- middle/one ");
}

static void get_link(tl_call *call, rig *r)
{
    (void)r;
    Node scratch;
    tl_call_get(call, tl_call_field(call, "link"), &(tl_field)TL_LINK(Node, link, "Node"),
                &scratch);
}

static void visit_in_create(tl_call *call, rig *r)
{
    (void)r;
    int number = 0;
    TL_VISIT(call, "number", number);
}

static void a_call_from_the_wrong_callback_is_a_usage_error(void **state)
{
    rig *r = with_special(state, get_link);
    tl_put_link(tl_put_key(rig_node(r, "Special", 0, 1), "link"), 1);
    assert_load_fails(r, TL_ERR_USAGE, "Special");
    script = visit_in_create;
    assert_load_fails(r, TL_ERR_USAGE, "Special");
}

static void set_phase(tl_call *call, rig *r)
{
    (void)r;
    tl_call_set_phase(call, (int32_t)tl_value_int(tl_call_field(call, "phase")));
}

static void finish_runs_by_phase_and_then_in_saved_order(void **state)
{
    rig *r = *state;
    tl_class node = node_class();
    node.finish = log_finish;
    node.phase = 5;
    rig_add(r, node);
    ADD(r, .name = "Special", .size = sizeof(Node), .base = "Node", .create = special_create);
    script = set_phase;
    tl_put_need(tl_put_key(node_put(r, "held", 0, 0), "need"), 1);
    for (int phase = 9; phase >= -9; phase -= 18) {
        tl_out *out = rig_node(r, "Special", 0, 0);
        tl_put_string(tl_put_key(out, "name"), phase > 0 ? "late" : "early");
        tl_put_int(tl_put_key(out, "phase"), phase);
    }
    node_put(r, "needed", 0, 1);
    assert_loads(r);
    assert_string_equal(r->log, "finish:early finish:held finish:needed finish:late ");
}

static void refuse(tl_call *call, rig *r)
{
    (void)r;
    tl_call_fail(call, "no room");
}

static void a_failure_discards_what_was_not_attached_newest_first(void **state)
{
    rig *r = with_special(state, refuse);
    node_put(r, "owned", 0, 0);
    tl_put_need(tl_put_key(node_put(r, "held", 0, 0), "need"), 9);
    node_put(r, "b", 0, 0);
    node_put(r, "c", 0, 0);
    rig_node(r, "Special", 0, 9);
    assert_load_fails(r, TL_ERR_CALLBACK, "Special 9", "no room");
    assert_string_equal(r->log, "discard:c discard:b ");
    assert_int_equal(r->root_count, 1);
}

static void refuse_child(tl_call *call, void *user, tl_object parent, tl_object child,
                         const char *slot)
{
    (void)user, (void)parent, (void)child, (void)slot;
    tl_call_fail(call, "no children, please");
}

static void a_child_that_attach_refuses_is_discarded(void **state)
{
    rig *r = *state;
    tl_class node = node_class();
    node.attach = refuse_child;
    rig_add(r, node);
    node_put(r, "parent", 0, 0);
    node_put(r, "child", 1, 0);
    assert_load_fails(r, TL_ERR_CALLBACK, "no children");
    assert_non_null(strstr(r->log, "discard:child"));
}

static void an_attach_that_fails_behind_a_held_sibling_names_the_child(void **state)
{
    rig *r = *state;
    tl_class node = node_class();
    node.attach = refuse_child;
    rig_add(r, node);
    node_put(r, "parent", 0, 1);
    tl_put_need(tl_put_key(node_put(r, "held", 1, 7), "need"), 9);
    node_put(r, "later", 0, 9);
    assert_load_fails(r, TL_ERR_CALLBACK, "Node 7", "no children");
    assert_int_equal(r->error.id, 7);
}

static void a_child_or_target_of_another_class_is_an_error(void **state)
{
    rig *r = with_special(state, NULL);
    ADD(r, .name = "Rock");
    node_put(r, "parent", 0, 0);
    rig_node(r, "Rock", 1, 0);
    assert_load_fails(r, TL_ERR_WRONG_CLASS, "Rock", "Node");
    for (size_t i = 1; i < node_class().field_count; i++) {
        const char *field = node_class().fields[i].member;
        tl_put_link(tl_put_key(node_put(r, "a", 0, 1), field), 2);
        rig_node(r, "Rock", 0, 2);
        assert_load_fails(r, TL_ERR_WRONG_CLASS, "Node 1", field, "Rock");
        assert_int_equal(r->error.target, 2);
    }
}

/* ---- A base that is not at the start of the object ---- */

typedef struct Badge {
    int number;
    struct Badge *partner;
} Badge;

typedef struct Officer {
    Node node;
    Badge badge;
} Officer;

static void badge_identify(tl_call *call, void *user, tl_identity *identity)
{
    (void)call, (void)user;
    identity->object -= offsetof(Officer, badge);
    identity->class_name = "Officer";
}

static void badge_visit(tl_call *call, void *user, tl_object object)
{
    (void)user;
    assert_string_equal(tl_call_data(call), "badge");
    assert_string_equal(tl_call_class(call)->data, "officer");
    TL_VISIT(call, "number", ((Badge *)tl_pointer(object))->number);
}

static void badge_finish(tl_call *call, void *user, tl_object object)
{
    (void)call;
    rig_log(user, "%d", ((const Badge *)tl_pointer(object))->partner->number);
}

static void attach_badge(tl_call *call, void *user, tl_object root)
{
    rig *r = user;
    assert_false(tl_call_cast(call, "Rock", &root));
    assert_true(tl_call_cast(call, "Badge", &root));
    r->roots[r->root_count++] = tl_pointer(root);
}

static void a_second_base_sees_its_own_part_of_the_object(void **state)
{
    rig *r = *state;
    static const tl_field fields[] = {TL_LINK(Badge, partner, "Badge")};
    rig_add(r, node_class());
    ADD(r, .name = "Rock");
    tl_registry_add(r->classes,
                    &(tl_class){TL_CLASS(Badge, fields), .identify = badge_identify,
                                .visit = badge_visit, .finish = badge_finish, .data = "badge"});
    ADD(r, .name = "Officer", .size = sizeof(Officer), .base = "Node", .data = "officer",
        .bases = &(tl_base){"Badge", offsetof(Officer, badge)}, .base_count = 1);
    Officer a = {{"a", .class_name = "Officer"}, {1, NULL}};
    Officer b = {{"b", .link = &a.node, .class_name = "Officer"}, {2, &a.badge}};
    a.badge.partner = &b.badge;
    assert_saves(r, "Badge", &a.badge, &b.badge);
    r->load.attach_root = attach_badge;
    assert_loads(r);
    assert_string_equal(r->log, "2 1 ");
    Officer *first = r->made[0];
    Officer *second = r->made[1];
    assert_true(second->node.link == &first->node && second->badge.partner == &first->badge);
    assert_ptr_equal(r->roots[1], &second->badge);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(create_can_read_the_whole_node),
        RIG_TEST(create_waits_for_a_need_whatever_the_file_calls_it),
        RIG_TEST(create_runs_again_once_all_that_it_awaited_is_ready),
        RIG_TEST(what_is_awaited_must_come_and_be_of_its_class),
        RIG_TEST(ancestors_and_their_needs_are_there_even_after_a_hold),
        RIG_TEST(a_call_from_the_wrong_callback_is_a_usage_error),
        RIG_TEST(finish_runs_by_phase_and_then_in_saved_order),
        RIG_TEST(a_failure_discards_what_was_not_attached_newest_first),
        RIG_TEST(a_child_that_attach_refuses_is_discarded),
        RIG_TEST(an_attach_that_fails_behind_a_held_sibling_names_the_child),
        RIG_TEST(a_child_or_target_of_another_class_is_an_error),
        RIG_TEST(a_second_base_sees_its_own_part_of_the_object),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
