/* Autosave: the game stops only while its state is encoded, and plays on while it is written. */
#include "example.h"

typedef struct Ship {
    int frames_at_sea;
} Ship;

typedef struct Game {
    tl_registry *classes;
    Ship ships[1000];
    bool save_is_due;
    bool shows_save_icon;
} Game;

static const tl_field ship_fields[] = {TL_FIELD(Ship, frames_at_sea)};

static void add_world(tl_saver *saver, void *user)
{
    Game *game = user;
    for (size_t i = 0; i < TL_COUNT(game->ships); i++)
        tl_saver_add_tree(saver, "Ship", &game->ships[i]);
}

/* Once a frame. */
static void tend_autosave(Game *game, tl_autosave *autosave)
{
    tl_error error;
    tl_status status = tl_autosave_poll(autosave, &error);
    if (game->shows_save_icon && status < 0)
        printf("The game was not saved: %s\n", error.message);
    game->shows_save_icon = status == TL_MORE;

    if (game->save_is_due && status != TL_MORE) {
        tl_autosave_start(autosave, "autosave.tl", game->classes, game,
                          &(tl_save_options){.backups = 2}, add_world);
        game->save_is_due = false;
        game->shows_save_icon = true;
    }
}

/* Every ship was saved in the same frame, although the game went on. */
static void check_save(void)
{
    tl_reader *reader = tl_reader_open("autosave.tl", NULL);
    const tl_node *node;
    int64_t frame = 0;
    while (tl_reader_next(reader, &node)) {
        int64_t saved = tl_value_int(tl_node_find(node, "frames_at_sea"));
        EXPECT(node->number == 1 || saved == frame);
        frame = saved;
    }
    tl_error error;
    or_exit(tl_reader_close(reader, &error) && tl_remove_save("autosave.tl", &error), &error);
    EXPECT(frame >= 200);
}

int main(void)
{
    static Game game;
    game.classes = tl_registry_create(NULL);
    tl_registry_add(game.classes, &(tl_class){TL_CLASS(Ship, ship_fields)});
    tl_autosave *autosave = tl_autosave_create(NULL);

    for (int frame = 1; frame <= 1000; frame++) {
        for (size_t i = 0; i < TL_COUNT(game.ships); i++)
            game.ships[i].frames_at_sea++;
        game.save_is_due |= frame % 200 == 0;
        tend_autosave(&game, autosave);
    }

    tl_error error;
    or_exit(tl_autosave_destroy(autosave, &error), &error); /* It waits for a save that runs. */
    tl_registry_destroy(game.classes);
    check_save();
    return 0;
}
