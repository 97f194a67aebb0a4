/* A case for each kind of field. Those called flat hold the data of others as separate fields. */
#include "visits.h"

/* clang-format off */
#define TABLE_OF(...) TABLE(((const tl_field[]){__VA_ARGS__}))
/* clang-format on */
#define FLAT_VEC3(x, y, z) TL_FIELD(Sample, x), TL_FIELD(Sample, y), TL_FIELD(Sample, z)

const tl_field flat_position[] = {FLAT_VEC3(position.x, position.y, position.z)};

static const tl_field transform[] = {
    TL_STRUCT(Transform, position, vec3_fields),
    TL_STRUCT(Transform, angles, vec3_fields),
    TL_STRUCT(Transform, scale, vec3_fields),
};

static const tl_field flat_transform[] = {
    FLAT_VEC3(transform.position.x, transform.position.y, transform.position.z),
    FLAT_VEC3(transform.angles.x, transform.angles.y, transform.angles.z),
    FLAT_VEC3(transform.scale.x, transform.scale.y, transform.scale.z),
};

static const tl_field label[] = {TL_FIELD(Label, text), TL_FIELD(Label, rank)};
static const tl_field flat_label[] = {TL_FIELD(Sample, label.text), TL_FIELD(Sample, label.rank)};

static const tl_field flat_numbers[] = {
    TL_FIELD(Sample, numbers[0]),
    TL_FIELD(Sample, numbers[1]),
    TL_FIELD(Sample, numbers[2]),
    TL_FIELD(Sample, numbers[3]),
};

static const tl_field flat_points[] = {
    FLAT_VEC3(points[0].x, points[0].y, points[0].z),
    FLAT_VEC3(points[1].x, points[1].y, points[1].z),
    FLAT_VEC3(points[2].x, points[2].y, points[2].z),
    FLAT_VEC3(points[3].x, points[3].y, points[3].z),
};

static const tl_field flat_links[] = {
    TL_LINK(Sample, links[0], "Sample"),
    TL_LINK(Sample, links[1], "Sample"),
    TL_LINK(Sample, links[2], "Sample"),
    TL_LINK(Sample, links[3], "Sample"),
};

static const tl_field flat_needs[] = {
    TL_NEED(Sample, links[0], "Sample"),
    TL_NEED(Sample, links[1], "Sample"),
    TL_NEED(Sample, links[2], "Sample"),
    TL_NEED(Sample, links[3], "Sample"),
};

static const tl_field flat_union[] = {
    TL_ENUM(Sample, small_enum, small_values),
    TL_FIELD(Sample, f32),
};

static const tl_field like_cases[] = {
    TL_FIELD(Sample, f32, .name = "north", .when = 0),
    TL_FIELD(Sample, f32, .name = "east", .when = 1),
    TL_FIELD(Sample, f32, .name = "south", .when = 2),
    TL_FIELD(Sample, f32, .name = "west", .when = 3),
};

static const tl_field unlike_cases[] = {
    TL_EMPTY("none", .when = 0),
    TL_FIELD(Sample, f32, .when = 1),
    TL_STRUCT(Sample, position, vec3_fields, .when = 2),
    TL_FIELD(Sample, chars, .when = 3),
};

/* clang-format off */
#define PLAIN(title, other, member)                                                                \
    {title, other, TABLE_OF(TL_FIELD(Sample, member)), .visit = visit_plain}

const FieldKind field_kinds[] = {
    PLAIN("bool", NULL, flag),
    PLAIN("i8", NULL, i8),
    PLAIN("i16", NULL, i16),
    PLAIN("i32", NULL, i32),
    PLAIN("i64", NULL, i64),
    PLAIN("u8", NULL, u8),
    PLAIN("u16", NULL, u16),
    PLAIN("u32", NULL, u32),
    PLAIN("u64", NULL, u64),
    PLAIN("f32", NULL, f32),
    PLAIN("f64", NULL, f64),
    PLAIN("chars", NULL, chars),
    PLAIN("string", "chars", string),
    PLAIN("string-or-null", "chars", rare_string),
    {"bytes", NULL, TABLE_OF(TL_BYTES(Sample, bytes)), .visit = visit_plain},

    {"enum-small", NULL, TABLE_OF(TL_ENUM(Sample, small_enum, small_values)),
     .visit = visit_fields},
    {"enum-large", "enum-small", TABLE_OF(TL_ENUM(Sample, large_enum, large_values)),
     .visit = visit_fields},
    {"enum-sparse", "enum-small", TABLE_OF(TL_ENUM(Sample, sparse_enum, sparse_values)),
     .visit = visit_fields},
    {"catalog", "enum-small", TABLE_OF(TL_CATALOG(Sample, entry, "entries")),
     .visit = visit_fields},

    {"link", NULL, TABLE_OF(TL_LINK(Sample, earlier, "Sample")),
     .visit = visit_links, .has_id = true},
    {"link-forward", "link", TABLE_OF(TL_LINK(Sample, later, "Sample")),
     .visit = visit_links, .has_id = true},
    {"link-weak", "link", TABLE_OF(TL_LINK(Sample, earlier, "Sample", .weak = true)),
     .visit = visit_fields, .has_id = true},
    {"link-handle", "link", TABLE_OF(TL_LINK(Sample, earlier_handle, "Sample", .as = TL_AS_HANDLE)),
     .visit = visit_handle_fields, .has_id = true, .adding = ADD_HANDLES},
    {"link-id", "link", TABLE_OF(TL_LINK(Sample, earlier_id, "Sample", .as = TL_AS_ID)),
     .visit = visit_fields, .has_id = true},
    {"need", NULL, TABLE_OF(TL_NEED(Sample, earlier, "Sample")),
     .visit = visit_needs, .has_id = true},
    {"need-held", "need", TABLE_OF(TL_NEED(Sample, follower, "Sample")),
     .visit = visit_needs, .has_id = true},
    {"need-weak", "need", TABLE_OF(TL_NEED(Sample, earlier, "Sample", .weak = true)),
     .visit = visit_fields, .has_id = true},
    {"need-handle", "need", TABLE_OF(TL_NEED(Sample, earlier_handle, "Sample", .as = TL_AS_HANDLE)),
     .visit = visit_handle_fields, .has_id = true, .adding = ADD_HANDLES},
    {"need-id", "need", TABLE_OF(TL_NEED(Sample, earlier_id, "Sample", .as = TL_AS_ID)),
     .visit = visit_fields, .has_id = true},

    {"flat", NULL, TABLE(flat_position), .visit = visit_plain},
    {"struct", "flat", TABLE_OF(TL_STRUCT(Sample, position, vec3_fields)), .visit = visit_struct},
    {"flat-transform", NULL, TABLE(flat_transform), .visit = visit_plain},
    {"struct-of-structs", "flat-transform", TABLE_OF(TL_STRUCT(Sample, transform, transform)),
     .visit = visit_transform},
    {"flat-label", NULL, TABLE(flat_label), .visit = visit_plain},
    {"struct-with-string", "flat-label", TABLE_OF(TL_STRUCT(Sample, label, label)),
     .visit = visit_label},

    {"flat-numbers", NULL, TABLE(flat_numbers), .visit = visit_plain},
    {"array-of-numbers", "flat-numbers", TABLE_OF(TL_ARRAY(Sample, numbers)),
     .visit = visit_number_array},
    {"counted-numbers", "flat-numbers",
     TABLE_OF(TL_ARRAY(Sample, numbers, TL_COUNTED_BY(Sample, count))), .visit = visit_fields},
    {"list-of-numbers", "flat-numbers", TABLE_OF(TL_LIST(Sample, number_list, count)),
     .visit = visit_number_list},
    {"list-with-capacity", "flat-numbers",
     TABLE_OF(TL_LIST(Sample, number_list, count, TL_CAPACITY_IN(Sample, capacity))),
     .visit = visit_fields},
    {"list-of-any-length", "flat-numbers", TABLE_OF(TL_LIST(Sample, number_list, varying_count)),
     .visit = visit_varying_list},

    {"flags-as-bytes", NULL, TABLE_OF(TL_BYTES(Sample, flags)), .visit = visit_fields},
    {"array-of-bools", "flags-as-bytes", TABLE_OF(TL_ARRAY(Sample, flags)), .visit = visit_fields},
    {"flat-points", NULL, TABLE(flat_points), .visit = visit_plain},
    {"array-of-structs", "flat-points", TABLE_OF(TL_STRUCTS(Sample, points, vec3_fields)),
     .visit = visit_struct_array},
    {"counted-structs", "flat-points",
     TABLE_OF(TL_STRUCTS(Sample, points, vec3_fields, TL_COUNTED_BY(Sample, count))),
     .visit = visit_fields},
    {"list-of-structs", "flat-points",
     TABLE_OF(TL_STRUCT_LIST(Sample, point_list, count, vec3_fields)), .visit = visit_struct_list},

    {"flat-links", NULL, TABLE(flat_links), .visit = visit_links, .has_id = true},
    {"array-of-links", "flat-links", TABLE_OF(TL_LINKS(Sample, links, "Sample")),
     .visit = visit_link_array, .has_id = true},
    {"counted-links", "flat-links",
     TABLE_OF(TL_LINKS(Sample, links, "Sample", TL_COUNTED_BY(Sample, count))),
     .visit = visit_fields, .has_id = true},
    {"list-of-links", "flat-links", TABLE_OF(TL_LINK_LIST(Sample, link_list, count, "Sample")),
     .visit = visit_link_list, .has_id = true},
    {"flat-needs", NULL, TABLE(flat_needs), .visit = visit_needs, .has_id = true},
    {"array-of-needs", "flat-needs", TABLE_OF(TL_NEEDS(Sample, links, "Sample")),
     .visit = visit_fields, .has_id = true},
    {"list-of-needs", "flat-needs", TABLE_OF(TL_NEED_LIST(Sample, link_list, count, "Sample")),
     .visit = visit_need_list, .has_id = true},

    {"flat-union", NULL, TABLE(flat_union), .visit = visit_fields},
    {"union", "flat-union", TABLE_OF(TL_UNION(Sample, small_enum, like_cases)),
     .visit = visit_union},
    {"union-mixed", "flat-union", TABLE_OF(TL_UNION(Sample, small_enum, unlike_cases)),
     .visit = visit_fields},
    {0},
};
/* clang-format on */
