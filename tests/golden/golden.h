#ifndef GOLDEN_H
#define GOLDEN_H

#include "support/check.h"

#include <treeline.h>

/* The path of a golden save. */
#define GOLDEN(name) TREELINE_ROOT "/tests/golden/saves/" name ".tl"

#endif
