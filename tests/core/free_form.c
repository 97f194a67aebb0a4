/* Free-form CBOR through tl_put_cbor. */
#include "nodes.h"

#include "support/files.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void put_hex(rig *f, const char *hex)
{
    tl_bytes cbor = from_hex(hex);
    tl_put_cbor(begin_value(f, TL_TYPE_ANY), cbor.data, cbor.size);
}

static tl_value stored(rig *f, const char *hex)
{
    put_hex(f, hex);
    return end_value(f);
}

static const struct {
    const char *given, *stored;
} rewritten[] = {
    {"1b0000000000000001", "01"},
    {"390017", "37"},
    {"79000161", "6161"},
    {"9a000000011800", "8100"},
    {"d9000100", "c100"},
    {"5fff", "40"},
    {"5f42010243030405ff", "450102030405"},
    {"7f657374726561646d696e67ff", "6973747265616d696e67"},
    {"9fff", "80"},
    {"9f018202039f0405ffff", "8301820203820405"},
    {"9f01820203820405ff", "8301820203820405"},
    {"83018202039f0405ff", "8301820203820405"},
    {"83019f0203ff820405", "8301820203820405"},
    {"9f0102030405060708090a0b0c0d0e0f101112131415161718181819ff",
     "98190102030405060708090a0b0c0d0e0f101112131415161718181819"},
    {"bf61610161629f0203ffff", "a26161016162820203"},
    {"826161bf61626163ff", "826161a161626163"},
    {"bf6346756ef563416d7421ff", "a26346756ef563416d7421"},
};

static void heads_become_the_shortest_and_lengths_definite(void **state)
{
    for (size_t i = 0; i < TL_COUNT(rewritten); i++)
        assert_cbor(stored(*state, rewritten[i].given), rewritten[i].stored);
}

static void check_example(rig *f, const char *hex)
{
    if (strcmp(hex, "f0") == 0 || strcmp(hex, "f8ff") == 0) {
        put_hex(f, hex);
        assert_false(commit_value(f));
        assert_error(&f->error, f->error.status, "simple value");
        return;
    }
    const char *expected = hex;
    for (size_t i = 0; i < TL_COUNT(rewritten); i++)
        if (strcmp(hex, rewritten[i].given) == 0)
            expected = rewritten[i].stored;
    tl_value value = stored(f, hex);
    assert_cbor(value, expected);

    tl_out *copy = tl_out_create(f->allocator);
    tl_put_value(copy, value);
    assert_cbor(tl_out_value(copy), expected);
    assert_ok(tl_out_destroy(copy, &f->error), &f->error);
}

static void the_examples_of_rfc_8949_survive_or_are_refused_by_name(void **state)
{
    const char *path = TREELINE_ROOT "/../shared/samples/cbor-appendix-a/vectors.tsv";
    if (!file_exists(path)) {
        print_message("%s is absent\n", path);
        skip();
    }
    char *table = read_file(path, NULL);
    size_t count = 0;
    for (char *line = strtok(table, "\n"); line; line = strtok(NULL, "\n"), count++) {
        char hex[200];
        assert_int_equal(sscanf(line, "%*s %199s", hex), 1);
        check_example(*state, hex);
    }
    assert_true(count >= 80);
    free(table);
}

static void each_kind_of_item_reads_as_its_type(void **state)
{
    static const struct {
        const char *hex;
        tl_type type;
    } items[] = {
        {"3b7fffffffffffffff", TL_TYPE_INT},
        {"3b8000000000000000", TL_TYPE_NEGATIVE},
        {"1b8000000000000000", TL_TYPE_UINT},
        {"f6", TL_TYPE_NULL},
        {"f7", TL_TYPE_UNDEFINED},
        {"f93c00", TL_TYPE_F16},
        {"a0", TL_TYPE_MAP},
        {"c24101", TL_TYPE_TAG},
        {"d840420102", TL_TYPE_PACKED},
        {"dbffffffffffffffff00", TL_TYPE_TAG},
    };
    for (size_t i = 0; i < TL_COUNT(items); i++) {
        tl_value value = stored(*state, items[i].hex);
        assert_int_equal(value.type, items[i].type);
        assert_cbor(value, items[i].hex);
    }
}

/* Older releases of libcbor refuse tags 6 to 20. */
static void every_small_tag_survives(void **state)
{
    rig *f = *state;
    for (unsigned tag = 0; tag < 24; tag++) {
        char hex[8];
        (void)snprintf(hex, sizeof hex, "%02x00", 0xc0 + tag);
        assert_int_equal(tl_value_tag(stored(f, hex)), tag);
    }
}

static void bytes_that_are_not_one_well_formed_item_are_refused(void **state)
{
    rig *f = *state;
    static const char *const faults[] = {"",
                                         "0000",
                                         "18",
                                         "1c",
                                         "1f",
                                         "ff",
                                         "81",
                                         "81ff",
                                         "a100",
                                         "bf00ff",
                                         "9f",
                                         "c1",
                                         "c1ff",
                                         "41",
                                         "5f00ff",
                                         "5f6161ff",
                                         "5f5f4100ffff",

                                         "61ff",
                                         "f818",
                                         "f9",
                                         "fc",
                                         "5bffffffffffffffff",
                                         "9bffffffffffffffff",
                                         "bb8000000000000000",
                                         "9a7fffffff00"};
    for (size_t i = 0; i < TL_COUNT(faults); i++) {
        put_hex(f, faults[i]);
        if (commit_value(f))
            fail_msg("%s was taken", faults[i]);
        assert_error(&f->error, f->error.status, "Sample 7.value");
    }
}

/* The tags are learnt from what the writer itself stores. */
static void a_reference_inside_free_form_cbor_is_a_reference(void **state)
{
    rig *f = *state;
    tl_put_need(begin_value(f, TL_TYPE_ANY), 300);
    char hex[64];
    (void)snprintf(hex, sizeof hex, "9f%sff", to_hex(tl_value_cbor(end_value(f))));
    put_hex(f, hex);
    assert_ok(commit_value(f), &f->error);
    start_reading(f);
    const tl_reference *found;
    assert_int_equal(tl_node_references(next_node(f), &found), 1);
    assert_true(found->id == 300 && found->type == TL_TYPE_NEED);
}

static void names_and_structs_cannot_come_in_as_free_form_cbor(void **state)
{
    rig *f = *state;
    for (int i = 0; i < 2; i++) {
        tl_out *out = begin_value(f, TL_TYPE_ANY);
        if (i == 0) {
            tl_put_name(out, "calm");
        } else {
            tl_put_begin_struct(out);
            tl_put_null(tl_put_key(out, "mood"));
            tl_put_end(out);
        }
        put_hex(f, to_hex(tl_value_cbor(end_value(f))));
        assert_false(commit_value(f));
        assert_error(&f->error, f->error.status, "Sample 7", "tag");
    }
}

/* Whatever the writer takes, a reader must take too. */
static void a_packed_arrays_tag_around_anything_is_refused_or_reads_back(void **state)
{
    rig *f = *state;
    static const char *const contents[] = {"00", "20", "40", "43010203", "6161", "80", "a0", "f6"};
    size_t taken = 0;
    for (unsigned tag = 60; tag < 92; tag++) {
        for (size_t i = 0; i < TL_COUNT(contents); i++) {
            char hex[32];
            (void)snprintf(hex, sizeof hex, "d8%02x%s", tag, contents[i]);
            put_hex(f, hex);
            if (!commit_value(f))
                continue;
            start_reading(f);
            assert_cbor(tl_node_field(next_node(f), 0), hex);
            taken++;
        }
    }
    assert_true(taken > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(heads_become_the_shortest_and_lengths_definite),
        TEST(the_examples_of_rfc_8949_survive_or_are_refused_by_name),
        TEST(each_kind_of_item_reads_as_its_type),
        TEST(every_small_tag_survives),
        TEST(bytes_that_are_not_one_well_formed_item_are_refused),
        TEST(a_reference_inside_free_form_cbor_is_a_reference),
        TEST(names_and_structs_cannot_come_in_as_free_form_cbor),
        TEST(a_packed_arrays_tag_around_anything_is_refused_or_reads_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
