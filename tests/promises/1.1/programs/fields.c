/* What 1.1 added for C: lists, unions, flags, any text, objects with keys, and a save in steps.
 * Given a file, it loads that in place of its own save. */
#include "check.h"

typedef struct Task {
    const char *name;
    int64_t step;
    struct Task *steps;
    size_t step_count;
} Task;

typedef struct Point {
    float x, y;
} Point;

typedef struct Hero {
    char name[8];
    char initial;
    uint8_t mood, traits;
    Point route[4];
    uint8_t route_count;
    uint16_t *spells;
    size_t spell_count, spell_capacity;
    struct Hero **friends;
    size_t friend_count;
    int plan;
    union {
        Point goal;
        struct Hero *ward;
    } as;
    Task round, steps[4];
} Hero;

static Hero heroes[3];
static size_t hero_count;
static int losses, changes_told;

static const tl_enum_value moods[] = {{.name = "calm", .value = 0}, {.name = "cross", .value = 1}};
static const tl_enum_value traits[] = {{.name = "brave", .value = 1}, {.name = "shy", .value = 4}};
static const tl_field point_fields[] = {TL_FIELD(Point, x), TL_FIELD(Point, y)};
static const tl_field plans[] = {
    TL_EMPTY("rest", .when = 0),
    TL_STRUCT(Hero, as.goal, point_fields, .name = "walk", .when = 1),
    TL_LINK(Hero, as.ward, "Hero", .name = "guard", .when = 2),
};
static const tl_field hero_fields[] = {
    TL_FIELD(Hero, name),
    TL_FIELD(Hero, initial),
    TL_ENUM(Hero, mood, moods),
    TL_FLAGS(Hero, traits, traits),
    TL_STRUCTS(Hero, route, point_fields, TL_COUNTED_BY(Hero, route_count)),
    TL_LIST(Hero, spells, spell_count, TL_CAPACITY_IN(Hero, spell_capacity)),
    TL_LINK_LIST(Hero, friends, friend_count, "Hero"),
    TL_UNION(Hero, plan, plans),
};

/* The last three names of the asset are those of the release that saves. */
static Hero *spawn(size_t step_count)
{
    static const char *const asset[] = {"drink", "wait", "walk", "wait"};
    CHECK(hero_count < TL_COUNT(heroes));
    Hero *hero = &heroes[hero_count++];
    *hero = (Hero){.round = {"round", 0, hero->steps, step_count}};
    for (size_t i = 0; i < step_count; i++)
        hero->steps[i].name = asset[TL_COUNT(asset) - step_count + i];
    return hero;
}

static tl_object create(tl_call *call, void *user)
{
    (void)user;
    if (tl_value_text(tl_call_field(call, "name")).size > 0)
        return tl_object_of(spawn(4));
    tl_call_drop(call, "nobody is nameless");
    return 0;
}

static bool give_round(tl_call *call, void *user, tl_object hero, tl_child *child)
{
    (void)call, (void)user;
    child->object = tl_object_of(&((Hero *)tl_pointer(hero))->round);
    return child->index == 0;
}

static bool next_step(tl_call *call, void *user, tl_object parent, tl_child *child)
{
    (void)call, (void)user;
    const Task *task = tl_pointer(parent);
    size_t *next = child->iterator;
    if (*next == task->step_count)
        return false;
    child->object = tl_object_of(&task->steps[(*next)++]);
    return true;
}

static void visit(tl_call *call, void *user, tl_object object)
{
    (void)user;
    Task *task = tl_pointer(object);
    if (task->steps)
        tl_visit_position(call, "step", &task->step, true);
}

static const char *key(tl_call *call, void *user, tl_object task)
{
    (void)call, (void)user;
    return ((const Task *)tl_pointer(task))->name;
}

static void changed(tl_call *call, void *user, tl_object task, uint32_t changes)
{
    (void)call, (void)user;
    changes_told += tl_pointer(task) == &heroes[0].steps[0] && changes == TL_CHANGE_NEW;
}

static void on_loss(void *user, tl_loss loss, const tl_error *cause)
{
    (void)user;
    losses += loss == TL_LOSS_SUBTREE && strstr(cause->message, "nameless");
}

static void save(tl_registry *classes)
{
    Hero *all[] = {spawn(3), spawn(3), spawn(3)};
    Hero *ada = all[0];
    memcpy(ada->name, "Ad\xe9", 4);
    ada->initial = (char)-23;
    ada->mood = 9;
    ada->traits = 1 | 4 | 64;
    ada->route[ada->route_count++] = (Point){1, 2};
    ada->spells = (uint16_t[]){7, 500};
    ada->friends = all;
    ada->spell_count = ada->friend_count = 2;
    ada->plan = 2;
    ada->as.ward = all[1];
    ada->round.step = 1;
    memcpy(all[1]->name, "Bo", 3);
    all[1]->plan = 1;
    all[1]->as.goal = (Point){3, 4};

    tl_saver *saver =
        tl_saver_open("fields.tl", classes, NULL,
                      &(tl_save_options){.automatic_ids = true, .check_notices = true});
    tl_saver_begin_trees(saver, "Hero", all, 3);
    tl_saver_touch(saver, "Hero", all[1]);
    all[1]->plan = 0;
    while (tl_saver_step(saver, 1000) == TL_MORE)
        continue;
    CHECK(tl_saver_progress(saver) == 1 && tl_saver_commit(saver, &error));
    hero_count = 0;
}

int main(int argc, char **argv)
{
    tl_registry *classes = tl_registry_create(NULL);
    tl_registry_add(classes, &(tl_class){TL_CLASS(Hero, hero_fields), .create = create,
                                         .next_child = give_round, .child_class = "Task"});
    tl_registry_add(classes, &(tl_class){.name = "Task",
                                         .visit = visit,
                                         .next_child = next_step,
                                         .iterator_size = sizeof(size_t),
                                         .key = key,
                                         .changed = changed});
    if (argc < 2)
        save(classes);
    CHECK(tl_load(argc < 2 ? "fields.tl" : argv[1], classes, NULL,
                  &(tl_load_options){.on_loss = on_loss}, &error));
    tl_registry_destroy(classes);

    const Hero *ada = &heroes[0];
    const Hero *bo = &heroes[1];
    CHECK(hero_count == 2 && losses == 1 && changes_told == 1);
    CHECK(SAME(ada->name, "Ad\xe9") && ada->initial == (char)-23);
    CHECK(ada->mood == 9 && ada->traits == 69 && ada->route_count == 1 && ada->route[0].y == 2);
    CHECK(ada->spell_count == 2 && ada->spell_capacity == 2 && ada->spells[1] == 500);
    CHECK(ada->friend_count == 2 && ada->friends[0] == ada && ada->friends[1] == bo);
    CHECK(ada->plan == 2 && ada->as.ward == bo && bo->plan == 1 && bo->as.goal.y == 4);
    CHECK(!bo->spells && SAME(ada->steps[ada->round.step].name, "walk"));
    free(ada->spells);
    free(ada->friends);
    return passed();
}
