#include "commands/commands.h"
#include "support/spelling.h"

#include <stdio.h>

static const command *const commands[] = {
    &info_command, &ls_command,   &verify_command, &stats_command,
    &tree_command, &refs_command, &graph_command,  &diff_command,
    &dump_command, &pack_command, &repack_command, &salvage_command,
};

static void print_overview(buffer *out)
{
    buffer_add_string(out,
                      "Usage: treeline COMMAND [OPTIONS] FILE\n\n"
                      "Reads, checks, compares and edits Treeline saves, with no game code.\n\n"
                      "Commands:\n");
    for (size_t i = 0; i < TL_COUNT(commands); i++)
        buffer_format(out, "  %-9s%s\n", commands[i]->name, commands[i]->summary);
    buffer_add_string(
        out, "\nA FILE of - is standard input. The exit status is 0 if all is well, 1 for bad\n"
             "data, and 2 for wrong usage or I/O trouble.\n\n"
             "Examples:\n"
             "  treeline dump town.tl > town.jsonl\n"
             "  treeline pack town.jsonl -o edited.tl\n"
             "  treeline diff town.tl edited.tl\n\n"
             "'treeline COMMAND --help' says more, and 'treeline --version' gives the version.\n");
}

/* Complains if there is none. */
static const command *command_named(const char *name)
{
    const command *near = NULL;
    for (size_t i = 0; i < TL_COUNT(commands); i++) {
        if (strcmp(name, commands[i]->name) == 0)
            return commands[i];
        if (!near && is_near(text_of(name), commands[i]->name))
            near = commands[i];
    }
    if (near)
        complain("unknown command \"%s\"; did you mean \"%s\"?", name, near->name);
    else
        complain("unknown command \"%s\"; 'treeline --help' lists them", name);
    return NULL;
}

static int run_command(int argc, char **argv)
{
    const command *c = command_named(argv[0]);
    arguments given = {0};
    int status = EXIT_TROUBLE;
    if (c && arguments_parse(&given, c, argc, argv)) {
        console_open((colour_mode)given.number[OPTION_COLOR]);
        if (given.has[OPTION_HELP])
            print_command_help(c);
        status = given.has[OPTION_HELP] ? EXIT_GOOD : c->run(&given);
    }
    arguments_release(&given);
    return status;
}

static int run_help(const char *topic)
{
    const command *c = topic ? command_named(topic) : NULL;
    if (c)
        print_command_help(c);
    else if (!topic)
        print_overview(output());
    return c || !topic ? EXIT_GOOD : EXIT_TROUBLE;
}

static int run(int argc, char **argv)
{
    if (argc < 2) {
        buffer overview = {0};
        print_overview(&overview);
        fwrite(buffer_text(&overview).data, 1, overview.size, stderr);
        buffer_release(&overview);
        return EXIT_TROUBLE;
    }
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0 ||
        strcmp(argv[1], "help") == 0)
        return run_help(argv[2]);
    if (strcmp(argv[1], "--version") == 0) {
        buffer_format(output(), "treeline %s (file format %d)\n", tl_version(), TL_FORMAT_VERSION);
        return EXIT_GOOD;
    }
    return run_command(argc - 1, argv + 1);
}

int main(int argc, char **argv)
{
    console_open(COLOUR_AUTO);
    int status = run(argc, argv);
    output_flush();
    buffer_release(output());
    return status;
}
