/* Which object is which when saving, and descriptions that would lose some. */
#include "classes/node.h"

typedef struct Actor {
    uint32_t id;
    int32_t health;
    struct Actor *other, *child, *parent;
} Actor;

typedef struct Guard {
    Actor actor;
    int32_t post;
} Guard;

static const tl_field plain[] = {TL_FIELD(Actor, health)};
static const tl_field numbered[] = {TL_ID(Actor, id), TL_FIELD(Actor, health)};
static const tl_field linking[] = {TL_LINK(Actor, other, "Actor", .weak = true)};
static const tl_field needing[] = {TL_NEED(Actor, other, "Actor")};
static const tl_field guard_fields[] = {TL_FIELD(Guard, post)};

static const Actor *root(const rig *r, size_t index)
{
    return r->roots[index];
}

static bool next_child(tl_call *call, void *user, tl_object parent, tl_child *child)
{
    (void)call, (void)user;
    child->object = tl_object_of(((Actor *)tl_pointer(parent))->child);
    return child->index == 0 && child->object;
}

static void attach(tl_call *call, void *user, tl_object parent, tl_object child, const char *slot)
{
    (void)call, (void)user, (void)slot;
    ((Actor *)tl_pointer(parent))->child = tl_pointer(child);
}

static void roots_at_one_address_are_all_saved(void **state)
{
    rig *r = *state;
    ADD(r, CLASS_AS("Numbered", Actor, numbered));
    tl_registry_add(r->classes, &(tl_class){CLASS_AS("Plain", Actor, plain), .create = rig_create});
    r->save.reachable = r->save.needs_first = true;
    tl_saver *saver = rig_saver(r);
    for (uint32_t i = 1; i <= 10; i++) {
        Actor row = {.id = i, .health = (int32_t)i};
        tl_saver_add_tree(saver, i % 2 ? "Numbered" : "Plain", &row);
    }
    assert_ok(tl_saver_commit(saver, &r->error), &r->error);
    assert_loads(r);
    assert_int_equal(r->root_count, 10);
    assert_int_equal(root(r, 9)->health, 10);
}

static bool save_guard_and_watcher(rig *r, bool guard_first)
{
    Guard guard = {.post = 3};
    Actor watcher = {.other = &guard.actor};
    tl_saver *saver = rig_saver(r);
    if (guard_first)
        tl_saver_add_tree(saver, "Guard", &guard);
    tl_saver_add_tree(saver, "Actor", &watcher);
    if (!guard_first)
        tl_saver_add_tree(saver, "Guard", &guard);
    return tl_saver_commit(saver, &r->error);
}

static void link_through_a_base_reaches_the_derived_object(void **state)
{
    rig *r = *state;
    ADD(r, TL_CLASS(Actor, linking));
    ADD(r, TL_CLASS(Guard, guard_fields), .base = "Actor");
    for (unsigned way = 0; way < 4; way++) {
        size_t watcher = way & 1;
        r->save.reachable = way & 2;
        assert_ok(save_guard_and_watcher(r, watcher), &r->error);
        assert_loads(r);
        assert_int_equal(r->root_count, 2);
        assert_ptr_equal(root(r, watcher)->other, r->roots[!watcher]);
    }
}

static void object_that_was_saved_early_as_its_base_is_refused(void **state)
{
    rig *r = *state;
    ADD(r, TL_CLASS(Actor, needing));
    ADD(r, TL_CLASS(Guard, guard_fields), .base = "Actor");
    r->save.reachable = r->save.needs_first = true;
    assert_ok(save_guard_and_watcher(r, true), &r->error);
    assert_save_fails(r, save_guard_and_watcher(r, false), TL_ERR_USAGE, "Guard", "`identify`");
}

static void *locate(tl_call *call, void *user, tl_object handle)
{
    (void)user;
    return (Actor *)tl_call_data(call) + handle;
}

static void handle_zero_is_not_both_an_object_and_none(void **state)
{
    static const tl_field fields[] = {TL_LINK(Actor, id, "Actor", .as = TL_AS_HANDLE)};
    Actor pool[2] = {{.id = 1}, {.id = 0}};
    rig *r = *state;
    ADD(r, TL_CLASS(Actor, fields), .locate = locate, .data = pool);
    tl_saver *saver = rig_saver(r);
    tl_saver_add_handle(saver, "Actor", 1);
    assert_ok(tl_saver_commit(saver, &r->error), &r->error);
    for (tl_object first = 0; first < 2; first++) {
        saver = rig_saver(r);
        tl_saver_add_handle(saver, "Actor", first);
        tl_saver_add_handle(saver, "Actor", !first);
        assert_save_fails(r, tl_saver_commit(saver, &r->error), TL_ERR_USAGE, "Actor",
                          "null_value");
    }
}

static void id_that_its_field_could_not_take_is_refused(void **state)
{
    rig *r = *state;
    ADD(r, TL_CLASS(Actor, numbered), .referable = true);
    r->save.first_automatic_id = UINT64_C(1) << 32;
    assert_save_fails(r, SAVE(r, "Actor", &(Actor){0}), TL_ERR_RANGE, "Actor", "32 bits");
}

static void node_without_an_id_keeps_the_one_from_create(void **state)
{
    rig *r = *state;
    ADD(r, TL_CLASS(Actor, numbered));
    r->defaults = &(Actor){.id = 500};
    rig_node(r, "Actor", 0, 0);
    assert_loads(r);
    assert_int_equal(root(r, 0)->id, 500);
}

static void circle_of_children_is_named(void **state)
{
    rig *r = *state;
    tl_registry_add(r->classes, &(tl_class){TL_CLASS(Actor, plain), .next_child = next_child});
    Actor pair[2] = {{.child = &pair[1]}, {.child = &pair[0]}};
    assert_save_fails(r, SAVE(r, "Actor", pair), TL_ERR_CIRCLE, "own ancestor, 2 levels up");
}

static bool parent_of(tl_call *call, void *user, tl_object object, tl_identity *parent)
{
    (void)user;
    ++*(size_t *)tl_call_data(call);
    parent->object = tl_object_of(((Actor *)tl_pointer(object))->parent);
    return parent->object != 0;
}

static void parent_is_asked_once_for_each_object(void **state)
{
    enum {
        DEPTH = 200
    };
    static Actor needy[DEPTH];
    static Actor needed[DEPTH];
    for (size_t i = 1; i < DEPTH; i++) {
        needy[i] = (Actor){.other = &needed[i], .parent = &needy[i - 1]};
        needy[i - 1].child = &needy[i];
        needed[i].parent = &needed[i - 1];
        needed[i - 1].child = &needed[i];
    }
    size_t calls = 0;
    rig *r = *state;
    ADD(r, TL_CLASS(Actor, needing), .next_child = next_child, .attach = attach,
        .parent = parent_of, .data = &calls);
    r->save.reachable = r->save.needs_first = true;
    assert_saves(r, "Actor", needy);
    assert_int_equal(calls, DEPTH);
}

static tl_object create_and_join(tl_call *call, void *user)
{
    tl_object made = rig_create(call, user);
    tl_object parent;
    if (tl_call_parent(call, "Actor", &parent))
        attach(call, user, parent, made, NULL);
    return made;
}

static void half_of_what_children_need_is_refused(void **state)
{
    rig *r = *state;
    Actor parent = {.child = &(Actor){.health = 2}};
    ADD(r, TL_CLASS(Actor, plain), .attach = attach);
    assert_save_fails(r, SAVE(r, "Actor", &parent), TL_ERR_USAGE, "Actor", "no `next_child`");
    rig_new_release(r);
    ADD(r, TL_CLASS(Actor, plain), .next_child = next_child);
    assert_saves(r, "Actor", &parent);
    assert_load_fails(r, TL_ERR_USAGE, "Actor", "no `attach`");
    const tl_class legal[] = {
        {TL_CLASS(Actor, plain), .attach = attach},
        {TL_CLASS(Actor, plain), .next_child = next_child, .create = create_and_join}};
    for (size_t i = 0; i < TL_COUNT(legal); i++) {
        rig_new_release(r);
        rig_add(r, legal[i]);
        assert_loads(r);
        assert_int_equal(root(r, 0)->child->health, 2);
    }
}

static void table_without_its_count_is_refused(void **state)
{
    rig *r = *state;
    tl_registry_add(r->classes, &(tl_class){.name = "Actor", .fields = plain});
    assert_mistake(r, "Actor", "field_count");
}

/* The class's data says whether the two are in a struct, and whether the living one comes first. */
static void visit_speeds(tl_call *call, void *user, tl_object object)
{
    (void)user;
    Guard *guard = tl_pointer(object);
    unsigned way = *(const unsigned *)tl_call_data(call);
    if (way & 1 && !tl_visit_begin_struct(call, "in"))
        return;
    if (way & 2)
        TL_VISIT(call, "speed", guard->post);
    if (tl_call_is_loading(call)) {
        tl_visit_was(call, "speed");
        TL_VISIT(call, "top_speed", guard->actor.health);
    }
    if (!(way & 2))
        TL_VISIT(call, "speed", guard->post);
    if (way & 1)
        tl_visit_end(call);
}

static void earlier_name_in_visit_takes_no_living_field(void **state)
{
    rig *r = *state;
    unsigned way = 0;
    ADD(r, .name = "Guard", .size = sizeof(Guard), .visit = visit_speeds, .data = &way);
    for (; way < 4; way++) {
        assert_saves(r, "Guard", &(Guard){.post = 5});
        if (way < 2) {
            assert_load_fails(r, TL_ERR_USAGE, "Guard", "\"speed\"", "visit it first");
        } else {
            assert_loads(r);
            assert_int_equal(root(r, 0)->health, 0);
        }
    }
}

static void an_automatic_id_does_not_pass_for_an_unsaved_target(void **state)
{
    rig *r = *state;
    rig_add(r, node_class());
    Node unsaved = {.id = 2};
    Node a = {"a", .weak_link = &unsaved};
    Node b = {.name = "b"};
    assert_save_fails(r, SAVE(r, "Node", &a, &b), TL_ERR_DUPLICATE, "2 is both",
                      "first_automatic_id");
    r->save.first_automatic_id = 3;
    assert_saves(r, "Node", &a, &b);
}

static void errors_of_the_checks_name_the_owning_entity(void **state)
{
    rig *r = *state;
    rig_add(r, node_class());
    Node owner = {.id = 4242}, first = {0}, job = {0}, step = {0}, gone = {.id = 7};
    node_adopt(&owner, &first);
    node_adopt(node_adopt(&owner, &job), &step);
    r->save.automatic_ids = false;
    job.link = &gone;
    assert_save_fails(r, SAVE(r, "Node", &owner), TL_ERR_MISSING, "Node 4242 > Node[1].link: ");
    r->save.unchecked = true;
    assert_saves(r, "Node", &owner);
    assert_load_fails(r, TL_ERR_MISSING, "Node 4242 > Node[1].link: ");

    job.link = NULL;
    step.link = &gone;
    assert_saves(r, "Node", &owner);
    assert_load_fails(r, TL_ERR_MISSING, "Node 4242 > ... > Node[0].link: ");
    r->save.unchecked = false;
    assert_save_fails(r, SAVE(r, "Node", &owner), TL_ERR_MISSING,
                      "Node 4242 > ... > Node[0].link: ");

    job.need = &gone;
    node_adopt(&step, &gone);
    assert_save_fails(r, SAVE(r, "Node", &owner), TL_ERR_CIRCLE, "Node 4242 > Node (node 3).need");
}

static void two_reached_objects_with_one_id_are_refused(void **state)
{
    rig *r = *state;
    rig_add(r, node_class());
    Node first = {.id = 5}, second = {.id = 5};
    r->save.reachable = true;
    assert_save_fails(r, SAVE(r, "Node", &(Node){.link = &first, .need = &second}),
                      TL_ERR_DUPLICATE, ".need", "5");
}

static uint64_t numbered_links[2];

static tl_object create_numbered(tl_call *call, void *user)
{
    (void)user;
    return tl_call_id(call) - 1;
}

static void *locate_numbered(tl_call *call, void *user, tl_object handle)
{
    (void)call, (void)user;
    return &numbered_links[handle];
}

static void a_load_does_not_turn_a_link_into_none(void **state)
{
    static const tl_field link = {
        .member = "to", .kind = TL_KIND_LINK, .size = 8, .as = TL_AS_HANDLE};
    rig *r = *state;
    ADD(r, .name = "N", .fields = &link, .field_count = 1, .create = create_numbered,
        .locate = locate_numbered);
    rig_node(r, "N", 0, 1);
    tl_put_link(tl_put_key(rig_node(r, "N", 0, 2), "to"), 1);
    for (int delays = 0; delays < 2; delays++) {
        r->load.delay_links = delays;
        assert_load_fails(r, TL_ERR_USAGE, "N 2.to", "null_value");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(two_reached_objects_with_one_id_are_refused),
        RIG_TEST(a_load_does_not_turn_a_link_into_none),
        RIG_TEST(an_automatic_id_does_not_pass_for_an_unsaved_target),
        RIG_TEST(errors_of_the_checks_name_the_owning_entity),
        RIG_TEST(roots_at_one_address_are_all_saved),
        RIG_TEST(link_through_a_base_reaches_the_derived_object),
        RIG_TEST(object_that_was_saved_early_as_its_base_is_refused),
        RIG_TEST(handle_zero_is_not_both_an_object_and_none),
        RIG_TEST(id_that_its_field_could_not_take_is_refused),
        RIG_TEST(node_without_an_id_keeps_the_one_from_create),
        RIG_TEST(circle_of_children_is_named),
        RIG_TEST(parent_is_asked_once_for_each_object),
        RIG_TEST(half_of_what_children_need_is_refused),
        RIG_TEST(table_without_its_count_is_refused),
        RIG_TEST(earlier_name_in_visit_takes_no_living_field),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
