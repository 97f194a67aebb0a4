#include "save/instant.h"
#include "treeline/slots.h"

struct tl_autosave {
    tli_memory memory;
    tl_saver *saver; /* Of the save that runs, if one does. */
    tl_error outcome;
};

tl_autosave *tl_autosave_create(const tl_allocator *allocator)
{
    tl_autosave *autosave = tli_handle_allocate(allocator, sizeof *autosave);
    if (autosave)
        tli_memory_init(&autosave->memory, allocator, 0, &autosave->outcome);
    return autosave;
}

bool tl_autosave_wait(tl_autosave *autosave, tl_error *error)
{
    if (autosave && autosave->saver) {
        autosave->saver->is_lent = false;
        (void)tl_saver_commit(autosave->saver, &autosave->outcome);
        autosave->saver = NULL;
    }
    return tli_error_report(autosave ? &autosave->outcome : NULL, error);
}

tl_status tl_autosave_poll(tl_autosave *autosave, tl_error *error)
{
    if (autosave && autosave->saver && tl_saver_poll(autosave->saver) == TL_MORE) {
        (void)tli_error_report(&autosave->outcome, error);
        return TL_MORE;
    }
    (void)tl_autosave_wait(autosave, error);
    return autosave ? autosave->outcome.status : TL_ERR_MEMORY;
}

tl_saver *tl_autosave_saver(tl_autosave *autosave)
{
    return autosave ? autosave->saver : NULL;
}

/* It has yet to read some of the game. */
static bool is_in_steps(const tl_autosave *autosave)
{
    const tl_saver *saver = autosave->saver;
    return saver && saver->instant && !saver->writer->ended && !tli_failed(saver->call.error);
}

void tl_autosave_cancel(tl_autosave *autosave)
{
    if (autosave && is_in_steps(autosave))
        tl_saver_abort(autosave->saver);
    (void)tl_autosave_wait(autosave, NULL);
}

tl_status tl_autosave_start_sink(tl_autosave *autosave, const tl_sink *sink, tl_registry *registry,
                                 void *user, const tl_save_options *options,
                                 void (*add)(tl_saver *saver, void *user))
{
    if (!autosave)
        return TL_ERR_MEMORY;
    if (is_in_steps(autosave) || tl_autosave_poll(autosave, NULL) == TL_MORE)
        return TL_ERR_BUSY;
    autosave->outcome = (tl_error){0};
    if (!add) {
        tli_fail(&autosave->outcome, TL_ERR_USAGE, "an autosave needs a function that adds trees");
        return TL_ERR_USAGE;
    }
    tl_save_options settings;
    if (!TLI_COPY_SIZED(tl_save_options, &settings, options, &autosave->outcome))
        return autosave->outcome.status;
    settings.background = true;
    autosave->saver = tl_saver_open_sink(sink, registry, user, &settings);
    if (!autosave->saver)
        return tli_error_report(NULL, &autosave->outcome), TL_ERR_MEMORY;
    autosave->saver->is_lent = true;
    add(autosave->saver, user);
    return is_in_steps(autosave) ? TL_MORE : tl_autosave_poll(autosave, NULL);
}

tl_status tl_autosave_start(tl_autosave *autosave, const char *path, tl_registry *registry,
                            void *user, const tl_save_options *options,
                            void (*add)(tl_saver *saver, void *user))
{
    tl_sink sink = {.struct_size = sizeof sink, .path = path};
    return tl_autosave_start_sink(autosave, &sink, registry, user, options, add);
}

bool tl_autosave_destroy(tl_autosave *autosave, tl_error *error)
{
    bool saved = tl_autosave_wait(autosave, error);
    if (autosave)
        tli_handle_release(&autosave->memory, autosave, sizeof *autosave);
    return saved;
}
