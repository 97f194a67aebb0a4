/* Catalogs made of callbacks, and catalogs read from files. */
#include "support/rig.h"

#include <treeline/catalog.h>

#include <stdio.h>

/* ---- Callbacks ---- */

typedef struct Item {
    uint16_t kind;
} Item;

static const char *const kinds[] = {"axe", "bow", "junk"};

static bool find_kind(void *data, const char *name, tl_object *entry)
{
    rig_log(data, "%s", name);
    for (*entry = 0; *entry < TL_COUNT(kinds); ++*entry)
        if (strcmp(strcmp(name, "hatchet") == 0 ? "axe" : name, kinds[*entry]) == 0)
            return true;
    *entry = 70000;
    return strcmp(name, "huge") == 0;
}

static const char *name_kind(void *data, tl_object entry)
{
    (void)data;
    return entry < TL_COUNT(kinds) ? kinds[entry] : NULL;
}

static rig *with_items(void **state, tl_missing missing, const char *fallback)
{
    rig *r = *state;
    static const tl_field fields[] = {TL_CATALOG(Item, kind, "kinds", .null_value = 0xffff)};
    rig_new_release(r);
    ADD(r, TL_CLASS(Item, fields));
    tl_registry_add_catalog(r->classes, &(tl_catalog){.name = "kinds",
                                                      .find = find_kind,
                                                      .name_of = name_kind,
                                                      .data = r,
                                                      .missing = missing,
                                                      .fallback = fallback});
    return r;
}

static void put_item(rig *r, const char *kind)
{
    tl_put_name(tl_put_key(rig_node(r, "Item", 0, 0), "kind"), kind);
}

static unsigned kind_of(const rig *r, size_t root)
{
    return ((const Item *)r->roots[root])->kind;
}

static void entries_are_saved_by_name_and_looked_up_once(void **state)
{
    rig *r = with_items(state, TL_MISSING_REFUSE, NULL);
    assert_saves(r, "Item", &(Item){1}, &(Item){0}, &(Item){1}, &(Item){0xffff});
    assert_loads(r);
    assert_string_equal(r->log, "bow axe ");
    assert_true(kind_of(r, 0) == 1 && kind_of(r, 1) == 0 && kind_of(r, 2) == 1);
    assert_int_equal(kind_of(r, 3), 0xffff);
}

static void an_alias_finds_its_entry(void **state)
{
    rig *r = with_items(state, TL_MISSING_REFUSE, NULL);
    put_item(r, "hatchet");
    r->defaults = &(Item){9};
    assert_loads(r);
    assert_int_equal(kind_of(r, 0), 0);
}

static void a_missing_name_follows_the_policy(void **state)
{
    rig *r = with_items(state, TL_MISSING_REFUSE, NULL);
    put_item(r, "wand");
    assert_load_fails(r, TL_ERR_MISSING, "Item", "kind", "wand");
    assert_loads(with_items(state, TL_MISSING_NULL, NULL));
    assert_int_equal(kind_of(r, 0), 0xffff);
    assert_loads(with_items(state, TL_MISSING_FALLBACK, "junk"));
    assert_int_equal(kind_of(r, 0), 2);
    assert_false(rig_load(with_items(state, TL_MISSING_FALLBACK, "scrap")));
    assert_error(&r->error, TL_ERR_MISSING, "wand", "fallback");
}

static void an_entry_must_have_a_name_and_fit_its_field(void **state)
{
    rig *r = with_items(state, TL_MISSING_NULL, NULL);
    assert_save_fails(r, SAVE(r, "Item", &(Item){7}), TL_ERR_MISSING, "Item", "kind");
    put_item(r, "huge");
    assert_load_fails(r, TL_ERR_RANGE, "Item", "kind");
}

/* ---- Files ---- */

typedef struct Prop {
    int mesh, sound;
    char *label;
} Prop;

static const tl_field prop_fields[] = {TL_FIELD(Prop, mesh), TL_FIELD(Prop, sound),
                                       TL_FIELD(Prop, label)};

static tl_entries *props_create(rig *r, bool skip_unknown)
{
    static const Prop defaults = {.sound = -1};
    return tl_entries_create(&(tl_class){TL_CLASS(Prop, prop_fields)},
                             &(tl_entries_options){.allocator = &r->counter.allocator,
                                                   .defaults = &defaults,
                                                   .skip_unknown = skip_unknown});
}

static tl_out *put_prop(rig *r, const char *name, const char *was, int mesh)
{
    tl_out *out = rig_node(r, "Prop", 0, 0);
    tl_put_string(tl_put_key(out, "name"), name);
    if (was)
        tl_put_string(tl_put_key(out, "was"), was);
    tl_put_int(tl_put_key(out, "mesh"), mesh);
    return out;
}

static bool add_file(rig *r, tl_entries *props)
{
    rig_end_file(r);
    return tl_entries_add_source(props, &(tl_source){.data = r->file.data, .size = r->file.size},
                                 &r->error);
}

#define assert_adds(r, props) assert_ok(add_file(r, props), &(r)->error)

static void a_later_file_patches_an_entry_in_place(void **state)
{
    rig *r = *state;
    tl_entries *props = props_create(r, false);
    tl_put_string(tl_put_key(put_prop(r, "Tree", NULL, 1), "label"), "a tree");
    assert_adds(r, props);
    const Prop *tree = tl_entries_find(props, "Tree");
    put_prop(r, "Tree", NULL, 2);
    put_prop(r, "Rock", NULL, 3);
    assert_adds(r, props);
    assert_ptr_equal(tl_entries_find(props, "Tree"), tree);
    assert_true(tree->mesh == 2 && tree->sound == -1);
    assert_string_equal(tree->label, "a tree");
    assert_string_equal(tl_entries_name(props, tl_entries_find(props, "Rock")), "Rock");
    assert_null(tl_entries_find(props, "Bush"));
    assert_null(tl_entries_name(props, r));
    tl_entries_destroy(props);
}

static void a_renamed_entry_answers_to_all_its_names(void **state)
{
    rig *r = *state;
    tl_entries *props = props_create(r, false);
    put_prop(r, "Tree", NULL, 1);
    put_prop(r, "Elm", NULL, 2);
    assert_adds(r, props);
    const Prop *tree = tl_entries_find(props, "Tree");
    put_prop(r, "Oak", "Sapling|Tree|Elm", 3);
    assert_adds(r, props);
    put_prop(r, "Tree", NULL, 4); /* A mod from before the renaming. */
    assert_adds(r, props);
    static const char *const names[] = {"Oak", "Sapling", "Tree", "Elm"};
    for (size_t i = 0; i < TL_COUNT(names); i++)
        assert_ptr_equal(tl_entries_find(props, names[i]), tree);
    assert_string_equal(tl_entries_name(props, tree), "Oak");
    assert_int_equal(tree->mesh, 4);
    tl_entries_destroy(props);
}

static tl_entries *props_with_a_tree(rig *r)
{
    tl_entries *props = props_create(r, false);
    put_prop(r, "Tree", NULL, 1);
    put_prop(r, "Elm", NULL, 1);
    assert_adds(r, props);
    return props;
}

static void put_patch(rig *r)
{
    tl_put_string(tl_put_key(put_prop(r, "Oak", "Tree", 2), "label"), "an oak");
    put_prop(r, "Rock", NULL, 3);
}

static void assert_unpatched(const tl_entries *props)
{
    const Prop *tree = tl_entries_find(props, "Tree");
    assert_true(tree->mesh == 1 && !tree->label);
    assert_string_equal(tl_entries_name(props, tree), "Tree");
    assert_true(!tl_entries_find(props, "Oak") && !tl_entries_find(props, "Rock"));
}

static void a_bad_file_changes_nothing(void **state)
{
    rig *r = *state;
    tl_entries *props = props_with_a_tree(r);
    static const struct {
        const char *name, *was;
        tl_status status;
    } faults[] = {{"Rock", NULL, TL_ERR_DUPLICATE}, {"Elm", "Rock", TL_ERR_DUPLICATE},
                  {"Tree", NULL, TL_ERR_DUPLICATE}, {"Bush", "Rock", TL_ERR_DUPLICATE},
                  {"", NULL, TL_ERR_RANGE},         {"a|b", NULL, TL_ERR_RANGE},
                  {"Bush", "a||b", TL_ERR_RANGE}};
    for (size_t i = 0; i < TL_COUNT(faults); i++) {
        put_patch(r);
        put_prop(r, faults[i].name, faults[i].was, 0);
        assert_false(add_file(r, props));
        assert_error(&r->error, faults[i].status, "Prop", "name");
        assert_unpatched(props);
    }
    put_patch(r);
    rig_end_file(r);
    r->file.size--;
    assert_false(add_file(r, props));
    assert_unpatched(props);
    r->file.size++;
    assert_adds(r, props);
    assert_non_null(tl_entries_find(props, "Rock"));
    tl_entries_destroy(props);
}

static void running_out_of_memory_changes_nothing(void **state)
{
    rig *r = *state;
    bool added = false;
    for (size_t call = 1; !added; call++) {
        tl_entries *props = props_with_a_tree(r);
        put_patch(r);
        r->counter.fail_at = r->counter.calls + call;
        added = add_file(r, props);
        r->counter.fail_at = 0;
        if (!added) {
            assert_status(r->error.status, TL_ERR_MEMORY);
            assert_unpatched(props);
        }
        tl_entries_destroy(props);
    }
    assert_true(r->counter.failures > 5);
}

static void other_classes_are_refused_unless_they_are_to_be_skipped(void **state)
{
    rig *r = *state;
    put_prop(r, "Tree", NULL, 1);
    rig_node(r, "Song", 0, 0);
    for (int skip = 0; skip <= 1; skip++) {
        tl_entries *props = props_create(r, skip);
        assert_int_equal(add_file(r, props), skip);
        assert_int_equal(tl_entries_find(props, "Tree") != NULL, skip);
        tl_entries_destroy(props);
    }
}

static void entries_need_a_class_with_a_size_and_a_file_that_exists(void **state)
{
    rig *r = *state;
    tl_entries *props = tl_entries_create(&(tl_class){.name = "Prop"}, NULL);
    put_prop(r, "Tree", NULL, 1);
    assert_false(add_file(r, props));
    assert_error(&r->error, TL_ERR_USAGE, "size");
    tl_entries_destroy(props);
    props = props_create(r, false);
    assert_false(tl_entries_add(props, "no-such-catalog.tl", &r->error));
    assert_error(&r->error, TL_ERR_IO, "no-such-catalog.tl");
    tl_entries_destroy(props);
    assert_false(add_file(r, NULL));
    assert_status(r->error.status, TL_ERR_MEMORY);
}

static void a_catalog_must_be_complete_and_have_a_name_of_its_own(void **state)
{
    const tl_catalog mistakes[] = {
        {.name = "other", .find = find_kind},
        {.name = "kinds", .find = find_kind, .name_of = name_kind},
        {.name = "other", .find = find_kind, .name_of = name_kind, .missing = TL_MISSING_FALLBACK},
    };
    for (size_t i = 0; i < TL_COUNT(mistakes); i++) {
        rig *r = with_items(state, TL_MISSING_REFUSE, NULL);
        tl_registry_add_catalog(r->classes, &mistakes[i]);
        assert_false(tl_registry_check(r->classes, &r->error));
        assert_error(&r->error, TL_ERR_USAGE, mistakes[i].name);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(entries_are_saved_by_name_and_looked_up_once),
        RIG_TEST(an_alias_finds_its_entry),
        RIG_TEST(a_missing_name_follows_the_policy),
        RIG_TEST(an_entry_must_have_a_name_and_fit_its_field),
        RIG_TEST(a_later_file_patches_an_entry_in_place),
        RIG_TEST(a_renamed_entry_answers_to_all_its_names),
        RIG_TEST(a_bad_file_changes_nothing),
        RIG_TEST(running_out_of_memory_changes_nothing),
        RIG_TEST(other_classes_are_refused_unless_they_are_to_be_skipped),
        RIG_TEST(entries_need_a_class_with_a_size_and_a_file_that_exists),
        RIG_TEST(a_catalog_must_be_complete_and_have_a_name_of_its_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
