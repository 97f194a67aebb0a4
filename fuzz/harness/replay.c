/* Runs a target without libFuzzer.
 *
 *     replay_NAME [FILE...]         tries the seed corpus, and then the files
 *     replay_NAME --only FILE...    tries the files alone
 *     replay_NAME --seeds FOLDER    writes the seed corpus */
#include "harness/target.h"
#include "support/files.h"

static const char *folder;
static size_t seed_count;

static void write_seed(const void *data, size_t size)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/seed-%zu", folder, seed_count++);
    write_file(path, data, size);
}

/* The copy has no spare bytes, so that a sanitizer sees a read past its end. */
static void try_input(const void *data, size_t size)
{
    uint8_t *copy = memcpy(must_allocate(size, 1), data, size);
    LLVMFuzzerTestOneInput(copy, size);
    free(copy);
}

static void try_seed(const void *data, size_t size)
{
    fprintf(stderr, "seed-%zu\n", seed_count++);
    try_input(data, size);
}

static void try_file(const char *path)
{
    fprintf(stderr, "%s\n", path);
    size_t size;
    void *data = read_file(path, &size);
    try_input(data, size);
    free(data);
}

int main(int count, char **arguments)
{
    if (count == 3 && strcmp(arguments[1], "--seeds") == 0) {
        folder = arguments[2];
        fuzz_seeds(write_seed);
        return 0;
    }
    bool only = count > 1 && strcmp(arguments[1], "--only") == 0;
    if (!only) {
        fuzz_seeds(try_seed);
        REQUIRE(seed_count > 0, "the target has no seeds");
    }
    for (int i = 1 + only; i < count; i++)
        try_file(arguments[i]);
    return 0;
}
