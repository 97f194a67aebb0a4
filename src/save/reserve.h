/* Memory for the many small things that notices leave. The first touch of a fresh page can cost
 * more than encoding what goes on it, so a job touches the next blocks before the game needs them.
 */
#ifndef TLI_RESERVE_H
#define TLI_RESERVE_H

#include "stream/packer.h"

enum {
    TLI_RESERVE_SIZES = 64
};

typedef struct tli_reserve_block {
    uint8_t *bytes;
    size_t size;
    uint64_t chore; /* That which touches it, or zero. */
} tli_reserve_block;

typedef struct tli_reserve {
    tli_memory memory; /* Takes from the reserve. */
    tli_packer *packer;
    TLI_ARRAY(tli_reserve_block) blocks;
    size_t begun; /* Of those. */
    uint8_t *unused;
    size_t room;
    void *spare[TLI_RESERVE_SIZES]; /* What was released, by size. */
} tli_reserve;

/* It draws on the packer's account, and must stay where it is. */
void tli_reserve_init(tli_reserve *reserve, tli_packer *packer);
/* Has jobs prepare the next blocks. */
void tli_reserve_stock(tli_reserve *reserve);
/* Frees one block, once no chore is left. False once nothing is. */
bool tli_reserve_release_some(tli_reserve *reserve);

#endif
