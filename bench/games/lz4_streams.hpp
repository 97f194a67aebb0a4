/** Streams over the frames of common/frames.h, whose buffers only copy. */
#pragma once

#include "../peers/frames.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <istream>
#include <ostream>
#include <utility>

class CompressedOutput : std::streambuf, public std::ostream
{
public:
    explicit CompressedOutput(int file) : std::ostream(this), frames(file) {}
    CompressedOutput(const CompressedOutput &) = delete;
    CompressedOutput &operator=(const CompressedOutput &) = delete;

    ~CompressedOutput() override
    {
        if (used > 0)
            frames.write({batch.data(), used});
    }

private:
    std::streamsize xsputn(const char *data, std::streamsize size) override
    {
        if (used + size_t(size) >= batch.size())
            return put_across(data, size);
        std::memcpy(&batch[std::exchange(used, used + size_t(size))], data, size_t(size));
        return size;
    }

    [[gnu::noinline]] std::streamsize put_across(const char *data, std::streamsize size)
    {
        for (auto left = size_t(size); left > 0;) {
            size_t part = std::min(left, batch.size() - used);
            std::memcpy(&batch[used], data, part);
            used += part, data += part, left -= part;
            if (used == batch.size())
                frames.write({batch.data(), std::exchange(used, 0)});
        }
        return size;
    }

    FrameWriter frames;
    std::array<char, BATCH_SIZE> batch{};
    size_t used = 0;
};

class CompressedInput : std::streambuf, public std::istream
{
public:
    explicit CompressedInput(const char *path) : std::istream(this), frames(path) {}

private:
    std::streamsize xsgetn(char *data, std::streamsize size) override
    {
        if (size_t(size) >= unread.size())
            return get_across(data, size);
        const char *from = unread.data();
        unread.remove_prefix(size_t(size));
        std::memcpy(data, from, size_t(size));
        return size;
    }

    [[gnu::noinline]] std::streamsize get_across(char *data, std::streamsize size)
    {
        for (auto left = size_t(size); left > 0;) {
            if (unread.empty() && (unread = frames.next()).empty())
                return size - std::streamsize(left);
            size_t part = std::min(left, unread.size());
            std::memcpy(data, unread.data(), part);
            unread.remove_prefix(part);
            data += part, left -= part;
        }
        return size;
    }

    FrameReader frames;
    std::string_view unread;
};
