/* Standard output and standard error: colour, the progress bar, complaints and exit statuses. */
#ifndef TOOL_CONSOLE_H
#define TOOL_CONSOLE_H

#include "support/buffer.h"

typedef enum colour_mode {
    COLOUR_AUTO,
    COLOUR_ALWAYS,
    COLOUR_NEVER
} colour_mode;

typedef enum colour {
    PLAIN,
    BOLD,
    DIM,
    RED,
    GREEN,
    YELLOW,
    CYAN
} colour;

void console_open(colour_mode mode);
/* The terminal's width; zero if standard output is not one. */
size_t console_columns(void);
/* `fancy` where the locale is UTF-8, and otherwise `ascii`. */
const char *glyph(const char *fancy, const char *ascii);
/* The columns that UTF-8 text takes. */
size_t text_width(tl_text text);

/* What is on its way to standard output. If it cannot be written, the program ends. */
buffer *output(void);
void output_flush(void);
/* Adds a newline, and flushes once enough has gathered. */
void end_line(void);
/* A sink's `write` for standard output. */
bool output_write(void *unused, const void *data, size_t size);

/* Switches the colour of the output, if colour is on. */
void paint(colour shade);
void say_in(colour shade, const char *trusted);

/* Shows a bar on a terminal once a job has taken a while. `total` is zero if unknown. */
void progress_show(const char *name, uint64_t done, uint64_t total);

/* Prints a line on standard error, made safe for the terminal. */
void complain(const char *format, ...) TLI_PRINTF(1, 2);
/* Complains of `error` in the file `name`, and returns the exit status for it. */
int report_failure(const char *name, const tl_error *error);

#endif
