#include "shell/original.h"

#include "shell/console.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_file_at(const struct stat *file, const char *path)
{
    struct stat other;
    return stat(path, &other) == 0 && other.st_dev == file->st_dev && other.st_ino == file->st_ino;
}

/* A pipe does not tell which file it comes from. */
static bool may_read(const input *in, const char *path)
{
    struct stat file;
    if (stat(path, &file) != 0 || !S_ISREG(file.st_mode))
        return false;
    return fstat(in->descriptor, &file) != 0 || !S_ISREG(file.st_mode) || is_file_at(&file, path);
}

bool original_keep(buffer *name, const input *in, const char *path)
{
    if (!may_read(in, path))
        return true;
    unsigned number = 1;
    do {
        name->size = 0;
        buffer_format(name, "%s.damaged", path);
        if (number > 1)
            buffer_format(name, "-%u", number);
        buffer_add_char(name, '\0');
        MUST(!name->failed);
        if (linkat(AT_FDCWD, path, AT_FDCWD, name->data, AT_SYMLINK_FOLLOW) == 0)
            return true;
        number++;
    } while (errno == EEXIST);
    complain("cannot keep the original as %s: %s; name another output", name->data,
             strerror(errno));
    buffer_release(name);
    return false;
}

void original_settle(buffer *name, const char *path, bool was_sound)
{
    if (name->size == 0)
        return;
    struct stat original;
    if (was_sound || (stat(name->data, &original) == 0 && is_file_at(&original, path)))
        (void)unlink(name->data);
    else
        complain("the original is kept as %s", name->data);
    buffer_release(name);
}
