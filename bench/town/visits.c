/* The same fields as in tables.c, described by visit functions. */
#include "classes.h"

static void visit_clock(tl_call *call, void *town, tl_object object)
{
    (void)town;
    Clock *clock = tl_pointer(object);
    TL_VISIT(call, "tick", clock->tick);
    TL_VISIT(call, "random", clock->random);
}

static void visit_entity(tl_call *call, void *town, tl_object object)
{
    (void)town;
    Entity *entity = tl_pointer(object);
    TL_VISIT(call, "name", entity->name);
    TL_VISIT(call, "x", entity->x);
    TL_VISIT(call, "y", entity->y);
}

static void visit_building(tl_call *call, void *town, tl_object object)
{
    (void)town;
    static const tl_field use = TL_ENUM(Building, use, town_uses);
    Building *building = tl_pointer(object);
    tl_visit_link(call, "owner", &building->owner, "Person");
    TL_VISIT(call, "till", building->till);
    TL_VISIT(call, "tables", building->tables);
    TL_VISIT(call, "guests", building->guests);
    tl_visit_field(call, &use, building);
}

static void visit_car(tl_call *call, void *town, tl_object object)
{
    (void)town;
    Car *car = tl_pointer(object);
    tl_visit_link(call, "driver", &car->driver, "Person");
    TL_VISIT(call, "fuel", car->fuel);
    TL_VISIT(call, "trips", car->trips);
    TL_VISIT(call, "electric", car->electric);
}

static void visit_person(tl_call *call, void *town, tl_object object)
{
    (void)town;
    Person *person = tl_pointer(object);
    tl_visit_link(call, "home", &person->home, "Building");
    tl_visit_link(call, "workplace", &person->workplace, "Building");
    tl_visit_link(call, "car", &person->car, "Car");
    TL_VISIT(call, "money", person->money);
    TL_VISIT(call, "hunger", person->hunger);
    TL_VISIT(call, "mood", person->mood);
    TL_VISIT(call, "age", person->age);
}

static void visit_activity(tl_call *call, void *town, tl_object object)
{
    (void)town;
    static const tl_field state = TL_ENUM(Activity, state, town_states);
    Activity *activity = tl_pointer(object);
    tl_visit_field(call, &state, activity);
    TL_VISIT(call, "ticks", activity->ticks);
}

static void visit_plan(tl_call *call, void *town, tl_object object)
{
    (void)town;
    Plan *plan = tl_pointer(object);
    tl_visit_need(call, "person", &plan->person, "Person");
    tl_visit_need(call, "place", &plan->place, "Building");
}

static void visit_eat_out(tl_call *call, void *town, tl_object object)
{
    (void)town;
    EatOut *outing = tl_pointer(object);
    TL_VISIT(call, "budget", outing->budget);
}

static void visit_workday(tl_call *call, void *town, tl_object object)
{
    (void)town;
    Workday *day = tl_pointer(object);
    TL_VISIT(call, "wage", day->wage);
}

static void visit_walk(tl_call *call, void *town, tl_object object)
{
    (void)town;
    Walk *walk = tl_pointer(object);
    tl_visit_need(call, "destination", &walk->destination, "Building");
    TL_VISIT(call, "progress", walk->progress);
}

static void visit_drive(tl_call *call, void *town, tl_object object)
{
    (void)town;
    Drive *drive = tl_pointer(object);
    tl_visit_need(call, "car", &drive->car, "Car");
    tl_visit_need(call, "destination", &drive->destination, "Building");
    TL_VISIT(call, "progress", drive->progress);
}

static void visit_wait(tl_call *call, void *town, tl_object object)
{
    (void)town;
    WaitForTable *wait = tl_pointer(object);
    tl_visit_need(call, "restaurant", &wait->restaurant, "Building");
    TL_VISIT(call, "patience", wait->patience);
}

static void visit_order(tl_call *call, void *town, tl_object object)
{
    (void)town;
    static const tl_field dish = TL_ENUM(Order, dish, town_dishes);
    Order *order = tl_pointer(object);
    tl_visit_need(call, "restaurant", &order->restaurant, "Building");
    tl_visit_need(call, "waiter", &order->waiter, "Person");
    tl_visit_field(call, &dish, order);
}

static void visit_eat(tl_call *call, void *town, tl_object object)
{
    (void)town;
    Eat *eat = tl_pointer(object);
    tl_visit_need(call, "restaurant", &eat->restaurant, "Building");
    tl_visit_link(call, "waiter", &eat->waiter, "Person");
    TL_VISIT(call, "courses_left", eat->courses_left);
}

static void visit_pay(tl_call *call, void *town, tl_object object)
{
    (void)town;
    Pay *pay = tl_pointer(object);
    tl_visit_need(call, "restaurant", &pay->restaurant, "Building");
    TL_VISIT(call, "amount", pay->amount);
}

static void visit_work(tl_call *call, void *town, tl_object object)
{
    (void)town;
    Work *work = tl_pointer(object);
    tl_visit_need(call, "office", &work->office, "Building");
    TL_VISIT(call, "hours_left", work->hours_left);
}

static void visit_chat(tl_call *call, void *town, tl_object object)
{
    (void)town;
    Chat *chat = tl_pointer(object);
    tl_visit_need(call, "companion", &chat->companion, "Person");
    TL_VISIT(call, "warmth", chat->warmth);
}

static void visit_rest(tl_call *call, void *town, tl_object object)
{
    (void)town;
    Rest *rest = tl_pointer(object);
    TL_VISIT(call, "length", rest->length);
}

Visit *const town_visits[DESCRIBED_COUNT] = {
    [KIND_CLOCK] = visit_clock, [BASE_ENTITY] = visit_entity,   [KIND_BUILDING] = visit_building,
    [KIND_CAR] = visit_car,     [KIND_PERSON] = visit_person,   [BASE_ACTIVITY] = visit_activity,
    [BASE_PLAN] = visit_plan,   [KIND_EAT_OUT] = visit_eat_out, [KIND_WORKDAY] = visit_workday,
    [KIND_WALK] = visit_walk,   [KIND_DRIVE] = visit_drive,     [KIND_WAIT_FOR_TABLE] = visit_wait,
    [KIND_ORDER] = visit_order, [KIND_EAT] = visit_eat,         [KIND_PAY] = visit_pay,
    [KIND_WORK] = visit_work,   [KIND_CHAT] = visit_chat,       [KIND_REST] = visit_rest,
};
