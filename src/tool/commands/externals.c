#include "commands/externals.h"

#include "shell/units.h"
#include "text/print.h"

enum {
    MOST_SHOWN = 5
};

bool is_external(const tl_reader *reader, uint64_t id)
{
    const uint64_t *ids = NULL;
    size_t left = tl_reader_externals(reader, &ids);
    while (left > 0 && ids[left - 1] != id)
        left--;
    return left > 0;
}

void print_externals(buffer *out, const tl_reader *reader)
{
    const uint64_t *ids = NULL;
    size_t count = tl_reader_externals(reader, &ids);
    for (size_t i = 0; i < TLI_MIN(count, MOST_SHOWN); i++)
        buffer_format(out, "%s%" PRIu64, i > 0 ? ", " : "", ids[i]);
    if (count > MOST_SHOWN)
        buffer_format(out, " and %s more", count_text(count - MOST_SHOWN).text);
}

void print_externals_as_json(buffer *out, const tl_reader *reader)
{
    const uint64_t *ids = NULL;
    size_t count = tl_reader_externals(reader, &ids);
    print_uint_member(out, "externals", count);
    print_key(out, "external_ids");
    buffer_add_char(out, '[');
    for (size_t i = 0; i < count; i++) {
        print_item(out);
        buffer_add_uint(out, ids[i]);
    }
    buffer_add_char(out, ']');
}
