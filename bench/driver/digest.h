/** The steps of a world's checksum. */
#ifndef DRIVER_DIGEST_H
#define DRIVER_DIGEST_H

#include "random.h"

#include <string.h>

static inline void digest(uint64_t *hash, uint64_t number)
{
    *hash = scramble(*hash + 0x9e3779b97f4a7c15U) ^ number;
}

static inline void digest_bytes(uint64_t *hash, const void *data, size_t size)
{
    digest(hash, size);
    for (size_t done = 0; done < size; done += sizeof(uint64_t)) {
        uint64_t word = 0;
        memcpy(&word, (const char *)data + done,
               size - done < sizeof word ? size - done : sizeof word);
        digest(hash, word);
    }
}

/** For anything without padding or pointers. */
#define DIGEST(hash, lvalue) digest_bytes(hash, &(lvalue), sizeof(lvalue))

/** Equal for a float and for the double that it was widened to. */
static inline void digest_real(uint64_t *hash, double real)
{
    DIGEST(hash, real);
}

static inline void digest_text(uint64_t *hash, const char *text)
{
    digest(hash, text != NULL);
    if (text)
        digest_bytes(hash, text, strlen(text));
}

#endif
