"""Saves and loads one town with Treeline and with other serializers, and draws the charts."""

import argparse
import os
import shutil
import sys
from pathlib import Path
from statistics import median

from harness import (BUILD, ORDERS, ROOT, Figures, build, install, measure, positive, progress,
                     some_of)
from results import (BEST, LIBRARIES, Result, Trace, print_ratios, print_results, write_medians,
                     write_rounds)

MEASURE = BUILD / "peers" / "measure"
PREFETCHED = "-prefetched"
SYSTEMS = ["treeline", "treeline-worker", "treeline-visit", "treeline-shortest", "handwritten",
           "limit", *LIBRARIES]
PACKAGES = {
    "flatbuffers": ["libflatbuffers-dev", "flatbuffers-compiler"],
    "protobuf": ["libprotobuf-dev", "protobuf-compiler"],
    "cereal": ["libcereal-dev"],
    "simdjson": ["libsimdjson-dev"],
}


def saver_of(system: str) -> str:
    """Linking has no part in saving, so systems that differ only in it share their saves."""
    return "handwritten" if system == "limit" else system.removesuffix(PREFETCHED)


class Comparison:
    def __init__(self, folder: Path, systems: list[str], rounds: int) -> None:
        self.folder = folder
        self.systems = systems
        self.rounds = rounds
        self.saves: dict[tuple[str, int], list[Figures]] = {}

    def save(self, case: str, entities: int) -> None:
        progress(f"Saving {entities:,} entities, {case}")
        savers = list(dict.fromkeys(map(saver_of, self.systems)))
        self.saves[case, entities] = measure(MEASURE, "save", self.folder, case, entities,
                                             *savers * self.rounds)
        os.sync()  # Or the kernel would write the files out during later measurements.

    def load(self, system: str, case: str, entities: int, *mode: str) -> Figures:
        [figures] = measure(MEASURE, "load", self.folder, case, entities, system, *mode)
        if figures["checksum"] != self.saves[case, entities][0]["checksum"]:
            sys.exit(f"{system} loaded a town that differs from the one it saved ({case}).")
        return figures

    def add_prefetched(self, library: str) -> None:
        if library in self.systems and library + PREFETCHED not in self.systems:
            self.systems.append(library + PREFETCHED)

    def add_fastest_library_prefetched(self, case: str, entities: int) -> None:
        libraries = [system for system in self.systems if system in LIBRARIES]
        progress("Finding the fastest library")
        times = {name: [float(self.load(name, case, entities)["load_ms"])] for name in libraries}
        # One measurement can be out by half, so those that come close get more.
        close = [name for name in libraries if times[name][0] < 2 * min(times.values())[0]]
        for name in close * self.rounds:
            times[name].append(self.load(name, case, entities)["load_ms"])
        self.add_prefetched(min(close, key=lambda name: median(times[name])))

    def blank_result(self, system: str, case: str, entities: int) -> Result:
        saves = [save for save in self.saves[case, entities] if save["system"] == saver_of(system)]
        return Result(system, case, entities, save_ms=[save["save_ms"] for save in saves],
                      size=saves[0]["bytes"])

    def load_rounds(self, cases: list[str], entities: int, *mode: str) -> list[Result]:
        """Each round loads every case with every system, so that all meet the same noise."""
        results = [self.blank_result(system, case, entities)
                   for case in cases for system in self.systems]
        for number in range(1, self.rounds + 1):
            progress(", ".join([f"Loading {entities:,} entities", *mode,
                                f"round {number} of {self.rounds}"]))
            for result in results:
                figures = self.load(result.system, result.case, entities, *mode)
                result.load_ms.append(figures["load_ms"])
                result.extra_mib.append(figures["extra_mib"])
        return results

    def smaller_towns(self, case: str, entities: int) -> list[Result]:
        results = []
        for size in (entities // 100, entities // 30, entities // 10, entities // 3):
            if size >= 100:
                self.save(case, size)
                results += self.load_rounds([case], size)
        return results

    def traces(self, cases: list[str], entities: int) -> dict[tuple[str, str], Trace]:
        progress("Tracing memory")
        shown = [system for system in self.systems
                 if system in ("treeline", "handwritten") or system + PREFETCHED in self.systems]
        return {(system, case): self.load(system, case, entities, "trace")["trace"]
                for case in cases for system in shown or self.systems[:1]}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("bench/compare", description=__doc__)
    known = SYSTEMS + [library + PREFETCHED for library in LIBRARIES]
    parser.add_argument("--entities", type=positive, default=1_000_000, metavar="N",
                        help="the town's size (1000000)")
    parser.add_argument("--rounds", type=positive, default=3, metavar="R",
                        help="measurements behind each median (3)")
    parser.add_argument("--systems", type=some_of(known), metavar="A,B",
                        help=f"only these of {', '.join(SYSTEMS)} and LIBRARY{PREFETCHED}")
    parser.add_argument("--cases", type=some_of(ORDERS), default=ORDERS, metavar="A,B",
                        help=f"only these of {', '.join(ORDERS)}")
    parser.add_argument("--brief", action="store_true",
                        help="leave out cold memory, smaller towns and the charts")
    parser.add_argument("--keep", action="store_true",
                        help="keep saved-towns/ in the output folder, for profiling")
    parser.add_argument("--output", type=Path, default=BUILD, metavar="FOLDER",
                        help="where results and charts go (build/bench)")
    return parser.parse_args()


def compare(comparison: Comparison, options: argparse.Namespace) -> None:
    output, cases, entities = options.output, options.cases, options.entities
    main_case = BEST if BEST in cases else cases[0]
    for case in cases:
        comparison.save(case, entities)
    comparison.add_prefetched("flatbuffers")
    if not options.systems:
        comparison.add_fastest_library_prefetched(main_case, entities)
    results = comparison.load_rounds(cases, entities)
    write_medians(output / "results.tsv", results)
    write_rounds(output / "rounds.tsv", results)

    cold = []
    if not options.brief:
        import charts  # Only now is matplotlib sure to be installed.
        cold = comparison.load_rounds([main_case], entities, "cold")
        write_medians(output / "cold.tsv", cold)
        smaller = comparison.smaller_towns(main_case, entities)
        sizes = smaller + [result for result in results if result.case == main_case]
        write_medians(output / "sizes.tsv", sizes)
        charts.draw_load_times(output / "load-time.svg", results)
        charts.draw_sizes(output / "town-size.svg", sizes)
        charts.draw_memory(output / "memory.svg", comparison.traces(cases, entities), entities)

    print_results(results, cold)
    print_ratios(results)
    print(f"\nThe figures are in {output}.")


def main() -> None:
    options = parse_arguments()
    systems = list(options.systems or SYSTEMS)
    packages = [package for system in systems for package in PACKAGES.get(saver_of(system), [])]
    install(packages if options.brief else [*packages, "python3-matplotlib"])
    build(ROOT / "bench" / "peers", MEASURE.parent, ["measure"])

    folder = options.output / "saved-towns"
    folder.mkdir(parents=True, exist_ok=True)
    try:
        compare(Comparison(folder, systems, options.rounds), options)
    finally:
        if not options.keep:
            shutil.rmtree(folder)


if __name__ == "__main__":
    main()
