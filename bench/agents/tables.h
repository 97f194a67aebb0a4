/** The fields of the agents' classes, in the release that saves and in the patched one. */
#ifndef AGENTS_TABLES_H
#define AGENTS_TABLES_H

#include "engine.h"
#include "table.h"

typedef struct AgentsTables {
    Table node;
    Table shapes[SHAPE_COUNT];
} AgentsTables;

extern const AgentsTables agents_tables, agents_patched_tables;

#endif
