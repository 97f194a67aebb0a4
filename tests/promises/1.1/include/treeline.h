/** Treeline saves a game's world and loads it back as a stream. This header includes all but the
 *  optional treeline/catalog.h, treeline/register.h, treeline/layer.h and treeline/lua.h. Each also
 *  compiles alone. The rules that every call follows are at the top of treeline/base.h. */
#ifndef TREELINE_H
#define TREELINE_H

#include "treeline/base.h"
#include "treeline/call.h"
#include "treeline/classes.h"
#include "treeline/objects.h"
#include "treeline/pending.h"
#include "treeline/slots.h"
#include "treeline/stream.h"
#include "treeline/value.h"

#endif
