#include "commands/census.h"
#include "commands/commands.h"
#include "commands/externals.h"
#include "shell/files.h"
#include "shell/grid.h"
#include "shell/units.h"
#include "support/failure.h"
#include "text/print.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    DEFAULT_TOP = 10,
    CHART_HEIGHT = 6
};

static size_t at_most(size_t count, uint64_t top)
{
    return count < top ? count : (size_t)top;
}

static uint64_t band_start(size_t band)
{
    return (UINT64_C(1) << band) / 2;
}

static uint64_t band_end(const census *c, size_t band)
{
    uint64_t end = band_start(band + 1) - 1;
    return end < c->max_depth ? end : c->max_depth;
}

static void print_section(grid *rows, size_t left_out)
{
    end_line();
    grid_print(rows);
    if (left_out > 0) {
        paint(DIM);
        buffer_format(output(), "and %s more", count_text(left_out).text);
        paint(PLAIN);
        end_line();
    }
}

static void print_tallies(const char *titles, const tally *all, size_t count, uint64_t total,
                          uint64_t top)
{
    grid rows = {.alignment = "lrrrl"};
    grid_add_titles(&rows, titles);
    for (size_t i = 0; i < at_most(count, top); i++) {
        const tally *t = &all[i];
        char text[256];
        snprintf(text, sizeof text, "%s%s%s", t->class_name, t->field ? "." : "",
                 t->field ? t->field : "");
        grid_add(&rows, PLAIN, text);
        grid_add(&rows, PLAIN, count_text(t->count).text);
        grid_add(&rows, PLAIN, size_text(t->bytes).text);
        snprintf(text, sizeof text, "%.0f%%", 100 * (double)t->bytes / (double)total);
        grid_add(&rows, DIM, text);
        grid_add_bar(&rows, CYAN, t->bytes, all[0].bytes);
    }
    print_section(&rows, count - at_most(count, top));
}

static void print_depths(const census *c)
{
    uint64_t largest = 0;
    for (size_t band = 0; band < DEPTH_BANDS; band++)
        largest = c->depths[band] > largest ? c->depths[band] : largest;
    grid rows = {.alignment = "lrl"};
    grid_add_titles(&rows, "DEPTH|NODES");
    for (size_t band = 0; band < DEPTH_BANDS && c->depths[band] > 0; band++) {
        char text[48];
        int size = snprintf(text, sizeof text, "%" PRIu64, band_start(band));
        if (band_end(c, band) > band_start(band))
            snprintf(text + size, sizeof text - (size_t)size, "-%" PRIu64, band_end(c, band));
        grid_add(&rows, PLAIN, text);
        grid_add(&rows, PLAIN, count_text(c->depths[band]).text);
        grid_add_bar(&rows, GREEN, c->depths[band], largest);
    }
    print_section(&rows, 0);
}

static void print_chart_row(const census *c, uint64_t row)
{
    static const char *const blocks[] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    uint64_t peak = c->load.peak_held;
    buffer_format(output(), "%10s %s", row == CHART_HEIGHT - 1 ? size_text(peak).text : "",
                  glyph("│", "|"));
    paint(YELLOW);
    size_t end = output()->size;
    for (size_t column = 0; column < MAX_SAMPLES; column++) {
        uint64_t held = c->held[column * c->sample_count / MAX_SAMPLES];
        uint64_t height = (held * CHART_HEIGHT * 8 + peak - 1) / peak;
        uint64_t eighths = height > row * 8 ? height - row * 8 : 0;
        const char *ascii = eighths == 0 ? " " : eighths < 5 ? "." : "#";
        buffer_add_string(output(), glyph(blocks[eighths < 8 ? eighths : 8], ascii));
        end = eighths > 0 ? output()->size : end;
    }
    output()->size = end;
    paint(PLAIN);
    end_line();
}

static void print_chart(const census *c)
{
    end_line();
    say_in(BOLD, "HELD DURING THE LOAD");
    buffer_format(output(), "  %s, peak %s\n", counted(c->load.holds, "hold", "holds").text,
                  size_text(c->load.peak_held).text);
    for (uint64_t row = CHART_HEIGHT; row > 0; row--)
        print_chart_row(c, row - 1);
    buffer_format(output(), "%10s %s", "0", glyph("└", "+"));
    buffer_repeat(output(), glyph("─", "-"), MAX_SAMPLES);
    buffer_format(output(), "\n%12s%-*s%s\n", "", MAX_SAMPLES - (int)strlen("last node"),
                  "first node", "last node");
}

static void print_holders(const census *c, uint64_t top)
{
    grid rows = {.alignment = "lrl"};
    grid_add_titles(&rows, "SAVE EARLIER|HOLDS BACK");
    for (size_t i = 0; i < at_most(c->holders.count, top); i++) {
        const holder *h = &c->holders.items[i];
        char text[256];
        snprintf(text, sizeof text, "%.200s %" PRIu64,
                 h->class_name ? h->class_name : "(not in the file)", h->id);
        grid_add(&rows, PLAIN, text);
        grid_add(&rows, PLAIN, size_text(h->bytes).text);
        grid_add_bar(&rows, YELLOW, h->bytes, c->holders.items[0].bytes);
    }
    print_section(&rows, c->holders.count - at_most(c->holders.count, top));
}

static void print_report(const census *c, const tl_reader *reader, uint64_t file_size, uint64_t top)
{
    buffer_format(output(), "%s, %s, %s, depth up to %s\n%s of nodes in a file of %s\n",
                  counted(c->load.nodes, "node", "nodes").text,
                  counted(c->load.entities, "entity", "entities").text,
                  counted(c->roots, "tree", "trees").text, count_text(c->max_depth).text,
                  size_text(c->bytes).text, size_text(file_size).text);
    size_t externals = tl_reader_externals(reader, &(const uint64_t *){NULL});
    if (externals > 0) {
        buffer_format(output(), "%s: ", counted(externals, "external id", "external ids").text);
        print_externals(output(), reader);
        end_line();
    }
    if (c->classes.count > 0)
        print_tallies("CLASS|NODES|BYTES", c->classes.items, c->classes.count, c->bytes, top);
    if (c->fields.count > 0)
        print_tallies("FIELD|VALUES|BYTES", c->fields.items, c->fields.count, c->bytes, top);
    if (c->max_depth > 0)
        print_depths(c);
    if (!c->has_holds)
        return;
    if (c->load.peak_held == 0) {
        buffer_add_string(output(), "\nNothing is held during a load.\n");
        return;
    }
    print_chart(c);
    print_holders(c, top);
}

static void open_array(buffer *out, const char *key)
{
    print_key(out, key);
    buffer_add_char(out, '[');
}

static void open_item(buffer *out)
{
    print_item(out);
    buffer_add_char(out, '{');
}

static void print_json_tallies(buffer *out, const char *key, const tally *all, size_t count)
{
    open_array(out, key);
    for (size_t i = 0; i < count; i++) {
        open_item(out);
        print_string_member(out, "class", all[i].class_name);
        if (all[i].field)
            print_string_member(out, "field", all[i].field);
        print_uint_member(out, all[i].field ? "values" : "nodes", all[i].count);
        print_uint_member(out, "bytes", all[i].bytes);
        buffer_add_char(out, '}');
    }
    buffer_add_char(out, ']');
}

static void print_json_holds(buffer *out, const census *c, uint64_t top)
{
    print_uint_member(out, "holds", c->load.holds);
    print_uint_member(out, "peak_held", c->load.peak_held);
    print_uint_member(out, "nodes_per_sample", c->nodes_per_sample);
    open_array(out, "held");
    for (size_t i = 0; i < c->sample_count; i++) {
        print_item(out);
        buffer_add_uint(out, c->held[i]);
    }
    buffer_add_char(out, ']');
    open_array(out, "holders");
    for (size_t i = 0; i < at_most(c->holders.count, top); i++) {
        open_item(out);
        print_uint_member(out, "id", c->holders.items[i].id);
        if (c->holders.items[i].class_name)
            print_string_member(out, "class", c->holders.items[i].class_name);
        print_uint_member(out, "bytes", c->holders.items[i].bytes);
        buffer_add_char(out, '}');
    }
    buffer_add_char(out, ']');
}

static void print_json(const census *c, const tl_reader *reader, uint64_t file_size, uint64_t top)
{
    buffer *out = output();
    buffer_add_char(out, '{');
    print_uint_member(out, "nodes", c->load.nodes);
    print_uint_member(out, "entities", c->load.entities);
    print_externals_as_json(out, reader);
    print_uint_member(out, "trees", c->roots);
    print_uint_member(out, "bytes", c->bytes);
    print_uint_member(out, "file_size", file_size);
    print_json_tallies(out, "classes", c->classes.items, c->classes.count);
    print_json_tallies(out, "fields", c->fields.items, c->fields.count);
    print_uint_member(out, "max_depth", c->max_depth);
    open_array(out, "depths");
    for (size_t band = 0; band < DEPTH_BANDS && c->depths[band] > 0; band++) {
        open_item(out);
        print_uint_member(out, "from", band_start(band));
        print_uint_member(out, "to", band_end(c, band));
        print_uint_member(out, "nodes", c->depths[band]);
        buffer_add_char(out, '}');
    }
    buffer_add_char(out, ']');
    if (c->has_holds)
        print_json_holds(out, c, top);
    buffer_add_string(out, "}\n");
}

static void report(input *in, const arguments *given, bool with_holds, tl_error *error)
{
    tl_reader *reader = tl_reader_open_source(&in->source, NULL);
    census result;
    if (with_holds)
        census_take(&result, reader, given->number[OPTION_HOLD_BUDGET]);
    else
        census_take_without_holds(&result, reader);
    uint64_t top = given->has[OPTION_TOP] ? given->number[OPTION_TOP] : DEFAULT_TOP;
    if (tl_reader_status(reader) == TL_OK)
        (given->has[OPTION_JSON] ? print_json : print_report)(&result, reader, in->done, top);
    census_release(&result);
    tl_reader_close(reader, error);
}

static int run(const arguments *given)
{
    input in;
    if (!input_open_to_rewind(&in, given->paths[0]))
        return EXIT_TROUBLE;
    tl_error error = {0};
    report(&in, given, true, &error);
    /* A load that stops at a bad reference never shows its held nodes. */
    if (is_bad_reference(error.status)) {
        tl_error damage = {0};
        input_rewind(&in);
        report(&in, given, false, &damage);
        error = tli_failed(&damage) ? damage : error;
    }
    return input_close(&in, &error);
}

const command stats_command = {
    .name = "stats",
    .usage = "FILE [OPTIONS]",
    .path_count = 1,
    .summary = "show where the bytes go, and what a load has to hold",
    .description = "Shows nodes and bytes by class and by field, before compression; how deep the\n"
                   "trees go; the bytes that a load holds as it goes; and the entities that hold\n"
                   "back most, which are the ones to save earlier.\n",
    .options = {{OPTION_TOP, "the rows in each table (10)"}, HOLD_BUDGET_OPTION, JSON_OPTION},
    .examples = "  treeline stats town.tl\n"
                "  treeline stats town.tl --json | jq '.classes[0]'\n",
    .run = run,
};
