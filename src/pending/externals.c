/* Ids that the engine provides or declines. */
#include "pending/parts.h"
#include "references/faults.h"

enum {
    OFFERS_AT_ONCE = 256
};

static bool take_in(tli_schedule *schedule, const tli_offer *offer)
{
    tl_error *error = schedule->memory->error;
    tli_cell cell = tli_ids_add(&schedule->queue.ids, offer->id);
    if (!cell.tag)
        return false;
    tli_state state = tli_cell_state(cell);
    bool from_engine = *cell.tag & TLI_FROM_ENGINE;
    if (state != TLI_WANTED && state != TLI_GONE && !from_engine)
        /* The lenient mode keeps the file's entity, which came first. */
        return offer->state == TLI_GONE || schedule->lenient ||
               tli_fail_duplicate(error, offer->id, true);
    if (state == TLI_WANTED && offer->state != TLI_EXTERNAL)
        schedule->backlog.credit += tli_cell_details(cell);
    if (offer->state == TLI_EXTERNAL) {
        if (state != TLI_WANTED)
            return true;
        *cell.tag = TLI_EXTERNAL | TLI_FROM_ENGINE;
        schedule->awaited++;
        return tli_pool_push_word(schedule->memory, &schedule->externals, offer->id);
    }
    if (state == TLI_READY)
        return offer->state == TLI_GONE || *cell.value == offer->object ||
               tli_fail(error, TL_ERR_USAGE, "id %" PRIu64 " is provided twice", offer->id);
    schedule->awaited -= state == TLI_EXTERNAL;
    schedule->draining |= schedule->stage > TLI_STREAMING;
    return tli_queue_settle(
        &schedule->queue, cell,
        offer->class_number << TLI_DETAIL_SHIFT | TLI_FROM_ENGINE | offer->state, offer->object);
}

bool tli_take_in_file_externals(tli_schedule *schedule)
{
    tli_schema *schema = &schedule->reader->schema;
    tli_offer offer = {.state = schedule->trust_externals ? TLI_READY : TLI_EXTERNAL};
    size_t end = TLI_MIN(schema->externals.count, schedule->file_externals + OFFERS_AT_ONCE);
    if (schedule->file_externals == end)
        return false;
    while (schedule->file_externals < end) {
        offer.id = schema->externals.items[schedule->file_externals++];
        tli_cell cell = tli_ids_find(&schedule->queue.ids, offer.id);
        bool answered = tli_cell_state(cell) >= TLI_READY && (*cell.tag & TLI_FROM_ENGINE);
        if (!answered && !take_in(schedule, &offer))
            return true;
    }
    if (schedule->owns_reader && end == schema->externals.count)
        schema->externals.count = schedule->file_externals = 0;
    return true;
}

bool tli_take_in_offers(tli_schedule *schedule, size_t end)
{
    end = TLI_MIN(end, schedule->first_offer + OFFERS_AT_ONCE);
    while (schedule->first_offer < end)
        if (!take_in(schedule, &schedule->offers.items[schedule->first_offer++]))
            return false;
    if (end == schedule->offers.count)
        schedule->offers.count = schedule->first_offer = schedule->early_offers = 0;
    return true;
}

void tli_schedule_offer(tli_schedule *schedule, tli_offer offer, bool at_once)
{
    if (offer.id == 0)
        tli_fail(schedule->memory->error, TL_ERR_USAGE, "zero is no id");
    else if (at_once && schedule->stage != TLI_STARTING)
        take_in(schedule, &offer);
    else if (TLI_PUSH(schedule->memory, &schedule->offers, offer) && at_once)
        schedule->early_offers = schedule->offers.count;
}

size_t tli_schedule_awaited(tli_schedule *schedule, uint64_t *ids, size_t capacity)
{
    size_t count = 0;
    for (uint32_t n = schedule->answered; n < schedule->externals.last && count < capacity;) {
        uint64_t id = *TLI_POOL_AT(&schedule->externals, uint64_t, ++n);
        if (tli_cell_state(tli_ids_find(&schedule->queue.ids, id)) == TLI_EXTERNAL)
            ids[count++] = id;
        else if (count == 0)
            schedule->answered++;
    }
    return schedule->awaited;
}
