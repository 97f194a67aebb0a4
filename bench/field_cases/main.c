/* Runs cases for bench/fields, and prints a line of JSON for each. */
#include "trial.h"

#include "require.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "usage: bench_fields list\n"
    "       bench_fields NODES [CASE...]\n"
    "\n"
    "Saves and loads NODES samples, a multiple of 8, in each CASE or in all, and checks them.\n"
    "For callgrind, use --toggle-collect=save_samples or load_samples.\n";

enum {
    MOST_CASES = 256
};

static Case cases[MOST_CASES];
static size_t case_count;

static void add_case(const Case *how)
{
    require(case_count < MOST_CASES, "too many cases");
    cases[case_count++] = *how;
}

static void add_kind(const FieldKind *kind)
{
    Case how = {.name = kind->name,
                .against = kind->against,
                .description = {.fields = kind->table.fields, .field_count = kind->table.count},
                .has_id = kind->has_id,
                .adding = kind->adding};
    add_case(&how);

    static char names[MOST_CASES][48];
    char *name = names[kind - field_kinds];
    snprintf(name, sizeof names[0], "%s-visit", kind->name);
    how.name = name;
    how.against = kind->against ? kind->against : kind->name;
    how.description = (tl_class){.visit = kind->visit, .data = (void *)&kind->table};
    how.restored = kind->table;
    add_case(&how);
}

static void gather_cases(void)
{
    for (const FieldKind *kind = field_kinds; kind->name; kind++)
        add_kind(kind);
    const Case *const lists[] = {callback_cases, option_cases, change_cases, stream_cases};
    for (size_t i = 0; i < TL_COUNT(lists); i++)
        for (const Case *how = lists[i]; how->name; how++)
            add_case(how);
}

static const Case *case_named(const char *name)
{
    for (size_t i = 0; i < case_count; i++)
        if (strcmp(cases[i].name, name) == 0)
            return &cases[i];
    give_up("unknown case; see `bench_fields list`");
}

static bool run_case(const Case *how, Store *samples)
{
    Outcome outcome = try_case(how, samples);
    if (!outcome.succeeded)
        fprintf(stderr, "%s: %s\n", how->name, outcome.error.message);
    printf("{\"name\": \"%s\", \"succeeded\": %s, \"bytes\": %zu, \"counted\": [", how->name,
           outcome.succeeded ? "true" : "false", outcome.file_size);
    for (size_t i = 0; i < outcome.counted_count; i++)
        printf("%s\"%s\"", i ? ", " : "", outcome.counted[i]);
    puts("]}");
    fflush(stdout); /* If a later case crashes, this one still counts. */
    return outcome.succeeded;
}

int main(int count, char **arguments)
{
    name_values();
    gather_cases();
    if (count == 2 && strcmp(arguments[1], "list") == 0) {
        for (const Case *how = cases; how < cases + case_count; how++)
            printf("{\"name\": \"%s\", \"against\": \"%s\"}\n", how->name,
                   how->against ? case_named(how->against)->name : "");
        return 0;
    }
    size_t node_count = count > 1 ? strtoul(arguments[1], NULL, 10) : 0;
    if (node_count == 0 || node_count % GROUP_SIZE != 0 || node_count > 1 << 24) {
        fputs(usage, stderr);
        return 2;
    }
    Store samples = store_generate(node_count);
    bool succeeded = true;
    for (size_t i = 0; count == 2 && i < case_count; i++)
        succeeded &= run_case(&cases[i], &samples);
    for (int i = 2; i < count; i++)
        succeeded &= run_case(case_named(arguments[i]), &samples);
    store_destroy(&samples);
    return succeeded ? 0 : 1;
}
