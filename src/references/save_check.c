#include "references/save_check.h"

#include "references/faults.h"
#include "references/request_queue.h"
#include "references/wait_graph.h"

/* The id table is used with the queue's states, and these values:
 *   TLI_WANTED    its newest mention; the tag's class is that mention's `demand`
 *   TLI_EXTERNAL  nothing
 *   TLI_MADE      nothing: it is open, and waits for its children
 *   TLI_SEEN      its waiter: a load would have to hold it
 *   TLI_READY     nothing */

enum {
    BURST = 32,
    /* A count of entities may be copied from a hostile file, so a large one is believed only once a
     * share of them has come. */
    ALWAYS_BELIEVED = 1 << 14,
    SHARE = 16
};

/* The first reference to an id that has not come yet, for each class demanded of it. */
typedef struct mention {
    const tl_layout *layout; /* Null in a free record. */
    tli_trail trail;         /* Without a class, its owner is the node itself. */
    uint64_t number;
    uint64_t id;
    uint32_t field;
    uint32_t demand; /* The target class, doubled, plus one unless the reference is weak. */
    uint32_t padding;
    uint32_t next;
} mention;

/* A logged ancestor of the current node, if it has needs that are not ready or waits for its
 * children. Waiters are made only when an entity turns out to depend on it. */
typedef struct open_node {
    tli_logged_node node;
    size_t first_need;
    uint32_t waiter;       /* Done when it can be created; zero if it can be at once. */
    uint32_t child_waiter; /* Done when its children can be too. */
} open_node;

struct tli_check {
    tli_ids ids;
    tli_memory *memory;
    const tli_class_relations *classes;
    uint64_t defined;
    uint64_t expected;
    tli_pool mentions;
    tli_wait_graph graph;
    TLI_ARRAY(open_node) open;
    size_t in_graph; /* The open nodes before this one have their waiters. */
    TLI_ARRAY(tli_logged_reference) needs;
};

static mention *mention_at(const tli_check *check, uint32_t n)
{
    return TLI_POOL_AT(&check->mentions, mention, n);
}

static void set_cell(tli_cell cell, tli_state state, uint32_t class_number, uint64_t value)
{
    assert(cell.tag);
    *cell.tag = class_number << TLI_DETAIL_SHIFT | state;
    *cell.value = value;
}

static mention mention_of(const tli_logged_node *node, const tli_logged_reference *reference)
{
    bool strong = reference->type == TL_TYPE_LINK || reference->type == TL_TYPE_NEED;
    return (mention){.layout = node->layout,
                     .trail = node->id ? (tli_trail){.owner = node->id} : node->trail,
                     .number = node->number,
                     .id = reference->id,
                     .field = reference->field,
                     .demand = (uint32_t)reference->target << 1 | strong};
}

static bool place(const tli_check *check, const mention *at)
{
    tli_trail trail = at->trail.owner_class ? at->trail : (tli_trail){0};
    tli_error_place_under(check->memory->error, at->number, trail.owner ? 0 : at->trail.owner,
                          at->layout->class_name, at->layout->fields[at->field].name, trail,
                          tli_owner_class(check->classes, trail));
    return false;
}

static bool check_class(const tli_check *check, const mention *at, uint32_t class_number)
{
    const tli_class_relations *classes = check->classes;
    uint32_t target = at->demand >> 1;
    if (!target || !class_number || class_number == target ||
        classes->is_a(classes->context, class_number, target))
        return true;
    if (classes->is_a(classes->context, class_number | TLI_SHARED_CLASS, target))
        tli_fail_unshared(check->memory->error, at->id);
    else
        tli_fail_wrong_class(check->memory->error, at->id,
                             classes->name(classes->context, class_number),
                             classes->name(classes->context, target));
    return place(check, at);
}

static bool remember(tli_check *check, tli_cell cell, mention added)
{
    added.next = (uint32_t)*cell.value;
    if (added.next && tli_cell_class(cell) == added.demand)
        return true;
    for (uint32_t n = added.next; n; n = mention_at(check, n)->next)
        if (mention_at(check, n)->demand == added.demand)
            return true;
    uint32_t n = tli_pool_take(check->memory, &check->mentions);
    if (!n)
        return false;
    *mention_at(check, n) = added;
    set_cell(cell, TLI_WANTED, added.demand, n);
    return true;
}

static TLI_NOINLINE bool add_unusual_reference(tli_check *check, const tli_logged_node *node,
                                               const tli_logged_reference *reference)
{
    tli_cell cell = tli_ids_add(&check->ids, reference->id);
    if (!cell.tag)
        return false;
    tli_state state = tli_cell_state(cell);
    mention at = mention_of(node, reference);
    if (!(state == TLI_WANTED ? remember(check, cell, at)
                              : check_class(check, &at, tli_cell_class(cell))))
        return false;
    /* An entity that is TLI_MADE is an ancestor, and a need on an ancestor is always met. */
    bool waits = reference->type >= TL_TYPE_NEED && (state == TLI_WANTED || state == TLI_SEEN);
    return !waits || TLI_PUSH(check->memory, &check->needs, *reference);
}

/* Gives every open node its waiter, and returns that of the innermost. */
static bool make_waiters(tli_check *check, uint32_t *innermost)
{
    tli_wait_graph *graph = &check->graph;
    *innermost = check->in_graph ? check->open.items[check->in_graph - 1].waiter : 0;
    for (; check->in_graph < check->open.count; check->in_graph++) {
        open_node *open = &check->open.items[check->in_graph];
        size_t end =
            check->in_graph + 1 < check->open.count ? open[1].first_need : check->needs.count;
        if (open->first_need < end) {
            uint32_t waiter = tli_wait_graph_add(graph, &open->node);
            if (!waiter || !tli_wait_for_waiter(graph, waiter, *innermost))
                return false;
            for (size_t i = end; i-- > open->first_need;)
                if (!tli_wait_for_id(graph, waiter, check->needs.items[i].id,
                                     check->needs.items[i].field))
                    return false;
            *innermost = waiter;
        }
        open->waiter = *innermost;
    }
    return true;
}

static bool waits_for_children(const tli_logged_node *node)
{
    return node->id && node->layout->ready_after_children;
}

/* The innermost open node has needs that are not ready, so a parent may have to wait for it. */
static bool delay_parent(tli_check *check)
{
    if (check->open.count < 2)
        return true;
    open_node *child = &check->open.items[check->open.count - 1];
    open_node *parent = child - 1;
    if (parent->node.depth + 1 != child->node.depth || !waits_for_children(&parent->node))
        return true;
    uint32_t waiter;
    if (!make_waiters(check, &waiter))
        return false;
    if (!parent->child_waiter)
        parent->child_waiter = tli_wait_graph_add(&check->graph, &parent->node);
    return parent->child_waiter && tli_wait_for_waiter(&check->graph, parent->child_waiter, waiter);
}

static void close_nodes(tli_check *check, uint32_t depth)
{
    while (check->open.count && check->open.items[check->open.count - 1].node.depth >= depth) {
        const open_node *open = &check->open.items[--check->open.count];
        check->needs.count = open->first_need;
        check->in_graph = TLI_MIN(check->in_graph, check->open.count);
        if (waits_for_children(&open->node)) {
            /* A child's waiter waits for its parent's, so it stands for both. */
            uint32_t waiter = open->child_waiter ? open->child_waiter : open->waiter;
            set_cell(tli_ids_find(&check->ids, open->node.id), waiter ? TLI_SEEN : TLI_READY,
                     open->node.class_number, waiter);
        }
    }
}

static bool define(tli_check *check, const tli_logged_node *node)
{
    tli_cell cell = tli_ids_add(&check->ids, node->id);
    if (!cell.tag)
        return false;
    if (tli_cell_state(cell) != TLI_WANTED) {
        tli_fail_duplicate(check->memory->error, node->id,
                           !node->layout || tli_cell_state(cell) == TLI_EXTERNAL);
        if (node->layout)
            tli_error_place(check->memory->error, node->number, node->id, node->layout->class_name,
                            NULL);
        return false;
    }
    for (uint32_t n = (uint32_t)*cell.value; n;) {
        mention *at = mention_at(check, n);
        if (!check_class(check, at, node->class_number))
            return false;
        uint32_t next = at->next;
        at->layout = NULL;
        tli_pool_give(&check->mentions, n);
        n = next;
    }
    check->defined++;
    uint32_t waiter = 0;
    if (!node->layout)
        set_cell(cell, TLI_EXTERNAL, 0, 0);
    else if (check->open.count && !make_waiters(check, &waiter))
        return false;
    else
        set_cell(cell,
                 waits_for_children(node) ? TLI_MADE
                 : waiter                 ? TLI_SEEN
                                          : TLI_READY,
                 node->class_number, waiter);
    return true;
}

static bool add_node(tli_check *check, const tli_logged_node *node,
                     const tli_logged_reference *references, size_t first)
{
    if (!node->layout)
        return define(check, node);
    close_nodes(check, node->least_depth);
    size_t first_need = check->needs.count;
    for (size_t i = first; i < node->references_end; i++) {
        tli_cell cell = tli_ids_find(&check->ids, references[i].id);
        bool plain = cell.tag && *cell.tag == tli_ready_tag(references[i].target);
        if (!plain && !add_unusual_reference(check, node, &references[i]))
            return false;
    }
    bool waits = check->needs.count > first_need;
    if ((waits || waits_for_children(node)) &&
        !TLI_PUSH(check->memory, &check->open, (open_node){*node, first_need, 0, 0}))
        return false;
    return (!waits || delay_parent(check)) && (!node->id || define(check, node));
}

tli_check *tli_check_open(tli_memory *memory, const tli_class_relations *classes,
                          uint64_t expected_ids)
{
    tli_check *check = tli_allocate_zeroed(memory, 1, sizeof *check);
    if (!check)
        return NULL;
    check->memory = memory;
    check->classes = classes;
    check->mentions = TLI_POOL(mention);
    tli_wait_graph_init(&check->graph, memory, classes);
    check->expected = expected_ids;
    tli_ids_init(&check->ids, memory);
    return check;
}

/* Prefetches the cells for nodes `first` to `end`. */
static void prefetch_cells(const tli_check *check, const tli_log *log, size_t first, size_t end)
{
    const tli_logged_node *nodes = log->nodes.items;
    size_t from = first ? nodes[first - 1].references_end : 0;
    for (size_t i = from; i < TLI_MIN(nodes[end - 1].references_end, from + 4 * (size_t)BURST); i++)
        tli_ids_prefetch(&check->ids, log->references.items[i].id);
    for (size_t i = first; i < end; i++)
        if (nodes[i].id)
            tli_ids_prefetch(&check->ids, nodes[i].id);
}

/* Their cells have come, and say which mentions they will settle. */
static void prefetch_mentions(const tli_check *check, const tli_log *log, size_t first, size_t end)
{
    for (size_t i = first; i < end; i++) {
        uint64_t id = log->nodes.items[i].id;
        tli_cell cell = id ? tli_ids_find(&check->ids, id) : (tli_cell){NULL, NULL};
        if (cell.tag && tli_cell_state(cell) == TLI_WANTED && *cell.value)
            TLI_PREFETCH(&mention_at(check, (uint32_t)*cell.value)->demand);
    }
}

bool tli_check_add(tli_check *check, const tli_log *log)
{
    size_t count = log->nodes.count;
    size_t first = 0;
    if (check->expected <= ALWAYS_BELIEVED || check->defined >= check->expected / SHARE)
        check->ids.expected = check->expected;
    while (tli_ids_prepare_some(&check->ids))
        continue;
    if (tli_failed(check->memory->error))
        return false;
    if (count)
        prefetch_cells(check, log, 0, TLI_MIN(BURST, count));
    for (size_t i = 0; i < count; i++) {
        if (i % BURST == 0)
            prefetch_mentions(check, log, i, TLI_MIN(i + BURST, count));
        if (i % BURST == 0 && i + BURST < count)
            prefetch_cells(check, log, i + BURST, TLI_MIN(i + 2 * (size_t)BURST, count));
        const tli_logged_node *node = &log->nodes.items[i];
        if (!add_node(check, node, log->references.items, first))
            return false;
        first = node->references_end;
    }
    return true;
}

static uint32_t waiter_of(const void *ids, uint64_t id)
{
    tli_cell cell = tli_ids_find(ids, id);
    return tli_cell_state(cell) == TLI_SEEN ? (uint32_t)*cell.value : 0;
}

bool tli_check_finish(tli_check *check)
{
    close_nodes(check, 0);
    const mention *first = NULL;
    for (uint32_t n = 1; n <= check->mentions.last; n++) {
        const mention *at = mention_at(check, n);
        if (at->layout && (at->demand & 1) &&
            (!first || at->number < first->number ||
             (at->number == first->number && at->field < first->field)))
            first = at;
    }
    if (first) {
        tli_fail_missing(check->memory->error, first->id);
        return place(check, first);
    }
    return tli_wait_graph_check(&check->graph, waiter_of, &check->ids);
}

void tli_check_close(tli_check *check)
{
    if (!check)
        return;
    tli_memory *memory = check->memory;
    while (tli_ids_release_block(&check->ids))
        continue;
    tli_pool_release(memory, &check->mentions);
    tli_wait_graph_release(&check->graph);
    TLI_ARRAY_RELEASE(memory, &check->open);
    TLI_ARRAY_RELEASE(memory, &check->needs);
    tli_release(memory, check, sizeof *check);
}
