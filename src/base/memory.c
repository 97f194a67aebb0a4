#include "base/memory.h"

#include "base/platform.h"

#include <stdlib.h>

static void *system_allocate(void *user, size_t size)
{
    (void)user;
    return malloc(size);
}

static void system_release(void *user, void *block, size_t size)
{
    (void)user;
    (void)size;
    free(block);
}

static tl_allocator resolve(const tl_allocator *given, tl_error *error)
{
    tl_allocator allocator;
    TLI_COPY_SIZED(tl_allocator, &allocator, given, error);
    if (!allocator.allocate)
        allocator = (tl_allocator){.allocate = system_allocate, .release = system_release};
    return allocator;
}

void tli_memory_init(tli_memory *memory, const tl_allocator *allocator, uint64_t limit,
                     tl_error *error)
{
    *memory = (tli_memory){.allocator = resolve(allocator, error), .error = error, .limit = limit};
}

/* Adds `taken` to the joint account if there is room, and takes `given` off. Returns what room
 * there was. */
static uint64_t settle_jointly(const tli_memory *memory, size_t taken, size_t given)
{
    tli_joint *joint = memory->joint;
    tli_monitor_lock(&joint->lock);
    uint64_t left = memory->limit - joint->used;
    joint->used = joint->used + (taken <= left ? taken : 0) - given;
    tli_monitor_unlock(&joint->lock);
    return left;
}

uint64_t tli_memory_left(const tli_memory *memory)
{
    return memory->joint ? settle_jointly(memory, 0, 0) : memory->limit - memory->used;
}

static bool may_take(tli_memory *memory, size_t size)
{
    if (memory->reclaim)
        memory->reclaim(memory->reclaim_context, size);
    return size <= (memory->joint ? settle_jointly(memory, size, 0) : tli_memory_left(memory)) ||
           tli_fail_limit(memory->error, "memory in use", "memory", memory->limit);
}

static void give_back(tli_memory *memory, size_t size)
{
    memory->used -= size;
    if (memory->joint)
        settle_jointly(memory, 0, size);
}

static void *account_for(tli_memory *memory, void *block, size_t size)
{
    memory->used += size;
    if (!block) {
        give_back(memory, size);
        tli_fail(memory->error, TL_ERR_MEMORY, "out of memory, asking for %zu bytes", size);
        return NULL;
    }
    memory->peak = TLI_MAX(memory->peak, memory->used);
    return block;
}

void *tli_allocate(tli_memory *memory, size_t size)
{
    size = TLI_MAX(size, 1);
    return may_take(memory, size)
               ? account_for(memory, memory->allocator.allocate(memory->allocator.user, size), size)
               : NULL;
}

/* realloc moves a large block without copying it, which would spoil a step. The account is that of
 * a copy all the same, so that a limit means one thing under every allocator. */
void *tli_enlarge(tli_memory *memory, void *block, size_t old_size, size_t kept, size_t size)
{
    void *larger;
    if (block && memory->allocator.allocate == system_allocate) {
        larger = may_take(memory, size) ? account_for(memory, realloc(block, size), size) : NULL;
        give_back(memory, larger ? old_size : 0);
    } else if ((larger = tli_allocate(memory, size)) && block) {
        memcpy(larger, block, kept);
        tli_release(memory, block, old_size);
    }
    return larger;
}

void *tli_allocate_zeroed(tli_memory *memory, size_t count, size_t size)
{
    if (count > SIZE_MAX / size) {
        tli_fail(memory->error, TL_ERR_MEMORY, "out of address space");
        return NULL;
    }
    void *block = tli_allocate(memory, count * size);
    return block ? memset(block, 0, count * size) : NULL;
}

void tli_release(tli_memory *memory, void *block, size_t size)
{
    if (!block)
        return;
    size = TLI_MAX(size, 1);
    tli_handle_release(memory, block, size);
    give_back(memory, size);
}

static bool is_mapped(const tli_memory *memory, size_t size)
{
    return memory->allocator.allocate == system_allocate && size >= TLI_HUGE_PAGE &&
           size <= SIZE_MAX / 2;
}

void *tli_allocate_large(tli_memory *memory, size_t size)
{
    if (!is_mapped(memory, size))
        return tli_allocate(memory, size);
    return may_take(memory, size) ? account_for(memory, tli_map_pages(size), size) : NULL;
}

void tli_release_large(tli_memory *memory, void *block, size_t size)
{
    if (!block || !is_mapped(memory, size)) {
        tli_release(memory, block, size);
        return;
    }
    tli_unmap_pages(block, size);
    give_back(memory, size);
}

/* An allocator gathers freed neighbours and returns them to the system in one long call, which
 * would spoil a step. If the highest block goes first, its heap shrinks a little at a time. */
typedef struct tli_deferred {
    struct tli_deferred *left; /* A skew heap. */
    struct tli_deferred *right;
    size_t size;
} deferred;

static deferred *merge(deferred *a, deferred *b)
{
    deferred *root = NULL;
    deferred **link = &root;
    while (a && b) {
        deferred *higher = (uintptr_t)a > (uintptr_t)b ? a : b;
        b = higher == a ? b : a;
        a = higher->right;
        higher->right = higher->left;
        *link = higher;
        link = &higher->left;
    }
    *link = a ? a : b;
    return root;
}

void tli_release_bulk(tli_memory *memory, void *block, size_t size)
{
    if (!block || !memory->defers || size < sizeof(deferred)) {
        tli_release(memory, block, size);
        return;
    }
    *(deferred *)block = (deferred){.size = size};
    memory->deferred = merge(memory->deferred, block);
}

bool tli_release_deferred(tli_memory *memory)
{
    deferred *highest = memory->deferred;
    if (!highest)
        return false;
    memory->deferred = merge(highest->left, highest->right);
    tli_release(memory, highest, highest->size);
    return true;
}

void *tli_handle_allocate(const tl_allocator *allocator, size_t size)
{
    tl_error ignored = {0}; /* The handle's account will record it. */
    tl_allocator resolved = resolve(allocator, &ignored);
    void *handle = resolved.allocate(resolved.user, size);
    return handle ? memset(handle, 0, size) : NULL;
}

void tli_handle_count(tli_memory *memory, size_t size)
{
    if (may_take(memory, size))
        account_for(memory, memory, size);
}

void tli_handle_release(const tli_memory *memory, void *handle, size_t size)
{
    if (memory->allocator.release) /* An arena needs none. */
        memory->allocator.release(memory->allocator.user, handle, size);
}

static uint64_t choose(uint64_t given, uint64_t preset, uint64_t ceiling)
{
    return given ? TLI_MIN(given, ceiling) : preset;
}

tl_limits tli_limits(const tl_limits *given, tl_error *error)
{
    const uint64_t one = 1;
    tl_limits limits;
    TLI_COPY_SIZED(tl_limits, &limits, given, error);
    limits.node_size = choose(limits.node_size, one << 28, one << 30);
    limits.depth = choose(limits.depth, one << 24, one << 30);
    limits.nesting = choose(limits.nesting, 256, TLI_MAX_NESTING);
    limits.entities = choose(limits.entities, one << 28, UINT64_MAX);
    limits.layouts = choose(limits.layouts, one << 18, one << 28);
    limits.names = choose(limits.names, one << 20, one << 28);
    limits.schema_size = choose(limits.schema_size, one << 26, one << 29);
    limits.memory = choose(limits.memory, one << 34, UINT64_MAX);
    return limits;
}

bool tli_fail_limit(tl_error *error, const char *what, const char *option, uint64_t limit)
{
    return tli_fail(error, TL_ERR_LIMIT, "%s exceeds the limit of %" PRIu64 " (tl_limits.%s)", what,
                    limit, option);
}
