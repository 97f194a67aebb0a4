/* Kept data whose owner or target has gone or moved, and the ids of kept entities. */
#include "classes/node.h"

#include <treeline/layer.h>

static void log_loss(void *user, tl_loss loss, const tl_error *cause)
{
    rig_log(user, "%s:%s.%s",
            loss == TL_LOSS_LINK    ? "link"
            : loss == TL_LOSS_FIELD ? "field"
                                    : "subtree",
            cause->class_name, cause->field);
}

static rig *without_mod(void **state)
{
    rig *r = *state;
    rig_add(r, node_class());
    r->load.unknown_classes = r->load.unknown_fields = TL_UNKNOWN_KEEP;
    r->save.kept = r->load.kept = tl_kept_create(&r->counter.allocator);
    return r;
}

static tl_out *put_mod(rig *r, const char *name, uint32_t depth, uint64_t id)
{
    tl_out *out = rig_node(r, "Mod", depth, id);
    tl_put_string(tl_put_key(out, "name"), name);
    return out;
}

static void write_chain_of_needs(rig *r)
{
    tl_put_need(tl_put_key(put_mod(r, "next", 0, 0), "need"), 3);
    put_mod(r, "root", 0, 0);
    tl_put_need(tl_put_key(put_mod(r, "eat", 1, 2), "inn"), 1);
    put_mod(r, "below", 2, 3);
    tl_put_link(tl_put_key(put_mod(r, "fan", 1, 0), "idol"), 2);
    tl_put_need(tl_put_key(node_put(r, "a", 0, 9), "spell"), 3);
    node_put(r, "inn", 0, 1);
}

static void a_kept_node_goes_with_its_need_and_takes_along_what_needs_it(void **state)
{
    rig *r = without_mod(state);
    write_chain_of_needs(r);
    assert_loads(r);
    tl_kept_forget(r->load.kept, "Node", tl_object_of(node_named(r, "inn")));
    assert_saves(r, "Node", node_named(r, "a"));
    assert_error(&r->error, TL_OK, "4 losses", "Mod 2.inn", "entity 1 is gone");
    r->save.on_loss = log_loss;
    assert_saves(r, "Node", node_named(r, "a"));
    assert_string_equal(r->error.message, "");
    assert_string_equal(r->log, "subtree:Mod.inn subtree:Mod.need link:Mod.idol field:Node.spell ");
    assert_string_equal(node_names_in_file(r), "root .fan a ");
}

static void a_need_that_identify_calls_dead_is_gone_too(void **state)
{
    rig *r = without_mod(state);
    write_chain_of_needs(r);
    assert_loads(r);
    node_named(r, "inn")->dead = true;
    assert_saves(r, "Node", node_named(r, "a"));
    assert_string_equal(node_names_in_file(r), "root .fan a ");
}

static void an_owner_that_is_not_saved_is_refused_until_it_is_explained(void **state)
{
    rig *r = without_mod(state);
    tl_put_int(tl_put_key(node_put(r, "a", 0, 1), "mana"), 50);
    put_mod(r, "m", 1, 0);
    assert_loads(r);
    Node moved = *(Node *)r->roots[0];
    assert_save_fails(r, SAVE(r, "Node", &moved), TL_ERR_UNKNOWN, "Node 1.mana", "tl_kept_move");
    r->save.on_loss = log_loss;
    assert_saves(r, "Node", &moved);
    assert_string_equal(r->log, "field:Node.mana ");

    r->save.on_loss = NULL;
    tl_kept_move(r->load.kept, "Node", tl_object_of(r->roots[0]), tl_object_of(&moved));
    assert_saves(r, "Node", &moved);
    assert_string_equal(r->error.message, "");
    assert_non_null(strstr(rig_outline(r, true), "mana:int) .Mod"));
}

static void kept_entities_keep_their_ids_among_automatic_ones(void **state)
{
    rig *r = without_mod(state);
    node_put(r, "a", 0, 7);
    node_put(r, "b", 0, 8);
    put_mod(r, "m", 0, 2);
    put_mod(r, "n", 0, 42);
    assert_loads(r);
    assert_saves(r, "Node", r->roots[0], r->roots[1]);
    assert_string_equal(rig_outline(r, false), "Node#1 Node#3 Mod#2 Mod#42");
    node_named(r, "a")->id = 42;
    assert_save_fails(r, SAVE(r, "Node", r->roots[0]), TL_ERR_DUPLICATE, "first_kept_id");
}

static void move_friend(tl_call *call, void *user, tl_object object, uint32_t saved_version)
{
    (void)user, (void)saved_version;
    static const tl_field link = TL_LINK(Node, link, "Node");
    tl_call_get(call, tl_value_find(tl_call_field(call, "ties"), "friend"), &link,
                tl_pointer(object));
}

static void a_kept_link_follows_a_migration(void **state)
{
    rig *r = without_mod(state);
    ADD(r, .name = "Hero", .size = sizeof(Node), .base = "Node", .version = 1,
        .migrate = move_friend);
    tl_out *out = tl_put_key(rig_node(r, "Hero", 0, 1), "ties");
    tl_put_begin_struct(out);
    tl_put_link(tl_put_key(out, "friend"), 5);
    tl_put_end(out);
    put_mod(r, "m", 0, 5);
    assert_loads(r);
    assert_saves(r, "Node", r->roots[0]);
    assert_string_equal(r->error.message, "");
    tl_reader *reader =
        tl_reader_open_source(&(tl_source){.data = r->file.data, .size = r->file.size}, NULL);
    const tl_node *node;
    assert_true(tl_reader_next(reader, &node));
    assert_int_equal(tl_value_id(tl_node_find(node, "link")), 5);
    assert_true(tl_reader_close(reader, NULL));
}

/* Its object is the ticket. */
static void visit_ticket(tl_call *call, void *user, tl_object object)
{
    (void)user;
    uint64_t *ticket = tl_pointer(object);
    tl_value value;
    if (!tl_call_is_loading(call))
        tl_put_link(tl_visit_out(call, "pet"), tl_call_redeem(call, *ticket));
    else if (tl_visit_value(call, "pet", &value))
        *ticket = tl_call_ticket(call, value, false);
}

static void a_ticket_serves_its_own_load_alone(void **state)
{
    rig *r = without_mod(state);
    ADD(r, .name = "Owner", .size = sizeof(uint64_t), .visit = visit_ticket);
    tl_put_link(tl_put_key(rig_node(r, "Owner", 0, 0), "pet"), 5);
    put_mod(r, "m", 0, 5);
    assert_loads(r);
    uint64_t earlier = *(uint64_t *)r->roots[0];
    assert_saves(r, "Owner", r->roots[0]);
    assert_string_equal(r->error.message, "");

    tl_kept *first = r->load.kept;
    r->save.kept = r->load.kept = tl_kept_create(NULL);
    tl_kept_destroy(first);
    assert_loads(r);
    assert_saves(r, "Owner", &earlier);
    assert_error(&r->error, TL_OK, "kept entity 5");
}

static void a_missing_base_keeps_its_version(void **state)
{
    rig *r = without_mod(state);
    tl_layout layout = {
        .class_name = "Node", .bases = &(tl_layout_base){"Magic", 2}, .base_count = 1};
    tl_put_int(tl_put_key(rig_node_as(r, &layout, 0, 1, NULL), "mana"), 5);
    assert_loads(r);
    assert_saves(r, "Node", r->roots[0]);
    tl_reader *reader =
        tl_reader_open_source(&(tl_source){.data = r->file.data, .size = r->file.size}, NULL);
    const tl_node *node;
    assert_true(tl_reader_next(reader, &node) && node->layout->base_count == 1);
    assert_true(node->layout->bases->version == 2 && tl_value_int(tl_node_find(node, "mana")) == 5);
    assert_true(tl_reader_close(reader, NULL));
}

static void forgetting_under_a_wrong_class_name_fails_the_save(void **state)
{
    rig *r = without_mod(state);
    tl_put_int(tl_put_key(node_put(r, "a", 0, 1), "mana"), 50);
    assert_loads(r);
    tl_kept_forget(r->load.kept, "Nod", tl_object_of(r->roots[0]));
    assert_save_fails(r, SAVE(r, "Node", r->roots[0]), TL_ERR_USAGE, "\"Nod\"");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(a_missing_base_keeps_its_version),
        RIG_TEST(forgetting_under_a_wrong_class_name_fails_the_save),
        RIG_TEST(a_kept_node_goes_with_its_need_and_takes_along_what_needs_it),
        RIG_TEST(a_need_that_identify_calls_dead_is_gone_too),
        RIG_TEST(an_owner_that_is_not_saved_is_refused_until_it_is_explained),
        RIG_TEST(kept_entities_keep_their_ids_among_automatic_ones),
        RIG_TEST(a_kept_link_follows_a_migration),
        RIG_TEST(a_ticket_serves_its_own_load_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
