/* The saver: ids, its checks, what is reachable, and ids that the engine provides. */
#include "classes/node.h"

static rig *with_nodes(void **state)
{
    rig_add(*state, node_class());
    return *state;
}

static void automatic_ids_go_by_first_mention(void **state)
{
    rig *r = with_nodes(state);
    Node c = {.name = "c"};
    assert_saves(r, "Node", &(Node){"a", .link = &c}, &(Node){.name = "b"}, &c);
    assert_string_equal(rig_outline(r, false), "Node#1 Node#3 Node#2");
}

static void automatic_ids_can_start_above_the_engines(void **state)
{
    rig *r = with_nodes(state);
    Node old = {"old", .id = 1};
    Node young = {.name = "young"};
    assert_save_fails(r, SAVE(r, "Node", &young, &old), TL_ERR_DUPLICATE, "Node 1");
    r->save.first_automatic_id = 100;
    assert_saves(r, "Node", &young, &old);
    assert_string_equal(rig_outline(r, false), "Node#100 Node#1");
}

static void only_classes_that_can_be_referred_to_get_automatic_ids(void **state)
{
    rig *r = with_nodes(state);
    ADD(r, .name = "Dust");
    ADD(r, .name = "Gem", .referable = true);
    ADD(r, .name = "Twig", .base = "Node");
    Node objects[3] = {0};
    tl_saver *saver = rig_saver(r);
    tl_saver_add_tree(saver, "Dust", &objects[0]);
    tl_saver_add_tree(saver, "Gem", &objects[1]);
    tl_saver_add_tree(saver, "Twig", &objects[2]);
    assert_ok(tl_saver_commit(saver, &r->error), &r->error);
    assert_string_equal(rig_outline(r, false), "Dust Gem#1 Twig#2");
}

static void an_error_about_an_automatic_id_suggests_its_cause(void **state)
{
    rig *r = with_nodes(state);
    Node forgotten = {.name = "b"};
    Node a = {"a", .link = &forgotten};
    assert_save_fails(r, SAVE(r, "Node", &a), TL_ERR_MISSING, "Node 1.link", "add the tree");
    assert_save_fails(r, SAVE(r, "Node", &forgotten, &forgotten), TL_ERR_DUPLICATE,
                      "each object once");
}

static void a_target_without_an_id_is_an_error(void **state)
{
    rig *r = with_nodes(state);
    r->save.automatic_ids = false;
    Node b = {.name = "b"};
    assert_false(SAVE(r, "Node", &(Node){"a", .link = &b, .id = 1}, &b));
    assert_error(&r->error, r->error.status, "Node 1.link", "id");
}

static void a_save_that_could_not_be_loaded_is_refused(void **state)
{
    rig *r = with_nodes(state);
    Node a = {"a", .id = 1};
    Node b = {"b", .link = &a, .id = 2};
    assert_save_fails(r, SAVE(r, "Node", &b), TL_ERR_MISSING, "Node 2.link", "1");
    assert_save_fails(r, SAVE(r, "Node", &a, &a), TL_ERR_DUPLICATE, "Node 1");
    a.need = &b;
    b.need = &a;
    assert_save_fails(r, SAVE(r, "Node", &a, &b), TL_ERR_CIRCLE, "Node 1", "Node 2");
    assert_null(r->file.data);
    r->save.unchecked = true;
    assert_saves(r, "Node", &a, &b);
    assert_load_fails(r, TL_ERR_CIRCLE, "Node 1", "Node 2");
}

typedef struct Ticket {
    uint64_t id, holder;
} Ticket;

static void a_plain_id_of_the_wrong_class_is_not_saved(void **state)
{
    rig *r = with_nodes(state);
    static const tl_field fields[] = {TL_ID(Ticket, id),
                                      TL_LINK(Ticket, holder, "Node", .as = TL_AS_ID)};
    ADD(r, TL_CLASS(Ticket, fields));
    r->save.automatic_ids = false;
    assert_save_fails(r, SAVE(r, "Ticket", &(Ticket){1, 2}, &(Ticket){2, 0}), TL_ERR_WRONG_CLASS,
                      "Ticket 1.holder");
}

static void an_object_added_twice_is_a_duplicate(void **state)
{
    rig *r = with_nodes(state);
    Node parent = {.name = "parent"};
    Node *child = node_adopt(&parent, &(Node){.name = "child"});
    assert_save_fails(r, SAVE(r, "Node", &parent, child), TL_ERR_DUPLICATE, "Node");
    node_adopt(child, &parent);
    assert_save_fails(r, SAVE(r, "Node", &parent), TL_ERR_DUPLICATE, "Node");
}

static void weak_references_to_what_is_not_saved_become_null(void **state)
{
    rig *r = with_nodes(state);
    Node gone = {.name = "gone"};
    Node there = {.name = "there"};
    assert_saves(r, "Node", &(Node){"a", .weak_link = &gone, .weak_need = &gone},
                 &(Node){"b", .weak_link = &there, .weak_need = &there}, &there);
    r->defaults = &(Node){.weak_link = &gone, .weak_need = &gone};
    assert_loads(r);
    const Node *a = r->roots[0];
    const Node *b = r->roots[1];
    assert_true(!a->weak_link && !a->weak_need);
    assert_true(b->weak_link == r->roots[2] && b->weak_need == r->roots[2]);
}

static void the_dead_are_left_out_and_references_to_them_are_null(void **state)
{
    rig *r = with_nodes(state);
    Node dead = {"dead", .dead = true};
    Node parent = {"parent", .link = &dead, .need = &dead};
    node_adopt(&dead, &(Node){.name = "under"});
    node_adopt(&parent, &dead);
    node_adopt(&parent, &(Node){.name = "alive"});
    r->save.reachable = true;
    assert_saves(r, "Node", &parent);
    assert_string_equal(node_names_in_file(r), "parent .alive ");
    assert_loads(r);
    assert_true(!node_named(r, "parent")->link && !node_named(r, "parent")->need);
}

static void what_is_reachable_follows_the_roots_once(void **state)
{
    rig *r = with_nodes(state);
    Node root = {.name = "root"};
    Node added = {.name = "added"};
    Node far = {"far", .link = &root, .need = &added};
    Node near = {"near", .link = &far, .need = &far};
    root.link = &near;
    node_adopt(&far, &(Node){.name = "child"});
    r->save.reachable = true;
    assert_saves(r, "Node", &root, &added);
    assert_string_equal(node_names_in_file(r), "root added near far .child ");
    assert_loads(r);
    assert_ptr_equal(node_named(r, "root")->link->need->link, r->roots[0]);
}

static bool find_parent(tl_call *call, void *user, tl_object object, tl_identity *parent)
{
    (void)call, (void)user;
    parent->object = tl_object_of(((const Node *)tl_pointer(object))->parent);
    return parent->object != 0;
}

static void reaching_a_child_saves_its_whole_tree(void **state)
{
    rig *r = *state;
    tl_class node = node_class();
    node.parent = find_parent;
    rig_add(r, node);
    Node top = {.name = "top"};
    Node *middle = node_adopt(&top, &(Node){.name = "middle"});
    Node *leaf = node_adopt(middle, &(Node){.name = "leaf"});
    r->save.reachable = true;
    assert_saves(r, "Node", &(Node){"root", .link = leaf, .need = middle});
    assert_string_equal(node_names_in_file(r), "root top .middle ..leaf ");
    r->save.needs_first = true;
    assert_saves(r, "Node", &(Node){"root", .link = leaf, .need = middle});
    assert_string_equal(node_names_in_file(r), "top .middle ..leaf root ");
}

static void needs_first_writes_a_chain_backwards(void **state)
{
    rig *r = with_nodes(state);
    Node c = {.name = "c"};
    Node b = {"b", .need = &c};
    Node a = {.name = "a"};
    node_adopt(&a, &(Node){"child", .need = &b});
    c.link = &a;
    r->save.reachable = r->save.needs_first = true;
    assert_saves(r, "Node", &a, &c);
    assert_string_equal(node_names_in_file(r), "c b a .child ");
    tl_loader *loader = rig_loader(r);
    assert_status(rig_run(loader), TL_OK);
    assert_int_equal(tl_loader_stats(loader)->holds, 0);
    assert_true(tl_loader_close(loader, NULL));
}

static void needs_first_copes_with_trees_that_need_each_other(void **state)
{
    rig *r = with_nodes(state);
    Node a = {.name = "a"};
    Node b = {.name = "b"};
    node_adopt(&a, &(Node){"a1", .need = &b});
    node_adopt(&b, &(Node){"b1", .need = &a});
    r->save.reachable = r->save.needs_first = true;
    assert_saves(r, "Node", &a);
    assert_loads(r);
    assert_int_equal(r->made_count, 4);
    assert_ptr_equal(node_named(r, "a1")->need, node_named(r, "b"));
}

typedef struct Pointer {
    void *anything;
} Pointer;

static void identify_any(tl_call *call, void *user, tl_identity *identity)
{
    (void)call, (void)user;
    identity->class_name = "Pointer";
}

static void the_options_identify_objects_of_no_declared_class(void **state)
{
    rig *r = *state;
    static const tl_field fields[] = {TL_LINK(Pointer, anything, NULL)};
    ADD(r, TL_CLASS(Pointer, fields), .referable = true);
    Pointer self = {&self};
    assert_save_fails(r, SAVE(r, NULL, &self), TL_ERR_USAGE, "identify");
    r->save.identify = identify_any;
    assert_saves(r, NULL, &self);
    assert_loads(r);
    assert_ptr_equal(((Pointer *)r->roots[0])->anything, r->roots[0]);
}

static void identify_cannot_name_an_unrelated_class(void **state)
{
    rig *r = with_nodes(state);
    ADD(r, .name = "Rock", .referable = true);
    Node rock = {.class_name = "Rock"};
    r->save.reachable = true;
    assert_save_fails(r, SAVE(r, "Node", &(Node){.link = &rock}), TL_ERR_WRONG_CLASS, "Rock");
}

/* ---- External ids ---- */

static Node statue = {"statue", .id = 500, .external = true};

static rig *with_external(void **state)
{
    rig *r = with_nodes(state);
    r->save.reachable = true;
    assert_saves(r, "Node", &(Node){"a", .link = &statue, .need = &statue});
    return r;
}

static void an_external_is_marked_and_not_saved(void **state)
{
    rig *r = with_external(state);
    assert_string_equal(node_names_in_file(r), "a ");
    tl_loader *loader = rig_loader(r);
    assert_status(rig_run(loader), TL_WAITING);
    uint64_t id = 0;
    assert_true(tl_loader_awaited(loader, &id, 1) == 1 && id == 500);
    assert_true(r->made_count == 0 && tl_loader_progress(loader) < 1);
    tl_loader_provide(loader, 500, "Node", tl_object_of(&statue));
    assert_status(rig_run(loader), TL_OK);
    assert_ok(tl_loader_close(loader, &r->error), &r->error);
    assert_true(node_named(r, "a")->link == &statue && node_named(r, "a")->need == &statue);
}

static void a_declined_external_is_missing(void **state)
{
    rig *r = with_external(state);
    tl_loader *loader = rig_loader(r);
    tl_loader_decline(loader, 500);
    assert_status(rig_run(loader), TL_ERR_MISSING);
    assert_false(tl_loader_close(loader, &r->error));
    assert_int_equal(r->error.target, 500);
}

static void a_provided_object_must_be_of_the_targets_class(void **state)
{
    rig *r = with_external(state);
    ADD(r, .name = "Rock");
    tl_loader *loader = rig_loader(r);
    tl_loader_provide(loader, 500, "Rock", 1);
    assert_status(rig_run(loader), TL_ERR_WRONG_CLASS);
    assert_false(tl_loader_close(loader, NULL));
}

static void a_provided_id_cannot_also_be_in_the_file(void **state)
{
    rig *r = with_nodes(state);
    node_put(r, "a", 0, 500);
    tl_loader *loader = rig_loader(r);
    tl_loader_provide(loader, 500, NULL, tl_object_of(&statue));
    assert_status(rig_run(loader), TL_ERR_DUPLICATE);
    assert_false(tl_loader_close(loader, NULL));
}

static void the_loader_can_make_an_id_external(void **state)
{
    rig *r = with_nodes(state);
    tl_put_need(tl_put_key(node_put(r, "a", 0, 1), "need"), 500);
    tl_loader *loader = rig_loader(r);
    tl_loader_add_external(loader, 500);
    assert_status(rig_run(loader), TL_WAITING);
    assert_false(tl_loader_close(loader, &r->error));
    assert_status(r->error.status, TL_ERR_CANCELLED);
}

static void the_saver_refuses_what_makes_no_sense(void **state)
{
    rig *r = with_nodes(state);
    ADD(r, .name = "Rock");
    tl_saver *saver = rig_saver(r);
    tl_saver_add_tree(saver, "Node", NULL);
    assert_status(tl_saver_status(saver), TL_ERR_USAGE);
    assert_save_fails(r, tl_saver_commit(saver, &r->error), TL_ERR_USAGE, "null");

    Node parent = {.name = "parent"};
    node_adopt(&parent, &(Node){.class_name = "Rock"});
    assert_save_fails(r, SAVE(r, "Node", &parent), TL_ERR_WRONG_CLASS, "Rock");
    r->save.needs_first = true;
    assert_save_fails(r, SAVE(r, "Node", &(Node){.id = 0}), TL_ERR_USAGE, "reachable");
}

static void what_comes_after_the_first_poll_is_reported(void **state)
{
    rig *r = with_nodes(state);
    tl_saver *saver = rig_saver(r);
    assert_int_equal(tl_saver_poll(saver), TL_OK);
    tl_saver_add_tree(saver, "Node", &(Node){.name = "late"});
    assert_save_fails(r, tl_saver_commit(saver, &r->error), TL_ERR_USAGE, "after the first poll");
}

static void an_object_that_could_not_be_created_is_not_saved(void **state)
{
    rig *r = with_nodes(state);
    tl_registry_add(r->classes, &(tl_class){.name = "Abstract"});
    assert_save_fails(r, SAVE(r, "Abstract", r), TL_ERR_USAGE, "Abstract", "`create`");
}

static void automatic_ids_pass_over_external_ones(void **state)
{
    rig *r = with_nodes(state);
    tl_saver *saver = rig_saver(r);
    tl_saver_add_external(saver, 1);
    tl_saver_add_tree(saver, "Node", &(Node){.name = "a"});
    assert_ok(tl_saver_commit(saver, &r->error), &r->error);
    assert_string_equal(rig_outline(r, false), "Node#2");
}

typedef struct Bead {
    uint64_t id;
    struct Bead *friend, *child;
    char name[4];
} Bead;

static bool next_bead(tl_call *call, void *user, tl_object parent, tl_child *child)
{
    (void)call, (void)user;
    child->object = tl_object_of(((const Bead *)tl_pointer(parent))->child);
    return child->index == 0 && child->object;
}

static void many_roots_at_once_are_saved_as_they_are_one_by_one(void **state)
{
    enum {
        ROOTS = 100
    };
    static const tl_field fields[] = {TL_ID(Bead, id), TL_LINK(Bead, friend, "Bead"),
                                      TL_FIELD(Bead, name)};
    rig *r = *state;
    ADD(r, TL_CLASS(Bead, fields), .next_child = next_bead);
    r->save.automatic_ids = false;
    Bead beads[ROOTS][2];
    const Bead *roots[ROOTS];
    for (size_t i = 0; i < ROOTS; i++) {
        beads[i][0] = (Bead){i + 1, beads[i * 7 % ROOTS], i % 3 ? &beads[i][1] : NULL, "a"};
        beads[i][1] = (Bead){.friend = beads[i]};
        roots[i] = beads[i];
    }
    tl_buffer one_by_one = {0};
    tl_saver *saver = tl_saver_open_sink(&(tl_sink){.buffer = &one_by_one}, r->classes, r, NULL);
    for (size_t i = 0; i < ROOTS; i++)
        tl_saver_add_tree(saver, "Bead", roots[i]);
    assert_ok(tl_saver_commit(saver, &r->error), &r->error);
    saver = rig_saver(r);
    tl_saver_add_trees(saver, "Bead", (const void *)roots, ROOTS);
    assert_ok(tl_saver_commit(saver, &r->error), &r->error);
    assert_int_equal(r->file.size, one_by_one.size);
    assert_memory_equal(r->file.data, one_by_one.data, one_by_one.size);
    tl_buffer_release(&one_by_one);

    memcpy(beads[4][1].name, "full", 4);
    saver = rig_saver(r);
    tl_saver_add_trees(saver, "Bead", (const void *)roots, ROOTS);
    assert_save_fails(r, tl_saver_commit(saver, &r->error), TL_ERR_RANGE, "Bead 5 > Bead[0].name");
}

static void no_object_is_read_after_the_first_poll(void **state)
{
    rig *r = with_nodes(state);
    r->save.reachable = r->save.background = true;
    Node far = {.name = "far"};
    tl_saver *saver = rig_saver(r);
    tl_saver_add_tree(saver, "Node", &(Node){"near", .link = &far});
    assert_true(tl_saver_poll(saver) >= TL_OK);
    memset(&far, 0xee, sizeof far);
    assert_ok(tl_saver_commit(saver, &r->error), &r->error);
    assert_string_equal(node_names_in_file(r), "near far ");
}

static void parents_that_go_round_in_a_circle_are_an_error(void **state)
{
    rig *r = *state;
    tl_class node = node_class();
    node.parent = find_parent;
    rig_add(r, node);
    Node loop = {"loop", .parent = &loop};
    r->save.reachable = true;
    r->save.limits = &(tl_limits){.depth = 100};
    assert_save_fails(r, SAVE(r, "Node", &(Node){.link = &loop}), TL_ERR_LIMIT, "parents");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(automatic_ids_go_by_first_mention),
        RIG_TEST(automatic_ids_can_start_above_the_engines),
        RIG_TEST(only_classes_that_can_be_referred_to_get_automatic_ids),
        RIG_TEST(an_error_about_an_automatic_id_suggests_its_cause),
        RIG_TEST(a_target_without_an_id_is_an_error),
        RIG_TEST(a_save_that_could_not_be_loaded_is_refused),
        RIG_TEST(a_plain_id_of_the_wrong_class_is_not_saved),
        RIG_TEST(an_object_added_twice_is_a_duplicate),
        RIG_TEST(weak_references_to_what_is_not_saved_become_null),
        RIG_TEST(the_dead_are_left_out_and_references_to_them_are_null),
        RIG_TEST(what_is_reachable_follows_the_roots_once),
        RIG_TEST(reaching_a_child_saves_its_whole_tree),
        RIG_TEST(needs_first_writes_a_chain_backwards),
        RIG_TEST(needs_first_copes_with_trees_that_need_each_other),
        RIG_TEST(the_options_identify_objects_of_no_declared_class),
        RIG_TEST(identify_cannot_name_an_unrelated_class),
        RIG_TEST(an_external_is_marked_and_not_saved),
        RIG_TEST(a_declined_external_is_missing),
        RIG_TEST(a_provided_object_must_be_of_the_targets_class),
        RIG_TEST(a_provided_id_cannot_also_be_in_the_file),
        RIG_TEST(the_loader_can_make_an_id_external),
        RIG_TEST(the_saver_refuses_what_makes_no_sense),
        RIG_TEST(what_comes_after_the_first_poll_is_reported),
        RIG_TEST(an_object_that_could_not_be_created_is_not_saved),
        RIG_TEST(automatic_ids_pass_over_external_ones),
        RIG_TEST(many_roots_at_once_are_saved_as_they_are_one_by_one),
        RIG_TEST(no_object_is_read_after_the_first_poll),
        RIG_TEST(parents_that_go_round_in_a_circle_are_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
