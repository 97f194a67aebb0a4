/* Trees that are encoded ahead of their turn. Their nodes wait outside the file, and so does all
 * else that saving them would have done. */
#ifndef TLI_HELD_H
#define TLI_HELD_H

#include "save/instant.h"

typedef struct tli_held_node {
    tli_branch *branch;
    uint64_t id;
    uint32_t depth;
    uint32_t slot;
    uint32_t class_number;
    tli_trail trail;
    size_t reference_count;
    const uint8_t *references;
    const uint8_t *fields;
    const uint8_t *end;
} tli_held_node;

/* Between these two, nothing reaches the file. The second gives what was encoded, or null if the
 * save has failed; with `may_fail`, a fault of the game's goes with the tree instead. */
void tli_begin_holding(tl_saver *saver);
tli_held *tli_end_holding(tl_saver *saver, bool may_fail);
/* Encodes the tree between them, even while another is half written. */
void tli_hold_tree(tl_saver *saver, tli_known root);
/* Null is fine. */
void tli_held_release(tl_saver *saver, tli_held *held);

TLI_INLINE const tli_effect *tli_held_effects(const tli_held *held)
{
    return (const tli_effect *)(held + 1);
}

TLI_INLINE const uint8_t *tli_held_nodes(const tli_held *held)
{
    return (const uint8_t *)(tli_held_effects(held) + held->effect_count);
}

TLI_INLINE const uint8_t *tli_held_end(const tli_held *held)
{
    return (const uint8_t *)held + held->size;
}

tli_held_node tli_held_node_at(const tl_writer *writer, const uint8_t *at);

/* Has the tree's effects, or fails with its fault. */
bool tli_held_take_effect(tl_saver *saver, const tli_held *held);
/* Writes the node at `at`, a root as the saver's `root_slot` says, and returns the next; null on
 * failure. */
const uint8_t *tli_held_write_node(tl_saver *saver, const uint8_t *at);

#endif
