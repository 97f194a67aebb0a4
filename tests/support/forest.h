/* Forests of nodes with references: generated at random or built by hand, and written to a file.
 *
 * Ids are given by small numbers called keys. Key N below `count` is normally the id of node N,
 * the next FOREST_EXTERNALS keys are external ids, and the one after them is never in the file. */
#ifndef SUPPORT_FOREST_H
#define SUPPORT_FOREST_H

#include "support/random.h"
#include "support/require.h"

#include <treeline/stream.h>

/* No node, or no key. */
#define NONE UINT32_MAX

enum {
    FOREST_EXTERNALS = 4
};

typedef enum node_class {
    CLASS_NODE, /* Scalars in a table, and the base of the other two. */
    CLASS_GATE, /* Ready only after its children. */
    CLASS_WIDE, /* Has padding, and references in containers. */
    CLASS_COUNT
} node_class;

/* The ways in which a node can refer to an id. */
typedef enum role {
    ROLE_NEED,
    ROLE_WEAK_NEED,
    ROLE_GATE_NEED, /* Its target must be a Gate. */
    ROLE_LINK,
    ROLE_WEAK_LINK,
    ROLE_GATE_LINK,
    ROLE_AWAIT, /* Not in the file: `create` asks for it. */
    ROLE_SECOND_AWAIT,
    ROLE_LISTED_NEED, /* From here on, only in a Wide. */
    ROLE_SECOND_LISTED_NEED,
    ROLE_CALLED_LINK, /* Filled through `on_link`. */
    ROLE_COUNT
} role;

typedef struct role_traits {
    const char *field; /* Null for an await. */
    tl_type type;
    bool waits, weak, wants_gate;
} role_traits;

extern const role_traits roles[ROLE_COUNT];
extern const char *const class_names[CLASS_COUNT];

typedef struct forest_node {
    uint32_t depth;
    uint32_t parent;         /* NONE for a root. */
    uint32_t index;          /* Among its siblings. */
    uint32_t end;            /* The node after its last descendant. */
    uint32_t key;            /* NONE if it has no id. */
    uint32_t to[ROLE_COUNT]; /* Keys, or NONE. */
    node_class kind;
    uint32_t padding;
    int32_t phase;
    bool in_slot;
} forest_node;

typedef enum external_answer {
    EXTERNAL_UNUSED,
    EXTERNAL_EARLY,     /* Provided before the first step. */
    EXTERNAL_LATE,      /* Provided after the first step. */
    EXTERNAL_ON_DEMAND, /* Provided when the load waits for it. */
    EXTERNAL_DECLINED,
    EXTERNAL_ANSWER_COUNT
} external_answer;

typedef struct forest_external {
    external_answer answer;
    uint32_t marked_before; /* A node, or `count` for the end of the file. */
} forest_external;

typedef struct forest {
    uint32_t count;
    forest_node *nodes;
    forest_external externals[FOREST_EXTERNALS];
    uint64_t id_step; /* Odd, so that distinct keys have distinct ids. */
} forest;

/* Nodes of CLASS_NODE at these depths, without references; node N has key N and id N + 1. */
forest forest_create(const uint32_t *depths, uint32_t count);
/* Up to `most` nodes. About half of the forests load, and the rest have faults of every kind. */
forest forest_generate(rng *random, uint32_t most);
void forest_destroy(forest *trees);

/* Zero for NONE. */
uint64_t forest_id(const forest *trees, uint32_t key);
uint32_t forest_key_count(const forest *trees);
uint32_t forest_missing_key(const forest *trees);
bool forest_is_ancestor(const forest *trees, uint32_t ancestor, uint32_t node);
/* The slot that `node` fills, or null. */
const char *forest_slot(const forest *trees, uint32_t node);
/* Whether `bytes` is exactly the padding of `node`. */
bool forest_padding_matches(const forest *trees, uint32_t node, tl_bytes bytes);

/* Writes the forest to `file`. */
bool forest_write(const forest *trees, const tl_write_options *options, tl_buffer *file,
                  tl_error *error);

/* Shows the forest on stderr. */
void forest_print(const forest *trees);

/* As REQUIRE, but shows the forest first. */
#define FOREST_REQUIRE(trees, condition, ...)                                                      \
    ((condition) ? (void)0 : (forest_print(trees), REQUIRE(false, __VA_ARGS__)))

#endif
