#include "visits.h"

#include "require.h"

#include <stdlib.h>

void visit_plain(tl_call *call, void *store, tl_object object)
{
    (void)store;
    char *base = (char *)visit_serial(call, object);
    const Table table = *(const Table *)tl_call_data(call);
    for (const tl_field *field = table.fields; field < table.fields + table.count; field++)
        tl_visit_plain(call, field->member, field->kind, base + field->offset, field->size);
}

void visit_links(tl_call *call, void *store, tl_object object)
{
    (void)store;
    char *base = (char *)visit_serial(call, object);
    const Table table = *(const Table *)tl_call_data(call);
    for (const tl_field *field = table.fields; field < table.fields + table.count; field++)
        tl_visit_link(call, field->member, base + field->offset, "Sample");
}

void visit_needs(tl_call *call, void *store, tl_object object)
{
    (void)store;
    char *base = (char *)visit_serial(call, object);
    const Table table = *(const Table *)tl_call_data(call);
    for (const tl_field *field = table.fields; field < table.fields + table.count; field++)
        tl_visit_need(call, field->member, base + field->offset, "Sample");
}

void visit_fields(tl_call *call, void *store, tl_object object)
{
    (void)store;
    Sample *sample = visit_serial(call, object);
    const Table table = *(const Table *)tl_call_data(call);
    for (size_t i = 0; i < table.count; i++)
        tl_visit_field(call, &table.fields[i], sample);
}

void visit_handle_fields(tl_call *call, void *store, tl_object object)
{
    visit_fields(call, store, tl_object_of(&((Store *)store)->samples[object - 1]));
}

static void visit_vec3(tl_call *call, const char *name, Vec3 *vector)
{
    if (!tl_visit_begin_struct(call, name))
        return;
    TL_VISIT(call, "x", vector->x);
    TL_VISIT(call, "y", vector->y);
    TL_VISIT(call, "z", vector->z);
    tl_visit_end(call);
}

void visit_struct(tl_call *call, void *store, tl_object object)
{
    (void)store;
    visit_vec3(call, "position", &visit_serial(call, object)->position);
}

void visit_transform(tl_call *call, void *store, tl_object object)
{
    (void)store;
    Transform *transform = &visit_serial(call, object)->transform;
    if (!tl_visit_begin_struct(call, "transform"))
        return;
    visit_vec3(call, "position", &transform->position);
    visit_vec3(call, "angles", &transform->angles);
    visit_vec3(call, "scale", &transform->scale);
    tl_visit_end(call);
}

void visit_label(tl_call *call, void *store, tl_object object)
{
    (void)store;
    Label *label = &visit_serial(call, object)->label;
    if (!tl_visit_begin_struct(call, "label"))
        return;
    TL_VISIT(call, "text", label->text);
    TL_VISIT(call, "rank", label->rank);
    tl_visit_end(call);
}

/* A struct with one member, whose name is the tag's. */
void visit_union(tl_call *call, void *store, tl_object object)
{
    (void)store;
    Sample *sample = visit_serial(call, object);
    if (!tl_visit_begin_struct(call, "heading"))
        return;
    int32_t tag = sample->small_enum;
    while (tag < SMALL_ENUM_COUNT && !TL_VISIT(call, small_values[tag].name, sample->f32))
        tag++;
    sample->small_enum = tag;
    tl_visit_end(call);
}

void visit_number_array(tl_call *call, void *store, tl_object object)
{
    (void)store;
    tl_visit_packed(call, "numbers", TL_F32, visit_serial(call, object)->numbers, ITEM_COUNT);
}

void visit_struct_array(tl_call *call, void *store, tl_object object)
{
    (void)store;
    Sample *sample = visit_serial(call, object);
    size_t count = ITEM_COUNT;
    if (!tl_visit_begin_list(call, "points", &count))
        return;
    for (size_t i = 0; i < ITEM_COUNT; i++)
        visit_vec3(call, NULL, &sample->points[i]);
    tl_visit_end(call);
}

void visit_link_array(tl_call *call, void *store, tl_object object)
{
    (void)store;
    Sample *sample = visit_serial(call, object);
    size_t count = ITEM_COUNT;
    if (!tl_visit_begin_list(call, "links", &count))
        return;
    for (size_t i = 0; i < ITEM_COUNT; i++)
        tl_visit_link(call, NULL, &sample->links[i], "Sample");
    tl_visit_end(call);
}

/* `items` when saving, and new ones when loading. */
static void *with_room(void *items, uint32_t *own_count, size_t count, size_t item_size)
{
    if (count == *own_count)
        return items;
    *own_count = (uint32_t)count;
    return allocated(calloc(count, item_size));
}

static void visit_numbers(tl_call *call, Sample *sample, uint32_t *own_count)
{
    size_t count = tl_visit_count(call, "numbers", *own_count);
    sample->number_list = with_room(sample->number_list, own_count, count, sizeof(float));
    tl_visit_packed(call, "numbers", TL_F32, sample->number_list, count);
}

void visit_number_list(tl_call *call, void *store, tl_object object)
{
    (void)store;
    Sample *sample = visit_serial(call, object);
    visit_numbers(call, sample, &sample->count);
}

void visit_varying_list(tl_call *call, void *store, tl_object object)
{
    (void)store;
    Sample *sample = visit_serial(call, object);
    visit_numbers(call, sample, &sample->varying_count);
}

void visit_struct_list(tl_call *call, void *store, tl_object object)
{
    (void)store;
    Sample *sample = visit_serial(call, object);
    size_t count = sample->count;
    if (!tl_visit_begin_list(call, "points", &count))
        return;
    sample->point_list = with_room(sample->point_list, &sample->count, count, sizeof(Vec3));
    for (size_t i = 0; i < count; i++)
        visit_vec3(call, NULL, &sample->point_list[i]);
    tl_visit_end(call);
}

static void visit_references(tl_call *call, Sample *sample,
                             bool (*visit)(tl_call *, const char *, void *, const char *))
{
    size_t count = sample->count;
    if (!tl_visit_begin_list(call, "links", &count))
        return;
    sample->link_list = with_room(sample->link_list, &sample->count, count, sizeof(Sample *));
    for (size_t i = 0; i < count; i++)
        visit(call, NULL, &sample->link_list[i], "Sample");
    tl_visit_end(call);
}

void visit_link_list(tl_call *call, void *store, tl_object object)
{
    (void)store;
    visit_references(call, visit_serial(call, object), tl_visit_link);
}

void visit_need_list(tl_call *call, void *store, tl_object object)
{
    (void)store;
    visit_references(call, visit_serial(call, object), tl_visit_need);
}
