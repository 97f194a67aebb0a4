/* Temporary folders and whole files. Trouble with them ends the program. */
#ifndef SUPPORT_FILES_H
#define SUPPORT_FILES_H

#include <stdbool.h>
#include <stddef.h>

typedef struct temp_folder temp_folder;

/* Makes an empty folder under $TMPDIR. */
temp_folder *temp_folder_create(void);
/* Deletes the folder with all that is in it. */
void temp_folder_destroy(temp_folder *folder);
/* The path of `name` in the folder, or of the folder if `name` is null. It lasts as long as the
 * folder. */
const char *temp_path(temp_folder *folder, const char *name);
/* How many files and folders lie directly in it. */
size_t temp_folder_count(const temp_folder *folder);

/* A cmocka setup and teardown that keep a temp_folder in the test's state. */
int temp_folder_setup(void **state);
int temp_folder_teardown(void **state);

bool file_exists(const char *path);
/* The file's bytes and a NUL after them, to be freed with free. `size` may be null. */
void *read_file(const char *path, size_t *size);
void write_file(const char *path, const void *data, size_t size);

#endif
