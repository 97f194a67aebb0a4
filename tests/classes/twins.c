/* Plain tables take quick paths in the saver, the decoder and the loader. These tests hold each to
 * its general twin, on random values at every width, over many chunks. */
#include "rig.h"
#include "support/random.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    COUNT = 4000,
    SHADES = 40, /* More than are remembered, and more than fit an initial byte. */
    SEEDS = 4
};

typedef struct Sample {
    uint64_t id, u64;
    int64_t i64;
    double f64;
    struct Sample *earlier, *any;
    uint32_t u32;
    int32_t i32;
    float f32;
    uint16_t u16;
    int16_t i16;
    uint8_t u8;
    int8_t i8;
    bool flag;
    uint8_t shade;
    char text[244]; /* So that some nodes are short, and some are not. */
} Sample;

static char shade_names[SHADES][8];
static tl_enum_value shades[SHADES];

static const tl_field sample_fields[] = {
    TL_ID(Sample, id),     TL_FIELD(Sample, u8),
    TL_FIELD(Sample, i64), TL_LINK(Sample, any, "Sample"),
    TL_FIELD(Sample, f32), TL_FIELD(Sample, text),
    TL_FIELD(Sample, u64), TL_ENUM(Sample, shade, shades),
    TL_FIELD(Sample, i8),  TL_NEED(Sample, earlier, "Sample"),
    TL_FIELD(Sample, u16), TL_FIELD(Sample, f64),
    TL_FIELD(Sample, i32), TL_FIELD(Sample, flag),
    TL_FIELD(Sample, u32), TL_FIELD(Sample, i16),
};

/* A number of any width, and often the last of its width or the first of the next. */
static uint64_t random_bits(rng *random)
{
    uint64_t most = UINT64_MAX >> rng_below(random, 64);
    uint64_t bits = rng_chance(random, 30) ? most + rng_below(random, 2) : rng_next(random) & most;
    return rng_chance(random, 25) ? ~bits : bits;
}

static void fill_numbers(Sample *sample, rng *random)
{
    uint64_t bits = random_bits(random);
    memcpy(&sample->f64, &bits, sizeof sample->f64);
    memcpy(&sample->f32, &bits, sizeof sample->f32);
    sample->u64 = random_bits(random);
    sample->i64 = (int64_t)random_bits(random);
    sample->u32 = (uint32_t)random_bits(random);
    sample->i32 = (int32_t)random_bits(random);
    sample->u16 = (uint16_t)random_bits(random);
    sample->i16 = (int16_t)random_bits(random);
    sample->u8 = (uint8_t)random_bits(random);
    sample->i8 = (int8_t)random_bits(random);
    sample->flag = rng_chance(random, 50);
    sample->shade = (uint8_t)rng_below(random, rng_chance(random, 90) ? 4 : SHADES);
}

static Sample *make_samples(uint64_t seed)
{
    rng random = rng_from_seed(seed);
    Sample *samples = calloc(COUNT, sizeof *samples);
    assert_non_null(samples);
    for (size_t i = 0; i < COUNT; i++) {
        Sample *sample = &samples[i];
        sample->id = (i + 1) + (rng_chance(&random, 50) ? random_bits(&random) << 16 : 0);
        sample->earlier = i && rng_chance(&random, 70) ? &samples[rng_below(&random, i)] : NULL;
        sample->any = rng_chance(&random, 70) ? &samples[rng_below(&random, COUNT)] : NULL;
        size_t size =
            (size_t)rng_below(&random, rng_chance(&random, 20) ? sizeof sample->text : 30);
        memset(sample->text, 'a', size);
        if (size >= 2 && rng_chance(&random, 20))
            memcpy(sample->text + rng_below(&random, size - 1), (char[]){'\xc3', '\xa9'}, 2);
        fill_numbers(sample, &random);
    }
    return samples;
}

/* `user` is the next free sample. Its garbage shows a field that is not written. */
static tl_object create_sample(tl_call *call, void *user)
{
    (void)call;
    Sample *sample = (*(Sample **)user)++;
    memset(sample, 0xee, sizeof *sample);
    return tl_object_of(sample);
}

static void visit_nothing(tl_call *call, void *user, tl_object object)
{
    (void)call, (void)user, (void)object;
}

/* A `visit` keeps the class off the quick paths. */
static void describe(rig *r, bool quick)
{
    for (int i = 0; i < SHADES; i++) {
        (void)snprintf(shade_names[i], sizeof shade_names[i], "s%d", i);
        shades[i] = (tl_enum_value){.name = shade_names[i], .value = i};
    }
    rig_new_release(r);
    ADD(r, TL_CLASS(Sample, sample_fields), .create = create_sample,
        .visit = quick ? NULL : visit_nothing);
}

static bool save(rig *r, const Sample *samples, const tl_limits *limits, tl_buffer *file)
{
    static const Sample *roots[COUNT];
    for (size_t i = 0; i < COUNT; i++)
        roots[i] = &samples[i];
    tl_saver *saver = tl_saver_open_sink(&(tl_sink){.buffer = file}, r->classes, NULL,
                                         &(tl_save_options){.limits = limits});
    tl_saver_add_trees(saver, "Sample", (const void *)roots, COUNT);
    return tl_saver_commit(saver, &r->error);
}

static void assert_same_file(tl_buffer expected, tl_buffer *actual)
{
    assert_int_equal(actual->size, expected.size);
    assert_memory_equal(actual->data, expected.data, expected.size);
    tl_buffer_release(actual);
}

static tl_buffer copy_value_by_value(rig *r)
{
    tl_buffer copy = {0};
    tl_reader *reader =
        tl_reader_open_source(&(tl_source){.data = r->file.data, .size = r->file.size}, NULL);
    tl_writer *writer = tl_writer_open_sink(&(tl_sink){.buffer = &copy}, NULL);
    for (const tl_node *node; tl_reader_next(reader, &node);)
        tl_writer_copy_node(writer, node, node->depth);
    assert_ok(tl_reader_close(reader, &r->error), &r->error);
    assert_ok(tl_writer_commit(writer, &r->error), &r->error);
    return copy;
}

static void assert_loads_as(rig *r, const Sample *samples)
{
    Sample *loaded = calloc(COUNT, sizeof *loaded);
    assert_non_null(loaded);
    Sample *next = loaded;
    tl_loader *loader = tl_loader_open_source(
        &(tl_source){.data = r->file.data, .size = r->file.size}, r->classes, (void *)&next, NULL);
    rig_run(loader);
    assert_ok(tl_loader_close(loader, &r->error), &r->error);
    assert_int_equal(next - loaded, COUNT);
    for (size_t i = 0; i < COUNT; i++) {
        Sample *sample = &loaded[i];
        assert_ptr_equal(sample->earlier,
                         samples[i].earlier ? loaded + (samples[i].earlier - samples) : NULL);
        assert_ptr_equal(sample->any, samples[i].any ? loaded + (samples[i].any - samples) : NULL);
        sample->earlier = samples[i].earlier;
        sample->any = samples[i].any;
        assert_memory_equal(sample, &samples[i], offsetof(Sample, text) + sizeof sample->text);
    }
    free(loaded);
}

static void every_way_of_saving_gives_one_file_and_every_way_of_loading_one_world(void **state)
{
    rig *r = *state;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        Sample *samples = make_samples(seed);
        describe(r, true);
        assert_ok(save(r, samples, NULL, &r->file), &r->error);
        assert_loads_as(r, samples);
        tl_buffer other = copy_value_by_value(r);
        assert_same_file(r->file, &other);

        describe(r, false);
        assert_ok(save(r, samples, NULL, &other), &r->error);
        assert_same_file(r->file, &other);
        assert_loads_as(r, samples);
        tl_buffer_release(&r->file);
        free(samples);
    }
}

/* The fault lies far enough in for the class to be on its quick path by then. */
static void assert_both_refuse(rig *r, const Sample *samples, tl_limits limits, tl_status status,
                               const char *words)
{
    describe(r, false);
    assert_save_fails(r, save(r, samples, &limits, &r->file), status, words);
    tl_error general = r->error;
    assert_true(general.node > 100);
    describe(r, true);
    assert_save_fails(r, save(r, samples, &limits, &r->file), status, words);
    assert_string_equal(r->error.message, general.message);
}

static void the_quick_saver_refuses_what_the_general_one_does_in_the_same_words(void **state)
{
    rig *r = *state;
    Sample *samples = make_samples(1);
    Sample *faulty = &samples[COUNT / 2];
    for (size_t i = 0; i < COUNT; i++) {
        samples[i].text[0] = 0;
        samples[i].shade = 0;
    }
    const Sample sound = *faulty;
    assert_both_refuse(r, samples, (tl_limits){.entities = 1000}, TL_ERR_LIMIT, "entities");
    memset(faulty->text, 'a', 150);
    assert_both_refuse(r, samples, (tl_limits){.node_size = 150}, TL_ERR_LIMIT, "node_size");
    faulty->text[0] = '\xff';
    assert_both_refuse(r, samples, (tl_limits){0}, TL_ERR_TYPE, "UTF-8");
    *faulty = sound;
    faulty->shade = SHADES;
    assert_both_refuse(r, samples, (tl_limits){0}, TL_ERR_RANGE, "shade");
    *faulty = sound;
    faulty->earlier = faulty;
    assert_both_refuse(r, samples, (tl_limits){0}, TL_ERR_CIRCLE, "earlier");
    faulty->earlier = &(Sample){.id = 0x5555};
    assert_both_refuse(r, samples, (tl_limits){0}, TL_ERR_MISSING, "earlier");
    faulty->earlier = &(Sample){0};
    assert_both_refuse(r, samples, (tl_limits){0}, TL_ERR_USAGE, "no id");
    free(samples);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(every_way_of_saving_gives_one_file_and_every_way_of_loading_one_world),
        RIG_TEST(the_quick_saver_refuses_what_the_general_one_does_in_the_same_words),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
