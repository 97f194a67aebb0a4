/* A reader spends only so much on stencils. What lies past each cap still loads. */
#include "limits/insides.h"
#include "support/allocator.h"
#include "support/check.h"
#include "support/require.h"

enum {
    MOST_NUMBERS = 2200,
    DEEPEST = 20
};

/* A file of nodes that each hold `numbers` numbers, in `depth` structs inside one another. */
typedef struct shape {
    size_t nodes;
    size_t numbers;
    size_t depth;
    /* Each node has a layout of its own, by its version. */
    bool many_layouts;
    /* Each node has one more number that is wide, so that each is a lesson. */
    bool drifts;
    /* The first node needs the last, so it is replayed after the stencil has changed. */
    bool first_waits;
} shape;

typedef struct Row {
    uint32_t numbers[MOST_NUMBERS];
    struct Row *needed;
} Row;

static const char *name_of(size_t index)
{
    static char names[MOST_NUMBERS][8];
    if (!names[index][0])
        snprintf(names[index], sizeof names[index], "n%u", (unsigned)(index % MOST_NUMBERS));
    return names[index];
}

static uint32_t number_in(const shape *file, size_t node, size_t index)
{
    return (uint32_t)(file->drifts && index >= node ? index % 16 : 100000 + node + index);
}

static tl_buffer write_rows(const shape *file)
{
    tl_buffer save = {0};
    tl_writer *writer = tl_writer_open_sink(&(tl_sink){.buffer = &save}, NULL);
    for (size_t node = 0; node < file->nodes; node++) {
        tl_layout layout = {.class_name = "Row",
                            .version = file->many_layouts ? (uint32_t)node : 0};
        tl_out *out =
            tl_writer_begin_node(writer, tl_writer_add_layout(writer, &layout), 0, node + 1, NULL);
        for (size_t i = 0; i < file->depth; i++)
            tl_put_begin_struct(tl_put_key(out, "inner"));
        for (size_t i = 0; i < file->numbers; i++)
            tl_put_uint(tl_put_key(out, name_of(i)), number_in(file, node, i));
        for (size_t i = 0; i < file->depth; i++)
            tl_put_end(out);
        tl_put_need(tl_put_key(out, "needed"), file->first_waits && node == 0 ? file->nodes : 0);
        tl_writer_end_node(writer);
    }
    tl_error error;
    assert_ok(tl_writer_commit(writer, &error), &error);
    return save;
}

typedef struct checker {
    const shape *file;
    size_t attached;
} checker;

static tl_object create_row(tl_call *call, void *user)
{
    (void)call, (void)user;
    return tl_object_of(must_allocate(1, sizeof(Row)));
}

static void check_row(tl_call *call, void *user, tl_object object)
{
    (void)call;
    checker *check = user;
    Row *row = tl_pointer(object);
    for (size_t i = 0; i < check->file->numbers; i++)
        assert_int_equal(row->numbers[i], number_in(check->file, check->attached, i));
    assert_int_equal(row->needed != NULL, check->file->first_waits && check->attached == 0);
    check->attached++;
    free(row);
}

static tl_registry *describe_row(const shape *file)
{
    /* Each table has room for the need after it. */
    static tl_field numbers[MOST_NUMBERS + 1];
    static tl_field structs[DEEPEST][2];
    tl_field *fields = numbers;
    size_t count = file->numbers;
    for (size_t i = 0; i < count; i++)
        numbers[i] =
            (tl_field){name_of(i), TL_KIND_UINT, i * sizeof(uint32_t), .size = sizeof(uint32_t)};
    for (size_t i = 0; i < file->depth; i++) {
        structs[i][0] = (tl_field){"inner", TL_KIND_STRUCT, .size = offsetof(Row, needed),
                                   .fields = count ? fields : NULL, .field_count = count};
        fields = structs[i];
        count = 1;
    }
    fields[count] = (tl_field)TL_NEED(Row, needed, "Row");
    tl_registry *registry = tl_registry_create(NULL);
    tl_registry_add(registry, &(tl_class){.name = "Row",
                                          .size = sizeof(Row),
                                          .fields = fields,
                                          .field_count = count + 1,
                                          .version = UINT32_MAX,
                                          .create = create_row});
    return registry;
}

/* Returns how many nodes a reader saw with a stencil. */
static size_t assert_rows_load(shape file)
{
    tl_buffer save = write_rows(&file);
    tl_source source = {.data = save.data, .size = save.size};
    tl_registry *registry = describe_row(&file);
    tl_error error;
    for (int with_jobs = 0; with_jobs <= 1; with_jobs++) {
        checker check = {&file, 0};
        tl_loader *loader = tl_loader_open_source(
            &source, registry, &check,
            &(tl_load_options){.jobs = with_jobs ? &(tl_jobs){0} : NULL, .attach_root = check_row});
        while (tl_loader_step(loader, TL_NO_DEADLINE) == TL_MORE)
            continue;
        assert_ok(tl_loader_close(loader, &error), &error);
        assert_int_equal(check.attached, file.nodes);
    }
    size_t with_stencil = 0;
    tl_reader *reader = tl_reader_open_source(&source, NULL);
    for (const tl_node *node; tl_reader_next(reader, &node);)
        with_stencil += has_stencil(node);
    assert_ok(tl_reader_close(reader, &error), &error);
    tl_registry_destroy(registry);
    tl_buffer_release(&save);
    return with_stencil;
}

static void a_layout_that_keeps_changing_loses_its_stencil_and_nothing_else(void **state)
{
    (void)state;
    for (size_t depth = 0; depth <= 1; depth++) {
        shape file = {
            .nodes = 400, .numbers = 50, .depth = depth, .drifts = true, .first_waits = true};
        assert_int_equal(assert_rows_load(file), file.nodes);
        file.numbers = 240;
        size_t with_stencil = assert_rows_load(file);
        assert_at_most(with_stencil, file.nodes / 2);
    }
}

static void a_struct_loads_with_any_count_of_members(void **state)
{
    (void)state;
    static const size_t counts[] = {0, 23, 24, 249, 250, 251, 256, MOST_NUMBERS};
    for (size_t i = 0; i < TL_COUNT(counts); i++)
        assert_int_equal(assert_rows_load((shape){3, counts[i], .depth = 1}), 3);
}

static void a_node_with_too_many_fields_for_a_stencil_loads(void **state)
{
    (void)state;
    assert_int_equal(assert_rows_load((shape){3, .numbers = 1000}), 3);
    assert_int_equal(assert_rows_load((shape){3, .numbers = MOST_NUMBERS}), 0);
}

static void structs_load_from_deeper_than_a_stencil_looks(void **state)
{
    (void)state;
    for (size_t depth = 1; depth <= DEEPEST; depth++)
        assert_int_equal(assert_rows_load((shape){3, 2, depth, .first_waits = true}), 3);
}

static void layouts_load_after_the_budget_for_stencils_is_spent(void **state)
{
    (void)state;
    shape file = {2500, 60, 1, .many_layouts = true};
    size_t with_stencil = assert_rows_load(file);
    assert_true(with_stencil > 100 && with_stencil < file.nodes);
}

static size_t peak_of_reading(size_t layouts, const tl_limits *limits)
{
    counting_allocator counter;
    tl_buffer save = write_rows(&(shape){layouts, 60, 1, .many_layouts = true});
    tl_reader *reader = tl_reader_open_source(
        &(tl_source){.data = save.data, .size = save.size},
        &(tl_read_options){.allocator = counting_allocator_init(&counter), .limits = limits});
    for (const tl_node *node; tl_reader_next(reader, &node);)
        layouts--;
    tl_error error;
    assert_ok(tl_reader_close(reader, &error), &error);
    assert_int_equal(layouts, 0);
    assert_no_leak(&counter);
    tl_buffer_release(&save);
    return counter.peak;
}

static void stencils_take_a_bounded_share_of_memory(void **state)
{
    (void)state;
    assert_at_most(peak_of_reading(5000, NULL), 12 << 20);
    assert_at_most(peak_of_reading(5000, &(tl_limits){.memory = 4 << 20}), 3 << 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_layout_that_keeps_changing_loses_its_stencil_and_nothing_else),
        cmocka_unit_test(a_struct_loads_with_any_count_of_members),
        cmocka_unit_test(a_node_with_too_many_fields_for_a_stencil_loads),
        cmocka_unit_test(structs_load_from_deeper_than_a_stencil_looks),
        cmocka_unit_test(layouts_load_after_the_budget_for_stencils_is_spent),
        cmocka_unit_test(stencils_take_a_bounded_share_of_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
