/* Each story's test includes the story's example after this, to try its failures on the very code
 * that the docs show. */
#ifndef STORIES_STORY_H
#define STORIES_STORY_H

#include "support/check.h"

#include <treeline.h>

/* A file written by hand and unchecked, as another release or an editor might leave it. */
typedef struct forgery {
    tl_writer *writer;
    bool in_node;
} forgery;

static inline forgery forge(const char *path)
{
    return (forgery){tl_writer_open(path, &(tl_write_options){.unchecked = true}), false};
}

static inline tl_out *forge_node(forgery *file, const char *class_name, uint32_t depth, uint64_t id,
                                 const char *slot)
{
    if (file->in_node)
        tl_writer_end_node(file->writer);
    file->in_node = true;
    uint32_t layout = tl_writer_add_layout(file->writer, &(tl_layout){.class_name = class_name});
    return tl_writer_begin_node(file->writer, layout, depth, id, slot);
}

static inline void forge_end(forgery *file)
{
    tl_error error;
    tl_writer_end_node(file->writer);
    assert_ok(tl_writer_commit(file->writer, &error), &error);
}

#endif
