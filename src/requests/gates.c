#include "requests/gates.h"

#include "requests/faults.h"

enum {
    NO_FIELD = INT32_MAX
};
typedef enum progress {
    UNVISITED,
    ON_PATH,
    OPENS
} progress;

typedef struct gate {
    const tl_layout *layout;
    uint64_t id;
    uint64_t number;
    uint32_t edge;   /* The first; during the search, the one being followed. */
    uint32_t before; /* During the search, the gate that led here. */
    progress progress;
} gate;

typedef struct edge {
    uint64_t target; /* An id, or with NO_FIELD a gate. */
    uint32_t field;
    uint32_t next;
} edge;

static gate *gate_at(const tli_gates *gates, uint32_t n)
{
    return TLI_POOL_AT(&gates->gates, gate, n);
}

static edge *edge_at(const tli_gates *gates, uint32_t n)
{
    return TLI_POOL_AT(&gates->edges, edge, n);
}

void tli_gates_init(tli_gates *gates, tli_memory *memory)
{
    *gates = (tli_gates){memory, TLI_POOL(gate), TLI_POOL(edge)};
}

uint32_t tli_gates_add(tli_gates *gates, const tl_layout *layout, uint64_t id, uint64_t number)
{
    uint32_t n = tli_pool_take(gates->memory, &gates->gates);
    if (n)
        *gate_at(gates, n) = (gate){.layout = layout, .id = id, .number = number};
    return n;
}

bool tli_gate_wait_for_id(tli_gates *gates, uint32_t gate, uint64_t id, uint32_t field)
{
    uint32_t n = tli_pool_take(gates->memory, &gates->edges);
    if (!n)
        return false;
    *edge_at(gates, n) = (edge){id, field, gate_at(gates, gate)->edge};
    gate_at(gates, gate)->edge = n;
    return true;
}

bool tli_gate_wait_for_gate(tli_gates *gates, uint32_t gate, uint32_t other)
{
    return !other || tli_gate_wait_for_id(gates, gate, other, NO_FIELD);
}

/* The path runs from `first` to `last`, whose edge leads back to `first`. */
static bool report_circle(const tli_gates *gates, uint32_t first, uint32_t last)
{
    uint64_t length = 0;
    tli_wait waits[TLI_CHAIN_SHOWN] = {{0}};
    for (uint32_t n = last;; n = gate_at(gates, n)->before) {
        const gate *at = gate_at(gates, n);
        const edge *need = edge_at(gates, at->edge);
        if (need->field != NO_FIELD) {
            memmove(waits + 1, waits, sizeof waits - sizeof *waits);
            waits[0] = (tli_wait){at->layout->class_name, at->layout->fields[need->field].name,
                                  at->id, at->number, need->target};
            length++;
        }
        if (n == first)
            return tli_fail_circle(gates->memory->error, waits, length);
    }
}

bool tli_gates_check(tli_gates *gates, uint32_t (*gate_of)(const void *context, uint64_t id),
                     const void *context)
{
    /* Depth first, with the path threaded through the gates. */
    for (uint32_t start = 1; start <= gates->gates.last; start++) {
        for (uint32_t n = start; n;) {
            gate *at = gate_at(gates, n);
            if (!at->edge) {
                uint32_t before = at->progress == OPENS ? 0 : at->before;
                at->progress = OPENS;
                n = before;
                continue;
            }
            at->progress = ON_PATH;
            const edge *way = edge_at(gates, at->edge);
            uint32_t next =
                way->field == NO_FIELD ? (uint32_t)way->target : gate_of(context, way->target);
            if (!next || gate_at(gates, next)->progress == OPENS) {
                at->edge = way->next;
            } else if (gate_at(gates, next)->progress == ON_PATH) {
                return report_circle(gates, next, n);
            } else {
                gate_at(gates, next)->before = n;
                n = next;
            }
        }
    }
    return true;
}

void tli_gates_release(tli_gates *gates)
{
    tli_pool_release(gates->memory, &gates->gates);
    tli_pool_release(gates->memory, &gates->edges);
}
