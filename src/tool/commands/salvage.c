#include "base/file.h"
#include "commands/commands.h"
#include "commands/outcome.h"
#include "shell/files.h"

#include "shell/units.h"
#include "support/escape.h"
#include "text/print.h"
#include "treeline/slots.h"

typedef struct loss_list {
    bool json;
    bool to_stderr; /* Standard output carries the save. */
    uint64_t count;
} loss_list;

static const char *name_of(tl_loss loss)
{
    static const char *const names[] = {
        [TL_LOSS_LINK] = "link",
        [TL_LOSS_SUBTREE] = "subtree",
        [TL_LOSS_TREE] = "tree",
        [TL_LOSS_NODES] = "nodes",
        [TL_LOSS_END] = "end",
        [TL_LOSS_HEADER] = "header",
        [TL_LOSS_THUMBNAIL] = "thumbnail",
        [TL_LOSS_BYTES] = "bytes",
    };
    return (size_t)loss < TL_COUNT(names) && names[loss] ? names[loss] : "data";
}

static void on_loss(void *user, tl_loss loss, const tl_error *cause)
{
    loss_list *list = user;
    buffer *out = output();
    if (list->to_stderr) {
        complain("lost %s: %s", name_of(loss), cause->message);
        return;
    }
    if (list->json) {
        buffer_add_string(out, list->count++ > 0 ? ",{" : "{");
        print_string_member(out, "lost", name_of(loss));
        print_key(out, "cause");
        print_error(out, cause);
        buffer_add_char(out, '}');
    } else {
        paint(RED);
        buffer_format(out, "lost %s: ", name_of(loss));
        paint(PLAIN);
        print_plain(out, text_of(cause->message));
    }
    end_line();
}

static void print_json(const tl_salvage_report *report, const tl_error *error)
{
    buffer *out = output();
    buffer_add_char(out, ']');
    print_outcome(out, error);
    print_uint_member(out, "trees", report->trees);
    print_uint_member(out, "nodes", report->nodes);
    print_uint_member(out, "nodes_lost", report->nodes_lost);
    print_uint_member(out, "links_lost", report->links_lost);
    buffer_format(out, ",\"end_found\":%s}\n", report->end_found ? "true" : "false");
}

static void print_summary(const tl_salvage_report *report)
{
    buffer_format(output(), "kept %s in %s; ", counted(report->nodes, "node", "nodes").text,
                  counted(report->trees, "tree", "trees").text);
    if (report->losses == 0)
        buffer_add_string(output(), "nothing was lost\n");
    else
        buffer_format(output(), "lost %s%s and %s\n", report->end_found ? "" : "at least ",
                      counted(report->nodes_lost, "node", "nodes").text,
                      counted(report->links_lost, "link", "links").text);
}

static bool exists(const char *path)
{
    tli_file_info file;
    return !tli_path_inspect(path, &file) && file.kind != TLI_FILE_MISSING;
}

/* The name that the library will give the original, if it keeps it. */
static void name_for_original(buffer *name, const char *path)
{
    unsigned number = 1;
    do {
        name->size = 0;
        buffer_format(name, "%s.damaged", path);
        if (number > 1)
            buffer_format(name, "-%u", number);
        buffer_add_char(name, '\0');
        number++;
    } while (exists(name->data));
}

static int run(const arguments *given)
{
    tl_sink sink;
    if (!sink_for(given->text[OPTION_OUTPUT], &sink))
        return EXIT_TROUBLE;
    loss_list list = {.json = given->has[OPTION_JSON], .to_stderr = !sink.path};
    if (list.json && list.to_stderr) {
        complain("--json and -o - cannot share standard output");
        return EXIT_TROUBLE;
    }
    input in;
    if (!input_open(&in, given->paths[0]))
        return EXIT_TROUBLE;
    tl_error error = {0};
    buffer original = {0};
    if (sink.path)
        name_for_original(&original, sink.path);
    tl_salvage_options options = {
        .struct_size = sizeof options,
        .hold_budget = given->number[OPTION_HOLD_BUDGET],
        .compression = given->level,
        .on_loss = on_loss,
        .user = &list,
    };
    if (list.json)
        buffer_add_string(output(), "{\"losses\":[\n");
    tl_salvage_report report = {0};
    bool ok = tl_salvage_source(&in.source, &sink, &options, &report, &error);
    if (list.json)
        print_json(&report, &error);
    else if (ok && !list.to_stderr)
        print_summary(&report);
    if (ok && sink.path && exists(original.data))
        complain("the original is kept as %s", original.data);
    buffer_release(&original);
    return input_close_after_writing(&in, given->text[OPTION_OUTPUT], &error);
}

const command salvage_command = {
    .name = "salvage",
    .usage = "FILE -o OUT [OPTIONS]",
    .path_count = 1,
    .summary = "recover what is left of a damaged save",
    .description =
        "Writes a save that verifies, with every whole tree that can be recovered, and\n"
        "lists what was lost. The exit status is 0 if a save was written, losses or not.\n"
        "If no whole tree is left, it is 1 and no save is written. If OUT is FILE, the\n"
        "original stays as OUT.damaged.\n",
    .options = {SAVE_OUTPUT_OPTION, LEVEL_OPTION, HOLD_BUDGET_OPTION, JSON_OPTION},
    .examples = "  treeline salvage town.tl -o rescued.tl\n",
    .run = run,
};
