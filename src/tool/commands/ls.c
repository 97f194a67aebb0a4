#include "commands/commands.h"
#include "shell/grid.h"
#include "shell/units.h"
#include "text/print.h"
#include "treeline/slots.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>

static void add_number(grid *rows, uint32_t number)
{
    char text[16];
    snprintf(text, sizeof text, "%" PRIu32, number);
    grid_add(rows, PLAIN, text);
}

static void add_save(grid *rows, const tl_save_info *save)
{
    const tl_header *header = save->header;
    grid_add(rows, CYAN, save->name);
    grid_add(rows, PLAIN, header->title);
    grid_add(rows, PLAIN, header->game);
    add_number(rows, header->save_version);
    add_number(rows, header->kind);
    grid_add(rows, PLAIN, header->map);
    grid_add(rows, header->date ? PLAIN : DIM,
             date_text(header->date ? header->date : save->modified).text);
    grid_add(rows, PLAIN, duration_text(header->play_time).text);
    grid_add(rows, PLAIN, size_text(save->size).text);
}

static void print_table(const tl_listing *listing)
{
    grid saves = {.alignment = "lllrrllrr"};
    grid unreadable = {.alignment = "lll"};
    for (size_t i = 0; i < tl_listing_count(listing); i++) {
        const tl_save_info *save = tl_listing_at(listing, i);
        if (save->status != TL_OK) {
            grid_add(&unreadable, CYAN, save->name);
            grid_add(&unreadable, RED, "unreadable:");
            grid_add(&unreadable, PLAIN, save->problem);
            continue;
        }
        if (saves.cells.count == 0)
            grid_add_titles(&saves, "FILE|TITLE|GAME|VERSION|KIND|MAP|DATE|PLAYED|SIZE");
        add_save(&saves, save);
    }
    bool both = saves.cells.count > 0 && unreadable.cells.count > 0;
    grid_print(&saves);
    if (both)
        end_line();
    grid_print(&unreadable);
}

static void print_json(const tl_listing *listing)
{
    printer to = {.out = output()};
    buffer_add_char(to.out, '[');
    for (size_t i = 0; i < tl_listing_count(listing); i++) {
        const tl_save_info *save = tl_listing_at(listing, i);
        buffer_add_string(to.out, i > 0 ? ",\n{" : "\n{");
        print_string_member(to.out, "file", save->name);
        print_uint_member(to.out, "size", save->size);
        print_key(to.out, "modified");
        buffer_add_int(to.out, save->modified);
        print_uint_if_set(to.out, "backup", save->backup);
        print_string_if_set(to.out, "problem", save->problem);
        if (save->status == TL_OK)
            print_header_members(&to, save->header, true);
        buffer_add_char(to.out, '}');
    }
    buffer_add_string(to.out, "\n]\n");
    printer_release(&to);
}

static int run(const arguments *given)
{
    /* To a game, a folder that does not exist is empty. Typed here, it is a slip. */
    const char *folder = given->paths[0];
    struct stat about;
    int problem = stat(folder, &about) != 0 ? errno : S_ISDIR(about.st_mode) ? 0 : ENOTDIR;
    if (problem != 0) {
        complain("%s: %s", folder, strerror(problem));
        return EXIT_TROUBLE;
    }
    uint32_t kind = (uint32_t)given->number[OPTION_KIND];
    tl_list_options options = {
        .struct_size = sizeof options,
        .game = given->text[OPTION_GAME],
        .kinds = &kind,
        .kind_count = given->has[OPTION_KIND],
        .order = (tl_order)given->number[OPTION_SORT],
        .backups = given->has[OPTION_BACKUPS],
    };
    tl_listing *listing = tl_listing_open(folder, &options);
    (given->has[OPTION_JSON] ? print_json : print_table)(listing);
    tl_error error = {0};
    if (tl_listing_close(listing, &error))
        return EXIT_GOOD;
    output()->size = 0;
    return report_failure(folder, &error);
}

const command ls_command = {
    .name = "ls",
    .usage = "DIR [OPTIONS]",
    .path_count = 1,
    .summary = "list the saves in a folder, as a load menu would",
    .description = "Lists the saves in a folder from their headers alone, the newest first. Files\n"
                   "that cannot be read come last, each with the reason.\n",
    .options = {{OPTION_GAME, "only this game's saves"},
                {OPTION_KIND, "only saves of this kind"},
                {OPTION_SORT, "date, title, name or played"},
                {OPTION_BACKUPS, "also list numbered backups"},
                JSON_OPTION},
    .examples = "  treeline ls .\n"
                "  treeline ls . --sort title --backups --json\n",
    .run = run,
};
