#include "format/header.h"

#include "base/utf8.h"

/* A skippable frame of 20 bytes, and the signature. */
static const uint8_t signature[] = {0x54, 0x2a, 0x4d, 0x18, 20,  0,   0,   0,
                                    'T',  'r',  'e',  'e',  'l', 'i', 'n', 'e'};

void tli_preamble_write(uint8_t *at, const tl_header *header)
{
    memcpy(at, signature, sizeof signature);
    tli_store_le32(at + sizeof signature, TL_FORMAT_VERSION);
    tli_store_le32(at + sizeof signature + 4, header->save_version);
    tli_store_le32(at + sizeof signature + 8, header->kind);
}

bool tli_preamble_read(const uint8_t *at, size_t size, tli_preamble *preamble, tl_error *error)
{
    size_t compared = TLI_MIN(size, sizeof signature);
    size_t wrong = 0;
    for (size_t i = 0; i < compared; i++)
        wrong += at[i] != signature[i];
    if (wrong == 1 && compared == sizeof signature)
        return tli_fail(error, TL_ERR_DAMAGED,
                        "the file is damaged: its signature has a wrong byte");
    if (wrong)
        return tli_fail(error, TL_ERR_NOT_TREELINE, "not a Treeline file: it lacks the signature");
    if (size < TLI_PREAMBLE_SIZE)
        return tli_fail(error, TL_ERR_TRUNCATED, "the file is truncated: %s",
                        size ? "it stops inside the preamble" : "it is empty");
    at += sizeof signature;
    *preamble = (tli_preamble){tli_load_le32(at), tli_load_le32(at + 4), tli_load_le32(at + 8)};
    return true;
}

typedef enum form {
    STRING,
    U32,
    U64,
    I64,
    VALUE,
    DEPENDENCIES,
    THUMBNAIL
} form;

/* A member that is zero or empty is left out. */
static const struct member {
    const char *key;
    form form;
    size_t offset;
} members[] = {
    {"game", STRING, offsetof(tl_header, game)},
    {"save_version", U32, offsetof(tl_header, save_version)},
    {"kind", U32, offsetof(tl_header, kind)},
    {"build", U64, offsetof(tl_header, build)},
    {"title", STRING, offsetof(tl_header, title)},
    {"date", I64, offsetof(tl_header, date)},
    {"play_time", U64, offsetof(tl_header, play_time)},
    {"map", STRING, offsetof(tl_header, map)},
    {"entity_count", U64, offsetof(tl_header, entity_count)},
    {"dependencies", DEPENDENCIES, offsetof(tl_header, dependency_count)},
    {"fields", VALUE, offsetof(tl_header, fields)},
    {"restart", VALUE, offsetof(tl_header, restart)},
    {"thumbnail", THUMBNAIL, offsetof(tl_header, thumbnail.size)},
};

static size_t number_size(form form)
{
    return form == U32 ? 4 : form == U64 || form == I64 ? 8 : sizeof(size_t);
}

static bool is_empty(const struct member *member, const void *at)
{
    if (member->form == STRING)
        return !*(const char *const *)at || !**(const char *const *)at;
    if (member->form == VALUE)
        return ((const tl_value *)at)->type == TL_TYPE_ABSENT;
    return tli_load_bits(at, number_size(member->form)) == 0;
}

/* A menu shows these strings, so they are UTF-8 whatever was given. */
static void put_mended(tl_out *out, const char *text)
{
    tli_bytes mended = {0};
    for (tl_text rest = {text, text ? strlen(text) : 0};
         rest.size > 0 && !tli_failed(out->error);) {
        tl_text character = tli_utf8_take_mended(&rest);
        (void)tli_bytes_append(out->memory, &mended, character.data, character.size);
    }
    tl_put_text(out, (const char *)mended.items, mended.count);
    TLI_ARRAY_RELEASE(out->memory, &mended);
}

static void put_dependencies(tl_out *out, const tl_header *header)
{
    if (!header->dependencies)
        tli_fail(out->error, TL_ERR_USAGE, "a count without dependencies");
    tl_put_begin_map(out);
    for (size_t i = 0; header->dependencies && i < header->dependency_count; i++) {
        put_mended(out, header->dependencies[i].name);
        put_mended(out, header->dependencies[i].version);
    }
    tl_put_end(out);
}

void tli_put_header_record(tl_out *out, const tl_header *header)
{
    tl_put_begin_list(out);
    tl_put_string(out, "header");
    tl_put_begin_map(out);
    tl_put_string(out, "format");
    tl_put_uint(out, TL_FORMAT_VERSION);
    for (size_t i = 0; i < TL_COUNT(members) && !tli_failed(out->error); i++) {
        const struct member *member = &members[i];
        const void *at = (const char *)header + member->offset;
        if (is_empty(member, at))
            continue;
        tl_put_string(out, member->key);
        if (member->form == STRING)
            put_mended(out, *(const char *const *)at);
        else if (member->form == VALUE)
            tl_put_value(out, *(const tl_value *)at);
        else if (member->form == DEPENDENCIES)
            put_dependencies(out, header);
        else if (member->form == I64)
            tl_put_int(out, *(const int64_t *)at);
        else
            tl_put_uint(out, tli_load_bits(at, number_size(member->form)));
        if (tli_failed(out->error))
            tli_error_prepend(out->error, "header.%s: ", member->key);
    }
    tl_put_end(out);
    tl_put_end(out);
}

void tli_put_thumbnail_record(tl_out *out, tl_bytes thumbnail)
{
    tl_put_begin_list(out);
    tl_put_string(out, "thumbnail");
    tl_put_bytes(out, thumbnail.data, thumbnail.size);
    tl_put_end(out);
}

/* The one item after the kind, of the one record in `content`; absent on failure. */
static tl_value read_only_item(tli_scope *scope, uint64_t nesting, tl_bytes content,
                               const char *kind)
{
    tli_scanner scanner = {.error = scope->error};
    const uint8_t *at = content.data;
    const uint8_t *end = at + content.size;
    const uint8_t *record_end = tli_record_open(&scanner, &at, end);
    tli_record record;
    if (record_end && tli_record_parse(scope, nesting, at, record_end, &record)) {
        tl_value item = tli_next(&record.items);
        if (tli_text_is(record.kind, kind) && record_end == end && item.type != TL_TYPE_ABSENT &&
            tli_next(&record.items).type == TL_TYPE_ABSENT)
            return item;
    }
    tli_fail(scope->error, TL_ERR_MALFORMED, "the frame does not hold the %s", kind);
    return (tl_value){0};
}

static const char *read_string(tli_memory *memory, tli_arena *arena, tl_value value)
{
    tl_text text = tli_value_string(value);
    return tli_arena_copy(memory, arena, text.data, text.size);
}

static void read_dependencies(tli_memory *memory, tli_arena *arena, tl_value map, tl_header *header)
{
    size_t count = map.type == TL_TYPE_MAP ? tl_value_count(map) : tli_value_mismatch(map, "map");
    tl_dependency *list = tli_arena_allocate(memory, arena, count, sizeof *list);
    tl_items items = tl_value_items(map);
    for (size_t i = 0; i < count && !tli_failed(memory->error); i++) {
        list[i].name = read_string(memory, arena, tli_next(&items));
        list[i].version = read_string(memory, arena, tli_next(&items));
    }
    header->dependencies = list;
    header->dependency_count = count;
}

static void read_member(tli_memory *memory, tli_arena *arena, tl_text key, tl_value value,
                        tli_header *header)
{
    const struct member *member = members;
    while (member < members + TL_COUNT(members) && !tli_text_is(key, member->key))
        member++;
    if (member == members + TL_COUNT(members)) {
        if (tli_text_is(key, "format"))
            tli_value_to_integer(value, false, &header->format, sizeof header->format);
        else if (!header->unknown_key.data && (key.size == 0 || key.data[0] != '?'))
            header->unknown_key = key;
        return;
    }
    void *at = (char *)&header->header + member->offset;
    if (member->form == STRING)
        *(const char **)at = read_string(memory, arena, value);
    else if (member->form == VALUE)
        *(tl_value *)at = value;
    else if (member->form == DEPENDENCIES)
        read_dependencies(memory, arena, value, &header->header);
    else
        tli_value_to_integer(value, member->form == I64, at, number_size(member->form));
}

bool tli_header_read(tli_memory *memory, tli_arena *arena, tli_scope *scope,
                     const tl_limits *limits, tl_bytes content, tli_header *header)
{
    tl_value absent = {.private_scope = scope};
    *header = (tli_header){
        .header = {.game = "", .title = "", .map = "", .fields = absent, .restart = absent}};
    tl_value map = read_only_item(scope, limits->nesting + TLI_HEADER_NESTING, content, "header");
    if (map.type != TL_TYPE_MAP)
        tli_value_mismatch(map, "map");
    tl_items items = tl_value_items(map);
    for (tl_value key; !tli_failed(scope->error) && tl_items_next(&items, &key);)
        read_member(memory, arena, tli_value_utf8(key), tli_next(&items), header);
    if (header->format == 0)
        tli_fail(scope->error, TL_ERR_MALFORMED, "the header gives no format version");
    return tli_record_done(scope->error, "header");
}

bool tli_thumbnail_read(tli_scope *scope, tl_bytes content, tl_bytes *thumbnail)
{
    tl_bytes found = tli_value_raw(read_only_item(scope, TLI_MAX_NESTING, content, "thumbnail"));
    if (found.size != thumbnail->size)
        tli_fail(scope->error, TL_ERR_MALFORMED, "the thumbnail is not of the size in the header");
    if (!tli_record_done(scope->error, "thumbnail"))
        return false;
    *thumbnail = found;
    return true;
}

bool tli_header_check_version(const tli_header *header, tl_error *error)
{
    if (header->format > TL_FORMAT_VERSION)
        return tli_fail(error, TL_ERR_VERSION,
                        "the file has format version %" PRIu32 "; this program reads up to %d",
                        header->format, TL_FORMAT_VERSION);
    return !header->unknown_key.data || tli_pass_over(error, "header key", header->unknown_key);
}
