/* What each activity does in a tick. A save may have been edited, so any reference can be null and
 * any number extreme. */
#include "plans.h"

static int64_t clamp(int64_t value, int64_t low, int64_t high)
{
    return value < low ? low : value > high ? high : value;
}

static void cheer(Person *person, int change)
{
    person->mood = (int16_t)clamp(person->mood + change, -1000, 1000);
}

/* Moves money from a building's till to a person, or back if negative. */
static void transfer(Building *building, Person *person, int64_t amount)
{
    person->money = (int32_t)clamp(person->money + amount, INT32_MIN, INT32_MAX);
    if (building)
        building->till = clamp(building->till, INT64_MIN / 2, INT64_MAX / 2) - amount;
}

/* Every step below returns true once its activity is done. */

/* Halves and quarters only: no processor rounds or fuses those differently. */
static bool travel(Entity *traveller, const Building *destination, float *progress, float speed)
{
    *progress += speed;
    if (!destination)
        return true;
    bool under_way = *progress >= 0 && *progress < 1;
    const Entity *goal = &destination->entity;
    traveller->x = under_way ? (float)(traveller->x + goal->x) / 2 : goal->x;
    traveller->y = under_way ? (float)(traveller->y + goal->y) / 2 : goal->y;
    return !under_way;
}

static bool step_walk(Walk *walk, Person *person)
{
    return travel(&person->entity, walk->destination, &walk->progress, 0.25F);
}

static bool step_drive(Drive *drive, Person *person)
{
    bool arrived = travel(&person->entity, drive->destination, &drive->progress, 0.5F);
    Car *car = drive->car;
    if (car) {
        car->entity.x = person->entity.x;
        car->entity.y = person->entity.y;
        car->fuel = car->fuel < 1 ? 50 : car->fuel - (car->electric ? 0.25F : 0.75F);
        car->trips += arrived;
    }
    return arrived;
}

static bool step_wait(WaitForTable *wait, Person *person)
{
    Building *restaurant = wait->restaurant;
    if (!restaurant)
        return true;
    if (restaurant->guests >= restaurant->tables && wait->patience > 0) {
        wait->patience--;
        cheer(person, -2);
        return false;
    }
    restaurant->guests++; /* Whoever has lost patience eats standing. */
    return true;
}

static bool step_order(const Order *order, Person *person)
{
    if (order->waiter)
        cheer(order->waiter, person->mood < 0 ? -1 : 1);
    cheer(person, order->dish == person->age % DISH_COUNT ? 5 : 1);
    return true;
}

static bool step_eat(Eat *eat, Person *person)
{
    person->hunger = person->hunger > 25 ? person->hunger - 25 : 0;
    if (eat->courses_left > 0)
        eat->courses_left--;
    if (eat->courses_left == 0 && eat->waiter)
        cheer(eat->waiter, 1);
    return eat->courses_left == 0;
}

static bool step_pay(const Pay *pay, const Plan *plan)
{
    transfer(pay->restaurant, plan->person, -(int64_t)pay->amount);
    if (plan->activity.object.kind == KIND_EAT_OUT && pay->amount > ((const EatOut *)plan)->budget)
        cheer(plan->person, -10);
    if (pay->restaurant && pay->restaurant->guests > 0)
        pay->restaurant->guests--;
    return true;
}

static bool step_work(Work *work, const Plan *plan)
{
    if (plan->activity.object.kind == KIND_WORKDAY)
        transfer(work->office, plan->person, ((const Workday *)plan)->wage);
    plan->person->hunger += 10;
    if (work->hours_left > 0)
        work->hours_left--;
    return work->hours_left == 0;
}

static bool step_chat(const Chat *chat, Person *person)
{
    cheer(person, chat->warmth);
    if (chat->companion)
        cheer(chat->companion, chat->warmth);
    return true;
}

static bool step_rest(const Rest *rest, Person *person)
{
    cheer(person, 1);
    return rest->activity.ticks >= rest->length;
}

static bool step(Activity *activity, const Plan *plan)
{
    switch (activity->object.kind) {
    case KIND_WALK:
        return step_walk((Walk *)activity, plan->person);
    case KIND_DRIVE:
        return step_drive((Drive *)activity, plan->person);
    case KIND_WAIT_FOR_TABLE:
        return step_wait((WaitForTable *)activity, plan->person);
    case KIND_ORDER:
        return step_order((Order *)activity, plan->person);
    case KIND_EAT:
        return step_eat((Eat *)activity, plan->person);
    case KIND_PAY:
        return step_pay((Pay *)activity, plan);
    case KIND_WORK:
        return step_work((Work *)activity, plan);
    case KIND_CHAT:
        return step_chat((Chat *)activity, plan->person);
    case KIND_REST:
        return step_rest((Rest *)activity, plan->person);
    default: /* A plan or a sequence, whose children are all done. */
        return true;
    }
}

static Activity *first_unfinished(Activity *sibling)
{
    while (sibling && sibling->state == STATE_DONE)
        sibling = sibling->next;
    return sibling;
}

void plan_advance(Plan *plan)
{
    if (!plan->person)
        return;
    Activity *current = NULL;
    Activity *inner = &plan->activity;
    do {
        current = inner;
        current->state = STATE_RUNNING;
        current->ticks++;
        inner = first_unfinished(current->first_child);
    } while (inner);
    if (step(current, plan))
        current->state = STATE_DONE;
}

const Entity *plan_bystander(const Plan *plan)
{
    const Activity *current = &plan->activity;
    for (const Activity *inner; (inner = first_unfinished(current->first_child));)
        current = inner;
    switch (current->object.kind) {
    case KIND_DRIVE:
        return (const Entity *)((const Drive *)current)->car;
    case KIND_WAIT_FOR_TABLE:
        return (const Entity *)((const WaitForTable *)current)->restaurant;
    case KIND_ORDER:
        return (const Entity *)((const Order *)current)->waiter;
    case KIND_EAT:
        return (const Entity *)((const Eat *)current)->waiter;
    case KIND_PAY:
        return (const Entity *)((const Pay *)current)->restaurant;
    case KIND_WORK:
        return (const Entity *)((const Work *)current)->office;
    case KIND_CHAT:
        return (const Entity *)((const Chat *)current)->companion;
    default:
        return NULL;
    }
}
