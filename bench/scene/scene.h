/** A scene graph and its assets. Objects are handles into pools, and each has a random 64-bit id.
 */
#ifndef SCENE_H
#define SCENE_H

#include "driver/world.h"

extern const WorldType scene_world;

#endif
