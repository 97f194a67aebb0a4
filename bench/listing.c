/* Times the listing of 1,000 saves from a warm cache, small and large, beside the least that any
 * load menu must do: open each file and read its first block. */
#define _POSIX_C_SOURCE 200809L
#include <treeline/slots.h>

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
    SAVES = 1000,
    ROUNDS = 21,
    THUMBNAIL_SIZE = 30000,
    NODE_SIZE = 4096,
    PATH_SIZE = 4096
};

typedef struct times {
    double wall[ROUNDS];
    double processor[ROUNDS];
} times;

typedef struct folder {
    const char *label;
    size_t nodes; /* In each save. */
    char path[PATH_SIZE / 2];
    times listing;
    times bare;
} folder;

static double milliseconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static const char *save_path(const folder *saves, int number)
{
    static char path[PATH_SIZE];
    snprintf(path, sizeof path, "%s/save-%d.tl", saves->path, number);
    return path;
}

static bool write_save(const folder *saves, int number, tl_error *error)
{
    static uint8_t noise[THUMBNAIL_SIZE];
    static uint64_t state = 1;
    for (size_t i = 0; number == 0 && i < sizeof noise; i++) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        noise[i] = (uint8_t)(state >> 56);
    }
    static const tl_dependency needed[] = {
        {"harbour.map", "9f3a61c07be2"}, {"trams", "1.2.0"}, {"recipes", "7"}};
    tl_out *own = tl_out_create(NULL);
    tl_put_begin_map(own);
    tl_put_string(own, "level");
    tl_put_int(own, number);
    tl_put_end(own);
    tl_header header = {.game = "Town",
                        .title = "A fine day at the harbour",
                        .date = 1700000000 + number * 7919 % SAVES,
                        .map = "harbour",
                        .dependencies = needed,
                        .dependency_count = TL_COUNT(needed),
                        .fields = tl_out_value(own),
                        .restart = tl_out_value(own),
                        .thumbnail = {noise, sizeof noise}};
    tl_writer *writer =
        tl_writer_open(save_path(saves, number), &(tl_write_options){.header = &header});
    tl_out_destroy(own, NULL);
    uint32_t layout = tl_writer_add_layout(writer, &(tl_layout){.class_name = "Tile"});
    for (size_t i = 0; i < saves->nodes; i++) {
        tl_out *out = tl_writer_begin_node(writer, layout, 0, 0, NULL);
        tl_put_bytes(tl_put_key(out, "heights"), noise + i % 7 * NODE_SIZE, NODE_SIZE);
        tl_writer_end_node(writer);
    }
    return tl_writer_commit(writer, error);
}

static bool fill(folder *saves, const char *scratch)
{
    snprintf(saves->path, sizeof saves->path, "%s/listing-XXXXXX", scratch);
    if (!mkdtemp(saves->path)) {
        fprintf(stderr, "cannot make a folder in %s: %s\n", scratch, strerror(errno));
        return false;
    }
    tl_error error;
    for (int number = 0; number < SAVES; number++) {
        if (!write_save(saves, number, &error)) {
            fprintf(stderr, "%s\n", error.message);
            return false;
        }
    }
    return true;
}

static void empty(const folder *saves)
{
    for (int number = 0; *saves->path && number < SAVES; number++)
        unlink(save_path(saves, number));
    rmdir(saves->path);
}

static bool list(const folder *saves)
{
    tl_listing *listing =
        tl_listing_open(saves->path, &(tl_list_options){.suffix = ".tl", .game = "Town"});
    const tl_save_info *last = tl_listing_at(listing, SAVES - 1);
    bool complete = last && last->status == TL_OK;
    return tl_listing_close(listing, NULL) && complete;
}

static bool read_first_blocks(const folder *saves)
{
    for (int number = 0; number < SAVES; number++) {
        char block[512];
        int file = open(save_path(saves, number), O_RDONLY);
        if (file < 0 || read(file, block, sizeof block) < 0 || close(file) < 0)
            return false;
    }
    return true;
}

static bool time_once(bool (*work)(const folder *), const folder *saves, times *taken, int round)
{
    double wall = milliseconds(CLOCK_MONOTONIC);
    double processor = milliseconds(CLOCK_THREAD_CPUTIME_ID);
    bool good = work(saves);
    taken->wall[round] = milliseconds(CLOCK_MONOTONIC) - wall;
    taken->processor[round] = milliseconds(CLOCK_THREAD_CPUTIME_ID) - processor;
    if (!good)
        fprintf(stderr, "not every save in %s could be read\n", saves->path);
    return good;
}

static bool measure(folder *saves, int round)
{
    return time_once(list, saves, &saves->listing, round) &&
           time_once(read_first_blocks, saves, &saves->bare, round);
}

static int compare_times(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

static double median(double *rounds)
{
    qsort(rounds, ROUNDS, sizeof *rounds, compare_times);
    return rounds[ROUNDS / 2];
}

static void report(folder *saves)
{
    printf("%d saves of %s: listing %.1f ms (CPU %.1f ms), bare reads %.1f ms (CPU %.1f ms)\n",
           SAVES, saves->label, median(saves->listing.wall), median(saves->listing.processor),
           median(saves->bare.wall), median(saves->bare.processor));
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fprintf(stderr, "usage: %s SCRATCH_FOLDER (with 1 GB free)\n", argv[0]);
        return 2;
    }
    static folder small = {.label = "30 KB", .nodes = 0};
    static folder large = {.label = "600 KB", .nodes = 300};
    bool good = fill(&small, argv[1]) && fill(&large, argv[1]);
    for (int round = 0; good && round < ROUNDS; round++)
        good = measure(&small, round) && measure(&large, round);
    if (good) {
        report(&small);
        report(&large);
    }
    empty(&small);
    empty(&large);
    return !good;
}
