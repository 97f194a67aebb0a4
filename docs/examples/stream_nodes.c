/* Writes three nodes with the writer, and reads them back with the pull reader. */
#include <treeline/stream.h>

#include <inttypes.h>
#include <stdio.h>

static bool write_town(tl_error *error)
{
    const tl_header header = {.game = "Town", .title = "Harbour town"};
    tl_writer *writer = tl_writer_open("town.tl", &(tl_write_options){.header = &header});

    const tl_layout_field fields[] = {{"name", TL_TYPE_TEXT}, {"home", TL_TYPE_LINK}};
    uint32_t person = tl_writer_add_layout(
        writer, &(tl_layout){.class_name = "Person", .fields = fields, .field_count = 2});
    tl_out *out = tl_writer_begin_node(writer, person, 0, 17, NULL); /* depth 0, id 17 */
    tl_put_string(out, "Ada");
    tl_put_link(out, 4);
    tl_writer_end_node(writer);

    uint32_t eat = tl_writer_add_layout(writer, &(tl_layout){.class_name = "Eat"});
    out = tl_writer_begin_node(writer, eat, 1, 0, "activity"); /* Ada's child, with no id */
    tl_put_need(tl_put_key(out, "inn"), 4);
    tl_put_begin_list(tl_put_key(out, "courses"));
    tl_put_name(out, "soup");
    tl_put_name(out, "soup");
    tl_put_end(out);
    tl_writer_end_node(writer);

    uint32_t inn = tl_writer_add_layout(writer, &(tl_layout){.class_name = "Inn"});
    tl_writer_begin_node(writer, inn, 0, 4, NULL);
    tl_writer_end_node(writer);
    return tl_writer_commit(writer, error);
}

static bool list_roots(tl_error *error)
{
    tl_reader *reader = tl_reader_open("town.tl", NULL);
    const tl_node *node;
    while (tl_reader_next(reader, &node)) {
        printf("%s %" PRIu64 "\n", node->class_name, node->id);
        tl_value name = tl_node_find(node, "name");
        if (name.type != TL_TYPE_ABSENT) {
            tl_text text = tl_value_text(name);
            printf("  is called %.*s\n", (int)text.size, text.data);
        }
        tl_reader_skip(reader); /* Passes over its descendants. */
    }
    return tl_reader_close(reader, error);
}

static bool show_title(tl_error *error)
{
    tl_reader *reader = tl_reader_open("town.tl", NULL);
    const tl_header *header = tl_reader_header(reader);
    if (header)
        puts(header->title);
    return tl_reader_close(reader, error);
}

int main(void)
{
    tl_error error;
    if (write_town(&error) && show_title(&error) && list_roots(&error))
        return 0;
    fprintf(stderr, "%s\n", error.message);
    return 1;
}
