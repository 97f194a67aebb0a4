#include <stdio.h>
#include <treeline.h>

typedef struct Restaurant {
    char name[16];
} Restaurant;

typedef struct Activity {
    char verb[8];
    Restaurant *at;        /* A need: it exists before the activity is created. */
    struct Activity *next; /* Its child. */
} Activity;

typedef struct World {
    Restaurant restaurant;
    Activity activities[4];
    size_t count;
} World;

static const tl_field restaurant_fields[] = {TL_FIELD(Restaurant, name)};
static const tl_field activity_fields[] = {TL_FIELD(Activity, verb),
                                           TL_NEED(Activity, at, "Restaurant")};

static tl_object create(tl_call *call, void *user)
{
    World *world = user;
    printf("%s\n", tl_call_class(call)->name);
    if (tl_call_is_a(call, "Restaurant"))
        return tl_object_of(&world->restaurant);
    if (world->count < TL_COUNT(world->activities))
        return tl_object_of(&world->activities[world->count++]);
    tl_call_fail(call, "the day is full");
    return 0;
}

static bool next_child(tl_call *call, void *user, tl_object parent, tl_child *child)
{
    (void)call, (void)user;
    child->object = tl_object_of(((Activity *)tl_pointer(parent))->next);
    return child->index == 0 && child->object;
}

static void attach(tl_call *call, void *user, tl_object parent, tl_object child, const char *slot)
{
    (void)call, (void)user, (void)slot;
    ((Activity *)tl_pointer(parent))->next = tl_pointer(child);
}

int main(void)
{
    tl_registry *classes = tl_registry_create(NULL);
    tl_registry_add(classes,
                    &(tl_class){TL_CLASS(Restaurant, restaurant_fields), .create = create});
    tl_registry_add(classes, &(tl_class){TL_CLASS(Activity, activity_fields), .create = create,
                                         .next_child = next_child, .attach = attach});

    Restaurant anchor = {"The Anchor"};
    Activity pay = {.verb = "pay"};
    Activity eat = {"eat", &anchor, &pay};
    tl_saver *saver =
        tl_saver_open("hello.tl", classes, NULL, &(tl_save_options){.automatic_ids = true});
    tl_saver_add_tree(saver, "Activity", &eat); /* Any order will do. */
    tl_saver_add_tree(saver, "Restaurant", &anchor);

    World world = {0};
    tl_error error;
    bool ok = tl_saver_commit(saver, &error) && tl_load("hello.tl", classes, &world, NULL, &error);
    tl_registry_destroy(classes);
    const Activity *plan = &world.activities[0];
    puts(ok ? plan->at->name : error.message);
    return ok && plan->at == &world.restaurant && plan->next == &world.activities[1] ? 0 : 1;
}
