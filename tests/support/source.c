#include "support/source.h"

#include "support/require.h"

#include <string.h>

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

static tl_status read_scripted(void *user, void *buffer, size_t capacity, size_t *size)
{
    scripted_source *script = user;
    REQUIRE(capacity > 0, "a read of no bytes cannot be told from the end");
    if (++script->calls == script->fail_at) {
        script->failed = true;
        return TL_ERR_IO;
    }
    if (script->again_every && script->calls % script->again_every == 0)
        return TL_AGAIN;
    if (script->offset >= script->available)
        return TL_AGAIN;

    *size = least(capacity, least(script->size, script->available) - script->offset);
    if (script->read_size)
        *size = least(*size, script->read_size);
    if (*size == 0)
        return TL_OK;
    if (script->random)
        *size -= (size_t)rng_below(script->random, *size);
    memcpy(buffer, script->data + script->offset, *size);
    script->offset += *size;
    return TL_OK;
}

const tl_source *scripted_source_init(scripted_source *script, const void *data, size_t size)
{
    *script = (scripted_source){
        .source = {.struct_size = sizeof(tl_source), .read = read_scripted, .user = script},
        .available = SIZE_MAX,
        .data = data,
        .size = size,
    };
    return &script->source;
}
