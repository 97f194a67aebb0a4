/** How the peers turn ids into pointers: an open-addressing map and a fix-up list. Like Treeline,
 *  they refuse a duplicate id, a missing target and a target of the wrong class. */
#pragma once

#include "fields.hpp"

#include <array>
#include <cstdlib>
#include <deque>
#include <memory>

/** A pointer with a kind in its low bits, so that checking a target's class costs no cache miss. */
class Tagged
{
public:
    Tagged() = default;
    Tagged(void *pointer, Kind kind) : address(static_cast<char *>(pointer) + kind) {}
    Kind kind() const { return Kind(reinterpret_cast<uintptr_t>(address) % ARENA_ALIGNMENT); }
    void *pointer() const { return address - kind(); }

private:
    char *address;
};

/** An entity and its id, or a field and the id that it wants. */
struct Entry {
    uint64_t id;
    Tagged place;
};

/** Linear probing with Fibonacci hashing, sized once and at most two thirds full. */
class IdMap
{
public:
    explicit IdMap(size_t count) : room(count)
    {
        for (; mask < count + count / 2; shift--)
            mask = mask * 2 + 1;
        cells.reset(static_cast<Entry *>(calloc(mask + 1, sizeof(Entry))));
        require(cells != nullptr, "out of memory");
    }

    void prefetch(uint64_t id) const { __builtin_prefetch(&cells[home(id)]); }

    void insert(Entry entity)
    {
        Entry &cell = cell_for(entity.id);
        require(entity.id != 0 && cell.id == 0, "duplicate id");
        require(room-- > 0, "more entities than the file said");
        cell = entity;
    }

    /** Fills the field, unless its target has not come yet. */
    bool fill(Entry field) const
    {
        const Entry &cell = cell_for(field.id);
        if (cell.id == 0)
            return false;
        require(cell.place.kind() == field.place.kind(), "a target of the wrong class");
        void *target = cell.place.pointer();
        memcpy(field.place.pointer(), &target, sizeof target);
        return true;
    }

private:
    size_t home(uint64_t id) const { return size_t((id * 0x9e3779b97f4a7c15U) >> shift); }

    Entry &cell_for(uint64_t id) const
    {
        size_t at = home(id);
        while (cells[at].id != id && cells[at].id != 0)
            at = (at + 1) & mask;
        return cells[at];
    }

    std::unique_ptr<Entry[], void (*)(void *)> cells{nullptr, free};
    size_t room, mask = 1;
    unsigned shift = 63;
};

/** Looks each reference up as it is read, and lists those whose target is still to come. */
class PlainLinker
{
public:
    explicit PlainLinker(size_t count) : map(count) {}

    void declare(Entry entity) { map.insert(entity); }

    void link(Entry field)
    {
        if (!map.fill(field))
            fixups.push_back(field);
    }

    void finish()
    {
        for (Entry field : fixups)
            require(map.fill(field), "missing entity");
    }

protected:
    IdMap map;
    std::deque<Entry> fixups; // Grows without copying.
};

/** The same, but each look-up waits in a ring while its cell is fetched. */
class PrefetchingLinker : PlainLinker
{
public:
    using PlainLinker::PlainLinker;

    void declare(Entry entity)
    {
        if (Entry due = entities.exchange(entity, map); due.id != 0)
            PlainLinker::declare(due);
    }

    void link(Entry field)
    {
        if (Entry due = fields.exchange(field, map); due.id != 0)
            PlainLinker::link(due);
    }

    void finish()
    {
        for (size_t i = 0; i < distance; i++)
            declare({});
        for (size_t i = 0; i < distance; i++)
            link({});
        auto ahead = fixups.begin() + ptrdiff_t(std::min(distance, fixups.size()));
        for (Entry field : fixups) {
            if (ahead != fixups.end()) {
                map.prefetch(ahead->id);
                __builtin_prefetch(ahead->place.pointer(), 1);
                ++ahead;
            }
            require(map.fill(field), "missing entity");
        }
    }

private:
    static constexpr size_t distance = 32;

    struct Ring {
        Entry exchange(Entry entry, const IdMap &map)
        {
            map.prefetch(entry.id);
            std::swap(entry, entries[next++ % distance]);
            return entry;
        }

        std::array<Entry, distance> entries{};
        size_t next = 0;
    };

    Ring entities, fields;
};
