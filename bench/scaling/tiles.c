/* A tile map as one packed array, beside memcpy. */
#include "random.h"
#include "scaling.h"

#include <stdlib.h>

typedef struct TileMap {
    uint32_t *tiles;
    size_t count;
    double visit_ms; /* The array's own share of the last save or load. */
} TileMap;

static tl_object create(tl_call *call, void *map)
{
    (void)call;
    return tl_object_of(map);
}

static void visit(tl_call *call, void *user, tl_object object)
{
    (void)user;
    TileMap *map = tl_pointer(object);
    double start = wall_ms();
    tl_visit_packed(call, "tiles", TL_U32, map->tiles, map->count);
    map->visit_ms = wall_ms() - start;
}

/* Runs of equal tiles, as terrain has. */
static void paint(TileMap *map)
{
    uint64_t random = 1;
    uint32_t tile = 0;
    for (size_t i = 0; i < map->count; i++) {
        if (random_below(&random, 16) == 0)
            tile = random_below(&random, 1000);
        map->tiles[i] = tile;
    }
}

static void measure_round(TileMap *map, TileMap *copy, tl_registry *classes)
{
    size_t size = map->count * sizeof *map->tiles;
    double start = wall_ms();
    memcpy(copy->tiles, map->tiles, size);
    print_figure("memcpy_ms", wall_ms() - start);

    tl_buffer file = {0};
    start = wall_ms();
    tl_saver *saver = tl_saver_open_sink(&(tl_sink){.buffer = &file}, classes, NULL, NULL);
    tl_saver_add_tree(saver, "TileMap", map);
    commit(saver);
    print_figure("save_ms", wall_ms() - start);
    print_figure("put_ms", map->visit_ms);

    memset(copy->tiles, 0, size);
    const tl_source source = {.data = file.data, .size = file.size};
    start = wall_ms();
    load_all(tl_loader_open_source(&source, classes, copy, NULL));
    print_figure("load_ms", wall_ms() - start);
    print_figure("get_ms", copy->visit_ms);
    end_line();
    if (memcmp(map->tiles, copy->tiles, size) != 0)
        die("the tiles came back changed");
    tl_buffer_release(&file);
}

void measure_tiles(char **arguments)
{
    size_t count = parse_count(arguments[0]);
    TileMap map = {.tiles = allocate_zeroed(count, sizeof *map.tiles), .count = count};
    TileMap copy = {.tiles = allocate_zeroed(count, sizeof *map.tiles), .count = count};
    paint(&map);
    tl_registry *classes = tl_registry_create(NULL);
    tl_registry_add(classes, &(tl_class){.name = "TileMap", .create = create, .visit = visit});
    for (size_t round = parse_count(arguments[1]); round > 0; round--)
        measure_round(&map, &copy, classes);
    tl_registry_destroy(classes);
    free(map.tiles);
    free(copy.tiles);
}
