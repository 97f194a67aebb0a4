/* A behaviour tree that the engine builds from an asset, in C. A save holds only its running state
 * and its blackboard, and a load finds each node by its name. */
#include "example.h"

/* ---- The engine ---- */

enum {
    MOST_STEPS = 8
};

/* With steps it is a sequence, and otherwise an action of two ticks. */
typedef struct Task {
    const char *name;
    bool running;
    int64_t progress; /* The step at work, or the ticks done. */
    struct Task *steps;
    size_t step_count;
} Task;

typedef struct Note {
    char key[16];
    enum {
        NOTHING,
        NUMBER,
        GUARD
    } type;
    union {
        double number;
        struct Guard *guard;
    } as;
} Note;

typedef struct Guard {
    Task round, steps[MOST_STEPS];
    Note notes[4];
    uint8_t note_count;
} Guard;

typedef struct Game {
    const char *const *asset; /* The names of a round's steps, and then null. */
    Guard guard;
} Game;

static Guard *spawn_guard(Game *game)
{
    Guard *guard = &game->guard;
    *guard = (Guard){.round = {.name = "round", .steps = guard->steps}};
    for (const char *const *name = game->asset; *name; name++)
        guard->steps[guard->round.step_count++].name = *name;
    return guard;
}

/* Returns the name of the action that it has worked on. */
static const char *tick(Task *task)
{
    task->progress = task->running ? task->progress : 0;
    const char *worked = task->steps ? tick(&task->steps[task->progress]) : task->name;
    task->progress += !task->steps || !task->steps[task->progress].running;
    task->running = task->progress < (task->steps ? (int64_t)task->step_count : 2);
    return worked;
}

/* ---- Each node type's own fields ---- */

static const tl_field task_fields[] = {TL_FIELD(Task, running)};

static void task_visit(tl_call *call, void *user, tl_object object)
{
    (void)user;
    Task *task = tl_pointer(object);
    if (task->steps)
        tl_visit_position(call, "step", &task->progress, task->running);
    else
        TL_VISIT(call, "ticks", task->progress);
}

/* ---- The glue ---- */

static const tl_field note_types[] = {
    TL_EMPTY("nothing", .when = NOTHING),
    TL_FIELD(Note, as.number, .name = "number", .when = NUMBER),
    TL_LINK(Note, as.guard, "Guard", .name = "guard", .when = GUARD),
};
static const tl_field note_fields[] = {TL_FIELD(Note, key), TL_UNION(Note, type, note_types)};
static const tl_field guard_fields[] = {
    TL_STRUCTS(Guard, notes, note_fields, TL_COUNTED_BY(Guard, note_count))};

static tl_object guard_create(tl_call *call, void *game)
{
    (void)call;
    return tl_object_of(spawn_guard(game));
}

static bool guard_next_child(tl_call *call, void *user, tl_object parent, tl_child *child)
{
    (void)call, (void)user;
    child->object = tl_object_of(&((Guard *)tl_pointer(parent))->round);
    return child->index == 0;
}

static bool task_next_child(tl_call *call, void *user, tl_object parent, tl_child *child)
{
    (void)call, (void)user;
    const Task *task = tl_pointer(parent);
    if (child->index < task->step_count)
        child->object = tl_object_of(&task->steps[child->index]);
    return child->index < task->step_count;
}

static const char *task_key(tl_call *call, void *user, tl_object object)
{
    (void)call, (void)user;
    return ((const Task *)tl_pointer(object))->name;
}

static void task_changed(tl_call *call, void *user, tl_object object, uint32_t changes)
{
    (void)call, (void)user;
    if (changes & (TL_CHANGE_NEW | TL_CHANGE_LOST_POSITION | TL_CHANGE_FAILED))
        ((Task *)tl_pointer(object))->running = false;
}

static tl_registry *describe(void)
{
    tl_registry *registry = tl_registry_create(NULL);
    tl_registry_add(registry, &(tl_class){TL_CLASS(Guard, guard_fields), .create = guard_create,
                                          .next_child = guard_next_child, .child_class = "Task"});
    tl_registry_add(registry, &(tl_class){TL_CLASS(Task, task_fields), .visit = task_visit,
                                          .next_child = task_next_child, .key = task_key,
                                          .changed = task_changed});
    return registry;
}

/* ---- A round, and two patches ---- */

static const char *resume(tl_registry *registry, const char *const *asset)
{
    Game game = {.asset = asset};
    tl_error error;
    or_exit(tl_load("guard.tl", registry, &game, NULL, &error), &error);
    EXPECT(game.guard.notes[0].as.guard == &game.guard);
    return tick(&game.guard.round);
}

int main(void)
{
    tl_registry *registry = describe();
    Game game = {.asset = (const char *[]){"gate", "wall", "tower", NULL}};
    Guard *guard = spawn_guard(&game);
    guard->notes[guard->note_count++] = (Note){"relief", GUARD, {.guard = guard}};
    for (int i = 0; i < 3; i++)
        tick(&guard->round);

    tl_error error;
    tl_saver *saver =
        tl_saver_open("guard.tl", registry, NULL, &(tl_save_options){.automatic_ids = true});
    tl_saver_add_tree(saver, "Guard", guard);
    or_exit(tl_saver_commit(saver, &error), &error);

    EXPECT(strcmp(resume(registry, (const char *[]){"well", "gate", "wall", NULL}), "wall") == 0);
    EXPECT(strcmp(resume(registry, (const char *[]){"gate", "tower", NULL}), "gate") == 0);
    tl_registry_destroy(registry);
    return 0;
}
