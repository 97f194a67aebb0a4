#include "sample.h"

#include "random.h"
#include "require.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    SPARSE_STEP = 1000003
};

tl_enum_value large_values[LARGE_ENUM_COUNT], sparse_values[LARGE_ENUM_COUNT];
const tl_enum_value small_values[] = {
    {"north", 0, NULL}, {"east", 1, NULL}, {"south", 2, NULL}, {"west", 3, NULL}};
const tl_field vec3_fields[] = {TL_FIELD(Vec3, x), TL_FIELD(Vec3, y), TL_FIELD(Vec3, z)};

void name_values(void)
{
    static char names[LARGE_ENUM_COUNT][24];
    for (int i = 0; i < LARGE_ENUM_COUNT; i++) {
        snprintf(names[i], sizeof names[i], "animation_%d", i);
        large_values[i] = (tl_enum_value){names[i], i, NULL};
        sparse_values[i] = (tl_enum_value){names[i], (int64_t)i * SPARSE_STEP, NULL};
    }
}

static bool find_entry(void *data, const char *name, tl_object *entry)
{
    (void)data;
    for (size_t i = 0; i < LARGE_ENUM_COUNT; i++) {
        if (strcmp(large_values[i].name, name) == 0) {
            *entry = tl_object_of(&large_values[i]);
            return true;
        }
    }
    return false;
}

static const char *name_of_entry(void *data, tl_object entry)
{
    (void)data;
    return ((const tl_enum_value *)tl_pointer(entry))->name;
}

const tl_catalog sample_catalog = {.name = "entries", .find = find_entry, .name_of = name_of_entry};

Store store_create(size_t capacity)
{
    return (Store){allocated(calloc(capacity, sizeof(Sample))), 0, capacity};
}

Sample *store_take(Store *store)
{
    require(store->count < store->capacity, "more samples were loaded than saved");
    return &store->samples[store->count++];
}

static void *copy_of(const void *data, size_t size)
{
    return memcpy(allocated(malloc(size)), data, size);
}

static Vec3 any_point(uint64_t *random)
{
    Vec3 point;
    point.x = random_between(random, -100, 100);
    point.y = random_between(random, -100, 100);
    point.z = random_between(random, -100, 100);
    return point;
}

static void fill_scalars(Sample *sample, uint64_t *random)
{
    uint64_t bits = random_next(random);
    sample->flag = bits & 1;
    sample->wide_u16 = sample->u16 = (uint16_t)bits;
    sample->u8 = (uint8_t)bits;
    sample->u32 = (uint32_t)bits;
    sample->u64 = bits;
    sample->i8 = (int8_t)sample->u8;
    sample->i16 = (int16_t)sample->u16;
    sample->i32 = (int32_t)sample->u32;
    sample->i64 = (int64_t)bits;
    sample->wide_f32 = sample->f32 = random_between(random, -100, 100);
    sample->f64 = (double)bits / 3;
    memcpy(sample->bytes, &bits, sizeof bits);
    sample->small_enum = (int32_t)random_below(random, SMALL_ENUM_COUNT);
    sample->large_enum = (int32_t)random_below(random, LARGE_ENUM_COUNT);
    sample->sparse_enum = sample->large_enum * SPARSE_STEP;
    sample->entry = &large_values[sample->large_enum];

    snprintf(sample->chars, sizeof sample->chars, "Guard %u", (unsigned)sample->u16);
    sample->string = copy_of(sample->chars, sizeof sample->chars);
    sample->rare_string = sample->flag ? copy_of(sample->chars, sizeof sample->chars) : NULL;
    sample->label = (Label){copy_of(sample->chars, sizeof sample->chars), sample->u8};
}

static void fill_containers(Sample *sample, uint64_t *random)
{
    sample->position = any_point(random);
    sample->offset.x = random_chance(random, 50) ? sample->position.x : 0;
    sample->offset.y = random_chance(random, 50) ? sample->position.y : 0;
    sample->offset.z = random_chance(random, 50) ? sample->position.z : 0;
    sample->transform = (Transform){sample->position, any_point(random), {1, 1, 1}};
    float numbers[2 * ITEM_COUNT];
    for (size_t i = 0; i < TL_COUNT(numbers); i++)
        numbers[i] = random_between(random, 0, 1);
    memcpy(sample->numbers, numbers, sizeof sample->numbers);
    for (size_t i = 0; i < ITEM_COUNT; i++)
        sample->wide_numbers[i] = numbers[i];
    for (size_t i = 0; i < TL_COUNT(sample->flags); i++)
        sample->flags[i] = sample->u64 >> i & 1;
    for (size_t i = 0; i < ITEM_COUNT; i++)
        sample->points[i] = any_point(random);
    sample->count = sample->capacity = ITEM_COUNT;
    sample->varying_count = random_below(random, TL_COUNT(numbers) + 1);
    sample->number_list = copy_of(numbers, sizeof numbers);
    sample->point_list = copy_of(sample->points, sizeof sample->points);
}

static void fill_references(const Store *store, Sample *sample, uint64_t *random)
{
    uint32_t serial = sample->serial, after = (uint32_t)store->capacity - serial - 1;
    if (serial > 0) {
        sample->earlier = &store->samples[random_below(random, serial)];
        sample->earlier_handle = sample->earlier_id = sample->earlier->id;
        for (size_t i = 0; i < ITEM_COUNT; i++)
            sample->links[i] = &store->samples[random_below(random, serial)];
    }
    sample->link_list = copy_of(sample->links, sizeof sample->links);
    if (after > 0)
        sample->later = sample + 1 + random_below(random, after);
}

/* A group is a binary tree, in the order of a heap. */
static void join_group(Sample *sample)
{
    size_t place = sample->serial % GROUP_SIZE;
    if (place == 0)
        return;
    sample[-1].follower = sample;
    sample->parent = sample - place + (place - 1) / 2;
    sample->in_second_slot = place % 2 == 0;
    *(sample->in_second_slot ? &sample[-1].next_sibling : &sample->parent->first_child) = sample;
}

Store store_generate(size_t count)
{
    Store store = store_create(count);
    uint64_t random = 1;
    for (uint32_t serial = 0; serial < count; serial++) {
        Sample *sample = store_take(&store);
        sample->serial = serial;
        sample->id = serial + 1;
        sample->mark = true;
        fill_scalars(sample, &random);
        fill_containers(sample, &random);
        fill_references(&store, sample, &random);
        join_group(sample);
    }
    return store;
}

void store_destroy(Store *store)
{
    for (Sample *sample = store->samples; sample < store->samples + store->count; sample++) {
        free(sample->string);
        free(sample->rare_string);
        free(sample->label.text);
        free(sample->number_list);
        free(sample->point_list);
        free(sample->link_list);
    }
    free(store->samples);
}
