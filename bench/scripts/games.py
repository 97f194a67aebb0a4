"""Saves and loads two C++ games, with treeline.hpp and with cereal, and checks each load.

The colony needs EnTT: one that CMake finds, or the one that `.ci/run entt` fetches."""

import argparse
import re
import sys
from pathlib import Path
from statistics import median

from harness import BUILD, ROOT, build, install, measure, positive, print_table, progress, some_of
from results import spread

SOURCE = ROOT / "bench" / "games"
SIZES = {"army": 100_000, "colony": 200_000}
BUILDS = {"gcc": ("gcc", "g++", False), "clang": ("clang", "clang++", False),
          "gcc-bare": ("gcc", "g++", True), "clang-bare": ("clang", "clang++", True)}


def lines_of(game: str, system: str) -> int:
    """The lines that save and load the game, but for includes, comments and blank ones."""
    lines = (SOURCE / f"{game}_{system}.cpp").read_text().splitlines()
    return sum(not re.match(r"\s*($|//|#include)", line) for line in lines)


def build_games(name: str) -> Path:
    c, cpp, bare = BUILDS[name]
    folder = BUILD / f"games-{name}"
    build(SOURCE, folder, ["all"],
          [f"-DCMAKE_C_COMPILER={c}", f"-DCMAKE_CXX_COMPILER={cpp}", f"-DBARE={int(bare)}",
           f"-DCMAKE_PREFIX_PATH={ROOT / 'build' / 'entt'}"])
    return folder


def measure_game(program: Path, systems: list[str], size: int, rounds: int) -> list[list[str]]:
    """Each round takes every measurement, so that all meet the same noise."""
    times: dict[tuple[str, str], list[float]] = {}
    sizes = {}
    path = program.with_suffix(".saved")
    for _ in range(rounds):
        for system in systems:
            [saved] = measure(program, "save", system, path, size)
            [loaded] = measure(program, "load", system, path)
            if loaded["checksum"] != saved["checksum"]:
                sys.exit(f"The {program.name} that {system} loaded is not the one that it saved.")
            times.setdefault((system, "save"), []).append(saved["ms"])
            times.setdefault((system, "load"), []).append(loaded["ms"])
            sizes[system] = saved["bytes"]
    path.unlink()

    def ratio(system: str, way: str) -> str:
        others = times.get(("cereal", way))
        return f"{median(times[system, way]) / median(others):.2f}" if others else "-"

    return [[system, spread(times[system, "save"]), spread(times[system, "load"]),
             f"{sizes[system] / 1e6:.1f}", str(lines_of(program.name, system)),
             ratio(system, "save"), ratio(system, "load")] for system in systems]


def main() -> None:
    parser = argparse.ArgumentParser("bench/cpp", description=__doc__)
    parser.add_argument("--rounds", type=positive, default=7, metavar="R",
                        help="measurements behind each median (7)")
    parser.add_argument("--builds", type=some_of(list(BUILDS)), default=list(BUILDS), metavar="A,B",
                        help=f"only these of {', '.join(BUILDS)}; bare is without exceptions and "
                        "RTTI, which cereal needs")
    options = parser.parse_args()
    install(["clang", "libcereal-dev", "libglm-dev"])
    folders = {name: build_games(name) for name in options.builds}
    for game, size in SIZES.items():
        rows = []
        for name, folder in folders.items():
            if not (folder / game).exists():
                progress(f"The {game} is left out, because EnTT was not found.")
                break
            progress(f"Measuring the {game}, built by {name}")
            systems = ["treeline"] if BUILDS[name][2] else ["treeline", "cereal"]
            rows += [[name, *row] for row in measure_game(folder / game, systems, size,
                                                          options.rounds)]
        print_table(f"{game.title()} of {size:,}: median (least–most) of {options.rounds} rounds",
                    ["Build", "System", "Save, ms", "Load, ms", "File, MB", "Lines",
                     "Save / cereal", "Load / cereal"], rows)


if __name__ == "__main__":
    main()
