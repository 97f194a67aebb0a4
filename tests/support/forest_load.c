/* The forest through the loader: an engine whose callbacks check the rules as they are called. */
#include "support/forest_rig.h"

#include <string.h>

typedef struct thing {
    uint32_t serial;
    struct thing *to[ROLE_COUNT];

    size_t birth; /* From 1 in the order of creation; zero until then. */
    bool attached, finished, discarded, reported;
    uint32_t last_child; /* The position of the last one attached, plus one. */
    unsigned lost_links;
} thing;

typedef struct engine {
    forest_rig rig;
    const forest_model *model;
    const forest *trees;
    load_choices choices;
    thing *things; /* One for each key: the nodes, then the externals. */
    size_t births;
    uint32_t last_root;
    const thing *last_finished;
    const thing *last_discarded;
    uint64_t losses;
    bool failing;
} engine;

#define EXPECT(game, ...) FOREST_REQUIRE((game)->trees, __VA_ARGS__)

static uint32_t position(const engine *game, const thing *it)
{
    return (uint32_t)(it - game->things);
}

/* Counts a class callback and adds it to the trace. False if it is the one chosen to fail. */
static bool enter(engine *game, tl_call *call, char event, uint32_t n)
{
    EXPECT(game, !game->failing && !game->last_discarded, "callback '%c' ran after the failure",
           event);
    forest_rig_note(&game->rig, event, n, 0);
    if (++game->rig.result.callbacks != game->choices.fail_at)
        return true;
    tl_call_fail(call, "chosen to fail");
    game->failing = true;
    return false;
}

/* What a reference has to hold, going by what has been made so far. */
static thing *target_of(const engine *game, uint32_t n, role r)
{
    uint32_t key = game->trees->nodes[n].to[r];
    if (key == NONE || !forest_model_suits(game->model, r, key))
        return NULL;
    if (forest_model_provides(game->model, key))
        return &game->things[key];
    uint32_t owner = game->model->owners[key];
    return owner != NONE && game->things[owner].birth ? &game->things[owner] : NULL;
}

static void check_ready(const engine *game, uint32_t n, uint32_t target)
{
    const forest_node *nodes = game->trees->nodes;
    if (target == NONE || !game->things[target].birth || nodes[target].kind != CLASS_GATE ||
        forest_is_ancestor(game->trees, target, n))
        return;
    for (uint32_t child = target + 1; child < nodes[target].end; child = nodes[child].end)
        EXPECT(game,
               game->things[child].attached ||
                   (game->choices.lenient && !game->things[child].birth &&
                    game->model->fates[child] != FATE_MADE),
               "node %u was made before node %u had its children", n + 1, target + 1);
}

/* Once a node's fields are read, its needs are filled with entities that are ready. */
static void check_needs(const engine *game, uint32_t n)
{
    EXPECT(game, game->things[n].serial == n, "node %u has other fields", n + 1);
    for (role r = 0; r < ROLE_COUNT; r++) {
        if (!roles[r].waits)
            continue;
        const thing *target = game->things[n].to[r];
        EXPECT(game, target == target_of(game, n, r), "need %d of node %u is wrong", r, n + 1);
        EXPECT(game, target || roles[r].weak || game->trees->nodes[n].to[r] == NONE,
               "need %d of node %u is null", r, n + 1);
        EXPECT(game, !target || target->birth < game->things[n].birth,
               "node %u was made before its need %d", n + 1, r);
    }
}

/* ---- The classes ---- */

static void check_ancestors(const engine *game, tl_call *call, uint32_t n)
{
    const forest_node *nodes = game->trees->nodes;
    uint32_t parent = nodes[n].parent;
    tl_object object = 0;
    bool found = tl_call_parent(call, NULL, &object);
    EXPECT(game, parent == NONE ? !found : found && tl_pointer(object) == &game->things[parent],
           "node %u has the wrong parent", n + 1);
    EXPECT(game, !found || game->things[parent].birth, "node %u came before its parent", n + 1);
    if (found)
        check_needs(game, parent);

    uint32_t gate = parent;
    while (gate != NONE && nodes[gate].kind != CLASS_GATE)
        gate = nodes[gate].parent;
    found = tl_call_ancestor(call, "Gate", &object);
    EXPECT(game, gate == NONE ? !found : found && tl_pointer(object) == &game->things[gate],
           "node %u has the wrong Gate above it", n + 1);
}

static tl_object create(tl_call *call, void *user)
{
    engine *game = user;
    const forest *trees = game->trees;
    uint64_t number = tl_call_node(call)->number;
    EXPECT(game, number >= 1 && number <= trees->count, "a node has a bad number");
    uint32_t n = (uint32_t)number - 1;
    const forest_node *node = &trees->nodes[n];
    thing *it = &game->things[n];
    if (!enter(game, call, 'c', n))
        return 0;
    EXPECT(game, !it->birth, "node %u was made twice", n + 1);
    EXPECT(game, !game->last_finished, "node %u was made after finishing began", n + 1);
    EXPECT(game, tl_call_id(call) == forest_id(trees, node->key), "node %u has another id", n + 1);
    check_ancestors(game, call, n);

    for (role r = ROLE_AWAIT; r <= ROLE_SECOND_AWAIT; r++) {
        tl_object target;
        if (node->to[r] != NONE &&
            tl_call_await(call, forest_id(trees, node->to[r]), NULL, &target))
            it->to[r] = tl_pointer(target);
    }
    if (!tl_call_ok(call))
        return 0;

    for (role r = 0; r < ROLE_COUNT; r++)
        if (roles[r].waits && node->to[r] != NONE)
            check_ready(game, n, game->model->owners[node->to[r]]);
    tl_call_set_phase(call, node->phase);
    it->birth = ++game->births;
    return tl_object_of(it);
}

static void visit_wide(tl_call *call, void *user, tl_object object)
{
    engine *game = user;
    uint32_t n = position(game, tl_pointer(object));
    tl_bytes padding = {0};
    if (tl_call_ok(call) && enter(game, call, 'v', n) && tl_visit_bytes(call, "padding", &padding))
        EXPECT(game, forest_padding_matches(game->trees, n, padding),
               "the padding of node %u changed", n + 1);
}

static void on_link(tl_call *call, void *data, tl_object owner, uint64_t cookie, tl_object target)
{
    (void)data;
    engine *game = tl_call_user(call);
    thing *it = tl_pointer(owner);
    EXPECT(game, cookie == ROLE_CALLED_LINK && !it->to[cookie], "a link was filled twice");
    if (enter(game, call, 'l', position(game, it)))
        it->to[cookie] = tl_pointer(target);
}

static void adopt(engine *game, tl_call *call, thing *child, uint32_t *last)
{
    uint32_t n = position(game, child);
    if (!enter(game, call, 'a', n))
        return;
    EXPECT(game, child->birth && n >= *last, "node %u was attached out of order", n + 1);
    check_needs(game, n);
    child->attached = true;
    *last = n + 1;
}

static void attach(tl_call *call, void *user, tl_object parent, tl_object child, const char *slot)
{
    engine *game = user;
    thing *above = tl_pointer(parent);
    uint32_t n = position(game, tl_pointer(child));
    const char *saved_slot = forest_slot(game->trees, n);
    EXPECT(game, game->trees->nodes[n].parent == position(game, above),
           "node %u was attached to a stranger", n + 1);
    EXPECT(game, slot && saved_slot ? strcmp(slot, saved_slot) == 0 : slot == saved_slot,
           "node %u has another slot", n + 1);
    adopt(game, call, tl_pointer(child), &above->last_child);
}

static void attach_root(tl_call *call, void *user, tl_object root)
{
    engine *game = user;
    EXPECT(game, game->trees->nodes[position(game, tl_pointer(root))].parent == NONE,
           "a child was attached as a root");
    adopt(game, call, tl_pointer(root), &game->last_root);
}

static void check_all_filled(const engine *game)
{
    for (uint32_t n = 0; n < game->trees->count; n++) {
        const thing *it = &game->things[n];
        EXPECT(game, !it->birth || it->attached, "node %u is not attached by finishing", n + 1);
        for (role r = 0; it->birth && r < ROLE_COUNT; r++)
            EXPECT(game, it->to[r] == target_of(game, n, r),
                   "reference %d of node %u is wrong when finishing starts", r, n + 1);
    }
}

static void finish(tl_call *call, void *user, tl_object object)
{
    engine *game = user;
    thing *it = tl_pointer(object);
    uint32_t n = position(game, it);
    if (!enter(game, call, 'f', n))
        return;
    if (game->last_finished) {
        int32_t phase = game->trees->nodes[n].phase;
        int32_t last_phase = game->trees->nodes[position(game, game->last_finished)].phase;
        EXPECT(game, last_phase < phase || (last_phase == phase && game->last_finished < it),
               "node %u was finished out of order", n + 1);
    } else {
        check_all_filled(game);
    }
    it->finished = true;
    game->last_finished = it;
}

static void discard(tl_call *call, void *user, tl_object object)
{
    (void)call;
    engine *game = user;
    thing *it = tl_pointer(object);
    uint32_t n = position(game, it);
    forest_rig_note(&game->rig, 'd', n, 0);
    EXPECT(game, it->birth && !it->attached && !it->discarded, "node %u must not be discarded",
           n + 1);
    EXPECT(game, !game->last_discarded || it->birth < game->last_discarded->birth,
           "node %u was discarded out of order", n + 1);
    for (role r = 0; r < ROLE_COUNT; r++)
        EXPECT(game, !it->to[r] || it->to[r] == target_of(game, n, r),
               "reference %d of discarded node %u is neither null nor its target", r, n + 1);
    it->discarded = true;
    game->last_discarded = it;
    game->rig.result.discards++;
}

static void on_loss(void *user, tl_loss loss, const tl_error *cause)
{
    engine *game = user;
    forest_rig_note(&game->rig, loss == TL_LOSS_LINK ? 'x' : 'X', cause->node, cause->target);
    game->losses++;
    EXPECT(game, cause->node >= 1 && cause->node <= game->trees->count, "a loss has no node: %s",
           cause->message);
    thing *it = &game->things[cause->node - 1];
    if (loss == TL_LOSS_LINK) {
        it->lost_links++;
        return;
    }
    EXPECT(game, !it->reported, "a loss was reported twice: %s", cause->message);
    it->reported = true;
}

static tl_field role_field(role r)
{
    return (tl_field){
        .member = roles[r].field,
        .kind = roles[r].waits ? TL_KIND_NEED : TL_KIND_LINK,
        .offset = offsetof(thing, to) + r * sizeof(thing *),
        .size = sizeof(thing *),
        .count = r == ROLE_LISTED_NEED ? 2 : 0,
        .target = roles[r].wants_gate ? "Gate" : "Node",
        .weak = roles[r].weak,
        .on_link = r == ROLE_CALLED_LINK ? on_link : NULL,
        .cookie = r == ROLE_CALLED_LINK ? r : 0,
    };
}

static tl_registry *describe_classes(void)
{
    tl_field node_fields[1 + ROLE_AWAIT] = {TL_FIELD(thing, serial)};
    for (role r = 0; r < ROLE_AWAIT; r++)
        node_fields[1 + r] = role_field(r);
    const tl_field wide_fields[] = {role_field(ROLE_LISTED_NEED), role_field(ROLE_CALLED_LINK)};

    tl_registry *classes = tl_registry_create(NULL);
    tl_registry_add(classes, &(tl_class){.name = "Node",
                                         .fields = node_fields,
                                         .field_count = TL_COUNT(node_fields),
                                         .create = create,
                                         .attach = attach,
                                         .finish = finish,
                                         .discard = discard});
    tl_registry_add(classes,
                    &(tl_class){.name = "Gate", .base = "Node", .ready_after_children = true});
    tl_registry_add(classes, &(tl_class){.name = "Wide",
                                         .base = "Node",
                                         .fields = wide_fields,
                                         .field_count = TL_COUNT(wide_fields),
                                         .visit = visit_wide});
    return classes;
}

/* ---- The outcome ---- */

static unsigned count_lost_links(const engine *game, uint32_t n)
{
    unsigned lost = 0;
    for (role r = 0; r < ROLE_COUNT; r++)
        lost += !roles[r].waits && !roles[r].weak && game->trees->nodes[n].to[r] != NONE &&
                !game->things[n].to[r];
    return lost;
}

static void check_complete(const engine *game)
{
    for (uint32_t n = 0; n < game->trees->count; n++) {
        const thing *it = &game->things[n];
        uint32_t parent = game->trees->nodes[n].parent;
        EXPECT(game, game->model->fates[n] != (it->birth ? FATE_DROPPED : FATE_MADE),
               "node %u should have been %s", n + 1, it->birth ? "dropped" : "made");
        EXPECT(game, !it->birth || (it->finished && !it->discarded), "node %u was not finished",
               n + 1);
        if (it->birth)
            EXPECT(game, !it->reported && it->lost_links == count_lost_links(game, n),
                   "the losses reported for node %u are wrong", n + 1);
        else if (parent == NONE || game->things[parent].birth)
            EXPECT(game, it->reported, "node %u was dropped in silence", n + 1);
    }
    EXPECT(game, game->rig.result.stats.losses == game->losses, "the statistics miscount losses");
}

static void check_outcome(const engine *game, bool cancelled)
{
    const tl_error *error = &game->rig.result.error;
    if (game->failing)
        EXPECT(game, error->status == TL_ERR_CALLBACK && strstr(error->message, "chosen to fail"),
               "a callback failed, and the error is: %s", error->message);
    else if (game->choices.lenient && !(cancelled && error->status == TL_ERR_CANCELLED))
        EXPECT(game, error->status == TL_OK, "the lenient mode failed: %s", error->message);
    else if (!(cancelled && error->status == TL_ERR_CANCELLED))
        forest_model_judge(game->model, error, "the loader");

    if (error->status == TL_OK) {
        EXPECT(game, !cancelled, "a cancel was ignored");
        check_complete(game);
    }
    for (uint32_t n = 0; n < game->trees->count; n++) {
        const thing *it = &game->things[n];
        EXPECT(game, !it->birth || it->attached || it->discarded, "node %u leaked", n + 1);
    }
}

/* ---- Driving the loader ---- */

static void answer(const engine *game, tl_loader *loader, uint32_t key)
{
    uint64_t id = forest_id(game->trees, key);
    if (forest_model_provides(game->model, key))
        tl_loader_provide(loader, id, "Node", tl_object_of(&game->things[key]));
    else
        tl_loader_decline(loader, id);
}

static void answer_all(engine *game, tl_loader *loader, external_answer when)
{
    for (uint32_t i = 0; i < FOREST_EXTERNALS && game->model->view == VIEW_LOADER; i++) {
        if (game->trees->externals[i].answer == when) {
            game->rig.answered[i] = true;
            answer(game, loader, game->trees->count + i);
        }
    }
}

static void answer_one(engine *game, tl_loader *loader)
{
    uint64_t awaited[FOREST_EXTERNALS];
    size_t count = tl_loader_awaited(loader, awaited, TL_COUNT(awaited));
    EXPECT(game, game->model->view == VIEW_LOADER, "the verifier waits for an external id");
    answer(game, loader, forest_rig_next_external(&game->rig, awaited, count));
}

/* Steps to the end, and returns whether it cancelled on the way. */
static bool drive(engine *game, tl_loader *loader, conditions under)
{
    load_result *result = &game->rig.result;
    bool cancelled = false;
    double progress = 0;
    answer_all(game, loader, EXTERNAL_EARLY);
    for (uint32_t budget = 0;; budget = under.timed ? under.step : TL_NO_DEADLINE) {
        tl_status status = tl_loader_step(loader, budget);
        double now = tl_loader_progress(loader);
        EXPECT(game, now >= progress && now <= 1 && (now == 1) == (status == TL_OK),
               "progress went from %g to %g with \"%s\"", progress, now, tl_status_name(status));
        progress = now;
        if (status <= TL_OK)
            return cancelled;

        if (++result->steps == game->choices.cancel_after) {
            tl_loader_cancel(loader);
            cancelled = true;
        } else if (result->steps == 1) {
            answer_all(game, loader, EXTERNAL_LATE);
        } else if (status == TL_WAITING) {
            answer_one(game, loader);
        }
        job_runner_poll(game->rig.runner);
    }
}

static load_result run(const forest_model *model, tl_registry *classes, tl_buffer file,
                       load_choices choices, conditions under)
{
    engine game = {.model = model, .trees = model->trees, .choices = choices};
    game.things = must_allocate(forest_key_count(game.trees), sizeof(thing));
    forest_rig *rig = &game.rig;
    forest_rig_open(rig, game.trees, file, under);
    tl_loader *loader = tl_loader_open_source(&rig->script.source, classes, &game,
                                              &(tl_load_options){
                                                  .allocator = &rig->counter.allocator,
                                                  .jobs = job_runner_jobs(rig->runner),
                                                  .hold_budget = under.hold_budget,
                                                  .scratch = rig->scratch,
                                                  .attach_root = attach_root,
                                                  .verify_only = !classes,
                                                  .lenient = choices.lenient,
                                                  .on_loss = on_loss,
                                                  .delay_links = choices.delay_links,
                                              });
    bool cancelled = drive(&game, loader, under);
    rig->result.stats = *tl_loader_stats(loader);
    uint64_t trace = rig->result.trace;
    tl_loader_close(loader, &rig->result.error);
    EXPECT(&game, rig->result.trace == trace, "callbacks ran after the last step");
    if (classes)
        check_outcome(&game, cancelled);
    else
        forest_model_judge(model, &rig->result.error, "the verifier");
    free(game.things);
    return forest_rig_close(rig);
}

load_result forest_load(const forest_model *model, tl_buffer file, load_choices choices,
                        conditions under)
{
    tl_registry *classes = describe_classes();
    load_result result = run(model, classes, file, choices, under);
    tl_registry_destroy(classes);
    return result;
}

load_result forest_verify(const forest_model *model, tl_buffer file, conditions under)
{
    return run(model, NULL, file, (load_choices){0}, under);
}
