/* Objects that the engine builds. The grove checks that none is discarded, that each iterator ends,
 * and that `changed` comes once and in order. What loads saves, and then loads with no change. */
#include "built/grove.h"
#include "harness/draft.h"
#include "harness/reading.h"

static const char *const trees[] = {"s(a b(c) d!)", "s(w a w(c c) w) t(a)", "s(d x(b(c)) a)",
                                    "s(a b c d e f g h i j k l m n o p q r s(t))"};

static tl_buffer save(grove *game, tl_registry *classes, tl_error *error)
{
    tl_buffer file = {0};
    grove_save(game, classes, &(tl_sink){.buffer = &file}, (tl_save_options){0}, error);
    return file;
}

static bool load(grove *game, const char *tree, tl_registry *classes, tl_buffer file,
                 tl_load_options options, tl_error *error)
{
    grove_build(game, tree, false);
    return grove_load(game, classes, &(tl_source){.data = file.data, .size = file.size}, options,
                      error);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    draft input = draft_parse(data, size);
    const char *tree = trees[rng_below(&input.choices, TL_COUNT(trees))];
    counting_allocator counter;
    tl_load_options options = {.allocator = counting_allocator_init(&counter),
                               .lenient = rng_chance(&input.choices, 50),
                               .unknown_classes = (tl_unknown)rng_below(&input.choices, 2)};
    tl_registry *classes = grove_classes(true, NULL);
    tl_buffer file = draft_forge(input.items);
    grove game;
    tl_error error;
    bool loaded = load(&game, tree, classes, file, options, &error);
    require_clear_error(&error);
    require_thrift(&counter, file.size);
    tl_buffer_release(&file);
    /* Two saved posts can become one, and so need each other. */
    if (loaded && (file = save(&game, classes, &error)).data) {
        grove again;
        REQUIRE(load(&again, tree, classes, file, (tl_load_options){0}, &error) && !*again.log,
                "a save does not load as it was: %s%s", error.message, again.log);
        grove_release(&again);
    }
    tl_buffer_release(&file);
    grove_release(&game);
    tl_registry_destroy(classes);
    return 0;
}

void fuzz_seeds(seed_sink *emit)
{
    tl_registry *classes = grove_classes(true, NULL);
    for (size_t i = 0; i < TL_COUNT(trees) * TL_COUNT(trees); i++) {
        grove game;
        tl_error error;
        grove_build(&game, trees[i / TL_COUNT(trees)], true);
        game.twigs[2].need = &game.post;
        game.twigs[2].link = game.post.need = &game.twigs[3];
        draft_emit(emit, (uint8_t)(i % TL_COUNT(trees)), 0, save(&game, classes, &error));
        grove_release(&game);
    }
    tl_registry_destroy(classes);
}
