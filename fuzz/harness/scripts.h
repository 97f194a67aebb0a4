/* Adds to the zoo the class Script, which has a Lua table. */
#ifndef FUZZ_SCRIPTS_H
#define FUZZ_SCRIPTS_H

#include "sweeps/zoo.h"

void scripts_add_class(tl_registry *classes);
/* Gives `park` a Lua state. With `weak`, pairs whose entity is missing are left out. */
void scripts_open(zoo *park, bool weak);
void scripts_close(zoo *park);
/* Adds a Script whose table has a value of every kind. */
void scripts_stock(zoo *park);

#endif
