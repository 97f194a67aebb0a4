/** Treeline saves a game's world and loads it back as a stream. This header includes the whole
 *  core library; each header below also compiles alone. */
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
