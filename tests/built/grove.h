/* An engine that builds trees from text and owns their nodes, for the tests of keys. */
#ifndef BUILT_GROVE_H
#define BUILT_GROVE_H

#include <treeline.h>

/* A name that ends with '!' makes a node of class Fruit, and any other a Twig. */
typedef struct Twig {
    char name[12];
    int32_t state;
    int64_t position;
    struct Twig *link;
    struct Twig *need;
    struct Twig *parent, *first, *last, *next;
    bool is_told;
} Twig;

typedef struct grove {
    Twig *twigs; /* The first is the Keeper, whose children are the trees. */
    size_t count;
    Twig post; /* A root that a load creates. */
    char log[512];
    size_t keepers; /* That the load has met. */
    size_t losses;
    tl_error last_loss;
    size_t callbacks;
    size_t fail_at; /* The callback that fails, counted from 1; zero for none. */
    size_t open_iterators;
} grove;

/* `changed` may be left out of the classes. `allocator` may be null. */
tl_registry *grove_classes(bool with_changed, const tl_allocator *allocator);

/* Builds from text like "a(b c(d))". Each node's state is its number, if `is_running`. */
void grove_build(grove *game, const char *text, bool is_running);
void grove_release(grove *game);
/* The first with that name. */
Twig *grove_find(const grove *game, const char *name);

/* Saves the keeper, and then the post. */
bool grove_save(grove *game, tl_registry *classes, const tl_sink *sink, tl_save_options options,
                tl_error *error);
/* `changed` logs "name:" and a letter for each change: New, Child, Lost, Order, Position, Failed.
 */
bool grove_load(grove *game, tl_registry *classes, const tl_source *source, tl_load_options options,
                tl_error *error);

#endif
