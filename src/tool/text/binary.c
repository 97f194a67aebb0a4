#include "text/binary.h"

static const char base64[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
static const char hex[] = "0123456789abcdef0123456789ABCDEF";

/* Both encodings give `width` bits to a digit. */
static void print_digits(buffer *out, tl_bytes bytes, const char *alphabet, unsigned width)
{
    const uint8_t *data = bytes.data;
    uint32_t mask = (1U << width) - 1;
    uint32_t bits = 0;
    unsigned held = 0;
    for (size_t i = 0; i < bytes.size; i++) {
        bits = bits << 8 | data[i];
        for (held += 8; held >= width; held -= width)
            buffer_add_char(out, alphabet[bits >> (held - width) & mask]);
    }
    if (held > 0)
        buffer_add_char(out, alphabet[bits << (width - held) & mask]);
}

static bool parse_digits(buffer *out, tl_text text, const char *alphabet, unsigned width)
{
    uint32_t mask = (1U << width) - 1;
    uint32_t bits = 0;
    unsigned held = 0;
    for (size_t i = 0; i < text.size; i++) {
        const char *digit = text.data[i] != '\0' ? strchr(alphabet, text.data[i]) : NULL;
        if (!digit)
            return false;
        bits = bits << width | ((uint32_t)(digit - alphabet) & mask);
        held += width;
        if (held >= 8) {
            held -= 8;
            buffer_add_char(out, (char)(bits >> held & 0xff));
        }
    }
    return held < width;
}

void print_base64(buffer *out, tl_bytes bytes)
{
    buffer_add_char(out, '"');
    print_digits(out, bytes, base64, 6);
    buffer_repeat(out, "=", (3 - bytes.size % 3) % 3);
    buffer_add_char(out, '"');
}

void print_hex(buffer *out, tl_bytes bytes)
{
    buffer_add_char(out, '"');
    print_digits(out, bytes, hex, 4);
    buffer_add_char(out, '"');
}

bool parse_base64(buffer *out, tl_text text)
{
    for (int i = 0; i < 2 && text.size > 0 && text.data[text.size - 1] == '='; i++)
        text.size--;
    return parse_digits(out, text, base64, 6);
}

bool parse_hex(buffer *out, tl_text text)
{
    return parse_digits(out, text, hex, 4);
}
