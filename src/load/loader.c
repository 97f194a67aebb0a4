/* The loader's public calls: the steps of a load, and the time they take. */
#include "load/create.h"

#include "base/platform.h"
#include "load/left_out.h"

/* An error in one of the node's values names its field. The node's path is added afterwards. */
static void blame_field(tli_scope *scope, uint32_t field)
{
    tl_loader *loader = scope->owner;
    const tl_layout *layout = &tli_loader_head(loader)->layout->shape;
    tli_blame(&loader->call, field < layout->field_count ? layout->fields[field].name : NULL);
}

static void take_kept(tl_loader *loader)
{
    const tl_load_options *options = &loader->options;
    tl_kept *kept = options->kept;
    bool keeps =
        options->unknown_classes == TL_UNKNOWN_KEEP || options->unknown_fields == TL_UNKNOWN_KEEP;
    if (keeps && !kept)
        tli_fail(loader->call.error, TL_ERR_USAGE, "TL_UNKNOWN_KEEP needs the option `kept`");
    else if (kept && kept->registry)
        tli_fail(loader->call.error, TL_ERR_USAGE, "a tl_kept serves one load; create a new one");
    loader->options.kept = keeps && !tli_failed(loader->call.error) ? kept : NULL;
    tli_keeper_init(&loader->keeper, loader->options.kept, loader->call.registry,
                    loader->call.memory, loader->browser.names);
}

tl_loader *tl_loader_open_source(const tl_source *source, tl_registry *registry, void *user,
                                 const tl_load_options *given)
{
    tl_load_options options;
    tl_error refusal = {0};
    TLI_COPY_SIZED(tl_load_options, &options, given, &refusal);
    tl_reader *reader =
        tl_reader_open_source(source, &(tl_read_options){.struct_size = sizeof(tl_read_options),
                                                         .allocator = options.allocator,
                                                         .limits = options.limits,
                                                         .jobs = options.jobs});
    tl_loader *loader = reader ? tli_handle_allocate(options.allocator, sizeof *loader) : NULL;
    if (!loader) {
        tl_reader_close(reader, NULL);
        return NULL;
    }
    tli_fail_with(&reader->error, &refusal);
    tli_handle_count(&reader->memory, sizeof *loader);
    registry = options.verify_only ? NULL : registry;
    loader->reader = reader;
    loader->options = options;
    loader->call = (tl_call){.user = user,
                             .error = &reader->error,
                             .memory = &reader->memory,
                             .registry = registry,
                             .loader = loader};
    reader->node.scope.place = blame_field;
    reader->node.scope.owner = loader;
    loader->browser = (tli_browser){
        .names = &reader->schema.names, .memory = &reader->memory, .keeper = &loader->keeper};

    tli_attacher_init(&loader->attacher, &loader->call, &loader->schedule, &loader->options);
    tli_finishes_init(&loader->finishes);
    tli_schedule_init(&loader->schedule, reader, options.hold_budget, options.scratch);
    loader->schedule.lenient = options.lenient;
    loader->schedule.trust_externals = !registry;
    loader->schedule.owns_reader = true;
    if (options.verify_only)
        loader->options.attach_root = NULL;
    else if (!registry)
        tli_fail(&reader->error, TL_ERR_MEMORY,
                 "the registry is null, as when memory ran out; only verify_only needs none");
    else if (!tl_registry_check(registry, &loader->fault))
        tli_fail_with(&reader->error, &loader->fault);
    take_kept(loader);
    return loader;
}

tl_loader *tl_loader_open(const char *path, tl_registry *registry, void *user,
                          const tl_load_options *options)
{
    return tl_loader_open_source(&(tl_source){.path = path}, registry, user, options);
}

const tl_header *tl_loader_header(tl_loader *loader)
{
    return loader ? tl_reader_header(loader->reader) : NULL;
}

/* ---- Steps ---- */

static bool release_plans(tl_loader *loader)
{
    enum {
        AT_ONCE = 64
    };
    for (int i = 0; i < AT_ONCE && loader->plans.count; i++) {
        tli_plan *plan = loader->plans.items[--loader->plans.count];
        if (plan) {
            TLI_ARRAY_RELEASE(loader->call.memory, &plan->moves);
            TLI_ARRAY_RELEASE(loader->call.memory, &plan->questions.list);
        }
    }
    return loader->plans.count > 0;
}

static bool release_some(tl_loader *loader)
{
    tli_memory *memory = loader->call.memory;
    memory->defers = true;
    if (tli_pool_release_page(memory, &loader->finishes.pool) ||
        tli_pool_release_page(memory, &loader->finishes.runs) ||

        tli_pool_release_page(memory, &loader->attacher.turns) ||
        tli_map_release_some(memory, &loader->answers.all) ||
        tli_built_release_some(memory, &loader->built) ||
        tli_keeper_release_some(&loader->keeper) || tli_schedule_release_block(&loader->schedule) ||
        release_plans(loader) || tli_arena_release_block(memory, &loader->arena) ||
        tli_reader_release_some(loader->reader))
        return true;
    tli_strings_release(memory, &loader->asker.words);
    TLI_ARRAY_RELEASE(memory, &loader->plans);
    TLI_ARRAY_RELEASE(memory, &loader->checks);
    TLI_ARRAY_RELEASE(memory, &loader->links.sites);
    TLI_ARRAY_RELEASE(memory, &loader->answers.latest);

    tli_browser_release(&loader->browser);

    memory->defers = false;
    return false;
}

static tl_status create_some(tl_loader *loader, size_t most)
{
    const tli_cursor *cursor = loader->schedule.cursor;
    tli_attacher *attacher = &loader->attacher;
    if (attacher->due || attacher->line) {
        tli_attach_some(attacher, most);
    } else if (cursor->head != cursor->end) {
        tli_load_nodes(loader, most);
    } else {
        tl_status status = tli_schedule_advance(&loader->schedule);
        if (status == TL_AGAIN || status == TL_WAITING)
            return status;
        if (status == TL_OK)
            loader->phase = TLI_LINKING;
    }
    return TL_MORE;
}

static bool run_layer(tl_loader *loader, bool (*hook)(tl_call *call, void *state))
{
    tli_call_begin(&loader->call, TLI_IN_OTHER, NULL, NULL);
    return hook && hook(&loader->call, loader->call.layer.state);
}

/* One piece of work, or up to `most` of those that are quick unless a callback is slow. */
static tl_status work(tl_loader *loader, size_t most)
{
    const tl_error *error = loader->call.error;
    if (tli_failed(error) && loader->phase < TLI_DISCARDING)
        loader->phase = TLI_DISCARDING;
    if (loader->phase > TLI_DISCARDING && tli_report_failure(loader))
        return TL_MORE;
    bool more = true;
    tl_status status;
    switch (loader->phase) {
    case TLI_CREATING:
        do
            status = create_some(loader, most);
        while (most == SIZE_MAX && status == TL_MORE && loader->phase == TLI_CREATING &&
               !tli_failed(error));
        return status;
    case TLI_LINKING:
        for (; more && most > 0 && !tli_failed(error); most--)
            more = tli_fill_link(loader);
        break;
    case TLI_CHECKING:
        more = tli_run_late_check(loader);
        break;
    case TLI_LAYER_LINKED:
    case TLI_LAYER_ENDING:
        more = run_layer(loader, loader->phase == TLI_LAYER_LINKED ? loader->call.layer.linked
                                                                   : loader->call.layer.end);
        break;
    case TLI_COMPARING:
        for (; more && most > 0 && !tli_failed(error); most--)
            more = tli_report_changes(loader);
        break;
    case TLI_FINISHING:
        for (; more && most > 0 && !tli_failed(error); most--)
            more = tli_finish_next(&loader->finishes, &loader->call);
        break;
    case TLI_DISCARDING:
        more = tli_schedule_explain_some(&loader->schedule) || tli_report_failure(loader) ||
               tli_discard_some(&loader->attacher);
        break;
    case TLI_RELEASING:
        more = release_some(loader);
        break;
    case TLI_RETURNING:
        if (!(more = tli_release_deferred(loader->call.memory)))
            TLI_ARRAY_RELEASE(loader->call.memory, &loader->built.tops);
        break;
    default:
        return error->status;
    }
    if (!more)
        loader->phase = (tli_phase)(loader->phase + 1);
    return loader->phase == TLI_DONE ? error->status : TL_MORE;
}

/* Reading the clock costs as much as a fifth of a node, so it is read after every few pieces while
 * they prove quick, and after each one otherwise. */
static tl_status work_for(tl_loader *loader, uint64_t nanoseconds)
{
    enum {
        MOST_PIECES = 16,
        QUICK = 1000 /* ns a piece */
    };
    uint64_t start = tli_now();
    uint64_t before = start;
    for (size_t pieces = 1;;) {
        tl_status status = work(loader, pieces);
        uint64_t now = tli_now();
        if (status != TL_MORE || now - start >= nanoseconds)
            return status;
        pieces = now - before <= QUICK * pieces ? TLI_MIN(2 * pieces, MOST_PIECES)
                                                : TLI_MAX(pieces / 4, 1);
        before = now;
    }
}

tl_status tl_loader_step(tl_loader *loader, uint32_t microseconds)
{
    if (!loader)
        return TL_ERR_MEMORY;
    if (loader->in_step) {
        tli_fail(loader->call.error, TL_ERR_USAGE, "tl_loader_step was called from a callback");
        return loader->call.error->status;
    }
    loader->stepped = loader->in_step = true;
    loader->waiting = false;
    tl_status status = TL_MORE;
    loader->call.stack = (uintptr_t)&status;
    if (microseconds != TL_NO_DEADLINE)
        status = work_for(loader, (uint64_t)microseconds * 1000);
    while (microseconds == TL_NO_DEADLINE && status == TL_MORE)
        status = work(loader, SIZE_MAX);
    loader->in_step = false;
    loader->call.stack = 0;
    loader->waiting = status == TL_WAITING;
    return status;
}

static double share(uint64_t part, uint64_t whole)
{
    return part < whole ? (double)part / (double)whole : 1;
}

/* Reading a node counts for some of its work, and creating it for the rest. */
static double creating_progress(const tl_loader *loader)
{
    enum {
        TYPICAL_SIZE = 8 << 20
    };
    const tli_schedule *schedule = &loader->schedule;
    const tl_reader *reader = loader->reader;
    if (schedule->streamed == 0)
        return 0;
    uint64_t offset = tl_reader_offset(reader);
    uint64_t size = tli_input_size(reader->frames.input);
    double read =
        schedule->stage > TLI_STREAMING ? 1 : share(offset, size ? size : offset + TYPICAL_SIZE);
    const tli_cursor *stream = &schedule->stream;
    uint64_t undone = schedule->stats.held;
    if (stream->batch && stream->head < stream->batch->heads.items + stream->batch->heads.count)
        read *= 1 - share(stream->batch->bytes.count - stream->head->offset, schedule->streamed);
    return read * (1 - 0.7 * share(undone, schedule->streamed));
}

double tl_loader_progress(tl_loader *loader)
{
    if (!loader || tli_failed(loader->call.error))
        return loader ? loader->progress : 0;
    double progress = loader->phase == TLI_DONE ? 1 : 0.99;
    if (loader->phase == TLI_CREATING)
        progress = 0.9 * creating_progress(loader);
    else if (loader->phase == TLI_LINKING)
        progress = 0.9 + 0.06 * share(loader->links.read, loader->schedule.store.spool.end);
    else if (loader->phase <= TLI_FINISHING)
        progress = 0.96 + 0.03 * share(loader->finishes.done, loader->finishes.pool.last + 1U);
    loader->progress = TLI_MAX(loader->progress, progress);
    return loader->progress;
}

const tl_stats *tl_loader_stats(tl_loader *loader)
{
    return loader ? tli_schedule_stats(&loader->schedule) : tl_pending_stats(NULL);
}

void tl_loader_cancel(tl_loader *loader)
{
    if (loader && loader->phase != TLI_DONE)
        tli_fail(loader->call.error, TL_ERR_CANCELLED, "the load was cancelled");
}

bool tl_loader_close(tl_loader *loader, tl_error *error)
{
    if (!loader)
        return tli_error_report(NULL, error);
    if (loader->in_step) {
        tli_fail(loader->call.error, TL_ERR_USAGE, "tl_loader_close was called from a callback");
        return tli_error_report(loader->call.error, error);
    }
    tl_loader_cancel(loader);
    tl_loader_step(loader, TL_NO_DEADLINE);
    tl_reader *reader = loader->reader;
    const tl_layer *layer = &loader->call.layer;
    if (loader->options.kept && loader->options.kept->count && !tli_failed(loader->call.error)) {
        loader->options.kept->layer = *layer;
        loader->options.kept->digest = reader->feed.expected.digest;
    } else if (layer->release) {
        layer->release(layer->state);
    }
    tli_handle_release(&reader->memory, loader, sizeof *loader);
    return tl_reader_close(reader, error);
}

/* ---- Ids from the engine ---- */

static bool takes_offers(const tl_loader *loader)
{
    return loader && loader->phase == TLI_CREATING && !tli_failed(loader->call.error);
}

static void offer(tl_loader *loader, tli_offer offer)
{
    tli_schedule_offer(&loader->schedule, offer, !loader->stepped || loader->waiting);
}

void tl_loader_provide(tl_loader *loader, uint64_t id, const char *class_name, tl_object object)
{
    uint32_t class_number;
    if (takes_offers(loader) && tli_call_class_number(&loader->call, class_name, &class_number))
        offer(loader, (tli_offer){id, object, class_number, TLI_READY});
}

void tl_loader_decline(tl_loader *loader, uint64_t id)
{
    if (takes_offers(loader))
        offer(loader, (tli_offer){.id = id, .state = TLI_GONE});
}

void tl_loader_add_external(tl_loader *loader, uint64_t id)
{
    if (takes_offers(loader))
        offer(loader, (tli_offer){.id = id, .state = TLI_EXTERNAL});
}

size_t tl_loader_awaited(tl_loader *loader, uint64_t *ids, size_t capacity)
{
    return takes_offers(loader) ? tli_schedule_awaited(&loader->schedule, ids, capacity) : 0;
}

bool tl_load(const char *path, tl_registry *registry, void *user, const tl_load_options *options,
             tl_error *error)
{
    tl_loader *loader = tl_loader_open(path, registry, user, options);
    if (loader)
        loader->declines_all = true;
    while (tl_loader_step(loader, TL_NO_DEADLINE) > TL_OK)
        for (uint64_t id; loader->waiting && tl_loader_awaited(loader, &id, 1);)
            tl_loader_decline(loader, id);
    return tl_loader_close(loader, error);
}
