#include "harness/samples.h"

#include "sweeps/zoo.h"

/* What may stand in a header too. */
static void put_free_form(tl_out *out)
{
    static const char rare[] = "\205\364\367\371\74\0\73\377\0\0\0\0\0\0\0\301\102\0\377";
    tl_put_begin_map(out);
    tl_put_string(out, "x");
    tl_put_cbor(out, rare, sizeof rare - 1);
    tl_put_int(out, -1000);
    tl_put_packed(out, TL_I16, (const int16_t[]){1, -2}, 2);
    tl_put_f64(out, 0.1);
    tl_put_null(out);
    tl_put_end(out);
}

static void add_values(tl_writer *writer)
{
    uint32_t layout = tl_writer_add_layout(writer, &(tl_layout){.class_name = "Box"});
    tl_out *out = tl_writer_begin_node(writer, layout, 0, 1, NULL);
    put_free_form(tl_put_key(out, "free"));
    tl_put_bytes(tl_put_key(out, "bytes"), "\1\2", 2);
    tl_put_begin_struct(tl_put_key(out, "struct"));
    tl_put_name(tl_put_key(out, "x"), "red");
    tl_put_begin_list(tl_put_key(out, "references"));
    for (tl_type type = TL_TYPE_LINK; type <= TL_TYPE_WEAK_NEED; type++)
        tl_put_reference(out, type, type % 2 ? 9 : 2);
    tl_put_end(out);
    tl_put_end(out);
    tl_writer_end_node(writer);
    tl_writer_add_external(writer, 2);
    tl_put_cbor(tl_put_key(tl_writer_begin_node(writer, layout, 1, 0, "lid"), "x"), "\367", 1);
    tl_writer_end_node(writer);
}

static void add_scalars(tl_writer *writer)
{
    static const tl_layout_field fields[] = {
        {"b", TL_TYPE_BOOL}, {"i", TL_TYPE_INT},  {"u", TL_TYPE_UINT},
        {"f", TL_TYPE_F32},  {"d", TL_TYPE_F64},  {"t", TL_TYPE_TEXT},
        {"n", TL_TYPE_NAME}, {"l", TL_TYPE_LINK}, {"w", TL_TYPE_NEED}};
    static const uint32_t depths[] = {0, 1, 2, 1, 0, 0, 1};
    static const uint64_t needs[] = {5, 0, 7, 2, 0, 0, 0};
    uint32_t layout = tl_writer_add_layout(
        writer,
        &(tl_layout){.class_name = "Cell", .fields = fields, .field_count = TL_COUNT(fields)});
    for (uint64_t i = 0; i < TL_COUNT(depths); i++) {
        tl_out *out = tl_writer_begin_node(writer, layout, depths[i], i + 1, NULL);
        tl_put_bool(out, i % 2);
        tl_put_int(out, -((int64_t)1 << 10 * i));
        tl_put_uint(out, (uint64_t)1 << 10 * i);
        tl_put_f32(out, 0.5F);
        tl_put_f64(out, -2);
        tl_put_string(out, i % 2 ? "na\303\257ve caf\303\251" : "plain");
        tl_put_name(out, "red");
        tl_put_link(out, TL_COUNT(depths) - i);
        tl_put_need(out, needs[i]);
        tl_writer_end_node(writer);
    }
}

static tl_writer *open_with_header(const tl_sink *sink)
{
    tl_out *fields = tl_out_create(NULL);
    put_free_form(fields);
    tl_header header = {.game = "zoo",
                        .save_version = 3,
                        .kind = 1,
                        .build = 70000,
                        .title = "Day 9",
                        .date = -5,
                        .play_time = 60,
                        .map = "isle",
                        .entity_count = 1,
                        .dependencies = &(tl_dependency){"mod", "1.0"},
                        .dependency_count = 1,
                        .fields = tl_out_value(fields),
                        .restart = tl_out_value(fields),
                        .thumbnail = {"\211PNG", 4}};
    tl_writer *writer = tl_writer_open_sink(sink, &(tl_write_options){.header = &header});
    tl_out_destroy(fields, NULL);
    tl_writer_begin_node(writer, tl_writer_add_layout(writer, &(tl_layout){.class_name = "A"}), 0,
                         1, NULL);
    tl_writer_end_node(writer);
    return writer;
}

static bool save_zoo(const tl_sink *sink, tl_error *error)
{
    zoo park;
    zoo_open(&park, NULL);
    zoo_stock(&park, 1, 3);
    tl_registry *classes = zoo_classes(ZOO_MODDED, NULL);
    bool saved = zoo_save(&park, classes, sink, NULL, error);
    zoo_close(&park);
    tl_registry_destroy(classes);
    return saved;
}

static bool write_sample(sample which, const tl_sink *sink, tl_error *error)
{
    if (which == SAMPLE_ZOO)
        return save_zoo(sink, error);
    tl_writer *writer =
        which == SAMPLE_HEADER ? open_with_header(sink) : tl_writer_open_sink(sink, NULL);
    if (which == SAMPLE_VALUES)
        add_values(writer);
    if (which == SAMPLE_SCALARS)
        add_scalars(writer);
    return tl_writer_commit(writer, error);
}

tl_buffer sample_save(sample which)
{
    tl_buffer save = {0};
    tl_error error;
    REQUIRE(write_sample(which, &(tl_sink){.buffer = &save}, &error), "sample %d: %s", which,
            error.message);
    return save;
}

void sample_drafts(seed_sink *emit, uint8_t mode)
{
    for (sample which = SAMPLE_EMPTY; which < SAMPLE_COUNT; which++) {
        draft_emit(emit, mode, 0, sample_save(which));
        draft_emit(emit, mode, 3, sample_save(which));
    }
}
