/* treeline.manifest makes arguments and narrow paths UTF-8. */
#include "shell/system.h"

#include <fcntl.h>
#include <io.h>
#include <stdlib.h>
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

static UINT first_code_page;

static HANDLE handle_of(int descriptor)
{
    return (HANDLE)_get_osfhandle(descriptor);
}

static void restore_code_page(void)
{
    (void)SetConsoleOutputCP(first_code_page);
}

void system_prepare(void)
{
    _fmode = _O_BINARY;
    for (int descriptor = 0; descriptor <= 2; descriptor++) {
        DWORD mode;
        (void)_setmode(descriptor, _O_BINARY);
        if (descriptor > 0 && GetConsoleMode(handle_of(descriptor), &mode))
            (void)SetConsoleMode(handle_of(descriptor), mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
    }
    UINT code_page = GetConsoleOutputCP();
    if (code_page != CP_UTF8 && SetConsoleOutputCP(CP_UTF8)) {
        first_code_page = code_page;
        (void)atexit(restore_code_page);
    }
}

size_t terminal_columns(int descriptor)
{
    CONSOLE_SCREEN_BUFFER_INFO screen;
    if (!GetConsoleScreenBufferInfo(handle_of(descriptor), &screen))
        return 0;
    return (size_t)(screen.srWindow.Right - screen.srWindow.Left + 1);
}

bool terminal_is_utf8(void)
{
    return GetConsoleOutputCP() == CP_UTF8;
}

/* Windows has no wcwidth, but knows ideographs, kana and marks. */
size_t character_width(tl_text text)
{
    wchar_t wide[4];
    WORD kind = 0;
    int size = text.size < TL_COUNT(wide) ? (int)text.size : (int)TL_COUNT(wide);
    if (MultiByteToWideChar(CP_UTF8, 0, text.data, size, wide, TL_COUNT(wide)) > 0)
        (void)GetStringTypeW(CT_CTYPE3, wide, 1, &kind);
    if (kind & C3_HALFWIDTH)
        return 1;
    if (kind & (C3_FULLWIDTH | C3_IDEOGRAPH | C3_HIRAGANA | C3_KATAKANA | C3_HIGHSURROGATE))
        return 2;
    return (kind & C3_NONSPACING) && !(kind & C3_ALPHA) ? 0 : 1;
}
