/* A forest that loads is made by acting out a load in a random order, and letting each node need
 * only what is ready by its turn. Faults are planted in it afterwards. */
#include "support/forest.h"

static uint32_t pick(rng *random, uint32_t bound)
{
    return (uint32_t)rng_below(random, bound);
}

static forest grow_trees(rng *random, uint32_t count)
{
    unsigned deeper = 10 + pick(random, 80);
    unsigned to_root = pick(random, 40);
    uint32_t *depths = must_allocate(count, sizeof *depths);
    for (uint32_t n = 1; n < count; n++) {
        if (rng_chance(random, deeper))
            depths[n] = depths[n - 1] + 1;
        else if (!rng_chance(random, to_root))
            depths[n] = depths[n - 1] - pick(random, depths[n - 1] < 2 ? depths[n - 1] + 1 : 3);
    }
    forest trees = forest_create(depths, count);
    free(depths);
    return trees;
}

/* Sizes on both sides of 1 KiB and of a chunk, with about a megabyte in a forest at most. */
static uint32_t pick_padding(rng *random, uint32_t count, unsigned bulk)
{
    if (bulk >= 3 && pick(random, count / 2 + 2) == 1)
        return 60000 + pick(random, 90000);
    if (bulk >= 2 && pick(random, count / 200 + 2) == 1)
        return 800 + pick(random, 6000);
    return bulk ? pick(random, 200) : 0;
}

static void dress_nodes(forest *trees, rng *random)
{
    unsigned entities = 20 + pick(random, 81);
    unsigned gates = pick(random, 3) * 20;
    unsigned wide = pick(random, 3) * 25;
    unsigned bulk = pick(random, 4);
    for (uint32_t n = 0; n < trees->count; n++) {
        forest_node *node = &trees->nodes[n];
        if (!rng_chance(random, entities))
            node->key = NONE;
        if (rng_chance(random, gates))
            node->kind = CLASS_GATE;
        else if (rng_chance(random, wide))
            node->kind = CLASS_WIDE;
        if (node->kind == CLASS_WIDE)
            node->padding = pick_padding(random, trees->count, bulk);
        node->phase = (int32_t)pick(random, 3) - 1;
        node->in_slot = node->depth > 0 && rng_chance(random, 20);
    }
}

static void add_externals(forest *trees, rng *random)
{
    for (uint32_t i = pick(random, 2) * pick(random, FOREST_EXTERNALS + 1); i-- > 0;)
        trees->externals[i] = (forest_external){
            (external_answer)pick(random, EXTERNAL_ANSWER_COUNT), pick(random, trees->count + 1)};
}

static role role_limit(const forest_node *node)
{
    return node->kind == CLASS_WIDE ? ROLE_COUNT : ROLE_LISTED_NEED;
}

/* ---- The acted load ---- */

typedef struct list {
    uint32_t *items;
    uint32_t count;
} list;

typedef struct rehearsal {
    forest *trees;
    rng *random;
    unsigned chances[ROLE_COUNT];
    list candidates;  /* Nodes whose parent exists. */
    list ready;       /* Keys. */
    uint32_t *unmade; /* For each node, its children that do not exist yet. */
} rehearsal;

static void push(list *to, uint32_t item)
{
    to->items[to->count++] = item;
}

/* The newest item is favoured, because it makes long chains. */
static uint32_t pick_position(rng *random, const list *from, unsigned newest)
{
    return rng_chance(random, newest) ? from->count - 1 : pick(random, from->count);
}

static uint32_t pick_ancestor_key(const rehearsal *play, uint32_t n)
{
    const forest_node *nodes = play->trees->nodes;
    do
        n = nodes[n].parent;
    while (n != NONE && rng_chance(play->random, 40));
    return n == NONE ? NONE : nodes[n].key;
}

static uint32_t pick_target(const rehearsal *play, uint32_t n, role r)
{
    const forest *trees = play->trees;
    if (roles[r].weak && rng_chance(play->random, 20))
        return trees->count + pick(play->random, FOREST_EXTERNALS + 1);
    if (!roles[r].waits && !rng_chance(play->random, 20))
        return trees->nodes[pick(play->random, trees->count)].key;
    if (play->ready.count == 0 || rng_chance(play->random, 15))
        return pick_ancestor_key(play, n);
    return play->ready.items[pick_position(play->random, &play->ready, 30)];
}

static void add_references(const rehearsal *play, uint32_t n)
{
    forest *trees = play->trees;
    for (role r = 0; r < role_limit(&trees->nodes[n]); r++) {
        uint32_t key = rng_chance(play->random, play->chances[r]) ? pick_target(play, n, r) : NONE;
        if (!roles[r].wants_gate || (key < trees->count && trees->nodes[key].kind == CLASS_GATE))
            trees->nodes[n].to[r] = key;
    }
}

static void announce_if_ready(rehearsal *play, uint32_t n)
{
    const forest_node *node = &play->trees->nodes[n];
    if (node->key != NONE && (node->kind != CLASS_GATE || play->unmade[n] == 0))
        push(&play->ready, node->key);
}

static void make(rehearsal *play, uint32_t n)
{
    const forest_node *nodes = play->trees->nodes;
    add_references(play, n);
    for (uint32_t child = n + 1; child < nodes[n].end; child = nodes[child].end) {
        push(&play->candidates, child);
        play->unmade[n]++;
    }
    announce_if_ready(play, n);

    uint32_t parent = nodes[n].parent;
    if (parent != NONE && --play->unmade[parent] == 0 && nodes[parent].kind == CLASS_GATE)
        announce_if_ready(play, parent);
}

static void rehearse(forest *trees, rng *random)
{
    rehearsal play = {
        .trees = trees,
        .random = random,
        .candidates.items = must_allocate(trees->count, sizeof(uint32_t)),
        .ready.items = must_allocate(forest_key_count(trees), sizeof(uint32_t)),
        .unmade = must_allocate(trees->count, sizeof(uint32_t)),
    };
    unsigned density = 5 + pick(random, 30);
    for (role r = 0; r < ROLE_COUNT; r++)
        play.chances[r] = pick(random, 3) * density;
    for (uint32_t i = 0; i < FOREST_EXTERNALS; i++)
        if (trees->externals[i].answer != EXTERNAL_UNUSED &&
            trees->externals[i].answer != EXTERNAL_DECLINED)
            push(&play.ready, trees->count + i);
    for (uint32_t root = 0; root < trees->count; root = trees->nodes[root].end)
        push(&play.candidates, root);

    unsigned backwards = pick(random, 3) * 50;
    while (play.candidates.count > 0) {
        uint32_t *chosen =
            &play.candidates.items[pick_position(random, &play.candidates, backwards)];
        uint32_t n = *chosen;
        *chosen = play.candidates.items[--play.candidates.count];
        make(&play, n);
    }
    free(play.candidates.items);
    free(play.ready.items);
    free(play.unmade);
}

/* ---- Faults ---- */

/* Aims a reference anywhere, which may be a circle, a missing id or the wrong class. */
static void misdirect(forest *trees, rng *random)
{
    uint32_t n = pick(random, trees->count);
    forest_node *node = &trees->nodes[n];
    uint32_t key = trees->nodes[pick(random, trees->count)].key;
    if (rng_chance(random, 15))
        key = trees->count + pick(random, FOREST_EXTERNALS + 1);
    else if (rng_chance(random, 15))
        key = n + pick(random, node->end - n);
    node->to[pick(random, role_limit(node))] = key;
}

static void plant_faults(forest *trees, rng *random)
{
    for (uint32_t left = 1 + pick(random, 6); left > 0; left--)
        misdirect(trees, random);
    if (rng_chance(random, 15)) {
        uint32_t key = trees->nodes[pick(random, trees->count)].key;
        trees->nodes[pick(random, trees->count)].key = key;
    }
}

forest forest_generate(rng *random, uint32_t most)
{
    bool faulty = rng_chance(random, 60);
    forest trees = grow_trees(random, 1 + pick(random, most));
    if (rng_chance(random, 50))
        trees.id_step = rng_next(random) | 1;
    dress_nodes(&trees, random);
    add_externals(&trees, random);
    rehearse(&trees, random);
    if (faulty)
        plant_faults(&trees, random);
    return trees;
}
