#include "plans.h"
#include "random.h"
#include "town.h"

#include <stdlib.h>

/* A root, by its place in the town's list and the id that it is sorted by. */
typedef struct Listing {
    uint64_t id;
    size_t root;
} Listing;

/* The plans and then the restaurants, each by id, so that the saving order has no say in who acts
 * first or where anyone eats. */
struct Directory {
    size_t plan_count, restaurant_count;
    Listing listings[];
};

static int by_id(const void *left, const void *right)
{
    const Listing *a = left;
    const Listing *b = right;
    return a->id != b->id ? (a->id > b->id) - (a->id < b->id)
                          : (a->root > b->root) - (a->root < b->root);
}

static const Entity *person_of_plan(const Object *root)
{
    return is_plan(root) ? (const Entity *)((const Plan *)root)->person : NULL;
}

static const Entity *as_restaurant(const Object *root)
{
    bool serves = root->kind == KIND_BUILDING && ((const Building *)root)->use == USE_RESTAURANT;
    return serves ? (const Entity *)root : NULL;
}

/* Lists the roots for which `key` gives an entity, and returns their count. */
static size_t list(const Town *town, const Entity *(*key)(const Object *), Listing *listings)
{
    size_t count = 0;
    for (size_t i = 0; i < town->root_count; i++) {
        const Entity *entity = key(town->roots[i]);
        if (entity)
            listings[count++] = (Listing){entity->id, i};
    }
    qsort(listings, count, sizeof *listings, by_id);
    return count;
}

static struct Directory *directory_create(const Town *town)
{
    struct Directory *directory = malloc(sizeof *directory + town->root_count * sizeof(Listing));
    if (directory) {
        directory->plan_count = list(town, person_of_plan, directory->listings);
        directory->restaurant_count =
            list(town, as_restaurant, directory->listings + directory->plan_count);
    }
    return directory;
}

static Building *pick_restaurant(Town *town)
{
    const struct Directory *directory = town->directory;
    if (directory->restaurant_count == 0)
        return NULL;
    size_t pick = random_below(&town->clock->random, (uint32_t)directory->restaurant_count);
    return (Building *)town->roots[directory->listings[directory->plan_count + pick].root];
}

bool town_tick(Town *town)
{
    if (!town->directory)
        town->directory = directory_create(town);
    if (!town->directory)
        return false;
    town->clock->tick++;
    for (size_t i = 0; i < town->directory->plan_count; i++) {
        Object **root = &town->roots[town->directory->listings[i].root];
        Plan *plan = (Plan *)*root;
        if (plan->activity.state != STATE_DONE) {
            plan_advance(plan);
            continue;
        }
        Plan *next = plan_create(town, plan->person, pick_restaurant(town));
        if (!next)
            return false;
        plan_destroy(town, plan);
        *root = &next->activity.object;
    }
    return true;
}
