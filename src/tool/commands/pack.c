#include "commands/commands.h"
#include "shell/files.h"
#include "text/text.h"

static int run(const arguments *given)
{
    tl_sink sink;
    input in;
    if (!sink_for(given->text[OPTION_OUTPUT], &sink) || !input_open(&in, given->paths[0]))
        return EXIT_TROUBLE;
    tl_write_options options = {
        .struct_size = sizeof options,
        .compression = given->level,
        .backups = backups_for(&sink),
        .unchecked = given->has[OPTION_UNCHECKED],
    };
    tl_error error = {0};
    text_pack(&in.source, &sink, &options, &error);
    return input_close_after_writing(&in, given->text[OPTION_OUTPUT], &error);
}

const command pack_command = {
    .name = "pack",
    .usage = "IN -o OUT [OPTIONS]",
    .path_count = 1,
    .summary = "make a save from JSON Lines",
    .description =
        "Makes a save from JSON Lines, one node a line in pre-order:\n"
        "  {\"class\": \"Person\", \"id\": 17, \"fields\": {\"home\": {\"$link\": 4}}}\n"
        "  {\"class\": \"Eat\", \"depth\": 1, \"fields\": {\"place\": {\"$need\": 4}}}\n"
        "  {\"class\": \"Restaurant\", \"id\": 4}\n"
        "One JSON array of such objects will do too. Header and layout lines are optional.\n"
        "'man treeline' has the whole text form.\n"
        "A file that is at OUT already stays as a backup, such as OUT.1.\n",
    .options = {SAVE_OUTPUT_OPTION, LEVEL_OPTION, UNCHECKED_OPTION},
    .examples =
        "  treeline pack town.jsonl -o town.tl\n"
        "  treeline dump town.tl | sed 's/\"Ada\"/\"Eve\"/' | treeline pack - -o edited.tl\n",
    .run = run,
};
