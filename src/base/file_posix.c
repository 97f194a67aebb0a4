#define _GNU_SOURCE
#define _DARWIN_C_SOURCE
#define _FILE_OFFSET_BITS 64
#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/xattr.h>
#endif

enum {
    MAX_LINKS = 40,
    MAX_TRANSFER = 1 << 30 /* Some systems refuse a read or write of 2 GiB. */
};

static tli_code code_of(int result)
{
    return result < 0 ? errno : 0;
}

/* Whether the file system lacks the operation, as opposed to failing at it. */
static bool is_unsupported(tli_code code)
{
    /* NOLINTNEXTLINE(misc-redundant-expression): two of them are one on Linux. */
    return code == EINVAL || code == ENOTSUP || code == EOPNOTSUPP || code == ENOSYS ||
           code == ENOTTY;
}

void tli_code_describe(tli_code code, char *text, size_t capacity)
{
    char buffer[128] = "unknown error";
#ifdef __GLIBC__
    const char *reason = strerror_r(code, buffer, sizeof buffer);
#else
    const char *reason = buffer;
    (void)strerror_r(code, buffer, sizeof buffer);
#endif
    (void)snprintf(text, capacity, "%s", reason);
}

bool tli_code_is_missing(tli_code code)
{
    return code == ENOENT;
}

bool tli_code_is_taken(tli_code code)
{
    return code == EEXIST;
}

/* ---- Open files ---- */

static int descriptor(const tli_file *file)
{
    return (int)file->handle;
}

static tli_code adopt(tli_file *file, int result)
{
    *file = (tli_file){.handle = result, .open = result >= 0};
    return code_of(result);
}

static tli_code open_file(tli_file *file, const char *path, int flags, mode_t mode)
{
    tli_code code;
    do
        code = adopt(file, open(path, flags | O_CLOEXEC | O_NOCTTY, mode));
    while (code == EINTR);
    return code;
}

tli_code tli_file_open(tli_file *file, const char *path)
{
    return open_file(file, path, O_RDONLY, 0);
}

tli_code tli_file_open_special(tli_file *file, const char *path)
{
    return open_file(file, path, O_WRONLY, 0);
}

/* With an access list, the group's bits are only its mask, and alone could grant too much. */
static void copy_access_list(tli_file *file, const char *model)
{
#ifdef __linux__
    static const char name[] = "system.posix_acl_access";
    char list[4096];
    ssize_t size = getxattr(model, name, list, sizeof list);
    if (size > 0)
        (void)fsetxattr(descriptor(file), name, list, (size_t)size, 0);
#else
    (void)file;
    (void)model;
#endif
}

static tli_code copy_permissions(tli_file *file, const char *model, const struct stat *status)
{
    /* Only the superuser can give a file away, but a member can still keep its group. */
    if (fchown(descriptor(file), status->st_uid, status->st_gid) < 0 &&
        fchown(descriptor(file), (uid_t)-1, status->st_gid) < 0 && errno == EIO)
        return EIO;
    copy_access_list(file, model);
    tli_code code = code_of(fchmod(descriptor(file), status->st_mode & 07777));
    return code == EPERM || is_unsupported(code) ? 0 : code;
}

/* The lock lasts as long as any duplicate of the descriptor, so `file` can be closed and checked.
 * EEXIST if a cleaner came between the creation and the lock: the caller picks another name. */
static tli_code claim_file(tli_file *file, tli_file *claim)
{
    if (flock(descriptor(file), LOCK_EX | LOCK_NB) < 0 && errno == EWOULDBLOCK)
        return EEXIST;
    struct stat status;
    if (fstat(descriptor(file), &status) < 0)
        return errno;
    if (status.st_nlink == 0)
        return EEXIST;
    return adopt(claim, fcntl(descriptor(file), F_DUPFD_CLOEXEC, 0));
}

tli_code tli_file_create(tli_file *file, tli_file *claim, const char *path, const char *model)
{
    struct stat status;
    bool modelled = stat(model, &status) == 0;
    if (!modelled && errno != ENOENT)
        return errno;
    tli_code code = open_file(file, path, O_RDWR | O_CREAT | O_EXCL, modelled ? 0600 : 0666);
    if (code)
        return code;
    code = claim_file(file, claim);
    if (!code && modelled)
        code = copy_permissions(file, model, &status);
    if (code) {
        (void)tli_file_close(file);
        (void)tli_file_close(claim);
        (void)unlink(path);
    }
    return code;
}

static tli_code create_unnamed_in(tli_file *file, const char *folder)
{
#ifdef O_TMPFILE
    if (!open_file(file, folder, O_RDWR | O_TMPFILE | O_EXCL, 0600))
        return 0;
#endif
    tli_path path;
    tli_code code = tli_path_join(&path, folder, "treeline-XXXXXX");
    if (!code)
        code = adopt(file, mkostemp(path.text, O_CLOEXEC));
    if (!code)
        (void)unlink(path.text);
    return code;
}

tli_code tli_file_create_unnamed(tli_file *file, tli_path *folder)
{
    const char *chosen = getenv("TMPDIR");
    /* /tmp comes last because it is often memory, which is what spilling is meant to spare. */
    if (!chosen || !*chosen)
        chosen = access("/var/tmp", W_OK | X_OK) == 0 ? "/var/tmp" : "/tmp";
    tli_code code = tli_path_print(folder, "%s", chosen);
    return code ? code : create_unnamed_in(file, chosen);
}

tli_code tli_file_size(tli_file *file, uint64_t *size)
{
    struct stat status;
    if (fstat(descriptor(file), &status) < 0)
        return errno;
    *size = S_ISREG(status.st_mode) ? (uint64_t)status.st_size : 0;
    return 0;
}

/* A negative offset stands for the file's own position. */
static tli_code read_some(tli_file *file, off_t offset, void *buffer, size_t capacity, size_t *size)
{
    capacity = TLI_MIN(capacity, MAX_TRANSFER);
    ssize_t moved;
    do
        moved = offset < 0 ? read(descriptor(file), buffer, capacity)
                           : pread(descriptor(file), buffer, capacity, offset);
    while (moved < 0 && errno == EINTR);
    *size = moved < 0 ? 0 : (size_t)moved;
    return moved < 0 ? errno : 0;
}

static tli_code write_all(tli_file *file, off_t offset, const uint8_t *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        size_t part = TLI_MIN(size - done, MAX_TRANSFER);
        ssize_t moved = offset < 0
                            ? write(descriptor(file), data + done, part)
                            : pwrite(descriptor(file), data + done, part, offset + (off_t)done);
        if (moved > 0)
            done += (size_t)moved;
        else if (moved == 0)
            return ENOSPC;
        else if (errno != EINTR)
            return errno;
    }
    return 0;
}

tli_code tli_file_read(tli_file *file, void *buffer, size_t capacity, size_t *size)
{
    return read_some(file, -1, buffer, capacity, size);
}

tli_code tli_file_read_at(tli_file *file, uint64_t offset, void *buffer, size_t capacity,
                          size_t *size)
{
    return read_some(file, (off_t)offset, buffer, capacity, size);
}

tli_code tli_file_write(tli_file *file, const void *data, size_t size)
{
    return write_all(file, -1, data, size);
}

tli_code tli_file_write_at(tli_file *file, uint64_t offset, const void *data, size_t size)
{
    return write_all(file, (off_t)offset, data, size);
}

#ifdef F_SETNOSIGPIPE /* There the signal goes to any thread, so a mask would not do. */
typedef struct muffler {
    int descriptor;
    int before;
} muffler;

static muffler muffle_sigpipe(int of)
{
    muffler saved = {of, fcntl(of, F_GETNOSIGPIPE)};
    (void)fcntl(of, F_SETNOSIGPIPE, 1);
    return saved;
}

static void restore_sigpipe(const muffler *saved)
{
    (void)fcntl(saved->descriptor, F_SETNOSIGPIPE, saved->before);
}
#else
typedef struct muffler {
    sigset_t only, before;
    bool was_pending;
} muffler;

static bool is_sigpipe_pending(void)
{
    sigset_t pending;
    return sigpending(&pending) == 0 && sigismember(&pending, SIGPIPE) == 1;
}

static muffler muffle_sigpipe(int of)
{
    muffler saved;
    (void)of;
    (void)sigemptyset(&saved.only);
    (void)sigaddset(&saved.only, SIGPIPE);
    (void)pthread_sigmask(SIG_BLOCK, &saved.only, &saved.before);
    saved.was_pending = is_sigpipe_pending();
    return saved;
}

static void restore_sigpipe(const muffler *saved)
{
    if (!saved->was_pending && is_sigpipe_pending())
        (void)sigtimedwait(&saved->only, NULL, &(struct timespec){0});
    (void)pthread_sigmask(SIG_SETMASK, &saved->before, NULL);
}
#endif

tli_code tli_file_write_special(tli_file *file, const void *data, size_t size)
{
    muffler saved = muffle_sigpipe(descriptor(file));
    tli_code code = tli_file_write(file, data, size);
    restore_sigpipe(&saved);
    return code;
}

bool tli_stream_write(void *stream, const void *data, size_t size)
{
    muffler saved = muffle_sigpipe(fileno((FILE *)stream));
    bool written = fwrite(data, 1, size, stream) == size && fflush(stream) == 0;
    int code = errno;
    restore_sigpipe(&saved);
    errno = code;
    return written;
}

tli_code tli_file_truncate(tli_file *file, uint64_t size)
{
    tli_code code;
    do
        code = code_of(ftruncate(descriptor(file), (off_t)size));
    while (code == EINTR);
    return code;
}

tli_code tli_file_sync(tli_file *file)
{
    tli_code code;
#ifdef F_FULLFSYNC /* Apple's fsync leaves the bytes in the drive's cache. */
    do
        code = code_of(fcntl(descriptor(file), F_FULLFSYNC));
    while (code == EINTR);
    if (!is_unsupported(code))
        return code;
#endif
    do
        code = code_of(fsync(descriptor(file)));
    while (code == EINTR);
    return is_unsupported(code) ? 0 : code;
}

void tli_file_drop_cache(tli_file *file)
{
#ifdef POSIX_FADV_DONTNEED
    (void)posix_fadvise(descriptor(file), 0, 0, POSIX_FADV_DONTNEED);
#else
    (void)file;
#endif
}

tli_code tli_file_close(tli_file *file)
{
    if (!file->open)
        return 0;
    file->open = false;
    tli_code code = code_of(close(descriptor(file)));
    return code == EINTR ? 0 : code;
}

/* ---- Paths ---- */

tli_code tli_path_resolve(tli_path *target, const char *path)
{
    tli_code code = tli_path_print(target, "%s", path);
    for (int links = 0; !code && links < MAX_LINKS; links++) {
        tli_path link;
        ssize_t size = readlink(target->text, link.text, sizeof link.text);
        if (size < 0)
            return errno == EINVAL || errno == ENOENT ? 0 : errno;
        size_t kept = link.text[0] == '/' ? 0 : tli_path_folder_size(target->text);
        if (kept + (size_t)size >= sizeof target->text)
            return ENAMETOOLONG;
        memcpy(target->text + kept, link.text, (size_t)size);
        target->text[kept + (size_t)size] = '\0';
    }
    return code ? code : ELOOP;
}

tli_code tli_path_inspect(const char *path, tli_file_info *info)
{
    *info = (tli_file_info){.kind = TLI_FILE_MISSING};
    struct stat status;
    if (stat(path, &status) < 0)
        return errno == ENOENT ? 0 : errno;
    if (S_ISREG(status.st_mode))
        info->kind = TLI_FILE_REGULAR;
    else
        info->kind = S_ISDIR(status.st_mode) ? TLI_FILE_FOLDER : TLI_FILE_SPECIAL;
    info->size = (uint64_t)status.st_size;
    info->modified = status.st_mtime;
#ifdef __APPLE__
    info->modified_nanoseconds = (uint32_t)status.st_mtimespec.tv_nsec;
#else
    info->modified_nanoseconds = (uint32_t)status.st_mtim.tv_nsec;
#endif
    return 0;
}

tli_code tli_path_rename(const char *from, const char *to)
{
    return code_of(rename(from, to));
}

tli_code tli_path_link(const char *from, const char *to)
{
    return code_of(link(from, to));
}

tli_code tli_path_remove(const char *path)
{
    return code_of(unlink(path));
}

void tli_path_remove_unclaimed(const char *path)
{
    tli_file file;
    if (open_file(&file, path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK, 0))
        return;
    if (flock(descriptor(&file), LOCK_SH | LOCK_NB) == 0)
        (void)unlink(path);
    (void)tli_file_close(&file);
}

/* ---- Folders ---- */

tli_code tli_folder_list(const char *folder, bool (*visit)(void *user, const char *name),
                         void *user)
{
    DIR *stream = opendir(folder);
    if (!stream)
        return errno;
    const struct dirent *entry;
    do {
        errno = 0;
        entry = readdir(stream);
    } while (entry && visit(user, entry->d_name));
    tli_code code = entry ? 0 : errno;
    (void)closedir(stream);
    return code;
}

tli_code tli_folder_sync(const char *folder)
{
    tli_file file;
    tli_code code = open_file(&file, folder, O_RDONLY | O_DIRECTORY, 0);
    if (code) /* A folder may take files and yet not let itself be read. */
        return code == EACCES ? 0 : code;
    code = tli_file_sync(&file);
    (void)tli_file_close(&file);
    return code;
}

tli_lock_result tli_folder_lock(tli_file *lock, const char *folder)
{
    if (open_file(lock, folder, O_RDONLY | O_DIRECTORY, 0))
        return TLI_LOCK_UNAVAILABLE;
    tli_code code = code_of(flock(descriptor(lock), LOCK_EX | LOCK_NB));
    if (!code)
        return TLI_LOCK_TAKEN;
    (void)tli_file_close(lock);
    return code == EWOULDBLOCK ? TLI_LOCK_BUSY : TLI_LOCK_UNAVAILABLE;
}

void tli_folder_unlock(tli_file *lock)
{
    if (lock->open) /* Closing is not enough if the game has forked meanwhile. */
        (void)flock(descriptor(lock), LOCK_UN);
    (void)tli_file_close(lock);
}
