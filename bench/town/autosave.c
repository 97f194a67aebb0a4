#define _POSIX_C_SOURCE 200809L
#include "autosave.h"

#include "plans.h"
#include "random.h"

#include <stdlib.h>
#include <time.h>

enum {
    ACTORS = 2000,
    LIFE = 200,  /* One actor in so many dies, and as many have a child. */
    STEP = 2000, /* Microseconds, like the next two. */
    LEAST_STEP = 250,
    MOST_IN_A_FRAME = 3000
};

typedef struct Stage {
    Town *town;
    uint64_t random;
    size_t actors[ACTORS]; /* Their plans, among the roots. */
    size_t actor_count;
    const void *changing[3 * ACTORS + 1];
    size_t changing_count;
} Stage;

static double thread_milliseconds(void)
{
    struct timespec now = {0};
    (void)clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

/* One comes from each stretch of the list of roots. */
static void choose_actors(Stage *stage)
{
    Town *town = stage->town;
    size_t stretch = town->root_count / ACTORS + 1;
    stage->actor_count = stage->changing_count = 0;
    stage->changing[stage->changing_count++] = town->clock;
    for (size_t first = 0; first + stretch <= town->root_count; first += stretch) {
        size_t at = first + random_below(&stage->random, (uint32_t)stretch);
        for (size_t left = stretch; left > 0 && !is_plan(town->roots[at]); left--)
            at = at + 1 < first + stretch ? at + 1 : first;
        const Plan *plan = (const Plan *)town->roots[at];
        if (!is_plan(town->roots[at]) || !plan->person)
            continue;
        stage->actors[stage->actor_count++] = at;
        stage->changing[stage->changing_count++] = plan;
        stage->changing[stage->changing_count++] = plan->person;
        if ((stage->changing[stage->changing_count] = plan_bystander(plan)))
            stage->changing_count++;
    }
}

/* Nothing but their own plan refers to such a person. */
static bool owns_nothing(const Person *person)
{
    return !person->car && !(person->home && person->home->owner == person) &&
           !(person->workplace && person->workplace->owner == person);
}

static void give_birth(Town *town, Person *child, Person parent)
{
    *child = (Person){.entity = parent.entity, .home = parent.home, .workplace = parent.workplace};
    child->entity.id = random_next(&town->clock->random) | 1;
}

static bool add_child(Town *town, const Plan *parent)
{
    Person *child = town_new(town, KIND_PERSON, sizeof *child);
    if (!child)
        return false;
    give_birth(town, child, *parent->person);
    Plan *plan = plan_create(town, child, parent->place);
    return plan && !town_add_root(town, &child->entity.object) &&
           !town_add_root(town, &plan->activity.object);
}

/* Whoever dies leaves their memory to a newborn, as in an engine's pool. */
static bool act(Town *town, size_t root, Person *partner)
{
    Plan *plan = (Plan *)town->roots[root];
    Person *person = plan->person;
    Building *place = plan->place;
    uint32_t fate = random_below(&town->clock->random, LIFE);
    bool dies = fate == 0 && owns_nothing(person);
    person->money--;
    partner->money++;
    if (!dies && plan->activity.state != STATE_DONE) {
        plan_advance(plan);
        return fate != 1 || add_child(town, plan);
    }
    if (dies)
        give_birth(town, person, *person);
    plan_destroy(town, plan);
    town->roots[root] = (Object *)(plan = plan_create(town, person, place));
    return plan != NULL;
}

static bool play(Stage *stage)
{
    Town *town = stage->town;
    town->clock->tick++;
    for (size_t i = 0; i < stage->actor_count; i++) {
        const Object *partner = town->roots[stage->actors[(i + 1) % stage->actor_count]];
        if (!act(town, stage->actors[i], ((const Plan *)partner)->person))
            return false;
    }
    return true;
}

/* In a frame whose notices take long, the step is cut short. */
static tl_status serve_saver(const Stage *stage, tl_saver *saver, double start)
{
    tl_saver_touch_trees(saver, NULL, stage->changing, stage->changing_count);
    double left = MOST_IN_A_FRAME - 1000 * (thread_milliseconds() - start);
    return tl_saver_step(saver, (uint32_t)(left > STEP         ? STEP
                                           : left > LEAST_STEP ? left
                                                               : LEAST_STEP));
}

bool town_autosave(Town *town, const tl_sink *sink, tl_registry *classes,
                   const tl_save_options *options, TownFrames *frames, tl_error *error)
{
    static Stage stage;
    stage.town = town;
    free(town->directory); /* Births outdate it. */
    town->directory = NULL;
    double start = thread_milliseconds();
    tl_saver *saver = town_saver_begin(town, sink, classes, options);
    *frames = (TownFrames){.start = thread_milliseconds() - start};
    frames->all = frames->start;
    for (;;) {
        choose_actors(&stage);
        start = thread_milliseconds();
        bool is_over = serve_saver(&stage, saver, start) != TL_MORE;
        bool is_saved = is_over && tl_saver_commit(saver, error);
        double taken = thread_milliseconds() - start;
        frames->count++;
        frames->all += taken;
        frames->longest = taken > frames->longest ? taken : frames->longest;
        if (is_over)
            return is_saved;
        if (!play(&stage)) {
            tl_saver_abort(saver);
            return tl_saver_commit(NULL, error);
        }
    }
}
