/* Hashing under a secret, so that a file cannot choose keys that collide. Nothing that a caller can
 * see may depend on a hash. */
#ifndef TLI_HASH_H
#define TLI_HASH_H

#include "base/platform.h"

/* The high bits are the good ones. */
TLI_INLINE uint64_t tli_hash(uint64_t key, uint64_t secret)
{
    uint64_t mixed = (key ^ secret) * 0x9e3779b97f4a7c15U;
    return (mixed ^ mixed >> 32) * 0xd6e8feb86659fd93U;
}

static inline uint64_t tli_hash_bytes(const void *data, size_t size, uint64_t secret)
{
    const uint8_t *bytes = data;
    uint64_t hash = secret + size;
    for (; size >= 8; bytes += 8, size -= 8)
        hash = tli_hash(tli_load_be64(bytes), hash) + secret;
    uint64_t rest = size;
    for (size_t i = 0; i < size; i++)
        rest = rest << 8 | bytes[i];
    return tli_hash(rest, tli_hash(hash, secret));
}

static inline uint64_t tli_secret(const void *table)
{
    return tli_hash(tli_now(), tli_hash((uintptr_t)table, 0));
}

#endif
