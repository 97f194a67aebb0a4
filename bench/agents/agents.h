/** Agents that run deep behaviour trees. Objects are pointers, and ids are small and dense. */
#ifndef AGENTS_H
#define AGENTS_H

#include "driver/world.h"

extern const WorldType agents_world;

#endif
