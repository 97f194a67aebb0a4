#include "support/escape.h"

#include "base/utf8.h"

enum {
    INVALID = 0x110000
};

static bool is_continuation(char byte)
{
    return ((uint8_t)byte & 0xc0) == 0x80;
}

/* The character at the start of `text`, or INVALID with a size of one. */
static uint32_t decode(const char *text, size_t left, size_t *size)
{
    const uint8_t *at = (const uint8_t *)text;
    *size = tli_utf8_character(at, at + left);
    if (*size <= 1) {
        bool valid = *size == 1;
        *size = 1;
        return valid ? *at : INVALID;
    }
    uint32_t code = *at & 0x7fU >> *size;
    for (size_t i = 1; i < *size; i++)
        code = code << 6 | (at[i] & 0x3fU);
    return code;
}

static bool is_unsafe(uint32_t code)
{
    return code < 0x20 || (code >= 0x7f && code <= 0x9f) || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069) || code == 0xfffe || code == 0xffff ||
           code == INVALID;
}

static void print_escape(buffer *out, uint32_t code)
{
    static const char characters[] = "\"\\\b\f\n\r\t";
    const char *known = code > 0 && code < 0x80 ? strchr(characters, (int)code) : NULL;
    if (known)
        buffer_format(out, "\\%c", "\"\\bfnrt"[known - characters]);
    else
        buffer_format(out, "\\u%04x", code == INVALID ? 0xfffdU : (unsigned)code);
}

static void print_escaped(buffer *out, tl_text text, bool quoted)
{
    size_t printed = 0;
    for (size_t at = 0, size = 0; at < text.size; at += size) {
        size = 1;
        if (text.data[at] > '"' && text.data[at] <= '~' && text.data[at] != '\\')
            continue;
        uint32_t code = decode(text.data + at, text.size - at, &size);
        if (is_unsafe(code) || (quoted && (code == '"' || code == '\\'))) {
            buffer_add(out, text.data + printed, at - printed);
            print_escape(out, code);
            printed = at + size;
        }
    }
    if (printed < text.size)
        buffer_add(out, text.data + printed, text.size - printed);
}

void print_quoted(buffer *out, tl_text text)
{
    buffer_add_char(out, '"');
    print_escaped(out, text, true);
    buffer_add_char(out, '"');
}

void print_plain(buffer *out, tl_text text)
{
    print_escaped(out, text, false);
}

void cut_short(buffer *out, size_t start, size_t limit)
{
    if (out->size - start <= limit)
        return;
    out->size = start + limit;
    while (out->size > start && is_continuation(out->data[out->size]))
        out->size--;
    buffer_add_string(out, "...");
}

excerpt excerpt_of(tl_text text)
{
    excerpt result = {{0}};
    buffer shown = {0};
    if (text.size > sizeof result.text)
        text.size = sizeof result.text;
    print_plain(&shown, text);
    cut_short(&shown, 0, sizeof result.text - 8);
    if (shown.size > 0)
        memcpy(result.text, shown.data, shown.size);
    buffer_release(&shown);
    return result;
}
