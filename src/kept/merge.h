/* Kept data back into the fields of the object that it was loaded with. */
#ifndef TLI_MERGE_H
#define TLI_MERGE_H

#include "kept/restore.h"

/* The open node has all of today's fields, and the writer's out is between two. */
bool tli_merge_fields(tli_restorer *restorer);

#endif
