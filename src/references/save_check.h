/* The checks at save time: would a load find a duplicate id, a missing target, a target of the
 * wrong class or a circle of needs? It sees only the nodes that have an id or a reference. */
#ifndef TLI_SAVE_CHECK_H
#define TLI_SAVE_CHECK_H

#include "references/save_log.h"

typedef struct tli_check tli_check;

/* Faults are recorded in `memory->error`, with their place. `classes` must outlive the check. */
tli_check *tli_check_open(tli_memory *memory, const tli_class_relations *classes,
                          uint64_t expected_ids);
bool tli_check_add(tli_check *check, const tli_log *log);
bool tli_check_finish(tli_check *check);
/* Null is fine. */
void tli_check_close(tli_check *check);

#endif
