#include "base/utf8.h"

#include <string.h>

size_t tli_utf8_character(const uint8_t *at, const uint8_t *end)
{
    uint8_t first = at[0];
    if (first < 0x80)
        return 1;
    size_t size = first < 0xe0 ? 2 : first < 0xf0 ? 3 : 4;
    if (first < 0xc2 || first > 0xf4 || size > (size_t)(end - at))
        return 0;
    uint8_t low = first == 0xe0 ? 0xa0 : first == 0xf0 ? 0x90 : 0x80;
    uint8_t high = first == 0xed ? 0x9f : first == 0xf4 ? 0x8f : 0xbf;
    if (at[1] < low || at[1] > high)
        return 0;
    for (size_t i = 2; i < size; i++)
        if ((at[i] & 0xc0) != 0x80)
            return 0;
    return size;
}

tl_text tli_utf8_take_mended(tl_text *text)
{
    const uint8_t *at = (const uint8_t *)text->data;
    tl_text taken = {text->data, tli_utf8_character(at, at + text->size)};
    size_t size = TLI_MAX(taken.size, 1);
    while (!taken.size && size < TLI_MIN(text->size, 3) && (at[size] & 0xc0) == 0x80)
        size++;
    *text = (tl_text){text->data + size, text->size - size};
    return taken.size ? taken : (tl_text){"\xef\xbf\xbd", 3};
}

bool tli_utf8_mends_to(const char *text, const char *mended)
{
    for (tl_text rest = {text, strlen(text)}; rest.size > 0;) {
        tl_text character = tli_utf8_take_mended(&rest);
        if (strncmp(mended, character.data, character.size) != 0)
            return false;
        mended += character.size;
    }
    return *mended == '\0';
}

bool tl_is_utf8(const void *text, size_t size)
{
    const uint8_t *at = text;
    while (size > 0) {
        uint64_t word = 0x80;
        if (size >= sizeof word)
            memcpy(&word, at, sizeof word);
        size_t step = word & 0x8080808080808080U ? tli_utf8_character(at, at + size) : sizeof word;
        if (step == 0)
            return false;
        at += step;
        size -= step;
    }
    return true;
}
