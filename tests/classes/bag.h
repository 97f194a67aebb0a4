/* A struct with room for every kind of list, of which each test describes a few. */
#ifndef CLASSES_BAG_H
#define CLASSES_BAG_H

#include "classes/both_ways.h"

typedef struct Item {
    int32_t weight, charm;
    char *label;
    int16_t *marks;
    uint8_t mark_count;
    struct Bag *owner, *maker;
    uint32_t tickets[2];
} Item;

typedef struct Bag {
    int32_t slots[4];
    int8_t slot_count;
    int32_t *numbers;
    int32_t number_count;
    uint8_t number_capacity;
    char **words;
    uint8_t word_count;
    Item pockets[3];
    uint8_t pocket_count;
    Item *items;
    int16_t item_count;
    size_t item_capacity;
    struct Bag *near[3];
    uint8_t near_count;
    struct Bag **friends;
    uint32_t friend_count;
} Bag;

/* Starts a release whose one class is a Bag with these fields. */
#define DESCRIBE_BAG(r, table) describe_bag(r, table, TL_COUNT(table))
void describe_bag(rig *r, const tl_field *fields, size_t count);
/* Frees what a loaded bag owns, and zeroes it. */
void bag_empty(rig *r, void *object);
/* Loads the file, and gives its first root. */
Bag *load_bag(rig *r);

#endif
