"""The comparison's measurements, and the tables made of them."""

import csv
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from statistics import median
from typing import Iterable, Sequence

from harness import ORDERS, print_table

LIBRARIES = ["flatbuffers", "protobuf", "cereal", "libcbor", "simdjson"]
COLUMNS = ["system", "case", "entities", "load_ms", "save_ms", "bytes", "extra_mib"]
BEST = "entities-first"

Trace = list[tuple[float, float]]


@dataclass
class Result:
    """One system on one town, with a figure for each round."""
    system: str
    case: str
    entities: int
    load_ms: list[float] = field(default_factory=list)
    save_ms: list[float] = field(default_factory=list)
    extra_mib: list[float] = field(default_factory=list)
    size: int = 0

    def row(self, load_ms: float, save_ms: float, extra_mib: float) -> list[object]:
        return [self.system, self.case, self.entities, f"{load_ms:.2f}", f"{save_ms:.2f}",
                self.size, f"{extra_mib:.1f}"]


def write_tsv(path: Path, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    with path.open("w", newline="") as file:
        csv.writer(file, delimiter="\t", lineterminator="\n").writerows([columns, *rows])


def write_medians(path: Path, results: list[Result]) -> None:
    write_tsv(path, COLUMNS, (r.row(median(r.load_ms), median(r.save_ms), median(r.extra_mib))
                              for r in results))


def write_rounds(path: Path, results: list[Result]) -> None:
    write_tsv(path, COLUMNS, (r.row(*figures) for r in results
                              for figures in zip(r.load_ms, r.save_ms, r.extra_mib)))


def by_load_time(results: Iterable[Result]) -> list[Result]:
    return sorted(results, key=lambda result: median(result.load_ms))


def spread(times: list[float]) -> str:
    digits = 0 if min(times) >= 100 else 1
    return f"{median(times):,.{digits}f} ({min(times):,.{digits}f}–{max(times):,.{digits}f})"


def print_results(results: list[Result], cold: list[Result]) -> None:
    cold_times = {(result.system, result.case): spread(result.load_ms) for result in cold}
    for case in dict.fromkeys(result.case for result in results):
        chosen = by_load_time(result for result in results if result.case == case)
        columns = ["System", "Load, ms", "Save, ms", "File, MB", "Extra memory, MiB"]
        rows = [[r.system, spread(r.load_ms), spread(r.save_ms), f"{r.size / 1e6:.1f}",
                 f"{median(r.extra_mib):.1f}"] for r in chosen]
        if (chosen[0].system, case) in cold_times:
            columns.append("Cold load, ms")
            rows = [[*row, cold_times[row[0], case]] for row in rows]
        print_table(f"{chosen[0].entities:,} entities, {case}: median (least–most) of "
                    f"{len(chosen[0].load_ms)} rounds", columns, rows)


class Ratios:
    """Treeline against the others and against itself, as far as the systems and cases allow."""

    def __init__(self, results: list[Result]) -> None:
        self.figures = {
            "load": {(r.system, r.case): median(r.load_ms) for r in results},
            "save": {(r.system, r.case): median(r.save_ms) for r in results},
            "size": {(r.system, r.case): float(r.size) for r in results}}
        self.rows: list[list[str]] = []

    def fastest_saver(self) -> str:
        times = self.figures["save"]
        ranking = sorted((times[name, BEST], name) for name in LIBRARIES if (name, BEST) in times)
        return ranking[0][1] if ranking else ""

    def add(self, what: str, system: str, case: str, other: str) -> None:
        """Compares with `other` in the same case; or a system with itself in the best order."""
        figures = self.figures[what]
        base = (other, BEST if other == system else case)
        if (system, case) in figures and base in figures:
            against = f"its own, {BEST}" if other == system else other
            self.rows.append([what, case, system, against,
                              f"{figures[system, case] / figures[base]:.2f}"])


def print_ratios(results: list[Result]) -> None:
    ratios = Ratios(results)
    ours = ["treeline", "treeline-worker"]
    for case, system, other in product(ORDERS, ours, ["flatbuffers", "flatbuffers-prefetched"]):
        ratios.add("load", system, case, other)
    ratios.add("load", "treeline", BEST, "handwritten")
    for system, case in product(ours, ORDERS):
        if case != BEST:
            ratios.add("load", system, case, system)
    ratios.add("load", "treeline-visit", BEST, "treeline")
    ratios.add("load", "treeline-shortest", BEST, "treeline")
    for system in ours:
        ratios.add("save", system, BEST, ratios.fastest_saver())
    ratios.add("save", "treeline", BEST, "handwritten")
    ratios.add("save", "treeline-visit", BEST, "treeline")
    ratios.add("size", "treeline", BEST, "handwritten")
    print_table(f"Ratios at {results[0].entities:,} entities",
                ["Figure", "Case", "System", "Against", "Ratio"], ratios.rows)
