#include "references/request_queue.h"

void tli_queue_init(tli_queue *queue, tli_memory *memory)
{
    queue->requests = TLI_POOL(tli_request);
    tli_ids_init(&queue->ids, memory);
}

bool tli_queue_wait(tli_queue *queue, uint64_t id, uint32_t waiter)
{
    tli_cell cell = tli_ids_add(&queue->ids, id);
    uint32_t n = cell.tag ? tli_pool_take(queue->ids.memory, &queue->requests) : 0;
    if (!n)
        return false;
    *tli_queue_request(queue, n) = (tli_request){id, waiter, (uint32_t)*cell.value};
    if (tli_cell_state(cell) == TLI_WANTED)
        tli_cell_mark(cell, TLI_WANTED, 0);
    *cell.value = (*cell.value & ~(uint64_t)UINT32_MAX) | n;
    return true;
}

size_t tli_queue_take_woken(tli_queue *queue, tli_request *requests, size_t capacity)
{
    size_t count = 0;
    while (count < capacity && queue->first_woken < queue->woken.count) {
        /* One request from each of the first lists. Those that go on close up towards the rest. */
        uint32_t *lists = queue->woken.items + queue->first_woken;
        size_t taken = TLI_MIN(capacity - count, queue->woken.count - queue->first_woken);
        for (size_t i = 0; i < taken; i++)
            requests[count + i] = *tli_queue_request(queue, lists[i]);
        size_t ended = taken;
        for (size_t i = taken; i-- > 0;) {
            tli_queue_request(queue, lists[i])->id = 0;
            tli_pool_give(&queue->requests, lists[i]);
            if (requests[count + i].next)
                lists[--ended] = requests[count + i].next;
        }
        queue->first_woken += ended;
        count += taken;
    }
    if (queue->first_woken == queue->woken.count)
        queue->first_woken = queue->woken.count = 0;
    return count;
}

bool tli_queue_release_block(tli_queue *queue)
{
    tli_memory *memory = queue->ids.memory;
    TLI_ARRAY_RELEASE(memory, &queue->woken);
    return tli_pool_release_page(memory, &queue->requests) || tli_ids_release_block(&queue->ids);
}
