/* A `visit` whose nodes have ever new sets of fields. */
#include "support/random.h"
#include "support/require.h"
#include "support/rig.h"

#include <stdio.h>

enum {
    FIELDS = 40,
    COUNT = 3000
};

typedef struct Unit {
    uint64_t id;
    uint64_t has;
    int numbers[FIELDS];
    char name[4];
    int mood;
    struct Unit *idol;
} Unit;

static Unit saved[COUNT], loaded[COUNT];
static size_t loaded_count;
static bool says_one_twice;

static tl_object create(tl_call *call, void *user)
{
    (void)call, (void)user;
    return tl_object_of(memset(&loaded[loaded_count++], 0, sizeof(Unit)));
}

static void visit(tl_call *call, void *user, tl_object object)
{
    (void)user;
    static const tl_enum_value moods[] = {{"calm", 0, NULL}};
    Unit *unit = tl_pointer(object);
    bool is_loading = tl_call_is_loading(call);
    for (unsigned i = 0; i < FIELDS; i++) {
        char name[8];
        (void)snprintf(name, sizeof name, "f%u", i);
        if ((is_loading || unit->has >> i & 1) && TL_VISIT(call, name, unit->numbers[i]))
            unit->has |= (uint64_t)1 << i;
    }
    tl_visit_field(call, &(tl_field)TL_ENUM(Unit, mood, moods), unit);
    if (is_loading || unit->idol)
        tl_visit_link(call, "idol", &unit->idol, "Unit");
    if (says_one_twice && unit->id == COUNT)
        TL_VISIT(call, "mood", unit->mood);
}

static bool save_units(rig *r)
{
    static const tl_field fields[] = {TL_ID(Unit, id), TL_FIELD(Unit, name)};
    if (!tl_registry_find(r->classes, "Unit"))
        ADD(r, TL_CLASS(Unit, fields), .create = create, .visit = visit);
    r->load.attach_root = NULL;
    tl_saver *saver = rig_saver(r);
    for (size_t i = 0; i < COUNT; i++)
        tl_saver_add_tree(saver, "Unit", &saved[i]);
    return tl_saver_commit(saver, &r->error);
}

/* Names and moods are of two types each. */
static void make_units(void)
{
    rng random = rng_from_seed(3);
    for (size_t i = 0; i < COUNT; i++) {
        Unit *unit = &saved[i];
        *unit = (Unit){.id = i + 1, .has = rng_next(&random) >> (64 - FIELDS)};
        unit->mood = (int)rng_below(&random, 2);
        unit->name[0] = rng_chance(&random, 50) ? 'e' : '\xe9';
        unit->idol = rng_chance(&random, 50) ? &saved[rng_below(&random, COUNT)] : NULL;
        for (size_t n = 0; n < FIELDS; n++)
            unit->numbers[n] = unit->has >> n & 1 ? (int)rng_below(&random, 1000) - 500 : 0;
    }
    loaded_count = 0;
    says_one_twice = false;
}

static void any_sets_of_fields_fit_a_few_layouts(void **state)
{
    static const tl_limits few = {.layouts = 32};
    rig *r = *state;
    make_units();
    r->save.limits = r->load.limits = &few;
    assert_ok(save_units(r), &r->error);
    assert_loads(r);
    for (size_t i = 0; i < COUNT; i++) {
        assert_true(loaded[i].has == saved[i].has && loaded[i].mood == saved[i].mood);
        assert_string_equal(loaded[i].name, saved[i].name);
        assert_memory_equal(loaded[i].numbers, saved[i].numbers, sizeof saved->numbers);
        assert_ptr_equal(loaded[i].idol, saved[i].idol ? &loaded[saved[i].idol - saved] : NULL);
    }
}

static void mistakes_are_still_found_at_their_field(void **state)
{
    rig *r = *state;
    make_units();
    saved[COUNT - 1].idol = &(Unit){.id = 77777};
    assert_save_fails(r, save_units(r), TL_ERR_MISSING, "Unit 3000.idol");
    make_units();
    says_one_twice = true;
    assert_save_fails(r, save_units(r), TL_ERR_USAGE, "two fields called \"mood\"");
}

static void visit_own_name(tl_call *call, void *user, tl_object number)
{
    (void)user;
    char name[16];
    (void)snprintf(name, sizeof name, "q%u", (unsigned)number);
    TL_VISIT(call, name, number);
}

static void a_few_fields_among_very_many_take_no_room_for_the_rest(void **state)
{
    rig *r = *state;
    ADD(r, .name = "Quest", .visit = visit_own_name);
    r->save.limits = &(tl_limits){.node_size = 200};
    tl_saver *saver = rig_saver(r);
    for (tl_object number = 1; number <= COUNT; number++)
        tl_saver_add_handle(saver, "Quest", number);
    assert_ok(tl_saver_commit(saver, &r->error), &r->error);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(any_sets_of_fields_fit_a_few_layouts),
        RIG_TEST(mistakes_are_still_found_at_their_field),
        RIG_TEST(a_few_fields_among_very_many_take_no_room_for_the_rest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
