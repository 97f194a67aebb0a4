/* Three releases of one game. Release 3 loads the saves of 1 and 2; release 1 refuses a save that
 * is too new for it, and says why. */
#include "example.h"

/* Each release loads into the one hero that it is given. */
static tl_object hero_create(tl_call *call, void *hero)
{
    (void)call;
    return tl_object_of(hero);
}

/* ---- Release 1 ---- */

typedef struct Hero1 {
    char name[32];
    uint8_t gold;
    int luck;
    int job;
} Hero1;

static const tl_enum_value jobs1[] = {{.name = "fighter", .value = 0},
                                      {.name = "thief", .value = 1}};
static const tl_field hero1_fields[] = {
    TL_FIELD(Hero1, name),
    TL_FIELD(Hero1, gold),
    TL_FIELD(Hero1, luck),
    TL_ENUM(Hero1, job, jobs1),
};
static const tl_class release1 = {.name = "Player",
                                  .fields = hero1_fields,
                                  .field_count = TL_COUNT(hero1_fields),
                                  .create = hero_create};

/* ---- Release 2 reorders the fields, renames and widens `gold`, drops `luck`, adds `mana` ---- */

typedef struct Hero2 {
    int job;
    int64_t coins;
    int mana;
    char name[32];
} Hero2;

static const tl_field hero2_fields[] = {
    TL_ENUM(Hero2, job, jobs1),
    TL_FIELD(Hero2, coins, .was = "gold"),
    TL_FIELD(Hero2, mana),
    TL_FIELD(Hero2, name),
};
static const tl_class release2 = {.name = "Player",
                                  .version = 1,
                                  .fields = hero2_fields,
                                  .field_count = TL_COUNT(hero2_fields),
                                  .retired = "luck",
                                  .create = hero_create};

/* ---- Release 3 renames the class and a job, and splits `name` in two ---- */

typedef enum Job {
    MAGE,
    ROGUE,
    FIGHTER
} Job;

typedef struct Hero {
    char given_name[32], family_name[32];
    int64_t coins;
    int mana;
    Job job;
} Hero;

static const tl_enum_value jobs[] = {
    {.name = "mage", .value = MAGE},
    {.name = "rogue", .value = ROGUE, .was = "thief"},
    {.name = "fighter", .value = FIGHTER},
};
static const tl_field hero_fields[] = {
    TL_FIELD(Hero, given_name), TL_FIELD(Hero, family_name), TL_FIELD(Hero, coins, .was = "gold"),
    TL_FIELD(Hero, mana),       TL_ENUM(Hero, job, jobs),
};

static void hero_migrate(tl_call *call, void *user, tl_object object, uint32_t saved_version)
{
    (void)user;
    Hero *hero = tl_pointer(object);
    char name[32] = "";
    tl_field old_name = {.kind = TL_KIND_CHARS, .size = sizeof name};
    if (saved_version < 2 && tl_call_get(call, tl_call_field(call, "name"), &old_name, name)) {
        size_t space = strcspn(name, " ");
        snprintf(hero->given_name, sizeof hero->given_name, "%.*s", (int)space, name);
        snprintf(hero->family_name, sizeof hero->family_name, "%s",
                 name[space] ? &name[space + 1] : "");
    }
}

static const tl_class release3 = {
    TL_CLASS(Hero, hero_fields), .was = "Player",       .version = 2,
    .retired = "luck",           .create = hero_create, .migrate = hero_migrate};

/* ---- Playing them ---- */

static void save(const tl_class *release, const void *hero)
{
    tl_registry *classes = tl_registry_create(NULL);
    tl_registry_add(classes, release);
    tl_saver *saver = tl_saver_open("hero.tl", classes, NULL, NULL);
    tl_saver_add_tree(saver, release->name, hero);
    tl_error error;
    or_exit(tl_saver_commit(saver, &error), &error);
    tl_registry_destroy(classes);
}

static bool load(const tl_class *release, void *hero, tl_error *error)
{
    tl_registry *classes = tl_registry_create(NULL);
    tl_registry_add(classes, release);
    bool ok = tl_load("hero.tl", classes, hero, NULL, error);
    tl_registry_destroy(classes);
    return ok;
}

int main(void)
{
    tl_error error;
    Hero hero = {.mana = 50};
    save(&release1, &(Hero1){"Ada Byron", .gold = 200, .luck = 3, .job = 1});
    or_exit(load(&release3, &hero, &error), &error);
    EXPECT(strcmp(hero.given_name, "Ada") == 0 && strcmp(hero.family_name, "Byron") == 0);
    EXPECT(hero.coins == 200 && hero.mana == 50 && hero.job == ROGUE);

    save(&release2, &(Hero2){.job = 0, .coins = 5000000000, .mana = 7, .name = "Conan"});
    or_exit(load(&release3, &hero, &error), &error);
    EXPECT(strcmp(hero.given_name, "Conan") == 0 && hero.family_name[0] == '\0');
    EXPECT(hero.coins == 5000000000 && hero.mana == 7 && hero.job == FIGHTER);

    EXPECT(!load(&release1, &(Hero1){0}, &error) && error.status == TL_ERR_VERSION);
    puts(error.message);
    return 0;
}
