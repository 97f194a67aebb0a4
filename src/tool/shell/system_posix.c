#include "shell/system.h"

#include <langinfo.h>
#include <locale.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <wchar.h>

void system_prepare(void)
{
    /* A parent may have left it ignored, and a closed pipe should end the program quietly. */
    signal(SIGPIPE, SIG_DFL);
    setlocale(LC_CTYPE, "");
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
