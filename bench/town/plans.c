#include "plans.h"

#include "random.h"

#include <treeline.h>

/* Builds one tree. Once memory has run out it hands out `scrap`, so that a plan reads straight down
 * with one check at the end. */
typedef struct Planner {
    Town *town;
    bool failed;
#define SCRAP(type, kind) type as_##type;
    union {
        TOWN_CLASSES(SCRAP)
    } scrap;
#undef SCRAP
} Planner;

static void *add(Planner *planner, void *parent, Kind kind, size_t size)
{
    Activity *activity = planner->failed ? NULL : town_new(planner->town, kind, size);
    if (!activity) {
        planner->failed = true;
        return &planner->scrap;
    }
    activity_add_child(parent, activity);
    return activity;
}

static uint32_t roll(Planner *planner, uint32_t sides)
{
    return random_below(&planner->town->clock->random, sides);
}

static void add_travel(Planner *planner, Plan *plan, Car *car, Building *destination)
{
    if (car) {
        Drive *drive = add(planner, plan, KIND_DRIVE, sizeof *drive);
        drive->car = car;
        drive->destination = destination;
    } else {
        Walk *walk = add(planner, plan, KIND_WALK, sizeof *walk);
        walk->destination = destination;
    }
}

static void add_chat(Planner *planner, Sequence *parent, Person *companion)
{
    Chat *chat = add(planner, parent, KIND_CHAT, sizeof *chat);
    chat->companion = companion;
    chat->warmth = (int8_t)((int)roll(planner, 9) - 3);
}

static void add_meal(Planner *planner, Plan *plan, Building *restaurant)
{
    Person *waiter = restaurant ? restaurant->owner : NULL;
    Sequence *meal = add(planner, plan, KIND_SEQUENCE, sizeof *meal);

    WaitForTable *wait = add(planner, meal, KIND_WAIT_FOR_TABLE, sizeof *wait);
    wait->restaurant = restaurant;
    wait->patience = (uint8_t)(2 + roll(planner, 4));

    Order *order = add(planner, meal, KIND_ORDER, sizeof *order);
    order->restaurant = restaurant;
    order->waiter = waiter;
    order->dish = (uint8_t)roll(planner, DISH_COUNT);

    Eat *eat = add(planner, meal, KIND_EAT, sizeof *eat);
    eat->restaurant = restaurant;
    eat->waiter = waiter;
    eat->courses_left = (uint8_t)(1 + roll(planner, 3));

    if (roll(planner, 3) == 0)
        add_chat(planner, meal, waiter);

    Pay *pay = add(planner, meal, KIND_PAY, sizeof *pay);
    pay->restaurant = restaurant;
    pay->amount = (int32_t)(500 + roll(planner, 4000));
}

static void add_work(Planner *planner, Sequence *shift, Building *office)
{
    Work *work = add(planner, shift, KIND_WORK, sizeof *work);
    work->office = office;
    work->hours_left = (uint8_t)(1 + roll(planner, 3));
}

static void add_shift(Planner *planner, Plan *plan, Building *office)
{
    Sequence *shift = add(planner, plan, KIND_SEQUENCE, sizeof *shift);
    add_work(planner, shift, office);
    add_chat(planner, shift, office ? office->owner : NULL);
    if (roll(planner, 3) != 0) {
        Rest *rest = add(planner, shift, KIND_REST, sizeof *rest);
        rest->length = (uint16_t)(1 + roll(planner, 2));
    }
    add_work(planner, shift, office);
}

static Plan *add_root(Planner *planner, bool eats_out)
{
    if (eats_out) {
        EatOut *outing = town_new(planner->town, KIND_EAT_OUT, sizeof *outing);
        if (outing)
            outing->budget = (int32_t)(2000 + 100 * roll(planner, 30));
        return (Plan *)outing;
    }
    Workday *day = town_new(planner->town, KIND_WORKDAY, sizeof *day);
    if (day)
        day->wage = (uint16_t)(400 + 10 * roll(planner, 50));
    return (Plan *)day;
}

Plan *plan_create(Town *town, Person *person, Building *restaurant)
{
    Planner planner = {.town = town};
    bool eats_out = (float)roll(&planner, 100) < person->hunger;
    Plan *plan = add_root(&planner, eats_out);
    if (!plan)
        return NULL;
    plan->person = person;
    plan->place = eats_out ? restaurant : person->workplace;

    add_travel(&planner, plan, person->car, plan->place);
    (eats_out ? add_meal : add_shift)(&planner, plan, plan->place);
    add_travel(&planner, plan, person->car, person->home);
    if (!planner.failed)
        return plan;
    plan_destroy(town, plan);
    return NULL;
}

void plan_destroy(Town *town, Plan *plan)
{
    /* Children are spliced into the chain still to do, so any depth takes constant stack. */
    for (Activity *activity = &plan->activity, *next; activity; activity = next) {
        next = activity->next;
        if (activity->first_child) {
            activity->last_child->next = next;
            next = activity->first_child;
        }
        if (town->kept)
            tl_kept_forget(town->kept, "Activity", tl_object_of(activity));
        activity->next = town->spare[activity->object.kind];
        town->spare[activity->object.kind] = activity;
    }
}
