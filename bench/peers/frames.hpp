/** The peers' files: batches as LZ4 frames with content checksums, each behind its size. */
#pragma once

#include <cstddef>
#include <lz4frame.h>
#include <string_view>
#include <vector>

/** A batch ends with the node that takes it past this size, as Treeline's chunks do. */
constexpr size_t batch_size = 64 << 10;
/** No batch is larger. */
constexpr size_t batch_room = 256 << 10;
/** Readable bytes after each batch, so that a decoder can check its bounds once a node. */
constexpr size_t batch_padding = 512;

bool write_all(int file, const void *data, size_t size);

class FrameWriter
{
public:
    explicit FrameWriter(int file);
    FrameWriter(const FrameWriter &) = delete;
    FrameWriter &operator=(const FrameWriter &) = delete;
    ~FrameWriter();

    void write(std::string_view batch);
    /** Writes the mark without which a file counts as cut. */
    void finish() const;

private:
    int file;
    LZ4F_cctx *context = nullptr;
    LZ4F_preferences_t preferences{};
    std::vector<char> frame;
};

class FrameReader
{
public:
    explicit FrameReader(const char *path);
    FrameReader(const FrameReader &) = delete;
    FrameReader &operator=(const FrameReader &) = delete;
    ~FrameReader();

    /** The next batch, checked, aligned and valid until the next call; empty at the end. */
    std::string_view next();

private:
    void read_all(void *data, size_t size) const;

    int file;
    LZ4F_dctx *context = nullptr;
    std::vector<char> frame, batch;
};
