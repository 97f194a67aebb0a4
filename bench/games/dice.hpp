/** Seeded choices for making a game's world. */
#pragma once

#include "random.h"

#include <glm/vec3.hpp>

#include <string>

struct Dice {
    uint64_t state = 1;

    uint32_t below(size_t bound) { return random_below(&state, uint32_t(bound)); }
    bool chance(uint32_t percent) { return random_chance(&state, percent); }
    float real(float most) { return random_between(&state, 0, most); }
    glm::vec3 place() { return {real(4096), 0, real(4096)}; }

    template <size_t count>
    std::string one_of(const char *const (&words)[count])
    {
        return words[below(count)];
    }
};
