#include "diff/side.h"

#include "base/hash.h"
#include "shell/console.h"
#include "shell/units.h"
#include "support/escape.h"
#include "text/print.h"

#include <inttypes.h>

enum {
    MAX_STEPS = 8
};

typedef struct field_key {
    const char *name;
    size_t index;
} field_key;

/* What is worked out once for each layout. */
typedef struct plan {
    uint32_t class_number;
    TLI_ARRAY(field_key) order;
    bool made;
} plan;

/* A node whose descendants are still being read. */
typedef struct open_node {
    position at;
    position anchor;
    uint64_t hash;
    uint64_t shape;
    uint64_t id; /* Zero unless it is an entity. */
    uint64_t children;
    uint32_t levels;
} open_node;

typedef struct loader {
    side *s;
    TLI_ARRAY(plan) plans;
    TLI_ARRAY(open_node) open;
    TLI_ARRAY(bool) refers; /* For each field of the node. */
    buffer text;
    printer to;
} loader;

static uint32_t number_of(side *s, const char *name)
{
    return (uint32_t)name_index(s->names, text_of(name));
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const field_key *)a)->name, ((const field_key *)b)->name);
}

static int by_value(const void *first, const void *second)
{
    uint64_t a = *(const uint64_t *)first;
    uint64_t b = *(const uint64_t *)second;
    return (a > b) - (a < b);
}

static void note_trait(side *s, uint64_t key, uint32_t value)
{
    uint64_t *highest = map_at(&s->traits, key);
    if (*highest == 0)
        PUSH(&s->trait_keys, key);
    if (value >= *highest)
        *highest = (uint64_t)value + 1;
}

static void note_traits(side *s, uint32_t class_number, const tl_layout *layout)
{
    note_trait(s, trait_key(class_number, TRAIT_VERSION), layout->version);
    note_trait(s, trait_key(class_number, TRAIT_READY_AFTER_CHILDREN),
               layout->ready_after_children);
    for (size_t i = 0; i < layout->base_count; i++)
        note_trait(s, trait_key(class_number, TRAIT_BASE + number_of(s, layout->bases[i].name)),
                   layout->bases[i].version);
}

static const plan *plan_for(loader *l, const tl_node *node)
{
    while (l->plans.count <= node->layout_number)
        PUSH(&l->plans, (plan){0});
    plan *p = &l->plans.items[node->layout_number];
    if (p->made)
        return p;
    p->made = true;
    p->class_number = number_of(l->s, node->class_name);
    note_traits(l->s, p->class_number, node->layout);
    for (size_t i = 0; i < node->layout->field_count; i++)
        PUSH(&p->order, (field_key){node->layout->fields[i].name, i});
    SORT(&p->order, by_name);
    return p;
}

static void close_node(loader *l)
{
    open_node node = l->open.items[--l->open.count];
    spool *entries = &l->s->entries;
    position end = entries->size;
    spool_overwrite(entries, node.at + offsetof(entry, hash), &node.hash, sizeof node.hash);
    spool_overwrite(entries, node.at + offsetof(entry, end), &end, sizeof end);
    spool_overwrite(entries, node.at + offsetof(entry, shape), &node.shape, sizeof node.shape);
    if (l->open.count > 0 && node.id == 0)
        LAST(&l->open).shape = hash_number(LAST(&l->open).shape, node.shape);
    if (l->open.count > 0)
        LAST(&l->open).hash = hash_number(LAST(&l->open).hash, node.id != 0 ? node.id : node.hash);
}

/* The entry's fields are in `l->text`. */
static void open_entry(loader *l, entry *e)
{
    e->fields_size = l->text.size;
    uint64_t hash = hash_number(hash_number(e->class_number, e->slot_number), e->id);
    open_node node = {.at = l->s->entries.size,
                      .anchor = e->anchor,
                      .hash = hash_text(hash, buffer_text(&l->text)),
                      .shape = e->shape,
                      .id = e->is_entity ? e->id : 0,
                      .levels = e->levels};
    PUSH(&l->open, node);
    spool_append(&l->s->entries, e, sizeof *e);
    spool_append_buffer(&l->s->entries, &l->text);
}

static bool claim_id(side *s, uint64_t id)
{
    uint64_t *at = map_at(&s->by_id, id);
    if (*at != 0)
        return false;
    *at = s->entries.size;
    PUSH(&s->entities, *at);
    return true;
}

/* A sum, because the order of fields must make no difference. */
static uint64_t likeness_of(const tl_node *node, const entry *e)
{
    const tl_reference *references = NULL;
    uint64_t sum = 0;
    for (size_t i = tl_node_references(node, &references); i > 0; i--)
        sum += hash_number(0, references[i - 1].id);
    return sum == 0 ? 0 : hash_number(hash_number(e->class_number, e->slot_number), sum);
}

static void note_references(loader *l, const tl_node *node)
{
    for (l->refers.count = 0; l->refers.count < node->layout->field_count;)
        PUSH(&l->refers, false);
    const tl_reference *references = NULL;
    for (size_t i = tl_node_references(node, &references); i > 0; i--)
        l->refers.items[references[i - 1].field] = true;
}

/* Prints them into `l->text`, and gives the entry its shape and wording. */
static void take_fields(loader *l, const tl_node *node, const plan *p, entry *e)
{
    note_references(l, node);
    e->shape = hash_number(1, p->class_number);
    e->wording = hash_number(2, p->class_number);
    l->text.size = 0;
    buffer_add_char(&l->text, '{');
    for (size_t i = 0; i < p->order.count; i++) {
        size_t index = p->order.items[i].index;
        size_t start = l->text.size;
        tl_value value = tl_node_field(node, index);
        if (value.type == TL_TYPE_ABSENT)
            continue;
        print_key(&l->text, p->order.items[i].name);
        print_typed(&l->to, value);
        tl_text printed = {l->text.data + start, l->text.size - start};
        if (!l->refers.items[index])
            e->shape = hash_text(e->shape, printed);
        if (value.type == TL_TYPE_TEXT)
            e->wording = hash_text(e->wording, printed);
    }
    buffer_add_char(&l->text, '}');
}

static void add_node(loader *l, const tl_node *node)
{
    while (l->open.count > (size_t)node->depth + 1)
        close_node(l);
    const plan *p = plan_for(l, node);
    open_node *parent = &LAST(&l->open);
    entry e = {.id = node->id,
               .parent = parent->at,
               .index = parent->children++,
               .class_number = p->class_number,
               .slot_number = node->slot ? number_of(l->s, node->slot) + 1 : 0,
               .is_entity = node->id != 0 && claim_id(l->s, node->id)};
    bool is_anchor = e.is_entity || node->depth == 0;
    e.anchor = is_anchor ? l->s->entries.size : parent->anchor;
    e.levels = is_anchor ? 0 : parent->levels + 1;
    e.likeness = likeness_of(node, &e);
    take_fields(l, node, p, &e);
    open_entry(l, &e);
}

static void add_top(loader *l, tl_reader *reader)
{
    const tl_header *header = tl_reader_header(reader);
    buffer_add_char(&l->text, '{');
    if (header)
        print_header_members(&l->to, header, true);
    tl_bytes picture = tl_reader_thumbnail(reader);
    if (picture.size > 0)
        buffer_format(&l->text, ",\"thumbnail\":\"%zu bytes, hash %016" PRIx64 "\"", picture.size,
                      tli_hash_bytes(picture.data, picture.size, 0));
    buffer_add_char(&l->text, '}');
    open_entry(l, &(entry){0});
}

bool side_read(side *s, const char *path)
{
    input in;
    if (!input_open(&in, path))
        return false;
    tl_reader *reader = tl_reader_open_source(&in.source, NULL);
    loader l = {.s = s, .to = {.out = &l.text}};
    add_top(&l, reader);
    for (const tl_node *node = NULL; tl_reader_next(reader, &node);)
        add_node(&l, node);
    while (l.open.count > 0)
        close_node(&l);
    const uint64_t *externals = NULL;
    for (size_t i = tl_reader_externals(reader, &externals); i > 0; i--)
        PUSH(&s->externals, externals[i - 1]);
    SORT(&s->externals, by_value);

    for (size_t i = 0; i < l.plans.count; i++)
        RELEASE(&l.plans.items[i].order);
    RELEASE(&l.plans);
    RELEASE(&l.open);
    RELEASE(&l.refers);
    buffer_release(&l.text);
    printer_release(&l.to);
    tl_error error = {0};
    tl_reader_close(reader, &error);
    return input_close(&in, &error) == EXIT_GOOD;
}

void side_release(side *s)
{
    spool_release(&s->entries);
    tli_map_release(account(), &s->by_id);
    tli_map_release(account(), &s->traits);
    RELEASE(&s->trait_keys);
    RELEASE(&s->entities);
    RELEASE(&s->externals);
}

entry side_entry(side *s, position at)
{
    entry e;
    spool_read(&s->entries, at, &e, sizeof e);
    return e;
}

void side_fields(side *s, position at, buffer *fields)
{
    spool_read_buffer(&s->entries, at + sizeof(entry), fields,
                      (size_t)side_entry(s, at).fields_size);
}

static void print_step(const side *s, const entry *e, buffer *out)
{
    print_plain(out, s->names->texts.items[e->class_number]);
    if (e->id != 0) {
        buffer_add_char(out, ' ');
        buffer_add_uint(out, e->id);
    }
    if (!e->is_entity) {
        buffer_add_char(out, '[');
        buffer_add_uint(out, e->index);
        buffer_add_char(out, ']');
    }
}

void side_print_path(side *s, position at, buffer *out)
{
    if (at == TOP) {
        buffer_add_string(out, "header");
        return;
    }
    entry steps[MAX_STEPS];
    size_t count = 0;
    entry e = side_entry(s, at);
    for (; e.levels > 0 && count < MAX_STEPS; e = side_entry(s, e.parent))
        steps[count++] = e;
    entry anchor = side_entry(s, e.anchor);
    print_step(s, &anchor, out);
    if (e.levels > 0)
        buffer_format(out, " > (%s)", counted(e.levels, "level", "levels").text);
    while (count > 0) {
        buffer_add_string(out, " > ");
        print_step(s, &steps[--count], out);
    }
}
