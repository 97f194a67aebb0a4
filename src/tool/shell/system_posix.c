#include "shell/system.h"

#include <fcntl.h>
#include <langinfo.h>
#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <wchar.h>

void system_prepare(void)
{
    /* A parent may have left it ignored, and a closed pipe should end the program quietly. */
    signal(SIGPIPE, SIG_DFL);
    setlocale(LC_CTYPE, "");
}

double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

size_t terminal_columns(int descriptor)
{
    struct winsize window = {0};
    if (!isatty(descriptor))
        return 0;
    return ioctl(descriptor, TIOCGWINSZ, &window) == 0 && window.ws_col > 0 ? window.ws_col : 80;
}

bool terminal_is_utf8(void)
{
    return strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
}

size_t character_width(tl_text text)
{
    wchar_t wide = 0;
    mbstate_t state = {0};
    int width = mbrtowc(&wide, text.data, text.size, &state) <= 4 ? wcwidth(wide) : -1;
    return width < 0 ? 1 : (size_t)width;
}

const char *temporary_folder(void)
{
    const char *folder = getenv("TMPDIR");
    return folder && folder[0] != '\0' ? folder : "/tmp";
}

int open_temporary(char *pattern)
{
    int descriptor = mkstemp(pattern);
    if (descriptor >= 0)
        (void)unlink(pattern);
    return descriptor;
}
