/* The nodes of a batch to the store, and back. */
#include "pending/parts.h"

bool tli_schedule_fail_duplicate(const tli_schedule *schedule, tl_error *error, uint64_t id)
{
    tli_cell cell = tli_ids_find(&schedule->queue.ids, id);
    return tli_fail_duplicate(error, id, cell.tag && (*cell.tag & TLI_FROM_ENGINE));
}

bool tli_see_ids(tli_schedule *schedule, const tli_node_head *first, const tli_node_head *end,
                 uint64_t number)
{
    enum {
        AHEAD = 16
    };
    const tli_batch *batch = schedule->cursor->batch;
    tl_error *error = schedule->memory->error;
    bool has_id = false;
    for (const tli_node_head *head = first; batch->entities && head < end; head++, number++) {
        if (tli_batch_end(batch) - head > AHEAD && head[AHEAD].id)
            tli_ids_prefetch(&schedule->queue.ids, head[AHEAD].id);
        has_id |= head->id != 0;
        if (!head->id || tli_schedule_claim(schedule, head->id, number).tag ||
            (schedule->lenient && !tli_failed(error)))
            continue;
        if (!tli_failed(error)) {
            tli_schedule_fail_duplicate(schedule, error, head->id);
            tli_error_place(error, number, head->id, head->layout->shape.class_name, NULL);
        }
        break;
    }
    return has_id;
}

bool tli_store_records(tli_store *store, const tli_batch *batch, const tli_node_head *first,
                       const tli_node_head *end)
{
    /* Declarations may lie between the nodes, and are left out. */
    for (const tli_node_head *head = first; first < end; first = head) {
        head = batch->has_declarations ? head + 1 : end;
        while (head < end && head->offset == head[-1].offset + head[-1].size)
            head++;
        if (!tli_store_append(store, batch->bytes.items + first->offset, tli_span(first, head)))
            return false;
    }
    return true;
}

bool tli_fetch_held(tli_schedule *schedule, tli_batch *batch, uint64_t position, size_t size,
                    uint64_t ahead)
{
    tli_bytes *bytes = &batch->bytes;
    if (!TLI_RESERVE(schedule->memory, bytes, size + TLI_SLACK) ||
        !tli_store_read(&schedule->store, position, bytes->items + bytes->count, size, ahead))
        return false;
    bytes->count += size;
    return true;
}

bool tli_decode_held(tli_schedule *schedule, tli_batch *batch, size_t start, size_t nodes,
                     const uint8_t *referring)
{
    tli_decoder decoder = {.schema = &schedule->reader->schema,
                           .error = schedule->memory->error,
                           .memory = schedule->memory,
                           .read_only = true,
                           .any_depths = true,
                           .referring = referring};
    if (tli_batch_decode(&decoder, batch, start) && batch->heads.count == nodes)
        return true;
    /* No node is at fault, and their numbers in this batch mean nothing to the caller. */
    tli_error_set_node(decoder.error, 0, 0, "", NULL);
    return tli_scratch_fail_changed(&schedule->store.scratch);
}

bool tli_fetch_held_node(tli_schedule *schedule, uint64_t position, size_t lead, uint64_t end)
{
    enum {
        SHORTEST_RECORD = 5,
        LONGEST_LENGTH = TLI_LONGEST_HEAD
    };
    tli_batch *batch = &schedule->batch;
    tli_bytes *bytes = &batch->bytes;
    bytes->count = 0;
    size_t size = lead + SHORTEST_RECORD;
    if (!tli_fetch_held(schedule, batch, position, size, end - position - size))
        return false;
    size_t more = (bytes->items[lead] & 31) == 27 ? LONGEST_LENGTH - SHORTEST_RECORD : 0;
    if (!tli_fetch_held(schedule, batch, position + size, more, 0))
        return false;
    tli_head length;
    if (tli_head_decode(bytes->items + lead, bytes->items + bytes->count, &length) ||
        length.argument > end - position - (size_t)(length.next - bytes->items))
        return tli_scratch_fail_changed(&schedule->store.scratch);
    size = TLI_MAX((size_t)(length.next - bytes->items) + (size_t)length.argument, bytes->count);
    return tli_fetch_held(schedule, batch, position + bytes->count, size - bytes->count,
                          end - position - size) &&
           tli_decode_held(schedule, batch, lead, 1, NULL);
}

bool tli_describe_wait(tli_schedule *schedule, const tli_hold *hold, uint64_t id, tli_wait *wait)
{
    const tli_batch *batch = &schedule->batch;
    if (!tli_fetch_held_node(schedule, hold->position, hold->is_large ? sizeof(tli_extent) : 0,
                             hold->position + hold->size))
        return false;
    const tl_layout *shape = &batch->heads.items->layout->shape;
    *wait = (tli_wait){shape->class_name, NULL, batch->heads.items->id, hold->number, id, 0, NULL};
    for (size_t i = batch->references.count; i-- > 0;)
        if (batch->references.items[i].id == id &&
            (!wait->field || batch->references.items[i].type >= TL_TYPE_NEED))
            wait->field = shape->fields[batch->references.items[i].field].name;
    return true;
}
