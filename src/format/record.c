#include "format/record.h"

const uint8_t *tli_record_open(const tli_scanner *scanner, const uint8_t **at, const uint8_t *end)
{
    uint64_t length;
    *at = tli_scan_head(scanner, TLI_UNSIGNED, "a record's length", *at, end, &length);
    if (!*at)
        return NULL;
    if (length <= (size_t)(end - *at))
        return *at + length;
    tli_fail(scanner->error, TL_ERR_MALFORMED, "a record of %" PRIu64 " bytes overruns its frame",
             length);
    return NULL;
}

bool tli_record_is_node(const uint8_t *at, const uint8_t *end)
{
    tli_head list;
    return tli_head_decode(at, end, &list) || list.major != TLI_LIST || list.next == end ||
           *list.next >> 5 != TLI_TEXT;
}

bool tli_record_parse(tli_scope *scope, uint64_t nesting, const uint8_t *at, const uint8_t *end,
                      tli_record *record)
{
    tli_scanner scanner = {.error = scope->error, .nesting = TLI_MIN(nesting, TLI_MAX_NESTING)};
    const uint8_t *item_end = tli_scan_value(&scanner, 0, at, end);
    if (!item_end)
        return false;
    tl_value list = tli_value_make(scope, 0, TL_TYPE_ABSENT, at, item_end);
    if (item_end != end || tli_record_is_node(at, end) || tl_value_count(list) == 0)
        return tli_fail(scope->error, TL_ERR_MALFORMED,
                        "a record is not one list that starts with its kind");
    *record = (tli_record){.item = at, .end = end, .items = tl_value_items(list)};
    record->kind = tli_value_utf8(tli_next(&record->items));
    return true;
}

bool tli_pass_over(tl_error *error, const char *what, tl_text word)
{
    return (word.size > 0 && word.data[0] == '?') ||
           tli_fail(error, TL_ERR_VERSION, "%s \"%.*s\" is unknown; the file needs a newer program",
                    what, (int)TLI_MIN(word.size, 64), word.data);
}

tl_value tli_next(tl_items *items)
{
    tl_value item;
    tl_items_next(items, &item);
    return item;
}

bool tli_record_done(tl_error *error, const char *kind)
{
    if (error->status == TL_ERR_TYPE || error->status == TL_ERR_RANGE) {
        error->status = TL_ERR_MALFORMED;
        tli_error_prepend(error, "in the %s record: ", kind);
    }
    return !tli_failed(error);
}

tl_text tli_value_string(tl_value value)
{
    tl_text text = tli_value_utf8(value);
    if (!memchr(text.data, 0, text.size))
        return text;
    tli_value_fail(value, TL_ERR_TYPE, "a name holds a NUL");
    return (tl_text){"", 0};
}

bool tli_record_append(tli_memory *memory, tli_bytes *bytes, const void *item, size_t size)
{
    uint8_t length[TLI_LONGEST_HEAD];
    return tli_bytes_append(memory, bytes, length,
                            (size_t)(tli_length_write(length, size) - length)) &&
           tli_bytes_append(memory, bytes, item, size);
}

static const uint8_t chunk_start[] = {24, TLI_CHUNK_HEAD_SIZE - 2, 0x84, 0x65, 'c', 'h', 'u', 'n',
                                      'k'};
enum {
    WIDE_UNSIGNED = 27
};

void tli_chunk_head_write(uint8_t *at, const tli_chunk_head *head)
{
    const uint64_t numbers[] = {head->number, head->nodes_before, head->digest};
    memcpy(at, chunk_start, sizeof chunk_start);
    at += sizeof chunk_start;
    for (size_t i = 0; i < TL_COUNT(numbers); i++, at += TLI_LONGEST_HEAD) {
        *at = WIDE_UNSIGNED;
        tli_store_be(at + 1, numbers[i], 8);
    }
}

bool tli_chunk_head_read(const uint8_t *content, size_t size, tli_chunk_head *head)
{
    uint64_t *const numbers[] = {&head->number, &head->nodes_before, &head->digest};
    if (size < TLI_CHUNK_HEAD_SIZE || memcmp(content, chunk_start, sizeof chunk_start) != 0)
        return false;
    const uint8_t *at = content + sizeof chunk_start;
    for (size_t i = 0; i < TL_COUNT(numbers); i++, at += TLI_LONGEST_HEAD) {
        if (*at != WIDE_UNSIGNED)
            return false;
        *numbers[i] = tli_load_be64(at + 1);
    }
    return true;
}
