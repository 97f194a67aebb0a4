/** What the two descriptions of the town's classes share. */
#ifndef TOWN_CLASSES_H
#define TOWN_CLASSES_H

#include "town.h"

/** The base classes with fields, numbered on from the kinds. */
enum {
    BASE_ENTITY = KIND_COUNT,
    BASE_ACTIVITY,
    BASE_PLAN,
    DESCRIBED_COUNT
};

typedef struct Table {
    const tl_field *fields;
    size_t field_count;
} Table;

typedef void Visit(tl_call *call, void *town, tl_object object);

extern const Table town_tables[DESCRIBED_COUNT];
extern Visit *const town_visits[DESCRIBED_COUNT];

extern const tl_enum_value town_uses[USE_COUNT];
extern const tl_enum_value town_states[STATE_DONE + 1];
extern const tl_enum_value town_dishes[DISH_COUNT];

/** The name of each kind's class. */
extern const char *const town_class_names[KIND_COUNT];

/** Tells the class of any of the town's objects. */
void town_identify(tl_call *call, void *town, tl_identity *identity);

#endif
