"""Saves and loads the agents and the scene, with Treeline and by hand, and checks each load."""

import argparse
import os
import shutil
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

from harness import (BUILD, ORDERS, build_programs, install, measure, positive, print_table,
                     progress, some_of)
from results import BEST, spread, write_tsv

WORLDS = ["agents", "scene"]
PATCHED, BY_HAND = "treeline-patched", "handwritten"
SYSTEMS = ["treeline", "treeline-worker", PATCHED, BY_HAND]
COLUMNS = ["world", "order", "nodes", "system", "load_ms", "save_ms", "bytes", "extra_mib"]


@dataclass
class Result:
    """One system on one world, with a figure for each round."""
    load_ms: list[float] = field(default_factory=list)
    save_ms: list[float] = field(default_factory=list)
    extra_mib: list[float] = field(default_factory=list)
    size: int = 0


Results = dict[tuple[str, str], Result]  # By order and system.


def saver_of(system: str) -> str:
    """The patched classes load what the unpatched ones saved."""
    return "treeline" if system == PATCHED else system


def measure_world(program: Path, folder: Path, world: str, nodes: int,
                  options: argparse.Namespace) -> Results:
    results = {(order, system): Result() for order in options.orders for system in options.systems}
    savers = list(dict.fromkeys(map(saver_of, options.systems)))
    for order in options.orders:
        progress(f"Saving {world}, {nodes:,} nodes, {order}")
        saves = measure(program, "save", folder, world, order, nodes, *savers * options.rounds)
        for system in options.systems:
            own = [save for save in saves if save["system"] == saver_of(system)]
            results[order, system].save_ms = [save["save_ms"] for save in own]
            results[order, system].size = own[0]["bytes"]
    os.sync()  # Or the kernel would write the files out during later measurements.

    # Each round loads every order with every system, so that all meet the same noise.
    for number in range(1, options.rounds + 1):
        progress(f"Loading {world}, {nodes:,} nodes, round {number} of {options.rounds}")
        for (order, system), result in results.items():
            [figures] = measure(program, "load", folder, world, order, nodes, system)
            result.load_ms.append(figures["load_ms"])
            result.extra_mib.append(figures["extra_mib"])
    return results


def ratio(figures: list[float], others: list[float]) -> str:
    return f"{median(figures) / median(others):.2f}" if others else "-"


def row_of(results: Results, order: str, system: str) -> dict[str, str]:
    own = results[order, system]
    by_hand = results.get((order, BY_HAND), Result())
    best = results.get((BEST, system), Result()) if order != BEST else Result()
    unpatched = results.get((order, "treeline"), Result()) if system == PATCHED else Result()
    row = {"Order": order, "System": system, "Load, ms": spread(own.load_ms),
           "Save, ms": spread(own.save_ms), "File, MB": f"{own.size / 1e6:.1f}",
           "Extra MiB": f"{median(own.extra_mib):.1f}",
           "Load / hand": ratio(own.load_ms, by_hand.load_ms),
           "Save / hand": ratio(own.save_ms, by_hand.save_ms),
           "Size / hand": ratio([own.size], [by_hand.size] if by_hand.size else []),
           f"Load / {BEST}": ratio(own.load_ms, best.load_ms),
           "Load / unpatched": ratio(own.load_ms, unpatched.load_ms)}
    if system == PATCHED:
        row.update(dict.fromkeys(["Save, ms", "File, MB", "Save / hand", "Size / hand"], "-"))
    return row


def print_results(title: str, results: Results) -> None:
    rows = [row_of(results, order, system) for order, system in results]
    columns = [column for column in rows[0] if any(row[column] != "-" for row in rows)]
    print_table(title, columns, ([row[column] for column in columns] for row in rows))


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("bench/worlds", description=__doc__)
    parser.add_argument("--nodes", type=lambda text: [positive(n) for n in text.split(",")],
                        default=[200_000, 2_000_000], metavar="N,M",
                        help="the worlds' sizes (200000,2000000)")
    parser.add_argument("--rounds", type=positive, default=3, metavar="R",
                        help="measurements behind each median (3)")
    for option, known in (("--worlds", WORLDS), ("--orders", ORDERS), ("--systems", SYSTEMS)):
        parser.add_argument(option, type=some_of(known), default=known, metavar="A,B",
                            help=f"only these of {', '.join(known)}")
    parser.add_argument("--keep", action="store_true",
                        help="keep saved-worlds/ in the output folder, for profiling")
    parser.add_argument("--output", type=Path, default=BUILD, metavar="FOLDER",
                        help="where worlds.tsv goes (build/bench)")
    return parser.parse_args()


def main() -> None:
    options = parse_arguments()
    install([])
    program = build_programs(["bench_worlds"]) / "bench_worlds"
    folder = options.output / "saved-worlds"
    folder.mkdir(parents=True, exist_ok=True)
    medians: list[list[object]] = []
    try:
        for world in options.worlds:
            for nodes in options.nodes:
                results = measure_world(program, folder, world, nodes, options)
                print_results(f"{world.title()}, {nodes:,} nodes: median (least–most) of "
                              f"{options.rounds} rounds", results)
                medians += [[world, order, nodes, system, f"{median(r.load_ms):.2f}",
                             f"{median(r.save_ms):.2f}", r.size, f"{median(r.extra_mib):.1f}"]
                            for (order, system), r in results.items()]
    finally:
        if not options.keep:
            shutil.rmtree(folder)
    write_tsv(options.output / "worlds.tsv", COLUMNS, medians)
    print("\nEvery loaded world had the checksum of the one that was saved.")
    print(f"The figures are in {options.output / 'worlds.tsv'}.")


if __name__ == "__main__":
    main()
