"""The comparison's measurements, and the tables made of them."""

import csv
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median
from typing import Iterable, Optional, Sequence

from harness import print_table, verdict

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


def write_tsv(path: Path, rows: Iterable[Sequence[object]]) -> None:
    with path.open("w", newline="") as file:
        csv.writer(file, delimiter="\t", lineterminator="\n").writerows([COLUMNS, *rows])


def write_medians(path: Path, results: list[Result]) -> None:
    write_tsv(path, (r.row(median(r.load_ms), median(r.save_ms), median(r.extra_mib))
                     for r in results))


def write_rounds(path: Path, results: list[Result]) -> None:
    write_tsv(path, (result.row(*figures) for result in results
                     for figures in zip(result.load_ms, result.save_ms, result.extra_mib)))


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


class Targets:
    """The ratios that Treeline aims for, as far as the systems and cases that ran allow."""

    def __init__(self, results: list[Result]) -> None:
        self.figures = {
            "load": {(r.system, r.case): median(r.load_ms) for r in results},
            "save": {(r.system, r.case): median(r.save_ms) for r in results},
            "size": {(r.system, r.case): float(r.size) for r in results}}
        self.entities = results[0].entities
        self.rows: list[list[str]] = []

    def fastest(self, what: str) -> Optional[str]:
        times = self.figures[what]
        ranking = sorted((times[name, BEST], name) for name in LIBRARIES if (name, BEST) in times)
        return ranking[0][1] if ranking else None

    def add(self, what: str, system: str, case: str, other: Optional[str], most: float) -> None:
        """Compares `system` in `case` with `other` in the best order."""
        figures = self.figures[what]
        if other and (system, case) in figures and (other, BEST) in figures:
            ratio = figures[system, case] / figures[other, BEST]
            against = f"its own, {BEST}" if other == system else other
            self.rows.append([f"{what}, {case}", system, against, f"{ratio:.2f}", f"{most:.2f}",
                              verdict(ratio, most)])

    def print(self, title: str) -> None:
        print_table(f"{title}, measured at {self.entities:,}",
                    ["Figure", "System", "Against", "Ratio", "At most", "Outcome"], self.rows)


def print_large_targets(results: list[Result]) -> None:
    targets = Targets(results)
    for system, library, limit, save in (("treeline", 0.70, 1.4, 1.0),
                                         ("treeline-worker", 0.55, 1.1, 0.7)):
        targets.add("load", system, BEST, targets.fastest("load"), library)
        targets.add("load", system, BEST, "limit", limit)
        targets.add("load", system, "shuffled", system, 2.0)
        targets.add("load", system, "trees-first", system, 3.0)
        targets.add("save", system, BEST, targets.fastest("save"), save)
    targets.add("load", "treeline", BEST, "handwritten", 1.0)
    targets.add("size", "treeline", BEST, "handwritten", 1.15)
    targets.add("load", "treeline-visit", BEST, "treeline", 2.0)
    targets.print("Targets for 1,000,000 entities")


def print_small_targets(results: list[Result]) -> None:
    targets = Targets(results)
    targets.add("load", "treeline", BEST, targets.fastest("load"), 1.0)
    targets.add("load", "treeline-visit", BEST, "treeline", 2.0)
    targets.print("Targets for 100,000 entities")
