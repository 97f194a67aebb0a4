/* A class with one of everything that ties objects together. Its callbacks write the rig's log. */
#ifndef CLASSES_NODE_H
#define CLASSES_NODE_H

#include "support/rig.h"

typedef struct Node {
    char name[8];
    struct Node *link, *weak_link, *need, *weak_need;
    struct Node *parent, *children[8]; /* The children end with null. */
    const char *class_name;            /* Null for a Node. */
    uint64_t id;
    bool dead, external;
} Node;

/* The description, to be changed at will and given to rig_add. */
tl_class node_class(void);
/* Returns `child`. */
Node *node_adopt(Node *parent, Node *child);
/* The loaded object of that name; null if there is none. */
Node *node_named(const rig *r, const char *name);
/* Starts a Node in a file written by hand. */
tl_out *node_put(rig *r, const char *name, uint32_t depth, uint64_t id);
/* The names of the file's nodes in order, each followed by a space. */
const char *node_names_in_file(rig *r);

#endif
