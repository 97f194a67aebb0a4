/* The bytes go to a draft beside the save. A commit syncs the draft, gives the old save a second
 * name, renames the draft over it and syncs the folder. Only then do the backups move, with that
 * second name as the newest. So the path always names a whole save. */
#include "stream/atomic_file.h"

#include "base/platform.h"
#include "stream/backups.h"

enum {
    LOCK_PATIENCE_SECONDS = 5
};

struct tli_atomic {
    tli_memory *memory;
    bool (*commit)(void *user, const char *temporary, const char *path);
    void *user;
    uint32_t backups;

    uint32_t process; /* That which made the draft. */
    bool started;
    bool direct; /* A pipe or a device, open as the draft's file. */
    tli_path target;
    tli_path folder;
    tli_side_file draft;
    tli_side_file previous;
    tli_rotation rotation;
    char path[]; /* As the caller spelt it. */
};

static bool check(tli_atomic *atomic, tli_code code, const char *action)
{
    return tli_file_check(atomic->memory->error, code, action, atomic->path);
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

static bool inspect(tli_atomic *atomic, const char *path, tli_file_info *info)
{
    return check(atomic, tli_path_inspect(path, info), "save to") &&
           (!info->is_protected || atomic->commit ||
            tli_fail(atomic->memory->error, TL_ERR_IO, "cannot save to %s: it is read-only",
                     atomic->path));
}

static bool start(tli_atomic *atomic)
{
    atomic->started = true;
    atomic->process = tli_process_id();
    tli_file_info info;
    if (!inspect(atomic, atomic->path, &info))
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
    /* First, because they may be what fills the disk. */
    tli_side_remove_leftovers(atomic->folder.text);
    return check(atomic, tli_side_create(&atomic->draft, atomic->target.text), "create a file for");
}

static bool is_writable(tli_atomic *atomic)
{
    return !tli_failed(atomic->memory->error) && (atomic->started || start(atomic));
}

bool tli_atomic_write(tli_atomic *atomic, const void *data, size_t size)
{
    return is_writable(atomic) && check(atomic,
                                        (atomic->direct ? tli_file_write_special : tli_file_write)(
                                            &atomic->draft.file, data, size),
                                        "write");
}

bool tli_atomic_seal(tli_atomic *atomic)
{
    tli_side_file *draft = &atomic->draft;
    return is_writable(atomic) &&
           check(atomic, atomic->direct ? tli_file_close(&draft->file) : tli_side_seal(draft),
                 "write");
}

/* On some network drives a claimed file cannot be opened a second time. */
tli_file *tli_atomic_uncached_draft(tli_atomic *atomic)
{
    if (atomic->direct)
        return NULL;
    tli_file_drop_cache(&atomic->draft.claim);
    return &atomic->draft.claim;
}

/* ---- Committing ---- */

/* A second name costs nothing, and lets a failed commit be undone. Where there is none to be had,
 * or a hook might write over the old bytes, only a backup is worth a copy. */
static bool keep_previous(tli_atomic *atomic)
{
    const char *save = atomic->target.text;
    tli_side_file *previous = &atomic->previous;
    bool linked = !atomic->commit && !tli_side_link(previous, save);
    if (atomic->backups == 0)
        return true;
    if (!linked && !tli_side_copy(previous, save, atomic->memory, "make a backup of"))
        return false;
    (void)tli_file_close(&previous->claim);
    return tli_rotation_prepare(&atomic->rotation, atomic->memory, save, previous->path.text,
                                atomic->backups);
}

static bool replace(tli_atomic *atomic)
{
    const char *save = atomic->target.text;
    if (atomic->commit)
        return atomic->commit(atomic->user, atomic->draft.path.text, save) ||
               tli_fail(atomic->memory->error, TL_ERR_IO, "the commit hook failed for %s",
                        atomic->path);
    return check(atomic, tli_side_put(&atomic->draft, save), "replace");
}

static bool undo_replace(tli_atomic *atomic, bool had_save)
{
    const char *save = atomic->target.text;
    (void)tli_file_close(&atomic->draft.claim);
    if (!had_save)
        return !tli_path_remove(save);
    return !atomic->commit && tli_side_exists(&atomic->previous) &&
           !tli_side_put(&atomic->previous, save);
}

static bool rotate_backups(tli_atomic *atomic)
{
    if (atomic->rotation.numbers.count == 0)
        return true;
    bool moved = tli_rotation_run(&atomic->rotation, atomic->memory->error, atomic->target.text,
                                  &atomic->previous);
    (void)tli_folder_sync(atomic->folder.text);
    return moved;
}

static bool install(tli_atomic *atomic)
{
    tli_file_info info;
    if (!inspect(atomic, atomic->target.text, &info))
        return false;
    bool had_save = info.kind != TLI_FILE_MISSING;
    if (!tli_backup_disown(atomic->memory, atomic->target.text) ||
        (had_save && !keep_previous(atomic)) || !replace(atomic))
        return false;
    bool durable =
        atomic->commit || check(atomic, tli_folder_sync(atomic->folder.text), "sync the folder of");
    if (durable && rotate_backups(atomic))
        return true;
    if (!undo_replace(atomic, had_save))
        tli_error_append(atomic->memory->error, "; the new save is in place%s",
                         durable ? "" : ", but may not survive a power cut");
    return false;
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
    /* The lock keeps cleaners away from now on, and a hook may need the draft to itself. */
    if (lock.open || atomic->commit)
        (void)tli_file_close(&atomic->draft.claim);
    bool installed = install(atomic);
    tli_side_remove(&atomic->draft);
    tli_side_remove(&atomic->previous);
    tli_folder_unlock(&lock);
    return installed;
}

void tli_atomic_close(tli_atomic *atomic)
{
    if (!atomic)
        return;
    if (atomic->process != tli_process_id()) /* Its maker may yet commit it. */
        atomic->draft.path.text[0] = '\0';
    tli_side_remove(&atomic->draft);
    TLI_ARRAY_RELEASE(atomic->memory, &atomic->rotation.numbers);
    tli_release(atomic->memory, atomic, sizeof *atomic + strlen(atomic->path) + 1);
}
