#include "fixture.h"

tl_registry *tables, *visits;

int classes_setup(void **state)
{
    (void)state;
    tables = town_classes(TOWN_BY_TABLES, NULL);
    visits = town_classes(TOWN_BY_VISITS, NULL);
    return 0;
}

int classes_teardown(void **state)
{
    (void)state;
    tl_registry_destroy(tables);
    tl_registry_destroy(visits);
    return 0;
}

Town *generate(size_t entity_count, TownOrder order)
{
    Town *town = town_generate(entity_count, 7, order);
    assert_non_null(town);
    return town;
}

void run(Town *town, int ticks)
{
    for (; ticks > 0; ticks--)
        assert_true(town_tick(town));
}

tl_buffer save(Town *town, tl_registry *classes, const tl_save_options *options)
{
    tl_buffer file = {0};
    tl_error error;
    assert_ok(town_save(town, &(tl_sink){.buffer = &file}, classes, options, &error), &error);
    return file;
}

Town *load(const tl_buffer *file, tl_registry *classes, const tl_load_options *options)
{
    tl_error error;
    Town *town =
        town_load(&(tl_source){.data = file->data, .size = file->size}, classes, options, &error);
    assert_ok(town != NULL, &error);
    return town;
}

void *first_root(const Town *town, Kind kind)
{
    size_t i = 0;
    while (i < town->root_count && town->roots[i]->kind != kind)
        i++;
    assert_true(i < town->root_count);
    return town->roots[i];
}
