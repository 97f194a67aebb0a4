#include "shell/console.h"

#include "base/platform.h"
#include "shell/system.h"
#include "shell/units.h"
#include "support/escape.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    FLUSH_SIZE = 64 * 1024,
    BAR_WIDTH = 24
};

#define BAR_INTERVAL UINT64_C(100000000) /* Nanoseconds. */

static struct {
    buffer out;
    size_t columns;
    bool colour;
    bool utf8;
    bool writes_to_file;
    bool bar_allowed;
    bool bar_shown;
    uint64_t next_bar;
} console;

void console_open(colour_mode mode)
{
    system_prepare();
    const char *terminal = getenv("TERM");
    const char *no_colour = getenv("NO_COLOR");
    bool capable = !terminal || strcmp(terminal, "dumb") != 0;
    struct stat about;
    console.columns = terminal_columns(STDOUT_FILENO);
    console.colour = mode == COLOUR_ALWAYS || (mode == COLOUR_AUTO && console.columns > 0 &&
                                               capable && !(no_colour && no_colour[0] != '\0'));
    console.utf8 = terminal_is_utf8();
    console.writes_to_file = fstat(STDOUT_FILENO, &about) == 0 && S_ISREG(about.st_mode);
    console.bar_allowed = capable && terminal_columns(STDERR_FILENO) > 0;
    console.next_bar = tli_now() + 3 * BAR_INTERVAL;
}

size_t console_columns(void)
{
    return console.columns;
}

const char *glyph(const char *fancy, const char *ascii)
{
    return console.utf8 ? fancy : ascii;
}

size_t text_width(tl_text text)
{
    size_t width = 0;
    for (size_t at = 0; at < text.size; at++) {
        uint8_t byte = (uint8_t)text.data[at];
        if (byte >= 0xc0 && console.utf8)
            width += character_width((tl_text){text.data + at, text.size - at});
        else
            width += (byte & 0xc0) != 0x80;
    }
    return width;
}

static void progress_clear(void)
{
    if (console.bar_shown)
        fputs("\r\033[K", stderr);
    console.bar_shown = false;
}

void progress_show(const char *name, uint64_t done, uint64_t total)
{
    if (!console.bar_allowed || tli_now() < console.next_bar)
        return;
    console.next_bar = tli_now() + BAR_INTERVAL;
    buffer line = {0};
    if (total > 0 && done <= total) {
        size_t filled = (size_t)(done * BAR_WIDTH / total);
        buffer_repeat(&line, glyph("█", "#"), filled);
        buffer_repeat(&line, glyph("░", "."), BAR_WIDTH - filled);
        buffer_format(&line, " %3d%% ", (int)(done * 100 / total));
    }
    buffer_format(&line, "%s of %s", size_text(done).text, excerpt_of(text_of(name)).text);
    /* With wrapping off, a narrow terminal cuts the line rather than scrolling. */
    fprintf(stderr, "\r\033[?7l%.*s\033[K\033[?7h", (int)line.size, buffer_text(&line).data);
    console.bar_shown = true;
    buffer_release(&line);
}

buffer *output(void)
{
    return &console.out;
}

bool output_write(void *unused, const void *data, size_t size)
{
    (void)unused;
    /* Output that may reach the terminal, through a pager perhaps, must not mix with the bar. */
    if (!console.writes_to_file) {
        progress_clear();
        console.bar_allowed = false;
    }
    if (fwrite(data, 1, size, stdout) != size || fflush(stdout) != 0) {
        complain("cannot write to standard output: %s", strerror(errno));
        exit(EXIT_TROUBLE);
    }
    return true;
}

void output_flush(void)
{
    progress_clear();
    size_t size = console.out.size;
    console.out.size = 0;
    if (size > 0)
        output_write(NULL, console.out.data, size);
}

void end_line(void)
{
    buffer_add_char(&console.out, '\n');
    if (console.out.size >= FLUSH_SIZE)
        output_flush();
}

void paint(colour shade)
{
    static const char *const codes[] = {
        [PLAIN] = "\033[0m",  [BOLD] = "\033[1m",    [DIM] = "\033[2m",   [RED] = "\033[31m",
        [GREEN] = "\033[32m", [YELLOW] = "\033[33m", [CYAN] = "\033[36m",
    };
    if (console.colour)
        buffer_add_string(&console.out, codes[shade]);
}

void say_in(colour shade, const char *trusted)
{
    paint(shade);
    buffer_add_string(&console.out, trusted);
    paint(PLAIN);
}

void complain(const char *format, ...)
{
    char message[8192];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    buffer safe = {0};
    print_plain(&safe, text_of(message));
    output_flush();
    fprintf(stderr, "treeline: %.*s\n", (int)safe.size, buffer_text(&safe).data);
    buffer_release(&safe);
}

int report_failure(const char *name, const tl_error *error)
{
    complain("%s: %s", name, error->message);
    return error->status == TL_ERR_IO || error->status == TL_ERR_MEMORY ? EXIT_TROUBLE
                                                                        : EXIT_BAD_DATA;
}
