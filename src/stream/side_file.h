/* The library's temporary files beside a save.
 *
 * A draft is claimed while its saver lives. A second name exists only under the folder's lock.
 * Whoever holds that lock can therefore remove every such file that has no claim. */
#ifndef TLI_SIDE_FILE_H
#define TLI_SIDE_FILE_H

#include "base/file.h"
#include "base/memory.h"

/* How the names of all the library's own files begin. */
#define TLI_OWN_PREFIX ".treeline-"

/* Its path is empty unless it exists. */
typedef struct tli_side_file {
    tli_path path;
    tli_file file;
    tli_file claim;
} tli_side_file;

/* Whether `name`, without its folder, is that of a file of the library's own. */
bool tli_is_own_file_name(const char *name);

static inline bool tli_side_exists(const tli_side_file *side)
{
    return side->path.text[0] != '\0';
}

/* A new file, open for writing, with the permissions of `save`. */
tli_code tli_side_create(tli_side_file *side, const char *save);
/* A second name for `save`. */
tli_code tli_side_link(tli_side_file *side, const char *save);
/* A sealed copy of `save`. A failure is recorded, as one to do `action`. */
bool tli_side_copy(tli_side_file *side, const char *save, tli_memory *memory, const char *action);
/* Takes the file at `path` out of the way. */
tli_code tli_side_take(tli_side_file *side, const char *path);

/* Syncs and closes it. */
tli_code tli_side_seal(tli_side_file *side);
/* Renames it to `path`, after which it is a side file no more. */
tli_code tli_side_put(tli_side_file *side, const char *path);
/* Closes it, and removes it if it exists. */
void tli_side_remove(tli_side_file *side);

/* Removes what killed saves have left, unless another saver is committing there. */
void tli_side_remove_leftovers(const char *folder);

#endif
