/** Part of treeline.hpp: from ids to numbers that are not zero. */
#ifndef TREELINE_CPP_ID_MAP_HPP
#define TREELINE_CPP_ID_MAP_HPP

#include <stddef.h>
#include <stdint.h>

#include <map>
#include <vector>

namespace treeline::detail
{

/* Most ids are automatic ones, which index an array. The rest go to a tree, since a file could
 * choose ids that collide in a hash table. */
class IdMap
{
public:
    uint32_t find(uint64_t id) const
    {
        if (id < small_.size() && small_[static_cast<size_t>(id)])
            return small_[static_cast<size_t>(id)];
        auto found = large_.find(id);
        return found == large_.end() ? 0 : found->second;
    }

    /* `nodes` is how many have been loaded. */
    void set(uint64_t id, size_t number, uint64_t nodes)
    {
        if (id >= small_.size() && id < 4 * nodes + 4096)
            small_.resize(static_cast<size_t>(id + id / 2 + 1));
        (id < small_.size() ? small_[static_cast<size_t>(id)] : large_[id]) =
            static_cast<uint32_t>(number);
    }

private:
    std::vector<uint32_t> small_;
    std::map<uint64_t, uint32_t> large_;
};

} // namespace treeline::detail

#endif
