#include "trial.h"

#include "passes.h"
#include "require.h"
#include "shortest.h"

#include <stdlib.h>

typedef enum Counting {
    UNCOUNTED,
    COUNTED
} Counting;

typedef struct Trial {
    const Case *how;
    const tl_class *loading; /* The description that the counted load uses. */
    tl_registry *saving_classes, *loading_classes;
    Store *samples;
    Store loaded;
    tl_buffer file;
    Outcome outcome;
} Trial;

static bool run(Trial *trial, Counting counting, PassFunction *function, tl_registry *classes,
                Store *store, tl_kept *kept)
{
    Pass pass = {.how = trial->how,
                 .classes = classes,
                 .store = store,
                 .roots = allocated(calloc(store->capacity, sizeof(Sample *))),
                 .kept = kept,
                 .file = &trial->file,
                 .error = &trial->outcome.error};
    for (size_t i = 0; i < store->count; i += trial->how->adding == ADD_GROUPS ? GROUP_SIZE : 1)
        pass.roots[pass.root_count++] = &store->samples[i];
    bool succeeded = counting == COUNTED ? counted_pass(function, &pass) : function(&pass);
    if (counting == COUNTED)
        trial->outcome.counted[trial->outcome.counted_count++] =
            function == save_samples ? "save" : "load";
    free(pass.roots);
    return succeeded;
}

static bool is_restored(Trial *trial, const tl_class *description)
{
    static const tl_field id[] = {TL_ID(Sample, id)};
    const Table tables[] = {{description->fields, description->field_count},
                            trial->how->restored,
                            {id, trial->how->has_id}};
    for (size_t i = 0; i < TL_COUNT(tables); i++) {
        if (!stores_match(trial->samples, &trial->loaded, tables[i])) {
            trial->outcome.error = (tl_error){.message = "what was loaded is not what was saved"};
            return false;
        }
    }
    return true;
}

/* For when the counted load leaves nothing to compare, or only a part. */
static bool loads_in_full(Trial *trial)
{
    const Case *how = trial->how;
    Case plain = *how;
    plain.load = (tl_load_options){0};
    store_destroy(&trial->loaded);
    trial->loaded = store_create(trial->samples->count);
    trial->how = &plain;
    bool succeeded =
        run(trial, UNCOUNTED, load_samples, trial->saving_classes, &trial->loaded, NULL);
    trial->how = how;
    return succeeded && is_restored(trial, &how->description);
}

static void shorten_heads(tl_buffer *file)
{
    tl_buffer copy = {0};
    copy_with_shortest_heads(&(tl_source){.data = file->data, .size = file->size},
                             &(tl_sink){.buffer = &copy});
    tl_buffer_release(file);
    *file = copy;
}

static bool save_and_load(Trial *trial)
{
    if (!run(trial, COUNTED, save_samples, trial->saving_classes, trial->samples, NULL))
        return false;
    if (trial->how->shortest_heads)
        shorten_heads(&trial->file);
    if (!run(trial, COUNTED, load_samples, trial->loading_classes, &trial->loaded, NULL))
        return false;
    return trial->how->load.verify_only ? loads_in_full(trial) : is_restored(trial, trial->loading);
}

/* The save that counts is the one that writes the kept data back. */
static bool keep_and_save_again(Trial *trial)
{
    tl_kept *kept = allocated(tl_kept_create(NULL));
    bool succeeded =
        run(trial, UNCOUNTED, save_samples, trial->saving_classes, trial->samples, NULL) &&
        run(trial, COUNTED, load_samples, trial->loading_classes, &trial->loaded, kept);
    tl_buffer_release(&trial->file);
    succeeded = succeeded &&
                run(trial, COUNTED, save_samples, trial->loading_classes, &trial->loaded, kept);
    tl_kept_destroy(kept);
    return succeeded && loads_in_full(trial);
}

Outcome try_case(const Case *how, Store *samples)
{
    Trial trial = {.how = how,
                   .loading = how->changed ? how->changed : &how->description,
                   .samples = samples,
                   .loaded = store_create(samples->count)};
    trial.saving_classes = classes_for(how, &how->description);
    trial.loading_classes = classes_for(how, trial.loading);
    bool keeps =
        how->load.unknown_classes == TL_UNKNOWN_KEEP || how->load.unknown_fields == TL_UNKNOWN_KEEP;
    trial.outcome.succeeded = keeps ? keep_and_save_again(&trial) : save_and_load(&trial);
    trial.outcome.file_size = trial.file.size;
    tl_buffer_release(&trial.file);
    store_destroy(&trial.loaded);
    tl_registry_destroy(trial.saving_classes);
    tl_registry_destroy(trial.loading_classes);
    return trial.outcome;
}
