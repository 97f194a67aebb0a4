/* The request queue: the state of each id, and who waits for it. A waiter is just a number. */
#ifndef TLI_REQUEST_QUEUE_H
#define TLI_REQUEST_QUEUE_H

#include "base/pool.h"
#include "references/id_table.h"

/* An id's tag is its state, whether the engine supplies it, and a detail. Until it is settled, its
 * value is the first request for it and a further detail. */
typedef enum tli_state {
    TLI_WANTED = 0, /* Only mentioned. The details are the user's. */
    TLI_EXTERNAL,   /* The engine has yet to provide or decline it. */
    TLI_SEEN,       /* Its node has been read. The details are the node's number. */
    TLI_MADE,       /* Created, and waiting for its children. The details are the user's. */
    TLI_READY,      /* Settled. The detail is its class, and the value is its object. */
    TLI_GONE        /* Settled: missing, declined or dropped. */
} tli_state;

enum {
    TLI_STATE_MASK = 7,
    TLI_FROM_ENGINE = 8,
    TLI_LINKED = 16, /* A load that only verifies has a record of a link to it. */
    TLI_DETAIL_SHIFT = 5
};

typedef struct tli_request {
    uint64_t id; /* Zero in a free record. */
    uint32_t waiter;
    uint32_t next;
} tli_request;

typedef struct tli_queue {
    tli_ids ids;
    tli_pool requests;
    /* Lists of requests whose id is settled. Settling only notes the list here; walking many lists
     * side by side later lets their cache misses overlap. */
    TLI_ARRAY(uint32_t) woken;
    size_t first_woken;
} tli_queue;

TLI_INLINE tli_state tli_cell_state(tli_cell cell)
{
    return cell.tag ? (tli_state)(*cell.tag & TLI_STATE_MASK) : TLI_WANTED;
}

TLI_INLINE uint32_t tli_cell_class(tli_cell cell)
{
    assert(cell.tag);
    return *cell.tag >> TLI_DETAIL_SHIFT;
}

TLI_INLINE uint32_t tli_ready_tag(uint32_t class_number)
{
    return class_number << TLI_DETAIL_SHIFT | TLI_READY;
}

/* The 59 bits of details of an id that is not settled. */
TLI_INLINE uint64_t tli_cell_details(tli_cell cell)
{
    return (uint64_t)tli_cell_class(cell) << 32 | *cell.value >> 32;
}

TLI_INLINE void tli_cell_mark(tli_cell cell, tli_state state, uint64_t details)
{
    *cell.tag = (uint32_t)(details >> 32) << TLI_DETAIL_SHIFT | (*cell.tag & TLI_LINKED) | state;
    *cell.value = details << 32 | (uint32_t)*cell.value;
}

/* Gives an unsettled id its final tag and object, and wakes its waiters. */
TLI_INLINE bool tli_queue_settle(tli_queue *queue, tli_cell cell, uint32_t tag, tl_object object)
{
    assert(cell.tag && cell.value);
    uint32_t first = (uint32_t)*cell.value;
    *cell.tag = tag;
    *cell.value = object;
    return !first || TLI_PUSH(queue->ids.memory, &queue->woken, first);
}

TLI_INLINE tli_request *tli_queue_request(const tli_queue *queue, uint32_t n)
{
    return TLI_POOL_AT(&queue->requests, tli_request, n);
}

void tli_queue_init(tli_queue *queue, tli_memory *memory);
/* `waiter` is woken once when `id`, which is not settled, is. A wanted id loses its details. */
bool tli_queue_wait(tli_queue *queue, uint64_t id, uint32_t waiter);
/* Takes up to `capacity` requests whose id is settled, and returns their count. */
size_t tli_queue_take_woken(tli_queue *queue, tli_request *requests, size_t capacity);
/* Frees one block. False once nothing is left. */
bool tli_queue_release_block(tli_queue *queue);

#endif
