#include "saves.h"

#include "support/files.h"
#include "support/random.h"
#include "support/require.h"

#include <inttypes.h>

void add_trees(tl_writer *writer, uint64_t generation, size_t count)
{
    static const tl_layout_field fields[] = {{"generation", TL_TYPE_UINT},
                                             {"noise", TL_TYPE_BYTES}};
    tl_layout crate = {.class_name = "Crate", .fields = fields, .field_count = TL_COUNT(fields)};
    uint32_t layout = tl_writer_add_layout(writer, &crate);
    rng random = rng_from_seed(generation);
    for (size_t i = 0; i < count * 3; i++) {
        uint8_t noise[32];
        rng_fill(&random, noise, sizeof noise);
        tl_out *out = tl_writer_begin_node(writer, layout, (uint32_t)(i % 3), i + 1, NULL);
        tl_put_uint(out, generation);
        tl_put_bytes(out, noise, sizeof noise);
        tl_writer_end_node(writer);
    }
}

bool save_generation(const char *path, uint64_t generation, size_t trees,
                     const tl_write_options *options, tl_error *error)
{
    tl_writer *writer = tl_writer_open(path, options);
    add_trees(writer, generation, trees);
    return tl_writer_commit(writer, error);
}

void must_save(const char *path, uint64_t generation, uint32_t backups)
{
    tl_error error;
    tl_write_options options = {.backups = backups};
    REQUIRE(save_generation(path, generation, 10, &options, &error), "%s", error.message);
}

void must_save_header(const char *path, const tl_header *header)
{
    tl_error error;
    tl_write_options options = {.header = header};
    REQUIRE(save_generation(path, 1, 50, &options, &error), "%s", error.message);
}

uint64_t generation_of(const char *path)
{
    tl_reader *reader = tl_reader_open(path, NULL);
    const tl_node *node;
    uint64_t generation = 0;
    bool mixed = false;
    while (tl_reader_next(reader, &node)) {
        uint64_t found = tl_value_uint(tl_node_field(node, 0));
        mixed |= generation != 0 && found != generation;
        generation = found;
    }
    return tl_reader_close(reader, NULL) && !mixed ? generation : 0;
}

uint64_t generation_of_backup(const char *path, uint32_t number)
{
    char backup[4096];
    snprintf(backup, sizeof backup, "%s.%" PRIu32, path, number);
    return generation_of(backup);
}

void damage_file(const char *path)
{
    size_t size;
    uint8_t *bytes = read_file(path, &size);
    bytes[size / 2] ^= 0x10;
    write_file(path, bytes, size);
    free(bytes);
}
