/* The town command: simulates and saves a town, or loads one. */
#include "autosave.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>

enum {
    EXIT_BAD_DATA = 1,
    EXIT_TROUBLE = 2,
    MOST_ENTITIES = 1 << 28, /* The library's default limit. */
    TICKS_BEFORE_SAVING = 3,
    FRAME_MICROSECONDS = 4000,
    BAR_WIDTH = 40
};

static const char usage[] =
    "usage: town save FILE --entities N [--order shuffled|entities-first|trees-first] [--seed S]\n"
    "       town autosave FILE --entities N [--order ORDER] [--seed S]\n"
    "       town load FILE [--save OUT]\n"
    "\n"
    "save simulates a town and saves it; the order is shuffled and the seed 1 unless given.\n"
    "autosave saves it at 2 ms a frame while it plays on. The checksum is that of the start.\n"
    "load streams a town back, and keeps the classes and fields that it does not know.\n"
    "Its FILE may be -, for standard input. OUT gets them back, with the header's title,\n"
    "dependencies, fields and restart record.\n"
    "Exit status: 0 good, 1 bad data, 2 wrong usage or I/O trouble.\n";

typedef struct Command {
    bool saving, in_steps;
    const char *file, *out;
    bool has_entities;
    uint64_t entities, seed;
    TownOrder order;
} Command;

/* ---- The command line ---- */

static bool misused(const char *problem, const char *argument)
{
    (void)fprintf(stderr, "town: %s%s\n%s", problem, argument, usage);
    return false;
}

static bool parse_number(const char *text, uint64_t most, uint64_t *number)
{
    char *end = NULL;
    errno = 0;
    *number = strtoull(text, &end, 10);
    return *text >= '0' && *text <= '9' && *end == '\0' && errno == 0 && *number <= most;
}

static bool parse_option(Command *command, const char *name, const char *value)
{
    if (command->saving && strcmp(name, "--entities") == 0) {
        command->has_entities = true;
        return parse_number(value, MOST_ENTITIES, &command->entities) ||
               misused("--entities takes a whole number up to 2^28, not ", value);
    }
    if (command->saving && strcmp(name, "--seed") == 0)
        return parse_number(value, UINT64_MAX, &command->seed) ||
               misused("--seed takes a whole number below 2^64, not ", value);
    if (command->saving && strcmp(name, "--order") == 0)
        return town_order_named(value, &command->order) || misused("unknown order ", value);
    if (command->saving || strcmp(name, "--save") != 0)
        return misused("unknown option ", name);
    command->out = value;
    return true;
}

static bool parse(Command *command, char **arguments)
{
    if (!*arguments)
        return misused("a command is missing", "");
    command->in_steps = strcmp(*arguments, "autosave") == 0;
    command->saving = command->in_steps || strcmp(*arguments, "save") == 0;
    if (!command->saving && strcmp(*arguments, "load") != 0)
        return misused("unknown command ", *arguments);
    while (*++arguments) {
        const char *argument = *arguments;
        if (strncmp(argument, "--", 2) != 0) {
            if (command->file)
                return misused("unexpected argument ", argument);
            command->file = argument;
        } else if (!*++arguments) {
            return misused("a value is missing after ", argument);
        } else if (!parse_option(command, argument, *arguments)) {
            return false;
        }
    }
    if (!command->file)
        return misused("FILE is missing", "");
    const char *output = command->saving ? command->file : command->out;
    if (output && strcmp(output, "-") == 0)
        return misused("standard output carries the report, so a save cannot go to ", output);
    return !command->saving || command->has_entities || misused("--entities is missing", "");
}

/* ---- Saving and loading ---- */

static double milliseconds(void)
{
    struct timespec now = {0};
    (void)timespec_get(&now, TIME_UTC);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static double mebibytes(uint64_t size)
{
    return (double)size / (1 << 20);
}

static int report(const char *path, const tl_error *error)
{
    (void)fprintf(stderr, "town: %s: %s\n", path, error->message);
    bool trouble = error->status == TL_ERR_IO || error->status == TL_ERR_MEMORY;
    return trouble ? EXIT_TROUBLE : EXIT_BAD_DATA;
}

static int save(Town *town, const char *path, tl_registry *classes, const tl_header *header)
{
    tl_error error;
    double start = milliseconds();
    if (!town_save(town, &(tl_sink){.path = path}, classes, &(tl_save_options){.header = header},
                   &error))
        return report(path, &error);
    printf("saved    %zu entities in %.0f ms\n", town->entity_count, milliseconds() - start);
    struct stat file;
    if (stat(path, &file) == 0)
        printf("size     %" PRIu64 " bytes\n", (uint64_t)file.st_size);
    return EXIT_SUCCESS;
}

static int out_of_memory(void)
{
    (void)fputs("town: out of memory\n", stderr);
    return EXIT_TROUBLE;
}

/* A header lasts no longer than its loader. An empty save in memory is the simplest copy. */
static tl_buffer copy_header(const tl_header *header)
{
    tl_buffer copy = {0};
    if (!header)
        return copy;
    tl_header bare = *header;
    bare.thumbnail = (tl_bytes){0};
    (void)tl_writer_commit(
        tl_writer_open_sink(&(tl_sink){.buffer = &copy}, &(tl_write_options){.header = &bare}),
        NULL);
    return copy;
}

/* Saves with the parts of the `copied` header that a player or a mod may have set. */
static int save_again(Town *town, const char *path, tl_registry *classes, tl_buffer copied)
{
    tl_reader *reader =
        tl_reader_open_source(&(tl_source){.data = copied.data, .size = copied.size}, NULL);
    const tl_header *old = tl_reader_header(reader);
    tl_header header = town_header(town);
    void *thumbnail = town_draw(town, &header.thumbnail.size);
    header.thumbnail.data = thumbnail;
    if (old) {
        header.title = old->title[0] ? old->title : header.title;
        header.dependencies = old->dependencies;
        header.dependency_count = old->dependency_count;
        header.fields = old->fields;
        header.restart = old->restart;
    }
    int status = old && thumbnail ? save(town, path, classes, &header) : out_of_memory();
    free(thumbnail);
    (void)tl_reader_close(reader, NULL);
    return status;
}

static int autosave(Town *town, const char *path, tl_registry *classes)
{
    tl_error error;
    TownFrames frames;
    uint64_t checksum = town_checksum(town);
    size_t entities = town->entity_count;
    if (!town_autosave(town, &(tl_sink){.path = path}, classes,
                       &(tl_save_options){.background = true}, &frames, &error))
        return report(path, &error);
    printf("saved    %zu entities in %zu frames, which took %.0f ms\n", entities, frames.count,
           frames.all);
    printf("start    %.2f ms\n", frames.start);
    printf("longest frame %.2f ms\n", frames.longest);
    printf("checksum %016" PRIx64 "\n", checksum);
    return EXIT_SUCCESS;
}

static int simulate_and_save(const Command *command, tl_registry *classes, Town **town)
{
    *town = town_generate((size_t)command->entities, command->seed, command->order);
    bool ok = *town != NULL;
    for (int i = 0; ok && i < TICKS_BEFORE_SAVING; i++)
        ok = town_tick(*town);
    if (!ok)
        return out_of_memory();
    return command->in_steps ? autosave(*town, command->file, classes)
                             : save(*town, command->file, classes, NULL);
}

/* The bar only ever grows, so it reads as well in a log as on a terminal. */
static void load_behind_bar(tl_loader *loader)
{
    int drawn = 0;
    for (tl_status status = TL_MORE; status == TL_MORE;) {
        status = town_loader_step(loader, FRAME_MICROSECONDS);
        for (; drawn < (int)(tl_loader_progress(loader) * BAR_WIDTH); drawn++)
            (void)fputs(drawn == 0 ? "loading  [#" : "#", stdout);
        (void)fflush(stdout);
    }
    if (drawn > 0)
        printf("%*s] %3.0f%%\n", BAR_WIDTH - drawn, "", 100.0 * drawn / BAR_WIDTH);
    (void)fflush(stdout);
}

static void print_load(const Town *town, tl_stats stats, double start)
{
    printf("loaded   %zu entities, %" PRIu64 " nodes, in %.0f ms\n", town->entity_count,
           stats.nodes, milliseconds() - start);
    printf("held     %" PRIu64 " subtrees, %.1f MiB at the peak, %.1f MiB spilled\n", stats.holds,
           mebibytes(stats.peak_held), mebibytes(stats.spilled));
    printf("memory   %.1f MiB at the loader's peak\n", mebibytes(stats.peak_memory));
    if (tl_kept_count(town->kept) > 0)
        printf("kept     %" PRIu64 " unknown nodes and fields\n", tl_kept_count(town->kept));
}

static int load(const Command *command, tl_registry *classes, Town **town)
{
    const tl_load_options options = {.unknown_classes = TL_UNKNOWN_KEEP,
                                     .unknown_fields = TL_UNKNOWN_KEEP};
    tl_source source = {.path = command->file};
    if (strcmp(command->file, "-") == 0)
        source = (tl_source){.read = tl_stdio_read, .user = stdin};

    double start = milliseconds();
    *town = town_create();
    tl_loader *loader = town_loader_open(*town, &source, classes, &options);
    load_behind_bar(loader);
    tl_stats stats = *tl_loader_stats(loader);
    tl_buffer header = copy_header(command->out ? tl_loader_header(loader) : NULL);
    tl_error error;
    int status = EXIT_SUCCESS;
    if (town_loader_close(*town, loader, &error))
        print_load(*town, stats, start);
    else
        status = report(command->file, &error);
    if (status == EXIT_SUCCESS && command->out)
        status = save_again(*town, command->out, classes, header);
    tl_buffer_release(&header);
    return status;
}

int main(int count, char **arguments)
{
    if (count == 2 && (strcmp(arguments[1], "--help") == 0 || strcmp(arguments[1], "-h") == 0))
        return fputs(usage, stdout) < 0 ? EXIT_TROUBLE : EXIT_SUCCESS;
    Command command = {.seed = 1, .order = TOWN_SHUFFLED};
    if (count < 1 || !parse(&command, arguments + 1))
        return EXIT_TROUBLE;

    tl_registry *classes = town_classes(TOWN_BY_TABLES, NULL);
    Town *town = NULL;
    int status = (command.saving ? simulate_and_save : load)(&command, classes, &town);
    if (status == EXIT_SUCCESS && !command.in_steps)
        printf("checksum %016" PRIx64 "\n", town_checksum(town));
    town_destroy(town);
    tl_registry_destroy(classes);
    return fflush(stdout) == 0 ? status : EXIT_TROUBLE;
}
