#include "systems.h"

const System systems[] = {
    {.name = "treeline"},
    {.name = "treeline-worker", .worker = true},
    {.name = "treeline-patched", .patched = true},
    {.name = "handwritten", .by_hand = true},
};

static const tl_jobs built_in_worker = {0};

static tl_registry *classes_of(const World *world)
{
    tl_registry *registry = tl_registry_create(NULL);
    world->type->describe(registry, world->patched);
    return registry;
}

static void save_with_treeline(World *world, int file, const tl_jobs *jobs)
{
    tl_registry *classes = classes_of(world);
    /* As by hand: plain writes without a sync. */
    const tl_sink sink = {.write = write_all, .user = &file};
    const tl_header header = {.game = world->type->name, .entity_count = world->entity_count};
    const tl_save_options options = {
        .header = &header, .jobs = jobs, .identify = world->type->identify};
    tl_saver *saver = tl_saver_open_sink(&sink, classes, world, &options);
    world->type->add_trees(world, saver);
    tl_error error;
    require(tl_saver_commit(saver, &error), error.message);
    tl_registry_destroy(classes);
}

static void load_with_treeline(World *world, const char *path, const tl_jobs *jobs)
{
    tl_registry *classes = classes_of(world);
    const tl_load_options options = {.jobs = jobs, .attach_root = world->type->attach_root};
    tl_error error;
    require(tl_load(path, classes, world, &options, &error), error.message);
    tl_registry_destroy(classes);
}

static void save_by_hand(const World *world, int file)
{
    frame_writer *frames = frame_writer_open(file);
    uint64_t entity_count = world->entity_count;
    frame_writer_add(frames, &entity_count, sizeof entity_count);
    world->type->save_by_hand(world, frames);
    frame_writer_close(frames);
}

static void load_by_hand(World *world, const char *path)
{
    frame_reader *frames = frame_reader_open(path);
    uint64_t entity_count;
    size_t size;
    const char *header = frame_reader_next(frames, &size);
    require(header && size == sizeof entity_count, "the header is missing");
    memcpy(&entity_count, header, size);
    require(entity_count <= 1 << 28, "too many entities");
    world->type->load_by_hand(world, frames, (size_t)entity_count);
    frame_reader_close(frames);
}

void measured_save(const System *system, World *world, int file)
{
    if (system->by_hand)
        save_by_hand(world, file);
    else
        save_with_treeline(world, file, system->worker ? &built_in_worker : NULL);
}

void measured_load(const System *system, World *empty, const char *path)
{
    empty->patched = system->patched;
    if (system->by_hand)
        load_by_hand(empty, path);
    else
        load_with_treeline(empty, path, system->worker ? &built_in_worker : NULL);
}
