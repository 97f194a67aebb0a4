/* Which of the files called NAME.1, NAME.2... are backups of the save NAME, and how they move.
 *
 * A name proves nothing: "Chapter 1.5" is a save of its own. So each save that has backups has a
 * record beside it, with the fingerprint of the file that belongs under each number. Any other file
 * is someone else's, and the backups step around it. docs/format.md gives the record's form.
 *
 * Paths of saves are given with their links followed. */
#ifndef TLI_BACKUPS_H
#define TLI_BACKUPS_H

#include "base/array.h"
#include "stream/side_file.h"

/* The path of a save's backup. Number zero is the save itself. */
tli_code tli_backup_path(tli_path *backup, const char *save, uint32_t number);
/* The number that `name` ends in, with the size of what precedes its dot; zero if there is none. */
uint32_t tli_backup_number(const char *name, size_t *base_size);

/* Whether the file at `path` is recorded as a backup of the save that it is named after. */
tli_code tli_backup_is_recorded(const char *path, bool *recorded);
/* Strikes `path` from that record, if it is there, so that a save of its own can take the name. */
bool tli_backup_disown(tli_memory *memory, const char *path);
tli_code tli_backups_remove_record(const char *save);

/* One more backup, and the moves that make room for it. Zeroed, it moves nothing. */
typedef struct tli_rotation {
    TLI_ARRAY(uint32_t) numbers; /* The new backup takes the first, and each that moves the next. */
    bool drops;                  /* A backup has the last number now. */
} tli_rotation;

/* Records the file at `newest` as one of `count` backups of `save`, and moves nothing yet. The
 * record then holds before, during and after the moves. */
bool tli_rotation_prepare(tli_rotation *rotation, tli_memory *memory, const char *save,
                          const char *newest, uint32_t count);
/* Makes the moves. After a failure it takes them back, as far as it can. */
bool tli_rotation_run(const tli_rotation *rotation, tl_error *error, const char *save,
                      tli_side_file *newest);

#endif
