/* What the calls of a `visit` function share: finding a value, and ending it. */
#ifndef TLI_VISIT_VALUES_H
#define TLI_VISIT_VALUES_H

#include "load/get.h"
#include "save/put.h"

TLI_INLINE bool tli_may_visit(tl_call *call)
{
    return (TLI_LIKELY(call->callback >= TLI_IN_VISIT) ||
            tli_call_misplaced(call, "every tl_visit call", "`visit` or `migrate`")) &&
           TLI_LIKELY(tli_call_ok(call));
}

/* ---- Saving ---- */

/* Something has failed in the value called `name`. Inside a container, the writer knows the field.
 */
bool tli_fail_to_save(tl_saver *saver, const char *name);

/* Ends a value that was entered, and has been written up to `end` unless that is null. */
TLI_INLINE bool tli_saved(tl_saver *saver, const char *name, const uint8_t *end)
{
    if (TLI_UNLIKELY(!end || tli_failed(&saver->writer->error)))
        return tli_fail_to_save(saver, name);
    tli_out_leave(&saver->writer->out, end);
    return true;
}

/* ---- Loading ---- */

tli_item tli_search_container(tl_loader *loader, const char *name, const char *was, bool peek);

TLI_INLINE tli_item tli_search(tl_loader *loader, const char *name, const char *was,
                               tli_taking taking)
{
    was = loader->call.was ? loader->call.was : was;
    return loader->browser.level ? tli_search_container(loader, name, was, taking == TLI_PEEK)
                                 : tli_find_field_item(loader, name, was, taking);
}

/* The value called `name`, which may be absent. */
TLI_INLINE tli_item tli_take(tl_loader *loader, const char *name, const char *was)
{
    tli_item item = loader->browser.level
                        ? (tli_item){tli_browse_next(&loader->browser, name), TL_TYPE_ABSENT}
                        : tli_ask_again(&loader->asker, name);
    if (TLI_UNLIKELY(!item.at))
        item = tli_search(loader, name, was, TLI_TAKE);
    loader->call.was = NULL;
    return item;
}

/* A value that was taken has been read up to `end`. */
TLI_INLINE bool tli_pass(tl_loader *loader, const uint8_t *end)
{
    *(loader->browser.level ? &loader->browser.level->at : &loader->asker.at) = end;
    return true;
}

/* Whether there is a value to read. A field that is absent is passed. */
TLI_INLINE bool tli_is_there(tl_loader *loader, tli_item item)
{
    return item.at && !(TLI_UNLIKELY(*item.at == TLI_UNDEFINED) && item.declared &&
                        tli_pass(loader, item.at + 1));
}

/* The same as tli_pass, unless something has failed. */
TLI_INLINE bool tli_loaded(tl_loader *loader, const uint8_t *end)
{
    return TLI_LIKELY(end && tli_call_ok(&loader->call)) ? tli_pass(loader, end)
                                                         : tli_blame_current_field(loader);
}

TLI_INLINE bool tli_may_save(tl_call *call, const char *function)
{
    return (call->saver || tli_call_misplaced(call, function, "`visit` when saving")) &&
           tli_may_visit(call);
}

#endif
