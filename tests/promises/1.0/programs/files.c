/* A game's tools and its load menu: streams, values, listing, recovery and catalog files. */
#include "check.h"

#include <treeline/catalog.h>

static const tl_dependency mods[] = {{"map", "1"}, {"trams", "2"}};

static void write_save(void)
{
    tl_out *restart = tl_out_create(NULL);
    tl_put_int(restart, -3);
    tl_header header = {.game = "Old",
                        .title = "Harbour",
                        .dependencies = mods,
                        .dependency_count = TL_COUNT(mods),
                        .restart = tl_out_value(restart),
                        .thumbnail = {"png", 3}};
    tl_writer *writer = tl_writer_open("menu.old", &(tl_write_options){.header = &header});
    CHECK(tl_out_destroy(restart, &error));

    const tl_layout_field fields[] = {{"name", TL_TYPE_TEXT}, {"inn", TL_TYPE_NEED}};
    uint32_t person = tl_writer_add_layout(
        writer, &(tl_layout){.class_name = "Person", .fields = fields, .field_count = 2});
    tl_out *out = tl_writer_begin_node(writer, person, 0, 17, NULL);
    tl_put_string(out, "Ada");
    tl_put_need(out, 4);
    tl_put_begin_list(tl_put_key(out, "bag"));
    tl_put_packed(out, TL_I32, (const int32_t[]){-1, 2}, 2);
    tl_put_end(out);
    tl_writer_end_node(writer);

    uint32_t inn = tl_writer_add_layout(writer, &(tl_layout){.class_name = "Inn"});
    out = tl_writer_begin_node(writer, inn, 0, 4, NULL);
    tl_put_string(tl_put_key(out, "name"), "Anchor");
    tl_put_uint(tl_put_key(out, "beds"), 6);
    tl_writer_end_node(writer);
    CHECK(tl_writer_commit(writer, &error));
}

static void check_person(const tl_node *node)
{
    const tl_reference *references;
    CHECK(node->id == 17 && node->number == 1 && SAME(node->layout->fields[1].name, "inn"));
    CHECK(tl_node_references(node, &references) == 1 && references[0].id == 4);
    tl_text name = tl_value_text(tl_node_field(node, 0));
    CHECK(name.size == 3 && tl_is_utf8(name.data, name.size));
    tl_items bag = tl_value_items(tl_node_find(node, "bag"));
    tl_value item;
    int32_t numbers[2];
    CHECK(tl_items_next(&bag, &item) && item.type == TL_TYPE_PACKED);
    CHECK(tl_value_unpack(item, TL_I32, numbers, 2) == 2 && numbers[0] == -1);
}

static void read_in_order_of_needs(void)
{
    tl_reader *reader = tl_reader_open("menu.old", NULL);
    tl_pending *pending = tl_pending_open(reader, NULL);
    const tl_node *node;
    CHECK(tl_pending_next(pending, &node) && SAME(node->class_name, "Inn"));
    CHECK(tl_pending_next(pending, &node));
    check_person(node);
    CHECK(!tl_pending_next(pending, &node) && tl_pending_status(pending) == TL_OK);
    CHECK(tl_pending_close(pending, &error) && tl_reader_close(reader, &error));
}

static void show_menu(void)
{
    tl_listing *listing = tl_listing_open(".", &(tl_list_options){.suffix = ".old"});
    CHECK(tl_listing_count(listing) == 1 && tl_listing_thumbnail(listing, 0).size == 3);
    const tl_save_info *info = tl_listing_at(listing, 0);
    CHECK(SAME(info->name, "menu.old") && info->status == TL_OK && info->modified > 0);
    CHECK(SAME(info->header->title, "Harbour") && tl_value_int(info->header->restart) == -3);
    tl_mismatch unmet[2];
    CHECK(tl_header_check_dependencies(info->header, mods, 1, unmet, 2) == 1);
    CHECK(SAME(unmet[0].name, "trams") && !unmet[0].installed);
    CHECK(tl_listing_close(listing, &error));
}

static void recover(void)
{
    tl_good_save good;
    CHECK(tl_find_good_save("menu.old", NULL, &good, &error) && SAME(good.path, "menu.old"));
    tl_buffer copy = {0};
    tl_salvage_report report;
    CHECK(tl_salvage_source(&(tl_source){.path = good.path}, &(tl_sink){.buffer = &copy}, NULL,
                            &report, &error));
    CHECK(report.trees == 2 && report.losses == 0 && report.end_found && copy.size > 0);
    tl_buffer_release(&copy);
}

typedef struct Inn {
    uint32_t beds;
} Inn;

static void read_as_catalog(void)
{
    static const tl_field fields[] = {TL_FIELD(Inn, beds)};
    tl_entries *inns = tl_entries_create(&(tl_class){TL_CLASS(Inn, fields)},
                                         &(tl_entries_options){.skip_unknown = true});
    CHECK(tl_entries_add(inns, "menu.old", &error));
    tl_catalog catalog = {.name = "inns"};
    tl_entries_fill_catalog(inns, &catalog);
    tl_object found;
    CHECK(catalog.find(catalog.data, "Anchor", &found) && ((Inn *)tl_pointer(found))->beds == 6);
    tl_entries_destroy(inns);
}

int main(void)
{
    write_save();
    read_in_order_of_needs();
    show_menu();
    recover();
    read_as_catalog();
    CHECK(tl_remove_save("menu.old", &error));
    return passed();
}
