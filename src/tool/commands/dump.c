#include "commands/commands.h"
#include "shell/files.h"
#include "text/text.h"

static int run(const arguments *given)
{
    input in;
    if (!input_open(&in, given->paths[0]))
        return EXIT_TROUBLE;
    tl_sink text = {.struct_size = sizeof text, .write = output_write};
    text_dump_options options = {
        .classes = given->classes.items,
        .class_count = given->classes.count,
        .ids = given->ids.items,
        .id_count = given->ids.count,
        .subtrees = given->has[OPTION_SUBTREES],
        .no_layouts = given->has[OPTION_NO_LAYOUTS],
        .quote_ids = given->has[OPTION_QUOTE_IDS],
    };
    tl_error error = {0};
    text_dump(&in.source, &text, &options, &error);
    return input_close(&in, &error);
}

const command dump_command = {
    .name = "dump",
    .usage = "FILE [OPTIONS]",
    .path_count = 1,
    .summary = "print a save as JSON Lines",
    .description = "Prints a save as JSON Lines, from which pack makes the same save again.\n",
    .options = {{OPTION_CLASS, "only nodes of this class; may be repeated"},
                {OPTION_ID, "only this entity; may be repeated"},
                {OPTION_SUBTREES, "print each of those as a root, with its descendants"},
                {OPTION_NO_LAYOUTS, "leave out the layout lines"},
                {OPTION_QUOTE_IDS, "quote ids, and every number that jq would change"}},
    .examples = "  treeline dump town.tl > town.jsonl\n"
                "  treeline dump town.tl --class Person --no-layouts\n"
                "  treeline dump town.tl --id 17 --subtrees\n",
    .run = run,
};
