#include "shell/original.h"

#include "shell/console.h"
#include "shell/system.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static bool are_one_file(const char *path, const char *other)
{
    int descriptor = open(path, O_RDONLY);
    if (descriptor < 0)
        return false;
    bool same = is_file_at(descriptor, other);
    close(descriptor);
    return same;
}

/* A pipe does not tell which file it comes from. */
static bool may_read(const input *in, const char *path)
{
    struct stat file;
    if (stat(path, &file) != 0 || !S_ISREG(file.st_mode))
        return false;
    return fstat(in->descriptor, &file) != 0 || !S_ISREG(file.st_mode) ||
           is_file_at(in->descriptor, path);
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
        if (link_file(path, name->data))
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
    if (was_sound || are_one_file(name->data, path))
        (void)unlink(name->data);
    else
        complain("the original is kept as %s", name->data);
    buffer_release(name);
}
