#include "diff/compare.h"

#include "diff/align.h"
#include "diff/values.h"
#include "shell/console.h"
#include "support/escape.h"

#include <inttypes.h>
#include <stdio.h>

/* One side, with what it takes to look into it. */
typedef struct view {
    side *s;
    json_parser *parser;
    buffer fields;
    buffer place;
    siblings children;
} view;

typedef struct pair {
    position older;
    position newer;
} pair;

typedef struct comparison {
    changes *c;
    view older;
    view newer;
    TLI_ARRAY(pair) work; /* Nodes that stand for each other and differ. The last is next. */
    tli_map moved;        /* The ids that have been reported so. */
    tl_error error;
} comparison;

static void set_path(changes *c, view *v, position at)
{
    c->path.size = 0;
    side_print_path(v->s, at, &c->path);
    c->id = side_entry(v->s, side_entry(v->s, at).anchor).id;
}

/* The text is the tool's own, so only a lack of memory can fail. */
static const json *parse_fields(view *v)
{
    MUST(json_parser_feed(v->parser, buffer_text(&v->fields), 1));
    return json_parser_value(v->parser);
}

static tl_text place_of(view *v, position at)
{
    entry e = side_entry(v->s, at);
    v->place.size = 0;
    buffer_format(&v->place, "%s %" PRIu64, e.parent == TOP ? "root" : "child", e.index);
    if (e.parent != TOP) {
        buffer_add_string(&v->place, " of ");
        side_print_path(v->s, e.parent, &v->place);
    }
    return buffer_text(&v->place);
}

static void note_move(comparison *k, pair p)
{
    set_path(k->c, &k->newer, p.newer);
    report_move(k->c, place_of(&k->older, p.older), place_of(&k->newer, p.newer));
}

/* An entity is not where it was. If the other save has it at all, it moved. */
static void note_displaced(comparison *k, uint64_t id)
{
    pair p = {map_get(&k->older.s->by_id, id), map_get(&k->newer.s->by_id, id)};
    if (p.older == TOP || p.newer == TOP)
        return;
    uint64_t *reported = map_at(&k->moved, id);
    if ((*reported)++ == 0)
        note_move(k, p);
}

/* Steps through a unit: past an entity's descendants, and into any other node's. */
static position step(position at, const entry *e)
{
    return e->is_entity ? e->end : first_child(at, e);
}

static void note_lone_unit(comparison *k, view *v, position at)
{
    entry root = side_entry(v->s, at);
    entry e;
    uint64_t descendants = 0;
    for (position next = first_child(at, &root); next < root.end; next = step(next, &e)) {
        e = side_entry(v->s, next);
        descendants += !e.is_entity;
    }
    set_path(k->c, v, at);
    side_fields(v->s, at, &v->fields);
    report_node(k->c, v == &k->newer, parse_fields(v), descendants);
    for (position next = first_child(at, &root); next < root.end; next = step(next, &e)) {
        e = side_entry(v->s, next);
        if (e.is_entity)
            note_displaced(k, e.id);
    }
}

/* Roots with ids are left out, because their order means nothing. */
static bool next_child(view *v, position *at, position end, sibling *child)
{
    while (*at < end) {
        entry e = side_entry(v->s, *at);
        *child = (sibling){.at = *at,
                           .hash = e.is_entity ? hash_number(0, e.id) : e.hash,
                           .likeness = e.likeness,
                           .class_number = e.class_number,
                           .is_entity = e.is_entity,
                           .partner = NO_PARTNER};
        *at = e.end;
        if (!e.is_entity || e.parent != TOP)
            return true;
    }
    return false;
}

/* Lists both nodes' children, from the first that differs. */
static void gather_children(comparison *k, pair p)
{
    entry older = side_entry(k->older.s, p.older);
    entry newer = side_entry(k->newer.s, p.newer);
    pair at = {first_child(p.older, &older), first_child(p.newer, &newer)};
    k->older.children.count = 0;
    k->newer.children.count = 0;
    for (bool differs = false;;) {
        sibling a;
        sibling b;
        bool has_a = next_child(&k->older, &at.older, older.end, &a);
        bool has_b = next_child(&k->newer, &at.newer, newer.end, &b);
        if (!has_a && !has_b)
            return;
        differs = differs || !has_a || !has_b || a.hash != b.hash;
        if (differs && has_a)
            PUSH(&k->older.children, a);
        if (differs && has_b)
            PUSH(&k->newer.children, b);
    }
}

static void note_unpaired(comparison *k, view *v)
{
    for (size_t i = 0; i < v->children.count; i++) {
        const sibling *child = &v->children.items[i];
        if (child->partner != NO_PARTNER)
            continue;
        if (child->is_entity)
            note_displaced(k, side_entry(v->s, child->at).id);
        else
            note_lone_unit(k, v, child->at);
    }
}

static void compare_children(comparison *k, pair p)
{
    siblings *older = &k->older.children;
    siblings *newer = &k->newer.children;
    gather_children(k, p);
    if (older->count > 0 && newer->count > 0)
        align(older, newer);
    note_unpaired(k, &k->older);
    note_unpaired(k, &k->newer);
    for (size_t j = 0; j < newer->count; j++) {
        if (newer->items[j].moved)
            note_move(k, (pair){older->items[newer->items[j].partner].at, newer->items[j].at});
    }
    for (size_t j = newer->count; j-- > 0;) {
        const sibling *child = &newer->items[j];
        if (child->partner != NO_PARTNER && child->hash != older->items[child->partner].hash)
            PUSH(&k->work, (pair){older->items[child->partner].at, child->at});
    }
}

static json name_token(const tli_strings *names, size_t number_plus_one)
{
    tl_text text = number_plus_one > 0 ? names->texts.items[number_plus_one - 1] : text_of("null");
    return (json){.text = text.data,
                  .size = (uint32_t)text.size,
                  .span = 1,
                  .kind = number_plus_one > 0 ? JSON_STRING : JSON_NULL};
}

static void compare_name(comparison *k, position at, const char *what, size_t older, size_t newer)
{
    if (older == newer)
        return;
    json was = name_token(k->older.s->names, older);
    json is = name_token(k->newer.s->names, newer);
    set_path(k->c, &k->newer, at);
    buffer_format(&k->c->path, " (%s)", what);
    report_value(k->c, &was, &is);
}

static void compare_node(comparison *k, pair p)
{
    entry older = side_entry(k->older.s, p.older);
    entry newer = side_entry(k->newer.s, p.newer);
    if (older.id != newer.id) {
        note_lone_unit(k, &k->older, p.older);
        note_lone_unit(k, &k->newer, p.newer);
        return;
    }
    compare_name(k, p.newer, "class", (size_t)older.class_number + 1,
                 (size_t)newer.class_number + 1);
    compare_name(k, p.newer, "slot", older.slot_number, newer.slot_number);
    side_fields(k->older.s, p.older, &k->older.fields);
    side_fields(k->newer.s, p.newer, &k->newer.fields);
    if (!texts_equal(buffer_text(&k->older.fields), buffer_text(&k->newer.fields))) {
        set_path(k->c, &k->newer, p.newer);
        compare_fields(k->c, parse_fields(&k->older), parse_fields(&k->newer));
    }
    compare_children(k, p);
}

static void compare_units(comparison *k, pair p)
{
    PUSH(&k->work, p);
    while (k->work.count > 0)
        compare_node(k, k->work.items[--k->work.count]);
}

static void compare_entities(comparison *k)
{
    side *older = k->older.s;
    side *newer = k->newer.s;
    for (size_t i = 0; i < older->entities.count; i++) {
        position at = older->entities.items[i];
        entry e = side_entry(older, at);
        position counterpart = map_get(&newer->by_id, e.id);
        if (counterpart == TOP)
            note_lone_unit(k, &k->older, at);
        else if (side_entry(newer, counterpart).hash != e.hash)
            compare_units(k, (pair){at, counterpart});
    }
    for (size_t i = 0; i < newer->entities.count; i++) {
        position at = newer->entities.items[i];
        if (map_get(&older->by_id, side_entry(newer, at).id) == TOP)
            note_lone_unit(k, &k->newer, at);
    }
}

static json trait_token(char *text, size_t capacity, uint32_t trait, uint64_t value)
{
    bool is_flag = trait == TRAIT_READY_AFTER_CHILDREN;
    int size = is_flag ? snprintf(text, capacity, "%s", value ? "true" : "false")
                       : snprintf(text, capacity, "%" PRIu64, value);
    return (json){
        .text = text, .size = (uint32_t)size, .span = 1, .kind = is_flag ? JSON_BOOL : JSON_NUMBER};
}

static void print_trait(buffer *path, const tli_strings *names, uint32_t class_number,
                        uint32_t trait)
{
    print_plain(path, names->texts.items[class_number]);
    if (trait >= TRAIT_BASE) {
        buffer_add_string(path, " (base ");
        print_plain(path, names->texts.items[trait - TRAIT_BASE]);
        buffer_add_char(path, ')');
    } else {
        buffer_add_string(path, trait == TRAIT_VERSION ? " (version)" : " (ready_after_children)");
    }
}

static void compare_trait(changes *c, const side *older, const side *newer, uint64_t key)
{
    uint32_t class_number = (uint32_t)(key >> 32);
    uint32_t trait = (uint32_t)key;
    uint64_t version = trait_key(class_number, TRAIT_VERSION);
    bool in_both = map_get(&older->traits, version) && map_get(&newer->traits, version);
    uint64_t a = map_get(&older->traits, key);
    uint64_t b = map_get(&newer->traits, key);
    if (!in_both || a == b)
        return;
    char texts[2][24];
    json was = trait_token(texts[0], sizeof texts[0], trait, a - 1);
    json is = trait_token(texts[1], sizeof texts[1], trait, b - 1);
    c->path.size = 0;
    print_trait(&c->path, older->names, class_number, trait);
    report_value(c, a ? &was : NULL, b ? &is : NULL);
}

/* Traits decide how a save loads, so they are reported, but once for the whole class. */
static void compare_traits(changes *c, const side *older, const side *newer)
{
    for (size_t i = 0; i < older->trait_keys.count; i++)
        compare_trait(c, older, newer, older->trait_keys.items[i]);
    for (size_t i = 0; i < newer->trait_keys.count; i++) {
        if (map_get(&older->traits, newer->trait_keys.items[i]) == 0)
            compare_trait(c, older, newer, newer->trait_keys.items[i]);
    }
}

static void compare_externals(changes *c, const side *older, const side *newer)
{
    for (size_t i = 0, j = 0; i < older->externals.count || j < newer->externals.count;) {
        bool in_old =
            i < older->externals.count &&
            (j == newer->externals.count || older->externals.items[i] <= newer->externals.items[j]);
        uint64_t id = in_old ? older->externals.items[i++] : newer->externals.items[j];
        bool in_new = j < newer->externals.count && newer->externals.items[j] == id;
        j += in_new;
        if (in_old != in_new) {
            c->path.size = 0;
            buffer_format(&c->path, "external %" PRIu64, id);
            report_node(c, in_new, NULL, 0);
        }
    }
}

static view open_view(side *s, tl_error *error)
{
    return (view){.s = s, .parser = json_parser_create(NULL, NULL, error)};
}

static void close_view(view *v)
{
    json_parser_destroy(v->parser);
    buffer_release(&v->fields);
    buffer_release(&v->place);
    RELEASE(&v->children);
}

void compare_saves(changes *c, side *older, side *newer)
{
    comparison k = {.c = c};
    k.older = open_view(older, &k.error);
    k.newer = open_view(newer, &k.error);
    compare_traits(c, older, newer);
    compare_externals(c, older, newer);
    compare_units(&k, (pair){TOP, TOP});
    compare_entities(&k);
    close_view(&k.older);
    close_view(&k.newer);
    RELEASE(&k.work);
    tli_map_release(account(), &k.moved);
}
