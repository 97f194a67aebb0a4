#include "commands/reorder.h"

#include "commands/recording.h"
#include "shell/console.h"
#include "shell/spool.h"

/* Where a tree starts in the two spools. It ends where the next one starts. */
typedef struct tree {
    uint64_t nodes;
    uint64_t needs;
    bool visited;
} tree;

typedef struct visit {
    size_t tree;
    uint64_t next_need;
} visit;

typedef struct forest {
    tl_writer *writer;
    spool nodes; /* Recordings, each after its size. */
    spool needs; /* Ids. */
    TLI_ARRAY(tree) trees;
    tli_map tree_by_id; /* Counted from 1. */
    TLI_ARRAY(uint32_t) handle_by_layout;
    TLI_ARRAY(visit) path;
    buffer recording;
    uint64_t written;
} forest;

static void start_tree(forest *f)
{
    PUSH(&f->trees, (tree){f->nodes.size, f->needs.size, false});
}

static void store_node(forest *f, const tl_node *node)
{
    if (node->depth == 0)
        start_tree(f);
    if (node->id != 0) {
        uint64_t *position = map_at(&f->tree_by_id, node->id);
        *position = f->trees.count;
    }
    const tl_reference *references = NULL;
    size_t count = tl_node_references(node, &references);
    for (size_t i = 0; i < count; i++) {
        if (references[i].type == TL_TYPE_NEED || references[i].type == TL_TYPE_WEAK_NEED)
            spool_append(&f->needs, &references[i].id, sizeof references[i].id);
    }
    while (f->handle_by_layout.count <= node->layout_number)
        PUSH(&f->handle_by_layout, 0);
    uint32_t *handle = &f->handle_by_layout.items[node->layout_number];
    if (*handle == 0)
        *handle = tl_writer_add_layout(f->writer, node->layout);
    f->recording.size = 0;
    record_node(&f->recording, node, *handle);
    spool_append(&f->nodes, &f->recording.size, sizeof f->recording.size);
    spool_append_buffer(&f->nodes, &f->recording);
}

static void write_tree(forest *f, const tree *t)
{
    for (uint64_t at = t->nodes; at < t[1].nodes;) {
        size_t size = 0;
        spool_read(&f->nodes, at, &size, sizeof size);
        spool_read_buffer(&f->nodes, at + sizeof size, &f->recording, size);
        replay_node(f->writer, f->recording.data);
        at += sizeof size + size;
    }
    f->written += t[1].nodes - t->nodes;
    progress_show("reordered trees", f->written, f->nodes.size);
}

static void enter(forest *f, size_t index)
{
    tree *t = &f->trees.items[index];
    if (!t->visited)
        PUSH(&f->path, (visit){index, t->needs});
    t->visited = true;
}

static void write_after_its_needs(forest *f, size_t index)
{
    enter(f, index);
    while (f->path.count > 0) {
        visit *current = &LAST(&f->path);
        const tree *t = &f->trees.items[current->tree];
        if (current->next_need == t[1].needs) {
            write_tree(f, t);
            f->path.count--;
            continue;
        }
        uint64_t id = 0;
        spool_read(&f->needs, current->next_need, &id, sizeof id);
        current->next_need += sizeof id;
        size_t position = (size_t)map_get(&f->tree_by_id, id);
        if (position > 0)
            enter(f, position - 1);
    }
}

void copy_needs_first(tl_reader *reader, tl_writer *writer)
{
    forest f = {.writer = writer};
    for (const tl_node *node = NULL; tl_reader_next(reader, &node);)
        store_node(&f, node);
    size_t tree_count = tl_reader_status(reader) == TL_OK ? f.trees.count : 0;
    start_tree(&f);

    const uint64_t *externals = NULL;
    size_t external_count = tl_reader_externals(reader, &externals);
    for (size_t i = 0; i < external_count; i++)
        tl_writer_add_external(writer, externals[i]);
    for (size_t i = 0; i < tree_count && tl_writer_status(writer) == TL_OK; i++)
        write_after_its_needs(&f, i);

    spool_release(&f.nodes);
    spool_release(&f.needs);
    RELEASE(&f.trees);
    tli_map_release(account(), &f.tree_by_id);
    RELEASE(&f.handle_by_layout);
    RELEASE(&f.path);
    buffer_release(&f.recording);
}
