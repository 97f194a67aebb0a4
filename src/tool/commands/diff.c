#include "commands/commands.h"
#include "diff/compare.h"
#include "diff/renumbering.h"

enum {
    EXIT_DIFFERENT = 1
};

static void warn_of_renumbering(side *older, side *newer)
{
    renumbering found = find_renumbering(older, newer);
    if (found.old_id != 0)
        complain("the ids may have been renumbered: %s %" PRIu64 " is now %" PRIu64
                 ", it seems. Entities match by id, so if the ids are automatic, most of these "
                 "changes are not real. Such ids shift when an object comes or goes or a reference "
                 "changes; have the game save ids of its own",
                 older->names->texts.items[found.class_number].data, found.old_id, found.new_id);
}

static int run(const arguments *given)
{
    if (strcmp(given->paths[0], "-") == 0 && strcmp(given->paths[1], "-") == 0) {
        complain("only one of the saves can come from standard input");
        return EXIT_TROUBLE;
    }
    tli_strings names = {0};
    side older = {.names = &names};
    side newer = {.names = &names};
    int status = EXIT_TROUBLE;
    if (side_read(&older, given->paths[0]) && side_read(&newer, given->paths[1])) {
        changes found = {.json = given->has[OPTION_JSON], .quiet = given->has[OPTION_QUIET]};
        /* A pipe may be closed before the end, and a terminal scrolls the start away. */
        if (!found.quiet && console_columns() == 0)
            warn_of_renumbering(&older, &newer);
        changes_begin(&found);
        compare_saves(&found, &older, &newer);
        changes_end(&found);
        if (!found.quiet && console_columns() > 0)
            warn_of_renumbering(&older, &newer);
        status = found.count > 0 ? EXIT_DIFFERENT : EXIT_GOOD;
    }
    side_release(&older);
    side_release(&newer);
    tli_strings_release(account(), &names);
    return status;
}

const command diff_command = {
    .name = "diff",
    .usage = "A B [OPTIONS]",
    .path_count = 2,
    .summary = "show what was added, removed and changed between two saves",
    .description =
        "Shows what was added, removed, changed and moved between A and B:\n"
        "  Person 812 > Eat[2].progress: 0.25 -> 0.5\n"
        "Entities match by id and fields by name; Eat[2] is its parent's third child. The\n"
        "order of roots with ids, of fields and of layouts makes no difference. The exit\n"
        "status is 0 if the saves are the same, 1 if they differ, and 2 on any trouble.\n",
    .options = {{OPTION_QUIET, "print nothing; only the exit status tells"}, JSON_OPTION},
    .examples = "  treeline diff town.tl edited.tl\n"
                "  treeline diff town.tl edited.tl --json | jq -r '.[].path'\n",
    .run = run,
};
