/* Items are compared by their leaves: the single values in them that the game knows. A leaf's
 * column is the way to it, and a column that only one side has is a change of the class, not of the
 * item. Partners are then found in rounds, from the surest evidence to the weakest. */
#include "kept/recognise.h"

#include "base/hash.h"

#include <stdlib.h>

enum {
    LOADED,
    TODAY,
    SPLIT = INT32_MAX /* A vote. */
};

/* How well a leaf tells items apart. The last four can be labels. */
typedef enum leaf_rank {
    SHAPE,
    FLAG,
    MEASURE,
    INTEGER,
    REFERENCE,
    NAME,
    TEXT,
    ID
} leaf_rank;

typedef struct leaf {
    uint64_t column;
    uint64_t value;
    uint32_t item;
    uint32_t order;
    uint8_t rank;
    bool is_zero;
    bool in_key;
    bool is_id;
    bool is_nested; /* In a further list or map. */
} leaf;

typedef struct search {
    const tli_restorer *restorer;
    tli_lists lists;
    tli_memory *memory;
    TLI_ARRAY(leaf) leaves;
    leaf_rank best_rank;
    leaf_rank label_rank; /* SHAPE if the items have no label. */
    bool has_number;
    bool number_leads; /* It comes before the label. */
} search;

static int side_of(const search *state, size_t item)
{
    return item >= state->lists.counts[LOADED];
}

static uint64_t mix(uint64_t a, uint64_t b)
{
    uint64_t mixed = tli_hash(b, tli_hash(a, 1));
    return mixed ^ mixed >> 32;
}

/* ---- Leaves. While one is on its way down, its `value` tells where it is in nested lists. ---- */

static void add_leaf(search *state, leaf added, leaf_rank rank, uint64_t value, bool is_zero)
{
    added.value = mix(added.value, is_zero ? 0 : value);
    added.rank = (uint8_t)(added.is_id && rank > FLAG ? ID : rank);
    added.is_zero = is_zero;
    added.order = (uint32_t)state->leaves.count;
    (void)TLI_PUSH(state->memory, &state->leaves, added);
}

static tl_text name_of(const search *state, const leaf *at, uint64_t number)
{
    const tli_restorer *restorer = state->restorer;
    return side_of(state, at->item) == LOADED ? restorer->kept->names.items[number]
                                              : restorer->writer->names.texts.items[number];
}

static uint64_t hash_of(const search *state, tl_text text)
{
    return tli_kept_hash(state->restorer->kept, text.data, text.size);
}

static void add_word(search *state, leaf at, leaf_rank rank, uint64_t hash)
{
    const tli_entry *renamed = tli_map_find(&state->restorer->kept->renamed, hash, 1);
    add_leaf(state, at, rank, renamed ? renamed->value : hash, false);
}

/* The game has seen null where the target is kept or missing. */
static void add_reference(search *state, leaf at, uint64_t id)
{
    const tli_restorer *restorer = state->restorer;
    const tli_entry *today = tli_map_find(&restorer->old_ids, id, 1);
    tli_fate fate = tli_kept_fate(restorer->kept, id, NULL);
    if (side_of(state, at.item) == TODAY)
        id = today ? today->value : id;
    else if (fate == TLI_FATE_KEPT || fate == TLI_FATE_MISSING)
        id = 0;
    add_leaf(state, at, REFERENCE, id, id == 0);
}

/* A number may have changed its type since it was saved. */
static void add_number(search *state, leaf at, tl_value value)
{
    if (value.type != TL_TYPE_F16 && value.type != TL_TYPE_F32 && value.type != TL_TYPE_F64) {
        add_leaf(state, at, INTEGER, value.private_bits, value.private_bits == 0);
        return;
    }
    float number = (float)tl_value_f64(value);
    bool is_whole = number > -0x1p62F && number < 0x1p62F && (float)(int64_t)number == number;
    uint64_t bits = is_whole ? (uint64_t)(int64_t)number : mix(1, tli_load_bits(&number, 4));
    add_leaf(state, at, MEASURE, bits, bits == 0);
}

static const uint8_t *add_leaves(search *state, leaf at, const uint8_t *item);

static const uint8_t *add_members(search *state, leaf at, const uint8_t *item)
{
    const tl_kept *kept = state->restorer->kept;
    uint64_t name = 0;
    size_t known = 0;
    for (uint64_t left = tli_argument_read(&item); left > 0; left--) {
        uint64_t number = tli_argument_read(&item);
        uint32_t mark = side_of(state, at.item) == LOADED
                            ? tli_kept_mark_at(state->lists.field, item)
                            : TLI_MARK_NONE;
        if (mark < TLI_MARK_NONE) {
            item = tli_item_end(item);
            continue;
        }
        const char *alias = mark > TLI_MARK_NONE ? tli_kept_word(kept, mark - TLI_MARK_NONE) : NULL;
        tl_text text = alias ? (tl_text){alias, strlen(alias)} : name_of(state, &at, number);
        name = hash_of(state, text);
        leaf member = at;
        member.column = mix(at.column, name);
        member.is_id = at.column == 0 && tli_aliases_have("id|Id|ID|uid|guid|uuid", text);
        item = add_leaves(state, member, item);
        known++;
    }
    if (known == 1) /* It may be a union, and this its case. */
        add_leaf(state, at, SHAPE, name, false);
    return item;
}

static const uint8_t *add_items(search *state, leaf at, tli_head head)
{
    const uint8_t *item = head.next;
    uint64_t count = head.argument << (head.major == TLI_MAP);
    add_leaf(state, at, MEASURE, count, count == 0);
    for (uint64_t i = 0; i < count; i++) {
        leaf inner = at;
        inner.column = mix(at.column, head.major == TLI_MAP ? 2 + i % 2 : 1);
        inner.value = mix(at.value, i);
        inner.is_nested = true;
        item = add_leaves(state, inner, item);
    }
    return item;
}

/* Returns the item's end. */
static const uint8_t *add_leaves(search *state, leaf at, const uint8_t *item)
{
    const tl_kept *kept = state->restorer->kept;
    tli_head head = tli_head_at(item);
    tl_type tagged = head.major == TLI_TAG ? tli_tag_type(head.argument) : TL_TYPE_ABSENT;
    if (head.major == TLI_LIST || head.major == TLI_MAP)
        return add_items(state, at, head);
    if (tagged == TL_TYPE_STRUCT)
        return add_members(state, at, head.next);
    if (tagged == TL_TYPE_TAG)
        return add_leaves(state, at, head.next);
    if (tagged == TL_TYPE_PACKED)
        at.column = mix(at.column, head.argument);
    if (tagged)
        head = tli_head_at(head.next);
    if (tagged == TL_TYPE_NAME) {
        add_word(state, at, NAME, hash_of(state, name_of(state, &at, head.argument)));
    } else if (tli_is_reference(tagged)) {
        add_reference(state, at, head.argument);
    } else if (head.major == TLI_TEXT || head.major == TLI_BYTES) {
        const uint8_t *text = head.next - head.argument;
        size_t size = (size_t)head.argument;
        while (size > 0 && text[size - 1] == 0 && !at.in_key)
            size--;
        if (size && !tagged)
            add_word(state, at, TEXT, tli_kept_hash(kept, text, size));
        else
            add_leaf(state, at, tagged ? MEASURE : TEXT, tli_kept_hash(kept, text, size), !size);
    } else if (head.major == TLI_SIMPLE) {
        add_leaf(state, at, FLAG, 1, *item != TLI_TRUE);
    } else {
        add_number(state, at, tli_value_make(NULL, 0, TL_TYPE_ABSENT, item, head.next));
    }
    return head.next;
}

static int by_column(const void *a, const void *b)
{
    const leaf *first = a;
    const leaf *second = b;
    return first->column != second->column ? TLI_COMPARE(first->column, second->column)
           : first->value != second->value ? TLI_COMPARE(first->value, second->value)
                                           : TLI_COMPARE(first->order, second->order);
}

/* What the leaves from `first` on, that share its column, have in common. */
typedef struct column {
    const leaf *first;
    const leaf *end;
    bool on_side[2];
    leaf_rank rank;
    uint32_t order;
} column;

static column column_at(const search *state, const leaf *first)
{
    column found = {first, first, {false, false}, SHAPE, UINT32_MAX};
    const leaf *end = state->leaves.items + state->leaves.count;
    for (; found.end < end && found.end->column == first->column; found.end++) {
        found.on_side[side_of(state, found.end->item)] = true;
        found.rank = TLI_MAX(found.rank, (leaf_rank)found.end->rank);
        found.order = TLI_MIN(found.order, found.end->order);
    }
    return found;
}

/* Drops the leaves of columns that one side lacks, and gives each item its hashes. */
static void sum_up(search *state)
{
    column label = {.rank = SHAPE, .order = UINT32_MAX};
    column number = label;
    size_t count = 0;
    leaf *leaves = state->leaves.items;
    for (const leaf *at = leaves; at < leaves + state->leaves.count;) {
        column next = column_at(state, at);
        bool is_plain = !at->is_nested && !state->lists.is_map;
        at = next.end;
        if (!next.on_side[LOADED] || !next.on_side[TODAY])
            continue;
        size_t size = (size_t)(next.end - next.first);
        next.first = memmove(leaves + count, next.first, size * sizeof *leaves);
        count += size;
        state->best_rank = TLI_MAX(state->best_rank, next.rank);
        if (is_plain && next.rank >= REFERENCE &&
            (next.rank > label.rank || (next.rank == label.rank && next.order < label.order)))
            label = next;
        if (is_plain && next.rank == INTEGER && next.order < number.order)
            number = next;
    }
    state->leaves.count = count;
    state->label_rank = state->lists.is_map ? ID : label.rank;
    state->number_leads = number.first && number.order < label.order && state->label_rank < ID;
    state->has_number = number.first != NULL;
    for (const leaf *at = leaves; at < leaves + count; at++) {
        tli_listed *item = &state->lists.items[at->item];
        uint64_t hash = mix(at->column, at->value);
        item->whole += hash;
        item->is_full |= !at->is_zero && at->rank != SHAPE;
        if (at->in_key || (label.first && at->column == label.first->column))
            item->label += hash;
        else if (number.first && at->column == number.first->column)
            item->number += hash;
        else if (at->rank == INTEGER)
            item->integers += hash;
    }
}

static bool describe_items(search *state)
{
    const tli_lists *lists = &state->lists;
    for (size_t i = 0; i < lists->counts[LOADED] + lists->counts[TODAY]; i++) {
        const uint8_t *at = lists->items[i].at;
        tli_head head = tli_head_at(at);
        lists->items[i].is_bare = head.major == TLI_TAG && !lists->is_map &&
                                  tli_is_reference(tli_tag_type(head.argument));
        if (lists->is_map)
            at = add_leaves(state, (leaf){.column = 1, .item = (uint32_t)i, .in_key = true}, at);
        add_leaves(state, (leaf){.item = (uint32_t)i}, at);
    }
    if (tli_failed(state->memory->error))
        return false;
    if (state->leaves.count) {
        qsort(state->leaves.items, state->leaves.count, sizeof(leaf), by_column);
        sum_up(state);
    }
    return true;
}

/* ---- Partners ---- */

static tli_listed *today_at(const search *state, size_t index)
{
    return index < state->lists.counts[TODAY]
               ? &state->lists.items[state->lists.counts[LOADED] + index]
               : NULL;
}

static void pair(tli_listed *loaded, tli_listed *today)
{
    loaded->partner = today;
    today->partner = loaded;
}

static bool has_moved(const search *state, size_t index)
{
    const tli_listed *partner = state->lists.items[index].partner;
    return partner && partner != today_at(state, index);
}

static void unpair(const search *state, tli_listed *loaded)
{
    if (loaded->partner)
        state->lists.items[loaded->partner - state->lists.items].partner = NULL;
    loaded->partner = NULL;
    loaded->in_doubt = true;
}

typedef struct keyed_item {
    uint64_t key;
    tli_listed *item;
} keyed_item;

static int by_key(const void *a, const void *b)
{
    const keyed_item *first = a;
    const keyed_item *second = b;
    return first->key != second->key ? TLI_COMPARE(first->key, second->key)
                                     : TLI_COMPARE(first->item, second->item);
}

/* The loaded ones come first. */
typedef void group_step(const search *state, const keyed_item *group, const uint32_t counts[2]);

static void each_group(const search *state, keyed_item *keyed, bool by_label, group_step *step)
{
    size_t total = state->lists.counts[LOADED] + state->lists.counts[TODAY];
    tli_listed *items = state->lists.items;
    for (size_t i = 0; i < total; i++)
        keyed[i] = (keyed_item){by_label ? items[i].label : items[i].whole, &items[i]};
    qsort(keyed, total, sizeof *keyed, by_key);
    for (size_t first = 0, end = 0; first < total; first = end) {
        uint32_t counts[2] = {0, 0};
        for (; end < total && keyed[end].key == keyed[first].key; end++)
            counts[side_of(state, (size_t)(keyed[end].item - items))]++;
        step(state, keyed + first, counts);
    }
}

/* Equal items keep their order. In an array of unchanged length, though, what is empty is more
 * likely a place than an item. */
static void pair_equal_items(const search *state, const keyed_item *group, const uint32_t counts[2])
{
    const tli_lists *lists = &state->lists;
    for (uint32_t i = 0; i < counts[LOADED] + counts[TODAY]; i++)
        memcpy(group[i].item->twins, counts, sizeof group->item->twins);
    for (uint32_t i = 0; counts[LOADED] == counts[TODAY] && i < counts[LOADED]; i++) {
        tli_listed *loaded = group[i].item;
        tli_listed *today = group[counts[LOADED] + i].item;
        const tli_listed *in_place = today_at(state, (size_t)(loaded - lists->items));
        if (loaded->is_full || lists->is_map || lists->counts[LOADED] != lists->counts[TODAY] ||
            !in_place || in_place == today || in_place->whole != loaded->whole)
            pair(loaded, today);
    }
}

static void pair_by_label(const search *state, const keyed_item *group, const uint32_t counts[2])
{
    bool has_stranger = false;
    for (uint32_t i = 0; i < counts[TODAY]; i++)
        has_stranger |= !group[counts[LOADED] + i].item->partner;
    for (uint32_t i = 0; i < counts[LOADED]; i++)
        group[i].item->in_doubt = has_stranger && (group[i].item->is_full || state->lists.is_map);
    if (counts[LOADED] != 1 || counts[TODAY] != 1 || group[0].item->partner ||
        group[1].item->partner)
        return;
    group->item->has_own_label = true;
    if (state->label_rank == ID ||
        (state->label_rank == TEXT &&
         (!state->number_leads || group[0].item->number == group[1].item->number)))
        pair(group[0].item, group[1].item);
}

static void cast_vote(tli_listed *item, uint32_t other)
{
    item->vote = !item->vote || item->vote == other + 1 ? other + 1 : SPLIT;
}

/* A value that just one loaded item has, and just one of today's, speaks for their being one. */
static void pair_by_votes(const search *state)
{
    tli_listed *items = state->lists.items;
    const leaf *end = state->leaves.items + state->leaves.count;
    for (const leaf *at = state->leaves.items, *next = at; at < end; at = next) {
        while (next < end && next->column == at->column && next->value == at->value)
            next++;
        if (next - at != 2 || at->is_zero || at->rank <= FLAG ||
            side_of(state, at[0].item) == side_of(state, at[1].item) || items[at[0].item].partner ||
            items[at[1].item].partner)
            continue;
        cast_vote(&items[at[0].item], at[1].item);
        cast_vote(&items[at[1].item], at[0].item);
    }
    for (size_t i = 0; i < state->lists.counts[LOADED]; i++) {
        tli_listed *loaded = &items[i];
        tli_listed *today = loaded->vote && loaded->vote != SPLIT ? &items[loaded->vote - 1] : NULL;
        if (today && today->vote == i + 1 && today->label == loaded->label &&
            ((loaded->has_own_label && !state->number_leads) || loaded->number == today->number))
            pair(loaded, today);
    }
}

/* Where few values tell the items apart, changes in place can look like moves. */
static bool moves_are_credible(const search *state)
{
    const tli_lists *lists = &state->lists;
    if (lists->counts[LOADED] != lists->counts[TODAY] || state->label_rank >= TEXT ||
        lists->items->is_bare)
        return true;
    for (size_t i = 0; i < lists->counts[LOADED]; i++)
        if (lists->items[i].is_full && lists->items[i].twins[LOADED] > 1)
            return false;
    return state->best_rank > FLAG;
}

static bool may_have_changed_in_place(const search *state, const tli_listed *loaded,
                                      const tli_listed *today)
{
    bool same_length = state->lists.counts[LOADED] == state->lists.counts[TODAY];
    if (loaded->is_bare || loaded->whole == today->whole)
        return true;
    if (loaded->label != today->label || (loaded->is_full && !today->is_full))
        return false;
    return loaded->number == today->number ? same_length || state->has_number
                                           : same_length && loaded->integers == today->integers;
}

static void pair_by_place(const search *state)
{
    const tli_lists *lists = &state->lists;
    bool is_still = lists->counts[TODAY] >= lists->counts[LOADED];
    bool is_credible = moves_are_credible(state);
    for (size_t i = 0; i < lists->counts[LOADED]; i++) {
        is_still &= !has_moved(state, i);
        if (has_moved(state, i) && !is_credible)
            unpair(state, &lists->items[i]);
    }
    for (size_t i = 0; i < lists->counts[LOADED] && i < lists->counts[TODAY]; i++) {
        tli_listed *loaded = &lists->items[i];
        tli_listed *today = today_at(state, i);
        bool stays_empty = !loaded->is_full && !loaded->is_bare && loaded->whole == today->whole;
        if (!loaded->partner && !today->partner &&
            (stays_empty || (is_still && may_have_changed_in_place(state, loaded, today))))
            pair(loaded, today);
    }
}

/* If one of several equal items is missing, it may be any of them. */
static void doubt_twins(const search *state, const keyed_item *group, const uint32_t counts[2])
{
    bool lacks_one = false;
    for (uint32_t i = 0; i < counts[LOADED]; i++)
        lacks_one |= !group[i].item->partner;
    for (uint32_t i = 0; lacks_one && counts[TODAY] && i < counts[LOADED]; i++)
        if (group[i].item->is_full || (group[i].item->is_bare && !group[i].item->partner))
            unpair(state, group[i].item);
}

/* An item is surely gone if nothing is left that it could have become. With a label, that would be
 * one that has the label, its place or a value of its own. */
static void doubt_the_rest(const search *state)
{
    const tli_lists *lists = &state->lists;
    bool has_stranger = false;
    for (size_t i = 0; i < lists->counts[TODAY]; i++)
        has_stranger |=
            !today_at(state, i)->partner && (today_at(state, i)->is_full || !state->label_rank);
    for (size_t i = 0; state->label_rank < ID && i < lists->counts[LOADED]; i++) {
        tli_listed *item = &lists->items[i];
        const tli_listed *in_place = today_at(state, i);
        item->in_doubt |=
            state->label_rank < NAME
                ? has_stranger && (item->is_full || item->is_bare || !state->label_rank)
                : item->is_full &&
                      (item->vote || (in_place && !in_place->partner && in_place->is_full));
    }
}

bool tli_recognise(const tli_restorer *restorer, const tli_lists *lists)
{
    search state = {.restorer = restorer, .lists = *lists, .memory = &restorer->writer->memory};
    size_t total = lists->counts[LOADED] + lists->counts[TODAY];
    keyed_item *keyed =
        describe_items(&state) ? tli_allocate_zeroed(state.memory, total, sizeof *keyed) : NULL;
    if (keyed) {
        each_group(&state, keyed, false, pair_equal_items);
        if (state.label_rank)
            each_group(&state, keyed, true, pair_by_label);
        if (!lists->is_map && state.leaves.count)
            pair_by_votes(&state);
        if (!lists->is_map)
            pair_by_place(&state);
        each_group(&state, keyed, false, doubt_twins);
        if (!lists->is_map)
            doubt_the_rest(&state);
        tli_release(state.memory, keyed, total * sizeof *keyed);
    }
    TLI_ARRAY_RELEASE(state.memory, &state.leaves);
    return !tli_failed(state.memory->error);
}
