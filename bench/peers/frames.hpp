/** The peers' files; see common/frames.h. */
#pragma once

#include "frames.h"

#include <string_view>

class FrameWriter
{
public:
    explicit FrameWriter(int file) : writer(frame_writer_open(file)) {}
    FrameWriter(const FrameWriter &) = delete;
    FrameWriter &operator=(const FrameWriter &) = delete;
    ~FrameWriter() { frame_writer_close(writer); }

    void write(std::string_view batch) { frame_writer_add(writer, batch.data(), batch.size()); }

private:
    frame_writer *writer;
};

class FrameReader
{
public:
    explicit FrameReader(const char *path) : reader(frame_reader_open(path)) {}
    FrameReader(const FrameReader &) = delete;
    FrameReader &operator=(const FrameReader &) = delete;
    ~FrameReader() { frame_reader_close(reader); }

    /** The next batch; empty at the end. */
    std::string_view next()
    {
        size_t size = 0;
        const char *batch = frame_reader_next(reader, &size);
        return {batch, size};
    }

private:
    frame_reader *reader;
};
