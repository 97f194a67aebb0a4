/* The files named on the command line, where `-` is standard input or output. */
#ifndef TOOL_FILES_H
#define TOOL_FILES_H

#include "shell/spool.h"
#include "treeline/stream.h"

/* It must not move while open. Reading it drives the progress bar. */
typedef struct input {
    const char *name; /* For messages. */
    tl_source source;
    int descriptor;
    int system_error;
    uint64_t done;
    bool rewinds;
    int64_t start; /* Where a file that rewinds began. Negative for a pipe, which has a copy. */
    spool copy;
} input;

/* Complains and is false if the file cannot be opened. */
bool input_open(input *in, const char *path);
/* The same for a command that may read it again. */
bool input_open_to_rewind(input *in, const char *path);
void input_rewind(input *in);
/* Complains of `error`, if it is one, and returns the exit status. */
int input_close(input *in, const tl_error *error);
/* The same for a command that also writes to `path`, which may be the one at fault. */
int input_close_after_writing(input *in, const char *path, const tl_error *error);

/* Complains and is false if `path` would send binary data to a terminal. */
bool sink_for(const char *path, tl_sink *sink);
/* The option that keeps what the sink would replace, and drops no older backup for it. */
uint32_t backups_for(const tl_sink *sink);

#endif
