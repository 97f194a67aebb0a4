/* Fills a zoo with objects. */
#include "support/random.h"
#include "sweeps/zoo_things.h"

static void *add(zoo *park, Thing *parent, const char *slot, const char *class_name, size_t size)
{
    Thing *thing = zoo_make(park, class_name, size);
    thing->id = thing->number < ZOO_GATE_ID ? thing->number : thing->number + 1;
    zoo_adopt(parent ? parent : &park->roots, thing, slot);
    return thing;
}

static void *copy_block(const zoo *park, const void *data, size_t size)
{
    void *copy = park->allocator ? park->allocator->allocate(park->allocator->user, size)
                                 : must_allocate(size, 1);
    REQUIRE(copy, "there is no memory to stock the zoo");
    return memcpy(copy, data, size);
}

static char *copy_string(const zoo *park, const char *text)
{
    return copy_block(park, text, strlen(text) + 1);
}

static Animal *add_animal(zoo *park, Thing *parent, const char *slot)
{
    Animal *animal = add(park, parent, slot, "Animal", sizeof *animal);
    *animal = (Animal){animal->thing,    .tame = true,          .mood = -3,
                       .habits = 9,      .initial = (char)0xe9, .age = 300,
                       .height = -70000, .steps = UINT64_MAX,   .speed = 1.5F,
                       .weight = 0.1,    .name = "Zo\303\253",  .diet = 7,
                       .magic = 9};
    return animal;
}

static Pen *add_pen(zoo *park, Thing *parent, const char *class_name)
{
    Pen *pen = add(park, parent, NULL, class_name, sizeof *pen);
    *pen = (Pen){pen->thing,
                 .sign = copy_string(park, "Keep out"),
                 .key = {1, 2, 3, 4},
                 .heights = {-1, 2, 300},
                 .angles = {0.5},
                 .doors = {true},
                 .centre = {2.0F, copy_string(park, "pond"), park->gate, NULL},
                 .ticket = NO_TICKET,
                 .floor = 1,
                 .roof = 2,
                 .fence = 3};
    return pen;
}

static Keeper *add_keeper(zoo *park, Thing *parent, size_t note_size)
{
    Keeper *keeper = add(park, parent, NULL, "Keeper", sizeof *keeper);
    rng random = rng_from_seed(park->count);
    void *note = must_allocate(note_size, 1);
    rng_fill(&random, note, note_size);
    *keeper = (Keeper){keeper->thing,
                       .badge.rank = 2,
                       .score_count = 2,
                       .scores = {{1, -5}, {2, 400}},
                       .sample_count = 2,
                       .samples = {0.25F, -8},
                       .shift = 8,
                       .motto = {zoo_copy("Feed", 4), 4},
                       .note = {note, note_size}};
    return keeper;
}

static void add_lists(zoo *park, Pen *pen, Thing *keeper)
{
    static const float weights[] = {0.5F, 40};
    static const int16_t rations[] = {3, -1, 500};
    static const Chore idle[4] = {{.errand = CHORE_NONE}};
    Chore *chores = pen->chores = copy_block(park, idle, sizeof idle);
    pen->chore_count = pen->chore_capacity = TL_COUNT(idle);
    chores[0].errand = CHORE_PAINT;
    chores[0].colour = copy_string(park, "green");
    chores[1].errand = CHORE_SWEEP;
    chores[1].spot = (Spot){1, copy_string(park, "path"), keeper, park->gate};
    chores[2].errand = CHORE_WEIGH;
    chores[2].weights = copy_block(park, weights, sizeof weights);
    chores[2].weight_count = TL_COUNT(weights);
    pen->today = (Chore){CHORE_FETCH, .stray = keeper};
    pen->rations = copy_block(park, rations, sizeof rations);
    pen->ration_count = TL_COUNT(rations);
    pen->suppliers = copy_block(park, (Thing *[]){NULL, park->gate}, 2 * sizeof(Thing *));
    pen->supplier_count = 2;
    pen->visitors[0] = keeper;
    pen->visitor_count = 2;
}

/* The last tree of each group, which the first one needs. */
static void add_home(zoo *park, Keeper *keeper)
{
    Ticket *ticket = add(park, NULL, NULL, "Ticket", sizeof *ticket);
    Pen *pen = add_pen(park, NULL, "Pen");
    Animal *cub = add_animal(park, &pen->thing, "guest");
    ticket->price = 12;
    ticket->pair = pen->ticket = (uint32_t)ticket->thing.number;
    pen->view = ticket->thing.id;
    pen->founder = (uint32_t)keeper->thing.id;
    pen->warden = &keeper->badge;
    pen->neighbours[1] = pen->corners[0].near = &keeper->thing;
    add_lists(park, pen, &keeper->thing);
    keeper->pen = pen;
    keeper->boss = keeper->called[1] = keeper->wards[0] = &cub->thing;
    keeper->ward_count = 2;
    ((Animal *)keeper->thing.first_child)->mate = cub;
}

void zoo_stock(zoo *park, size_t count, size_t note_size)
{
    Keeper **keepers = must_allocate(count, sizeof(Keeper *));
    for (size_t i = 0; i < count; i++) {
        Keeper *keeper = keepers[i] = add_keeper(park, NULL, note_size);
        Animal *pet = add_animal(park, &keeper->thing, "pet");
        Pen *lair = add_pen(park, &keeper->thing, "Lair");
        add_animal(park, &lair->thing, NULL)->mate = pet;
        add_animal(park, &keeper->thing, NULL)->thing.id = 0;
        lair->supports[0] = park->gate;
        pet->familiar = keeper->favourite = &lair->thing;
        keeper->badge.mentor = &pet->thing;
    }
    for (size_t i = 0; i < count; i++)
        add_home(park, keepers[i]);
    free(keepers);
}
