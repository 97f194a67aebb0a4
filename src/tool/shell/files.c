#include "shell/files.h"

#include "base/file.h"
#include "shell/console.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_standard(const char *path)
{
    return strcmp(path, "-") == 0;
}

/* It is done at the end of the bytes already, since Windows cannot replace a file that is open. */
static void let_go(input *in)
{
    if (in->descriptor >= 0)
        close(in->descriptor);
    in->descriptor = -1;
}

static tl_status read_input(void *user, void *data, size_t capacity, size_t *size)
{
    input *in = user;
    *size = in->done < in->copy.size ? (size_t)TLI_MIN(capacity, in->copy.size - in->done) : 0;
    spool_read(&in->copy, in->done, data, *size);
    in->done += *size;
    if (*size > 0 || in->descriptor < 0 || capacity == 0)
        return TL_OK;
    ssize_t got = 0;
    do
        got = read(in->descriptor, data, capacity < INT_MAX ? (unsigned)capacity : INT_MAX);
    while (got < 0 && errno == EINTR);
    if (got < 0) {
        in->system_error = errno;
        return TL_ERR_IO;
    }
    if (got == 0 && in->start < 0)
        let_go(in);
    *size = (size_t)got;
    if (in->rewinds && in->start < 0)
        spool_append(&in->copy, data, *size);
    in->done += *size;
    progress_show(in->name, in->done, in->source.size);
    return TL_OK;
}

bool input_open(input *in, const char *path)
{
    *in = (input){
        .name = is_standard(path) ? "standard input" : path,
        .source = {.struct_size = sizeof(tl_source), .read = read_input, .user = in},
        .descriptor = is_standard(path) ? dup(STDIN_FILENO) : open(path, O_RDONLY),
        .start = -1,
    };
    if (in->descriptor < 0) {
        complain("%s: %s", in->name, strerror(errno));
        return false;
    }
    struct stat about;
    if (fstat(in->descriptor, &about) == 0 && S_ISREG(about.st_mode))
        in->source.size = (uint64_t)about.st_size;
    return true;
}

bool input_open_to_rewind(input *in, const char *path)
{
    if (!input_open(in, path))
        return false;
    in->rewinds = true;
    if (in->source.size > 0)
        in->start = lseek(in->descriptor, 0, SEEK_CUR);
    return true;
}

void input_rewind(input *in)
{
    in->done = 0;
    if (in->start >= 0 && lseek(in->descriptor, (off_t)in->start, SEEK_SET) < 0)
        in->system_error = errno;
}

int input_close(input *in, const tl_error *error)
{
    let_go(in);
    spool_release(&in->copy);
    if (in->system_error != 0) {
        complain("%s: %s", in->name, strerror(in->system_error));
        return EXIT_TROUBLE;
    }
    return error->status == TL_OK ? EXIT_GOOD : report_failure(in->name, error);
}

int input_close_after_writing(input *in, const char *path, const tl_error *error)
{
    if (error->status == TL_ERR_IO && in->system_error == 0)
        in->name = path;
    return input_close(in, error);
}

bool sink_for(const char *path, tl_sink *sink)
{
    *sink = (tl_sink){.struct_size = sizeof(tl_sink)};
    if (!is_standard(path)) {
        sink->path = path;
        return true;
    }
    sink->write = output_write;
    if (console_columns() > 0)
        complain("will not write binary data to a terminal; redirect it, or name a file");
    return console_columns() == 0;
}

uint32_t backups_for(const tl_sink *sink)
{
    tli_file_info file;
    return sink->path && !tli_path_inspect(sink->path, &file) && file.size > 0 ? UINT32_MAX : 0;
}
