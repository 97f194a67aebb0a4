/** Takes one measurement for bench/cpp, and prints it as a line of JSON. */
#pragma once

#include "../driver/digest.h"
#include "game.hpp"
#include "lz4_streams.hpp"
#include "probe.h"
#include "require.h"

#include <cinttypes>
#include <cstdio>
#include <fcntl.h>
#include <string>
#include <unistd.h>

template <class Game>
[[gnu::noinline]] void measured_save(const Game &game, bool by_cereal, int file)
{
    if (by_cereal) {
#ifndef BARE
        CompressedOutput stream(file);
        save_by_cereal(game, stream);
#endif
        return;
    }
    tl_sink sink{};
    sink.struct_size = sizeof sink;
    sink.user = &file;
    sink.write = write_all;
    tl_error error;
    require(save_by_treeline(game, sink, &error), error.message);
}

template <class Game>
[[gnu::noinline]] void measured_load(Game &game, bool by_cereal, const char *path)
{
    if (by_cereal) {
#ifndef BARE
        CompressedInput stream(path);
        load_by_cereal(game, stream);
#endif
        return;
    }
    tl_error error;
    require(load_by_treeline(game, path, &error), error.message);
}

template <class Game>
int measure(int count, char **words)
{
    bool saves = count == 5 && words[1] == std::string("save");
    require(saves || (count == 4 && words[1] == std::string("load")),
            "usage: GAME save treeline|cereal FILE COUNT, or GAME load treeline|cereal FILE\n"
            "For callgrind, use --toggle-collect='*measured_save*' or '*measured_load*'.");
    bool by_cereal = words[2] == std::string("cereal");
    Game game;
    if (saves)
        generate(game, std::stoul(words[4]));
    int file =
        saves ? open(words[3], O_WRONLY | O_CREAT | O_TRUNC, 0644) : open(words[3], O_RDONLY);
    require(file >= 0, "cannot open the file");
    double start = wall_ms();
    if (saves)
        measured_save(game, by_cereal, file);
    else
        measured_load(game, by_cereal, words[3]);
    double time = wall_ms() - start;
    std::printf("{\"ms\": %.3f, \"bytes\": %jd, \"checksum\": \"%016" PRIx64 "\"}\n", time,
                intmax_t(lseek(file, 0, SEEK_END)), checksum(game));
    return close(file);
}
