/* The bytes go to a draft beside the save. A commit syncs the draft, gives the old save a second
 * name, renames the draft over it and syncs the folder. Only then do the backups move, with that
 * second name as the newest. So the path always names a whole save.
 *
 * A draft is claimed while its saver lives. A second name exists only under the folder's lock.
 * Whoever holds that lock can therefore remove every such file that has no claim. */
#include "stream/atomic_file.h"

#include "base/platform.h"

#include <stdlib.h>

#define OWN_PREFIX ".treeline-"

enum {
    NAME_ATTEMPTS = 16,
    LOCK_PATIENCE_SECONDS = 5,
    COPY_BUFFER_SIZE = 1 << 16
};

/* A file of ours beside the save. Its path is empty unless it exists. */
typedef struct side_file {
    tli_path path;
    tli_file file;
    tli_file claim;
} side_file;

struct tli_atomic {
    tli_memory *memory;
    bool (*commit)(void *user, const char *temporary, const char *path);
    void *user;
    uint32_t backups;

    bool started;
    bool direct; /* A pipe or a device, open as the draft's file. */
    tli_path target;
    tli_path folder;
    side_file draft;
    side_file previous;
    char path[]; /* As the caller spelt it. */
};

bool tli_is_atomic_file_name(const char *name)
{
    return strncmp(name, OWN_PREFIX, sizeof OWN_PREFIX - 1) == 0;
}

tli_code tli_backup_path(tli_path *backup, const char *path, uint32_t number)
{
    return number ? tli_path_print(backup, "%s.%" PRIu32, path, number)
                  : tli_path_print(backup, "%s", path);
}

uint32_t tli_backup_number(const char *name, size_t *base_size)
{
    const char *dot = strrchr(name, '.');
    if (!dot || dot == name || dot[1] == '0')
        return 0;
    size_t digits = strspn(dot + 1, "0123456789");
    if (digits == 0 || digits > 9 || dot[1 + digits] != '\0')
        return 0;
    *base_size = (size_t)(dot - name);
    return (uint32_t)strtoul(dot + 1, NULL, 10);
}

static bool check(tli_atomic *atomic, tli_code code, const char *action)
{
    return tli_file_check(atomic->memory->error, code, action, atomic->path);
}

/* ---- Files beside the save ---- */

static bool exists(const side_file *side)
{
    return side->path.text[0] != '\0';
}

static void clear_path(side_file *side)
{
    side->path.text[0] = '\0';
}

static void close_and_remove(side_file *side)
{
    (void)tli_file_close(&side->file);
    (void)tli_file_close(&side->claim);
    if (exists(side))
        (void)tli_path_remove(side->path.text);
    clear_path(side);
}

/* No name comes twice, so a cleaner that is late cannot hit a later file. The save's own name is
 * left out, because it may be as long as a name can be. */
static tli_code pick_name(tli_atomic *atomic, side_file *side)
{
    const char *target = atomic->target.text;
    return tli_path_print(&side->path, "%.*s" OWN_PREFIX "%" PRIx32 "-%" PRIx64 ".tmp",
                          (int)tli_path_folder_size(target), target, tli_process_id(), tli_now());
}

static bool is_picked_name(const char *name)
{
    if (!tli_is_atomic_file_name(name))
        return false;
    const char *digits = name + sizeof OWN_PREFIX - 1;
    return strcmp(digits + strspn(digits, "0123456789abcdef-"), ".tmp") == 0;
}

/* Makes `side` under a fresh name: a new file, or else a second name for the save. */
static tli_code make_side_file(tli_atomic *atomic, side_file *side, bool as_link)
{
    tli_code code = 0;
    for (int attempt = 0; attempt < NAME_ATTEMPTS; attempt++) {
        code = pick_name(atomic, side);
        if (!code && as_link)
            code = tli_path_link(atomic->target.text, side->path.text);
        else if (!code)
            code = tli_file_create(&side->file, &side->claim, side->path.text, atomic->target.text);
        if (!tli_code_is_taken(code))
            break;
        tli_sleep(1);
    }
    if (code)
        clear_path(side);
    return code;
}

static tli_code sync_and_close(tli_file *file)
{
    tli_code code = tli_file_sync(file);
    return code ? code : tli_file_close(file);
}

static bool remove_if_leftover(void *folder, const char *name)
{
    tli_path path;
    if (is_picked_name(name) && !tli_path_join(&path, folder, name))
        tli_path_remove_unclaimed(path.text);
    return true;
}

/* If another saver is committing here, the next save does it. */
static void remove_leftovers(tli_atomic *atomic)
{
    tli_file lock;
    if (tli_folder_lock(&lock, atomic->folder.text) != TLI_LOCK_BUSY)
        (void)tli_folder_list(atomic->folder.text, remove_if_leftover, atomic->folder.text);
    tli_folder_unlock(&lock);
}

/* ---- Writing ---- */

tli_atomic *tli_atomic_open(tli_memory *memory, const tl_sink *sink, uint32_t backups)
{
    size_t path_size = strlen(sink->path) + 1;
    tli_atomic *atomic = tli_allocate_zeroed(memory, 1, sizeof *atomic + path_size);
    if (!atomic)
        return NULL;
    atomic->memory = memory;
    atomic->commit = sink->commit;
    atomic->user = sink->user;
    atomic->backups = backups;
    memcpy(atomic->path, sink->path, path_size);
    return atomic;
}

const char *tli_atomic_path(const tli_atomic *atomic)
{
    return atomic->path;
}

static bool start(tli_atomic *atomic)
{
    atomic->started = true;
    tli_file_info info;
    if (!check(atomic, tli_path_inspect(atomic->path, &info), "save to"))
        return false;
    if (info.kind == TLI_FILE_FOLDER)
        return tli_fail(atomic->memory->error, TL_ERR_IO, "cannot save to %s: it is a folder",
                        atomic->path);
    atomic->direct = info.kind == TLI_FILE_SPECIAL;
    if (atomic->direct)
        return check(atomic, tli_file_open_special(&atomic->draft.file, atomic->path), "open");

    if (!check(atomic, tli_path_resolve(&atomic->target, atomic->path), "save to") ||
        !check(atomic, tli_path_folder(&atomic->folder, atomic->target.text), "save to"))
        return false;
    remove_leftovers(atomic); /* First, because they may be what fills the disk. */
    return check(atomic, make_side_file(atomic, &atomic->draft, false), "create a file for");
}

static bool is_writable(tli_atomic *atomic)
{
    return !tli_failed(atomic->memory->error) && (atomic->started || start(atomic));
}

bool tli_atomic_write(tli_atomic *atomic, const void *data, size_t size)
{
    return is_writable(atomic) &&
           check(atomic, tli_file_write(&atomic->draft.file, data, size), "write");
}

bool tli_atomic_seal(tli_atomic *atomic)
{
    tli_file *file = &atomic->draft.file;
    return is_writable(atomic) &&
           check(atomic, atomic->direct ? tli_file_close(file) : sync_and_close(file), "write");
}

const char *tli_atomic_uncached_draft(tli_atomic *atomic)
{
    if (atomic->direct)
        return NULL;
    tli_file_drop_cache(&atomic->draft.claim);
    return atomic->draft.path.text;
}

/* ---- Committing ---- */

static tli_code copy_bytes(tli_file *from, tli_file *to, void *buffer)
{
    for (;;) {
        size_t size = 0;
        tli_code code = tli_file_read(from, buffer, COPY_BUFFER_SIZE, &size);
        if (!code)
            code = tli_file_write(to, buffer, size);
        if (code || size == 0)
            return code ? code : sync_and_close(to);
    }
}

static bool copy_previous(tli_atomic *atomic)
{
    void *buffer = tli_allocate(atomic->memory, COPY_BUFFER_SIZE);
    if (!buffer)
        return false;
    tli_file old = {0};
    tli_code code = tli_file_open(&old, atomic->target.text);
    if (!code)
        code = make_side_file(atomic, &atomic->previous, false);
    if (!code)
        code = copy_bytes(&old, &atomic->previous.file, buffer);
    (void)tli_file_close(&old);
    tli_release(atomic->memory, buffer, COPY_BUFFER_SIZE);
    return check(atomic, code, "make a backup of");
}

/* A second name costs nothing, and lets a failed commit be undone. Where there is none to be had,
 * or a hook might write over the old bytes, only a backup is worth a copy. */
static bool keep_previous(tli_atomic *atomic)
{
    if (!atomic->commit && !make_side_file(atomic, &atomic->previous, true))
        return true;
    return atomic->backups == 0 || copy_previous(atomic);
}

static bool replace(tli_atomic *atomic)
{
    const char *draft = atomic->draft.path.text;
    if (atomic->commit)
        return atomic->commit(atomic->user, draft, atomic->target.text) ||
               tli_fail(atomic->memory->error, TL_ERR_IO, "the commit hook failed for %s",
                        atomic->path);
    if (!check(atomic, tli_path_rename(draft, atomic->target.text), "replace"))
        return false;
    clear_path(&atomic->draft);
    return true;
}

static bool undo_replace(tli_atomic *atomic, bool had_save)
{
    if (!had_save)
        return !tli_path_remove(atomic->target.text);
    return exists(&atomic->previous) &&
           !tli_path_rename(atomic->previous.path.text, atomic->target.text);
}

static bool make_durable(tli_atomic *atomic, bool had_save)
{
    if (check(atomic, tli_folder_sync(atomic->folder.text), "sync the folder of"))
        return true;
    if (!undo_replace(atomic, had_save))
        tli_error_append(atomic->memory->error,
                         "; the new save is in place, but may not survive a power cut");
    return false;
}

/* The first number that is free, or else the last. Stopping at a gap, which a kill can leave,
 * spares the older backups beyond it. */
static uint32_t backup_to_overwrite(tli_atomic *atomic)
{
    uint32_t number = 1;
    for (; number < atomic->backups; number++) {
        tli_path path;
        tli_file_info info;
        if (tli_backup_path(&path, atomic->target.text, number) ||
            (!tli_path_inspect(path.text, &info) && info.kind == TLI_FILE_MISSING))
            break;
    }
    return number;
}

/* The save is safe by now, so a failure here only ends the rotation. */
static void rotate_backups(tli_atomic *atomic)
{
    (void)tli_file_close(&atomic->previous.claim);
    for (uint32_t number = backup_to_overwrite(atomic); number > 0; number--) {
        tli_path from = atomic->previous.path;
        tli_path to;
        if ((number > 1 && tli_backup_path(&from, atomic->target.text, number - 1)) ||
            tli_backup_path(&to, atomic->target.text, number) ||
            tli_path_rename(from.text, to.text))
            return;
    }
    (void)tli_folder_sync(atomic->folder.text);
}

static bool install(tli_atomic *atomic)
{
    tli_file_info info;
    if (!check(atomic, tli_path_inspect(atomic->target.text, &info), "save to"))
        return false;
    bool had_save = info.kind != TLI_FILE_MISSING;
    if ((had_save && !keep_previous(atomic)) || !replace(atomic))
        return false;
    if (!atomic->commit && !make_durable(atomic, had_save))
        return false;
    if (had_save && atomic->backups > 0)
        rotate_backups(atomic);
    return true;
}

/* The rename is atomic without the lock, which only keeps the backups in order. That is not worth
 * hanging for, behind a process that a debugger has stopped. */
static void wait_for_lock(tli_atomic *atomic, tli_file *lock)
{
    uint64_t deadline = tli_now() + (uint64_t)LOCK_PATIENCE_SECONDS * 1000000000U;
    while (tli_folder_lock(lock, atomic->folder.text) == TLI_LOCK_BUSY && tli_now() < deadline)
        tli_sleep(1);
}

bool tli_atomic_commit(tli_atomic *atomic)
{
    if (atomic->direct)
        return true;
    tli_file lock;
    wait_for_lock(atomic, &lock);
    bool installed = install(atomic);
    close_and_remove(&atomic->draft);
    close_and_remove(&atomic->previous);
    tli_folder_unlock(&lock);
    return installed;
}

void tli_atomic_close(tli_atomic *atomic)
{
    if (!atomic)
        return;
    close_and_remove(&atomic->draft);
    tli_release(atomic->memory, atomic, sizeof *atomic + strlen(atomic->path) + 1);
}
