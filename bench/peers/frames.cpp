#include "frames.hpp"

#include "system.hpp"

#include <fcntl.h>
#include <unistd.h>

namespace
{
size_t checked(size_t result)
{
    if (LZ4F_isError(result))
        fail(LZ4F_getErrorName(result));
    return result;
}
} // namespace

bool write_all(int file, const void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t written = ::write(file, static_cast<const char *>(data) + done, size - done);
        if (written <= 0)
            return false;
        done += size_t(written);
    }
    return true;
}

FrameWriter::FrameWriter(int file) : file(file)
{
    preferences.frameInfo.blockSizeID = LZ4F_max256KB;
    preferences.frameInfo.blockMode = LZ4F_blockIndependent;
    preferences.frameInfo.contentChecksumFlag = LZ4F_contentChecksumEnabled;
    preferences.autoFlush = 1; // Compresses straight from the batch.
    frame.resize(sizeof(uint32_t) + LZ4F_compressFrameBound(batch_room, &preferences));
    checked(LZ4F_createCompressionContext(&context, LZ4F_VERSION));
}

FrameWriter::~FrameWriter()
{
    LZ4F_freeCompressionContext(context);
}

void FrameWriter::write(std::string_view batch)
{
    char *start = frame.data() + sizeof(uint32_t);
    size_t room = frame.size() - sizeof(uint32_t);
    size_t size = checked(LZ4F_compressBegin(context, start, room, &preferences));
    size += checked(LZ4F_compressUpdate(context, start + size, room - size, batch.data(),
                                        batch.size(), nullptr));
    size += checked(LZ4F_compressEnd(context, start + size, room - size, nullptr));
    auto prefix = uint32_t(size);
    memcpy(frame.data(), &prefix, sizeof prefix);
    require(write_all(file, frame.data(), sizeof prefix + size), "cannot write the file");
}

void FrameWriter::finish() const
{
    uint32_t no_frame = 0;
    require(write_all(file, &no_frame, sizeof no_frame), "cannot write the file");
}

FrameReader::FrameReader(const char *path)
    : file(open(path, O_RDONLY)), frame(2 * batch_room), batch(batch_room + batch_padding)
{
    require(file >= 0, "cannot open the file");
    checked(LZ4F_createDecompressionContext(&context, LZ4F_VERSION));
}

FrameReader::~FrameReader()
{
    LZ4F_freeDecompressionContext(context);
    close(file);
}

void FrameReader::read_all(void *data, size_t size) const
{
    require(read(file, data, size) == ssize_t(size), "the file is cut");
}

std::string_view FrameReader::next()
{
    uint32_t prefix = 0;
    read_all(&prefix, sizeof prefix);
    if (prefix == 0)
        return {};
    require(prefix <= frame.size(), "a frame is too large");
    read_all(frame.data(), prefix);
    size_t taken = prefix;
    size_t size = batch_room; // A whole block of room saves LZ4 a copy.
    size_t wanted =
        checked(LZ4F_decompress(context, batch.data(), &size, frame.data(), &taken, nullptr));
    require(wanted == 0 && taken == prefix && size > 0, "a frame is incomplete");
    return {batch.data(), size};
}
