/* Behaviour trees. Agents share one definition; each has its own running state and blackboard.
 * The game is saved at every tick, and each resumed run must end as the unbroken one does. */
#include "example.h"

typedef struct Inn {
    int meals;
} Inn;

/* The shared definition. A node with a `body` repeats it while its `condition` holds. */
typedef struct Plan {
    int amount; /* A condition's least hunger, or the ticks that a body takes. */
    struct Plan *condition, *body;
} Plan;

/* The running state: a Dine, and below it the Eat that it is busy with. */
typedef struct Activity {
    const char *class_name;
    Plan *plan;
    Inn *inn;
    int ticks;
    struct Activity *running;
} Activity;

typedef struct Agent {
    int hunger;
    Activity *running;
    size_t note_count;
    struct Note {
        char key[16];
        struct Agent *who;
    } blackboard[4];
} Agent;

/* The world owns every object, so a failed load needs no `discard`. */
typedef struct World {
    Agent *agents[2];
    size_t agent_count;
    Plan *plan;
    Inn *inn;
    void *objects[64];
    size_t object_count;
} World;

static void *make(World *world, size_t size)
{
    EXPECT(world->object_count < TL_COUNT(world->objects));
    return world->objects[world->object_count++] = allocate(size);
}

static void world_clear(World *world)
{
    while (world->object_count > 0)
        free(world->objects[--world->object_count]);
}

static Activity *activity_new(World *world, const char *class_name, Plan *plan, Inn *inn)
{
    Activity *activity = make(world, sizeof *activity);
    *activity = (Activity){.class_name = class_name, .plan = plan, .inn = inn};
    return activity;
}

static void tick(World *world)
{
    for (size_t i = 0; i < world->agent_count; i++) {
        Agent *agent = world->agents[i];
        Activity *dine = agent->running;
        Activity *eat = dine->running;
        if (!eat && agent->hunger >= dine->plan->condition->amount) {
            dine->running = activity_new(world, "Eat", dine->plan->body, dine->inn);
        } else if (eat && ++eat->ticks == eat->plan->amount) {
            eat->inn->meals++;
            agent->hunger -= 3;
            agent->blackboard[0].who->hunger++; /* Watching makes a companion hungry. */
            dine->running = NULL;
        }
    }
}

/* ---- The classes ---- */

static tl_object plain_create(tl_call *call, void *world)
{
    return tl_object_of(make(world, tl_call_class(call)->size));
}

static bool plan_next_child(tl_call *call, void *world, tl_object parent, tl_child *child)
{
    (void)call, (void)world;
    const Plan *plan = tl_pointer(parent);
    child->slot = child->index == 0 ? "condition" : "body";
    child->object = tl_object_of(child->index == 0 ? plan->condition : plan->body);
    return plan->body && child->index < 2;
}

static void plan_attach(tl_call *call, void *world, tl_object parent, tl_object child,
                        const char *slot)
{
    (void)world;
    Plan *plan = tl_pointer(parent);
    if (slot && strcmp(slot, "condition") == 0)
        plan->condition = tl_pointer(child);
    else if (slot && strcmp(slot, "body") == 0)
        plan->body = tl_pointer(child);
    else
        tl_call_fail(call, "a plan has only a condition and a body");
}

static tl_object dine_create(tl_call *call, void *world)
{
    (void)call;
    return tl_object_of(activity_new(world, "Dine", NULL, NULL));
}

/* An Eat saves no inn. Its constructor takes the one that the Dine above it needed. */
static tl_object eat_create(tl_call *call, void *world)
{
    tl_object above;
    if (!tl_call_ancestor(call, "Dine", &above)) {
        tl_call_fail(call, "nobody eats without dining");
        return 0;
    }
    const Activity *dine = tl_pointer(above);
    return tl_object_of(activity_new(world, "Eat", NULL, dine->inn));
}

static void activity_identify(tl_call *call, void *world, tl_identity *identity)
{
    (void)call, (void)world;
    identity->class_name = ((const Activity *)tl_pointer(identity->object))->class_name;
}

static bool agent_next_child(tl_call *call, void *world, tl_object parent, tl_child *child)
{
    (void)call, (void)world;
    child->object = tl_object_of(((const Agent *)tl_pointer(parent))->running);
    return child->index == 0 && child->object;
}

static void agent_attach(tl_call *call, void *world, tl_object parent, tl_object child,
                         const char *slot)
{
    (void)call, (void)world, (void)slot;
    ((Agent *)tl_pointer(parent))->running = tl_pointer(child);
}

static bool activity_next_child(tl_call *call, void *world, tl_object parent, tl_child *child)
{
    (void)call, (void)world;
    child->object = tl_object_of(((const Activity *)tl_pointer(parent))->running);
    return child->index == 0 && child->object;
}

static void activity_attach(tl_call *call, void *world, tl_object parent, tl_object child,
                            const char *slot)
{
    (void)call, (void)world, (void)slot;
    ((Activity *)tl_pointer(parent))->running = tl_pointer(child);
}

/* The blackboard is a map from text to links. One function both saves and loads it. */
static void agent_visit(tl_call *call, void *world, tl_object object)
{
    (void)world;
    Agent *agent = tl_pointer(object);
    size_t count = agent->note_count;
    if (!tl_visit_begin_map(call, "blackboard", &count))
        return;
    if (count > TL_COUNT(agent->blackboard)) {
        tl_call_fail(call, "the blackboard is too large");
        return;
    }
    for (size_t i = 0; i < count; i++) {
        TL_VISIT(call, NULL, agent->blackboard[i].key);
        tl_visit_link(call, NULL, &agent->blackboard[i].who, "Agent");
    }
    agent->note_count = count;
    tl_visit_end(call);
}

static const tl_field inn_fields[] = {TL_FIELD(Inn, meals)};
static const tl_field plan_fields[] = {TL_FIELD(Plan, amount)};
static const tl_field agent_fields[] = {TL_FIELD(Agent, hunger)};
static const tl_field activity_fields[] = {TL_NEED(Activity, plan, "Plan"),
                                           TL_FIELD(Activity, ticks)};
static const tl_field dine_fields[] = {TL_NEED(Activity, inn, "Inn")};

static tl_registry *describe_classes(void)
{
    const tl_class all[] = {
        {TL_CLASS(Inn, inn_fields), .create = plain_create},
        {TL_CLASS(Plan, plan_fields), .create = plain_create, .next_child = plan_next_child,
         .attach = plan_attach},
        {TL_CLASS(Agent, agent_fields), .referable = true, .create = plain_create,
         .visit = agent_visit, .child_class = "Activity", .next_child = agent_next_child,
         .attach = agent_attach},
        {TL_CLASS(Activity, activity_fields), .identify = activity_identify,
         .next_child = activity_next_child, .attach = activity_attach},
        {.name = "Dine",
         .base = "Activity",
         .fields = dine_fields,
         .field_count = TL_COUNT(dine_fields),
         .create = dine_create},
        {.name = "Eat", .base = "Activity", .create = eat_create},
    };
    tl_registry *classes = tl_registry_create(NULL);
    for (size_t i = 0; i < TL_COUNT(all); i++)
        tl_registry_add(classes, &all[i]);
    return classes;
}

/* ---- Saving and loading ---- */

/* The agents go first, so their activities are held until the plan and the inn arrive. */
static bool save(const World *world, tl_registry *classes, tl_error *error)
{
    tl_saver *saver =
        tl_saver_open("agents.tl", classes, NULL, &(tl_save_options){.automatic_ids = true});
    for (size_t i = 0; i < world->agent_count; i++)
        tl_saver_add_tree(saver, "Agent", world->agents[i]);
    tl_saver_add_tree(saver, "Plan", world->plan);
    tl_saver_add_tree(saver, "Inn", world->inn);
    return tl_saver_commit(saver, error);
}

static void attach_root(tl_call *call, void *user, tl_object root)
{
    World *world = user;
    if (tl_call_is_a(call, "Plan"))
        world->plan = tl_pointer(root);
    else if (tl_call_is_a(call, "Inn"))
        world->inn = tl_pointer(root);
    else if (tl_call_is_a(call, "Agent") && world->agent_count < TL_COUNT(world->agents))
        world->agents[world->agent_count++] = tl_pointer(root);
    else
        tl_call_fail(call, "the world has no place for it");
}

static bool load(World *world, tl_registry *classes, tl_error *error)
{
    return tl_load("agents.tl", classes, world, &(tl_load_options){.attach_root = attach_root},
                   error);
}

static void world_start(World *world)
{
    world->inn = make(world, sizeof(Inn));
    world->plan = make(world, sizeof(Plan));
    world->plan->condition = make(world, sizeof(Plan));
    world->plan->condition->amount = 2;
    world->plan->body = make(world, sizeof(Plan));
    world->plan->body->amount = 3;
    for (world->agent_count = 0; world->agent_count < 2; world->agent_count++)
        world->agents[world->agent_count] = make(world, sizeof(Agent));
    for (size_t i = 0; i < 2; i++)
        *world->agents[i] = (Agent){.hunger = i == 0 ? 13 : 1,
                                    .running = activity_new(world, "Dine", world->plan, world->inn),
                                    .note_count = 1,
                                    .blackboard = {{"companion", world->agents[1 - i]}}};
}

enum {
    TICKS = 18
};

/* Plays from tick `now` to the end, and sums up how it went. */
static int play_out(World *world, int now)
{
    for (; now < TICKS; now++)
        tick(world);
    int outcome = world->inn->meals;
    for (size_t i = 0; i < world->agent_count; i++) {
        const Activity *eat = world->agents[i]->running->running;
        outcome = (outcome * 100 + world->agents[i]->hunger) * 10 + (eat ? 1 + eat->ticks : 0);
    }
    world_clear(world);
    return outcome;
}

int main(void)
{
    tl_registry *classes = describe_classes();
    World unbroken = {0};
    world_start(&unbroken);
    int outcome = play_out(&unbroken, 0);

    World world = {0};
    world_start(&world);
    for (int now = 0; now < TICKS; now++) {
        World resumed = {0};
        tl_error error;
        or_exit(save(&world, classes, &error) && load(&resumed, classes, &error), &error);
        EXPECT(resumed.agents[0]->running->plan == resumed.agents[1]->running->plan);
        EXPECT(play_out(&resumed, now) == outcome);
        tick(&world);
    }
    EXPECT(world.inn->meals > 4);
    world_clear(&world);
    tl_registry_destroy(classes);
    return 0;
}
