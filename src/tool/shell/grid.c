#include "shell/grid.h"

#include "support/escape.h"

enum {
    MAX_COLUMNS = 12,
    /* A wider cell pushes on the rest of its own row, rather than widening every row. */
    MAX_WIDTH = 48,
    BAR_WIDTH = 24
};

static void end_cell(grid *g, colour shade, size_t start)
{
    PUSH(&g->cells, (cell){start, g->text.size - start, shade});
}

static void add_text(grid *g, colour shade, tl_text text)
{
    size_t start = g->text.size;
    print_plain(&g->text, text);
    end_cell(g, shade, start);
}

void grid_add(grid *g, colour shade, const char *text)
{
    add_text(g, shade, text_of(text));
}

void grid_add_titles(grid *g, const char *titles)
{
    for (size_t column = 0; g->alignment[column] != '\0'; column++) {
        size_t size = strcspn(titles, "|");
        add_text(g, BOLD, (tl_text){titles, size});
        titles += size + (titles[size] == '|');
    }
}

void grid_add_bar(grid *g, colour shade, uint64_t value, uint64_t largest)
{
    static const char *const eighths[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    size_t length = value == 0 ? 0 : (size_t)((value * BAR_WIDTH * 8 + largest - 1) / largest);
    size_t start = g->text.size;
    buffer_repeat(&g->text, glyph("█", "#"), length / 8);
    if (length % 8 != 0)
        buffer_add_string(&g->text, glyph(eighths[length % 8], length % 8 < 4 ? "." : "#"));
    end_cell(g, shade, start);
}

static tl_text text_in(const grid *g, const cell *c)
{
    return (tl_text){buffer_text(&g->text).data + c->start, c->size};
}

static void print_row(const grid *g, const cell *row, const size_t *widths)
{
    size_t gap = 0; /* Spaces are owed until text follows, so that no line ends in them. */
    for (size_t column = 0; g->alignment[column] != '\0'; column++) {
        tl_text text = text_in(g, &row[column]);
        size_t width = text_width(text);
        size_t padding = widths[column] > width ? widths[column] - width : 0;
        bool right = g->alignment[column] == 'r';
        gap += right ? padding : 0;
        if (text.size > 0) {
            buffer_repeat(output(), " ", gap);
            paint(row[column].shade);
            buffer_add(output(), text.data, text.size);
            paint(PLAIN);
            gap = 0;
        }
        gap += (right ? 0 : padding) + (widths[column] > 0 ? 2 : 0);
    }
    end_line();
}

void grid_print(grid *g)
{
    size_t columns = strlen(g->alignment);
    size_t widths[MAX_COLUMNS] = {0};
    for (size_t i = 0; i < g->cells.count; i++) {
        size_t width = text_width(text_in(g, &g->cells.items[i]));
        if (width > widths[i % columns])
            widths[i % columns] = width < MAX_WIDTH ? width : MAX_WIDTH;
    }
    for (size_t i = 0; i + columns <= g->cells.count; i += columns)
        print_row(g, &g->cells.items[i], widths);
    buffer_release(&g->text);
    RELEASE(&g->cells);
}
