/** One struct with a member of every kind. A case saves `serial` and a few of the others. */
#ifndef FIELD_CASES_SAMPLE_H
#define FIELD_CASES_SAMPLE_H

#include "table.h"

enum {
    /** The items in every array and list. */
    ITEM_COUNT = 4,
    /** Samples form groups of this many, each both a tree and a chain. */
    GROUP_SIZE = 8,
    SMALL_ENUM_COUNT = 4,
    LARGE_ENUM_COUNT = 100
};

typedef struct Vec3 {
    float x, y, z;
} Vec3;

typedef struct Transform {
    Vec3 position, angles, scale;
} Transform;

typedef struct Label {
    char *text;
    uint32_t rank;
} Label;

typedef struct Sample {
    uint32_t serial; /**< Its index among the saved samples. */
    uint32_t id;
    bool flag;
    int8_t i8;
    int16_t i16;
    int32_t i32;
    int64_t i64;
    uint8_t u8;
    uint16_t u16;
    uint32_t u32;
    uint64_t u64;
    float f32;
    double f64;
    char chars[16];
    char *string;
    char *rare_string; /**< Null in half of the samples. */
    unsigned char bytes[16];
    int32_t small_enum, large_enum, sparse_enum;
    const tl_enum_value *entry;

    struct Sample *earlier, *later;
    struct Sample *follower; /**< The next in its group. */
    uint32_t earlier_handle, earlier_id;

    Vec3 position;
    Vec3 offset; /**< Each member is zero in half of the samples. */
    Transform transform;
    Label label;
    float numbers[ITEM_COUNT];
    bool flags[64];
    Vec3 points[ITEM_COUNT];
    struct Sample *links[ITEM_COUNT];

    uint32_t count, capacity;
    uint32_t varying_count; /**< From none to twice ITEM_COUNT, for `number_list`. */
    float *number_list;
    Vec3 *point_list;
    struct Sample **link_list;

    /* For changed classes: wider copies of `u16`, `f32` and `numbers`, and a field that stays zero.
     */
    uint64_t wide_u16;
    double wide_f32, wide_numbers[ITEM_COUNT];
    uint32_t added;

    struct Sample *parent, *first_child, *next_sibling;
    bool in_second_slot;
    bool mark; /**< True when saved. A callback sets it, to show that it ran. */
} Sample;

/** Every callback's `user`. A handle is an index plus one. */
typedef struct Store {
    Sample *samples;
    size_t count, capacity;
} Store;

/** Filled in by name_values. The large enum's values are also the catalog's entries. */
extern tl_enum_value large_values[LARGE_ENUM_COUNT], sparse_values[LARGE_ENUM_COUNT];
extern const tl_enum_value small_values[SMALL_ENUM_COUNT];
extern const tl_catalog sample_catalog;
extern const tl_field vec3_fields[3];

void name_values(void);

/** Room for `capacity` zeroed samples. */
Store store_create(size_t capacity);
/** `count` samples, a multiple of GROUP_SIZE. */
Store store_generate(size_t count);
void store_destroy(Store *store);
/** The next unused sample. */
Sample *store_take(Store *store);

/** Whether each saved sample was loaded once, and is equal in the fields of `table`. */
bool stores_match(const Store *saved, const Store *loaded, Table table);

#endif
