/* A town that cannot be loaded says why and where, and leaks nothing. */
#include "fixture.h"

#include "support/allocator.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

/* Loads bytes that must be refused. */
static tl_error refusal(const void *data, size_t size)
{
    counting_allocator counter;
    const tl_load_options options = {.allocator = counting_allocator_init(&counter),
                                     .unknown_classes = TL_UNKNOWN_KEEP,
                                     .unknown_fields = TL_UNKNOWN_KEEP};
    tl_error error = {0};
    assert_null(town_load(&(tl_source){.data = data, .size = size}, tables, &options, &error));
    assert_no_leak(&counter);
    return error;
}

/* Saves the town without the saver's checks, destroys it, and loads the result. */
static tl_error refusal_of_town(Town *town)
{
    tl_buffer file = save(town, tables, &(tl_save_options){.unchecked = true});
    tl_error error = refusal(file.data, file.size);
    tl_buffer_release(&file);
    town_destroy(town);
    return error;
}

static tl_buffer small_save(size_t entity_count)
{
    Town *town = generate(entity_count, TOWN_SHUFFLED);
    tl_buffer file = save(town, tables, NULL);
    town_destroy(town);
    return file;
}

static void remove_root(Town *town, const void *root)
{
    size_t kept = 0;
    for (size_t i = 0; i < town->root_count; i++)
        if (town->roots[i] != root)
            town->roots[kept++] = town->roots[i];
    town->root_count = kept;
}

static const char *decimal(uint64_t id)
{
    static char text[24];
    snprintf(text, sizeof text, "%" PRIu64, id);
    return text;
}

static void missing_entity_is_refused_on_saving_and_named_on_loading(void **state)
{
    (void)state;
    for (TownOrder order = 0; order < TOWN_ORDER_COUNT; order++) {
        Town *town = generate(500, order);
        const Entity *car = first_root(town, KIND_CAR);
        uint64_t id = car->id;
        remove_root(town, car);

        tl_buffer file = {0};
        tl_error error;
        assert_false(town_save(town, &(tl_sink){.buffer = &file}, tables, NULL, &error));
        assert_error(&error, TL_ERR_MISSING, decimal(id));
        assert_null(file.data);

        error = refusal_of_town(town);
        assert_error(&error, TL_ERR_MISSING, decimal(id), "car");
        assert_int_equal(error.target, id);
        assert_string_equal(error.field, "car");
    }
}

static void duplicate_id_is_named(void **state)
{
    (void)state;
    for (TownOrder order = 0; order < TOWN_ORDER_COUNT; order++) {
        Town *town = generate(500, order);
        Entity *car = first_root(town, KIND_CAR);
        uint64_t id = car->id;
        assert_null(town_add_root(town, &car->object));
        tl_error error = refusal_of_town(town);
        assert_error(&error, TL_ERR_DUPLICATE, "Car", decimal(id));
    }
}

static void target_of_the_wrong_class_is_named(void **state)
{
    (void)state;
    for (TownOrder order = 0; order < TOWN_ORDER_COUNT; order++) {
        Town *town = generate(500, order);
        Person *person = first_root(town, KIND_PERSON);
        person->home = first_root(town, KIND_CAR);
        tl_error error = refusal_of_town(town);
        assert_error(&error, TL_ERR_WRONG_CLASS, "home", "Building");
    }
}

static void file_without_a_clock_is_no_town(void **state)
{
    (void)state;
    Town *town = generate(20, TOWN_SHUFFLED);
    remove_root(town, town->clock);
    tl_error error = refusal_of_town(town);
    assert_error(&error, TL_ERR_MISSING, "no Clock");
}

static void cut_file_is_truncated(void **state)
{
    (void)state;
    tl_buffer file = small_save(2000);
    for (size_t size = 100; size < file.size; size += file.size / 40)
        assert_status(refusal(file.data, size).status, TL_ERR_TRUNCATED);
    assert_status(refusal(file.data, file.size - 1).status, TL_ERR_TRUNCATED);
    tl_buffer_release(&file);
}

static void flipped_bit_is_damage_at_its_frame(void **state)
{
    (void)state;
    tl_buffer file = small_save(2000);
    uint8_t *bytes = file.data;
    size_t refused = 0;
    /* A flip may also point an LZ4 match at equal bytes, which changes nothing. */
    for (size_t at = file.size / 2; at < file.size / 2 + 20; at++) {
        bytes[at] ^= 0x10;
        tl_error error;
        Town *town =
            town_load(&(tl_source){.data = bytes, .size = file.size}, tables, NULL, &error);
        if (!town) {
            assert_status(refusal(bytes, file.size).status, TL_ERR_DAMAGED);
            assert_true(error.offset <= at && at - error.offset < 80 << 10);
            refused++;
        }
        town_destroy(town);
        bytes[at] ^= 0x10;
    }
    assert_true(refused >= 15);
    tl_buffer_release(&file);
}

static void file_of_another_kind_is_not_treeline(void **state)
{
    (void)state;
    const char text[] = "[town]\nname = Harbour town\npopulation = 100000\nmayor = Ada\n";
    assert_status(refusal(text, sizeof text).status, TL_ERR_NOT_TREELINE);
}

static void any_refused_allocation_fails_cleanly(void **state)
{
    (void)state;
    tl_buffer file = small_save(100);
    const tl_source source = {.data = file.data, .size = file.size};
    Town *whole = load(&file, tables, NULL);
    counting_allocator counter = {.failures = 1};
    for (size_t call = 1; counter.failures > 0; call++) {
        const tl_load_options options = {.allocator = counting_allocator_init(&counter),
                                         .unknown_fields = TL_UNKNOWN_KEEP};
        counter.fail_at = call;
        tl_error error;
        Town *town = town_load(&source, tables, &options, &error);
        if (town)
            assert_int_equal(town_checksum(town), town_checksum(whole));
        else
            assert_true(counter.failures > 0 && error.status == TL_ERR_MEMORY);
        town_destroy(town);
        assert_no_leak(&counter);
    }
    town_destroy(whole);
    tl_buffer_release(&file);
}

/* The sanitizers judge this one, beside its assertions. */
static void town_with_null_references_and_extreme_numbers_still_runs(void **state)
{
    (void)state;
    Town *town = generate(200, TOWN_SHUFFLED);
    ((Plan *)first_root(town, KIND_EAT_OUT))->person = NULL;
    for (size_t i = 0; i < town->root_count; i++) {
        Building *building = (Building *)town->roots[i];
        Person *person = (Person *)town->roots[i];
        if (town->roots[i]->kind == KIND_BUILDING)
            *building = (Building){building->entity, .till = i % 2 ? INT64_MIN : INT64_MAX};
        if (town->roots[i]->kind == KIND_PERSON) {
            *person =
                (Person){person->entity, .money = INT32_MIN, .hunger = i % 2 ? NAN : INFINITY};
            person->entity.x = i % 2 ? NAN : -1e30F;
        }
    }
    tl_buffer file = save(town, tables, NULL);
    Town *loaded = load(&file, tables, NULL);
    run(town, 50);
    run(loaded, 50);
    assert_int_equal(town_checksum(loaded), town_checksum(town));
    tl_buffer_release(&file);
    town_destroy(loaded);
    town_destroy(town);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(missing_entity_is_refused_on_saving_and_named_on_loading),
        cmocka_unit_test(duplicate_id_is_named),
        cmocka_unit_test(target_of_the_wrong_class_is_named),
        cmocka_unit_test(file_without_a_clock_is_no_town),
        cmocka_unit_test(cut_file_is_truncated),
        cmocka_unit_test(flipped_bit_is_damage_at_its_frame),
        cmocka_unit_test(file_of_another_kind_is_not_treeline),
        cmocka_unit_test(any_refused_allocation_fails_cleanly),
        cmocka_unit_test(town_with_null_references_and_extreme_numbers_still_runs),
    };
    return cmocka_run_group_tests(tests, classes_setup, classes_teardown);
}
