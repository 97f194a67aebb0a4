#include "support/forest_model.h"

#include <inttypes.h>
#include <string.h>

bool forest_model_provides(const forest_model *model, uint32_t key)
{
    uint32_t index = key - model->trees->count;
    if (index >= FOREST_EXTERNALS)
        return false;
    external_answer answer = model->trees->externals[index].answer;
    return answer != EXTERNAL_UNUSED && (answer != EXTERNAL_DECLINED || model->view == VIEW_FILE);
}

bool forest_model_suits(const forest_model *model, role r, uint32_t key)
{
    if (!roles[r].wants_gate || model->view != VIEW_LOADER)
        return true;
    return model->owners[key] != NONE && model->trees->nodes[model->owners[key]].kind == CLASS_GATE;
}

/* The key that node `n` refers to in role `r`, if this viewpoint sees it. */
static uint32_t seen_key(const forest_model *model, uint32_t n, role r)
{
    bool hidden = (model->view == VIEW_FILE && !roles[r].field) ||
                  (model->view == VIEW_PENDING && !roles[r].waits);
    return hidden ? NONE : model->trees->nodes[n].to[r];
}

static bool is_duplicate(const forest_model *model, uint32_t n)
{
    uint32_t key = model->trees->nodes[n].key;
    return key != NONE && model->owners[key] != n;
}

/* What is wrong with one reference, circles aside. */
static tl_status fault_of(const forest_model *model, uint32_t n, role r)
{
    uint32_t key = seen_key(model, n, r);
    if (key == NONE)
        return TL_OK;
    if (model->owners[key] == NONE && !forest_model_provides(model, key))
        return roles[r].weak ? TL_OK : TL_ERR_MISSING;
    return forest_model_suits(model, r, key) ? TL_OK : TL_ERR_WRONG_CLASS;
}

/* ---- The sweeps ---- */

typedef enum progress {
    WAITING,
    MADE,
    DROPPED
} progress;

typedef enum dropping {
    DROP_NEVER, /* Leaves only the circles. */
    DROP_EARLY, /* As soon as a node is known to be lost. */
    DROP_LATE   /* Only once it waits for nothing else. */
} dropping;

typedef struct sweeper {
    const forest_model *model;
    dropping drops;
    progress *states;
} sweeper;

static bool is_ready(const sweeper *sweep, uint32_t n)
{
    const forest_node *nodes = sweep->model->trees->nodes;
    if (nodes[n].kind == CLASS_GATE)
        for (uint32_t child = n + 1; child < nodes[n].end; child = nodes[child].end)
            if (sweep->states[child] == WAITING)
                return false;
    return sweep->states[n] == MADE;
}

/* What one need, taken alone, does to node `n`. */
static progress effect_of(const sweeper *sweep, uint32_t n, role r)
{
    const forest_model *model = sweep->model;
    uint32_t key = seen_key(model, n, r);
    if (key == NONE || !roles[r].waits)
        return MADE;
    bool lost = fault_of(model, n, r) != TL_OK;
    if (lost && sweep->drops == DROP_EARLY)
        return DROPPED;

    uint32_t owner = model->owners[key];
    if (owner != NONE && !forest_is_ancestor(model->trees, owner, n)) {
        if (sweep->states[owner] == DROPPED)
            lost = !roles[r].weak;
        else if (!is_ready(sweep, owner))
            return WAITING;
    }
    return lost && sweep->drops != DROP_NEVER ? DROPPED : MADE;
}

static progress advance(const sweeper *sweep, uint32_t n)
{
    uint32_t parent = sweep->model->trees->nodes[n].parent;
    progress above = parent == NONE ? MADE : sweep->states[parent];
    bool lost = is_duplicate(sweep->model, n) && sweep->drops != DROP_NEVER;
    if (above == DROPPED || (lost && sweep->drops == DROP_EARLY))
        return DROPPED;
    if (above == WAITING)
        return WAITING;

    bool waits = false;
    for (role r = 0; r < ROLE_COUNT; r++) {
        progress effect = effect_of(sweep, n, r);
        waits |= effect == WAITING;
        lost |= effect == DROPPED;
    }
    if (lost && (!waits || sweep->drops == DROP_EARLY))
        return DROPPED;
    return waits ? WAITING : MADE;
}

static progress *settle(const forest_model *model, dropping drops)
{
    sweeper sweep = {model, drops, must_allocate(model->trees->count, sizeof(progress))};
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t n = 0; n < model->trees->count; n++) {
            if (sweep.states[n] == WAITING) {
                sweep.states[n] = advance(&sweep, n);
                changed |= sweep.states[n] != WAITING;
            }
        }
    }
    return sweep.states;
}

/* ---- The model ---- */

static void find_owners(forest_model *model)
{
    const forest *trees = model->trees;
    for (uint32_t key = 0; key < forest_key_count(trees); key++)
        model->owners[key] = NONE;
    for (uint32_t n = trees->count; n-- > 0;)
        if (trees->nodes[n].key != NONE)
            model->owners[trees->nodes[n].key] = n;
}

forest_model forest_model_create(const forest *trees, viewpoint view)
{
    forest_model model = {
        .trees = trees,
        .view = view,
        .owners = must_allocate(forest_key_count(trees), sizeof(uint32_t)),
        .fates = must_allocate(trees->count, sizeof(fate)),
        .stuck = must_allocate(trees->count, sizeof(bool)),
    };
    find_owners(&model);

    progress *never = settle(&model, DROP_NEVER);
    progress *early = settle(&model, DROP_EARLY);
    progress *late = settle(&model, DROP_LATE);
    for (uint32_t n = 0; n < trees->count; n++) {
        model.fates[n] = late[n] == MADE    ? FATE_MADE
                         : early[n] == MADE ? FATE_EITHER
                                            : FATE_DROPPED;
        model.stuck[n] = never[n] == WAITING;
        model.circle |= model.stuck[n];
        model.duplicate |= is_duplicate(&model, n);
        for (role r = 0; r < ROLE_COUNT; r++) {
            model.missing |= fault_of(&model, n, r) == TL_ERR_MISSING;
            model.wrong_class |= fault_of(&model, n, r) == TL_ERR_WRONG_CLASS;
        }
    }
    free(never);
    free(early);
    free(late);
    return model;
}

void forest_model_destroy(forest_model *model)
{
    free(model->owners);
    free(model->fates);
    free(model->stuck);
}

bool forest_model_loads(const forest_model *model)
{
    return !model->duplicate && !model->missing && !model->wrong_class && !model->circle;
}

/* ---- Judging an error ---- */

static bool names_faulty_reference(const forest_model *model, uint32_t n, const tl_error *error)
{
    for (role r = 0; r < ROLE_COUNT; r++)
        if (fault_of(model, n, r) == error->status &&
            forest_id(model->trees, model->trees->nodes[n].to[r]) == error->target &&
            (!roles[r].field || strcmp(roles[r].field, error->field) == 0))
            return true;
    return false;
}

static bool names_fault(const forest_model *model, uint32_t n, const tl_error *error)
{
    const forest_node *node = &model->trees->nodes[n];
    if (error->id != forest_id(model->trees, node->key) ||
        strcmp(error->class_name, class_names[node->kind]) != 0)
        return false;
    if (error->status == TL_ERR_DUPLICATE)
        return is_duplicate(model, n);
    if (error->status == TL_ERR_CIRCLE)
        return model->stuck[n];
    return names_faulty_reference(model, n, error);
}

void forest_model_judge(const forest_model *model, const tl_error *error, const char *who)
{
    const forest *trees = model->trees;
    if (error->status == TL_OK) {
        FOREST_REQUIRE(trees, forest_model_loads(model),
                       "%s missed a fault (duplicate %d, missing %d, wrong class %d, circle %d)",
                       who, model->duplicate, model->missing, model->wrong_class, model->circle);
        return;
    }
    bool found = false;
    for (uint32_t n = 0; n < trees->count && !found; n++)
        found = (error->node == 0 || error->node == n + 1) && names_fault(model, n, error);
    FOREST_REQUIRE(trees, found,
                   "%s reports a fault that is not there: %s (%s; node %" PRIu64 ", id %" PRIu64
                   ", class \"%s\", field \"%s\", target %" PRIu64 ")",
                   who, error->message, tl_status_name(error->status), error->node, error->id,
                   error->class_name, error->field, error->target);
}
