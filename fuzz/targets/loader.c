/* The loader with real classes, on a draft: the zoo's, with kept unknown data and Lua tables, and
 * the town's. Each object is attached or discarded once. The callbacks and the outcome are the same
 * however the load is sliced, and with or without stencils. What loads can be saved, and that save
 * loads as the same world. */
#include "harness/reading.h"
#include "harness/samples.h"
#include "harness/scripts.h"
#include "town.h"

typedef enum mode {
    MODE_ZOO,
    MODE_MODDED_ZOO,
    MODE_TOWN_BY_TABLES,
    MODE_TOWN_BY_VISITS,
    MODE_COUNT
} mode;

enum {
    /* From here on, the first choice also has the draft's nodes repeated, which is slow. */
    CROWDED = 252,
    CROWD = 2000 /* Entities enough to grow the id table. */
};

/* Made once, because that takes longer than a load. */
static tl_registry *classes_of(mode game)
{
    static tl_registry *registries[MODE_COUNT];
    if (registries[game])
        return registries[game];
    if (game >= MODE_TOWN_BY_TABLES)
        return registries[game] = town_classes(
                   game == MODE_TOWN_BY_TABLES ? TOWN_BY_TABLES : TOWN_BY_VISITS, NULL);
    registries[game] = zoo_classes(game == MODE_ZOO ? ZOO_CURRENT : ZOO_MODDED, NULL);
    scripts_add_class(registries[game]);
    return registries[game];
}

static void check_loss(void *user, tl_loss loss, const tl_error *cause)
{
    (void)user, (void)loss;
    REQUIRE(cause->status != TL_OK, "a loss has no cause");
    require_clear_error(cause);
}

/* All zeros keep what is unknown. */
static tl_load_options pick_options(rng *choices)
{
    static const tl_unknown policies[] = {TL_UNKNOWN_KEEP, TL_UNKNOWN_SKIP, TL_UNKNOWN_REFUSE};
    return (tl_load_options){.unknown_classes = policies[rng_below(choices, TL_COUNT(policies))],
                             .unknown_fields = policies[rng_below(choices, TL_COUNT(policies))],
                             .lenient = rng_chance(choices, 50),
                             .on_loss = check_loss,
                             .delay_links = rng_chance(choices, 30)};
}

static const tl_load_options strict = {.unknown_classes = TL_UNKNOWN_KEEP,
                                       .unknown_fields = TL_UNKNOWN_KEEP};

/* ---- The zoo ---- */

typedef struct zoo_trial {
    tl_registry *classes;
    tl_load_options options;
    bool weak_scripts;
    tl_save_options saving;
    size_t fail_at;
    delivery how;
    uint32_t step;
    bool without_stencils;
} zoo_trial;

typedef struct zoo_outcome {
    tl_error error;
    uint64_t trace;
} zoo_outcome;

/* If the load succeeds and `again` is not null, the zoo is saved there. */
static zoo_outcome load_zoo(zoo_trial trial, tl_bytes file, tl_buffer *again)
{
    counting_allocator counter;
    zoo park;
    zoo_open(&park, counting_allocator_init(&counter));
    scripts_open(&park, trial.weak_scripts);
    park.fail_at = trial.fail_at;
    scripted_source script;
    tl_source source = delivery_source(trial.how, &script, file);
    job_runner *runner = job_runner_create(trial.how.jobs);
    trial.options.jobs = job_runner_jobs(runner);

    tl_loader *loader = zoo_loader_open(&park, trial.classes, &source, trial.options);
    if (trial.without_stencils)
        deny_stencils(loader);
    for (double before = 0; zoo_loader_step(&park, loader, trial.step); job_runner_poll(runner)) {
        double progress = tl_loader_progress(loader);
        REQUIRE(progress >= before && progress <= 1, "progress went from %g to %g", before,
                progress);
        before = progress;
    }
    zoo_outcome outcome = {.trace = park.trace};
    bool loaded = zoo_loader_close(&park, loader, &outcome.error);
    job_runner_finish(runner);
    require_clear_error(&outcome.error);

    park.fail_at = 0;
    tl_error error;
    REQUIRE(!loaded || !again ||
                zoo_save(&park, trial.classes, &(tl_sink){.buffer = again}, &trial.saving, &error),
            "what was loaded cannot be saved: %s", error.message);
    scripts_close(&park);
    zoo_close(&park);
    require_thrift(&counter, file.size);
    return outcome;
}

static void check_zoo_slices(zoo_trial trial, tl_bytes file, rng *choices)
{
    trial.fail_at = rng_chance(choices, 30) ? (size_t)rng_below(choices, 64) : 0;
    zoo_outcome whole = load_zoo(trial, file, NULL);
    trial.how = delivery_pick(choices);
    trial.step = 0;
    zoo_outcome sliced = load_zoo(trial, file, NULL);
    require_same_error(&whole.error, &sliced.error, "a sliced load");
    REQUIRE(whole.trace == sliced.trace, "a sliced load makes other callbacks");
}

/* Of two faults in one struct, either may be found first. */
static void check_zoo_without_stencils(zoo_trial trial, tl_bytes file, const zoo_outcome *with,
                                       tl_buffer saved)
{
    tl_buffer again = {0};
    trial.without_stencils = true;
    zoo_outcome without = load_zoo(trial, file, &again);
    bool loaded = with->error.status == TL_OK;
    REQUIRE(loaded == (without.error.status == TL_OK) && with->error.node == without.error.node,
            "with stencils \"%s\", and without \"%s\"", with->error.message, without.error.message);
    if (loaded) {
        REQUIRE(with->trace == without.trace, "a load without stencils makes other callbacks");
        require_same_bytes(saved, again, "a zoo loaded without stencils");
    }
    tl_buffer_release(&again);
}

static void check_zoo_saves(zoo_trial trial, tl_bytes file)
{
    tl_buffer first = {0};
    tl_buffer second = {0};
    zoo_outcome outcome = load_zoo(trial, file, &first);
    check_zoo_without_stencils(trial, file, &outcome, first);
    if (outcome.error.status != TL_OK)
        return;
    trial.options = strict;
    outcome = load_zoo(trial, bytes_of(first), &second);
    REQUIRE(outcome.error.status == TL_OK, "a save cannot be loaded: %s", outcome.error.message);
    if (!trial.saving.needs_first)
        require_same_bytes(first, second, "a zoo saved again");
    tl_buffer_release(&first);
    tl_buffer_release(&second);
}

static void check_zoo(mode game, tl_bytes file, rng *choices)
{
    zoo_trial trial = {classes_of(game), pick_options(choices), .step = TL_NO_DEADLINE};
    trial.weak_scripts = rng_chance(choices, 50);
    if (rng_chance(choices, 40)) {
        check_zoo_slices(trial, file, choices);
        return;
    }
    trial.saving.reachable = rng_chance(choices, 50);
    trial.saving.needs_first = trial.saving.reachable && rng_chance(choices, 50);
    check_zoo_saves(trial, file);
}

/* ---- The town ---- */

static Town *load_town(mode game, tl_bytes file, tl_load_options options, tl_error *error)
{
    return town_load(&(tl_source){.data = file.data, .size = file.size}, classes_of(game), &options,
                     error);
}

/* A header of its own spares the town's thumbnail. */
static tl_buffer save_town(mode game, Town *town)
{
    tl_buffer save = {0};
    tl_error error;
    REQUIRE(town_save(town, &(tl_sink){.buffer = &save}, classes_of(game),
                      &(tl_save_options){.header = &(tl_header){0}}, &error),
            "a town cannot be saved: %s", error.message);
    return save;
}

/* A `visit` that reads a saved link as a need must await it in `create`, and the town's do not. */
static bool is_new_need(tl_bytes file, const tl_error *error)
{
    if (error->status != TL_ERR_USAGE || !strstr(error->message, "await it in `create`"))
        return false;
    tl_reader *reader =
        tl_reader_open_source(&(tl_source){.data = file.data, .size = file.size}, NULL);
    const tl_node *node = NULL;
    bool found = false;
    while (!found && tl_reader_next(reader, &node))
        found = node->number == error->node;
    bool is_new = false;
    for (size_t i = 0; found && i < node->layout->field_count; i++) {
        tl_layout_field field = node->layout->fields[i];
        if (strcmp(field.name, error->field) == 0)
            is_new = field.type != TL_TYPE_NEED && field.type != TL_TYPE_WEAK_NEED;
    }
    tl_reader_close(reader, NULL);
    return is_new;
}

/* The other description of the classes loads the save, unless it holds kept nodes: `visit` may
 * refuse a field of one before it comes to the need for which a table keeps it unread. */
static void check_town(mode game, tl_bytes file, rng *choices)
{
    counting_allocator counter;
    tl_load_options options = pick_options(choices);
    options.allocator = counting_allocator_init(&counter);
    tl_error error;
    Town *town = load_town(game, file, options, &error);
    if (game == MODE_TOWN_BY_VISITS && is_new_need(file, &error))
        error.status = TL_ERR_TYPE; /* The blame is right, and the text is still checked. */
    require_clear_error(&error);
    if (town) {
        tl_buffer save = save_town(game, town);
        mode other = game == MODE_TOWN_BY_TABLES && options.unknown_classes != TL_UNKNOWN_KEEP
                         ? MODE_TOWN_BY_VISITS
                         : MODE_TOWN_BY_TABLES;
        Town *again = load_town(other, bytes_of(save), strict, &error);
        REQUIRE(again, "a town's save cannot be loaded: %s", error.message);
        REQUIRE(town_checksum(again) == town_checksum(town), "a town changed in its save");
        town_destroy(again);
        town_destroy(town);
        tl_buffer_release(&save);
    }
    require_thrift(&counter, file.size);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    draft input = draft_parse(data, size);
    uint64_t choice = rng_below(&input.choices, 256);
    tl_buffer save = draft_forge_crowd(input.items, choice >= CROWDED ? CROWD : 0);
    mode game = (mode)(choice % MODE_COUNT);
    if (game < MODE_TOWN_BY_TABLES)
        check_zoo(game, bytes_of(save), &input.choices);
    else
        check_town(game, bytes_of(save), &input.choices);
    tl_buffer_release(&save);
    return 0;
}

static tl_buffer save_script(void)
{
    zoo park;
    zoo_open(&park, NULL);
    scripts_open(&park, false);
    scripts_stock(&park);
    tl_buffer save = {0};
    tl_error error;
    REQUIRE(zoo_save(&park, classes_of(MODE_ZOO), &(tl_sink){.buffer = &save}, NULL, &error), "%s",
            error.message);
    scripts_close(&park);
    zoo_close(&park);
    return save;
}

void fuzz_seeds(seed_sink *emit)
{
    sample_drafts(emit, MODE_ZOO);
    draft_emit(emit, MODE_MODDED_ZOO, 0, sample_save(SAMPLE_ZOO));
    draft_emit(emit, CROWDED + MODE_MODDED_ZOO, 0, sample_save(SAMPLE_ZOO));
    draft_emit(emit, MODE_ZOO, 0, save_script());
    for (mode game = MODE_TOWN_BY_TABLES; game < MODE_COUNT; game++) {
        Town *town = town_generate(5, game, TOWN_SHUFFLED);
        REQUIRE(town, "there is no memory for a town");
        draft_emit(emit, (uint8_t)game, 0, save_town(game, town));
        if (game == MODE_TOWN_BY_TABLES)
            draft_emit(emit, (uint8_t)(CROWDED + game), 0, save_town(game, town));
        town_destroy(town);
    }
}
