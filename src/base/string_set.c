#include "base/string_set.h"

#include "base/hash.h"

static uint32_t *slot_of(const tli_strings *strings, const void *text, size_t size)
{
    size_t mask = strings->slot_count - 1;
    for (size_t i = (size_t)(tli_hash_bytes(text, size, strings->secret) >> 32);; i++) {
        uint32_t *slot = &strings->slots[i & mask];
        if (!*slot)
            return slot;
        const tl_text *other = &strings->texts.items[*slot - 1];
        if (other->size == size && memcmp(other->data, text, size) == 0)
            return slot;
    }
}

uint32_t tli_strings_find(const tli_strings *strings, const void *text, size_t size)
{
    return strings->slots ? *slot_of(strings, text, size) : 0;
}

static bool grow(tli_memory *memory, tli_strings *strings)
{
    size_t count = TLI_MAX(strings->slot_count * 2, 64);
    uint32_t *slots = tli_allocate_zeroed(memory, count, sizeof *slots);
    if (!slots)
        return false;
    tli_release(memory, strings->slots, strings->slot_count * sizeof *slots);
    strings->slots = slots;
    strings->slot_count = count;
    strings->secret = tli_secret(slots);
    for (size_t i = 0; i < strings->texts.count; i++) {
        const tl_text *text = &strings->texts.items[i];
        *slot_of(strings, text->data, text->size) = (uint32_t)i + 1;
    }
    return true;
}

uint32_t tli_strings_add(tli_memory *memory, tli_strings *strings, const void *text, size_t size)
{
    if (strings->texts.count * 2 >= strings->slot_count && !grow(memory, strings))
        return 0;
    uint32_t *slot = slot_of(strings, text, size);
    if (*slot)
        return *slot;
    const char *copy = tli_arena_copy(memory, &strings->arena, text, size);
    if (!copy || !TLI_PUSH(memory, &strings->texts, (tl_text){copy, size}))
        return 0;
    *slot = (uint32_t)strings->texts.count;
    return *slot;
}

void tli_strings_release(tli_memory *memory, tli_strings *strings)
{
    TLI_ARRAY_RELEASE(memory, &strings->texts);
    tli_release(memory, strings->slots, strings->slot_count * sizeof *strings->slots);
    tli_arena_release(memory, &strings->arena);
    *strings = (tli_strings){0};
}
