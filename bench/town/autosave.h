/** A town that plays on, frame by frame, while it is saved in steps. */
#ifndef TOWN_AUTOSAVE_H
#define TOWN_AUTOSAVE_H

#include "town.h"

/** The processor time that Treeline took on the game's thread, in milliseconds. */
typedef struct TownFrames {
    double start;
    double longest;
    double all;
    size_t count;
} TownFrames;

/** Saves the town as it is now, at 2 ms a frame. In each frame up to 2,000 people act and trade,
 * and some are born or die. `options` is as for town_saver_open. */
bool town_autosave(Town *town, const tl_sink *sink, tl_registry *classes,
                   const tl_save_options *options, TownFrames *frames, tl_error *error);

#endif
