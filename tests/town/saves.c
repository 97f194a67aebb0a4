/* The town is what it claims to be, and comes back from a save as it was. */
#include "fixture.h"

#include <png.h>

static void assert_same_file(const tl_buffer *a, const tl_buffer *b)
{
    assert_int_equal(a->size, b->size);
    assert_true(memcmp(a->data, b->data, a->size) == 0);
}

static void town_has_its_stated_mix(void **state)
{
    (void)state;
    Town *town = generate(2000, TOWN_SHUFFLED);
    size_t counts[KIND_COUNT] = {0};
    size_t activities = 0;
    for (size_t i = 0; i < town->root_count; i++) {
        uint32_t depth = 0;
        if (!is_activity(town->roots[i]))
            counts[town->roots[i]->kind]++;
        else
            for (Activity *at = (Activity *)town->roots[i]; at; at = activity_after(at, &depth))
                counts[at->object.kind]++, activities++;
    }
    assert_int_equal(counts[KIND_BUILDING], 400);
    assert_int_equal(counts[KIND_CAR], 400);
    assert_int_equal(counts[KIND_PERSON], 1200);
    assert_int_equal(counts[KIND_EAT_OUT] + counts[KIND_WORKDAY], 1200);
    assert_int_equal((activities + 600) / 1200, 8);
    for (int kind = 0; kind < KIND_COUNT; kind++)
        assert_true(counts[kind] > 0);
    const Car *car = first_root(town, KIND_CAR);
    assert_ptr_equal(car->driver->car, car);
    town_destroy(town);
}

static void checksum_sees_changed_fields_and_references(void **state)
{
    (void)state;
    Town *town = generate(100, TOWN_SHUFFLED);
    uint64_t checksum = town_checksum(town);
    Person *person = ((Car *)first_root(town, KIND_CAR))->driver;
    void *numbers[] = {&person->entity.id, person->entity.name, &person->entity.x,
                       &person->entity.y,  &person->money,      &person->hunger,
                       &person->mood,      &person->age,        &town->clock->random};
    for (size_t i = 0; i < TL_COUNT(numbers); i++) {
        *(uint8_t *)numbers[i] ^= 1;
        assert_true(town_checksum(town) != checksum);
        *(uint8_t *)numbers[i] ^= 1;
    }
    Plan *plan = first_root(town, KIND_WORKDAY);
    plan->place = plan->person->home;
    assert_true(town_checksum(town) != checksum);
    town_destroy(town);
}

static void order_changes_neither_checksum_nor_future(void **state)
{
    (void)state;
    Town *first = generate(300, TOWN_SHUFFLED);
    run(first, 40);
    for (TownOrder order = TOWN_ENTITIES_FIRST; order < TOWN_ORDER_COUNT; order++) {
        Town *town = generate(300, order);
        for (size_t i = 1; i < town->root_count; i++)
            assert_true(is_entity(town->roots[i]) ==
                        (order == TOWN_TREES_FIRST ? i > 180 : i <= 300));
        run(town, 40);
        assert_int_equal(town_checksum(town), town_checksum(first));
        town_destroy(town);
    }
    town_destroy(first);
}

static void town_saved_at_any_tick_runs_on_as_the_original(void **state)
{
    (void)state;
    enum {
        TICKS = 40 /* Two plans or more for each person. */
    };
    uint64_t history[TICKS + 1];
    Town *unbroken = generate(100, TOWN_SHUFFLED);
    for (int tick = 0; tick <= TICKS; tick++, run(unbroken, 1))
        history[tick] = town_checksum(unbroken);
    town_destroy(unbroken);

    for (TownOrder order = 0; order < TOWN_ORDER_COUNT; order++) {
        Town *town = generate(100, order);
        for (int saved_at = 0; saved_at < TICKS; saved_at++, run(town, 1)) {
            tl_buffer file = save(town, tables, NULL);
            Town *loaded = load(&file, tables, NULL);
            for (int tick = saved_at; tick <= TICKS; tick++, run(loaded, 1))
                assert_int_equal(town_checksum(loaded), history[tick]);
            town_destroy(loaded);
            tl_buffer_release(&file);
        }
        town_destroy(town);
    }
}

/* Saves a town, and checks that a load with `options` gives a town that saves the same bytes. */
static void check_round_trip(Town *town, tl_registry *classes, const tl_load_options *options)
{
    tl_buffer file = save(town, classes, NULL);
    Town *loaded = load(&file, classes, options);
    assert_int_equal(town_checksum(loaded), town_checksum(town));
    tl_buffer again = save(loaded, classes, &(tl_save_options){.jobs = options->jobs});
    assert_same_file(&file, &again);
    tl_buffer_release(&again);
    tl_buffer_release(&file);
    town_destroy(loaded);
}

static void save_load_save_gives_the_same_bytes(void **state)
{
    (void)state;
    const tl_jobs worker = {0};
    const tl_load_options ways[] = {
        {0},
        {.jobs = &worker},
        {.hold_budget = 64 << 10},
        {.delay_links = true},
        {.unknown_classes = TL_UNKNOWN_KEEP, .unknown_fields = TL_UNKNOWN_KEEP},
    };
    for (TownOrder order = 0; order < TOWN_ORDER_COUNT; order++) {
        Town *town = generate(1500, order);
        run(town, 12);
        for (size_t i = 0; i < TL_COUNT(ways); i++) {
            check_round_trip(town, tables, &ways[i]);
            check_round_trip(town, visits, &ways[i]);
        }
        town_destroy(town);
    }
}

static void towns_too_small_for_every_building_still_run_and_save(void **state)
{
    (void)state;
    for (size_t count = 0; count <= 16; count++) {
        Town *town = generate(count, TOWN_TREES_FIRST);
        assert_int_equal(town->entity_count, count);
        run(town, 40);
        check_round_trip(town, tables, &(tl_load_options){0});
        town_destroy(town);
    }
}

static void tables_and_visits_load_each_others_saves(void **state)
{
    (void)state;
    for (TownOrder order = 0; order < TOWN_ORDER_COUNT; order++) {
        Town *town = generate(500, order);
        for (int by_tables = 0; by_tables <= 1; by_tables++) {
            tl_buffer file = save(town, by_tables ? tables : visits, NULL);
            Town *loaded = load(&file, by_tables ? visits : tables, NULL);
            assert_int_equal(town_checksum(loaded), town_checksum(town));
            town_destroy(loaded);
            tl_buffer_release(&file);
        }
        town_destroy(town);
    }
}

static tl_stats stream_in(TownOrder order)
{
    Town *town = generate(3000, order);
    tl_buffer file = save(town, tables, NULL);
    Town *loaded = town_create();
    tl_loader *loader =
        town_loader_open(loaded, &(tl_source){.data = file.data, .size = file.size}, tables, NULL);
    double progress = 0;
    while (town_loader_step(loader, 0) == TL_MORE) {
        assert_true(tl_loader_progress(loader) >= progress);
        progress = tl_loader_progress(loader);
    }
    assert_true(progress > 0.9 && progress < 1);
    tl_stats stats = *tl_loader_stats(loader);
    tl_error error;
    assert_ok(town_loader_close(loaded, loader, &error), &error);
    assert_int_equal(town_checksum(loaded), town_checksum(town));
    town_destroy(loaded);
    town_destroy(town);
    tl_buffer_release(&file);
    return stats;
}

static void trees_are_held_only_when_they_come_before_their_entities(void **state)
{
    (void)state;
    tl_stats best = stream_in(TOWN_ENTITIES_FIRST);
    tl_stats shuffled = stream_in(TOWN_SHUFFLED);
    tl_stats worst = stream_in(TOWN_TREES_FIRST);
    assert_int_equal(best.holds, 0);
    assert_true(shuffled.holds > 0);
    assert_true(worst.holds >= 1800);
    assert_true(worst.peak_held > shuffled.peak_held);
}

static void header_describes_the_town_and_shows_it(void **state)
{
    (void)state;
    Town *town = generate(200, TOWN_SHUFFLED);
    run(town, 2);
    tl_buffer file = save(town, tables, NULL);
    tl_reader *reader =
        tl_reader_open_source(&(tl_source){.data = file.data, .size = file.size}, NULL);
    const tl_header *header = tl_reader_header(reader);
    assert_non_null(header);
    assert_string_equal(header->game, "town");
    assert_int_equal(header->entity_count, 200);
    assert_int_equal(header->play_time, 120);
    assert_int_equal(header->date, 0);

    tl_bytes png = tl_reader_thumbnail(reader);
    png_image image = {.version = PNG_IMAGE_VERSION};
    assert_true(png_image_begin_read_from_memory(&image, png.data, png.size));
    assert_true(image.width == 160 && image.height == 90);
    static uint8_t pixels[90][160][3];
    image.format = PNG_FORMAT_RGB;
    assert_true(png_image_finish_read(&image, NULL, pixels, 0, NULL));
    const Entity *building = first_root(town, KIND_BUILDING);
    const uint8_t *grass = pixels[1][1];
    assert_true(memcmp(pixels[(int)building->y / 10][(int)building->x / 10], grass, 3) != 0);

    assert_true(tl_reader_close(reader, NULL));
    tl_buffer_release(&file);
    town_destroy(town);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(town_has_its_stated_mix),
        cmocka_unit_test(checksum_sees_changed_fields_and_references),
        cmocka_unit_test(order_changes_neither_checksum_nor_future),
        cmocka_unit_test(town_saved_at_any_tick_runs_on_as_the_original),
        cmocka_unit_test(save_load_save_gives_the_same_bytes),
        cmocka_unit_test(towns_too_small_for_every_building_still_run_and_save),
        cmocka_unit_test(tables_and_visits_load_each_others_saves),
        cmocka_unit_test(trees_are_held_only_when_they_come_before_their_entities),
        cmocka_unit_test(header_describes_the_town_and_shows_it),
    };
    return cmocka_run_group_tests(tests, classes_setup, classes_teardown);
}
