/* Kept data inside known fields: it follows its key or its item, or the save says that it cannot.
 */
#include "support/random.h"
#include "support/rig.h"

#include <stdio.h>

enum {
    MOST = 8
};

typedef struct Item {
    char name[8];
    int kind, id, count;
    float wear;
    struct Chest *from;
    int gem; /* The mod's. */
} Item;

typedef struct Chest {
    Item items[MOST];
    size_t item_count;
    struct Chest *slots[MOST];
    struct Chest *slots1;
    const char *class_name;
} Chest;

/* The members that the plain game knows. */
enum {
    NAME = 1,
    KIND = 2,
    ID = 4,
    COUNT = 8,
    WEAR = 16,
    FROM = 32,
    GEM = 64,
    AS_MAP = 128,  /* From each item's name to the rest of it. */
    RENAMED = 256, /* Its id is then no member called so. */
    ID_FIRST = 512
};

static tl_field members[7];
static size_t member_count;

static void visit_map(tl_call *call, void *user, tl_object object)
{
    (void)user;
    Chest *chest = tl_pointer(object);
    tl_field rest = {.kind = TL_KIND_STRUCT,
                     .size = sizeof(Item),
                     .fields = members,
                     .field_count = member_count};
    if (!tl_visit_begin_map(call, "items", &chest->item_count))
        return;
    for (size_t i = 0; i < chest->item_count && i < MOST; i++) {
        TL_VISIT(call, NULL, chest->items[i].name);
        tl_visit_field(call, &rest, &chest->items[i]);
    }
    tl_visit_end(call);
}

static void identify(tl_call *call, void *user, tl_identity *identity)
{
    (void)call, (void)user;
    identity->class_name = ((const Chest *)tl_pointer(identity->object))->class_name;
}

static void log_loss(void *user, tl_loss loss, const tl_error *cause)
{
    (void)loss;
    rig_log(user, "%s", strstr(cause->message, "recognised") ? "doubt" : "gone");
}

static void describe(rig *r, unsigned known)
{
    static const tl_enum_value kinds[] = {
        {"none", 0, NULL}, {"axe", 1, NULL}, {"bow", 2, NULL}, {"cup", 3, NULL}};
    static const tl_enum_value later[] = {
        {"none", 0, NULL}, {"hatchet", 1, "axe"}, {"bow", 2, NULL}, {"cup", 3, NULL}};
    static const tl_enum_value both[] = {
        {"none", 0, NULL}, {"axe", 1, "hatchet"}, {"bow", 2, NULL}, {"cup", 3, NULL}};
    tl_field all[] = {
        TL_FIELD(Item, name),  TL_ENUM(Item, kind, kinds), TL_FIELD(Item, id, .was = "serial"),
        TL_FIELD(Item, count), TL_FIELD(Item, wear),       TL_LINK(Item, from, "Chest"),
        TL_FIELD(Item, gem)};
    all[1].values = known & RENAMED ? later : both;
    if (known & RENAMED)
        all[2] = (tl_field)TL_FIELD(Item, id, .name = "serial", .was = "id");
    member_count = 0;
    for (unsigned i = 0; i < TL_COUNT(all); i++)
        if (known >> i & 1)
            members[member_count++] = all[i];
    if (known & ID_FIRST) {
        tl_field first = members[0];
        members[0] = members[1];
        members[1] = first;
    }
    tl_field fields[] = {TL_LINKS(Chest, slots, "Chest"), TL_LINK(Chest, slots1, "Chest"),
                         TL_STRUCTS(Chest, items, members, TL_COUNTED_BY(Chest, item_count))};
    fields[2].field_count = member_count;
    rig_new_release(r);
    ADD(r, .name = "Chest", .size = sizeof(Chest), .fields = fields,
        .field_count = known & AS_MAP ? 2 : 3, .visit = known & AS_MAP ? visit_map : NULL,
        .identify = identify);
    r->load.unknown_classes = r->load.unknown_fields =
        known & GEM ? TL_UNKNOWN_REFUSE : TL_UNKNOWN_KEEP;
    if (known & GEM)
        ADD(r, .name = "Mod", .size = sizeof(Chest), .base = "Chest");
    else
        r->save.kept = r->load.kept = tl_kept_create(&r->counter.allocator);
    r->save.on_loss = log_loss;
}

static Chest other, third, mod = {.class_name = "Mod"};

/* Saves with the mod, and loads without it. */
static Chest *play(rig *r, unsigned known, const Chest *chest)
{
    describe(r, (known & ~(unsigned)RENAMED) | GEM);
    assert_saves(r, "Chest", chest, &other, &third, &mod);
    describe(r, known);
    assert_loads(r);
    return r->roots[0];
}

static char reported[256];

/* Saves without the mod, in another order so that ids change, and loads with it. */
static const Chest *mod_returns(rig *r, unsigned known)
{
    assert_saves(r, "Chest", r->roots[2], r->roots[1], r->roots[0]);
    (void)snprintf(reported, sizeof reported, "%.255s", r->log);
    describe(r, known | GEM);
    assert_loads(r);
    return r->roots[2];
}

static const char *gems_after_return(rig *r, unsigned known)
{
    static char gems[MOST + 1];
    const Chest *chest = mod_returns(r, known);
    for (size_t i = 0; i < chest->item_count && i < MOST; i++)
        gems[i] = (char)('0' + chest->items[i].gem);
    gems[chest->item_count] = '\0';
    return gems;
}

static void take_out(Chest *chest, size_t index)
{
    memmove(&chest->items[index], &chest->items[index + 1],
            (--chest->item_count - index) * sizeof(Item));
}

static void swap(Chest *chest, size_t a, size_t b)
{
    Item first = chest->items[a];
    chest->items[a] = chest->items[b];
    chest->items[b] = first;
}

static const Chest three = {{{"axe", 1, 10, 1, 0.5F, &other, 1},
                             {"bow", 2, 20, 2, 0.25F, &third, 2},
                             {"cup", 3, 30, 3, 0.75F, NULL, 3}},
                            3,
                            {0},
                            NULL,
                            NULL};

static void items_are_followed_as_they_move_and_change(void **state)
{
    static const unsigned classes[] = {
        NAME | COUNT,   KIND | COUNT,           ID | COUNT,          FROM | COUNT | ID_FIRST,
        COUNT | AS_MAP, KIND | COUNT | RENAMED, ID | COUNT | RENAMED};
    rig *r = *state;
    for (size_t i = 0; i < TL_COUNT(classes); i++) {
        Chest *chest = play(r, classes[i], &three);
        swap(chest, 0, 2);
        chest->items[2].count = 7;
        assert_string_equal(gems_after_return(r, classes[i]), "321");
        assert_string_equal(reported, "");

        chest = play(r, classes[i], &three);
        take_out(chest, 1);
        assert_string_equal(gems_after_return(r, classes[i]), "13");
        assert_string_equal(reported, "gone ");
    }
}

static void items_that_all_change_in_place_stay(void **state)
{
    Chest *chest = play(*state, WEAR, &three);
    for (size_t i = 0; i < 3; i++)
        chest->items[i].wear += 3;
    assert_string_equal(gems_after_return(*state, WEAR), "123");
}

static void counts_that_pass_each_other_are_no_move(void **state)
{
    Chest *chest = play(*state, KIND | COUNT, &three);
    for (size_t i = 0; i < 3; i++)
        chest->items[i].count += 1;
    assert_string_equal(gems_after_return(*state, KIND | COUNT), "123");
}

static void an_item_does_not_inherit_from_the_one_it_replaces(void **state)
{
    static const unsigned classes[] = {NAME | COUNT, KIND | COUNT, ID | COUNT | RENAMED};
    for (size_t i = 0; i < TL_COUNT(classes); i++) {
        play(*state, classes[i], &three)->items[1] =
            (Item){"egg", 0, 99, i < 2 ? 2 : 9, 0, NULL, 0};
        assert_string_equal(gems_after_return(*state, classes[i]), "103");
        assert_string_equal(reported, "doubt ");
    }
}

static void one_of_two_equal_items_is_in_doubt(void **state)
{
    rig *r = *state;
    Chest twins = {{{"axe", .gem = 1}, {"axe", .gem = 2}, {"bow", .gem = 3}}, .item_count = 3};
    swap(play(r, NAME, &twins), 0, 2);
    assert_string_equal(gems_after_return(r, NAME), "312");

    take_out(play(r, NAME, &twins), 0);
    r->save.on_loss = NULL;
    assert_save_fails(r, SAVE(r, "Chest", r->roots[0]), TL_ERR_UNKNOWN,
                      "Chest 1.items: ", "cannot be recognised", "items[0]", "on_loss");
}

static void a_key_that_is_gone_is_told_without_a_callback_too(void **state)
{
    rig *r = *state;
    strcpy(play(r, COUNT | AS_MAP, &three)->items[1].name, "egg");
    r->save.on_loss = NULL;
    assert_saves(r, "Chest", r->roots[0]);
    assert_error(&r->error, TL_OK, "1 loss of kept data", "Chest 1.items", "items[1]");
}

static void a_kept_link_returns_to_its_own_slot(void **state)
{
    rig *r = *state;
    for (size_t slot = 1; slot < MOST - 1; slot++) {
        Chest chest = {.slots = {&other}};
        chest.slots[slot] = &mod;
        Chest *loaded = play(r, NAME, &chest);
        loaded->slots[MOST - 1] = r->roots[2];
        const Chest *after = mod_returns(r, NAME);
        for (size_t i = 1; i < MOST - 1; i++)
            assert_ptr_equal(after->slots[i], i == slot ? r->roots[3] : NULL);
        assert_null(after->slots1);
    }
}

static void a_kept_link_follows_its_item_and_gives_way_to_the_game(void **state)
{
    rig *r = *state;
    Chest chest = three;
    chest.items[0].from = chest.items[1].from = &mod;
    Chest *plain = play(r, NAME | FROM, &chest);
    plain->items[1].from = r->roots[1];
    swap(plain, 0, 2);
    const Chest *after = mod_returns(r, NAME | FROM);
    assert_true(!after->items[0].from && after->items[1].from == r->roots[1]);
    assert_ptr_equal(after->items[2].from, r->roots[3]);
    assert_string_equal(reported, "gone ");
}

static Item random_item(rng *random, int serial)
{
    Item item = {.kind = 1 + (int)rng_below(random, 3),
                 .id = 10 + serial,
                 .count = 1 + (int)rng_below(random, 3),
                 .gem = serial};
    (void)snprintf(item.name, sizeof item.name, "n%d", serial % 100);
    return item;
}

/* An id must not change, and an item that goes leaves no look-alike in its place. */
static void random_play_never_misplaces_nor_loses_in_silence(void **state)
{
    rig *r = *state;
    rng random = rng_from_seed(15);
    size_t followed = 0;
    for (int round = 0; round < 1500; round++) {
        static const unsigned classes[] = {NAME | KIND | COUNT | ID, ID | COUNT | AS_MAP,
                                           ID | COUNT | RENAMED};
        unsigned known = classes[round % 3];
        Chest chest = {.item_count = 1 + (size_t)rng_below(&random, 5)};
        for (size_t i = 0; i < chest.item_count; i++)
            chest.items[i] = random_item(&random, (int)i + 1);
        Chest *plain = play(r, known, &chest);
        for (int step = 0; step < 3; step++) {
            size_t at = (size_t)rng_below(&random, plain->item_count);
            uint64_t choice = plain->item_count ? rng_below(&random, 4) : 0;
            if (choice == 0) {
                plain->items[plain->item_count++] = random_item(&random, 50 + step);
                plain->items[plain->item_count - 1].count = 9;
            } else if (choice == 1) {
                take_out(plain, at);
            } else if (choice == 2) {
                swap(plain, at, 0);
            } else {
                plain->items[at].count =
                    (int)rng_below(&random, 4) + (plain->items[at].id > 50 ? 9 : 0);
            }
        }
        const Chest *after = mod_returns(r, known);
        size_t accounted = 0;
        for (const Item *item = after->items; item < after->items + after->item_count; item++) {
            assert_true(item->gem == item->id - 10 ||
                        (!item->gem && (item->id > 50 || round % 3 == 2)));
            accounted += item->gem != 0;
        }
        followed += accounted;
        for (const char *at = reported; (at = strchr(at, ' ')); at++)
            accounted++;
        assert_int_equal(accounted, chest.item_count);
    }
    assert_true(followed > 3000);
}

static void merging_survives_the_failure_of_each_allocation(void **state)
{
    rig *r = *state;
    Chest chest = three;
    chest.items[0].from = chest.slots[2] = &mod;
    bool ok = false;
    for (size_t call = 1; !ok; call++) {
        play(r, NAME | FROM, &chest);
        describe(r, NAME | FROM);
        r->counter.fail_at = r->counter.calls + call;
        ok = rig_load(r) && SAVE(r, "Chest", r->roots[0], r->roots[1], r->roots[2]);
        r->counter.fail_at = 0;
        assert_status(r->error.status, ok ? TL_OK : TL_ERR_MEMORY);
    }
    assert_true(r->counter.failures > 20);
}

static void an_id_outranks_all_else(void **state)
{
    Chest *chest = play(*state, NAME | ID | COUNT, &three);
    strcpy(chest->items[0].name, "bow");
    strcpy(chest->items[1].name, "axe");
    chest->items[2].id = 31;
    assert_string_equal(gems_after_return(*state, NAME | ID | COUNT), "120");
    assert_string_equal(reported, "gone ");
}

static void a_name_is_not_enough_against_a_number_before_it(void **state)
{
    unsigned known = NAME | ID | COUNT | RENAMED | ID_FIRST;
    Chest *chest = play(*state, known, &three);
    take_out(chest, 0);
    chest->items[chest->item_count++] = (Item){"axe", .id = 99, .count = 5};
    assert_string_equal(gems_after_return(*state, known), "230");
    assert_string_equal(reported, "doubt ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(an_id_outranks_all_else),
        RIG_TEST(a_name_is_not_enough_against_a_number_before_it),
        RIG_TEST(items_are_followed_as_they_move_and_change),
        RIG_TEST(items_that_all_change_in_place_stay),
        RIG_TEST(counts_that_pass_each_other_are_no_move),
        RIG_TEST(an_item_does_not_inherit_from_the_one_it_replaces),
        RIG_TEST(one_of_two_equal_items_is_in_doubt),
        RIG_TEST(a_key_that_is_gone_is_told_without_a_callback_too),
        RIG_TEST(a_kept_link_returns_to_its_own_slot),
        RIG_TEST(a_kept_link_follows_its_item_and_gives_way_to_the_game),
        RIG_TEST(random_play_never_misplaces_nor_loses_in_silence),
        RIG_TEST(merging_survives_the_failure_of_each_allocation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
