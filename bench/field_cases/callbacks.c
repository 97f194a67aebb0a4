/* A case for each callback, and for the calls that callbacks make. */
#include "case.h"

#include <string.h>

static const tl_field marked[] = {TL_FIELD(Sample, mark)};
static const tl_field in_tree[] = {TL_LINK(Sample, parent, "Sample")};
static const tl_field in_slot[] = {TL_LINK(Sample, parent, "Sample"),
                                   TL_FIELD(Sample, in_second_slot)};
static const tl_field link_back[] = {TL_LINK(Sample, earlier, "Sample")};
static const tl_field need_back[] = {TL_NEED(Sample, earlier, "Sample")};

static void identify_by_number(tl_call *call, void *store, tl_identity *identity)
{
    (void)call, (void)store;
    identity->class_number = 1;
}

static void identify_by_name(tl_call *call, void *store, tl_identity *identity)
{
    (void)call, (void)store;
    identity->class_name = "Sample";
}

static void identify_id(tl_call *call, void *store, tl_identity *identity)
{
    (void)call, (void)store;
    identity->id = ((const Sample *)tl_pointer(identity->object))->id;
}

static void identify_random_id(tl_call *call, void *store, tl_identity *identity)
{
    (void)call, (void)store;
    identity->id = ((const Sample *)tl_pointer(identity->object))->u64;
}

static bool next_child(tl_call *call, void *store, tl_object parent, tl_child *child)
{
    (void)call, (void)store;
    const Sample *last = tl_pointer(child->index == 0 ? parent : child->object);
    child->object = tl_object_of(child->index == 0 ? last->first_child : last->next_sibling);
    return child->object != 0;
}

static bool next_in_slot(tl_call *call, void *store, tl_object parent, tl_child *child)
{
    child->slot = child->index == 0 ? "first" : "second";
    return next_child(call, store, parent, child);
}

static void attach(tl_call *call, void *store, tl_object parent, tl_object object, const char *slot)
{
    (void)call, (void)store;
    Sample *child = tl_pointer(object);
    child->parent = tl_pointer(parent);
    child->in_second_slot = slot && slot[0] == 's';
}

static void mark(tl_call *call, void *store, tl_object object)
{
    (void)call, (void)store;
    ((Sample *)tl_pointer(object))->mark = true;
}

static tl_object create_in_phase(tl_call *call, void *store)
{
    tl_call_set_phase(call, (int32_t)(((Store *)store)->count % 3));
    return tl_object_of(store_take(store));
}

static void migrate(tl_call *call, void *store, tl_object object, uint32_t saved_version)
{
    (void)store, (void)saved_version;
    ((Sample *)tl_pointer(object))->position.z = tl_value_f32(tl_call_field(call, "position.z"));
}

static const tl_class migrating = {
    .fields = flat_position, .field_count = 2, .version = 1, .migrate = migrate};

static void on_link(tl_call *call, void *data, tl_object owner, uint64_t cookie, tl_object target)
{
    (void)call, (void)data, (void)cookie;
    ((Sample *)tl_pointer(owner))->later = tl_pointer(target);
}

static const tl_field link_by_callback[] = {TL_LINK(Sample, later, "Sample", .on_link = on_link)};

static tl_object create_with_field(tl_call *call, void *store)
{
    Sample *sample = store_take(store);
    sample->mark = tl_value_uint(tl_call_field(call, "serial")) == ((Store *)store)->count - 1;
    return tl_object_of(sample);
}

static tl_object create_with_need(tl_call *call, void *store)
{
    const Sample *earlier = tl_call_need(call, "earlier", "Sample");
    if (!tl_call_ok(call))
        return 0;
    Sample *sample = store_take(store);
    sample->mark = earlier || ((Store *)store)->count == 1;
    return tl_object_of(sample);
}

static tl_object create_with_parent(tl_call *call, void *store)
{
    Sample *sample = store_take(store);
    tl_object parent;
    if (tl_call_parent(call, "Sample", &parent))
        sample->parent = tl_pointer(parent);
    return tl_object_of(sample);
}

static tl_object create_with_ancestor(tl_call *call, void *store)
{
    Sample *sample = store_take(store);
    tl_object parent;
    if (tl_call_ancestor(call, "Sample", &parent))
        sample->parent = tl_pointer(parent);
    return tl_object_of(sample);
}

static const tl_class base_chain[] = {
    {.name = "Near", .fields = &flat_position[1], .field_count = 1, .base = "Far"},
    {.name = "Far", .fields = &flat_position[0], .field_count = 1},
};
static const tl_class vec3_class[] = {{TL_CLASS(Vec3, vec3_fields)}};
static const tl_base vec3_base[] = {{"Vec3", offsetof(Sample, position)}};

static void visit_optional(tl_call *call, Sample *sample)
{
    bool loading = tl_call_is_loading(call);
    Vec3 *offset = &sample->offset;
    if (loading || offset->x != 0)
        TL_VISIT(call, "x", offset->x);
    if (loading || offset->y != 0)
        TL_VISIT(call, "y", offset->y);
    if (loading || offset->z != 0)
        TL_VISIT(call, "z", offset->z);
}

static void visit_optional_fields(tl_call *call, void *store, tl_object object)
{
    (void)store;
    visit_optional(call, visit_serial(call, object));
}

static void visit_optional_members(tl_call *call, void *store, tl_object object)
{
    (void)store;
    Sample *sample = visit_serial(call, object);
    if (!tl_visit_begin_struct(call, "offset"))
        return;
    visit_optional(call, sample);
    tl_visit_end(call);
}

static const tl_field optional[] = {TL_STRUCT(Sample, offset, vec3_fields)};

static void visit_map(tl_call *call, void *store, tl_object object)
{
    (void)store;
    Sample *sample = visit_serial(call, object);
    size_t count = ITEM_COUNT;
    if (!tl_visit_begin_map(call, "numbers", &count))
        return;
    for (uint32_t i = 0; i < ITEM_COUNT; i++) {
        uint32_t key = i;
        TL_VISIT(call, NULL, key);
        TL_VISIT(call, NULL, sample->numbers[key % ITEM_COUNT]);
    }
    tl_visit_end(call);
}

static const tl_field numbers[] = {TL_ARRAY(Sample, numbers)};

static void visit_text(tl_call *call, void *store, tl_object object)
{
    (void)store;
    Sample *sample = visit_serial(call, object);
    tl_text text = {sample->chars, strlen(sample->chars)};
    if (tl_visit_text(call, "chars", &text) && text.size < sizeof sample->chars &&
        text.data != sample->chars)
        memcpy(sample->chars, text.data, text.size);
}

static const tl_field chars[] = {TL_FIELD(Sample, chars)};

static void visit_free_form(tl_call *call, void *store, tl_object object)
{
    (void)store;
    Sample *sample = visit_serial(call, object);
    tl_value list, item;
    if (!tl_call_is_loading(call)) {
        tl_out *out = tl_visit_out(call, "numbers");
        tl_put_begin_list(out);
        for (size_t i = 0; i < ITEM_COUNT; i++)
            tl_put_f32(out, sample->numbers[i]);
        tl_put_end(out);
    } else if (tl_visit_value(call, "numbers", &list)) {
        tl_items items = tl_value_items(list);
        for (size_t i = 0; i < ITEM_COUNT && tl_items_next(&items, &item); i++)
            sample->numbers[i] = tl_value_f32(item);
    }
}

/* clang-format off */
#define TREE(next) FIELDS(flat_position), .next_child = (next)

const Case callback_cases[] = {
    {.name = "serial-alone"},
    {"id", "flat", {FIELDS(flat_position)}, .has_id = true},
    {"identify-number", "flat",
     .description = {FIELDS(flat_position), .identify = identify_by_number}},
    {"identify-name", "flat", .description = {FIELDS(flat_position), .identify = identify_by_name}},
    {"identify-id", "link", .description = {FIELDS(link_back), .identify = identify_id}},
    {"identify-random-id", "link",
     .description = {FIELDS(link_back), .identify = identify_random_id}},
    {"children", "flat", {TREE(next_child), .attach = attach},
     .restored = TABLE(in_tree), .adding = ADD_GROUPS},
    {"slots", "children", {TREE(next_in_slot), .attach = attach},
     .restored = TABLE(in_slot), .adding = ADD_GROUPS},
    {"children-with-ids", "children", {TREE(next_child), .attach = attach},
     .has_id = true, .restored = TABLE(in_tree), .adding = ADD_GROUPS},
    {"ready-after-children", "children-with-ids",
     {TREE(next_child), .attach = attach, .ready_after_children = true},
     .has_id = true, .restored = TABLE(in_tree), .adding = ADD_GROUPS},
    {"attach-root", "flat", {FIELDS(flat_position)},
     .restored = TABLE(marked), .load = {.attach_root = mark}},
    {"finish", "flat", {FIELDS(flat_position), .finish = mark}, .restored = TABLE(marked)},
    {"finish-in-phases", "finish",
     {FIELDS(flat_position), .create = create_in_phase, .finish = mark}, .restored = TABLE(marked)},
    {"locate", "flat", {FIELDS(flat_position)}, .adding = ADD_HANDLES},
    {"migrate", "flat", {FIELDS(flat_position)},
     .changed = &migrating, .restored = TABLE(flat_position)},
    {"on-link", "link-forward", {FIELDS(link_by_callback)}, .has_id = true},
    {"create-with-field", "flat", {FIELDS(flat_position), .create = create_with_field},
     .restored = TABLE(marked)},
    {"create-with-need", "need", {FIELDS(need_back), .create = create_with_need},
     .has_id = true, .restored = TABLE(marked)},
    {"create-with-parent", "children", {TREE(next_child), .create = create_with_parent},
     .restored = TABLE(in_tree), .adding = ADD_GROUPS},
    {"create-with-ancestor", "children", {TREE(next_child), .create = create_with_ancestor},
     .restored = TABLE(in_tree), .adding = ADD_GROUPS},
    {"bases", "flat", {.fields = &flat_position[2], .field_count = 1, .base = "Near"},
     .bases = base_chain, .base_count = TL_COUNT(base_chain), .restored = TABLE(flat_position)},
    {"base-at-offset", "flat", {.bases = vec3_base, .base_count = 1},
     .bases = vec3_class, .base_count = 1, .restored = TABLE(flat_position)},
    {"optional-fields", "flat-visit", {.visit = visit_optional_fields},
     .restored = TABLE(optional)},
    {"optional-members", "struct-visit", {.visit = visit_optional_members},
     .restored = TABLE(optional)},
    {"visit-map", "flat-numbers", {.visit = visit_map}, .restored = TABLE(numbers)},
    {"visit-text", "chars", {.visit = visit_text}, .restored = TABLE(chars)},
    {"visit-free-form", "flat-numbers", {.visit = visit_free_form}, .restored = TABLE(numbers)},
    {0},
};
/* clang-format on */
