/* The lenient mode with its report, and delayed links. */
#include "classes/node.h"

#include <stdio.h>

static void log_loss(void *user, tl_loss loss, const tl_error *cause)
{
    static const char *const causes[] = {[-TL_ERR_MISSING] = "missing",
                                         [-TL_ERR_DUPLICATE] = "duplicate",
                                         [-TL_ERR_CIRCLE] = "circle",
                                         [-TL_ERR_WRONG_CLASS] = "class"};
    assert_true(cause->status <= TL_ERR_MISSING && cause->status >= TL_ERR_WRONG_CLASS);
    assert_non_null(strstr(cause->message, cause->class_name));
    rig_log(user, "%s:%s:%d.%s", loss == TL_LOSS_LINK ? "link" : "subtree", causes[-cause->status],
            (int)cause->id, cause->field);
}

static rig *leniently(void **state)
{
    rig *r = *state;
    rig_add(r, node_class());
    ADD(r, .name = "Rock", .size = sizeof(Node));
    r->load.lenient = true;
    r->load.on_loss = log_loss;
    return r;
}

static void refer(tl_out *out, const char *field, uint64_t id)
{
    tl_put_link(tl_put_key(out, field), id);
}

#define assert_logged(r, word)                                                                     \
    do {                                                                                           \
        if (!strstr((r)->log, word))                                                               \
            fail_msg("no %s in: %s", word, (r)->log);                                              \
    } while (0)

static void a_sound_file_reports_nothing(void **state)
{
    rig *r = leniently(state);
    tl_out *out = node_put(r, "a", 0, 1);
    refer(out, "weak_link", 9);
    refer(out, "weak_need", 9);
    assert_loads(r);
    assert_string_equal(r->log, "");
    assert_int_equal(r->root_count, 1);
}

static void bad_links_become_null_and_are_reported(void **state)
{
    rig *r = leniently(state);
    refer(node_put(r, "a", 0, 1), "link", 9);
    refer(node_put(r, "b", 0, 2), "link", 3);
    rig_node(r, "Rock", 0, 3);
    tl_loader *loader = rig_loader(r);
    assert_status(rig_run(loader), TL_OK);
    assert_int_equal(tl_loader_stats(loader)->losses, 2);
    assert_true(tl_loader_close(loader, NULL));
    assert_logged(r, "link:missing:1.link");
    assert_logged(r, "link:class:2.link");
    assert_true(!node_named(r, "a")->link && !node_named(r, "b")->link);
}

static void what_can_never_be_created_is_dropped_with_all_that_needs_it(void **state)
{
    rig *r = leniently(state);
    node_put(r, "root", 0, 1);
    refer(node_put(r, "lost", 1, 2), "need", 9);
    node_put(r, "under", 2, 3);
    node_put(r, "after", 1, 4);
    refer(node_put(r, "needy", 0, 5), "need", 3);
    tl_out *out = node_put(r, "fond", 0, 6);
    refer(out, "link", 2);
    refer(out, "weak_need", 3);
    assert_loads(r);
    assert_logged(r, "subtree:missing:2.need");
    assert_logged(r, "subtree:missing:5.need");
    assert_logged(r, "link:missing:6.link");
    assert_true(r->made_count == 3 && r->root_count == 2);
    assert_ptr_equal(node_named(r, "root")->children[0], node_named(r, "after"));
}

static void visit_late_need(tl_call *call, void *user, tl_object object)
{
    (void)user;
    tl_visit_need(call, "late", &((Node *)tl_pointer(object))->need, "Node");
}

/* Its link is noted before `visit` finds that it cannot be created. */
static void a_dropped_node_takes_its_links_with_it(void **state)
{
    rig *r = leniently(state);
    ADD(r, .name = "Late", .base = "Node", .size = sizeof(Node), .visit = visit_late_need);
    rig_node(r, "Rock", 0, 3);
    refer(node_put(r, "before", 0, 1), "link", 5);
    tl_out *out = rig_node(r, "Late", 0, 2);
    refer(out, "link", 9);
    refer(out, "late", 3);
    refer(node_put(r, "after", 0, 4), "link", 5);
    node_put(r, "target", 0, 5);
    assert_loads(r);
    assert_string_equal(r->log, "discard: subtree:class:2.late ");
    assert_ptr_equal(node_named(r, "before")->link, node_named(r, "target"));
    assert_ptr_equal(node_named(r, "after")->link, node_named(r, "target"));
}

static void a_circle_is_dropped(void **state)
{
    rig *r = leniently(state);
    refer(node_put(r, "a", 0, 1), "need", 2);
    refer(node_put(r, "b", 0, 2), "need", 1);
    node_put(r, "c", 0, 3);
    assert_loads(r);
    assert_logged(r, "subtree:circle:");
    assert_true(r->made_count == 1 && r->roots[0] == node_named(r, "c"));
}

static void a_need_of_the_wrong_class_drops_its_owner(void **state)
{
    rig *r = leniently(state);
    rig_node(r, "Rock", 0, 3);
    refer(node_put(r, "a", 0, 1), "need", 3);
    assert_loads(r);
    assert_string_equal(r->log, "subtree:class:1.need ");
    assert_int_equal(r->made_count, 1);
}

static void of_two_entities_with_one_id_the_first_stays(void **state)
{
    rig *r = leniently(state);
    refer(node_put(r, "first", 0, 1), "need", 2);
    node_put(r, "second", 0, 1);
    node_put(r, "under", 1, 0);
    refer(node_put(r, "b", 0, 2), "link", 1);
    assert_loads(r);
    assert_string_equal(r->log, "subtree:duplicate:1. ");
    assert_int_equal(r->made_count, 2);
    assert_string_equal(node_named(r, "b")->link->name, "first");
}

static void leniency_does_not_cover_bad_values_or_damage(void **state)
{
    rig *r = leniently(state);
    node_put(r, "far too long", 0, 1);
    assert_load_fails(r, TL_ERR_RANGE, "name");
    node_put(r, "a", 0, 1);
    rig_end_file(r);
    r->file.size--;
    assert_false(rig_load(r));
    assert_status(r->error.status, TL_ERR_TRUNCATED);
}

static void peek_in_attach(tl_call *call, void *user, tl_object parent, tl_object child,
                           const char *slot)
{
    (void)call, (void)parent, (void)slot;
    const Node *node = tl_pointer(child);
    rig_log(user, "attach:%d%d", node->link != NULL, node->need != NULL);
}

static void peek_in_finish(tl_call *call, void *user, tl_object object)
{
    (void)call;
    rig_log(user, "finish:%d", ((const Node *)tl_pointer(object))->link != NULL);
}

static void delayed_links_are_null_until_finishing_starts(void **state)
{
    rig *r = *state;
    tl_class node = node_class();
    node.attach = peek_in_attach;
    node.finish = peek_in_finish;
    rig_add(r, node);
    refer(node_put(r, "parent", 0, 1), "link", 1);
    tl_out *out = node_put(r, "child", 1, 2);
    refer(out, "link", 1);
    refer(out, "need", 1);
    r->load.delay_links = true;
    assert_loads(r);
    assert_string_equal(r->log, "attach:01 finish:1 finish:1 ");
}

static void tell(void *user, tl_loss loss, const tl_error *cause)
{
    assert_true(loss == TL_LOSS_LINK && cause->target == 9);
    rig_log(user, "%s", cause->field);
}

static void a_plain_load_tells_of_weak_references_to_externals(void **state)
{
    rig *r = *state;
    rig_new_release(r);
    rig_add(r, node_class());
    Node outside = {.id = 9, .external = true};
    Node a = {"a", .weak_link = &outside, .weak_need = &outside};
    tl_saver *saver = tl_saver_open("weak_external.tl", r->classes, r, NULL);
    tl_saver_add_tree(saver, "Node", &a);
    assert_ok(tl_saver_commit(saver, &r->error), &r->error);
    assert_ok(
        tl_load("weak_external.tl", r->classes, r, &(tl_load_options){.on_loss = tell}, &r->error),
        &r->error);
    assert_int_equal(remove("weak_external.tl"), 0);
    assert_string_equal(r->log, "weak_link weak_need ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(a_plain_load_tells_of_weak_references_to_externals),
        RIG_TEST(a_sound_file_reports_nothing),
        RIG_TEST(bad_links_become_null_and_are_reported),
        RIG_TEST(what_can_never_be_created_is_dropped_with_all_that_needs_it),
        RIG_TEST(a_dropped_node_takes_its_links_with_it),
        RIG_TEST(a_circle_is_dropped),
        RIG_TEST(a_need_of_the_wrong_class_drops_its_owner),
        RIG_TEST(of_two_entities_with_one_id_the_first_stays),
        RIG_TEST(leniency_does_not_cover_bad_values_or_damage),
        RIG_TEST(delayed_links_are_null_until_finishing_starts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
