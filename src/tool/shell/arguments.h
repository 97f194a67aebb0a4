/* The command line: what a command takes, how that is parsed, and the help that says so. */
#ifndef TOOL_ARGUMENTS_H
#define TOOL_ARGUMENTS_H

#include "shell/console.h"

typedef enum option_id {
    OPTION_NONE,
    OPTION_OUTPUT,
    OPTION_ID,
    OPTION_NODE,
    OPTION_TO,
    OPTION_ALL,
    OPTION_CLASS,
    OPTION_DEPTH,
    OPTION_SUBTREES,
    OPTION_NO_LAYOUTS,
    OPTION_QUOTE_IDS,
    OPTION_THUMBNAIL,
    OPTION_GAME,
    OPTION_KIND,
    OPTION_SORT,
    OPTION_BACKUPS,
    OPTION_HOLD_BUDGET,
    OPTION_TOP,
    OPTION_QUIET,
    OPTION_LEVEL,
    OPTION_NEEDS_FIRST,
    OPTION_UNCHECKED,
    OPTION_JSON,
    OPTION_COLOR,
    OPTION_HELP,
    OPTION_COUNT
} option_id;

typedef struct arguments {
    const char *paths[2];
    bool has[OPTION_COUNT];
    const char *text[OPTION_COUNT]; /* The last value given. */
    uint64_t number[OPTION_COUNT];  /* The same as a number, or as the index of a choice. */
    int32_t level;
    TLI_ARRAY(uint64_t) ids;
    TLI_ARRAY(const char *) classes;
} arguments;

typedef struct command_option {
    option_id id;
    const char *help;
} command_option;

typedef struct command {
    const char *name;
    const char *usage;
    size_t path_count;
    const char *summary;
    const char *description;
    command_option options[8]; /* OPTION_OUTPUT, if it is there, is required. */
    const char *examples;
    int (*run)(const arguments *given);
} command;

/* `argv[0]` is the command's name. Complains and is false on wrong usage. */
bool arguments_parse(arguments *given, const command *c, int argc, char **argv);
void arguments_release(arguments *given);
void print_command_help(const command *c);

#endif
