/** One way to save and load the samples. */
#ifndef FIELD_CASES_CASE_H
#define FIELD_CASES_CASE_H

#include "sample.h"

typedef void Visit(tl_call *call, void *store, tl_object object);

typedef enum Adding {
    ADD_ALL,
    ADD_ONE_BY_ONE,
    ADD_GROUPS, /**< Only the first sample of each group. */
    ADD_HANDLES /**< The class then gets a `locate`, and its objects are handles. */
} Adding;

typedef struct Case {
    const char *name;
    const char *against; /**< The case that it is best compared with, or null. */
    /** The class Sample. It gets a `create` unless it has one, and the field `serial` unless it
     *  has a `visit`. */
    tl_class description;
    /** What loads the save, if not the same; it is completed likewise. */
    const tl_class *changed;
    const tl_class *bases;
    size_t base_count;
    bool has_id;
    /** What a load must restore, beyond the table of the class that loads. */
    Table restored;

    Adding adding;
    tl_save_options save;
    tl_load_options load;
    bool shortest_heads;
    /** These take the place of the saver and the loader. */
    bool (*write)(const Store *store, const tl_sink *sink, tl_error *error);
    bool (*read)(Store *store, const tl_source *source, tl_error *error);
} Case;

#define FIELDS(table) .fields = (table), .field_count = TL_COUNT(table)

/** A kind of field, which makes two cases: NAME by table, and NAME-visit. */
typedef struct FieldKind {
    const char *name;
    const char *against;
    Table table;
    /** Its class's `data` is `table`. */
    Visit *visit;
    bool has_id;
    Adding adding;
} FieldKind;

/* Each list ends with an entry that has no name. */
extern const FieldKind field_kinds[];
extern const Case callback_cases[], option_cases[], change_cases[], stream_cases[];

/** Three floats: the fields of most cases that are not about fields. */
extern const tl_field flat_position[3];

/** A `visit` for samples that are pointers starts with this. */
static inline Sample *visit_serial(tl_call *call, tl_object object)
{
    Sample *sample = tl_pointer(object);
    TL_VISIT(call, "serial", sample->serial);
    return sample;
}

#endif
