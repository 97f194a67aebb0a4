/* A branch is drawn differently if a sibling follows, which the stream tells only later. So each
 * tree waits in a spool until its last node has passed. */
#include "commands/commands.h"
#include "commands/walk.h"
#include "shell/spool.h"
#include "shell/units.h"
#include "support/escape.h"
#include "text/forms.h"

#include <inttypes.h>

enum {
    /* Deeper nodes show their depth as a number, or a deep chain's output would be quadratic. */
    MAX_INDENT = 16,
    LEAST_VALUE_SIZE = 32
};

/* Its text follows: the label, and then for each field a tab, the name, one of the two marks below,
 * and the value. Escaped text holds none of these. */
typedef struct row {
    uint64_t hidden; /* Descendants that --depth leaves out. */
    uint64_t size;
    uint32_t depth;
    uint32_t has_sibling;
} row;

#define VALUE_MARK '\001'
#define REFERENCE_MARK '\002'

typedef struct drawing {
    spool rows;
    TLI_ARRAY(uint64_t) open; /* By depth: where the latest row lies. */
    uint64_t hidden;
    buffer text;
    printer to;
    bool continues[MAX_INDENT + 1]; /* By depth: whether a sibling is still to be drawn. */
} drawing;

static void settle_hidden(drawing *d)
{
    if (d->hidden > 0 && d->open.count > 0)
        spool_overwrite(&d->rows, LAST(&d->open) + offsetof(row, hidden), &d->hidden,
                        sizeof d->hidden);
    d->hidden = 0;
}

/* On a terminal, a value is cut to fit a line of its own. */
static size_t room_for_value(uint32_t depth, const char *name)
{
    size_t taken =
        3 * (size_t)(depth < MAX_INDENT ? depth : MAX_INDENT) + strlen(name) + strlen("    =...");
    if (console_columns() == 0)
        return SIZE_MAX;
    return console_columns() > taken + LEAST_VALUE_SIZE ? console_columns() - taken
                                                        : LEAST_VALUE_SIZE;
}

static void add_row(drawing *d, const tl_node *node, uint32_t depth, bool is_numbered)
{
    d->text.size = 0;
    print_label(&d->text, node);
    if (is_numbered)
        buffer_format(&d->text, " (node %" PRIu64 ")", node->number);
    for (size_t i = 0; i < node->layout->field_count; i++) {
        tl_value value = tl_node_field(node, i);
        if (value.type == TL_TYPE_ABSENT)
            continue;
        buffer_add_char(&d->text, '\t');
        print_plain(&d->text, text_of(node->layout->fields[i].name));
        buffer_add_char(&d->text, is_reference(value.type) ? REFERENCE_MARK : VALUE_MARK);
        print_briefly(&d->to, value, room_for_value(depth, node->layout->fields[i].name));
    }
    buffer_add_char(&d->text, '\0');

    settle_hidden(d);
    if (depth < d->open.count) {
        uint32_t yes = 1;
        spool_overwrite(&d->rows, d->open.items[depth] + offsetof(row, has_sibling), &yes,
                        sizeof yes);
        d->open.count = depth;
    }
    PUSH(&d->open, d->rows.size);
    spool_append(&d->rows, &(row){.size = d->text.size, .depth = depth}, sizeof(row));
    spool_append_buffer(&d->rows, &d->text);
}

/* Draws the lines that pass a row, with `last` for the row's own level. Returns their width. */
static size_t draw_guides(const drawing *d, uint32_t depth, const char *last)
{
    size_t width = 0;
    paint(DIM);
    if (depth > MAX_INDENT) {
        size_t start = output()->size;
        buffer_format(output(), "[depth %" PRIu32 "] ", depth);
        width = output()->size - start;
    } else if (depth > 0) {
        for (uint32_t level = 1; level < depth; level++)
            buffer_add_string(output(), d->continues[level] ? glyph("│  ", "|  ") : "   ");
        buffer_add_string(output(), last);
        width = 3 * (size_t)depth;
    }
    paint(PLAIN);
    return width;
}

static size_t wrap(const drawing *d, const row *r, bool has_children)
{
    const char *passing = glyph("│  ", "|  ");
    end_line();
    size_t width = draw_guides(d, r->depth, r->has_sibling ? passing : "   ");
    say_in(DIM, has_children && r->depth < MAX_INDENT ? passing : "   ");
    return width + 3;
}

static void draw_field(tl_text field)
{
    size_t name_size = strcspn(field.data, (const char[]){VALUE_MARK, REFERENCE_MARK, '\0'});
    paint(DIM);
    buffer_add(output(), field.data, name_size);
    buffer_add_char(output(), '=');
    paint(PLAIN);
    bool reference = field.data[name_size] == REFERENCE_MARK;
    if (reference)
        paint(CYAN);
    buffer_add(output(), field.data + name_size + 1, field.size - name_size - 1);
    if (reference)
        paint(PLAIN);
}

static void draw_row(drawing *d, const row *r, bool has_children)
{
    if (r->depth <= MAX_INDENT)
        d->continues[r->depth] = r->has_sibling;
    size_t column =
        draw_guides(d, r->depth, r->has_sibling ? glyph("├─ ", "|- ") : glyph("└─ ", "`- "));
    tl_text part = {d->text.data, strcspn(d->text.data, "\t")};
    paint(BOLD);
    buffer_add(output(), part.data, part.size);
    paint(PLAIN);
    column += text_width(part);
    while (part.data[part.size] != '\0') {
        part.data += part.size + 1;
        part.size = strcspn(part.data, "\t");
        size_t width = console_columns() > 0 ? 1 + text_width(part) : 0;
        if (width > 0 && column + width > console_columns())
            column = wrap(d, r, has_children);
        column += width;
        buffer_add_char(output(), ' ');
        draw_field(part);
    }
    if (r->hidden > 0) {
        paint(YELLOW);
        buffer_format(output(), " (+%s)", counted(r->hidden, "node", "nodes").text);
        paint(PLAIN);
    }
    end_line();
}

static void draw_rows(drawing *d)
{
    settle_hidden(d);
    for (uint64_t at = 0; at < d->rows.size;) {
        row r;
        row next = {0};
        spool_read(&d->rows, at, &r, sizeof r);
        spool_read_buffer(&d->rows, at + sizeof r, &d->text, (size_t)r.size);
        at += sizeof r + r.size;
        if (at < d->rows.size)
            spool_read(&d->rows, at, &next, sizeof next);
        draw_row(d, &r, next.depth > r.depth);
    }
    d->rows.size = 0;
    d->open.count = 0;
}

static int run(const arguments *given)
{
    walk w;
    if (!walk_open(&w, given))
        return EXIT_TROUBLE;
    if (given->has[OPTION_NODE])
        walk_find_ancestors(&w);
    drawing d = {.to = {.out = &d.text, .brief = true}};
    const tl_node *node = NULL;
    while (!walk_is_over(&w) && tl_reader_next(w.reader, &node)) {
        uint32_t depth = 0;
        if (walk_is_ancestor(&w, node))
            add_row(&d, node, node->depth, true);
        if (!walk_includes(&w, node, &depth))
            continue;
        uint32_t level = depth + (uint32_t)w.ancestors.count;
        if (level == 0)
            draw_rows(&d);
        if (walk_shows(&w, depth))
            add_row(&d, node, level, depth == 0 && level > 0);
        else
            d.hidden++;
    }
    draw_rows(&d);
    spool_release(&d.rows);
    RELEASE(&d.open);
    buffer_release(&d.text);
    printer_release(&d.to);
    return walk_close(&w);
}

const command tree_command = {
    .name = "tree",
    .usage = "FILE [OPTIONS]",
    .path_count = 1,
    .summary = "draw the trees, with their fields and references",
    .description = "Draws a save's trees, with their fields and references. On a terminal, lines\n"
                   "wrap and long values are cut; in a pipe, each node is one whole line. The\n"
                   "node that --node names is drawn under its ancestors.\n",
    .options = {WALK_OPTIONS},
    .examples = "  treeline tree town.tl --id 17\n"
                "  treeline tree town.tl --depth 1 | head\n",
    .run = run,
};
