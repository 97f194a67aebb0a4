/* A file of many chunks in which everything about a node follows from its number. */
#ifndef CORE_LEDGER_H
#define CORE_LEDGER_H

#include "nodes.h"

/* Enough nodes for half a dozen chunks. */
enum {
    LEDGER_NODES = 4000
};

/* Adds `count` nodes. Ledgers of different `edition` differ only in the values of one field. */
void ledger_put(tl_writer *writer, uint64_t count, uint64_t edition);
/* Writes a ledger of edition zero to the rig's file. */
void ledger_write(rig *f, uint64_t count);
/* Asserts that `node` is node `number` of edition zero. */
void ledger_check(const tl_node *node, uint64_t number);
/* Reads and checks nodes to the end or an error, through any TL_AGAIN. Returns how many came. */
uint64_t ledger_read(tl_reader *reader);

#endif
