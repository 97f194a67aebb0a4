#include "commands/audit.h"
#include "commands/commands.h"
#include "commands/outcome.h"
#include "shell/files.h"
#include "shell/units.h"
#include "support/escape.h"
#include "support/failure.h"
#include "text/print.h"
#include "treeline/objects.h"

static void print_json(const tl_stats *stats, const tl_error *error)
{
    buffer *out = output();
    print_outcome(out, error);
    print_uint_member(out, "nodes", stats->nodes);
    print_uint_member(out, "entities", stats->entities);
    print_uint_member(out, "externals", stats->externals);
    print_uint_member(out, "holds", stats->holds);
    print_uint_member(out, "peak_held", stats->peak_held);
    print_uint_member(out, "spilled", stats->spilled);
    print_uint_member(out, "read_back", stats->read_back);
    print_uint_member(out, "peak_memory", stats->peak_memory);
    buffer_add_string(out, "}\n");
}

static void print_summary(const char *name, const tl_stats *stats)
{
    print_plain(output(), text_of(name));
    buffer_add_string(output(), ": ");
    say_in(GREEN, "ok");
    buffer_format(output(), ", %s, %s", counted(stats->nodes, "node", "nodes").text,
                  counted(stats->entities, "entity", "entities").text);
    if (stats->externals > 0)
        buffer_format(output(), ", %s that the engine must provide",
                      counted(stats->externals, "external id", "external ids").text);
    buffer_format(output(), "\n%s, peak held %s, spilled %s, peak memory %s\n",
                  counted(stats->holds, "hold", "holds").text, size_text(stats->peak_held).text,
                  size_text(stats->spilled).text, size_text(stats->peak_memory).text);
}

static bool is_damage(tl_status status)
{
    return status == TL_ERR_DAMAGED || status == TL_ERR_TRUNCATED || status == TL_ERR_MALFORMED;
}

/* Damage that lies beyond the first bad reference takes its place in `error`. */
static void list_all(input *in, bool json, tl_error *error)
{
    mentions list = {.json = json};
    tl_error damage = {0};
    buffer_add_string(output(), json ? "\"faults\":[\n" : "");
    if ((is_bad_reference(error->status) || is_damage(error->status)) &&
        !audit(&list, in, &damage)) {
        *error = damage;
        tli_error_append(error,
                         "; what lies beyond is not checked, so no target is called missing");
    } else if (list.count > 1) {
        tli_error_prepend(error, "%s; a load stops at ",
                          counted(list.count, "fault", "faults").text);
    }
    buffer_add_string(output(), json ? "]" : "");
    mentions_release(&list);
}

static int run(const arguments *given)
{
    input in;
    if (!(given->has[OPTION_ALL] ? input_open_to_rewind : input_open)(&in, given->paths[0]))
        return EXIT_TROUBLE;
    tl_load_options options = {.struct_size = sizeof options,
                               .verify_only = true,
                               .hold_budget = given->number[OPTION_HOLD_BUDGET]};
    tl_loader *loader = tl_loader_open_source(&in.source, NULL, NULL, &options);
    while (tl_loader_step(loader, TL_NO_DEADLINE) == TL_MORE)
        continue;
    tl_stats stats = *tl_loader_stats(loader);
    tl_error error = {0};
    bool ok = tl_loader_close(loader, &error);
    buffer_add_string(output(), given->has[OPTION_JSON] ? "{" : "");
    if (given->has[OPTION_ALL])
        list_all(&in, given->has[OPTION_JSON], &error);
    if (given->has[OPTION_JSON])
        print_json(&stats, &error);
    else if (ok && !given->has[OPTION_QUIET])
        print_summary(in.name, &stats);
    if (is_damage(error.status))
        tli_error_append(&error, "; try 'treeline salvage'");
    else if (is_bad_reference(error.status) && !given->has[OPTION_ALL])
        tli_error_append(&error, "; --all lists every fault");
    return input_close(&in, &error);
}

const command verify_command = {
    .name = "verify",
    .usage = "FILE [OPTIONS]",
    .path_count = 1,
    .summary = "check that a save would load",
    .description =
        "Runs the real loader without creating anything, and so checks every checksum,\n"
        "id and reference. If a node can never be created, it prints the chain of waits\n"
        "that leads to the missing entity or round the circle.\n",
    .options = {{OPTION_ALL, "list every bad reference and repeated id, not just the first"},
                HOLD_BUDGET_OPTION,
                {OPTION_QUIET, "print nothing for a good save"},
                JSON_OPTION},
    .examples = "  treeline verify town.tl --all\n"
                "  treeline verify town.tl --hold-budget 16M --json\n",
    .run = run,
};
