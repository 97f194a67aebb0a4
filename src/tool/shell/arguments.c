#include "shell/arguments.h"

#include "shell/grid.h"
#include "shell/units.h"

#include <getopt.h>
#include <stdio.h>

typedef enum value_kind {
    FLAG,
    TEXT,
    COUNT,
    POSITIVE,
    SIZE,
    LEVEL,
    CHOICE
} value_kind;

typedef struct option_shape {
    const char *name;
    const char *value; /* What the help calls it; for a choice, the words between '|'. */
    value_kind kind;
    char letter;
} option_shape;

static const option_shape shapes[OPTION_COUNT] = {
    [OPTION_OUTPUT] = {"output", "OUT", TEXT, 'o'},
    [OPTION_ID] = {"id", "N", POSITIVE, 0},
    [OPTION_NODE] = {"node", "N", POSITIVE, 0},
    [OPTION_TO] = {"to", "ID", POSITIVE, 0},
    [OPTION_ALL] = {"all", NULL, FLAG, 0},
    [OPTION_CLASS] = {"class", "NAME", TEXT, 0},
    [OPTION_DEPTH] = {"depth", "D", COUNT, 0},
    [OPTION_SUBTREES] = {"subtrees", NULL, FLAG, 0},
    [OPTION_NO_LAYOUTS] = {"no-layouts", NULL, FLAG, 0},
    [OPTION_QUOTE_IDS] = {"quote-ids", NULL, FLAG, 0},
    [OPTION_THUMBNAIL] = {"thumbnail", "OUT.png", TEXT, 0},
    [OPTION_GAME] = {"game", "NAME", TEXT, 0},
    [OPTION_KIND] = {"kind", "N", COUNT, 0},
    [OPTION_SORT] = {"sort", "date|title|name|played", CHOICE, 0},
    [OPTION_BACKUPS] = {"backups", NULL, FLAG, 0},
    [OPTION_HOLD_BUDGET] = {"hold-budget", "SIZE", SIZE, 0},
    [OPTION_TOP] = {"top", "N", POSITIVE, 0},
    [OPTION_QUIET] = {"quiet", NULL, FLAG, 'q'},
    [OPTION_LEVEL] = {"level", "N", LEVEL, 0},
    [OPTION_NEEDS_FIRST] = {"needs-first", NULL, FLAG, 0},
    [OPTION_UNCHECKED] = {"unchecked", NULL, FLAG, 0},
    [OPTION_JSON] = {"json", NULL, FLAG, 0},
    [OPTION_COLOR] = {"color", "auto|always|never", CHOICE, 0},
    [OPTION_HELP] = {"help", NULL, FLAG, 'h'},
};

static bool takes(const command *c, option_id id)
{
    for (size_t i = 0; i < TL_COUNT(c->options); i++) {
        if (c->options[i].id == id)
            return true;
    }
    return id == OPTION_HELP || id == OPTION_COLOR;
}

static bool parse_choice(const char *text, const char *choices, uint64_t *index)
{
    for (*index = 0; *choices != '\0'; ++*index) {
        size_t size = strcspn(choices, "|");
        if (texts_equal(text_of(text), (tl_text){choices, size}))
            return true;
        choices += size + (choices[size] == '|');
    }
    return false;
}

static bool parse_level(const char *text, int32_t *level)
{
    bool negative = text[0] == '-';
    uint64_t size = 0;
    if (!parse_count(text + negative, &size) || size > (negative ? 65536 : 12))
        return false;
    *level = negative ? -(int32_t)size : (int32_t)size;
    return true;
}

/* Null if `text` suits the option, and otherwise what would. */
static const char *parse_value(arguments *given, option_id id, const char *text)
{
    uint64_t *number = &given->number[id];
    switch (shapes[id].kind) {
    case COUNT:
        return parse_count(text, number) && *number <= UINT32_MAX ? NULL
                                                                  : "a number from 0 to 4294967295";
    case POSITIVE:
        return parse_count(text, number) && *number > 0 ? NULL : "a positive 64-bit number";
    case SIZE:
        return parse_size(text, number) && *number > 0 ? NULL : "a size such as 16M";
    case LEVEL:
        return parse_level(text, &given->level) ? NULL : "a number from -65536 to 12";
    case CHOICE:
        return parse_choice(text, shapes[id].value, number) ? NULL : shapes[id].value;
    case TEXT:
        return text[0] != '\0' ? NULL : "a name";
    default:
        return NULL;
    }
}

static bool take_option(arguments *given, option_id id, const char *text)
{
    const char *wanted = parse_value(given, id, text);
    if (wanted) {
        complain("--%s takes %s, not \"%s\"", shapes[id].name, wanted, text);
        return false;
    }
    given->has[id] = true;
    given->text[id] = text;
    if (id == OPTION_ID)
        PUSH(&given->ids, given->number[id]);
    if (id == OPTION_CLASS)
        PUSH(&given->classes, text);
    return true;
}

static option_id option_found(int found)
{
    for (int id = OPTION_NONE + 1; id < OPTION_COUNT; id++) {
        if (found == shapes[id].letter)
            return (option_id)id;
    }
    return found > UINT8_MAX ? (option_id)(found - UINT8_MAX) : OPTION_NONE;
}

static bool parse_options(arguments *given, const command *c, int argc, char **argv)
{
    struct option longs[OPTION_COUNT] = {0};
    char letters[2 * OPTION_COUNT] = ":";
    for (int id = OPTION_NONE + 1, count = 0, letter = 1; id < OPTION_COUNT; id++) {
        bool flag = shapes[id].kind == FLAG;
        if (!takes(c, (option_id)id))
            continue;
        longs[count++] = (struct option){shapes[id].name, flag ? no_argument : required_argument,
                                         NULL, UINT8_MAX + id};
        if (shapes[id].letter)
            letters[letter++] = shapes[id].letter;
        if (shapes[id].letter && !flag)
            letters[letter++] = ':';
    }
    for (int found = 0; (found = getopt_long(argc, argv, letters, longs, NULL)) != -1;) {
        option_id id = option_found(found);
        if (found == ':')
            complain("%s needs a value", argv[optind - 1]);
        else if (id == OPTION_NONE && optopt > 0 && optopt <= UINT8_MAX)
            complain("%s has no option -%c", c->name, optopt);
        else if (id == OPTION_NONE)
            complain("%s has no option %s", c->name, argv[optind - 1]);
        if (id == OPTION_NONE || !take_option(given, id, optarg ? optarg : ""))
            return false;
    }
    return true;
}

static bool take_paths(arguments *given, const command *c, size_t count, char **paths)
{
    if (count < c->path_count) {
        complain("%s needs %s", c->name, c->path_count == 1 ? "a path" : "two paths");
    } else if (count > c->path_count) {
        complain("%s has one argument too many: %s", c->name, paths[c->path_count]);
    } else if (takes(c, OPTION_OUTPUT) && !given->has[OPTION_OUTPUT]) {
        complain("%s needs -o OUT", c->name);
    } else {
        for (size_t i = 0; i < count; i++)
            given->paths[i] = paths[i];
        return true;
    }
    return false;
}

bool arguments_parse(arguments *given, const command *c, int argc, char **argv)
{
    if (parse_options(given, c, argc, argv) &&
        (given->has[OPTION_HELP] || take_paths(given, c, (size_t)(argc - optind), argv + optind)))
        return true;
    fprintf(stderr, "Usage: treeline %s %s\nTry 'treeline %s --help'.\n", c->name, c->usage,
            c->name);
    return false;
}

void arguments_release(arguments *given)
{
    RELEASE(&given->ids);
    RELEASE(&given->classes);
}

static void add_option_help(grid *list, command_option option)
{
    const option_shape *shape = &shapes[option.id];
    const char *value = shape->kind == CHOICE ? "WORD" : shape->value;
    char letter[] = {'-', shape->letter, ',', '\0'};
    char spelling[64];
    snprintf(spelling, sizeof spelling, "  %3s --%s%s%s", shape->letter ? letter : "", shape->name,
             value ? " " : "", value ? value : "");
    grid_add(list, PLAIN, spelling);
    grid_add(list, PLAIN, option.help);
}

void print_command_help(const command *c)
{
    buffer_format(output(), "Usage: treeline %s %s\n\n%s\nOptions:\n", c->name, c->usage,
                  c->description);
    grid list = {.alignment = "ll"};
    for (size_t i = 0; i < TL_COUNT(c->options) && c->options[i].id != OPTION_NONE; i++)
        add_option_help(&list, c->options[i]);
    add_option_help(&list, (command_option){OPTION_COLOR, "auto (on a terminal), always or never"});
    add_option_help(&list, (command_option){OPTION_HELP, "show this help"});
    grid_print(&list);
    buffer_format(output(), "\nExamples:\n%s", c->examples);
}
