/* What a test starts with: a file in memory, an allocator that must get every block back, and a
 * small game, with a registry and whatever was loaded. */
#ifndef SUPPORT_RIG_H
#define SUPPORT_RIG_H

#include "support/allocator.h"
#include "support/check.h"

#include <treeline.h>

#include <string.h>

enum {
    RIG_MOST_OBJECTS = 64
};

/* It is the `user` of every callback. */
typedef struct rig {
    counting_allocator counter;
    const tl_allocator *allocator;
    tl_registry *classes;
    tl_save_options save; /* Automatic ids are on. */
    tl_load_options load;
    tl_buffer file;
    tl_error error;

    const void *defaults; /* What rig_create copies; null for zeros. */
    /* Optional: frees what an object owns, before the rig frees the object. */
    void (*empty)(struct rig *r, void *object);
    void *made[RIG_MOST_OBJECTS];
    size_t made_count;
    void *roots[RIG_MOST_OBJECTS];
    size_t root_count;
    char log[2048];

    /* For nodes that are written or read by hand. */
    tl_limits limits;
    tl_writer *writer;
    bool in_node;
    uint32_t layout; /* For a test to keep one of the writer's; zero at first. */
    tl_reader *reader;
} rig;

/* A test whose state is a new rig, and which must leak nothing. */
#define RIG_TEST(test) cmocka_unit_test_setup_teardown(test, rig_setup, rig_teardown)
int rig_setup(void **state);
int rig_teardown(void **state);
/* The same without a registry, so that the allocator starts with no blocks. */
#define TEST(test) cmocka_unit_test_setup_teardown(test, rig_setup_bare, rig_teardown)
int rig_setup_bare(void **state);

/* Adds a class. One with neither `create` nor a base gets rig_create. */
#define ADD(r, ...) rig_add(r, (tl_class){__VA_ARGS__})
uint32_t rig_add(rig *r, tl_class description);
/* The members of a tl_class for a struct that is saved under another name. */
#define CLASS_AS(class_name, type, table)                                                          \
    .name = (class_name), .size = sizeof(type), .fields = (table), .field_count = TL_COUNT(table)
/* Starts again with no classes, and keeps the file. */
void rig_new_release(rig *r);
/* Makes an object of the class's size, which the rig owns. */
tl_object rig_create(tl_call *call, void *user);
/* Gives back a block of the load's allocator, which may be null. */
void rig_release(rig *r, void *block, size_t size);
void rig_release_string(rig *r, char *text);
/* Appends a word and a space to the log. */
void rig_log(rig *r, const char *format, ...);

tl_saver *rig_saver(rig *r);
/* Saves the roots that follow, each a `class_name`. */
#define SAVE(r, class_name, ...) rig_save(r, class_name, (const void *[]){__VA_ARGS__, NULL})
bool rig_save(rig *r, const char *class_name, const void *const *roots);
#define assert_saves(r, ...) assert_ok(SAVE(r, __VA_ARGS__), &(r)->error)

/* `file`, once it is ended. */
tl_source rig_source(rig *r);
/* These forget the last load's objects and log. */
tl_loader *rig_loader(rig *r);
bool rig_load(rig *r);
/* Steps until the load is over or waits. */
tl_status rig_run(tl_loader *loader);
#define assert_loads(r) assert_ok(rig_load(r), &(r)->error)
#define assert_load_fails(r, ...)                                                                  \
    (assert_false(rig_load(r)), assert_error(&(r)->error, __VA_ARGS__))
#define assert_save_fails(r, saved, ...)                                                           \
    (assert_false(saved), assert_error(&(r)->error, __VA_ARGS__))

/* The registry refuses a description in these words. It is then empty again. */
#define assert_mistake(r, ...)                                                                     \
    (assert_false(tl_registry_check((r)->classes, &(r)->error)),                                   \
     assert_error(&(r)->error, TL_ERR_USAGE, __VA_ARGS__), rig_new_release(r))

/* Writes a file by hand, unchecked: put each node's fields with tl_put_key. The next load or
 * rig_end_file ends the file. */
tl_out *rig_node(rig *r, const char *class_name, uint32_t depth, uint64_t id);
tl_out *rig_node_as(rig *r, const tl_layout *layout, uint32_t depth, uint64_t id, const char *slot);
void rig_end_file(rig *r);

/* The file's nodes as "Class#id(field:type ...)", each after a dot for each level. It lasts until
 * the next load. Without `with_fields` the brackets are left out. */
const char *rig_outline(rig *r, bool with_fields);

#endif
