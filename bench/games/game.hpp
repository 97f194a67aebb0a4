/** What each game's files give to its `main`. */
#pragma once

#include <treeline/stream.h>

#include <iosfwd>

template <class Game>
void generate(Game &game, size_t count);
template <class Game>
uint64_t checksum(const Game &game);

template <class Game>
bool save_by_treeline(const Game &game, const tl_sink &sink, tl_error *error);
template <class Game>
bool load_by_treeline(Game &game, const char *path, tl_error *error);
template <class Game>
void save_by_cereal(const Game &game, std::ostream &stream);
template <class Game>
void load_by_cereal(Game &game, std::istream &stream);
