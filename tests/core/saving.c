/* The checks at save time: a save that could not be loaded never replaces one that can. */
#include "sketch.h"

#include "support/files.h"

#include <stdlib.h>

static bool write_checked(rig *f, const char *sketch)
{
    sketch_put(start_writing(f, NULL), sketch);
    return commit(f);
}

static void the_writer_names_each_fault_and_its_place(void **state)
{
    rig *f = *state;
    assert_false(write_checked(f, "Car car\nPerson ada #812 link=4\n"));
    assert_error(&f->error, TL_ERR_MISSING, "Person 812.link", "entity 4 is missing");
    assert_false(write_checked(f, "Person ada #812\n  Eat eat deep_need=4\n"));
    assert_error(&f->error, TL_ERR_MISSING, "Eat", "deep_need", "entity 4 is missing");
    assert_false(write_checked(f, "Car car #1\nPerson ada #1\n"));
    assert_error(&f->error, TL_ERR_DUPLICATE, "Person 1");
    assert_false(write_checked(f, "Person ada #1 need=2\nCar car #2 need=1\n"));
    assert_error(&f->error, TL_ERR_CIRCLE, "Person 1", "Car 2");
    assert_false(write_checked(f, "Gate ada #1\n  Eat part need=2\nCar car #2 need=1\n"));
    assert_error(&f->error, TL_ERR_CIRCLE, "Car 2", "which waits for Eat");
    assert_null(f->file.data);
}

static void an_external_id_cannot_also_be_in_the_file(void **state)
{
    rig *f = *state;
    assert_false(write_checked(f, "external #1\nCar car #1\n"));
    assert_status(f->error.status, TL_ERR_DUPLICATE);
    assert_false(write_checked(f, "Car car #1\nexternal #1\n"));
    assert_status(f->error.status, TL_ERR_DUPLICATE);
}

/* The most memory that a writer takes for these entities. The last has the first one's id. */
static size_t peak_with_hint(uint64_t hint, uint64_t entities, uint64_t spacing)
{
    counting_allocator counter;
    tl_buffer file = {0};
    tl_writer *writer =
        tl_writer_open_sink(&(tl_sink){.buffer = &file},
                            &(tl_write_options){.header = &(tl_header){.entity_count = hint},
                                                .allocator = counting_allocator_init(&counter)});
    uint32_t layout = tl_writer_add_layout(writer, &(tl_layout){.class_name = "Car"});
    for (uint64_t i = 0; i <= entities; i++) {
        tl_writer_begin_node(writer, layout, 0, i % entities * spacing + 1, NULL);
        tl_writer_end_node(writer);
    }
    tl_error error;
    assert_false(tl_writer_commit(writer, &error));
    assert_error(&error, TL_ERR_DUPLICATE, "Car 1");
    assert_int_equal(counter.blocks, 0);
    return counter.peak;
}

static void a_count_of_entities_is_believed_only_once_some_have_come(void **state)
{
    (void)state;
    assert_true(peak_with_hint(UINT64_MAX, 10, 1) < 2 << 20);
    assert_true(peak_with_hint(UINT64_MAX, 10, 1000003) < 2 << 20);
    assert_true(peak_with_hint(300000, 30000, 1000003) > 300000 * 30);
}

static void ids_that_count_up_take_less_memory(void **state)
{
    (void)state;
    assert_true(peak_with_hint(300000, 300000, 1) + 300000 * 20 <
                peak_with_hint(300000, 300000, 1000003));
}

static void the_writer_refuses_what_a_reader_with_its_limits_would(void **state)
{
    static const struct {
        tl_limits limits;
        const char *option;
    } cases[] = {{{.depth = 1}, "tl_limits.depth"},
                 {{.entities = 2}, "tl_limits.entities"},
                 {{.layouts = 2}, "tl_limits.layouts"},
                 {{.names = 2}, "tl_limits.names"},
                 {{.schema_size = 40}, "tl_limits.schema_size"}};
    static const char *const words[] = {"a", "b", "c"};
    rig *f = *state;
    for (size_t i = 0; i < TL_COUNT(cases); i++) {
        f->limits = cases[i].limits;
        tl_writer *writer = start_writing(f, NULL);
        for (uint32_t n = 0; n < TL_COUNT(words); n++) {
            tl_writer_begin_node(writer, bare_layout(writer, words[n]), n, n + 1, words[n]);
            tl_writer_end_node(writer);
        }
        assert_false(commit(f));
        assert_error(&f->error, TL_ERR_LIMIT, cases[i].option);
    }
}

static void the_writer_takes_what_a_load_would(void **state)
{
    rig *f = *state;
    assert_ok(write_checked(f, "Gate ada #1 link=2 weak_link=8 weak_need=9 need=3\n"
                               "  Eat eat need=1\n"
                               "Car car #2 link=1 need=1\n"
                               "external #3\n"),
              &f->error);
}

/* ---- The saver ---- */

typedef struct unit {
    uint64_t id;
    const char *class_name;
    struct unit *boss, *friend, *rival, *child;
    bool dead, external;
} unit;

static void identify(tl_call *call, void *user, tl_identity *identity)
{
    (void)call;
    (void)user;
    const unit *it = tl_pointer(identity->object);
    identity->class_name = it->class_name;
    identity->dead = it->dead;
    identity->external = it->external;
    identity->id = it->id;
}

static bool next_child(tl_call *call, void *user, tl_object parent, tl_child *child)
{
    (void)call;
    (void)user;
    child->object = tl_object_of(((const unit *)tl_pointer(parent))->child);
    return child->index == 0 && child->object;
}

/* Saves the roots over a file that holds "old", and checks that it is replaced only on success. */
static bool save(rig *f, const unit *first, const unit *second)
{
    static const tl_field fields[] = {
        TL_NEED(unit, boss, "Officer"),
        TL_LINK(unit, friend, "Unit"),
        TL_LINK(unit, rival, "Unit", .weak = true),
    };
    tl_registry *classes = tl_registry_create(f->allocator);
    tl_registry_add(classes, &(tl_class){.name = "Unit",
                                         .fields = fields,
                                         .field_count = TL_COUNT(fields),
                                         .identify = identify,
                                         .next_child = next_child});
    tl_registry_add(classes, &(tl_class){.name = "Officer", .base = "Unit"});

    temp_folder *folder = temp_folder_create();
    const char *path = temp_path(folder, "army.tl");
    write_file(path, "old", 3);
    tl_saver *saver =
        tl_saver_open(path, classes, NULL, &(tl_save_options){.allocator = f->allocator});
    tl_saver_add_tree(saver, "Unit", first);
    if (second)
        tl_saver_add_tree(saver, "Unit", second);
    bool saved = tl_saver_commit(saver, &f->error);
    tl_registry_destroy(classes);

    if (saved) {
        assert_ok(tl_load(path, NULL, NULL, &(tl_load_options){.verify_only = true}, &f->error),
                  &f->error);
    } else {
        char *kept = read_file(path, NULL);
        assert_string_equal(kept, "old");
        free(kept);
    }
    assert_int_equal(temp_folder_count(folder), 1);
    temp_folder_destroy(folder);
    return saved;
}

static void a_reference_to_an_object_that_was_never_added_fails_the_save(void **state)
{
    rig *f = *state;
    unit forgotten = {.id = 2}, ada = {.id = 1, .friend = &forgotten};
    assert_false(save(f, &ada, NULL));
    assert_error(&f->error, TL_ERR_MISSING, "Unit 1.friend", "entity 2");
    assert_ok(save(f, &ada, &forgotten), &f->error);
}

static void weak_dead_and_external_targets_need_not_be_added(void **state)
{
    rig *f = *state;
    unit gone = {.id = 2}, dead = {.id = 3, .dead = true};
    unit map = {.id = 4, .class_name = "Officer", .external = true};
    unit ada = {.id = 1, .rival = &gone, .friend = &dead, .boss = &map};
    assert_ok(save(f, &ada, NULL), &f->error);
}

static void a_reference_to_an_object_without_an_id_fails_the_save(void **state)
{
    rig *f = *state;
    unit nameless = {0}, ada = {.id = 1, .friend = &nameless};
    assert_false(save(f, &ada, &nameless));
    assert_error(&f->error, f->error.status, "Unit 1.friend", "id");
}

static void an_object_added_twice_fails_the_save(void **state)
{
    rig *f = *state;
    unit ada = {.id = 1}, squad = {.child = &ada};
    assert_false(save(f, &ada, &squad));
    assert_error(&f->error, TL_ERR_DUPLICATE, "Unit 1");
}

static void a_target_of_the_wrong_class_fails_the_save(void **state)
{
    rig *f = *state;
    unit bob = {.id = 2}, ada = {.id = 1, .boss = &bob};
    assert_false(save(f, &ada, &bob));
    assert_error(&f->error, TL_ERR_WRONG_CLASS, "Unit 1.boss", "Officer");
    bob.class_name = "Officer";
    assert_ok(save(f, &ada, &bob), &f->error);
}

static void a_circle_of_needs_fails_the_save(void **state)
{
    rig *f = *state;
    unit bob = {.id = 2, .class_name = "Officer"}, ada = {.id = 1, .boss = &bob, .child = &bob};
    assert_false(save(f, &ada, NULL));
    assert_error(&f->error, TL_ERR_CIRCLE, "Unit 1", "boss");
}

static void a_class_that_is_not_registered_fails_the_save(void **state)
{
    rig *f = *state;
    assert_false(save(f, &(unit){.id = 1, .class_name = "Dragon"}, NULL));
    assert_error(&f->error, f->error.status, "Dragon");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_writer_names_each_fault_and_its_place),
        TEST(an_external_id_cannot_also_be_in_the_file),
        TEST(a_count_of_entities_is_believed_only_once_some_have_come),
        TEST(ids_that_count_up_take_less_memory),
        TEST(the_writer_refuses_what_a_reader_with_its_limits_would),
        TEST(the_writer_takes_what_a_load_would),
        TEST(a_reference_to_an_object_that_was_never_added_fails_the_save),
        TEST(weak_dead_and_external_targets_need_not_be_added),
        TEST(a_reference_to_an_object_without_an_id_fails_the_save),
        TEST(an_object_added_twice_fails_the_save),
        TEST(a_target_of_the_wrong_class_fails_the_save),
        TEST(a_circle_of_needs_fails_the_save),
        TEST(a_class_that_is_not_registered_fails_the_save),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
