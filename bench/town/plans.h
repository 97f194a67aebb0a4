/** Making plans and carrying them out. */
#ifndef TOWN_PLANS_H
#define TOWN_PLANS_H

#include "world.h"

/** A new tree for `person`: a day at work, or a meal at `restaurant`. Null if memory ran out. */
Plan *plan_create(Town *town, Person *person, Building *restaurant);
/** Gives a tree's activities back to the town. */
void plan_destroy(Town *town, Plan *plan);
/** Spends one tick on the first activity that is not done. */
void plan_advance(Plan *plan);
/** The entity that the next tick changes beside the plan's own person, or null. */
const Entity *plan_bystander(const Plan *plan);

#endif
