#include "text/lines.h"

#include "support/buffer.h"
#include "support/failure.h"

#include <errno.h>
#include <iconv.h>
#include <stdlib.h>

enum {
    BLOCK_SIZE = 64 * 1024,
    SIGNATURE_SIZE = 4
};

typedef struct line_reader {
    const tl_source *source;
    line_callback *on_line;
    void *user;
    tl_error *error;
    const char *encoding; /* Null for UTF-8. */
    iconv_t decoder;
    uint64_t line_count;
    buffer line;
    bool ended;
    size_t raw_size;
    char raw[BLOCK_SIZE];
    char decoded[BLOCK_SIZE * 2];
} line_reader;

static bool starts_with(tl_text text, const char *start, size_t size)
{
    return text.size >= size && memcmp(text.data, start, size) == 0;
}

/* JSON starts with an ASCII character, so without a mark the zeros tell. */
static const char *encoding_of(tl_text start)
{
    if (starts_with(start, "\xff\xfe\0\0", 4))
        return "UTF-32LE";
    if (starts_with(start, "\0\0\xfe\xff", 4))
        return "UTF-32BE";
    if (starts_with(start, "\xff\xfe", 2) || (start.size >= 2 && start.data[1] == 0))
        return "UTF-16LE";
    if (starts_with(start, "\xfe\xff", 2) || starts_with(start, "\0", 1))
        return "UTF-16BE";
    return NULL;
}

static bool end_line(line_reader *reader)
{
    tl_text line = buffer_text(&reader->line);
    reader->line.size = 0;
    /* Any line may have a mark, because people join files with cat. */
    if (starts_with(line, "\xef\xbb\xbf", 3))
        line = (tl_text){line.data + 3, line.size - 3};
    return reader->on_line(reader->user, line, ++reader->line_count);
}

static bool split(line_reader *reader, const char *text, size_t size)
{
    while (size > 0) {
        const char *newline = memchr(text, '\n', size);
        size_t taken = newline ? (size_t)(newline - text) + 1 : size;
        buffer_add(&reader->line, text, taken);
        if (newline && !end_line(reader))
            return false;
        text += taken;
        size -= taken;
    }
    return true;
}

/* A character that the block's end cuts in two stays in `raw`. */
static bool decode_and_split(line_reader *reader)
{
    char *in = reader->raw;
    char *out = reader->decoded;
    size_t room = sizeof reader->decoded;
    bool invalid = iconv(reader->decoder, &in, &reader->raw_size, &out, &room) == (size_t)-1 &&
                   (errno == EILSEQ || reader->ended);
    memmove(reader->raw, in, reader->raw_size);
    if (!split(reader, reader->decoded, sizeof reader->decoded - room))
        return false;
    return !invalid || FAIL_AT(reader->error, reader->line_count + 1, "the text is not valid %s",
                               reader->encoding);
}

static bool fill(line_reader *reader)
{
    size_t size = 0;
    if (reader->source->read(reader->source->user, reader->raw + reader->raw_size,
                             sizeof reader->raw - reader->raw_size, &size) != TL_OK)
        return tli_fail(reader->error, TL_ERR_IO, "cannot read the text");
    reader->raw_size += size;
    reader->ended = size == 0;
    return true;
}

static bool choose_encoding(line_reader *reader)
{
    while (reader->raw_size < SIGNATURE_SIZE && !reader->ended) {
        if (!fill(reader))
            return false;
    }
    tl_text start = {reader->raw, reader->raw_size};
    if (start.size >= SIGNATURE_SIZE && memcmp(start.data + 1, "\x2a\x4d\x18", 3) == 0)
        return FAIL_AT(reader->error, 1,
                       "this is a binary save, not text; `dump` makes text of it");
    const char *encoding = encoding_of(start);
    if (!encoding)
        return true;
    reader->decoder = iconv_open("UTF-8", encoding);
    if ((intptr_t)reader->decoder == -1)
        return tli_fail(reader->error, TL_ERR_IO, "this system cannot decode %s", encoding);
    reader->encoding = encoding;
    return true;
}

static bool read_all(line_reader *reader)
{
    for (;;) {
        if (reader->encoding) {
            if (!decode_and_split(reader))
                return false;
        } else {
            if (!split(reader, reader->raw, reader->raw_size))
                return false;
            reader->raw_size = 0;
        }
        if (reader->ended)
            return split(reader, "\n", 1);
        if (!fill(reader))
            return false;
    }
}

bool lines_read(const tl_source *source, line_callback *on_line, void *user, tl_error *error)
{
    line_reader *reader = calloc(1, sizeof *reader);
    MUST(reader);
    reader->source = source;
    reader->on_line = on_line;
    reader->user = user;
    reader->error = error;
    bool ok = choose_encoding(reader) && read_all(reader);
    if (reader->encoding)
        iconv_close(reader->decoder);
    buffer_release(&reader->line);
    free(reader);
    return ok;
}
