/* Classes and fields that the game does not know: refused, skipped or kept. */
#include "classes/node.h"

static tl_out *put_mod(rig *r, const char *name, uint32_t depth, uint64_t id)
{
    tl_out *out = rig_node(r, "Mod", depth, id);
    tl_put_string(tl_put_key(out, "name"), name);
    return out;
}

static void link_to(tl_out *out, const char *field, uint64_t id)
{
    tl_put_link(tl_put_key(out, field), id);
}

static rig *without_mod(void **state, tl_unknown unknown)
{
    rig *r = *state;
    rig_new_release(r);
    rig_add(r, node_class());
    r->load.unknown_classes = r->load.unknown_fields = unknown;
    if (unknown == TL_UNKNOWN_KEEP)
        r->save.kept = r->load.kept = tl_kept_create(&r->counter.allocator);
    return r;
}

/* Loads the rig's file in a game that knows Mod. */
static void load_with_mod(void **state)
{
    rig *r = without_mod(state, TL_UNKNOWN_REFUSE);
    ADD(r, .name = "Mod", .size = sizeof(Node), .base = "Node");
    assert_loads(r);
}

static bool save_roots(rig *r)
{
    r->roots[r->root_count] = NULL;
    return rig_save(r, "Node", (const void *const *)r->roots);
}

#define assert_saves_roots(r) assert_ok(save_roots(r), &(r)->error)

static void write_modded_world(rig *r)
{
    put_mod(r, "m0", 0, 0);
    link_to(node_put(r, "a", 0, 10), "link", 30);
    node_put(r, "a1", 1, 11);
    link_to(put_mod(r, "m1", 1, 20), "link", 12);
    node_put(r, "under", 2, 30);
    node_put(r, "a2", 1, 12);
    put_mod(r, "m2", 1, 0);
    tl_put_need(tl_put_key(node_put(r, "needy", 0, 40), "need"), 30);
    node_put(r, "b", 0, 50);
}

static void classes_and_fields_are_refused_separately(void **state)
{
    rig *r = without_mod(state, TL_UNKNOWN_REFUSE);
    tl_put_int(tl_put_key(node_put(r, "a", 0, 1), "mana"), 3);
    put_mod(r, "m", 0, 2);
    r->load.unknown_classes = TL_UNKNOWN_SKIP;
    assert_load_fails(r, TL_ERR_UNKNOWN, "Node 1", "mana");
    r->load.unknown_classes = TL_UNKNOWN_REFUSE;
    r->load.unknown_fields = TL_UNKNOWN_SKIP;
    assert_load_fails(r, TL_ERR_UNKNOWN, "Mod");
}

static void a_skipped_node_takes_its_subtree_and_what_needs_it(void **state)
{
    rig *r = without_mod(state, TL_UNKNOWN_SKIP);
    write_modded_world(r);
    assert_loads(r);
    assert_null(node_named(r, "a")->link);
    assert_saves_roots(r);
    assert_string_equal(node_names_in_file(r), "a .a1 .a2 b ");
}

static void a_need_in_a_skipped_field_holds_nothing_up(void **state)
{
    rig *r = without_mod(state, TL_UNKNOWN_SKIP);
    tl_put_need(tl_put_key(node_put(r, "a", 0, 1), "spell"), 2);
    put_mod(r, "m", 0, 2);
    assert_loads(r);
    assert_int_equal(r->root_count, 1);
}

static void keeping_needs_somewhere_to_keep(void **state)
{
    rig *r = without_mod(state, TL_UNKNOWN_SKIP);
    r->load.unknown_classes = TL_UNKNOWN_KEEP;
    put_mod(r, "m", 0, 0);
    assert_load_fails(r, TL_ERR_USAGE, "kept");
}

static void kept_nodes_return_in_place_after_many_sessions(void **state)
{
    write_modded_world(*state);
    for (int session = 0; session < 3; session++) {
        rig *r = without_mod(state, TL_UNKNOWN_KEEP);
        assert_loads(r);
        assert_int_equal(r->made_count, 4);
        assert_int_equal(tl_kept_count(r->load.kept), 5);
        assert_saves_roots(r);
        assert_saves_roots(r);
        assert_string_equal(node_names_in_file(r), "m0 a .a1 .m1 ..under .a2 .m2 needy b ");
    }
    load_with_mod(state);
    const rig *r = *state;
    assert_ptr_equal(node_named(r, "m1")->link, node_named(r, "a2"));
    assert_ptr_equal(node_named(r, "needy")->need, node_named(r, "under"));
}

/* Such a file could be loaded, and then never be saved again. */
static void a_circle_is_refused_although_it_would_be_kept(void **state)
{
    rig *r = without_mod(state, TL_UNKNOWN_KEEP);
    tl_put_need(tl_put_key(put_mod(r, "m", 0, 1), "need"), 2);
    tl_put_need(tl_put_key(node_put(r, "a", 0, 2), "spell"), 1);
    assert_load_fails(r, TL_ERR_CIRCLE, "Mod 1.need", "Node 2.spell");
}

static void a_kept_child_that_was_held_returns_before_its_sibling(void **state)
{
    rig *r = without_mod(state, TL_UNKNOWN_KEEP);
    put_mod(r, "m", 0, 0);
    tl_put_need(tl_put_key(put_mod(r, "held", 1, 0), "need"), 7);
    put_mod(r, "below", 2, 0);
    put_mod(r, "sibling", 1, 0);
    node_put(r, "a", 0, 7);
    assert_loads(r);
    assert_saves_roots(r);
    assert_string_equal(node_names_in_file(r), "m .held ..below .sibling a ");
}

typedef struct Gear {
    Node *left, *right;
} Gear;

typedef struct Hero {
    Gear gear;
    Node *pet;
} Hero;

static void visit_hero(tl_call *call, void *user, tl_object object)
{
    (void)user;
    tl_visit_was(call, "dog");
    tl_visit_link(call, "pet", (void *)&((Hero *)tl_pointer(object))->pet, NULL);
}

static void a_kept_link_returns_past_added_and_renamed_fields(void **state)
{
    static const tl_field gear[] = {TL_LINK(Gear, left, NULL), TL_LINK(Gear, right, NULL)};
    static const tl_field hero[] = {TL_STRUCT(Hero, gear, gear)};
    rig *r = without_mod(state, TL_UNKNOWN_KEEP);
    ADD(r, TL_CLASS(Hero, hero), .visit = visit_hero);
    r->save.automatic_ids = false;
    tl_out *out = rig_node(r, "Hero", 0, 0);
    tl_put_begin_struct(tl_put_key(out, "gear"));
    link_to(out, "right", 9);
    tl_put_end(out);
    link_to(out, "dog", 9);
    put_mod(r, "m", 0, 9);
    assert_loads(r);
    assert_saves(r, "Hero", r->roots[0]);

    tl_reader *reader =
        tl_reader_open_source(&(tl_source){.data = r->file.data, .size = r->file.size}, NULL);
    const tl_node *node;
    assert_true(tl_reader_next(reader, &node));
    assert_int_equal(tl_value_id(tl_value_find(tl_node_find(node, "gear"), "left")), 0);
    assert_int_equal(tl_value_id(tl_value_find(tl_node_find(node, "gear"), "right")), 9);
    assert_int_equal(tl_value_id(tl_node_find(node, "pet")), 9);
    assert_true(tl_reader_close(reader, NULL));
}

static void an_object_that_only_kept_data_refers_to_keeps_its_id(void **state)
{
    rig *r = without_mod(state, TL_UNKNOWN_KEEP);
    ADD(r, .name = "Hero", .size = sizeof(Hero));
    r->save.automatic_ids = false;
    rig_node(r, "Hero", 0, 55);
    link_to(put_mod(r, "m", 0, 9), "link", 55);
    assert_loads(r);
    assert_saves(r, "Hero", r->roots[0]);
    assert_string_equal(rig_outline(r, false), "Hero#55 Mod#9");
}

static void a_known_link_to_a_kept_entity_returns(void **state)
{
    rig *r = without_mod(state, TL_UNKNOWN_KEEP);
    write_modded_world(r);
    assert_loads(r);
    assert_null(node_named(r, "a")->link);
    assert_saves_roots(r);
    load_with_mod(state);
    assert_ptr_equal(node_named(r, "a")->link, node_named(r, "under"));
}

static void a_link_that_the_game_has_set_wins_over_the_kept_one(void **state)
{
    rig *r = without_mod(state, TL_UNKNOWN_KEEP);
    write_modded_world(r);
    assert_loads(r);
    node_named(r, "a")->link = node_named(r, "b");
    assert_saves_roots(r);
    load_with_mod(state);
    assert_ptr_equal(node_named(r, "a")->link, node_named(r, "b"));
}

static void forgetting_an_object_drops_what_hung_on_it(void **state)
{
    rig *r = without_mod(state, TL_UNKNOWN_KEEP);
    node_put(r, "a", 0, 1);
    put_mod(r, "gone", 1, 2);
    link_to(put_mod(r, "m", 0, 3), "link", 1);
    link_to(put_mod(r, "n", 0, 4), "link", 2);
    assert_loads(r);
    Node *reused = r->roots[0];
    tl_kept_forget(r->load.kept, "Node", tl_object_of(reused));
    *reused = (Node){.name = "new"};
    assert_saves_roots(r);
    load_with_mod(state);
    assert_int_equal(r->made_count, 3);
    assert_null(node_named(r, "gone"));
    assert_true(!node_named(r, "m")->link && !node_named(r, "n")->link);
}

static void kept_children_outlive_the_sibling_before_them(void **state)
{
    rig *r = without_mod(state, TL_UNKNOWN_KEEP);
    node_put(r, "a", 0, 1);
    node_put(r, "a1", 1, 2);
    put_mod(r, "m", 1, 3);
    assert_loads(r);
    tl_kept_forget(r->load.kept, NULL, tl_object_of(node_named(r, "a1")));
    node_named(r, "a")->children[0] = NULL;
    assert_saves_roots(r);
    assert_string_equal(node_names_in_file(r), "a .m ");
}

static void kept_entities_keep_their_ids_or_take_those_set_aside(void **state)
{
    rig *r = without_mod(state, TL_UNKNOWN_KEEP);
    node_put(r, "a", 0, 1);
    link_to(put_mod(r, "m", 0, 2), "link", 1);
    assert_loads(r);
    r->save.automatic_ids = false;
    node_named(r, "a")->id = 7;
    assert_saves_roots(r);
    assert_string_equal(rig_outline(r, false), "Node#7 Mod#2");
    node_named(r, "a")->id = 2;
    assert_save_fails(r, save_roots(r), TL_ERR_DUPLICATE, "2");
    r->save.first_kept_id = 1000;
    assert_saves_roots(r);
    assert_string_equal(rig_outline(r, false), "Node#2 Mod#1000");
    load_with_mod(state);
    assert_ptr_equal(node_named(r, "m")->link, node_named(r, "a"));
}

static void kept_fields_keep_their_values_names_and_deep_references(void **state)
{
    rig *r = without_mod(state, TL_UNKNOWN_KEEP);
    tl_out *out = node_put(r, "a", 0, 70);
    tl_put_begin_struct(tl_put_key(out, "spell"));
    tl_put_name(tl_put_key(out, "school"), "fire");
    tl_put_need(tl_put_key(out, "source"), 80);
    tl_put_end(out);
    node_put(r, "b", 0, 80);
    assert_loads(r);
    assert_int_equal(tl_kept_count(r->load.kept), 1);
    assert_saves(r, "Node", r->roots[1], r->roots[0]);

    tl_reader *reader =
        tl_reader_open_source(&(tl_source){.data = r->file.data, .size = r->file.size}, NULL);
    const tl_node *node;
    assert_true(tl_reader_next(reader, &node) && node->id == 1);
    assert_int_equal(tl_node_find(node, "spell").type, TL_TYPE_ABSENT);
    assert_true(tl_reader_next(reader, &node));
    tl_value spell = tl_node_find(node, "spell");
    assert_text(tl_value_text(tl_value_find(spell, "school")), "fire");
    assert_int_equal(tl_value_find(spell, "source").type, TL_TYPE_NEED);
    assert_int_equal(tl_value_id(tl_value_find(spell, "source")), 1);
    assert_ok(tl_reader_close(reader, &r->error), &r->error);
}

static void a_kept_node_keeps_its_version_and_slot(void **state)
{
    rig *r = without_mod(state, TL_UNKNOWN_KEEP);
    node_put(r, "a", 0, 1);
    rig_node_as(r, &(tl_layout){.class_name = "Mod", .version = 4}, 1, 0, "wing");
    assert_loads(r);
    assert_saves_roots(r);
    tl_reader *reader =
        tl_reader_open_source(&(tl_source){.data = r->file.data, .size = r->file.size}, NULL);
    const tl_node *node;
    assert_true(tl_reader_next(reader, &node) && tl_reader_next(reader, &node));
    assert_int_equal(node->layout->version, 4);
    assert_string_equal(node->slot, "wing");
    assert_true(tl_reader_close(reader, NULL));
}

static void a_kept_reference_to_an_external_stays_external(void **state)
{
    rig *r = without_mod(state, TL_UNKNOWN_KEEP);
    rig_node(r, "Node", 0, 1);
    tl_writer_end_node(r->writer);
    r->in_node = false;
    tl_writer_add_external(r->writer, 500);
    link_to(put_mod(r, "m", 0, 2), "link", 500);
    Node statue = {"statue", .id = 500, .external = true};
    for (int session = 0; session < 2; session++) {
        without_mod(state, TL_UNKNOWN_KEEP);
        tl_loader *loader = rig_loader(r);
        assert_status(rig_run(loader), TL_WAITING);
        tl_loader_provide(loader, 500, "Node", tl_object_of(&statue));
        rig_run(loader);
        assert_ok(tl_loader_close(loader, &r->error), &r->error);
        assert_saves_roots(r);
    }
}

static void automatic_ids_avoid_an_external_that_only_kept_data_knows(void **state)
{
    rig *r = without_mod(state, TL_UNKNOWN_KEEP);
    node_put(r, "a", 0, 2);
    link_to(put_mod(r, "m", 0, 3), "link", 1);
    tl_writer_add_external(r->writer, 1);
    tl_loader *loader = rig_loader(r);
    tl_loader_provide(loader, 1, NULL, 0);
    rig_run(loader);
    assert_ok(tl_loader_close(loader, &r->error), &r->error);
    assert_saves_roots(r);
    assert_string_equal(rig_outline(r, false), "Node#2 Mod#3");
}

static void keeping_survives_the_failure_of_each_allocation(void **state)
{
    rig *r = *state;
    bool ok = false;
    for (size_t call = 1; !ok; call++) {
        without_mod(state, TL_UNKNOWN_KEEP);
        write_modded_world(r);
        link_to(node_put(r, "c", 0, 60), "spell", 20);
        r->counter.fail_at = r->counter.calls + call;
        ok = rig_load(r) && save_roots(r);
        r->counter.fail_at = 0;
        assert_status(r->error.status, ok ? TL_OK : TL_ERR_MEMORY);
    }
    assert_true(r->counter.failures > 20);
    assert_string_equal(node_names_in_file(r), "m0 a .a1 .m1 ..under .a2 .m2 needy b c ");
}

static void a_retired_field_is_not_kept(void **state)
{
    rig *r = *state;
    tl_class node = node_class();
    node.retired = "luck";
    rig_add(r, node);
    r->load.unknown_fields = TL_UNKNOWN_KEEP;
    r->load.kept = tl_kept_create(NULL);
    tl_put_int(tl_put_key(node_put(r, "a", 0, 1), "luck"), 3);
    assert_loads(r);
    assert_int_equal(tl_kept_count(r->load.kept), 0);
}

typedef struct Socket {
    int size, gem;
    struct Ring *twin;
} Socket;

typedef struct Ring {
    Socket sockets[2];
} Ring;

static void add_ring(rig *r, size_t known_members)
{
    static const tl_field members[] = {TL_FIELD(Socket, size), TL_FIELD(Socket, gem),
                                       TL_LINK(Socket, twin, "Ring")};
    tl_field sockets = TL_STRUCTS(Ring, sockets, members);
    sockets.field_count = known_members;
    ADD(r, .name = "Ring", .size = sizeof(Ring), .fields = &sockets, .field_count = 1);
}

static void kept_members_return_to_their_own_struct(void **state)
{
    rig *r = *state;
    add_ring(r, 3);
    Ring b = {{{.gem = 30}}};
    Ring a = {{{1, 10, &b}, {2, 20, &a}}};
    assert_saves(r, "Ring", &a, &b);

    add_ring(without_mod(state, TL_UNKNOWN_KEEP), 1);
    assert_loads(r);
    ((Ring *)r->roots[0])->sockets[1].size = 5;
    assert_saves(r, "Ring", r->roots[1], r->roots[0]);

    add_ring(without_mod(state, TL_UNKNOWN_REFUSE), 3);
    assert_loads(r);
    const Socket *sockets = ((Ring *)r->roots[1])->sockets;
    assert_true(sockets[0].gem == 10 && sockets[1].gem == 20 && sockets[1].size == 5);
    assert_true(sockets[0].twin == r->roots[0] && sockets[1].twin == r->roots[1]);
    assert_int_equal(((Ring *)r->roots[0])->sockets[0].gem, 30);
}

/* A socket without a size has no gem. */
static void visit_socket(tl_call *call, void *user, tl_object object)
{
    (void)user;
    Socket *socket = tl_pointer(object);
    if (!tl_visit_begin_struct(call, "socket"))
        return;
    TL_VISIT(call, "size", socket->size);
    if (socket->size)
        TL_VISIT(call, "gem", socket->gem);
    tl_visit_end(call);
}

static void a_member_that_visit_writes_again_wins_over_the_kept_one(void **state)
{
    rig *r = without_mod(state, TL_UNKNOWN_KEEP);
    ADD(r, .name = "Socket", .size = sizeof(Socket), .visit = visit_socket);
    tl_out *out = tl_put_key(rig_node(r, "Socket", 0, 0), "socket");
    tl_put_begin_struct(out);
    tl_put_int(tl_put_key(out, "gem"), 10);
    tl_put_end(out);
    assert_loads(r);
    *(Socket *)r->roots[0] = (Socket){.size = 1, .gem = 20};
    assert_saves(r, "Socket", r->roots[0]);

    without_mod(state, TL_UNKNOWN_REFUSE);
    ADD(r, .name = "Socket", .size = sizeof(Socket), .visit = visit_socket);
    assert_loads(r);
    assert_int_equal(((Socket *)r->roots[0])->gem, 20);
}

static void kept_data_serves_one_load_and_one_registry(void **state)
{
    rig *r = without_mod(state, TL_UNKNOWN_KEEP);
    write_modded_world(r);
    assert_loads(r);
    assert_load_fails(r, TL_ERR_USAGE, "one load");

    tl_registry *other = tl_registry_create(NULL);
    tl_saver *saver = tl_saver_open_sink(&(tl_sink){.buffer = &(tl_buffer){0}}, other, r, &r->save);
    assert_save_fails(r, tl_saver_commit(saver, &r->error), TL_ERR_USAGE, "another registry");
    tl_registry_destroy(other);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(classes_and_fields_are_refused_separately),
        RIG_TEST(a_skipped_node_takes_its_subtree_and_what_needs_it),
        RIG_TEST(a_need_in_a_skipped_field_holds_nothing_up),
        RIG_TEST(keeping_needs_somewhere_to_keep),
        RIG_TEST(kept_nodes_return_in_place_after_many_sessions),
        RIG_TEST(a_circle_is_refused_although_it_would_be_kept),
        RIG_TEST(a_kept_child_that_was_held_returns_before_its_sibling),
        RIG_TEST(a_kept_link_returns_past_added_and_renamed_fields),
        RIG_TEST(an_object_that_only_kept_data_refers_to_keeps_its_id),
        RIG_TEST(a_known_link_to_a_kept_entity_returns),
        RIG_TEST(a_link_that_the_game_has_set_wins_over_the_kept_one),
        RIG_TEST(forgetting_an_object_drops_what_hung_on_it),
        RIG_TEST(kept_children_outlive_the_sibling_before_them),
        RIG_TEST(kept_entities_keep_their_ids_or_take_those_set_aside),
        RIG_TEST(kept_fields_keep_their_values_names_and_deep_references),
        RIG_TEST(a_kept_node_keeps_its_version_and_slot),
        RIG_TEST(a_kept_reference_to_an_external_stays_external),
        RIG_TEST(automatic_ids_avoid_an_external_that_only_kept_data_knows),
        RIG_TEST(keeping_survives_the_failure_of_each_allocation),
        RIG_TEST(a_retired_field_is_not_kept),
        RIG_TEST(kept_members_return_to_their_own_struct),
        RIG_TEST(a_member_that_visit_writes_again_wins_over_the_kept_one),
        RIG_TEST(kept_data_serves_one_load_and_one_registry),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
