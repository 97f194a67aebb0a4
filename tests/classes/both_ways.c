#include "classes/both_ways.h"

static bool by_visit;

int switch_to_visit(void **state)
{
    (void)state;
    by_visit = true;
    return 0;
}

typedef struct table {
    const tl_field *fields;
    size_t count;
} table;

static void visit_table(tl_call *call, void *user, tl_object object)
{
    (void)user;
    const table *own = tl_call_data(call);
    for (size_t i = 0; i < own->count; i++)
        tl_visit_field(call, &own->fields[i], tl_pointer(object));
}

void add_either_way(rig *r, tl_class description)
{
    static table tables[4];
    static size_t added;
    if (by_visit) {
        table *own = description.data = &tables[added++ % TL_COUNT(tables)];
        *own = (table){description.fields, description.field_count};
        description.fields = NULL;
        description.field_count = 0;
        description.visit = visit_table;
    }
    description.referable = true;
    rig_add(r, description);
}
