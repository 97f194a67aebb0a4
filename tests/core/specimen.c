/* The library's side of format_page.py.
 *
 *     specimen write FILE    writes a file with every kind of record and value
 *     specimen read FILE     prints its title, and how many nodes it has or the error */
#include <treeline.h>

#include <stdio.h>
#include <string.h>

static void put_typed_fields(tl_out *out)
{
    tl_put_bool(tl_put_key(out, "bool"), true);
    tl_put_int(tl_put_key(out, "int"), INT64_MIN);
    tl_put_uint(tl_put_key(out, "uint"), UINT64_MAX);
    tl_put_f32(tl_put_key(out, "f32"), 0.25F);
    tl_put_f64(tl_put_key(out, "f64"), 0.1);
    tl_put_string(tl_put_key(out, "text"), "水");
    tl_put_bytes(tl_put_key(out, "bytes"), "\x04\x22\x4d\x18\x6c\x40", 6);
    tl_put_name(tl_put_key(out, "name"), "calm");
    for (tl_type type = TL_TYPE_LINK; type <= TL_TYPE_WEAK_NEED; type++)
        tl_put_reference(tl_put_key(out, tl_type_name(type)), type, 100);
}

static void put_free_fields(tl_out *out)
{
    tl_put_cbor(tl_put_key(out, "undefined"), "\xf7", 1);
    tl_put_begin_struct(tl_put_key(out, "struct"));
    put_typed_fields(out);
    tl_put_end(out);
    tl_put_begin_list(tl_put_key(out, "packed"));
    for (tl_element element = TL_U8; element <= TL_F64; element++)
        tl_put_packed(out, element, "\xbf\xbf\xbf\xbf\xbf\xbf\xbf\xbf", 1);
    tl_put_end(out);
    tl_put_begin_map(tl_put_key(out, "map"));
    tl_put_null(out);
    tl_put_begin_tag(out, 1000);
    tl_put_link(out, 0);
    tl_put_end(out);
    tl_put_end(out);
}

static bool write_specimen(const char *path, tl_error *error)
{
    const tl_header header = {.game = "Town",
                              .save_version = 3,
                              .kind = 2,
                              .date = -1,
                              .dependencies = &(tl_dependency){"harbours", "1.2"},
                              .dependency_count = 1,
                              .thumbnail = {"PNG", 3}};
    const tl_layout sample = {.class_name = "Sample",
                              .version = 5,
                              .ready_after_children = true,
                              .fields = &(tl_layout_field){"absent", TL_TYPE_INT},
                              .field_count = 1,
                              .bases = &(tl_layout_base){"Base", 4},
                              .base_count = 1};
    tl_writer *writer = tl_writer_open(path, &(tl_write_options){.header = &header});
    tl_out *out = tl_writer_begin_node(writer, tl_writer_add_layout(writer, &sample), 0, 7, NULL);
    put_typed_fields(out);
    put_free_fields(out);
    tl_writer_end_node(writer);
    tl_writer_add_external(writer, 100);

    static const char zeros[100000];
    uint32_t filler = tl_writer_add_layout(writer, &(tl_layout){.class_name = "Filler"});
    for (size_t size = 0; size <= sizeof zeros; size += sizeof zeros / 10) {
        out = tl_writer_begin_node(writer, filler, 1, 0, "body");
        tl_put_bytes(tl_put_key(out, "zeros"), zeros, size);
        tl_writer_end_node(writer);
    }
    return tl_writer_commit(writer, error);
}

static bool read_file(const char *path, tl_error *error)
{
    tl_reader *reader = tl_reader_open(path, NULL);
    const tl_header *header = tl_reader_header(reader);
    printf("%s\n", header ? header->title : "");
    size_t count = 0;
    for (const tl_node *node; tl_reader_next(reader, &node);)
        count++;
    if (tl_reader_status(reader) == TL_OK)
        printf("%zu nodes\n", count);
    return tl_reader_close(reader, error);
}

int main(int count, char **arguments)
{
    if (count != 3)
        return 2;
    tl_error error;
    bool writes = strcmp(arguments[1], "write") == 0;
    if (writes ? write_specimen(arguments[2], &error) : read_file(arguments[2], &error))
        return 0;
    printf("%s: %s\n", tl_status_name(error.status), error.message);
    return 1;
}
