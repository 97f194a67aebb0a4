/* Autosave in steps: merchants trade all the while, and the file is the market at one instant. */
#include "example.h"

enum {
    MERCHANTS = 20000,
    FIRST_COINS = 100
};

typedef struct Merchant {
    int coins;
} Merchant;

typedef struct Game {
    tl_registry *classes;
    tl_autosave *autosave;
    Merchant *merchants[MERCHANTS];
    bool save_is_due;
    bool shows_save_icon;
    double saved_share; /* For the bar under the icon. */
} Game;

static const tl_field merchant_fields[] = {TL_FIELD(Merchant, coins)};

static void begin_world(tl_saver *saver, void *user)
{
    Game *game = user;
    tl_saver_begin_trees(saver, "Merchant", game->merchants, MERCHANTS);
}

static void pay(Game *game, Merchant *buyer, Merchant *seller)
{
    tl_saver_touch(tl_autosave_saver(game->autosave), "Merchant", buyer);
    tl_saver_touch(tl_autosave_saver(game->autosave), "Merchant", seller);
    buyer->coins--;
    seller->coins++;
}

/* One notice for many trees is quicker than one for each. */
static void share_out(Game *game, Merchant **guild, size_t count)
{
    tl_saver_touch_trees(tl_autosave_saver(game->autosave), "Merchant", guild, count);
    for (size_t i = 0; i < count; i++) {
        guild[0]->coins--;
        guild[i]->coins++;
    }
}

/* Once a frame. */
static void tend_autosave(Game *game)
{
    tl_error error;
    tl_status status = tl_autosave_poll(game->autosave, &error);
    if (game->shows_save_icon && status < 0)
        printf("The game was not saved: %s\n", error.message);
    game->shows_save_icon = status == TL_MORE;
    game->saved_share =
        status == TL_MORE ? tl_saver_progress(tl_autosave_saver(game->autosave)) : 1;

    if (game->save_is_due && status != TL_MORE) {
        tl_autosave_start(game->autosave, "autosave.tl", game->classes, game,
                          &(tl_save_options){.backups = 2}, begin_world);
        game->save_is_due = false;
        game->shows_save_icon = true;
    }
}

/* No coin is in two purses, or in none. */
static void check_save(void)
{
    tl_reader *reader = tl_reader_open("autosave.tl", NULL);
    const tl_node *node;
    int64_t coins = 0;
    while (tl_reader_next(reader, &node))
        coins += tl_value_int(tl_node_find(node, "coins"));
    tl_error error;
    or_exit(tl_reader_close(reader, &error) && tl_remove_save("autosave.tl", &error), &error);
    EXPECT(coins == MERCHANTS * FIRST_COINS);
}

int main(void)
{
    static Merchant market[MERCHANTS];
    static Game game;
    for (size_t i = 0; i < MERCHANTS; i++)
        (game.merchants[i] = &market[i])->coins = FIRST_COINS;
    game.classes = tl_registry_create(NULL);
    tl_registry_add(game.classes, &(tl_class){TL_CLASS(Merchant, merchant_fields)});
    game.autosave = tl_autosave_create(NULL);

    for (size_t frame = 1; frame <= 1000; frame++) {
        pay(&game, &market[frame % 100], &market[MERCHANTS - frame]);
        share_out(&game, &game.merchants[10 * frame], 10);
        game.save_is_due |= frame % 200 == 1;
        tend_autosave(&game);
    }

    tl_error error;
    or_exit(tl_autosave_wait(game.autosave, &error), &error);

    /* The player has lost, and would rather keep the save before. */
    tl_autosave_start(game.autosave, "autosave.tl", game.classes, &game, NULL, begin_world);
    tl_autosave_cancel(game.autosave);
    EXPECT(!tl_autosave_destroy(game.autosave, &error) && error.status == TL_ERR_CANCELLED);
    tl_registry_destroy(game.classes);
    check_save();
    return 0;
}
