/* The town's fields as tables: the fast way, for plain structs. */
#include "classes.h"

static const tl_field clock_fields[] = {
    TL_FIELD(Clock, tick),
    TL_FIELD(Clock, random),
};

static const tl_field entity_fields[] = {
    TL_ID(Entity, id),
    TL_FIELD(Entity, name),
    TL_FIELD(Entity, x),
    TL_FIELD(Entity, y),
};

static const tl_field building_fields[] = {
    TL_LINK(Building, owner, "Person"), TL_FIELD(Building, till),
    TL_FIELD(Building, tables),         TL_FIELD(Building, guests),
    TL_ENUM(Building, use, town_uses),
};

static const tl_field car_fields[] = {
    TL_LINK(Car, driver, "Person"),
    TL_FIELD(Car, fuel),
    TL_FIELD(Car, trips),
    TL_FIELD(Car, electric),
};

static const tl_field person_fields[] = {
    TL_LINK(Person, home, "Building"),
    TL_LINK(Person, workplace, "Building"),
    TL_LINK(Person, car, "Car"),
    TL_FIELD(Person, money),
    TL_FIELD(Person, hunger),
    TL_FIELD(Person, mood),
    TL_FIELD(Person, age),
};

static const tl_field activity_fields[] = {
    TL_ENUM(Activity, state, town_states),
    TL_FIELD(Activity, ticks),
};

static const tl_field plan_fields[] = {
    TL_NEED(Plan, person, "Person"),
    TL_NEED(Plan, place, "Building"),
};

static const tl_field eat_out_fields[] = {TL_FIELD(EatOut, budget)};

static const tl_field workday_fields[] = {TL_FIELD(Workday, wage)};

static const tl_field walk_fields[] = {
    TL_NEED(Walk, destination, "Building"),
    TL_FIELD(Walk, progress),
};

static const tl_field drive_fields[] = {
    TL_NEED(Drive, car, "Car"),
    TL_NEED(Drive, destination, "Building"),
    TL_FIELD(Drive, progress),
};

static const tl_field wait_fields[] = {
    TL_NEED(WaitForTable, restaurant, "Building"),
    TL_FIELD(WaitForTable, patience),
};

static const tl_field order_fields[] = {
    TL_NEED(Order, restaurant, "Building"),
    TL_NEED(Order, waiter, "Person"),
    TL_ENUM(Order, dish, town_dishes),
};

static const tl_field eat_fields[] = {
    TL_NEED(Eat, restaurant, "Building"),
    TL_LINK(Eat, waiter, "Person"),
    TL_FIELD(Eat, courses_left),
};

static const tl_field pay_fields[] = {
    TL_NEED(Pay, restaurant, "Building"),
    TL_FIELD(Pay, amount),
};

static const tl_field work_fields[] = {
    TL_NEED(Work, office, "Building"),
    TL_FIELD(Work, hours_left),
};

static const tl_field chat_fields[] = {
    TL_NEED(Chat, companion, "Person"),
    TL_FIELD(Chat, warmth),
};

static const tl_field rest_fields[] = {TL_FIELD(Rest, length)};

const Table town_tables[DESCRIBED_COUNT] = {
    [KIND_CLOCK] = {clock_fields, TL_COUNT(clock_fields)},
    [BASE_ENTITY] = {entity_fields, TL_COUNT(entity_fields)},
    [KIND_BUILDING] = {building_fields, TL_COUNT(building_fields)},
    [KIND_CAR] = {car_fields, TL_COUNT(car_fields)},
    [KIND_PERSON] = {person_fields, TL_COUNT(person_fields)},
    [BASE_ACTIVITY] = {activity_fields, TL_COUNT(activity_fields)},
    [BASE_PLAN] = {plan_fields, TL_COUNT(plan_fields)},
    [KIND_EAT_OUT] = {eat_out_fields, TL_COUNT(eat_out_fields)},
    [KIND_WORKDAY] = {workday_fields, TL_COUNT(workday_fields)},
    [KIND_WALK] = {walk_fields, TL_COUNT(walk_fields)},
    [KIND_DRIVE] = {drive_fields, TL_COUNT(drive_fields)},
    [KIND_WAIT_FOR_TABLE] = {wait_fields, TL_COUNT(wait_fields)},
    [KIND_ORDER] = {order_fields, TL_COUNT(order_fields)},
    [KIND_EAT] = {eat_fields, TL_COUNT(eat_fields)},
    [KIND_PAY] = {pay_fields, TL_COUNT(pay_fields)},
    [KIND_WORK] = {work_fields, TL_COUNT(work_fields)},
    [KIND_CHAT] = {chat_fields, TL_COUNT(chat_fields)},
    [KIND_REST] = {rest_fields, TL_COUNT(rest_fields)},
};
