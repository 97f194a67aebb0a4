/* Values that a game comes by in play: text in any encoding, enums without names, flags, chars. */
#include "classes/both_ways.h"

#include <treeline/slots.h>

typedef struct Tag {
    char text[8];
    int32_t mood;
} Tag;

typedef struct Hero {
    char name[8];
    int32_t mood;
    uint8_t small;
    uint32_t flags;
    Tag tag;
    char letter, letters[2];
    uint16_t item;
} Hero;

static const tl_enum_value moods[] = {{"calm", 0, NULL}, {"cross", 1, NULL}};
static const tl_field tag_fields[] = {TL_FIELD(Tag, text), TL_ENUM(Tag, mood, moods)};

static const Hero *hero(const rig *r, size_t index)
{
    return r->roots[index];
}

static void text_in_any_encoding_comes_back(void **state)
{
    static const tl_field fields[] = {TL_FIELD(Hero, name), TL_STRUCT(Hero, tag, tag_fields)};
    rig *r = *state;
    add_either_way(r, (tl_class){TL_CLASS(Hero, fields)});
    const Hero saved[] = {
        {.name = "Ada"}, {.name = "F\xf6rst"}, {.tag = {.text = "\xd0\x9f\xd1"}}, {.name = "Eve"}};
    assert_saves(r, "Hero", &saved[0], &saved[1], &saved[2], &saved[3]);
    assert_non_null(strstr(rig_outline(r, true), "#2(name:bytes"));
    assert_non_null(strstr(rig_outline(r, true), "#4(name:text"));
    assert_loads(r);
    for (size_t i = 0; i < 4; i++) {
        assert_string_equal(hero(r, i)->name, saved[i].name);
        assert_string_equal(hero(r, i)->tag.text, saved[i].tag.text);
    }
}

static void writer_stores_such_text_in_a_field_declared_as_text(void **state)
{
    static const tl_layout_field declared[] = {{"name", TL_TYPE_TEXT}, {"mood", TL_TYPE_INT}};
    static const tl_field fields[] = {TL_FIELD(Hero, name), TL_FIELD(Hero, mood)};
    rig *r = *state;
    ADD(r, TL_CLASS(Hero, fields));
    tl_layout layout = {.class_name = "Hero", .fields = declared, .field_count = 2};
    tl_out *out = rig_node_as(r, &layout, 0, 0, NULL);
    tl_put_string(out, "F\xf6rst");
    tl_put_int(out, -3);
    assert_loads(r);
    assert_string_equal(hero(r, 0)->name, "F\xf6rst");
    assert_int_equal(hero(r, 0)->mood, -3);
}

static void header_strings_are_mended(void **state)
{
    rig *r = *state;
    const tl_dependency mods[] = {{"caf\xe9", "1"}, {"caf\xe9s", "1"}};
    r->save.header =
        &(tl_header){.title = "Day \xe2\x82", .dependencies = mods, .dependency_count = 1};
    assert_ok(tl_saver_commit(rig_saver(r), &r->error), &r->error);
    tl_reader *reader =
        tl_reader_open_source(&(tl_source){.data = r->file.data, .size = r->file.size}, NULL);
    const tl_header *header = tl_reader_header(reader);
    assert_string_equal(header->title, "Day \xef\xbf\xbd");
    assert_int_equal(tl_header_check_dependencies(header, &mods[0], 1, NULL, 0), 0);
    assert_int_equal(tl_header_check_dependencies(header, &mods[1], 1, NULL, 0), 1);
    assert_true(tl_reader_close(reader, NULL));
}

static void enum_value_without_a_name_keeps_its_number(void **state)
{
    static const tl_field fields[] = {TL_ENUM(Hero, mood, moods), TL_ENUM(Hero, small, moods),
                                      TL_STRUCT(Hero, tag, tag_fields)};
    static const tl_field wider[] = {TL_ENUM(Hero, mood, moods),
                                     TL_ENUM(Hero, flags, moods, .name = "small"),
                                     TL_STRUCT(Hero, tag, tag_fields)};
    rig *r = *state;
    add_either_way(r, (tl_class){TL_CLASS(Hero, fields)});
    const Hero saved[] = {
        {.mood = 1}, {.mood = -7, .small = 200}, {.tag = {.mood = 9}}, {.small = 1}};
    assert_saves(r, "Hero", &saved[0], &saved[1], &saved[2], &saved[3]);
    rig_new_release(r);
    add_either_way(r, (tl_class){TL_CLASS(Hero, wider)});
    assert_loads(r);
    for (size_t i = 0; i < 4; i++) {
        assert_int_equal(hero(r, i)->mood, saved[i].mood);
        assert_int_equal(hero(r, i)->flags, saved[i].small);
        assert_int_equal(hero(r, i)->tag.mood, saved[i].tag.mood);
    }
}

static void flags_follow_their_names(void **state)
{
    static const tl_enum_value before[] = {{"all", 3, NULL}, {"wet", 1, NULL}, {"cold", 2, NULL}};
    static const tl_enum_value after[] = {
        {"all", 7, NULL}, {"hot", 1, NULL}, {"damp", 2, "wet"}, {"cold", 4, NULL}};
    static const tl_field old[] = {TL_FLAGS(Hero, flags, before)};
    static const tl_field now[] = {TL_FLAGS(Hero, flags, after)};
    static const tl_field none[] = {TL_FLAGS(Hero, flags, moods)};
    rig *r = *state;
    add_either_way(r, (tl_class){TL_CLASS(Hero, old)});
    assert_saves(r, "Hero", &(Hero){.flags = 0}, &(Hero){.flags = 3}, &(Hero){.flags = 0x80000001});
    rig_new_release(r);
    add_either_way(r, (tl_class){TL_CLASS(Hero, now)});
    assert_loads(r);
    assert_int_equal(hero(r, 0)->flags, 0);
    assert_int_equal(hero(r, 1)->flags, 6);
    assert_int_equal(hero(r, 2)->flags, 0x80000002);
    rig_new_release(r);
    add_either_way(r, (tl_class){TL_CLASS(Hero, none)});
    assert_load_fails(r, TL_ERR_UNKNOWN, "flags", "wet");
}

static void two_enum_values_of_one_name_are_refused(void **state)
{
    static const tl_enum_value twice[] = {{"idle", 0, NULL}, {"idle", 1, NULL}};
    static const tl_field fields[] = {TL_ENUM(Hero, mood, twice)};
    rig *r = *state;
    add_either_way(r, (tl_class){TL_CLASS(Hero, fields)});
    assert_save_fails(r, SAVE(r, "Hero", &(Hero){.mood = 1}), TL_ERR_USAGE, "mood", "one name");
}

static void plain_char_loads_whether_it_was_signed_or_not(void **state)
{
    static const tl_field fields[] = {TL_FIELD(Hero, letter), TL_ARRAY(Hero, letters)};
    rig *r = *state;
    add_either_way(r, (tl_class){TL_CLASS(Hero, fields)});
    tl_out *out = rig_node(r, "Hero", 0, 0);
    tl_put_uint(tl_put_key(out, "letter"), 0xe9);
    tl_put_packed(tl_put_key(out, "letters"), TL_U8, "a\xe9", 2);
    out = rig_node(r, "Hero", 0, 0);
    tl_put_int(tl_put_key(out, "letter"), 0xe9 - 256);
    tl_put_packed(tl_put_key(out, "letters"), TL_I8, "a\xe9", 2);
    assert_loads(r);
    for (size_t i = 0; i < 2; i++) {
        assert_int_equal((uint8_t)hero(r, i)->letter, 0xe9);
        assert_memory_equal(hero(r, i)->letters, "a\xe9", 2);
    }
    tl_put_uint(tl_put_key(rig_node(r, "Hero", 0, 0), "letter"), 256);
    assert_load_fails(r, TL_ERR_RANGE, "letter");
}

static bool find_item(void *names, const char *name, tl_object *entry)
{
    for (*entry = 0; *entry < 2; ++*entry)
        if (((const char **)names)[*entry] && strcmp(((const char **)names)[*entry], name) == 0)
            return true;
    return false;
}

static const char *item_name(void *names, tl_object entry)
{
    return ((const char **)names)[entry];
}

static void catalog_entry_zero_is_an_entry_if_it_has_a_name(void **state)
{
    static const tl_field fields[] = {TL_CATALOG(Hero, item, "items")};
    const char *names[2];
    rig *r = *state;
    add_either_way(r, (tl_class){TL_CLASS(Hero, fields)});
    tl_registry_add_catalog(r->classes, &(tl_catalog){.name = "items",
                                                      .find = find_item,
                                                      .name_of = item_name,
                                                      .data = (void *)names});
    for (unsigned has_zero = 0; has_zero < 2; has_zero++) {
        names[0] = has_zero ? "sword" : NULL;
        names[1] = "bread";
        assert_saves(r, "Hero", &(Hero){.item = 0});
        names[0] = "bread";
        names[1] = "sword";
        assert_loads(r);
        assert_int_equal(hero(r, 0)->item, has_zero);
    }
}

int main(void)
{
    const struct CMUnitTest both[] = {
        RIG_TEST(text_in_any_encoding_comes_back),
        RIG_TEST(enum_value_without_a_name_keeps_its_number),
        RIG_TEST(flags_follow_their_names),
        RIG_TEST(two_enum_values_of_one_name_are_refused),
        RIG_TEST(plain_char_loads_whether_it_was_signed_or_not),
        RIG_TEST(catalog_entry_zero_is_an_entry_if_it_has_a_name),
    };
    const struct CMUnitTest once[] = {
        RIG_TEST(writer_stores_such_text_in_a_field_declared_as_text),
        RIG_TEST(header_strings_are_mended),
    };
    return RUN_BOTH_WAYS(both, once);
}
