/* Files and folders, from POSIX or Win32. Paths are UTF-8. Nothing here uses an account. */
#ifndef TLI_FILE_H
#define TLI_FILE_H

#include "base/error.h"

/* errno, or GetLastError() on Windows. Zero is success. */
typedef int32_t tli_code;

/* Records TL_ERR_IO, "cannot `action` `path`: the system's reason", unless `code` is zero. True if
 * it is. */
bool tli_file_check(tl_error *error, tli_code code, const char *action, const char *path);
void tli_code_describe(tli_code code, char *text, size_t capacity);
/* Whether the code says that there is no such file, or that there is one already. */
bool tli_code_is_missing(tli_code code);
bool tli_code_is_taken(tli_code code);
extern const tli_code tli_code_too_long;

/* ---- Paths ---- */

typedef struct tli_path {
    char text[4096];
} tli_path;

tli_code tli_path_print(tli_path *path, const char *format, ...) TLI_PRINTF(2, 3);
/* The size of what comes before the last name in `path`, with its separator. */
size_t tli_path_folder_size(const char *path);
/* The folder that holds `path`, which may be ".". */
tli_code tli_path_folder(tli_path *folder, const char *path);
tli_code tli_path_join(tli_path *path, const char *folder, const char *name);
/* Follows symbolic links from `path` to a file, or to where one would be created. */
tli_code tli_path_resolve(tli_path *target, const char *path);

typedef enum tli_file_kind {
    TLI_FILE_MISSING,
    TLI_FILE_REGULAR,
    TLI_FILE_FOLDER,
    TLI_FILE_SPECIAL /* A pipe or a device. */
} tli_file_kind;

typedef struct tli_file_info {
    tli_file_kind kind;
    uint64_t size;
    int64_t modified; /* Seconds since 1970, UTC. */
    uint32_t modified_nanoseconds;
    bool is_protected; /* Read-only, on a system where that forbids replacing it. */
} tli_file_info;

/* It follows links. A missing file is no failure. */
tli_code tli_path_inspect(const char *path, tli_file_info *info);
/* Atomically, and over whatever file is at `to`. */
tli_code tli_path_rename(const char *from, const char *to);
/* Gives a file a second name, which not every file system can. */
tli_code tli_path_link(const char *from, const char *to);
tli_code tli_path_remove(const char *path);
/* Removes the file unless someone holds a claim on it, or that cannot be told. */
void tli_path_remove_unclaimed(const char *path);

/* ---- Open files ---- */

/* Zeroed, it is closed. */
typedef struct tli_file {
    intptr_t handle;
    bool open;
} tli_file;

tli_code tli_file_open(tli_file *file, const char *path);
/* Opens a pipe or a device for writing. */
tli_code tli_file_open_special(tli_file *file, const char *path);
/* Creates a file that must not exist, with the permissions of `model` if that exists. Until `claim`
 * is closed or the process dies, tli_path_remove_unclaimed spares the file, and the claim can be
 * read. A failure leaves nothing behind. */
tli_code tli_file_create(tli_file *file, tli_file *claim, const char *path, const char *model);
/* Creates a file without a name among the system's temporary files; `folder` tells where. */
tli_code tli_file_create_unnamed(tli_file *file, tli_path *folder);

/* Zero for anything but a regular file. */
tli_code tli_file_size(tli_file *file, uint64_t *size);
/* Reads may be short. `*size` is zero at the end. */
tli_code tli_file_read(tli_file *file, void *buffer, size_t capacity, size_t *size);
tli_code tli_file_read_at(tli_file *file, uint64_t offset, void *buffer, size_t capacity,
                          size_t *size);
/* Writes are whole. */
tli_code tli_file_write(tli_file *file, const void *data, size_t size);
tli_code tli_file_write_at(tli_file *file, uint64_t offset, const void *data, size_t size);
/* These two raise no signal for a closed pipe. The second takes a FILE *, and flushes it. */
tli_code tli_file_write_special(tli_file *file, const void *data, size_t size);
bool tli_stream_write(void *stream, const void *data, size_t size);
tli_code tli_file_truncate(tli_file *file, uint64_t size);
/* Waits until the bytes would survive a power cut. */
tli_code tli_file_sync(tli_file *file);
/* Asks the system to forget the synced bytes that it has cached. Only a hint. */
void tli_file_drop_cache(tli_file *file);
/* The file is closed even if this fails. A closed one is fine. */
tli_code tli_file_close(tli_file *file);

/* ---- Folders ---- */

/* Calls `visit` with each name in the folder, "." and ".." among them, until it returns false. */
tli_code tli_folder_list(const char *folder, bool (*visit)(void *user, const char *name),
                         void *user);
/* Waits until its names would survive a power cut, where the system has a way to. */
tli_code tli_folder_sync(const char *folder);

typedef enum tli_lock_result {
    TLI_LOCK_TAKEN,
    TLI_LOCK_BUSY,
    TLI_LOCK_UNAVAILABLE
} tli_lock_result;

/* An advisory lock among threads and processes, which dies with its process. It never waits. */
tli_lock_result tli_folder_lock(tli_file *lock, const char *folder);
/* A lock that was not taken is fine. */
void tli_folder_unlock(tli_file *lock);

#endif
