/* The text form: JSON Lines to a save and back. Both directions stream, and neither prints, nor
 * exits unless memory runs out. `error` must start zeroed. */
#ifndef TOOL_TEXT_H
#define TOOL_TEXT_H

#include "treeline/stream.h"

/* Reads text through `text->read`, which must not answer TL_AGAIN, and commits it to `sink`. The
 * header comes from the text, not from `options`. A fault in the text names its line. */
bool text_pack(const tl_source *text, const tl_sink *sink, const tl_write_options *options,
               tl_error *error);

typedef struct text_dump_options {
    /* Filters: a node must have one of these classes, if any, and one of these ids, if any.
     * One that no node has is an error, once the rest is written. */
    const char *const *classes;
    size_t class_count;
    const uint64_t *ids;
    size_t id_count;
    bool subtrees; /* A node that passes the filters becomes a root, with its descendants. */
    bool no_layouts;
    bool quote_ids;
} text_dump_options;

/* Reads a save and gives whole lines to `text->write`. After a failure, the lines before it have
 * been written, and then an "error" line that text_pack refuses. */
bool text_dump(const tl_source *save, const tl_sink *text, const text_dump_options *options,
               tl_error *error);

#endif
