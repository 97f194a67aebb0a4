#include "commands/commands.h"
#include "commands/entities.h"
#include "commands/walk.h"
#include "support/escape.h"
#include "text/forms.h"

#include <inttypes.h>

enum {
    MAX_FIELDS = 12,
    MAX_VALUE_SIZE = 32,
    MAX_LINE_SIZE = 80
};

/* What is known of an id that the graph mentions. */
enum {
    REFERENCED = 1,
    DRAWN = 2,
    EXTERNAL = 4
};

/* DOT calls an entity e17, and another node n5 after its number. */
typedef struct vertex {
    char kind;
    uint64_t number;
    uint64_t children;
} vertex;

typedef struct graph {
    entities classes;
    tli_map marks;
    TLI_ARRAY(uint64_t) targets; /* In order of first mention. */
    TLI_ARRAY(vertex) ancestors;
    buffer text;
    printer to;
} graph;

static uint64_t mark(graph *g, uint64_t id, uint64_t flag)
{
    uint64_t *marks = map_at(&g->marks, id);
    uint64_t before = *marks;
    *marks |= flag;
    return before;
}

/* Moves `g->text` into a quoted label, where Graphviz would act on backslashes and entities. */
static void flush_label(graph *g)
{
    cut_short(&g->text, 0, MAX_LINE_SIZE);
    for (size_t i = 0; i < g->text.size; i++) {
        char c = g->text.data[i];
        if (c == '"' || c == '\\')
            buffer_add_char(output(), '\\');
        buffer_add_char(output(), c);
        if (c == '&')
            buffer_add_string(output(), "amp;");
    }
    g->text.size = 0;
}

static void print_vertex(vertex v)
{
    buffer_add_char(output(), v.kind);
    buffer_add_uint(output(), v.number);
}

static void start_edge(vertex from, vertex to)
{
    buffer_add_string(output(), "  ");
    print_vertex(from);
    buffer_add_string(output(), " -> ");
    print_vertex(to);
}

static void draw_fields(graph *g, const tl_node *node)
{
    size_t shown = 0;
    for (size_t i = 0; i < node->layout->field_count; i++) {
        tl_value value = tl_node_field(node, i);
        if (value.type == TL_TYPE_ABSENT || is_reference(value.type) || shown++ >= MAX_FIELDS)
            continue;
        print_plain(&g->text, text_of(node->layout->fields[i].name));
        buffer_add_string(&g->text, " = ");
        print_briefly(&g->to, value, MAX_VALUE_SIZE);
        flush_label(g);
        buffer_add_string(output(), "\\l");
    }
    if (shown > MAX_FIELDS)
        buffer_format(output(), "and %zu more\\l", shown - MAX_FIELDS);
}

static void draw_reference(graph *g, vertex from, const char *field, tl_reference reference)
{
    bool need = reference.type == TL_TYPE_NEED || reference.type == TL_TYPE_WEAK_NEED;
    bool weak = reference.type == TL_TYPE_WEAK_LINK || reference.type == TL_TYPE_WEAK_NEED;
    start_edge(from, (vertex){'e', reference.id, 0});
    buffer_add_string(output(), " [label=\"");
    print_plain(&g->text, text_of(field));
    flush_label(g);
    buffer_add_string(output(), need ? "\", color=darkorange3, fontcolor=darkorange3"
                                     : "\", color=steelblue, fontcolor=steelblue, style=dashed");
    buffer_add_string(output(), weak ? ", arrowhead=empty];" : "];");
    end_line();
    if (!(mark(g, reference.id, REFERENCED) & REFERENCED))
        PUSH(&g->targets, reference.id);
}

static void draw_node(graph *g, const tl_node *node, uint32_t depth)
{
    bool named_by_id = node->id != 0 && !(mark(g, node->id, DRAWN) & DRAWN);
    vertex self = named_by_id ? (vertex){'e', node->id, 0} : (vertex){'n', node->number, 0};
    buffer_add_string(output(), "  ");
    print_vertex(self);
    buffer_add_string(output(), " [label=\"");
    print_label(&g->text, node);
    flush_label(g);
    buffer_add_string(output(), "\\n");
    draw_fields(g, node);
    buffer_add_string(output(), "\"];");
    end_line();

    g->ancestors.count = depth;
    if (depth > 0) {
        start_edge(LAST(&g->ancestors), self);
        /* Graphviz places siblings as it likes, and their order is a behaviour tree's meaning. */
        buffer_format(output(), " [label=%" PRIu64 ", arrowhead=none, penwidth=2, weight=10];",
                      LAST(&g->ancestors).children++);
        end_line();
    }
    PUSH(&g->ancestors, self);

    const tl_reference *references = NULL;
    size_t count = tl_node_references(node, &references);
    for (size_t i = 0; i < count; i++)
        draw_reference(g, self, node->layout->fields[references[i].field].name, references[i]);
}

static void draw_targets(graph *g, const tl_reader *reader)
{
    const uint64_t *externals = NULL;
    for (size_t i = tl_reader_externals(reader, &externals); i > 0; i--)
        mark(g, externals[i - 1], EXTERNAL);
    for (size_t i = 0; i < g->targets.count; i++) {
        uint64_t id = g->targets.items[i];
        uint64_t marks = map_get(&g->marks, id);
        if (marks & DRAWN)
            continue;
        const char *class_name = entities_class(&g->classes, id);
        bool missing = !class_name && !(marks & EXTERNAL);
        const char *absence = tl_reader_status(reader) == TL_OK ? "missing" : "unread";
        buffer_format(output(), "  e%" PRIu64 " [label=\"", id);
        print_plain(&g->text, text_of(class_name ? class_name : missing ? absence : "external"));
        flush_label(g);
        buffer_format(output(), " %" PRIu64 "\", style=\"rounded,dashed\"%s];", id,
                      missing ? ", color=red, fontcolor=red" : "");
        end_line();
    }
}

static int run(const arguments *given)
{
    if (!given->has[OPTION_ID] && !given->has[OPTION_NODE]) {
        complain("graph needs --id N or --node N, to say which tree to draw");
        return EXIT_TROUBLE;
    }
    walk w;
    if (!walk_open(&w, given))
        return EXIT_TROUBLE;
    graph g = {.to = {.out = &g.text, .brief = true}};
    const tl_node *node = NULL;
    while (tl_reader_next(w.reader, &node)) {
        uint32_t depth = 0;
        entities_note(&g.classes, node);
        if (!walk_includes(&w, node, &depth) || !walk_shows(&w, depth))
            continue;
        if (depth == 0)
            buffer_add_string(output(),
                              "digraph tree {\n"
                              "  rankdir=LR;\n"
                              "  node [shape=box, style=\"rounded,filled\", fillcolor=gray95, "
                              "fontname=Helvetica, fontsize=11];\n"
                              "  edge [fontname=Helvetica, fontsize=10];\n");
        draw_node(&g, node, depth);
    }
    if (w.found) {
        draw_targets(&g, w.reader);
        buffer_add_string(output(), "}\n");
    }
    entities_release(&g.classes);
    tli_map_release(account(), &g.marks);
    RELEASE(&g.targets);
    RELEASE(&g.ancestors);
    buffer_release(&g.text);
    printer_release(&g.to);
    return walk_close(&w);
}

const command graph_command = {
    .name = "graph",
    .usage = "FILE --id N [OPTIONS]",
    .path_count = 1,
    .summary = "print a tree and what it references as Graphviz DOT",
    .description =
        "Prints one tree, and the entities that it references, as Graphviz DOT. Children\n"
        "are numbered in saved order. Needs are orange, links are blue and dashed, and\n"
        "weak references have hollow heads.\n",
    .options = {WALK_OPTIONS},
    .examples = "  treeline graph town.tl --id 17 | dot -Tsvg > person.svg\n",
    .run = run,
};
