#include "steps/bazaar.h"

#include "support/require.h"

#include <assert.h>
#include <string.h>

/* ---- The classes ---- */

static tl_object object_of(const bazaar *game, const Stall *stall)
{
    if (!stall || !game->ways.handles)
        return tl_object_of(stall);
    return (tl_object)stall->generation << 8 | (tl_object)(stall - game->stalls + 1);
}

/* Null for none, and for a stale handle. */
static Stall *stall_of(bazaar *game, tl_object object)
{
    if (!object || !game->ways.handles)
        return tl_pointer(object);
    Stall *stall = &game->stalls[(object & 255) - 1];
    return stall->serial && stall->generation == object >> 8 ? stall : NULL;
}

static void *locate(tl_call *call, void *game, tl_object object)
{
    (void)call;
    return stall_of(game, object);
}

static void identify(tl_call *call, void *user, tl_identity *identity)
{
    (void)call;
    const Stall *stall = stall_of(user, identity->object);
    REQUIRE(!stall || stall->serial, "a stall was read after it had been destroyed");
    if (!(identity->dead = !stall) && (identity->external = stall->is_external))
        identity->id = stall->id;
    identity->class_name = stall && stall->is_of_the_mod ? "Shrine" : "Stall";
}

static void identify_badge(tl_call *call, void *game, tl_identity *identity)
{
    identity->object -= offsetof(Stall, badge);
    identify(call, game, identity);
}

static bool next_child(tl_call *call, void *game, tl_object parent, tl_child *child)
{
    (void)call;
    const Stall *next =
        child->index ? stall_of(game, child->object)->next : stall_of(game, parent)->first;
    return (child->object = object_of(game, next)) != 0;
}

static bool find_parent(tl_call *call, void *game, tl_object object, tl_identity *parent)
{
    (void)call;
    return (parent->object = object_of(game, stall_of(game, object)->parent)) != 0;
}

static void visit(tl_call *call, void *game, tl_object object)
{
    Stall *stall = stall_of(game, object);
    int32_t twice = 2 * stall->value;
    if (stall->value % 3 == 0)
        tl_visit_plain(call, "twice", TL_KIND_INT, &twice, sizeof twice);
}

/* The lowest free place, so that an address comes again soon. Null if there is none. */
static Stall *take_stall(bazaar *game)
{
    Stall *stall = game->stalls;
    while (stall < game->stalls + BAZAAR_ROOM && stall->serial)
        stall++;
    if (stall == game->stalls + BAZAAR_ROOM)
        return NULL;
    uint32_t serial = ++game->serials;
    *stall = (Stall){.id = 5000 + serial,
                     .serial = serial,
                     .generation = (uint16_t)(stall->generation + 1U),
                     .is_listed = true};
    return stall;
}

static void adopt(Stall *parent, Stall *child)
{
    assert(parent && child);
    Stall **end = &parent->first;
    while (*end)
        end = &(*end)->next;
    (*end = child)->parent = parent;
}

static tl_object create(tl_call *call, void *game)
{
    (void)call;
    return object_of(game, take_stall(game));
}

static void attach(tl_call *call, void *game, tl_object parent, tl_object child, const char *slot)
{
    (void)call, (void)slot;
    adopt(stall_of(game, parent), stall_of(game, child));
}

static tl_field reference(bazaar_ways ways, const char *name, size_t offset, tl_kind kind,
                          bool weak)
{
    size_t size = ways.handles ? sizeof(tl_object) : sizeof(void *);
    return (tl_field){.name = name,
                      .offset = offset,
                      .size = size,
                      .kind = kind,
                      .weak = weak,
                      .target = "Stall",
                      .as = ways.handles ? TL_AS_HANDLE : TL_AS_POINTER};
}

static tl_registry *describe(bazaar_ways ways, bool has_mod)
{
    static const tl_field badge_fields[] = {TL_FIELD(Badge, rank)};
    static const tl_base badge = {"Badge", offsetof(Stall, badge)};
    const tl_field fields[] = {
        TL_ID(Stall, id),
        TL_FIELD(Stall, serial),
        TL_FIELD(Stall, value),
        reference(ways, "link", offsetof(Stall, link), TL_KIND_LINK, false),
        reference(ways, "weak", offsetof(Stall, weak), TL_KIND_LINK, true),
        reference(ways, "need", offsetof(Stall, need), TL_KIND_NEED, false),
        TL_FIELD(Stall, rumour),
        reference(ways, "rival", offsetof(Stall, rival), TL_KIND_LINK, false)};
    tl_registry *classes = tl_registry_create(NULL);
    tl_registry_add(classes,
                    &(tl_class){TL_CLASS(Badge, badge_fields), .identify = identify_badge});
    tl_registry_add(classes, &(tl_class){.name = "Stall",
                                         .fields = fields + ways.automatic_ids,
                                         .field_count = TL_COUNT(fields) - ways.automatic_ids -
                                                        (has_mod ? 0U : 2U),
                                         .bases = ways.lists_badges ? &badge : NULL,
                                         .base_count = ways.lists_badges,
                                         .create = create,
                                         .identify = identify,
                                         .next_child = next_child,
                                         .attach = attach,
                                         .locate = ways.handles ? locate : NULL,
                                         .parent = ways.has_parent ? find_parent : NULL,
                                         .visit = ways.visits ? visit : NULL,
                                         .referable = true});
    if (has_mod)
        tl_registry_add(classes, &(tl_class){.name = "Shrine", .base = "Stall", .create = create});
    return classes;
}

/* ---- Playing ---- */

static Stall *root_of(Stall *stall)
{
    while (stall->parent)
        stall = stall->parent;
    return stall;
}

static void touch(bazaar *game, Stall *stall)
{
    stall = game->ways.has_parent && rng_chance(game->random, 50) ? stall : root_of(stall);
    if (game->ways.handles)
        tl_saver_touch_handle(game->saver, "Stall", object_of(game, stall));
    else if (game->ways.lists_badges && rng_chance(game->random, 30))
        tl_saver_touch(game->saver, "Badge", &stall->badge);
    else if (rng_chance(game->random, 30))
        tl_saver_touch_trees(game->saver, "Stall", ((Stall *[]){NULL, stall, stall}), 3);
    else
        tl_saver_touch(game->saver, "Stall", stall);
}

/* Null now and then. */
static Stall *pick(bazaar *game)
{
    Stall *stall =
        &game->stalls[rng_below(game->random, rng_between(game->random, 1, BAZAAR_ROOM))];
    return stall->serial ? stall : NULL;
}

/* Whether a strong reference may lead to it. */
static bool is_saved(const bazaar *game, Stall *stall)
{
    return stall->is_external || root_of(stall)->is_listed ||
           (game->ways.reachable && (game->ways.has_parent || !stall->parent));
}

static void refer(bazaar *game, Stall *stall)
{
    Stall *targets[] = {pick(game), pick(game), pick(game)};
    bool may_be_weak = targets[1] && (!targets[1]->parent || is_saved(game, targets[1]));
    stall->link = targets[0] && is_saved(game, targets[0]) ? object_of(game, targets[0]) : 0;
    stall->weak = may_be_weak ? object_of(game, targets[1]) : 0;
    stall->need = stall->parent && targets[2] && !targets[2]->parent && is_saved(game, targets[2])
                      ? object_of(game, targets[2])
                      : 0;
}

static void give_birth(bazaar *game, Stall *parent)
{
    Stall *stall = take_stall(game);
    if (!stall)
        return;
    stall->value = (int32_t)rng_below(game->random, 1000);
    if (parent && !parent->is_external) {
        touch(game, parent);
        adopt(parent, stall);
    } else if (!game->ways.kept) {
        stall->is_listed = rng_chance(game->random, 75);
        stall->is_external = rng_chance(game->random, 10);
    }
    refer(game, stall);
}

static void detach(Stall *stall)
{
    Stall **link = stall->parent ? &stall->parent->first : NULL;
    while (link && *link != stall)
        link = &(*link)->next;
    if (link)
        *link = stall->next;
    stall->parent = stall->next = NULL;
}

/* Handles may go stale, but pointers are cleared. */
static void destroy(bazaar *game, Stall *stall)
{
    while (stall->first)
        destroy(game, stall->first);
    tl_object object = object_of(game, stall);
    for (Stall *each = game->stalls; !game->ways.handles && each < game->stalls + BAZAAR_ROOM;
         each++) {
        if (each->serial &&
            (each->link == object || each->weak == object || each->need == object)) {
            touch(game, each);
            each->link = each->weak = each->need = 0;
        }
    }
    tl_kept_forget(game->kept, "Stall", object);
    detach(stall);
    uint16_t generation = stall->generation;
    memset(stall, 1, sizeof *stall);
    stall->serial = 0;
    stall->generation = generation;
}

void bazaar_play(bazaar *game)
{
    Stall *stall = pick(game);
    Stall *other = pick(game);
    uint64_t deed = rng_below(game->random, 6);
    if (!stall || deed == 0) {
        give_birth(game, other);
        return;
    }
    touch(game, stall);
    if (deed == 1) {
        destroy(game, stall);
    } else if (deed == 2) {
        refer(game, stall);
    } else if (deed == 3 && other && !other->is_external && stall->parent &&
               root_of(stall) != root_of(other)) {
        touch(game, other);
        detach(stall);
        adopt(other, stall);
    } else {
        stall->value++;
    }
}

/* ---- The game ---- */

static void ignore_loss(void *user, tl_loss loss, const tl_error *cause)
{
    (void)user, (void)loss, (void)cause;
}

tl_saver *bazaar_open_saver(bazaar *game, const tl_sink *sink, tl_save_options options,
                            bool in_steps)
{
    const bazaar_ways *ways = &game->ways;
    options.automatic_ids = ways->automatic_ids;
    options.reachable = ways->reachable;
    options.check_notices = ways->check_notices;
    options.kept = game->kept;
    options.on_loss = ignore_loss;
    tl_saver *saver = tl_saver_open_sink(sink, game->classes, game, &options);
    const char *class_name = ways->lists_badges ? "Badge" : "Stall";
    if (in_steps)
        tl_saver_begin_handles(game->saver = saver, class_name, NULL, 0);
    for (Stall *stall = game->stalls; stall < game->stalls + BAZAAR_ROOM; stall++) {
        if (!stall->serial || stall->parent || !stall->is_listed)
            continue;
        const void *pointer = ways->lists_badges ? (void *)&stall->badge : (void *)stall;
        tl_object root = ways->handles ? object_of(game, stall) : tl_object_of(pointer);
        if (!in_steps || stall->serial % 7 == 0)
            tl_saver_add_handle(saver, class_name, root);
        else if (ways->handles)
            tl_saver_begin_handles(saver, class_name, &root, 1);
        else
            tl_saver_begin_trees(saver, class_name, &pointer, 1);
    }
    return saver;
}

/* Saves the game with a mod's fields and classes, and loads it without. */
static void lose_the_mod(bazaar *game)
{
    for (Stall *stall = game->stalls; stall < game->stalls + BAZAAR_ROOM; stall++) {
        stall->rumour = stall->value + 1;
        stall->rival = object_of(game, pick(game));
        stall->is_of_the_mod = rng_chance(game->random, 10);
    }
    tl_buffer file = {0};
    tl_error error;
    tl_registry *plain = game->classes;
    game->classes = describe(game->ways, true);
    REQUIRE(tl_saver_commit(
                bazaar_open_saver(game, &(tl_sink){.buffer = &file}, (tl_save_options){0}, false),
                &error),
            "%s", error.message);
    tl_registry_destroy(game->classes);
    game->classes = plain;
    memset(game->stalls, 0, sizeof game->stalls);
    tl_load_options options = {.unknown_classes = TL_UNKNOWN_KEEP,
                               .unknown_fields = TL_UNKNOWN_KEEP,
                               .kept = game->kept = tl_kept_create(NULL)};
    tl_loader *loader = tl_loader_open_source(&(tl_source){.data = file.data, .size = file.size},
                                              plain, game, &options);
    tl_loader_step(loader, TL_NO_DEADLINE);
    REQUIRE(tl_loader_close(loader, &error), "%s", error.message);
    tl_buffer_release(&file);
}

bazaar_ways bazaar_random_ways(rng *random)
{
    bazaar_ways ways;
    bool *const each[] = {&ways.handles,      &ways.automatic_ids, &ways.reachable,
                          &ways.kept,         &ways.has_parent,    &ways.visits,
                          &ways.lists_badges, &ways.check_notices};
    for (size_t i = 0; i < TL_COUNT(each); i++)
        *each[i] = rng_chance(random, 35);
    ways.lists_badges &= !ways.handles;
    return ways;
}

bazaar *bazaar_create(bazaar_ways ways, rng *random)
{
    bazaar *game = must_allocate(1, sizeof *game);
    *game = (bazaar){.ways = ways, .random = random, .classes = describe(ways, false)};
    for (uint64_t count = rng_below(random, BAZAAR_ROOM / 2); count > 0; count--)
        give_birth(game, rng_chance(random, 60) ? pick(game) : NULL);
    for (Stall *stall = game->stalls; stall->serial; stall++)
        refer(game, stall);
    if (ways.kept)
        lose_the_mod(game);
    return game;
}

void bazaar_destroy(bazaar *game)
{
    tl_kept_destroy(game->kept);
    tl_registry_destroy(game->classes);
    free(game);
}
