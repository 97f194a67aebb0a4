/* UTF-8 as RFC 3629 defines it: no overlong forms, no surrogates, nothing past U+10FFFF. */
#ifndef TLI_UTF8_H
#define TLI_UTF8_H

#include "base/compiler.h"
#include "treeline/base.h"

/* The size of the character at `at`, which is before `end`; zero if it is not one. */
size_t tli_utf8_character(const uint8_t *at, const uint8_t *end);

/* Takes the first character of `*text`, which is not empty. Where there is none it gives U+FFFD. */
tl_text tli_utf8_take_mended(tl_text *text);
/* Whether `mended` is what that makes of `text`. */
bool tli_utf8_mends_to(const char *text, const char *mended);

/* As tl_is_utf8, and quicker for ASCII. It reads up to 8 bytes past the end. */
TLI_INLINE bool tli_is_utf8_padded(const uint8_t *text, size_t size)
{
    uint64_t bits = 0;
    size_t i = 0;
    for (; i + 8 <= size; i += 8)
        bits |= tli_load_le64(text + i);
    bits |= tli_load_le64(text + i) & ~(UINT64_MAX << 8 * (size - i));
    return !(bits & 0x8080808080808080U) || tl_is_utf8(text, size);
}

#endif
