#include "town.h"

#include <png.h>
#include <stdlib.h>

enum {
    METRES_PER_PIXEL = 10,
    WIDTH = TOWN_WIDTH / METRES_PER_PIXEL,
    HEIGHT = TOWN_HEIGHT / METRES_PER_PIXEL,
    BLOCK = 100 / METRES_PER_PIXEL,
    /* Any more would only paint over each other, and lengthen an autosave's pause. */
    MOST_ROOTS_DRAWN = 8000
};

/* Buildings take the first colours, by their use. */
enum {
    GRASS = USE_COUNT,
    STREET,
    CAR,
    PERSON
};

static const uint8_t palette[][3] = {
    [USE_HOME] = {190, 96, 70}, [USE_RESTAURANT] = {240, 190, 60}, [USE_OFFICE] = {80, 110, 160},
    [GRASS] = {150, 190, 130},  [STREET] = {215, 210, 200},        [CAR] = {40, 40, 48},
    [PERSON] = {250, 245, 235}};

static void draw_entity(uint8_t pixels[HEIGHT][WIDTH], const Entity *entity)
{
    if (!(entity->x >= 0 && entity->x < TOWN_WIDTH && entity->y >= 0 && entity->y < TOWN_HEIGHT))
        return;
    uint8_t *pixel = &pixels[(int)entity->y / METRES_PER_PIXEL][(int)entity->x / METRES_PER_PIXEL];
    if (entity->object.kind == KIND_BUILDING)
        *pixel = ((const Building *)entity)->use;
    else if (*pixel >= GRASS) /* Whoever is indoors stays unseen. */
        *pixel = entity->object.kind == KIND_CAR ? CAR : PERSON;
}

static void *encode(const void *pixels, size_t *size)
{
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = WIDTH,
                       .height = HEIGHT,
                       .format = PNG_FORMAT_RGB_COLORMAP,
                       .flags = PNG_IMAGE_FLAG_FAST,
                       .colormap_entries = TL_COUNT(palette)};
    png_alloc_size_t room = (png_alloc_size_t)2 * WIDTH * HEIGHT;
    void *png = malloc(room);
    if (!png || !png_image_write_to_memory(&image, png, &room, 0, pixels, 0, palette)) {
        free(png);
        return NULL;
    }
    *size = room;
    return png;
}

void *town_draw(const Town *town, size_t *size)
{
    uint8_t pixels[HEIGHT][WIDTH];
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            pixels[y][x] = x % BLOCK == 0 || y % BLOCK == 0 ? STREET : GRASS;
    size_t stride = town->root_count / MOST_ROOTS_DRAWN + 1;
    for (size_t i = 0; i < town->root_count; i += stride)
        if (is_entity(town->roots[i]))
            draw_entity(pixels, (const Entity *)town->roots[i]);
    *size = 0;
    return encode(pixels, size);
}
