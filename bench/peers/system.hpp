/** One way to save and load the town. Failures are exceptions. */
#pragma once

#include "town.h"

#include <map>
#include <stdexcept>
#include <string>

struct System {
    /** Systems of one format read each other's files. */
    std::string format;
    void (*save)(Town &town, int file);
    void (*load)(Town &empty, const char *path);
    /** Optional. Changes the file once the save has been timed. */
    void (*rewrite)(const char *path) = nullptr;
};

inline std::map<std::string, System> &systems()
{
    static std::map<std::string, System> all;
    return all;
}

/** A static one adds a system, so that a peer is there if its file is linked. */
struct Enrol {
    Enrol(const std::string &name, const System &system) { systems().emplace(name, system); }
};

[[noreturn, gnu::cold, gnu::noinline]] inline void fail(const char *problem)
{
    throw std::runtime_error(problem);
}

inline void require(bool condition, const char *problem)
{
    if (!condition)
        fail(problem);
}
