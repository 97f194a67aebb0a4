#include "classes.h"

#include <stdlib.h>

enum {
    SECONDS_PER_TICK = 60
};

tl_header town_header(const Town *town)
{
    return (tl_header){.struct_size = sizeof(tl_header),
                       .game = "town",
                       .save_version = 1,
                       .title = "Harbour town",
                       .map = "harbour",
                       .play_time = town->clock->tick * SECONDS_PER_TICK,
                       .entity_count = town->entity_count};
}

static tl_saver *open_saver(Town *town, const tl_sink *sink, tl_registry *classes,
                            const tl_save_options *options)
{
    tl_save_options all = options ? *options : (tl_save_options){0};
    tl_header header = town_header(town);
    void *thumbnail = NULL;
    if (!all.header) {
        thumbnail = town_draw(town, &header.thumbnail.size);
        if (!thumbnail)
            return NULL;
        header.thumbnail.data = thumbnail;
        all.header = &header;
    }
    all.kept = town->kept;
    all.identify = town_identify;
    tl_saver *saver = tl_saver_open_sink(sink, classes, town, &all);
    free(thumbnail);
    return saver;
}

tl_saver *town_saver_open(Town *town, const tl_sink *sink, tl_registry *classes,
                          const tl_save_options *options)
{
    tl_saver *saver = open_saver(town, sink, classes, options);
    tl_saver_add_trees(saver, NULL, town->roots, town->root_count);
    return saver;
}

tl_saver *town_saver_begin(Town *town, const tl_sink *sink, tl_registry *classes,
                           const tl_save_options *options)
{
    tl_saver *saver = open_saver(town, sink, classes, options);
    tl_saver_begin_trees(saver, NULL, town->roots, town->root_count);
    return saver;
}

bool town_save(Town *town, const tl_sink *sink, tl_registry *classes,
               const tl_save_options *options, tl_error *error)
{
    return tl_saver_commit(town_saver_open(town, sink, classes, options), error);
}

static void attach_root(tl_call *call, void *town, tl_object root)
{
    const char *refusal = town_add_root(town, tl_pointer(root));
    if (refusal)
        tl_call_fail(call, refusal);
}

tl_loader *town_loader_open(Town *town, const tl_source *source, tl_registry *classes,
                            const tl_load_options *options)
{
    if (!town || !classes) /* Without a registry, a loader would only verify. */
        return NULL;
    tl_load_options all = options ? *options : (tl_load_options){0};
    all.attach_root = attach_root;
    if (all.unknown_classes == TL_UNKNOWN_KEEP || all.unknown_fields == TL_UNKNOWN_KEEP) {
        all.kept = town->kept = tl_kept_create(all.allocator);
        if (!all.kept)
            return NULL;
    }
    return tl_loader_open_source(source, classes, town, &all);
}

tl_status town_loader_step(tl_loader *loader, uint32_t microseconds)
{
    tl_status status = tl_loader_step(loader, microseconds);
    if (status != TL_WAITING)
        return status;
    uint64_t ids[256];
    size_t count = tl_loader_awaited(loader, ids, TL_COUNT(ids));
    for (size_t i = 0; i < count && i < TL_COUNT(ids); i++)
        tl_loader_decline(loader, ids[i]);
    return TL_MORE;
}

bool town_loader_close(Town *town, tl_loader *loader, tl_error *error)
{
    if (!tl_loader_close(loader, error))
        return false;
    if (!town->clock && error)
        *error =
            (tl_error){.status = TL_ERR_MISSING, .message = "the file is no town: it has no Clock"};
    return town->clock != NULL;
}

Town *town_load(const tl_source *source, tl_registry *classes, const tl_load_options *options,
                tl_error *error)
{
    Town *town = town_create();
    tl_loader *loader = town_loader_open(town, source, classes, options);
    tl_status status = TL_MORE;
    while (status == TL_MORE || status == TL_AGAIN)
        status = town_loader_step(loader, TL_NO_DEADLINE);
    if (town_loader_close(town, loader, error))
        return town;
    town_destroy(town);
    return NULL;
}
