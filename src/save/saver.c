/* The saver's public calls, but for those of a save in steps. */
#include "save/identify.h"
#include "save/order.h"
#include "save/steps.h"
#include "save/walk.h"
#include "stream/wide_layout.h"

static bool is_a(const void *registry, uint32_t class_number, uint32_t target)
{
    uint32_t wanted = target & ~(uint32_t)TLI_SHARED_CLASS;
    return (class_number & TLI_SHARED_CLASS) >= (target & TLI_SHARED_CLASS) &&
           (!wanted ||
            tli_class_part(tli_registry_class(registry, class_number & ~(uint32_t)TLI_SHARED_CLASS),
                           wanted));
}

static const char *class_name_of(const void *registry, uint32_t class_number)
{
    class_number &= ~(uint32_t)TLI_SHARED_CLASS;
    return class_number ? tli_class_name(registry, class_number) : "any class";
}

static uint64_t id_of(tl_saver *saver, tli_holder object, bool is_shared)
{
    return tli_refer(saver, object.class_number, object.object, TL_TYPE_LINK,
                     is_shared ? TL_AS_SHARED : TL_AS_POINTER);
}

static void declare(tl_saver *saver, uint64_t external_id)
{
    tli_have_effect(saver, TLI_DECLARES, (tli_known){.id = external_id});
}

static void prepare(tl_saver *saver, tl_registry *registry)
{
    tl_call *call = &saver->call;
    const tl_save_options *options = &saver->options;
    tl_error mistake;
    if (!tl_registry_check(registry, &mistake))
        tli_fail_with(call->error, &mistake);
    else if (options->needs_first && !options->reachable)
        tli_fail(call->error, TL_ERR_USAGE, "needs_first works only with reachable");
    tli_restorer_init(&saver->restorer, saver->writer, registry, options,
                      (tli_restore_host){id_of, options->automatic_ids ? tli_new_id : NULL,
                                         tli_place_in_save, declare, saver, call->user});
    if (tli_failed(call->error))
        return;
    /* No chunk has gone out yet, so no job is reading this. */
    saver->writer->packer.classes = (tli_class_relations){is_a, class_name_of, registry};
    saver->class_count = registry->classes.count;
    saver->classes = tli_arena_allocate(call->memory, &saver->arena, registry->classes.count,
                                        sizeof *saver->classes);
    saver->names.small = tli_arena_allocate(call->memory, &saver->names.arena,
                                            registry->catalogs.count + registry->enums.count + 1,
                                            sizeof *saver->names.small);
    saver->names.zeros =
        tli_arena_allocate(call->memory, &saver->names.arena, registry->catalogs.count + 1, 1);
    saver->options.first_automatic_id = TLI_MAX(options->first_automatic_id, 1);
    saver->identities.last_id = options->first_automatic_id - 1;
    saver->identities.least_own = options->automatic_ids ? 0 - options->first_automatic_id : 0;
    saver->has_extras =
        saver->restorer.kept || options->automatic_ids || options->reachable || registry->has_keys;
}

tl_saver *tl_saver_open_sink(const tl_sink *sink, tl_registry *registry, void *user,
                             const tl_save_options *given)
{
    tl_save_options options;
    tl_error refusal = {0};
    TLI_COPY_SIZED(tl_save_options, &options, given, &refusal);
    tl_writer *writer =
        tl_writer_open_sink(sink, &(tl_write_options){.struct_size = sizeof(tl_write_options),
                                                      .header = options.header,
                                                      .allocator = options.allocator,
                                                      .limits = options.limits,
                                                      .jobs = options.jobs,
                                                      .compression = options.compression,
                                                      .backups = options.backups,
                                                      .read_back = options.read_back,
                                                      .background = options.background,
                                                      .unchecked = options.unchecked});
    tl_saver *saver = writer ? tli_handle_allocate(options.allocator, sizeof *saver) : NULL;
    if (!saver) {
        tl_writer_abort(writer);
        return NULL;
    }
    tli_fail_with(&writer->error, &refusal);
    writer->settle_layout = tli_settle_layout;
    tli_handle_count(&writer->memory, sizeof *saver);
    saver->writer = writer;
    saver->options = options;
    saver->call = (tl_call){.user = user,
                            .error = &writer->error,
                            .memory = &writer->memory,
                            .registry = registry,
                            .saver = saver};
    prepare(saver, registry);
    return saver;
}

tl_saver *tl_saver_open(const char *path, tl_registry *registry, void *user,
                        const tl_save_options *options)
{
    return tl_saver_open_sink(&(tl_sink){.path = path}, registry, user, options);
}

static bool add_object(tl_saver *saver, const char *class_name, tl_object root)
{
    uint32_t number;
    tli_known known;
    bool is_declared = tli_call_class_number(&saver->call, class_name, &number);
    if (is_declared && saver->instant)
        return tli_list_at_once(saver, number, root, NULL, false);
    if (is_declared && tli_identify(saver, number, root, false, &known))
        return !known.of || tli_add_root(saver, known);
    tli_error_prepend(saver->call.error, "root %" PRIu64 ": ", saver->roots);
    return false;
}

void tl_saver_add_handle(tl_saver *saver, const char *class_name, tl_object root)
{
    if (!tli_enter_saver(saver))
        return;
    add_object(saver, class_name, root);
    tli_leave_saver(saver);
}

static const char *root_at(const void *roots, size_t index)
{
    const char *root;
    memcpy((void *)&root, (const char *)roots + index * sizeof root, sizeof root);
    return root;
}

/* A root's descendants often follow it in memory, so about a line is fetched for each of the
 * `nodes` that recent trees have had. */
static void prefetch_roots(const void *roots, size_t first, size_t end, size_t nodes)
{
    enum {
        LINE = 64,
        MOST_LINES = 12
    };
    for (size_t line = 0; line < TLI_MIN(nodes + 1, MOST_LINES); line++)
        for (size_t i = first; i < end; i++)
            TLI_PREFETCH(tl_pointer(tl_object_of(root_at(roots, i)) + line * LINE));
}

void tl_saver_add_trees(tl_saver *saver, const char *class_name, const void *roots, size_t count)
{
    enum {
        BURST = 8
    };
    if (!tli_enter_saver(saver))
        return;
    saver->ids_stay |= count > 1 && !saver->has_extras && !saver->instant;
    uint64_t found = saver->writer->nodes;
    for (size_t i = 0; i < count && !tli_failed(saver->call.error); i++) {
        if (roots && i % BURST == 0) {
            prefetch_roots(roots, i + BURST, TLI_MIN(i + 2 * (size_t)BURST, count),
                           (size_t)(saver->writer->nodes - found) / BURST);
            found = saver->writer->nodes;
        }
        if (roots && root_at(roots, i))
            add_object(saver, class_name, tl_object_of(root_at(roots, i)));
        else
            tli_fail_null_root(saver);
    }
    tli_leave_saver(saver);
}

void tl_saver_add_tree(tl_saver *saver, const char *class_name, const void *root)
{
    tl_saver_add_trees(saver, class_name, (const void *)&root, 1);
}

void tl_saver_add_root(tl_saver *saver, const char *class_name, tl_object root, const char *slot,
                       bool is_shared)
{
    uint32_t number;
    tli_known known;
    if (!tli_enter_saver(saver))
        return;
    if (!slot) {
        add_object(saver, class_name, root);
    } else if (saver->instant) {
        if (tli_call_class_number(&saver->call, class_name, &number))
            tli_list_at_once(saver, number, root, slot, is_shared);
    } else if (tli_call_class_number(&saver->call, class_name, &number) &&
               tli_identify(saver, number, root, is_shared, &known) && known.of) {
        if (is_shared)
            tli_mark(saver, known, TLI_SHARED | TLI_WRITTEN);
        if (!is_shared && tli_has_mark(saver, known, TLI_EARLY))
            tli_redeem_early(saver, known);
        else
            tli_write_in_slot(saver, known, slot, is_shared);
    }
    tli_leave_saver(saver);
}

void tl_saver_add_external(tl_saver *saver, uint64_t id)
{
    if (saver)
        tl_writer_add_external(saver->writer, id);
}

/* ---- The end ---- */

tl_status tl_saver_status(const tl_saver *saver)
{
    return tl_writer_status(saver ? saver->writer : NULL);
}

tl_status tl_saver_poll(tl_saver *saver)
{
    enum {
        MICROSECONDS = 2000
    };
    return tli_step_saver(saver, MICROSECONDS);
}

/* Frees the saver, and returns its writer. */
static tl_writer *destroy(tl_saver *saver)
{
    if (!saver)
        return NULL;
    tl_writer *writer = saver->writer;
    tli_memory *memory = saver->call.memory;
    (void)tli_packer_is_forsaken(&writer->packer);
    while (saver->instant && tli_instant_release_some(saver))
        if (saver->instant->is_idle)
            tli_packer_collect(&writer->packer, 0);
    tli_release(memory, saver->instant, sizeof *saver->instant);
    for (size_t i = 0; saver->classes && i < saver->class_count; i++) {
        TLI_ARRAY_RELEASE(memory, &saver->classes[i].stencil.fills);
        TLI_ARRAY_RELEASE(memory, &saver->classes[i].stencil.bytes);
    }
    tli_arena_release(memory, &saver->arena);
    tli_arena_release(memory, &saver->names.arena);
    tli_map_release(memory, &saver->names.large);
    while (tli_identities_release_some(memory, &saver->identities))
        continue;
    TLI_ARRAY_RELEASE(memory, &saver->effects);
    tli_siblings_release(memory, &saver->siblings);
    tli_walk_release(memory, &saver->walk);
    if (saver->call.layer.release)
        saver->call.layer.release(saver->call.layer.state);
    TLI_ARRAY_RELEASE(memory, &saver->waiting);
    tli_restorer_release(&saver->restorer);
    tli_handle_release(memory, saver, sizeof *saver);
    return writer;
}

/* An automatic id means nothing to the engine, so the checks' words alone would not help. */
static void suggest_cause(tl_error *error, bool automatic_ids, bool has_kept)
{
    if (automatic_ids && error->status == TL_ERR_MISSING && error->target)
        tli_error_append(error, "; add the tree that its object is in, or set `reachable`");
    else if (automatic_ids && error->status == TL_ERR_DUPLICATE)
        tli_error_append(error, "; add each object once, give a child that is reached a `parent`, "
                                "and keep first_automatic_id above the "
                                "engine's own ids");
    if (error->status == TL_ERR_DUPLICATE && has_kept)
        tli_error_append(error, "; if the id is a kept entity's, set first_kept_id");
}

bool tl_saver_commit(tl_saver *saver, tl_error *error)
{
    if (saver && saver->is_lent) {
        tl_error refusal = {0};
        tli_fail(&refusal, TL_ERR_USAGE,
                 "an autosave commits its saver itself; call tl_autosave_wait");
        return tli_error_report(&refusal, error);
    }
    if (saver && (saver->instant || saver->busy || tli_packer_is_forsaken(&saver->writer->packer)))
        tli_step_saver(saver, TL_NO_DEADLINE);
    else if (saver)
        tli_conclude(saver);
    if (saver && saver->busy) /* Called from a callback, which the step has reported. */
        return tli_error_report(saver->call.error, error);
    bool has_kept = saver && saver->restorer.kept;
    bool automatic_ids = saver && saver->options.automatic_ids;
    tl_error losses = {0};
    if (saver)
        tli_restorer_sum_up(&saver->restorer, &losses);
    bool good = tl_writer_commit(destroy(saver), error);
    if (good && error)
        *error = losses;
    else if (error)
        suggest_cause(error, automatic_ids, has_kept);
    return good;
}

void tl_saver_abort(tl_saver *saver)
{
    if (saver && saver->busy)
        tli_enter_saver(saver); /* Fails the save. Its caller is still to end it. */
    else if (saver && saver->is_lent)
        (void)(saver->writer->ended ||
               tli_fail(saver->call.error, TL_ERR_CANCELLED, "the save was cancelled"));
    else
        tl_writer_abort(destroy(saver));
}
