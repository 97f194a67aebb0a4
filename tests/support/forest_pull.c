/* The forest through tl_pending. An object is its node's position, so that the first is zero. */
#include "support/forest_rig.h"

typedef struct puller {
    forest_rig rig;
    const forest_model *model;
    tl_pending *pending;
    bool *made;
} puller;

#define EXPECT(pull, ...) FOREST_REQUIRE((pull)->model->trees, __VA_ARGS__)

static void check_place(const puller *pull, const tl_node *given, uint32_t n)
{
    const forest *trees = pull->model->trees;
    const forest_node *node = &trees->nodes[n];
    EXPECT(pull, !pull->made[n], "node %u was given twice", n + 1);
    EXPECT(pull, given->depth == node->depth && given->id == forest_id(trees, node->key),
           "node %u has another depth or id", n + 1);
    EXPECT(pull, tl_pending_index(pull->pending) == node->index, "node %u has another index",
           n + 1);

    tl_object parent = NONE;
    if (!tl_pending_parent(pull->pending, &parent))
        parent = NONE;
    EXPECT(pull, parent == node->parent && (parent == NONE || pull->made[parent]),
           "node %u has the wrong parent", n + 1);

    EXPECT(pull, tl_value_uint(tl_node_field(given, 0)) == n, "node %u has other fields", n + 1);
    if (node->kind == CLASS_WIDE)
        EXPECT(pull,
               forest_padding_matches(trees, n, tl_value_bytes(tl_node_find(given, "padding"))),
               "the padding of node %u changed", n + 1);
}

static void check_need(const puller *pull, uint32_t n, role r)
{
    const forest_model *model = pull->model;
    uint32_t key = model->trees->nodes[n].to[r];
    uint32_t owner = model->owners[key];
    tl_object object;
    if (!tl_pending_find(pull->pending, forest_id(model->trees, key), &object)) {
        EXPECT(pull, roles[r].weak && owner == NONE && !forest_model_provides(model, key),
               "node %u came before its need #%u", n + 1, key + 1);
        return;
    }
    EXPECT(pull, owner == NONE ? object == key : object == owner && pull->made[owner],
           "need #%u of node %u is the wrong object", key + 1, n + 1);
}

static void take(puller *pull, const tl_node *given)
{
    const forest *trees = pull->model->trees;
    EXPECT(pull, given->number >= 1 && given->number <= trees->count, "a node has a bad number");
    uint32_t n = (uint32_t)given->number - 1;
    forest_rig_note(&pull->rig, 'n', n, 0);
    check_place(pull, given, n);
    for (role r = 0; r < ROLE_COUNT; r++) {
        uint32_t key = trees->nodes[n].to[r];
        if (key == NONE || !roles[r].waits)
            continue;
        if (!roles[r].field && tl_pending_hold(pull->pending, forest_id(trees, key)))
            return;
        if (tl_pending_status(pull->pending) < TL_OK)
            return;
        check_need(pull, n, r);
    }
    pull->made[n] = true;
    tl_pending_made(pull->pending, n);
}

static void answer(const puller *pull, uint32_t key)
{
    uint64_t id = forest_id(pull->model->trees, key);
    if (forest_model_provides(pull->model, key))
        tl_pending_provide(pull->pending, id, key);
    else
        tl_pending_decline(pull->pending, id);
}

static void pull_all(puller *pull)
{
    for (;;) {
        const tl_node *node;
        while (tl_pending_next(pull->pending, &node))
            take(pull, node);
        tl_status status = tl_pending_status(pull->pending);
        if (status == TL_WAITING) {
            uint64_t awaited[FOREST_EXTERNALS];
            size_t count = tl_pending_awaited(pull->pending, awaited, TL_COUNT(awaited));
            answer(pull, forest_rig_next_external(&pull->rig, awaited, count));
        } else if (status != TL_AGAIN) {
            EXPECT(pull, status != TL_MORE, "tl_pending_next gave nothing, with TL_MORE");
            return;
        }
        job_runner_poll(pull->rig.runner);
    }
}

static void note_release(void *user, uint64_t id, uint64_t size)
{
    forest_rig_note(user, 'r', id, size);
}

load_result forest_pull(const forest_model *model, tl_buffer file, conditions under)
{
    const forest *trees = model->trees;
    puller pull = {.model = model, .made = must_allocate(trees->count, sizeof(bool))};
    forest_rig *rig = &pull.rig;
    forest_rig_open(rig, trees, file, under);
    tl_reader *reader = tl_reader_open_source(
        &rig->script.source, &(tl_read_options){.allocator = &rig->counter.allocator,
                                                .jobs = job_runner_jobs(rig->runner)});
    pull.pending = tl_pending_open(reader, &(tl_pending_options){.hold_budget = under.hold_budget,
                                                                 .scratch = rig->scratch,
                                                                 .on_release = note_release,
                                                                 .user = rig});
    for (uint32_t i = 0; i < FOREST_EXTERNALS; i++) {
        rig->answered[i] = trees->externals[i].answer == EXTERNAL_EARLY;
        if (rig->answered[i])
            answer(&pull, trees->count + i);
    }
    pull_all(&pull);

    rig->result.stats = *tl_pending_stats(pull.pending);
    bool complete = tl_pending_close(pull.pending, &rig->result.error);
    tl_reader_close(reader, NULL);
    forest_model_judge(model, &rig->result.error, "tl_pending");
    for (uint32_t n = 0; complete && n < trees->count; n++)
        EXPECT(&pull, pull.made[n], "node %u never came", n + 1);
    free(pull.made);
    return forest_rig_close(rig);
}
