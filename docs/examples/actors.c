/* Actor classes that keep plain ids in their fields, are found by name, and register themselves.
 * In a game each class has a source file of its own, and no file lists them all. */
#include "example.h"

#include <treeline/register.h>

/* ---- The engine ---- */

tl_class_list actor_classes;

typedef uint32_t ActorId;

typedef struct Actor {
    const tl_class *type;
    ActorId id;
    int health;
} Actor;

typedef struct Level {
    Actor *actors[64]; /* By id. */
} Level;

static Actor *spawn(Level *level, const tl_class *type, uint64_t id)
{
    if (!type || id == 0 || id >= TL_COUNT(level->actors) || level->actors[id])
        return NULL;
    Actor *actor = allocate(type->size);
    *actor = (Actor){.type = type, .id = (ActorId)id, .health = 100};
    return level->actors[id] = actor;
}

static tl_object actor_create(tl_call *call, void *level)
{
    Actor *actor = spawn(level, tl_call_class(call), tl_call_id(call));
    if (!actor)
        tl_call_fail(call, "the level has no room for this id");
    return tl_object_of(actor);
}

static void actor_identify(tl_call *call, void *level, tl_identity *identity)
{
    (void)call, (void)level;
    const Actor *actor = tl_pointer(identity->object);
    identity->class_name = actor->type->name;
}

static const tl_field actor_fields[] = {TL_ID(Actor, id), TL_FIELD(Actor, health)};
TL_REGISTER(actor_classes, Actor, TL_CLASS(Actor, actor_fields), .create = actor_create,
            .identify = actor_identify);

/* ---- door.c ---- */

typedef struct Door {
    Actor actor;
    bool locked;
} Door;

static const tl_field door_fields[] = {TL_FIELD(Door, locked)};
TL_REGISTER(actor_classes, Door, TL_CLASS(Door, door_fields), .base = "Actor");

/* ---- guard.c ---- */

typedef struct Guard {
    Actor actor;
    ActorId post;
    ActorId enemy; /* It may have died since the guard last looked. */
} Guard;

static const tl_field guard_fields[] = {
    TL_LINK(Guard, post, "Door", .as = TL_AS_ID),
    TL_LINK(Guard, enemy, "Actor", .as = TL_AS_ID, .weak = true),
};
TL_REGISTER(actor_classes, Guard, TL_CLASS(Guard, guard_fields), .base = "Actor");

/* ---- The game ---- */

static void *spawn_named(Level *level, tl_registry *classes, const char *name, ActorId id)
{
    Actor *actor = spawn(level, tl_registry_class(classes, tl_registry_find(classes, name)), id);
    EXPECT(actor != NULL);
    return actor;
}

static bool save(const Level *level, tl_registry *classes, tl_error *error)
{
    tl_saver *saver = tl_saver_open("level.tl", classes, NULL, NULL);
    for (size_t id = 1; id < TL_COUNT(level->actors); id++)
        if (level->actors[id])
            tl_saver_add_tree(saver, "Actor", level->actors[id]);
    return tl_saver_commit(saver, error);
}

static void level_clear(Level *level)
{
    for (size_t id = 1; id < TL_COUNT(level->actors); id++)
        free(level->actors[id]);
    *level = (Level){0};
}

int main(void)
{
    tl_registry *classes = tl_registry_create(NULL);
    tl_registry_add_list(classes, &actor_classes);

    Level level = {0};
    Guard *guard = spawn_named(&level, classes, "Guard", 7);
    Door *door = spawn_named(&level, classes, "Door", 40);
    door->locked = true;
    guard->post = door->actor.id;
    guard->enemy = 13;

    tl_error error;
    or_exit(save(&level, classes, &error), &error);
    level_clear(&level);
    or_exit(tl_load("level.tl", classes, &level, NULL, &error), &error);

    guard = (Guard *)level.actors[7];
    EXPECT(strcmp(guard->actor.type->name, "Guard") == 0);
    EXPECT(guard->post == 40 && ((Door *)level.actors[guard->post])->locked);
    EXPECT(guard->enemy == 0);
    level_clear(&level);
    tl_registry_destroy(classes);
    return 0;
}
