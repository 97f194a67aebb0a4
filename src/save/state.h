/* What the saver's parts share. In the order in which an object meets them:
 *
 *     saver.c     opening and committing, and instant.h: a save in steps
 *     order.c     the order of trees
 *     walk.c      one tree, without recursion
 *     identify.c  objects to classes and ids
 *     encode.c    one object
 *     stencil.c   a class's program as runs of bytes, with holes to fill
 *     put.c       one field into a value, and names.c: enums and catalog entries */
#ifndef TLI_SAVE_STATE_H
#define TLI_SAVE_STATE_H

#include "classes/siblings.h"
#include "kept/restore.h"
#include "save/names.h"
#include "save/stencil.h"

/* An object whose class and id are known. */
typedef struct tli_known {
    const tli_class *of; /* Null if it is dead or external. */
    tl_object object;
    uint64_t id;
} tli_known;

/* What the saver keeps for each class that it has met. */
typedef struct tli_saved_class {
    tli_branch *bare;  /* Its layout without fields, */
    tli_branch *table; /* and with those of its table. */
    uint32_t is_a;     /* The last base that it was found to have. */
    uint8_t zero;      /* What handle 0 has meant for it. */
    tli_save_stencil stencil;
} tli_saved_class;

typedef struct tli_given_child {
    tl_object object;
    const char *slot;
    uint32_t class_number;
} tli_given_child;

/* An object on the way from the root to the one being saved. */
typedef struct tli_open_object {
    tli_known known;
    uint64_t number;
    uint64_t children;  /* Found so far, kept ones too. */
    tli_trail trail;    /* Of its current child. */
    size_t first_given; /* Its children from `visit`, */
    size_t next_given;  /* and how far they are saved; SIZE_MAX while `next_child` may have more. */
    tl_child child;
    bool iterates; /* Its `end_children` is due. */
    tli_kept_range kept;
} tli_open_object;

typedef struct tli_walk {
    TLI_ARRAY(tli_open_object) open;
    TLI_ARRAY(tli_given_child) given; /* To the open objects. */
    TLI_ARRAY(void *) iterators;      /* By depth. */
} tli_walk;

/* What saving a tree does beside writing its nodes. */
typedef enum tli_effect_kind {
    TLI_SHARES,
    TLI_REACHES,
    TLI_WRITES,
    TLI_RESTORES, /* The object's kept data. */
    TLI_DECLARES  /* An external id. */
} tli_effect_kind;

typedef struct tli_effect {
    tli_known known;
    tli_effect_kind kind;
} tli_effect;

/* The objects that have been met, with automatic ids or `reachable`. */
typedef struct tli_identities {
    tli_map ids;   /* By object and first base. The flags are the most derived class that it was met
                      as. */
    tli_map marks; /* By identity. The flags are the marks, and the value has its number in
                      `reached` above the class that it was written as. */
    tli_map climbed; /* By identity. The value is the number of its root in `roots`. */
    TLI_ARRAY(tli_known) roots;
    uint8_t zero; /* As in a class, for references to any. */
    uint64_t last_id;
    /* Of the engine's ids that are referred to, the least that could be an automatic one too,
     * counted from the first of those. Zero without automatic ids. */
    uint64_t least_own;
    TLI_ARRAY(tli_known) reached;
    TLI_ARRAY(tli_known) shared;
    size_t reached_written;
    size_t shared_written;
    TLI_ARRAY(tli_known) needed; /* By the tree being probed. */
} tli_identities;

/* A tree that waits for those that it needs to be written. */
typedef struct tli_waiting_tree {
    tli_known root;
    bool probed;
} tli_waiting_tree;

struct tl_saver {
    tl_call call; /* First, so that a call is its saver. */
    tl_writer *writer;
    tl_save_options options;
    bool is_lent;       /* An autosave has it, and will end it. */
    size_t class_count; /* Of the registry, at the start. */
    bool busy;          /* A tree is being saved. */
    bool has_extras;    /* Kept data, automatic ids or `reachable`. */
    bool ids_stay;      /* The caller has promised that targets stay as they are, for now. */
    bool wide_ids;      /* One has needed eight bytes. */
    bool is_past_table; /* The current node will not be begun again. */
    bool unusual;       /* A value has left its stencil, which is still good for other nodes. */
    tli_saved_class *classes;
    tli_name_cache names;
    tli_arena arena;
    tli_walk walk;
    struct tli_instant *instant;   /* Null unless the save is in steps. */
    TLI_ARRAY(tli_effect) effects; /* Of the tree that is being held. */
    tli_siblings siblings;         /* The children of the current object, */
    bool has_listed;               /* if this is set. */

    const char *root_slot; /* Of the root being written, or null. */
    bool root_is_shared;
    tli_names names_so_far; /* For values that tl_call_field gives, */
    tli_scope scope;        /* like this. */
    uint64_t roots;
    TLI_ARRAY(tli_waiting_tree) waiting;
    tli_identities identities;
    tli_restorer restorer;
    tl_error inside; /* Its message is the way from a field to the value in it that has failed. */
};

#endif
