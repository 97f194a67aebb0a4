#include "support/allocator.h"

#include "support/require.h"

#include <pthread.h>
#include <string.h>

typedef union block_header {
    struct {
        const counting_allocator *owner;
        size_t size;
    };
    max_align_t alignment;
} block_header;

/* Filling all of a huge block would make the tests slow, and commit memory that is never used. */
enum {
    PATTERN = 0xa5,
    PATTERN_SIZE = 4096
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static bool admit(counting_allocator *counter, size_t size)
{
    pthread_mutex_lock(&lock);
    counter->calls++;
    bool refused =
        counter->calls == counter->fail_at || (counter->keep_failing && counter->failures > 0);
    if (refused) {
        counter->failures++;
    } else {
        counter->blocks++;
        counter->bytes += size;
        if (counter->bytes > counter->peak)
            counter->peak = counter->bytes;
    }
    pthread_mutex_unlock(&lock);
    return !refused;
}

static void *allocate(void *user, size_t size)
{
    REQUIRE(size > 0, "a block of no bytes was asked for");
    if (!admit(user, size))
        return NULL;
    block_header *header = size < SIZE_MAX / 2 ? malloc(sizeof *header + size) : NULL;
    REQUIRE(header, "a block of %zu bytes was asked for, and there is no room", size);
    header->owner = user;
    header->size = size;
    return memset(header + 1, PATTERN, size < PATTERN_SIZE ? size : PATTERN_SIZE);
}

static void release(void *user, void *block, size_t size)
{
    counting_allocator *counter = user;
    REQUIRE(block, "a null block was released");
    block_header *header = (block_header *)block - 1;
    REQUIRE(header->owner == counter, "a block was released twice, or to the wrong allocator");
    REQUIRE(header->size == size, "a block of %zu bytes was released as %zu", header->size, size);
    header->owner = NULL;
    free(header);

    pthread_mutex_lock(&lock);
    counter->blocks--;
    counter->bytes -= size;
    pthread_mutex_unlock(&lock);
}

const tl_allocator *counting_allocator_init(counting_allocator *counter)
{
    *counter =
        (counting_allocator){.allocator = {sizeof(tl_allocator), allocate, release, counter}};
    return &counter->allocator;
}
