/* Cases that load a save of an earlier release: of the game, or of Treeline. */
#include "case.h"

static const tl_field original[] = {
    TL_FIELD(Sample, u16),
    TL_FIELD(Sample, f32),
    TL_STRUCT(Sample, position, vec3_fields),
};

static const tl_field added[] = {
    TL_FIELD(Sample, u16),
    TL_FIELD(Sample, added),
    TL_FIELD(Sample, f32),
    TL_STRUCT(Sample, position, vec3_fields),
};

static const tl_field zyx[] = {TL_FIELD(Vec3, z), TL_FIELD(Vec3, y), TL_FIELD(Vec3, x)};

static const tl_field reordered[] = {
    TL_STRUCT(Sample, position, zyx),
    TL_FIELD(Sample, f32),
    TL_FIELD(Sample, u16),
};

static const tl_field renamed[] = {
    TL_FIELD(Sample, u16, .name = "level", .was = "u16"),
    TL_FIELD(Sample, f32),
    TL_STRUCT(Sample, position, vec3_fields, .name = "place", .was = "position"),
};

static const tl_field widened[] = {
    TL_FIELD(Sample, wide_u16, .name = "u16"),
    TL_FIELD(Sample, wide_f32, .name = "f32"),
    TL_STRUCT(Sample, position, vec3_fields),
};

static const tl_field narrow_array[] = {TL_ARRAY(Sample, numbers)};
static const tl_field wide_array[] = {TL_ARRAY(Sample, wide_numbers, .name = "numbers")};

static void visit_position(tl_call *call, const char *name, Sample *sample)
{
    if (!tl_visit_begin_struct(call, name))
        return;
    TL_VISIT(call, "x", sample->position.x);
    TL_VISIT(call, "y", sample->position.y);
    TL_VISIT(call, "z", sample->position.z);
    tl_visit_end(call);
}

static void visit_original(tl_call *call, void *store, tl_object object)
{
    (void)store;
    Sample *sample = visit_serial(call, object);
    TL_VISIT(call, "u16", sample->u16);
    TL_VISIT(call, "f32", sample->f32);
    visit_position(call, "position", sample);
}

static void visit_added(tl_call *call, void *store, tl_object object)
{
    (void)store;
    Sample *sample = visit_serial(call, object);
    TL_VISIT(call, "u16", sample->u16);
    TL_VISIT(call, "added", sample->added);
    TL_VISIT(call, "f32", sample->f32);
    visit_position(call, "position", sample);
}

static void visit_reordered(tl_call *call, void *store, tl_object object)
{
    (void)store;
    Sample *sample = visit_serial(call, object);
    if (tl_visit_begin_struct(call, "position")) {
        TL_VISIT(call, "z", sample->position.z);
        TL_VISIT(call, "y", sample->position.y);
        TL_VISIT(call, "x", sample->position.x);
        tl_visit_end(call);
    }
    TL_VISIT(call, "f32", sample->f32);
    TL_VISIT(call, "u16", sample->u16);
}

static void visit_renamed(tl_call *call, void *store, tl_object object)
{
    (void)store;
    Sample *sample = visit_serial(call, object);
    tl_visit_was(call, "u16");
    TL_VISIT(call, "level", sample->u16);
    TL_VISIT(call, "f32", sample->f32);
    tl_visit_was(call, "position");
    visit_position(call, "place", sample);
}

static void visit_widened(tl_call *call, void *store, tl_object object)
{
    (void)store;
    Sample *sample = visit_serial(call, object);
    TL_VISIT(call, "u16", sample->wide_u16);
    TL_VISIT(call, "f32", sample->wide_f32);
    visit_position(call, "position", sample);
}

/* clang-format off */
#define CHANGE(title, table, function)                                                             \
    {title, "unchanged", {FIELDS(original)}, .changed = &(const tl_class){FIELDS(table)}},         \
    {title "-visit", "unchanged-visit", {.visit = visit_original},                                 \
     .changed = &(const tl_class){.visit = (function)}, .restored = TABLE(table)}

const Case change_cases[] = {
    {"unchanged", .description = {FIELDS(original)}},
    {"unchanged-visit", "unchanged", {.visit = visit_original}, .restored = TABLE(original)},
    CHANGE("changed-added", added, visit_added),
    CHANGE("changed-reordered", reordered, visit_reordered),
    CHANGE("changed-renamed", renamed, visit_renamed),
    CHANGE("changed-widened", widened, visit_widened),
    {"changed-retired", "unchanged", {FIELDS(original)},
     .changed = &(const tl_class){.fields = &original[1], .field_count = 2, .retired = "u16"}},
    {"unchanged-array", .description = {FIELDS(narrow_array)}},
    {"changed-array-widened", "unchanged-array", {FIELDS(narrow_array)},
     .changed = &(const tl_class){FIELDS(wide_array)}},
    {"shortest-heads", "unchanged", {FIELDS(original)}, .shortest_heads = true},
    {"shortest-heads-visit", "unchanged-visit", {.visit = visit_original},
     .restored = TABLE(original), .shortest_heads = true},
    {0},
};
/* clang-format on */
