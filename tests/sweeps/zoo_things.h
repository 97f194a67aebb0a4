/* The zoo's objects, and what its files share. */
#ifndef SWEEPS_ZOO_THINGS_H
#define SWEEPS_ZOO_THINGS_H

#include "support/require.h"
#include "sweeps/zoo.h"

#include <string.h>

/* Scalars alone. */
typedef struct Animal {
    Thing thing;
    bool tame;
    int8_t mood;
    uint16_t age;
    uint8_t habits;
    char initial;
    int32_t height;
    uint64_t steps;
    float speed;
    double weight;
    char name[8];
    uint8_t diet;
    struct Animal *mate;
    struct Pen *home;
    /* Only in the modded edition. */
    int16_t magic;
    Thing *familiar;
} Animal;

/* A second base class. */
typedef struct Badge {
    int32_t rank;
    Thing *mentor;
} Badge;

typedef struct Spot {
    float x;
    char *label;
    Thing *near;
    Thing *ground;
} Spot;

typedef enum errand {
    CHORE_NONE,
    CHORE_PAINT,
    CHORE_SWEEP,
    CHORE_FETCH,
    CHORE_WEIGH
} errand;

typedef struct Chore {
    uint8_t errand;
    uint8_t weight_count;
    union {
        char *colour;
        Spot spot;
        Thing *stray;
        float *weights;
    };
} Chore;

/* Every other kind of field. The modded edition's Lair is one too. */
typedef struct Pen {
    Thing thing;
    char *sign;
    uint8_t key[4];
    int16_t heights[3];
    double angles[2];
    bool doors[2];
    Spot centre;
    Spot corners[2];
    Thing *neighbours[2];
    Thing *supports[2];
    Badge *warden;
    uint32_t ticket;
    uint32_t founder;
    uint64_t view;
    uint8_t floor, roof, fence;
    Chore today;
    Chore *chores;
    uint8_t chore_count, chore_capacity;
    int16_t *rations;
    int32_t ration_count;
    Thing **suppliers;
    size_t supplier_count;
    Thing *visitors[3];
    int8_t visitor_count;
} Pen;

/* Described by `visit`. */
typedef struct Keeper {
    Thing thing;
    Badge badge;
    Pen *pen;
    size_t ward_count;
    Thing *wards[3];
    size_t score_count;
    int16_t scores[3][2];
    size_t sample_count;
    float samples[4];
    uint32_t shift;
    Thing *boss;
    Thing *called[2];
    Thing *favourite;
    tl_text motto;
    tl_bytes note;
} Keeper;

/* Known to the library by a handle. */
typedef struct Ticket {
    Thing thing;
    uint32_t price;
    uint64_t pair;
} Ticket;

enum {
    NO_TICKET = 0xffff
};

Thing *zoo_make(zoo *park, const char *class_name, size_t size);
void zoo_adopt(Thing *parent, Thing *child, const char *slot);
/* Frees the object and its descendants. */
void zoo_free_tree(zoo *park, Thing *root);
/* Counts and traces a callback, and fails it if its turn has come. True if it may go on. */
bool zoo_enter(tl_call *call, char event, uint64_t detail);
/* The object of a callback, which is a pointer or a Ticket's handle. */
Thing *zoo_thing(tl_call *call, tl_object object);
/* A copy with a NUL after it, to be freed with free. */
char *zoo_copy(const void *data, size_t size);

#endif
