"""Measures how time and memory grow with a save's size, order and shape."""

import argparse
import sys
import tempfile
from pathlib import Path
from statistics import median

from harness import (BUILD, MIB, ORDERS, PROGRAMS, ROOT, Figures, build, build_programs, install,
                     measure, positive, print_table, progress)

PROBE = PROGRAMS / "bench_scaling"
PEERS = BUILD / "peers" / "measure"
TOOL = PROGRAMS / "treeline"
NO_DEADLINE = 2**32 - 1


def medians(rounds: list[Figures]) -> dict[str, float]:
    return {name: median(figures[name] for figures in rounds) for name in rounds[0]}


class Scale:
    """Each public method is one measurement. Every size is divided by `shrink`."""

    def __init__(self, folder: Path, rounds: int, shrink: int) -> None:
        self.file = folder / "save.tl"
        self.rounds = rounds
        self.shrink = shrink
        self.million = 1_000_000 // shrink

    def _repeat(self, *arguments: object) -> list[Figures]:
        return [measure(PROBE, *arguments)[0] for _ in range(self.rounds)]

    def _save_town(self, entities: int, order: str) -> Figures:
        progress(f"  {entities:,} entities, {order}")
        return measure(PROBE, "save", self.file, entities, order)[0]

    def _load_town(self, entities: int, budget: int, saved: Figures) -> list[Figures]:
        loads = self._repeat("load", self.file, entities, budget)
        if any(load["checksum"] != saved["checksum"] for load in loads):
            sys.exit("The loaded town differs from the one that was saved.")
        return loads

    def sizes(self) -> None:
        """time and memory at 100,000, 1M and 10M entities, in each order"""
        rows = []
        for order in ORDERS:
            for entities in (self.million // 10, self.million, self.million * 10):
                saved = self._save_town(entities, order)
                run = medians(self._load_town(entities, NO_DEADLINE, saved))
                read = self.file.stat().st_size + run["read_back"]
                rows.append([order, f"{entities:,}", f"{run['ms']:,.0f}",
                             f"{1e3 * run['ms'] / entities:.2f}", f"{run['resident_mib']:,.1f}",
                             f"{run['resident_mib'] * MIB / entities:.0f}",
                             f"{run['spilled'] / MIB:,.0f}", f"{run['read_back'] / MIB:,.0f}",
                             f"{read / run['reads'] / 1024:.0f}"])
        print_table("Loading the town, by size and order",
                    ["Order", "Entities", "ms", "µs an entity", "Extra MiB", "Bytes an entity",
                     "Spilled, MiB", "Read back, MiB", "KiB a read"], rows)

    def records(self) -> None:
        """bytes for each entity, hold and unfilled link"""
        rows = []
        for count in (self.million // 10, self.million):
            peak = {shape: measure(PROBE, "shape", self.file, count, shape)[0]["memory_beyond_held"]
                    for shape in ("anonymous", "entities", "holds", "links")}
            for record, shape, without in (("entity", "entities", "anonymous"),
                                           ("held subtree", "holds", "entities"),
                                           ("unfilled link", "links", "entities")):
                rows.append([record, f"{count:,}", f"{(peak[shape] - peak[without]) / count:.1f}"])
            rows.append(["fixed buffers", f"{count:,}", f"{peak['anonymous']:,.0f}"])
        print_table("The loader's peak memory beyond held bytes", ["Record", "Count", "Bytes"],
                    rows)

    def steps(self) -> None:
        """the longest step of 1 ms, on a town of 1M and on files of 1M nodes that are odd or bad"""
        def longest(loads: list[Figures]) -> str:
            return f"{medians(loads)['longest_ms']:.1f} ({max(x['longest_ms'] for x in loads):.1f})"

        rows = []
        for order in ORDERS:
            loads = self._load_town(self.million, 1000, self._save_town(self.million, order))
            rows.append([f"town, {order}", f"{medians(loads)['steps']:,.0f}", longest(loads), "-"])
        for ordeal in measure(PROBE, "ordeals"):
            progress(f"  {ordeal['name']}")
            arguments = self.file, self.million, ordeal["name"]
            measure(PROBE, "ordeal", *arguments)
            loads = self._repeat("steps", *arguments, "system")
            rows.append([ordeal["name"], f"{medians(loads)['steps']:,.0f}", longest(loads),
                         longest(self._repeat("steps", *arguments, "engine"))])
        print_table("The longest step of 1 ms, in ms of the thread's processor time: "
                    "median (most)", ["File", "Steps", "With malloc", "With an allocator"], rows)

    def spill(self) -> None:
        """400 MB of trees first under a hold budget of 16 MiB, against the best order"""
        megabytes = max(1, 400 // self.shrink)
        files = {order: self.file.with_name(order) for order in ("entities-first", "trees-first")}
        for order, file in files.items():
            [written] = measure(PROBE, "cargo", file, megabytes, order)
        rounds = [[measure(PROBE, "tool", TOOL, file, "16M")[0] for file in files.values()]
                  for _ in range(self.rounds)]
        runs = [medians(list(column)) for column in zip(*rounds)]
        print_table(f"Verifying {megabytes} MB in {written['trees']:,.0f} trees, holding 16 MiB",
                    ["Order", "ms", "Ratio", "Resident, MiB"],
                    [[order, f"{run['ms']:,.0f}", f"{run['ms'] / runs[0]['ms']:.2f}",
                      f"{run['mib']:.1f}"] for order, run in zip(files, runs)])

    def pipe(self) -> None:
        """10 GB through a pipe, from the writer to the reader and to the loader"""
        megabytes = 10_000 // self.shrink
        rows: list[list[str]] = []
        for consumer in ("reader", "loader"):
            writer, run = measure(PROBE, "pipe", megabytes, consumer)
            common = [f"{run['nodes']:,.0f}", f"{run['ms'] / 1e3:.1f}"]
            if not rows:
                rows.append(["writer", *common, f"{writer['writer_early_mib']:.1f}",
                             f"{writer['writer_mib']:.1f}"])
            rows.append([consumer, *common, f"{run['early_mib']:.1f}", f"{run['mib']:.1f}"])
        print_table(f"{megabytes / 1000:g} GB through a pipe",
                    ["Process", "Nodes", "Seconds", "Resident after a tenth, MiB",
                     "Resident at the end, MiB"], rows)

    def shapes(self) -> None:
        """linear time for a chain, a staircase, siblings and a node with many needs"""
        rows = []
        for shape in ("chain", "staircase", "siblings", "many-needs"):
            for count in (self.million // 4, self.million, self.million * 4):
                run = medians(self._repeat("shape", self.file, count, shape))
                rows.append([shape, f"{count:,}", *(f"{1e6 * run[work] / count:,.0f}" for work
                                                    in ("save_ms", "load_ms", "verify_ms"))])
        print_table("Processor time for each level, sibling or need",
                    ["Shape", "Count", "Save, ns", "Load, ns", "Verify, ns"], rows)

    def tiles(self) -> None:
        """a packed array of a million tiles, against memcpy"""
        run = medians(measure(PROBE, "tiles", self.million, 7 * self.rounds))
        works = {"memcpy_ms": "memcpy", "put_ms": "the array into its node",
                 "get_ms": "the array out of its node", "save_ms": "the whole save, with LZ4",
                 "load_ms": "the whole load, with LZ4"}
        print_table(f"{self.million:,} tiles of 32 bits", ["Work", "ms", "Against memcpy"],
                    [[work, f"{run[name]:.2f}", f"{run[name] / max(run['memcpy_ms'], 1e-4):.1f}"]
                     for name, work in works.items()])

    def autosave(self) -> None:
        """the pause of a background save, and a save in steps"""
        entities = self.million // 10
        build(ROOT / "bench" / "peers", PEERS.parent, ["measure"])
        saves = measure(PEERS, "save", self.file.parent, "entities-first", entities,
                        *["treeline-pause", "handwritten", "treeline"] * 3 * self.rounds)
        print_table(f"Autosaving {entities:,} entities at once",
                    ["The pause, ms", "A whole hand-written save, ms", "A whole plain save, ms"],
                    [[f"{median(save['save_ms'] for save in saves[turn::3]):.1f}"
                      for turn in range(3)]])
        run = medians(self._repeat("stepped", self.file, self.million))
        print_table(f"Autosaving {self.million:,} entities in steps",
                    ["Start, ms", "Longest frame, ms", "Frames", "Work against a plain save"],
                    [[f"{run['start_ms']:.1f}", f"{run['longest_ms']:.1f}", f"{run['frames']:.0f}",
                      f"{run['work_ms'] / run['plain_ms']:.2f}"]])


def main() -> None:
    known = {name: method for name, method in vars(Scale).items() if not name.startswith("_")}
    parser = argparse.ArgumentParser(
        "bench/scale", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter,
        epilog="measurements:\n" + "\n".join(f"  {n:10}{m.__doc__}" for n, m in known.items()))
    parser.add_argument("names", nargs="*", metavar="MEASUREMENT", help="all of them by default")
    parser.add_argument("--rounds", type=positive, default=3, metavar="R",
                        help="measurements behind each median (3)")
    parser.add_argument("--shrink", type=positive, default=1, metavar="K",
                        help="divide every size by K, up to 1000, for a quick look")
    options = parser.parse_args()
    if unknown := [name for name in options.names if name not in known]:
        parser.error(f"{unknown[0]!r} is none of {', '.join(known)}")
    if options.shrink > 1000:
        parser.error("--shrink is 1000 at most")

    install([])
    build_programs(["bench_scaling", "treeline_tool"])
    for name in options.names or known:
        progress(f"Measuring {known[name].__doc__}")
        with tempfile.TemporaryDirectory(dir=BUILD) as folder:
            known[name](Scale(Path(folder), options.rounds, options.shrink))


if __name__ == "__main__":
    main()
