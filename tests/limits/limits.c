/* Hostile files get a refusal that names the limit, before they have been read far or have taken
 * much memory. The whole program runs under a cap of 256 MiB. */
#define _POSIX_C_SOURCE 200809L

#include "limits/forge.h"
#include "support/allocator.h"
#include "support/check.h"
#include "support/require.h"

#include <treeline/slots.h>

#include <lz4frame.h>
#include <sys/resource.h>

enum {
    MIB = 1 << 20,
    CAP = 256 * MIB,
    /* Limits set to match leave room for the program itself. */
    MEMORY_LIMIT = 192 * MIB
};

/* ---- Reading under the cap ---- */

typedef enum door {
    BY_READER,
    BY_LOADER,
    DOOR_COUNT
} door;

typedef struct outcome {
    tl_error error;
    size_t peak;
} outcome;

/* There is no scratch storage, so held bytes stay in memory. */
static outcome read_through(door way, const tl_source *source, tl_limits limits)
{
    counting_allocator counter;
    const tl_allocator *allocator = counting_allocator_init(&counter);
    limits.memory = limits.memory ? limits.memory : MEMORY_LIMIT;
    outcome result;
    if (way == BY_READER) {
        tl_reader *reader = tl_reader_open_source(
            source, &(tl_read_options){.allocator = allocator, .limits = &limits});
        for (const tl_node *node; tl_reader_next(reader, &node);)
            continue;
        tl_reader_close(reader, &result.error);
    } else {
        tl_loader *loader = tl_loader_open_source(source, NULL, NULL,
                                                  &(tl_load_options){.allocator = allocator,
                                                                     .limits = &limits,
                                                                     .scratch = &(tl_scratch){0},
                                                                     .verify_only = true});
        while (tl_loader_step(loader, TL_NO_DEADLINE) == TL_MORE)
            continue;
        tl_loader_close(loader, &result.error);
    }
    assert_no_leak(&counter);
    result.peak = counter.peak;
    return result;
}

/* Frees `file`. Salvage may save what it can, but within the same memory. */
static void assert_salvaged_or_refused(tl_buffer file, tl_limits limits, tl_status status,
                                       const char *words, size_t most_memory)
{
    tl_source source = {.data = file.data, .size = file.size};
    counting_allocator counter;
    tl_buffer output = {0};
    tl_error error;
    limits.memory = MEMORY_LIMIT;
    tl_salvage_options options = {.allocator = counting_allocator_init(&counter),
                                  .limits = &limits};
    if (!tl_salvage_source(&source, &(tl_sink){.buffer = &output}, &options, NULL, &error) &&
        !strstr(error.message, "beyond salvage"))
        assert_error(&error, status, words);
    assert_at_most(counter.peak, most_memory + 2 * MIB);
    tl_buffer_release(&output);
    tl_buffer_release(&file);
}

static void assert_refused(tl_buffer file, tl_limits limits, tl_status status, const char *words,
                           size_t most_memory)
{
    tl_source source = {.data = file.data, .size = file.size};
    for (door way = BY_READER; way < DOOR_COUNT; way++) {
        outcome result = read_through(way, &source, limits);
        assert_error(&result.error, status, words);
        assert_at_most(result.peak, most_memory);
    }
    assert_salvaged_or_refused(file, limits, status, words, most_memory);
}

/* ---- Forging ---- */

typedef struct item {
    uint8_t bytes[4200];
    size_t size;
} item;

static void add(item *to, tl_bytes bytes)
{
    assert_at_most(to->size + bytes.size, sizeof to->bytes);
    memcpy(to->bytes + to->size, bytes.data, bytes.size);
    to->size += bytes.size;
}

static void add_number(item *to, uint64_t number)
{
    to->size = (size_t)(tli_head_write(to->bytes + to->size, TLI_UNSIGNED, number) - to->bytes);
}

static void add_numbered(forge *maker, tl_bytes before, uint64_t number, tl_bytes after)
{
    item record;
    record.size = 0;
    add(&record, before);
    add_number(&record, number);
    add(&record, after);
    forge_record(maker, (tl_bytes){record.bytes, record.size});
}

/* A file whose layout 0 has one field, of any type. */
static void begin_file(forge *maker)
{
    forge_open(maker, LITERAL(""));
    forge_record(maker, LITERAL("\206\146layout\0\141A\0\241\141x\143any\240"));
}

static void add_node(forge *maker, uint64_t depth, uint64_t id, tl_bytes value)
{
    item node;
    node.size = 0;
    add(&node, LITERAL("\204\0"));
    add_number(&node, depth);
    add_number(&node, id);
    add(&node, value);
    forge_record(maker, (tl_bytes){node.bytes, node.size});
}

static tl_buffer file_with_value(tl_bytes value)
{
    forge maker;
    begin_file(&maker);
    add_node(&maker, 0, 1, value);
    return forge_close(&maker);
}

/* A header, and a frame that declares `declared` bytes and has `blocks` of 64 KiB of zeros. One
 * block is compressed and then repeated, so the content is never in memory. */
static tl_buffer file_with_frame(uint64_t declared, size_t blocks)
{
    static const uint8_t zeros[TLI_CHUNK_SIZE];
    static uint8_t frame[2 * TLI_CHUNK_SIZE];
    LZ4F_preferences_t preferences = {.frameInfo = {LZ4F_max64KB, LZ4F_blockIndependent,
                                                    LZ4F_contentChecksumEnabled,
                                                    .contentSize = declared},
                                      .autoFlush = 1};
    LZ4F_cctx *context;
    assert_false(LZ4F_isError(LZ4F_createCompressionContext(&context, LZ4F_VERSION)));
    size_t head = LZ4F_compressBegin(context, frame, sizeof frame, &preferences);
    assert_false(LZ4F_isError(head));
    size_t block =
        LZ4F_compressUpdate(context, frame + head, sizeof frame - head, zeros, sizeof zeros, NULL);
    assert_false(LZ4F_isError(block));
    LZ4F_freeCompressionContext(context);

    forge maker;
    forge_open(&maker, LITERAL(""));
    assert_true(tli_bytes_append(&maker.memory, &maker.file, frame, head));
    for (size_t i = 0; i < blocks; i++)
        assert_true(tli_bytes_append(&maker.memory, &maker.file, frame + head, block));
    assert_true(tli_bytes_append(&maker.memory, &maker.file, zeros, 8));
    return forge_close(&maker);
}

/* ---- Lengths and bombs ---- */

static void a_frame_that_declares_a_huge_size_is_refused_unread(void **state)
{
    (void)state;
    static const uint64_t sizes[] = {UINT64_C(1) << 30, UINT64_C(1) << 32, UINT64_MAX};
    for (size_t i = 0; i < TL_COUNT(sizes); i++)
        assert_refused(file_with_frame(sizes[i], 1), (tl_limits){0}, TL_ERR_LIMIT,
                       "limit of 268435456 (tl_limits.node_size)", MIB);
}

static void a_frame_gets_no_memory_for_content_that_it_cannot_have(void **state)
{
    (void)state;
    assert_refused(file_with_frame(100 * MIB, 1), (tl_limits){0}, TL_ERR_DAMAGED,
                   "too short for the content", MIB);
}

static void a_decompression_bomb_is_refused_in_little_memory(void **state)
{
    (void)state;
    enum {
        BLOCKS_IN_MIB = MIB / TLI_CHUNK_SIZE
    };
    assert_refused(file_with_frame(1024 * MIB, 1024 * BLOCKS_IN_MIB), (tl_limits){0}, TL_ERR_LIMIT,
                   "tl_limits.node_size", MIB);
    /* This one is within the limits, and is opened a piece at a time. */
    tl_buffer file = file_with_frame(250 * MIB, 250 * BLOCKS_IN_MIB);
    for (door way = BY_READER; way < DOOR_COUNT; way++) {
        outcome result =
            read_through(way, &(tl_source){.data = file.data, .size = file.size}, (tl_limits){0});
        assert_error(&result.error, TL_ERR_DAMAGED, "fails its checksum");
        assert_at_most(result.peak, 4 * MIB);
    }
    assert_salvaged_or_refused(file, (tl_limits){0}, TL_ERR_LIMIT, "tl_limits.memory", 8 * MIB);
    assert_refused(file_with_frame(8 * MIB, 8 * BLOCKS_IN_MIB),
                   (tl_limits){.node_size = MIB, .schema_size = MIB}, TL_ERR_LIMIT,
                   "tl_limits.node_size", MIB);
}

static void a_frame_that_outgrows_its_declared_size_is_refused(void **state)
{
    (void)state;
    assert_refused(file_with_frame(MIB, 1000), (tl_limits){0}, TL_ERR_DAMAGED, "damaged", 4 * MIB);
}

/* Lengths inside a frame are held against the bytes that are there, so no limit comes into it. */
static void a_huge_length_inside_a_frame_gets_no_memory(void **state)
{
    (void)state;
    static const uint64_t lengths[] = {INT32_MAX, UINT32_MAX, UINT64_C(1) << 32, UINT64_MAX};
    for (size_t i = 0; i < TL_COUNT(lengths); i++) {
        uint8_t head[TLI_LONGEST_HEAD];
        for (tli_major major = TLI_BYTES; major <= TLI_MAP; major++) {
            tl_bytes value = {head, (size_t)(tli_head_write(head, major, lengths[i]) - head)};
            assert_refused(file_with_value(value), (tl_limits){0}, TL_ERR_MALFORMED, "runs past",
                           MIB);
        }
        forge maker;
        begin_file(&maker);
        forge_bytes(
            &maker,
            (tl_bytes){head, (size_t)(tli_head_write(head, TLI_UNSIGNED, lengths[i]) - head)});
        assert_refused(forge_close(&maker), (tl_limits){0}, TL_ERR_MALFORMED, "overruns", MIB);
    }
}

static void a_header_that_promises_countless_entities_gets_little_memory(void **state)
{
    (void)state;
    forge maker;
    forge_open(&maker,
               LITERAL("\202\146header\242\146format\1\154entity_count\33\177\0\0\0\0\0\0\0"));
    tl_buffer file = forge_close(&maker);
    outcome result =
        read_through(BY_LOADER, &(tl_source){.data = file.data, .size = file.size}, (tl_limits){0});
    assert_status(result.error.status, TL_OK);
    assert_at_most(result.peak, 4 * MIB);
    tl_buffer_release(&file);
}

static void a_node_over_the_size_limit_is_refused(void **state)
{
    (void)state;
    uint8_t bytes[2003] = {0x59, 2000 >> 8, 2000 & 255};
    assert_refused(file_with_value((tl_bytes){bytes, sizeof bytes}), (tl_limits){.node_size = 2000},
                   TL_ERR_LIMIT, "limit of 2000 (tl_limits.node_size)", MIB);
}

/* ---- Nesting ---- */

static item nest(tl_bytes opener, size_t levels)
{
    item value = {0};
    while (levels-- > 0)
        add(&value, opener);
    add_number(&value, 0);
    return value;
}

static void deep_nesting_in_a_value_is_refused_at_the_limit(void **state)
{
    (void)state;
    const tl_bytes openers[] = {LITERAL("\201"), LITERAL("\241\0"), LITERAL("\301")};
    for (size_t i = 0; i < TL_COUNT(openers); i++) {
        item value = nest(openers[i], 256);
        tl_buffer file = file_with_value((tl_bytes){value.bytes, value.size});
        tl_source source = {.data = file.data, .size = file.size};
        assert_status(read_through(BY_LOADER, &source, (tl_limits){0}).error.status, TL_OK);
        tl_buffer_release(&file);

        value = nest(openers[i], 257);
        assert_refused(file_with_value((tl_bytes){value.bytes, value.size}), (tl_limits){0},
                       TL_ERR_LIMIT, "limit of 256 (tl_limits.nesting)", MIB);
        value = nest(openers[i], 2000);
        assert_refused(file_with_value((tl_bytes){value.bytes, value.size}),
                       (tl_limits){.nesting = UINT64_MAX}, TL_ERR_LIMIT,
                       "limit of 1024 (tl_limits.nesting)", MIB);
    }
}

static void deep_nesting_in_the_header_is_refused(void **state)
{
    (void)state;
    item header = {0};
    item value = nest(LITERAL("\201"), 4000);
    add(&header, LITERAL("\202\146header\242\146format\1\146fields"));
    add(&header, (tl_bytes){value.bytes, value.size});
    forge maker;
    forge_open(&maker, (tl_bytes){header.bytes, header.size});
    tl_buffer file = forge_close(&maker);
    outcome result =
        read_through(BY_READER, &(tl_source){.data = file.data, .size = file.size}, (tl_limits){0});
    assert_error(&result.error, TL_ERR_LIMIT, "tl_limits.nesting");
    tl_buffer_release(&file);
}

/* ---- Files that never end ---- */

typedef void producer(forge *maker, uint64_t index);

typedef struct endless {
    forge maker;
    producer *produce;
    uint64_t count;
    uint64_t most; /* The records by which the reader must have stopped. */
    size_t offset;
} endless;

static tl_status read_endless(void *user, void *buffer, size_t capacity, size_t *size)
{
    endless *source = user;
    tli_bytes *file = &source->maker.file;
    if (source->offset == file->count)
        source->offset = file->count = 0;
    while (file->count == 0)
        source->produce(&source->maker, source->count++);
    REQUIRE(source->count <= source->most, "the reader goes on after %" PRIu64 " records",
            source->most);
    *size = TLI_MIN(capacity, file->count - source->offset);
    memcpy(buffer, file->items + source->offset, *size);
    source->offset += *size;
    return TL_OK;
}

/* The refusal comes within a chunk or two of record number `count`. */
static void assert_stopped(door first, producer *produce, tl_limits limits, uint64_t count,
                           const char *words)
{
    for (door way = first; way < DOOR_COUNT; way++) {
        endless source = {.produce = produce, .most = count + TLI_CHUNK_SIZE / 4};
        begin_file(&source.maker);
        outcome result =
            read_through(way, &(tl_source){.read = read_endless, .user = &source}, limits);
        assert_error(&result.error, TL_ERR_LIMIT, words);
        assert_at_most(result.peak, (limits.memory ? limits.memory : MEMORY_LIMIT) + MIB / 8);
        tl_buffer rest = forge_close(&source.maker);
        tl_buffer_release(&rest);
    }
}

static void produce_layout(forge *maker, uint64_t index)
{
    add_numbered(maker, LITERAL("\206\146layout"), index + 1, LITERAL("\141A\0\240\240"));
}

static void produce_name(forge *maker, uint64_t index)
{
    add_numbered(maker, LITERAL("\203\144name"), index, LITERAL("\141n"));
}

static void produce_external(forge *maker, uint64_t index)
{
    add_numbered(maker, LITERAL("\202\150external"), index + 1, LITERAL(""));
}

static void produce_entity(forge *maker, uint64_t index)
{
    add_node(maker, 0, index + 1, LITERAL("\0"));
}

static void produce_level(forge *maker, uint64_t index)
{
    add_node(maker, index, 0, LITERAL("\0"));
}

static void produce_open_link(forge *maker, uint64_t index)
{
    add_numbered(maker, LITERAL("\204\0\0\0\331\261\0"), index + 1, LITERAL(""));
}

static void produce_open_need(forge *maker, uint64_t index)
{
    add_numbered(maker, LITERAL("\204\0\0\0\331\261\2"), index + 1, LITERAL(""));
}

/* One root that waits, with ever more children of 4 KB. */
static void produce_held_child(forge *maker, uint64_t index)
{
    static const uint8_t bytes[4099] = {0x59, 0x10, 0};
    if (index == 0)
        produce_open_need(maker, 0);
    add_node(maker, 1, 0, (tl_bytes){bytes, sizeof bytes});
}

static void endless_layouts_are_refused(void **state)
{
    (void)state;
    assert_stopped(BY_READER, produce_layout, (tl_limits){0}, 1 << 18,
                   "limit of 262144 (tl_limits.layouts)");
}

static void endless_names_are_refused(void **state)
{
    (void)state;
    assert_stopped(BY_READER, produce_name, (tl_limits){0}, 1 << 20,
                   "limit of 1048576 (tl_limits.names)");
}

static void endless_external_ids_are_refused(void **state)
{
    (void)state;
    assert_stopped(BY_READER, produce_external, (tl_limits){.schema_size = MIB}, MIB / 11,
                   "limit of 1048576 (tl_limits.schema_size)");
}

static void endless_entities_are_refused(void **state)
{
    (void)state;
    assert_stopped(BY_READER, produce_entity, (tl_limits){.entities = 100000}, 100000,
                   "limit of 100000 (tl_limits.entities)");
}

static void endless_levels_are_refused(void **state)
{
    (void)state;
    assert_stopped(BY_READER, produce_level, (tl_limits){.depth = 100000}, 100000,
                   "limit of 100000 (tl_limits.depth)");
}

static void whatever_else_grows_stops_at_the_memory_limit(void **state)
{
    (void)state;
    producer *const producers[] = {produce_entity, produce_level, produce_open_link,
                                   produce_open_need};
    for (size_t i = 0; i < TL_COUNT(producers); i++)
        assert_stopped(BY_LOADER, producers[i], (tl_limits){.memory = 8 * MIB}, MIB,
                       "limit of 8388608 (tl_limits.memory)");
}

static void an_endless_held_subtree_stops_at_the_budget_without_scratch(void **state)
{
    (void)state;
    assert_stopped(BY_LOADER, produce_held_child, (tl_limits){0}, 64 * MIB / 4096, "hold_budget");
}

/* A sanitizer reserves terabytes of addresses, which leaves the allocator's count as the check. */
static int cap_memory(void **state)
{
    (void)state;
    return TREELINE_SANITIZED ? 0 : setrlimit(RLIMIT_AS, &(struct rlimit){CAP, CAP});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_frame_that_declares_a_huge_size_is_refused_unread),
        cmocka_unit_test(a_frame_gets_no_memory_for_content_that_it_cannot_have),
        cmocka_unit_test(a_decompression_bomb_is_refused_in_little_memory),
        cmocka_unit_test(a_frame_that_outgrows_its_declared_size_is_refused),
        cmocka_unit_test(a_huge_length_inside_a_frame_gets_no_memory),
        cmocka_unit_test(a_header_that_promises_countless_entities_gets_little_memory),
        cmocka_unit_test(a_node_over_the_size_limit_is_refused),
        cmocka_unit_test(deep_nesting_in_a_value_is_refused_at_the_limit),
        cmocka_unit_test(deep_nesting_in_the_header_is_refused),
        cmocka_unit_test(endless_layouts_are_refused),
        cmocka_unit_test(endless_names_are_refused),
        cmocka_unit_test(endless_external_ids_are_refused),
        cmocka_unit_test(endless_entities_are_refused),
        cmocka_unit_test(endless_levels_are_refused),
        cmocka_unit_test(whatever_else_grows_stops_at_the_memory_limit),
        cmocka_unit_test(an_endless_held_subtree_stops_at_the_budget_without_scratch),
    };
    return cmocka_run_group_tests(tests, cap_memory, NULL);
}
