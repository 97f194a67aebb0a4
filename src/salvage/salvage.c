/* Salvage finds the intact chunks, and then the whole trees in them. It copies those trees to a
 * trial file, where a lenient load finds what can never be created or linked. A second copy, to the
 * output, leaves that out. */
#include "base/map.h"
#include "salvage/node_pass.h"
#include "salvage/original.h"
#include "salvage/whole_trees.h"

/* The groups of `trial_losses`. Each entry has the loader's status as its flags. */
enum {
    DROPPED_NODE = 1, /* By its number in the trial file. The value is the id at fault, if any. */
    LOST_TARGET = 2   /* By id. */
};

typedef struct salvage_job {
    tli_salvage salvage;
    tli_intact_frames intact;
    tli_whole_trees trees;
    tli_map trial_losses;
    const tl_source *source;
} salvage_job;

/* ---- Copying whole trees, without what the trial lost ---- */

typedef struct copier {
    salvage_job *job;
    const tl_sink *sink; /* Null once the writer is open. */
    tl_write_options options;
    tl_writer *writer;
    TLI_ARRAY(uint64_t) early_externals;
    TLI_ARRAY(uint32_t) layouts; /* The writer's handles, by the damaged file's numbers. */
    size_t range;
    uint64_t trial_number;
    uint32_t drop_below; /* Deeper nodes belong to a subtree that is dropped. */
    uint64_t nodes;
    uint64_t trees;
    /* The value being copied. */
    const tl_node *node;
    size_t field;
} copier;

/* Not before there is something to keep, since a stream cannot take its header back. */
static void open_writer_once(copier *copy)
{
    if (!copy->sink)
        return;
    copy->writer = tl_writer_open_sink(copy->sink, &copy->options);
    copy->sink = NULL;
    for (size_t i = 0; i < copy->early_externals.count; i++)
        tl_writer_add_external(copy->writer, copy->early_externals.items[i]);
}

static bool is_in_whole_tree(copier *copy, uint64_t number)
{
    const tli_whole_trees *trees = &copy->job->trees;
    while (copy->range < trees->ranges.count && trees->ranges.items[copy->range].last < number)
        copy->range++;
    return copy->range < trees->ranges.count && trees->ranges.items[copy->range].first <= number;
}

static const char *field_that_names(const tl_node *node, uint64_t id)
{
    const tl_reference *references;
    size_t count = tl_node_references(node, &references);
    for (size_t i = 0; i < count; i++)
        if (references[i].id == id && references[i].type >= TL_TYPE_NEED)
            return node->layout->fields[references[i].field].name;
    return NULL;
}

/* The loader's own sentences would count the nodes of the trial file, which nobody sees. */
static void report_dropped_subtree(copier *copy, const tl_node *node, const tli_entry *loss)
{
    tl_status status = (tl_status)(int32_t)loss->flags;
    tl_error cause = {0};
    if (status == TL_ERR_MISSING)
        tli_fail(&cause, status, "it needs entity %" PRIu64 ", which is lost", loss->value);
    else
        tli_fail(&cause, status, "%s", tl_status_name(status));
    tli_error_append(&cause, "; its subtree is dropped");
    cause.target = loss->value;
    tli_error_place(&cause, node->number, node->id, node->class_name,
                    field_that_names(node, loss->value));
    tli_salvage_report_loss(&copy->job->salvage, TL_LOSS_SUBTREE, &cause);
}

static uint64_t null_if_lost(void *user, uint64_t id)
{
    copier *copy = user;
    const tl_node *node = copy->node;
    if (!tli_map_find(&copy->job->trial_losses, id, LOST_TARGET))
        return id;
    tl_error cause = {0};
    tli_fail(&cause, TL_ERR_MISSING, "entity %" PRIu64 " is lost; the reference is now null", id);
    cause.target = id;
    tli_error_place(&cause, node->number, node->id, node->class_name,
                    node->layout->fields[copy->field].name);
    copy->job->salvage.report.links_lost++;
    tli_salvage_report_loss(&copy->job->salvage, TL_LOSS_LINK, &cause);
    return 0;
}

static uint32_t layout_for(copier *copy, const tl_node *node)
{
    while (copy->layouts.count <= node->layout_number)
        if (!TLI_PUSH(&copy->job->salvage.memory, &copy->layouts, 0))
            return 0;
    uint32_t *handle = &copy->layouts.items[node->layout_number];
    if (!*handle)
        *handle = tl_writer_add_layout(copy->writer, node->layout);
    return *handle;
}

static void copy_node(void *user, const tl_node *node)
{
    copier *copy = user;
    if (!is_in_whole_tree(copy, node->number))
        return;
    copy->trial_number++;
    if (node->depth > copy->drop_below)
        return;
    const tli_entry *loss =
        tli_map_find(&copy->job->trial_losses, copy->trial_number, DROPPED_NODE);
    copy->drop_below = loss ? node->depth : UINT32_MAX;
    if (loss) {
        report_dropped_subtree(copy, node, loss);
        return;
    }
    open_writer_once(copy);
    tl_out *out = tl_writer_begin_node(copy->writer, layout_for(copy, node), node->depth, node->id,
                                       node->slot);
    copy->node = node;
    for (copy->field = 0; copy->field < node->layout->field_count; copy->field++)
        tli_put_mapped(out, tl_node_field(node, copy->field), null_if_lost, copy);
    tl_writer_end_node(copy->writer);
    copy->nodes++;
    copy->trees += node->depth == 0;
}

static void copy_external(void *user, uint64_t id)
{
    copier *copy = user;
    if (copy->sink)
        (void)TLI_PUSH(&copy->job->salvage.memory, &copy->early_externals, id);
    else
        tl_writer_add_external(copy->writer, id);
}

/* What was lost may yet be got from the original, so that stays if the output replaces it. */
static void commit(salvage_job *job, tl_writer *writer, const tl_sink *sink)
{
    tli_salvage *salvage = &job->salvage;
    tli_path original = {0};
    if (!tli_failed(&salvage->error) && salvage->report.losses > 0)
        (void)tli_original_keep(&original, &salvage->memory, job->source, sink);
    tl_error error;
    if (tli_failed(&salvage->error)) {
        tl_writer_abort(writer);
    } else if (!tl_writer_commit(writer, &error)) {
        tli_fail_with(&salvage->error, &error);
        if (original.text[0])
            tli_error_append(&salvage->error, "; the original is kept as %s", original.text);
    }
}

static bool copy_trees(salvage_job *job, const tl_sink *sink, tl_write_options options)
{
    tli_salvage *salvage = &job->salvage;
    options.allocator = &salvage->memory.allocator;
    options.limits = &salvage->limits;
    copier copy = {.job = job, .sink = sink, .options = options, .drop_below = UINT32_MAX};
    tli_pass_callbacks callbacks = {.node = copy_node, .external = copy_external, .user = &copy};
    if (tli_node_pass_run(&job->intact, &callbacks) && copy.trees == 0 &&
        (salvage->report.losses > 0 || !job->intact.has_header))
        tli_fail(&salvage->error, TL_ERR_DAMAGED,
                 "the file is damaged beyond salvage: no whole tree is left");
    if (!tli_failed(&salvage->error))
        open_writer_once(&copy);
    TLI_ARRAY_RELEASE(&salvage->memory, &copy.early_externals);
    TLI_ARRAY_RELEASE(&salvage->memory, &copy.layouts);
    salvage->report.nodes = copy.nodes;
    salvage->report.trees = copy.trees;
    commit(job, copy.writer, sink);
    return !tli_failed(&salvage->error);
}

/* ---- The trial ---- */

/* It lies at the end of the store. */
typedef struct trial {
    tli_salvage_store *store;
    uint64_t offset;
} trial;

static bool write_trial(void *store, const void *data, size_t size)
{
    return tli_salvage_store_append(store, data, size);
}

static tl_status read_trial(void *user, void *buffer, size_t capacity, size_t *size)
{
    trial *self = user;
    *size = (size_t)TLI_MIN(capacity, self->store->size - self->offset);
    self->offset += *size;
    return tli_salvage_store_read(self->store, self->offset - *size, buffer, *size) ? TL_OK
                                                                                    : TL_ERR_IO;
}

static void note_trial_loss(void *user, tl_loss loss, const tl_error *cause)
{
    salvage_job *job = user;
    tli_memory *memory = &job->salvage.memory;
    tli_entry *entry = loss == TL_LOSS_LINK
                           ? tli_map_add(memory, &job->trial_losses, cause->target, LOST_TARGET)
                           : tli_map_add(memory, &job->trial_losses, cause->node, DROPPED_NODE);
    if (entry) {
        entry->value = cause->target;
        entry->flags = (uint32_t)cause->status;
    }
}

static bool load_trial(salvage_job *job, trial *file)
{
    tli_salvage *salvage = &job->salvage;
    tl_scratch rest;
    tl_source source = {.size = file->store->size - file->offset, .read = read_trial, .user = file};
    tl_load_options options = {.allocator = &salvage->memory.allocator,
                               .limits = &salvage->limits,
                               .hold_budget = salvage->options.hold_budget,
                               .scratch = tli_salvage_store_rest(file->store, &rest),
                               .lenient = true,
                               .on_loss = note_trial_loss,
                               .verify_only = true};
    tl_loader *loader = tl_loader_open_source(&source, NULL, job, &options);
    while (tl_loader_step(loader, TL_NO_DEADLINE) == TL_MORE)
        continue;
    tl_error error;
    if (!tl_loader_close(loader, &error))
        tli_fail_with(&salvage->error, &error);
    return !tli_failed(&salvage->error);
}

static bool run_trial(salvage_job *job)
{
    trial file = {&job->intact.store, job->intact.store.size};
    tl_sink sink = {.write = write_trial, .user = file.store};
    return copy_trees(job, &sink, (tl_write_options){.unchecked = true}) && load_trial(job, &file);
}

/* ---- The public calls ---- */

static void run(salvage_job *job, const tl_source *source, const tl_sink *output)
{
    tli_salvage *salvage = &job->salvage;
    if (!tli_intact_frames_find(&job->intact, salvage, source) ||
        !tli_whole_trees_find(&job->trees, &job->intact) || !run_trial(job))
        return;
    job->intact.header.header.struct_size = sizeof(tl_header);
    tl_write_options options = {.header = &job->intact.header.header,
                                .compression = salvage->options.compression,
                                .backups = salvage->options.backups};
    if (!copy_trees(job, output, options))
        return;
    salvage->report.nodes_lost = job->trees.node_count - salvage->report.nodes;
    salvage->report.end_found = tli_intact_frames_end(&job->intact) != NULL;
}

bool tl_salvage_source(const tl_source *source, const tl_sink *output,
                       const tl_salvage_options *options, tl_salvage_report *report,
                       tl_error *error)
{
    salvage_job job = {.intact.salvage = &job.salvage, .source = source};
    tli_salvage *salvage = &job.salvage;
    TLI_COPY_SIZED(tl_salvage_options, &salvage->options, options, &salvage->error);
    salvage->limits = tli_limits(salvage->options.limits, &salvage->error);
    tli_memory_init(&salvage->memory, salvage->options.allocator, salvage->limits.memory,
                    &salvage->error);
    if (!tli_failed(&salvage->error))
        run(&job, source, output);
    tli_map_release(&salvage->memory, &job.trial_losses);
    TLI_ARRAY_RELEASE(&salvage->memory, &job.trees.ranges);
    tli_intact_frames_release(&job.intact);
    if (report)
        *report = tli_failed(&salvage->error) ? (tl_salvage_report){0} : salvage->report;
    return tli_error_report(&salvage->error, error);
}

bool tl_salvage(const char *path, const char *output, const tl_salvage_options *options,
                tl_salvage_report *report, tl_error *error)
{
    return tl_salvage_source(&(tl_source){.path = path}, &(tl_sink){.path = output}, options,
                             report, error);
}
