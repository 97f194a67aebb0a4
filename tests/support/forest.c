#include "support/forest.h"

#include <inttypes.h>

const role_traits roles[ROLE_COUNT] = {
    [ROLE_NEED] = {"need", TL_TYPE_NEED, .waits = true},
    [ROLE_WEAK_NEED] = {"weak_need", TL_TYPE_WEAK_NEED, .waits = true, .weak = true},
    [ROLE_GATE_NEED] = {"gate_need", TL_TYPE_NEED, .waits = true, .wants_gate = true},
    [ROLE_LINK] = {"link", TL_TYPE_LINK, .waits = false},
    [ROLE_WEAK_LINK] = {"weak_link", TL_TYPE_WEAK_LINK, .weak = true},
    [ROLE_GATE_LINK] = {"gate_link", TL_TYPE_LINK, .wants_gate = true},
    [ROLE_AWAIT] = {NULL, TL_TYPE_ABSENT, .waits = true},
    [ROLE_SECOND_AWAIT] = {NULL, TL_TYPE_ABSENT, .waits = true},
    [ROLE_LISTED_NEED] = {"needs", TL_TYPE_NEED, .waits = true},
    [ROLE_SECOND_LISTED_NEED] = {"needs", TL_TYPE_NEED, .waits = true},
    [ROLE_CALLED_LINK] = {"called_link", TL_TYPE_LINK, .waits = false},
};

const char *const class_names[CLASS_COUNT] = {"Node", "Gate", "Wide"};

forest forest_create(const uint32_t *depths, uint32_t count)
{
    forest trees = {.count = count, .id_step = 1};
    trees.nodes = must_allocate(count, sizeof *trees.nodes);
    for (uint32_t n = 0; n < count; n++) {
        forest_node *node = &trees.nodes[n];
        *node = (forest_node){.depth = depths[n], .parent = n - 1, .end = count, .key = n};
        while (node->parent != NONE && depths[node->parent] >= node->depth) {
            forest_node *closed = &trees.nodes[node->parent];
            closed->end = n;
            node->index = closed->index + 1;
            node->parent = closed->parent;
        }
        for (role r = 0; r < ROLE_COUNT; r++)
            node->to[r] = NONE;
    }
    return trees;
}

void forest_destroy(forest *trees)
{
    free(trees->nodes);
    *trees = (forest){0};
}

uint64_t forest_id(const forest *trees, uint32_t key)
{
    return key == NONE ? 0 : (key + (uint64_t)1) * trees->id_step;
}

uint32_t forest_missing_key(const forest *trees)
{
    return trees->count + FOREST_EXTERNALS;
}

uint32_t forest_key_count(const forest *trees)
{
    return forest_missing_key(trees) + 1;
}

bool forest_is_ancestor(const forest *trees, uint32_t ancestor, uint32_t node)
{
    return ancestor < node && node < trees->nodes[ancestor].end;
}

const char *forest_slot(const forest *trees, uint32_t node)
{
    if (!trees->nodes[node].in_slot)
        return NULL;
    return node % 2 ? "body" : "condition";
}

/* Differs from node to node and along each one, so that misplaced bytes show. */
static uint8_t padding_byte(uint32_t node, size_t offset)
{
    return (uint8_t)(node * 31 + offset + offset / 251);
}

bool forest_padding_matches(const forest *trees, uint32_t node, tl_bytes bytes)
{
    const uint8_t *data = bytes.data;
    size_t matching = 0;
    while (matching < bytes.size && data[matching] == padding_byte(node, matching))
        matching++;
    return matching == bytes.size && matching == trees->nodes[node].padding;
}

/* ---- Writing ---- */

static uint32_t add_layout(tl_writer *writer, node_class kind)
{
    tl_layout_field fields[ROLE_COUNT] = {{"serial", TL_TYPE_UINT}};
    size_t count = 1;
    for (role r = 0; r < ROLE_AWAIT; r++)
        fields[count++] = (tl_layout_field){roles[r].field, roles[r].type};
    if (kind == CLASS_WIDE) {
        fields[count++] = (tl_layout_field){"needs", TL_TYPE_ANY};
        fields[count++] = (tl_layout_field){"called_link", TL_TYPE_LINK};
        fields[count++] = (tl_layout_field){"padding", TL_TYPE_BYTES};
    }
    return tl_writer_add_layout(writer, &(tl_layout){.class_name = class_names[kind],
                                                     .ready_after_children = kind == CLASS_GATE,
                                                     .fields = fields,
                                                     .field_count = count});
}

static void put_role(tl_out *out, const forest *trees, uint32_t n, role r)
{
    tl_put_reference(out, roles[r].type, forest_id(trees, trees->nodes[n].to[r]));
}

static void put_wide_fields(tl_out *out, const forest *trees, uint32_t n)
{
    tl_put_begin_list(out);
    put_role(out, trees, n, ROLE_LISTED_NEED);
    put_role(out, trees, n, ROLE_SECOND_LISTED_NEED);
    tl_put_end(out);
    put_role(out, trees, n, ROLE_CALLED_LINK);

    size_t size = trees->nodes[n].padding;
    uint8_t *padding = must_allocate(size, 1);
    for (size_t i = 0; i < size; i++)
        padding[i] = padding_byte(n, i);
    tl_put_bytes(out, padding, size);
    free(padding);
}

static void write_node(tl_writer *writer, uint32_t layout, const forest *trees, uint32_t n)
{
    const forest_node *node = &trees->nodes[n];
    tl_out *out = tl_writer_begin_node(writer, layout, node->depth, forest_id(trees, node->key),
                                       forest_slot(trees, n));
    tl_put_uint(out, n);
    for (role r = 0; r < ROLE_AWAIT; r++) {
        /* A null reference and an absent one must load alike. */
        if (node->to[r] == NONE && n % 5 == r)
            tl_put_absent(out);
        else
            put_role(out, trees, n, r);
    }
    if (node->kind == CLASS_WIDE)
        put_wide_fields(out, trees, n);
    tl_writer_end_node(writer);
}

static void mark_externals(tl_writer *writer, const forest *trees, uint32_t before)
{
    for (uint32_t i = 0; i < FOREST_EXTERNALS; i++) {
        const forest_external *external = &trees->externals[i];
        if (external->answer != EXTERNAL_UNUSED && external->marked_before == before)
            tl_writer_add_external(writer, forest_id(trees, trees->count + i));
    }
}

bool forest_write(const forest *trees, const tl_write_options *options, tl_buffer *file,
                  tl_error *error)
{
    tl_writer *writer = tl_writer_open_sink(&(tl_sink){.buffer = file}, options);
    uint32_t layouts[CLASS_COUNT];
    for (node_class kind = 0; kind < CLASS_COUNT; kind++)
        layouts[kind] = add_layout(writer, kind);
    for (uint32_t n = 0; n < trees->count; n++) {
        mark_externals(writer, trees, n);
        write_node(writer, layouts[trees->nodes[n].kind], trees, n);
    }
    mark_externals(writer, trees, trees->count);
    return tl_writer_commit(writer, error);
}

/* ---- Printing ---- */

static void print_node(const forest *trees, uint32_t n)
{
    const forest_node *node = &trees->nodes[n];
    fprintf(stderr, "node %3" PRIu32 ": %*s%s", n + 1, (int)node->depth * 2, "",
            class_names[node->kind]);
    if (node->key != NONE)
        fprintf(stderr, " #%" PRIu32, node->key + 1);
    for (role r = 0; r < ROLE_COUNT; r++)
        if (node->to[r] != NONE)
            fprintf(stderr, " %s=#%" PRIu32, roles[r].field ? roles[r].field : "await",
                    node->to[r] + 1);
    if (node->padding)
        fprintf(stderr, " padding=%" PRIu32, node->padding);
    fputc('\n', stderr);
}

void forest_print(const forest *trees)
{
    static const char *const answers[] = {"unused", "provided early", "provided late",
                                          "provided on demand", "declined"};
    enum {
        MOST_SHOWN = 100
    };
    fprintf(stderr, "A forest of %" PRIu32 " nodes, in which #N is the id N * %" PRIu64 ":\n",
            trees->count, trees->id_step);
    for (uint32_t n = 0; n < trees->count && n < MOST_SHOWN; n++)
        print_node(trees, n);
    for (uint32_t i = 0; i < FOREST_EXTERNALS; i++)
        if (trees->externals[i].answer != EXTERNAL_UNUSED)
            fprintf(stderr, "external #%" PRIu32 ", marked before node %" PRIu32 ", %s\n",
                    trees->count + i + 1, trees->externals[i].marked_before + 1,
                    answers[trees->externals[i].answer]);
}
