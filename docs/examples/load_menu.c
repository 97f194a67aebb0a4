/* A load menu: list the saves, show their headers and thumbnails, check what they depend on, and
 * fall back to a backup when the chosen one is damaged. */
#include "example.h"

#include <inttypes.h>

enum {
    CAMPAIGN = 1,
    SKIRMISH = 2
};

static const tl_dependency installed[] = {{"harbour.map", "9f3a"}, {"trams", "1.3"}};

/* A game passes a real PNG. */
static const char picture[] = "\x89PNG\r\n\x1a\n";

static void save(const char *path, const char *title, int64_t date, const char *trams_version)
{
    tl_out *restart = tl_out_create(NULL);
    tl_put_string(restart, "level 3, with 200 coins");
    const tl_dependency needed[] = {{"harbour.map", "9f3a"}, {"trams", trams_version}};
    tl_header header = {.game = "Harbour",
                        .save_version = 4,
                        .kind = CAMPAIGN,
                        .title = title,
                        .date = date,
                        .play_time = 5400,
                        .dependencies = needed,
                        .dependency_count = TL_COUNT(needed),
                        .restart = tl_out_value(restart),
                        .thumbnail = {picture, sizeof picture - 1}};
    tl_writer *writer = tl_writer_open(path, &(tl_write_options){.header = &header, .backups = 2});
    tl_out_destroy(restart, NULL);

    uint32_t ship = tl_writer_add_layout(writer, &(tl_layout){.class_name = "Ship"});
    for (uint64_t id = 1; id <= 10000; id++) {
        tl_put_uint(tl_put_key(tl_writer_begin_node(writer, ship, 0, id, NULL), "cargo"), id % 7);
        tl_writer_end_node(writer);
    }
    tl_error error;
    or_exit(tl_writer_commit(writer, &error), &error);
}

static size_t warn_of_dependencies(const tl_header *header)
{
    tl_mismatch unmet[8];
    size_t count = tl_header_check_dependencies(header, installed, TL_COUNT(installed), unmet,
                                                TL_COUNT(unmet));
    for (size_t i = 0; i < count && i < TL_COUNT(unmet); i++)
        printf("    needs %s %s; installed: %s\n", unmet[i].name, unmet[i].saved,
               unmet[i].installed ? unmet[i].installed : "none");
    return count;
}

static void draw_row(const tl_header *header, tl_bytes png)
{
    printf("%-20s %3" PRIu64 " min, picture of %zu bytes\n", header->title, header->play_time / 60,
           png.size);
}

static void show_menu(const char *folder)
{
    const uint32_t kinds[] = {CAMPAIGN, SKIRMISH};
    tl_listing *saves = tl_listing_open(folder, &(tl_list_options){.suffix = ".harbour",
                                                                   .game = "Harbour",
                                                                   .kinds = kinds,
                                                                   .kind_count = TL_COUNT(kinds),
                                                                   .max_save_version = 4});
    for (size_t i = 0; i < tl_listing_count(saves); i++) {
        const tl_save_info *info = tl_listing_at(saves, i);
        if (info->status == TL_OK)
            draw_row(info->header, tl_listing_thumbnail(saves, i));
        else
            printf("%s cannot be read: %s\n", info->name, info->problem);
    }

    EXPECT(tl_listing_count(saves) == 3);
    EXPECT(strcmp(tl_listing_at(saves, 0)->header->title, "After the storm") == 0);
    EXPECT(warn_of_dependencies(tl_listing_at(saves, 0)->header) == 0);
    EXPECT(warn_of_dependencies(tl_listing_at(saves, 1)->header) == 1);
    EXPECT(tl_listing_at(saves, 2)->status == TL_ERR_NOT_TREELINE);
    tl_error error;
    or_exit(tl_listing_close(saves, &error), &error);
}

static void fall_back_to_a_backup(const char *path)
{
    tl_good_save good;
    tl_error error;
    or_exit(tl_find_good_save(path, NULL, &good, &error), &error);
    if (good.backup > 0)
        printf("%s\nLoading %s instead.\n", good.problem.message, good.path);
    EXPECT(good.backup == 1);
}

static void offer_a_restart(const char *path)
{
    tl_reader *reader = tl_reader_open(path, NULL);
    const tl_header *header = tl_reader_header(reader);
    EXPECT(header);
    tl_text restart = tl_value_text(header->restart);
    printf("Or restart at %.*s.\n", (int)restart.size, restart.data);
    tl_error error;
    or_exit(tl_reader_close(reader, &error), &error);
}

static void print_loss(void *user, tl_loss loss, const tl_error *cause)
{
    (void)user;
    (void)loss;
    printf("    %s\n", cause->message);
}

static void salvage(const char *path)
{
    tl_salvage_report report;
    tl_error error;
    tl_salvage_options options = {.on_loss = print_loss};
    or_exit(tl_salvage(path, "rescued.harbour", &options, &report, &error), &error);
    printf("Salvage kept %" PRIu64 " trees.\n", report.trees);
    EXPECT(report.trees > 0 && report.trees < 10000);
}

static void scribble(const char *path, const char *mode, long offset)
{
    FILE *file = fopen(path, mode);
    EXPECT(file && fseek(file, offset, SEEK_SET) == 0);
    EXPECT(fputs("These words do not belong in a saved game.", file) >= 0 && fclose(file) == 0);
}

int main(void)
{
    save("first.harbour", "The first ferry", 1700000000, "1.2");
    save("quick.harbour", "Before the storm", 1700001000, "1.3");
    save("quick.harbour", "After the storm", 1700002000, "1.3");
    scribble("notes.harbour", "wb", 0);
    scribble("quick.harbour", "r+b", 2000);

    show_menu(".");
    fall_back_to_a_backup("quick.harbour");
    offer_a_restart("quick.harbour");
    salvage("quick.harbour");

    const char *made[] = {"first.harbour", "quick.harbour", "notes.harbour", "rescued.harbour"};
    tl_error error;
    for (size_t i = 0; i < TL_COUNT(made); i++)
        or_exit(tl_remove_save(made[i], &error), &error);
    return 0;
}
