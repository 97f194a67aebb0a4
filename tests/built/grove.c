#include "built/grove.h"

#include "support/require.h"

#include <string.h>

void grove_build(grove *game, const char *text, bool is_running)
{
    *game = (grove){.twigs = must_allocate(strlen(text) + 1, sizeof(Twig)), .count = 1};
    Twig *parent = game->twigs;
    strcpy(parent->name, "keeper"); /* NOLINT(clang-analyzer-security.insecureAPI.strcpy) */
    while (*text) {
        size_t size = strcspn(text, "() ");
        if (!size) {
            parent = *text == '(' ? parent->last : *text == ')' ? parent->parent : parent;
            REQUIRE(parent, "the brackets do not match");
            text++;
            continue;
        }
        Twig *twig = &game->twigs[game->count];
        *twig = (Twig){.state = is_running ? (int32_t)game->count : 0, .parent = parent};
        memcpy(twig->name, text, size);
        *(parent->last ? &parent->last->next : &parent->first) = twig;
        parent->last = twig;
        game->count++;
        text += size;
    }
}

void grove_release(grove *game)
{
    REQUIRE(game->open_iterators == 0, "an iterator was not ended");
    free(game->twigs);
}

Twig *grove_find(const grove *game, const char *name)
{
    Twig *twig = game->twigs;
    while (strcmp(twig->name, name) != 0)
        twig++;
    return twig;
}

static bool may_go_on(tl_call *call, grove *game)
{
    if (++game->callbacks == game->fail_at)
        tl_call_fail(call, "on strike");
    return tl_call_ok(call);
}

typedef struct iterator {
    const Twig *next;
    const struct iterator *self;
} iterator;

static bool next_child(tl_call *call, void *user, tl_object parent, tl_child *child)
{
    grove *game = user;
    iterator *at = child->iterator;
    if (!at->self) {
        *at = (iterator){((const Twig *)tl_pointer(parent))->first, at};
        game->open_iterators++;
    }
    REQUIRE(at->self == at, "an iterator has moved");
    child->object = tl_object_of(at->next);
    at->next = at->next ? at->next->next : NULL;
    return may_go_on(call, game) && child->object;
}

static void end_children(tl_call *call, void *user, tl_object parent, tl_child *child)
{
    (void)call, (void)parent;
    REQUIRE(((iterator *)child->iterator)->self == child->iterator, "an iterator has moved");
    ((grove *)user)->open_iterators--;
}

static void identify(tl_call *call, void *game, tl_identity *identity)
{
    const Twig *twig = tl_pointer(identity->object);
    may_go_on(call, game);
    identity->class_name = strchr(twig->name, '!') ? "Fruit" : NULL;
}

static const char *key(tl_call *call, void *game, tl_object object)
{
    static char text[sizeof(((Twig *)NULL)->name)];
    memcpy(text, ((const Twig *)tl_pointer(object))->name, sizeof text);
    text[strcspn(text, "!")] = '\0';
    return may_go_on(call, game) ? text : NULL;
}

static void visit(tl_call *call, void *game, tl_object object)
{
    Twig *twig = tl_pointer(object);
    tl_object parent = 0;
    if (may_go_on(call, game) && tl_call_parent(call, NULL, &parent))
        REQUIRE(tl_pointer(parent) == twig->parent, "%s has the wrong parent", twig->name);
    REQUIRE(parent || !tl_call_ok(call), "%s has no parent", twig->name);
    tl_visit_position(call, "position", &twig->position, twig->state != 0);
}

static void changed(tl_call *call, void *user, tl_object object, uint32_t changes)
{
    grove *game = user;
    Twig *twig = tl_pointer(object);
    char letters[8] = "";
    for (size_t bit = 0; bit < 6; bit++)
        if (changes >> bit & 1)
            letters[strlen(letters)] = "NCLOPF"[bit];
    size_t used = strlen(game->log);
    snprintf(game->log + used, sizeof game->log - used, "%s:%s ", twig->name, letters);
    if (changes == TL_CHANGE_FAILED)
        return;
    REQUIRE(!twig->is_told && !(twig->parent && twig->parent->is_told),
            "%s is told twice, or after its parent", twig->name);
    twig->is_told = true;
    may_go_on(call, game);
}

static tl_object find_root(tl_call *call, void *user)
{
    grove *game = user;
    if (tl_call_node(call)->depth > 0 || (tl_call_is_a(call, "Keeper") && game->keepers++))
        tl_call_drop(call, "a root is out of place");
    if (!may_go_on(call, game))
        return 0;
    return tl_object_of(tl_call_is_a(call, "Keeper") ? game->twigs : &game->post);
}

static void discard(tl_call *call, void *user, tl_object object)
{
    (void)call, (void)user;
    REQUIRE(false, "%s is the engine's, and was discarded", ((Twig *)tl_pointer(object))->name);
}

tl_registry *grove_classes(bool with_changed, const tl_allocator *allocator)
{
    static const tl_field fields[] = {TL_FIELD(Twig, state), TL_LINK(Twig, link, "Twig"),
                                      TL_NEED(Twig, need, "Post")};
    static const tl_field post_fields[] = {TL_NEED(Twig, need, "Twig")};
    tl_class twig = {.name = "Keeper",
                     .create = find_root,
                     .child_class = "Twig",
                     .next_child = next_child,
                     .iterator_size = sizeof(iterator),
                     .end_children = end_children,
                     .changed = with_changed ? changed : NULL};
    tl_registry *classes = tl_registry_create(allocator);
    tl_registry_add(classes, &twig);
    twig.name = "Twig";
    twig.fields = fields;
    twig.field_count = TL_COUNT(fields);
    twig.create = NULL;
    twig.identify = identify;
    twig.key = key;
    twig.visit = visit;
    twig.discard = discard;
    tl_registry_add(classes, &twig);
    tl_registry_add(classes, &(tl_class){.name = "Fruit", .base = "Twig"});
    tl_registry_add(
        classes,
        &(tl_class){.name = "Post", .fields = post_fields, .field_count = 1, .create = find_root});
    return classes;
}

bool grove_save(grove *game, tl_registry *classes, const tl_sink *sink, tl_save_options options,
                tl_error *error)
{
    options.automatic_ids = true;
    tl_saver *saver = tl_saver_open_sink(sink, classes, game, &options);
    tl_saver_add_tree(saver, "Keeper", game->twigs);
    tl_saver_add_tree(saver, "Post", &game->post);
    return tl_saver_commit(saver, error);
}

static void count_loss(void *user, tl_loss loss, const tl_error *cause)
{
    grove *game = user;
    game->losses += loss == TL_LOSS_SUBTREE;
    game->last_loss = *cause;
}

bool grove_load(grove *game, tl_registry *classes, const tl_source *source, tl_load_options options,
                tl_error *error)
{
    options.on_loss = count_loss;
    tl_loader *loader = tl_loader_open_source(source, classes, game, &options);
    uint64_t id;
    while (tl_loader_step(loader, TL_NO_DEADLINE) == TL_WAITING &&
           tl_loader_awaited(loader, &id, 1))
        tl_loader_decline(loader, id);
    return tl_loader_close(loader, error);
}
