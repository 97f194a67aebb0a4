#include "support/random.h"

rng rng_from_seed(uint64_t seed)
{
    return (rng){.state = seed};
}

rng rng_from_bytes(const void *data, size_t size)
{
    return (rng){.scripted = true, .script = data, .script_size = size};
}

static uint64_t splitmix64(uint64_t *state)
{
    uint64_t bits = *state += 0x9e3779b97f4a7c15u;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9u;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebu;
    return bits ^ bits >> 31;
}

/* Enough bits to reach `largest`. */
static uint64_t draw(rng *random, uint64_t largest)
{
    if (!random->scripted)
        return splitmix64(&random->state);
    uint64_t bits = 0;
    for (; largest > 0 && random->script_size > 0; largest >>= 8, random->script_size--)
        bits = bits << 8 | *random->script++;
    return bits;
}

uint64_t rng_next(rng *random)
{
    return draw(random, UINT64_MAX);
}

uint64_t rng_below(rng *random, uint64_t bound)
{
    return bound ? draw(random, bound - 1) % bound : 0;
}

uint64_t rng_between(rng *random, uint64_t low, uint64_t high)
{
    return low + rng_below(random, high - low + 1);
}

bool rng_chance(rng *random, unsigned percent)
{
    return rng_below(random, 100) + percent >= 100;
}

void rng_fill(rng *random, void *data, size_t size)
{
    uint8_t *bytes = data;
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)draw(random, UINT8_MAX);
}
