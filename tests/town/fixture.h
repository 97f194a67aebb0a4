/* Towns, and their saves in memory. Whatever should succeed is asserted. */
#ifndef TESTS_TOWN_FIXTURE_H
#define TESTS_TOWN_FIXTURE_H

#include "support/check.h"
#include "town.h"

/* Both descriptions of the classes, between the group's setup and teardown. */
extern tl_registry *tables, *visits;
int classes_setup(void **state);
int classes_teardown(void **state);

Town *generate(size_t entity_count, TownOrder order);
void run(Town *town, int ticks);
tl_buffer save(Town *town, tl_registry *classes, const tl_save_options *options);
Town *load(const tl_buffer *file, tl_registry *classes, const tl_load_options *options);

/* The first root of this kind. */
void *first_root(const Town *town, Kind kind);

#endif
