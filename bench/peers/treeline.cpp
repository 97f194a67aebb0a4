// Treeline through its public API, with default options and so with every check on.
#include "frames.h"
#include "shortest.h"
#include "system.hpp"

#include <memory>
#include <unistd.h>

namespace
{
using Registry = std::unique_ptr<tl_registry, void (*)(tl_registry *)>;

const tl_jobs built_in_worker{};

template <TownDescription description, bool worker>
struct Treeline {
    static void save(Town &town, int file)
    {
        Registry classes(town_classes(description, nullptr), tl_registry_destroy);
        // As the peers do: plain writes without a sync, and a header without a thumbnail.
        tl_sink sink{};
        sink.write = write_all;
        sink.user = &file;
        tl_header header = town_header(&town);
        tl_save_options options{};
        options.header = &header;
        options.jobs = worker ? &built_in_worker : nullptr;

        tl_error error;
        if (!town_save(&town, &sink, classes.get(), &options, &error))
            fail(error.message);
    }

    static void load(Town &town, const char *path)
    {
        Registry classes(town_classes(description, nullptr), tl_registry_destroy);
        tl_source source{};
        source.path = path;
        tl_load_options options{};
        options.jobs = worker ? &built_in_worker : nullptr;

        tl_loader *loader = town_loader_open(&town, &source, classes.get(), &options);
        while (town_loader_step(loader, TL_NO_DEADLINE) == TL_MORE) {
        }
        tl_error error;
        if (!town_loader_close(&town, loader, &error))
            fail(error.message);
    }

    static System system(const char *format, void (*rewrite)(const char *) = nullptr)
    {
        return {format, save, load, rewrite};
    }
};

// The pause of an autosave. What is left of it is not timed.
tl_saver *paused_saver;

void start_autosave(Town &town, int file)
{
    static Registry classes(town_classes(TOWN_BY_TABLES, nullptr), tl_registry_destroy);
    static int own_file = dup(file);
    tl_sink sink{};
    sink.write = write_all;
    sink.user = &own_file;
    tl_header header = town_header(&town);
    tl_save_options options{};
    options.header = &header;
    options.background = true;
    tl_saver_poll(paused_saver = town_saver_open(&town, &sink, classes.get(), &options));
}

void end_autosave(const char * /*path*/)
{
    tl_error error;
    if (!tl_saver_commit(paused_saver, &error))
        fail(error.message);
}

void shorten_heads(const char *path)
{
    tl_source source{};
    source.path = path;
    tl_sink sink{};
    sink.path = path;
    copy_with_shortest_heads(&source, &sink);
}

const Enrol tables("treeline", Treeline<TOWN_BY_TABLES, false>::system("treeline"));
const Enrol worker("treeline-worker", Treeline<TOWN_BY_TABLES, true>::system("treeline"));
const Enrol autosave("treeline-pause", {"treeline", start_autosave, nullptr, end_autosave});
const Enrol visits("treeline-visit", Treeline<TOWN_BY_VISITS, false>::system("treeline-visit"));
const Enrol shortest("treeline-shortest",
                     Treeline<TOWN_BY_TABLES, false>::system("treeline-shortest", shorten_heads));
} // namespace
