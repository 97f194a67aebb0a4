#include "limits/forge.h"

#include "format/header.h"
#include "support/require.h"

static void must(const forge *maker, bool succeeded)
{
    REQUIRE(succeeded, "forging failed: %s", maker->error.message);
}

/* The next head, or a break if there is none. */
static tli_head take(const uint8_t **at, const uint8_t *end)
{
    tli_head token;
    if (tli_head_decode(*at, end, &token))
        token = (tli_head){.next = end, .major = TLI_BREAK};
    *at = token.next;
    return token;
}

bool forge_is_kind(tl_bytes item, const char *kind)
{
    const uint8_t *at = item.data;
    const uint8_t *end = at + item.size;
    if (take(&at, end).major != TLI_LIST)
        return false;
    tli_head word = take(&at, end);
    return word.major == TLI_TEXT &&
           tli_text_is((tl_text){(const char *)at - word.argument, (size_t)word.argument}, kind);
}

static bool has_id(tl_bytes node)
{
    const uint8_t *at = node.data;
    const uint8_t *end = at + node.size;
    take(&at, end); /* The list. */
    take(&at, end); /* The layout. */
    if (take(&at, end).major == TLI_LIST) {
        take(&at, end); /* The depth. */
        take(&at, end); /* The slot. */
    }
    return take(&at, end).argument != 0;
}

/* The preamble repeats three numbers of the header, as far as that can be read. */
static void add_preamble(forge *maker, tl_bytes content)
{
    tl_error ignored = {0};
    tli_memory memory;
    tli_memory_init(&memory, NULL, UINT64_MAX, &ignored);
    tli_arena arena = {0};
    tli_scope scope = {.error = &ignored};
    tl_limits limits = tli_limits(NULL, &(tl_error){0});
    tli_header header;
    tli_header_read(&memory, &arena, &scope, &limits, content, &header);

    uint8_t preamble[TLI_PREAMBLE_SIZE];
    tli_preamble_write(preamble, &header.header);
    tli_store_le32(preamble + TLI_PREAMBLE_SIZE - sizeof(tli_preamble), header.format);
    must(maker, tli_bytes_append(&maker->memory, &maker->file, preamble, sizeof preamble));
    tli_arena_release(&memory, &arena);
}

static tl_bytes content_of(const forge *maker)
{
    return (tl_bytes){maker->chunk.items, maker->chunk.count};
}

static void add_frame(forge *maker)
{
    tli_bytes *file = &maker->file;
    must(maker,
         tli_frame_write(&maker->compressor, &maker->memory, file, content_of(maker), false));
    maker->head.digest =
        tli_digest(maker->head.digest, tli_frame_checksum(file->items + file->count));
    maker->chunk.count = 0;
}

void forge_head(forge *maker, tli_bytes *bytes, tli_major major, uint64_t argument, size_t width)
{
    uint8_t head[TLI_LONGEST_HEAD];
    size_t size = (size_t)(tli_head_encode(head, major, argument) - head);
    if (size < 1 + width)
        size = (size_t)(tli_wide_write(head, major, argument, width) - head);
    must(maker, tli_bytes_append(&maker->memory, bytes, head, size));
}

static void append_record(forge *maker, tl_bytes item)
{
    forge_head(maker, &maker->chunk, TLI_UNSIGNED, item.size, maker->length_width);
    must(maker, tli_bytes_append(&maker->memory, &maker->chunk, item.data, item.size));
}

void forge_open(forge *maker, tl_bytes header)
{
    *maker = (forge){.head.digest = TLI_FIRST_DIGEST, .length_width = 1};
    tli_memory_init(&maker->memory, NULL, UINT64_MAX, &maker->error);
    append_record(maker, header.size ? header : LITERAL("\202\146header\241\146format\1"));
    /* The library's readers look past the end of what they read. */
    must(maker, TLI_RESERVE(&maker->memory, &maker->chunk, TLI_SLACK));
    add_preamble(maker, content_of(maker));
    add_frame(maker);
}

void forge_lone_record(forge *maker, tl_bytes item)
{
    forge_end_chunk(maker);
    append_record(maker, item);
    add_frame(maker);
}

static void begin_chunk(forge *maker)
{
    if (maker->chunk.count > 0)
        return;
    uint8_t head[TLI_CHUNK_HEAD_SIZE];
    maker->head.nodes_before = maker->end.nodes;
    tli_chunk_head_write(head, &maker->head);
    must(maker, tli_bytes_append(&maker->memory, &maker->chunk, head, sizeof head));
}

void forge_end_chunk(forge *maker)
{
    if (maker->chunk.count == 0)
        return;
    add_frame(maker);
    maker->head.number++;
}

void forge_bytes(forge *maker, tl_bytes bytes)
{
    begin_chunk(maker);
    must(maker, tli_bytes_append(&maker->memory, &maker->chunk, bytes.data, bytes.size));
}

void forge_record(forge *maker, tl_bytes item)
{
    if (!maker->long_chunks && maker->chunk.count + TLI_LONGEST_HEAD + item.size > TLI_CHUNK_SIZE)
        forge_end_chunk(maker);
    begin_chunk(maker);
    append_record(maker, item);
    if (tli_record_is_node(item.data, (const uint8_t *)item.data + item.size)) {
        maker->end.nodes++;
        maker->end.entities += has_id(item);
    } else if (forge_is_kind(item, "layout") || forge_is_kind(item, "name") ||
               forge_is_kind(item, "external")) {
        maker->end.declaration_count++;
        must(maker, tli_bytes_append(&maker->memory, &maker->declarations, item.data, item.size));
    } else if (forge_is_kind(item, "end")) {
        maker->ended = true;
    }
}

void forge_filler(forge *maker, size_t size)
{
    tli_bytes item = {0};
    must(maker, tli_bytes_append(&maker->memory, &item, "\202\141?", 3));
    forge_head(maker, &item, TLI_BYTES, size, 4);
    must(maker, TLI_RESERVE(&maker->memory, &item, size));
    memset(item.items + item.count, 0, size);
    forge_record(maker, (tl_bytes){item.items, item.count + size});
    TLI_ARRAY_RELEASE(&maker->memory, &item);
}

tl_buffer forge_close(forge *maker)
{
    forge_end_chunk(maker);
    if (!maker->ended) {
        begin_chunk(maker);
        maker->end.declarations = (tl_bytes){maker->declarations.items, maker->declarations.count};
        must(maker, tli_end_append(&maker->memory, &maker->chunk, &maker->end));
        forge_end_chunk(maker);
    }
    tli_compressor_release(&maker->compressor);
    TLI_ARRAY_RELEASE(&maker->memory, &maker->chunk);
    TLI_ARRAY_RELEASE(&maker->memory, &maker->declarations);
    return (tl_buffer){maker->file.items, maker->file.count, maker->file.capacity,
                       maker->memory.allocator.release, maker->memory.allocator.user};
}
