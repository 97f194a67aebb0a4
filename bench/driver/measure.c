/* Takes single measurements for bench/worlds, and prints each as a line of JSON. */
#define _POSIX_C_SOURCE 200809L
#include "agents/agents.h"
#include "probe.h"
#include "scene/scene.h"
#include "systems.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static const char usage[] =
    "usage: bench_worlds save FOLDER WORLD ORDER NODES SYSTEM...\n"
    "       bench_worlds load FOLDER WORLD ORDER NODES SYSTEM\n"
    "\n"
    "save generates the world once, and saves it into FOLDER for each SYSTEM; if there are\n"
    "several, each in a new process. load loads what that left, and compares the checksums.\n"
    "\n"
    "WORLD   agents or scene\n"
    "ORDER   entities-first, shuffled or trees-first\n"
    "SYSTEM  treeline, treeline-worker, treeline-patched or handwritten\n"
    "\n"
    "For callgrind, use --toggle-collect=measured_save or measured_load.\n"
    "For perf report, use --comm saving or loading.\n";

typedef struct Setting {
    const char *folder;
    const WorldType *type;
    Order order;
    size_t node_count;
} Setting;

/* What a save leaves beside its file, for the process that loads it. */
typedef struct Summary {
    uint64_t checksum;
    size_t root_count, arena_size, heap_size;
} Summary;

typedef struct Path {
    char text[4096];
} Path;

static Path path_of(const Setting *setting, const char *ending)
{
    Path path;
    int size =
        snprintf(path.text, sizeof path.text, "%s/%s.%s.%zu.%s", setting->folder,
                 setting->type->name, order_names[setting->order], setting->node_count, ending);
    require(size > 0 && (size_t)size < sizeof path.text, "the folder's name is too long");
    return path;
}

static Path save_path(const Setting *setting, const System *system)
{
    return path_of(setting, system->by_hand ? "bin" : "tl");
}

static int create_file(Path path)
{
    unlink(path.text);
    int file = open(path.text, O_WRONLY | O_CREAT | O_EXCL, 0644);
    require(file >= 0, "cannot create a file in the folder");
    return file;
}

static void write_summary(const Setting *setting, const World *world)
{
    const Summary summary = {world->type->checksum(world), world->root_count, world->arena_size,
                             world->heap_size};
    int file = create_file(path_of(setting, "summary"));
    require(write_all(&file, &summary, sizeof summary) && close(file) == 0,
            "cannot write the file");
}

static Summary read_summary(const Setting *setting)
{
    Summary summary = {0};
    Path path = path_of(setting, "summary");
    int file = open(path.text, O_RDONLY);
    require(file >= 0 && read(file, &summary, sizeof summary) == sizeof summary,
            "the folder has no such save");
    close(file);
    return summary;
}

static const System *system_named(const char *name)
{
    for (size_t i = 0; i < SYSTEM_COUNT; i++)
        if (strcmp(systems[i].name, name) == 0)
            return &systems[i];
    give_up("unknown system");
}

static void measure_save(const Setting *setting, World *world, const System *system)
{
    int file = create_file(save_path(setting, system));
    prctl(PR_SET_NAME, "saving");
    double start = wall_ms();
    measured_save(system, world, file);
    double time = wall_ms() - start;
    prctl(PR_SET_NAME, "ending");
    printf("{\"system\": \"%s\", \"save_ms\": %.3f, \"bytes\": %jd}\n", system->name, time,
           (intmax_t)lseek(file, 0, SEEK_CUR));
    require(close(file) == 0, "cannot close the file");
}

static void measure_saves(const Setting *setting, char **names, int count)
{
    World *world = world_generate(setting->type, setting->node_count, 1, setting->order);
    write_summary(setting, world);
    for (int i = 0; i < count; i++) {
        const System *system = system_named(names[i]);
        pid_t child = count > 1 ? fork() : 0;
        if (child == 0) {
            measure_save(setting, world, system);
            break;
        }
        int status = 0;
        require(child > 0 && waitpid(child, &status, 0) == child && status == 0, "a save failed");
    }
    world_destroy(world);
}

/* Leaves malloc with `size` bytes that are touched and free. Every 16th block keeps a stub, which
 * is returned in a list: so they do not go back to the system, nor into a large table. */
static void **touch_heap(size_t size)
{
    enum {
        BLOCK_SIZE = 64 << 10
    };
    size_t count = size / BLOCK_SIZE;
    void **blocks = allocated(calloc(count + 1, sizeof(void *)));
    void **stubs = NULL;
    for (size_t i = 0; i < count; i++) {
        blocks[i] = memset(allocated(malloc(BLOCK_SIZE)), 1, BLOCK_SIZE);
        if (i % 16 == 15 || i + 1 == count) {
            void **stub = allocated(malloc(2048));
            *stub = stubs;
            stubs = stub;
        }
    }
    for (size_t i = 0; i < count; i++)
        free(blocks[i]);
    free(blocks);
    return stubs;
}

static void free_stubs(void **stubs)
{
    while (stubs) {
        void **next = *stubs;
        free(stubs);
        stubs = next;
    }
}

static void touch_world(World *world, const Summary *summary)
{
    require(arena_grow(&world->arena, summary->arena_size), "out of memory");
    memset(world->arena.unused, 1, world->arena.room);
    world_reserve_roots(world, summary->root_count);
    memset(world->roots, 1, summary->root_count * sizeof(Root));
}

/* The world's own memory is touched beforehand, so that neither time nor memory counts it. */
static void measure_load(const Setting *setting, const System *system)
{
    Summary summary = read_summary(setting);
    Path path = save_path(setting, system);
    World *world = world_create(setting->type);
    touch_world(world, &summary);
    void **stubs = touch_heap(summary.heap_size);
    double baseline = resident_mib();

    prctl(PR_SET_NAME, "loading");
    double start = wall_ms();
    measured_load(system, world, path.text);
    double time = wall_ms() - start;
    prctl(PR_SET_NAME, "checking");

    double extra = peak_resident_mib() - baseline;
    require(world->type->checksum(world) == summary.checksum,
            "the loaded world differs from the one that was saved");
    printf("{\"load_ms\": %.3f, \"extra_mib\": %.2f, \"nodes\": %zu}\n", time, extra,
           world->node_count);
    world_destroy(world);
    free_stubs(stubs);
}

static bool parse(char **words, Setting *setting)
{
    const WorldType *const types[] = {&agents_world, &scene_world};
    char *end;
    *setting = (Setting){words[0], NULL, ORDER_COUNT, strtoul(words[3], &end, 10)};
    for (size_t i = 0; i < TL_COUNT(types); i++)
        if (strcmp(words[1], types[i]->name) == 0)
            setting->type = types[i];
    for (Order order = 0; order < ORDER_COUNT; order++)
        if (strcmp(words[2], order_names[order]) == 0)
            setting->order = order;
    return setting->type && setting->order != ORDER_COUNT && !*end && setting->node_count > 0 &&
           setting->node_count < 1 << 28;
}

int main(int count, char **arguments)
{
    Setting setting;
    bool saves = count >= 7 && strcmp(arguments[1], "save") == 0;
    bool loads = count == 7 && strcmp(arguments[1], "load") == 0;
    if (!(saves || loads) || !parse(arguments + 2, &setting)) {
        fputs(usage, stderr);
        return 2;
    }
    if (saves)
        measure_saves(&setting, arguments + 6, count - 6);
    else
        measure_load(&setting, system_named(arguments[6]));
    return 0;
}
