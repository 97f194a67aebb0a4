/* The first pass learns the ids, and what waits for what; the second names the places.
 *
 * Being created is a vertex for each node. Being ready is the same vertex, or one more for an
 * entity that waits for its children. */
#include "commands/audit.h"

#include "support/circles.h"

#include <stdio.h>

typedef struct entity {
    uint64_t first_node; /* Its own number. */
    uint64_t last_node;  /* Of its descendants. */
    size_t created;
    size_t ready;
} entity;

typedef struct need {
    uint64_t node;
    uint64_t target;
    size_t created;
} need;

typedef struct ancestor {
    size_t created;
    size_t ready;
    size_t entity; /* Counted from 1. */
} ancestor;

#define EXTERNAL UINT64_MAX

typedef struct survey {
    tli_map by_id; /* An entity, counted from 1, or EXTERNAL. */
    TLI_ARRAY(entity) entities;
    TLI_ARRAY(need) needs; /* In the file's order. */
    TLI_ARRAY(ancestor) open;
    circles waits;
    bool is_whole; /* If not, an id that was not seen may lie beyond the damage. */
} survey;

static bool is_need(tl_type type)
{
    return type == TL_TYPE_NEED || type == TL_TYPE_WEAK_NEED;
}

static const entity *entity_of(const survey *s, uint64_t id)
{
    uint64_t place = map_get(&s->by_id, id);
    return place == 0 || place == EXTERNAL ? NULL : &s->entities.items[place - 1];
}

static void close_to(survey *s, size_t depth, uint64_t last_node)
{
    for (; s->open.count > depth; s->open.count--) {
        if (LAST(&s->open).entity > 0)
            s->entities.items[LAST(&s->open).entity - 1].last_node = last_node;
    }
}

static void note_node(survey *s, const tl_node *node)
{
    close_to(s, node->depth, node->number - 1);
    size_t created = circles_add_vertex(&s->waits);
    ancestor self = {created, created, 0};
    if (node->depth > 0) {
        ancestor parent = LAST(&s->open);
        circles_add_edge(&s->waits, created, parent.created);
        if (parent.ready != parent.created)
            circles_add_edge(&s->waits, parent.ready, created);
    }
    uint64_t *place = node->id != 0 ? map_at(&s->by_id, node->id) : NULL;
    if (place && *place == 0) {
        if (node->layout->ready_after_children) {
            self.ready = circles_add_vertex(&s->waits);
            circles_add_edge(&s->waits, self.ready, created);
        }
        PUSH(&s->entities, (entity){node->number, UINT64_MAX, created, self.ready});
        *place = self.entity = s->entities.count;
    }
    PUSH(&s->open, self);
    const tl_reference *references = NULL;
    size_t count = tl_node_references(node, &references);
    for (size_t i = 0; i < count; i++) {
        if (is_need(references[i].type))
            PUSH(&s->needs, (need){node->number, references[i].id, created});
    }
}

/* An entity's descendants need not wait for its children. */
static size_t awaited_by(const need *n, const entity *target)
{
    return n->node > target->first_node && n->node <= target->last_node ? target->created
                                                                        : target->ready;
}

static bool take_survey(survey *s, input *in, tl_error *error)
{
    tl_reader *reader = tl_reader_open_source(&in->source, NULL);
    for (const tl_node *node = NULL; tl_reader_next(reader, &node);)
        note_node(s, node);
    for (size_t i = 0; i < s->needs.count; i++) {
        const need *n = &s->needs.items[i];
        const entity *target = entity_of(s, n->target);
        if (target)
            circles_add_edge(&s->waits, n->created, awaited_by(n, target));
    }
    circles_find(&s->waits);
    const uint64_t *externals = NULL;
    for (size_t i = tl_reader_externals(reader, &externals); i > 0; i--)
        *map_at(&s->by_id, externals[i - 1]) = EXTERNAL;
    return tl_reader_close(reader, error);
}

static void check_id(const survey *s, mentions *list, const tl_node *node)
{
    const entity *first = entity_of(s, node->id);
    char remark[64] = "its id is marked external too";
    if (first && first->first_node == node->number)
        return;
    if (first)
        snprintf(remark, sizeof remark, "its id is that of node %" PRIu64 " too",
                 first->first_node);
    mention(list, node, NULL, TL_ERR_DUPLICATE, remark);
}

/* `next_need` moves through the survey's. */
static void check_references(const survey *s, mentions *list, const tl_node *node,
                             size_t *next_need)
{
    const tl_reference *references = NULL;
    size_t count = tl_node_references(node, &references);
    for (const tl_reference *r = references; count-- > 0; r++) {
        const entity *target = entity_of(s, r->id);
        const need *n = is_need(r->type) && *next_need < s->needs.count
                            ? &s->needs.items[(*next_need)++]
                            : NULL;
        if ((r->type == TL_TYPE_LINK || r->type == TL_TYPE_NEED) && s->is_whole &&
            !map_get(&s->by_id, r->id))
            mention(list, node, r, TL_ERR_MISSING, "is missing");
        else if (n && target && circles_join(&s->waits, n->created, awaited_by(n, target)))
            mention(list, node, r, TL_ERR_CIRCLE, "is part of a circle");
    }
}

static bool list_faults(const survey *s, mentions *list, input *in, tl_error *error)
{
    tl_reader *reader = tl_reader_open_source(&in->source, NULL);
    size_t next_need = 0;
    for (const tl_node *node = NULL; tl_reader_next(reader, &node);) {
        trail_follow(&list->way, node);
        if (node->id != 0)
            check_id(s, list, node);
        check_references(s, list, node, &next_need);
    }
    return tl_reader_close(reader, error);
}

bool audit(mentions *list, input *in, tl_error *error)
{
    survey s = {0};
    input_rewind(in);
    s.is_whole = take_survey(&s, in, error);
    input_rewind(in);
    bool is_whole = list_faults(&s, list, in, error) && s.is_whole;
    tli_map_release(account(), &s.by_id);
    RELEASE(&s.entities);
    RELEASE(&s.needs);
    RELEASE(&s.open);
    circles_release(&s.waits);
    return is_whole;
}
