#include "commands/census.h"

#include "commands/entities.h"
#include "shell/console.h"

#define NO_PLAN SIZE_MAX

typedef struct counter {
    census *result;
    tli_strings class_names;
    tli_strings field_names; /* A class's number and a field's name. */
    buffer key;
    TLI_ARRAY(size_t) plans;          /* For each layout: its class's tally, then its fields'. */
    TLI_ARRAY(size_t) plan_by_layout; /* Where that starts, or NO_PLAN. */
    entities entities;
    tli_map holder_by_id; /* Counted from 1. */
    uint64_t nodes_sampled;
    uint64_t held_sampled;
    uint64_t peak_sampled;
} counter;

static void make_plan(counter *c, const tl_layout *layout)
{
    census *result = c->result;
    size_t class_number = name_index(&c->class_names, text_of(layout->class_name));
    PUSH(&c->plans, class_number);
    if (class_number == result->classes.count)
        PUSH(&result->classes, (tally){.class_name = layout->class_name});
    for (size_t i = 0; i < layout->field_count; i++) {
        c->key.size = 0;
        buffer_format(&c->key, "%zu %s", class_number, layout->fields[i].name);
        size_t number = name_index(&c->field_names, buffer_text(&c->key));
        PUSH(&c->plans, number);
        if (number == result->fields.count)
            PUSH(&result->fields, (tally){layout->class_name, layout->fields[i].name, 0, 0});
    }
}

static const size_t *plan_for(counter *c, const tl_node *node)
{
    while (c->plan_by_layout.count <= node->layout_number)
        PUSH(&c->plan_by_layout, NO_PLAN);
    size_t *start = &c->plan_by_layout.items[node->layout_number];
    if (*start == NO_PLAN) {
        *start = c->plans.count;
        make_plan(c, node->layout);
    }
    return &c->plans.items[*start];
}

static void add_to(tally *t, size_t bytes)
{
    t->count++;
    t->bytes += bytes;
}

static void count_node(counter *c, const tl_node *node)
{
    census *result = c->result;
    const size_t *plan = plan_for(c, node);
    add_to(&result->classes.items[plan[0]], node->size);
    for (size_t i = 0; i < node->layout->field_count; i++) {
        tl_value value = tl_node_field(node, i);
        if (value.type != TL_TYPE_ABSENT)
            add_to(&result->fields.items[plan[i + 1]], tl_value_cbor(value).size);
    }
    size_t band = 0;
    for (uint32_t depth = node->depth; depth > 0; depth /= 2)
        band++;
    result->depths[band]++;
    result->roots += node->depth == 0;
    result->bytes += node->size;
    if (node->depth > result->max_depth)
        result->max_depth = node->depth;
    entities_note(&c->entities, node);
}

static void halve_samples(census *result)
{
    for (size_t i = 0; i < MAX_SAMPLES; i++)
        result->held[i] =
            i < MAX_SAMPLES / 2 ? TLI_MAX(result->held[2 * i], result->held[2 * i + 1]) : 0;
    result->nodes_per_sample *= 2;
}

/* Nodes that are held come out of the queue only later, so one call may have read a great many.
 * The held bytes only rose meanwhile, and a straight line stands for that. */
static void sample_held(counter *c, uint64_t position, const tl_stats *now)
{
    census *result = c->result;
    if (position == 0)
        return;
    while (position > result->nodes_per_sample * MAX_SAMPLES)
        halve_samples(result);
    uint64_t held = now->peak_held > c->peak_sampled ? now->peak_held : now->held;
    size_t last = (size_t)((position - 1) / result->nodes_per_sample);
    for (size_t i = (size_t)(c->nodes_sampled / result->nodes_per_sample); i < last; i++) {
        double part = (double)((i + 1) * result->nodes_per_sample - c->nodes_sampled) /
                      (double)(position - c->nodes_sampled);
        double between = (double)c->held_sampled * (1 - part) + (double)held * part;
        result->held[i] = TLI_MAX(result->held[i], (uint64_t)between);
    }
    result->held[last] = TLI_MAX(result->held[last], held);
    result->sample_count = last + 1;
    c->nodes_sampled = position;
    c->held_sampled = now->held;
    c->peak_sampled = now->peak_held;
}

static void on_release(void *user, uint64_t id, uint64_t size)
{
    counter *c = user;
    uint64_t *place = map_at(&c->holder_by_id, id);
    if (*place == 0) {
        PUSH(&c->result->holders, (holder){.id = id});
        *place = c->result->holders.count;
    }
    c->result->holders.items[*place - 1].bytes += size;
}

/* As a game would before it loads, but the file names them only as it goes. */
static bool provide_externals(tl_pending *pending)
{
    if (tl_pending_status(pending) != TL_WAITING)
        return false;
    size_t count = tl_pending_awaited(pending, NULL, 0);
    uint64_t *ids = calloc(count + 1, sizeof *ids);
    MUST(ids != NULL);
    tl_pending_awaited(pending, ids, count);
    for (size_t i = 0; i < count; i++)
        tl_pending_provide(pending, ids[i], 0);
    free(ids);
    return count > 0;
}

static int by_tally_bytes(const void *first, const void *second)
{
    const tally *a = first;
    const tally *b = second;
    if (a->bytes != b->bytes)
        return a->bytes > b->bytes ? -1 : 1;
    int order = strcmp(a->class_name, b->class_name);
    return order != 0 || !a->field ? order : strcmp(a->field, b->field);
}

static int by_holder_bytes(const void *first, const void *second)
{
    const holder *a = first;
    const holder *b = second;
    if (a->bytes != b->bytes)
        return a->bytes > b->bytes ? -1 : 1;
    return TLI_COMPARE(a->id, b->id);
}

static void rank(counter *c)
{
    census *result = c->result;
    for (size_t i = 0; i < result->holders.count; i++) {
        holder *h = &result->holders.items[i];
        h->class_name = entities_class(&c->entities, h->id);
    }
    SORT(&result->holders, by_holder_bytes);
    SORT(&result->classes, by_tally_bytes);
    SORT(&result->fields, by_tally_bytes);
}

static void finish(counter *c)
{
    rank(c);
    tli_strings_release(account(), &c->class_names);
    tli_strings_release(account(), &c->field_names);
    buffer_release(&c->key);
    RELEASE(&c->plans);
    RELEASE(&c->plan_by_layout);
    entities_release(&c->entities);
    tli_map_release(account(), &c->holder_by_id);
}

void census_take(census *result, tl_reader *reader, uint64_t hold_budget)
{
    *result = (census){.has_holds = true, .nodes_per_sample = 1};
    counter c = {.result = result};
    tl_pending_options options = {.struct_size = sizeof options,
                                  .hold_budget = hold_budget,
                                  .on_release = on_release,
                                  .user = &c};
    tl_pending *pending = tl_pending_open(reader, &options);
    MUST(pending != NULL);
    for (bool more = true; more;) {
        const tl_node *node = NULL;
        more = tl_pending_next(pending, &node);
        if (more)
            count_node(&c, node);
        const tl_stats *now = tl_pending_stats(pending);
        sample_held(&c, more ? TLI_MAX(node->number, c.nodes_sampled) : now->nodes, now);
        more = more || provide_externals(pending);
    }
    result->load = *tl_pending_stats(pending);
    tl_pending_close(pending, NULL);
    finish(&c);
}

void census_take_without_holds(census *result, tl_reader *reader)
{
    *result = (census){0};
    counter c = {.result = result};
    for (const tl_node *node = NULL; tl_reader_next(reader, &node);) {
        count_node(&c, node);
        result->load.nodes++;
        result->load.entities += node->id != 0;
    }
    finish(&c);
}

void census_release(census *result)
{
    RELEASE(&result->classes);
    RELEASE(&result->fields);
    RELEASE(&result->holders);
}
