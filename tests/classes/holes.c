/* The saver's rare steps: numbers that outgrow their holes in a stencil, nodes that move while ids
 * in them are still to be read, and limits. */
#include "support/random.h"
#include "support/require.h"
#include "support/rig.h"

typedef struct Note {
    uint8_t mood;
    struct Page *about;
} Note;

typedef struct Page {
    uint64_t id;
    struct Page *next;
    uint64_t index_id;
    uint32_t word;
    uint8_t mood;
    Note note;
    char *text;
    struct Page *sources[3];
    uint8_t source_count;
} Page;

static const tl_enum_value moods[] = {{"calm", 0, NULL}, {"glad", 1, NULL}, {"sad", 2, NULL},
                                      {"wry", 3, NULL},  {"grim", 4, NULL}, {"mad", 5, NULL}};
static const tl_field note_fields[] = {TL_LINK(Note, about, "Page"), TL_ENUM(Note, mood, moods)};
static const tl_field page_fields[] = {
    TL_LINK(Page, next, "Page"),
    TL_LINK(Page, index_id, "Page", .as = TL_AS_ID),
    TL_CATALOG(Page, word, "words"),
    TL_ENUM(Page, mood, moods),
    TL_FIELD(Page, text),
    TL_STRUCT(Page, note, note_fields),
    TL_LINKS(Page, sources, "Page", TL_COUNTED_BY(Page, source_count)),
    TL_ID(Page, id)};

/* ---- A book of pages, each of which is a root ---- */

typedef struct book {
    Page *pages;
    size_t count;
} book;

static bool find_word(void *data, const char *name, tl_object *entry)
{
    (void)data;
    *entry = strtoul(name, NULL, 10);
    return true;
}

static const char *name_word(void *data, tl_object entry)
{
    snprintf(data, 16, "%u", (unsigned)entry);
    return data;
}

static tl_object create_page(tl_call *call, void *user)
{
    (void)call;
    book *loaded = user;
    return tl_object_of(&loaded->pages[loaded->count++]);
}

static void describe(rig *r, bool with_ids)
{
    static char name[16];
    rig_new_release(r);
    tl_registry_add_catalog(
        r->classes,
        &(tl_catalog){.name = "words", .find = find_word, .name_of = name_word, .data = name});
    tl_class page = {TL_CLASS(Page, page_fields), .create = create_page};
    page.field_count -= !with_ids;
    rig_add(r, page);
    r->save.automatic_ids = !with_ids;
}

/* Each page links to the next, and its note to the one before. */
static book make_book(size_t count)
{
    Page *pages = must_allocate(count, sizeof *pages);
    for (size_t i = 0; i < count; i++)
        pages[i] = (Page){i + 1, &pages[(i + 1) % count], .note.about = i ? &pages[i - 1] : NULL};
    return (book){pages, count};
}

/* Only a save of all at once reads the ids of targets late. */
static bool save_book(rig *r, book saved, bool at_once)
{
    const Page **roots = must_allocate(saved.count, sizeof(Page *));
    tl_saver *saver = rig_saver(r);
    for (size_t i = 0; i < saved.count; i++) {
        roots[i] = &saved.pages[i];
        if (!at_once)
            tl_saver_add_tree(saver, "Page", roots[i]);
    }
    tl_saver_add_trees(saver, "Page", (const void *)roots, at_once ? saved.count : 0);
    free((void *)roots);
    return tl_saver_commit(saver, &r->error);
}

static ptrdiff_t index_in(book whole, const Page *page)
{
    return page ? page - whole.pages : -1;
}

static void assert_same_page(book loaded, book saved, size_t index)
{
    const Page *a = &loaded.pages[index];
    const Page *b = &saved.pages[index];
    assert_true(a->id == b->id && a->index_id == b->index_id && a->word == b->word);
    assert_true(a->mood == b->mood && a->note.mood == b->note.mood);
    assert_true(a->text && b->text ? strcmp(a->text, b->text) == 0 : a->text == b->text);
    assert_int_equal(index_in(loaded, a->next), index_in(saved, b->next));
    assert_int_equal(index_in(loaded, a->note.about), index_in(saved, b->note.about));
    assert_int_equal(a->source_count, b->source_count);
    for (size_t i = 0; i < a->source_count; i++)
        assert_int_equal(index_in(loaded, a->sources[i]), index_in(saved, b->sources[i]));
}

static void assert_comes_back(rig *r, book saved, bool at_once)
{
    assert_ok(save_book(r, saved, at_once), &r->error);
    book loaded = {must_allocate(saved.count, sizeof(Page)), 0};
    tl_loader *loader = tl_loader_open_source(
        &(tl_source){.data = r->file.data, .size = r->file.size}, r->classes, &loaded, NULL);
    rig_run(loader);
    assert_ok(tl_loader_close(loader, &r->error), &r->error);
    assert_int_equal(loaded.count, saved.count);
    for (size_t i = 0; i < saved.count; i++) {
        assert_same_page(loaded, saved, i);
        free(loaded.pages[i].text);
    }
    free(loaded.pages);
}

/* ---- Numbers that outgrow their holes ---- */

/* Words use up the numbers, so that those of the new moods lie on both sides of `edge`. */
static void assert_names_may_pass(rig *r, size_t edge, bool nested)
{
    size_t words = edge - (TL_COUNT(moods) - 1);
    book saved = make_book(edge + 2);
    for (size_t i = 0; i < saved.count; i++) {
        Page *page = &saved.pages[i];
        page->word = i < words ? (uint32_t)i + 1 : 0;
        *(nested ? &page->note.mood : &page->mood) =
            (uint8_t)(i < words ? 0 : (i - words + 1) % TL_COUNT(moods));
    }
    describe(r, true);
    assert_comes_back(r, saved, true);
    free(saved.pages);
}

static void a_name_may_outgrow_its_hole_in_the_middle_of_a_save(void **state)
{
    static const size_t edges[] = {16, 24, 256};
    for (size_t i = 0; i < 2 * TL_COUNT(edges); i++)
        assert_names_may_pass(*state, edges[i / 2], i % 2);
}

/* The first new mood makes the holes two bytes wide, and the last outgrows that. */
static void a_name_may_outgrow_two_bytes(void **state)
{
    rig *r = *state;
    book saved = make_book(UINT16_MAX + 10);
    for (size_t i = 0; i < saved.count; i++)
        saved.pages[i].word = (uint32_t)i + 1;
    saved.pages[300].mood = 1;
    saved.pages[UINT16_MAX - 6].mood = 2;
    saved.pages[UINT16_MAX - 5].note.mood = 3;
    saved.pages[UINT16_MAX].mood = saved.pages[UINT16_MAX + 1].note.mood = 4;
    describe(r, true);
    assert_comes_back(r, saved, true);
    free(saved.pages);
}

static void automatic_ids_may_pass_32_bits_in_the_middle_of_a_save(void **state)
{
    rig *r = *state;
    book saved = make_book(20);
    for (size_t i = 0; i < saved.count; i++)
        saved.pages[i].id = 0;
    describe(r, false);
    r->save.first_automatic_id = UINT32_MAX - 10;
    assert_comes_back(r, saved, false);
    assert_comes_back(r, saved, true);
    free(saved.pages);
}

static void a_wide_id_may_be_referred_to_before_any_node_has_one(void **state)
{
    rig *r = *state;
    book saved = make_book(20);
    saved.pages[18].id = UINT32_MAX;
    saved.pages[19].id = (uint64_t)UINT32_MAX + 2;
    saved.pages[5].index_id = saved.pages[18].id;
    saved.pages[9].index_id = saved.pages[10].index_id = saved.pages[19].id;
    describe(r, true);
    assert_comes_back(r, saved, false);
    assert_comes_back(r, saved, true);
    free(saved.pages);
}

/* ---- Ids that are read late ---- */

enum {
    LONGEST_TEXT = 70000
};

static char *text_of_size(size_t size)
{
    static char text[LONGEST_TEXT + 1];
    if (!text[0])
        memset(text, 'x', LONGEST_TEXT);
    return text + LONGEST_TEXT - size;
}

/* A node moves when its length passes 255, when a name is declared in it, and at a chunk's end. */
static void links_survive_every_move_of_their_node(void **state)
{
    rig *r = *state;
    describe(r, true);
    for (uint64_t seed = 1; seed <= 4; seed++) {
        rng random = rng_from_seed(seed);
        book saved = make_book(1500);
        for (Page *page = saved.pages; page < saved.pages + saved.count; page++) {
            page->id += rng_next(&random) << 16;
            page->word = rng_chance(&random, 3) ? (uint32_t)rng_next(&random) : 0;
            page->text = text_of_size((size_t)(rng_below(&random, 400)
                                                   ? rng_between(&random, 130, 220)
                                                   : rng_between(&random, 60000, LONGEST_TEXT)));
            page->source_count = (uint8_t)rng_below(&random, TL_COUNT(page->sources) + 1);
            for (size_t i = 0; i < page->source_count; i++)
                page->sources[i] = &saved.pages[rng_below(&random, saved.count)];
        }
        assert_comes_back(r, saved, true);
        free(saved.pages);
    }
}

static void assert_target_without_id_is_placed(rig *r, book saved, size_t index, const char *field)
{
    for (int at_once = 0; at_once <= 1; at_once++) {
        assert_save_fails(r, save_book(r, saved, at_once), TL_ERR_USAGE, "Page", field, "no id");
        assert_string_equal(r->error.class_name, "Page");
        assert_string_equal(r->error.field, field);
        assert_int_equal(r->error.id, saved.pages[index].id);
        assert_int_equal(r->error.node, index + 1);
    }
}

static void a_target_without_an_id_is_blamed_on_its_field_however_late_it_is_found(void **state)
{
    rig *r = *state;
    describe(r, true);
    book saved = make_book(12);
    Page stranger = {0};
    for (size_t i = 0; i < saved.count; i++)
        saved.pages[i].text = text_of_size(15000);
    saved.pages[6].word = 1;
    for (size_t i = 0; i < saved.count; i++) {
        Page sound = saved.pages[i];
        saved.pages[i].note.about = &stranger;
        assert_target_without_id_is_placed(r, saved, i, "note");
        saved.pages[i] = sound;
        saved.pages[i].sources[1] = &stranger;
        saved.pages[i].source_count = 2;
        assert_target_without_id_is_placed(r, saved, i, "sources");
        saved.pages[i] = sound;
    }
    free(saved.pages);
}

/* ---- Limits ---- */

static bool reads_within(rig *r, const tl_limits *limits)
{
    tl_reader *reader =
        tl_reader_open_source(&(tl_source){.data = r->file.data, .size = r->file.size},
                              &(tl_read_options){.limits = limits});
    for (const tl_node *node; tl_reader_next(reader, &node);)
        continue;
    return tl_reader_close(reader, NULL);
}

static void the_saver_refuses_a_node_size_exactly_when_a_reader_would(void **state)
{
    rig *r = *state;
    describe(r, true);
    book saved = make_book(4);
    size_t refusals = 0;
    for (size_t size = 150; size < 270; size++) {
        tl_limits limits = {.node_size = size < 210 ? 220 : 280};
        saved.pages[2].text = text_of_size(size);
        r->save.limits = NULL;
        assert_ok(save_book(r, saved, true), &r->error);
        bool fits = reads_within(r, &limits);
        r->save.limits = &limits;
        assert_int_equal(save_book(r, saved, true), fits);
        if (!fits)
            assert_error(&r->error, TL_ERR_LIMIT, "Page 3", "tl_limits.node_size");
        refusals += !fits;
    }
    assert_true(refusals > 20 && refusals < 100);
    free(saved.pages);
}

typedef struct Shelf {
    uint8_t kind;
    Note notes[2];
} Shelf;

typedef struct Room {
    Shelf *shelves;
    size_t count;
} Room;

static void the_saver_refuses_a_nesting_exactly_when_a_reader_would(void **state)
{
    rig *r = *state;
    static const tl_field cases[] = {TL_EMPTY("bare", .when = 0),
                                     TL_STRUCTS(Shelf, notes, note_fields, .when = 1)};
    static const tl_field shelf_fields[] = {TL_UNION(Shelf, kind, cases)};
    static const tl_field room_fields[] = {TL_STRUCT_LIST(Room, shelves, count, shelf_fields)};
    describe(r, true);
    ADD(r, TL_CLASS(Room, room_fields));
    Shelf shelves[] = {{.kind = 0}, {.kind = 1}};
    static const uint64_t levels[] = {1, 3, 5};
    for (size_t count = 0; count < TL_COUNT(levels); count++) {
        Room rooms[] = {{NULL, 0}, {shelves, count}};
        for (tl_limits limits = {.nesting = 1}; limits.nesting <= 6; limits.nesting++) {
            bool fits = limits.nesting >= levels[count];
            r->save.limits = NULL;
            assert_saves(r, "Room", &rooms[0], &rooms[1]);
            assert_int_equal(reads_within(r, &limits), fits);
            r->save.limits = &limits;
            assert_int_equal(SAVE(r, "Room", &rooms[0], &rooms[1]), fits);
            if (!fits)
                assert_error(&r->error, TL_ERR_LIMIT, "Room", "shelves", "tl_limits.nesting");
        }
    }
}

/* ---- Values that cannot be saved ---- */

static void a_bad_value_is_blamed_on_its_field_after_the_stencil_has_served(void **state)
{
    rig *r = *state;
    describe(r, true);
    book saved = make_book(10);
    Page *faulty = &saved.pages[6];
    faulty->note = (Note){.about = &(Page){.id = 99}};
    assert_save_fails(r, save_book(r, saved, true), TL_ERR_MISSING, "Page 7.note", "99");
    faulty->note.about = NULL;
    r->save.limits = &(tl_limits){.entities = 6};
    assert_save_fails(r, save_book(r, saved, true), TL_ERR_LIMIT, "Page 7", "entities");
    free(saved.pages);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(a_name_may_outgrow_its_hole_in_the_middle_of_a_save),
        RIG_TEST(a_name_may_outgrow_two_bytes),
        RIG_TEST(automatic_ids_may_pass_32_bits_in_the_middle_of_a_save),
        RIG_TEST(a_wide_id_may_be_referred_to_before_any_node_has_one),
        RIG_TEST(links_survive_every_move_of_their_node),
        RIG_TEST(a_target_without_an_id_is_blamed_on_its_field_however_late_it_is_found),
        RIG_TEST(the_saver_refuses_a_node_size_exactly_when_a_reader_would),
        RIG_TEST(the_saver_refuses_a_nesting_exactly_when_a_reader_would),
        RIG_TEST(a_bad_value_is_blamed_on_its_field_after_the_stencil_has_served),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
