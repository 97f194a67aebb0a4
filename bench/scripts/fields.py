"""Counts the instructions a node that each kind of field, callback and option takes."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from fnmatch import fnmatchcase
from pathlib import Path

from harness import BUILD, build_programs, install, measure, positive, print_table, progress
from results import write_tsv

PASSES = ["load", "save"]
COLUMNS = ["case", "load", "save", "load_lz4", "save_lz4", "bytes"]
# What a run of this many nodes takes is subtracted: opening, and meeting each name at first.
FEW_NODES = 512
# Callgrind would count an instruction for each byte that `rep movsb` or `rep stosb` moves.
TUNABLES = ":".join(f"glibc.cpu.x86_rep_{name}_threshold={1 << 30}" for name in ("movsb", "stosb"))

Counts = dict[str, dict[str, float]]  # By case and column.


def read_dump(path: Path, name: str) -> dict[str, int]:
    """The instructions in one dump: all of them, and those in LZ4."""
    counts = Counter[str]()
    in_lz4, is_call = False, False
    for line in path.read_text().splitlines():
        if line.startswith("ob="):
            in_lz4 = "liblz4" in line
        elif line[:1].isdigit() and not is_call:
            cost = int(line.partition(" ")[2] or 0)
            counts[name] += cost
            counts[f"{name}_lz4"] += cost * in_lz4
        is_call = line.startswith("calls=")
    return counts


def count(program: Path, nodes: int, names: list[str]) -> Counts:
    """Runs the cases under callgrind, which dumps after each pass. Those that fail are left out."""
    counts: Counts = {}
    with tempfile.TemporaryDirectory(dir=BUILD) as folder:
        command = ["valgrind", "--quiet", "--tool=callgrind", f"--callgrind-out-file={folder}/dump",
                   "--compress-strings=no", "--compress-pos=no", "--toggle-collect=counted_pass",
                   "--dump-after=counted_pass"]
        done = subprocess.run([*command, str(program), str(nodes), *names], stdout=subprocess.PIPE,
                              text=True, env={**os.environ, "GLIBC_TUNABLES": TUNABLES})
        dumps = sorted(Path(folder).glob("dump.*"), key=lambda path: int(path.suffix[1:]))
        for outcome in map(json.loads, done.stdout.splitlines()):
            own = [read_dump(dumps.pop(0), name) for name in outcome["counted"]]
            if outcome["succeeded"]:
                counts[outcome["name"]] = {"bytes": outcome["bytes"], **own[0], **own[1]}
    return counts


def count_each_node(program: Path, nodes: int, names: list[str]) -> Counts:
    progress(f"Counting {len(names)} cases under callgrind")
    few = count(program, FEW_NODES, names)
    many = count(program, FEW_NODES + nodes, list(few)) if few else {}
    return {name: {column: (counts[column] - few[name][column]) / nodes for column in counts}
            for name, counts in many.items()}


def row_of(counts: Counts, name: str, against: str) -> list[str]:
    own = counts[name]
    ratios = [f"{own[p] / counts[against][p]:.2f}" if against in counts else "-" for p in PASSES]
    return [name, *(f"{own[p]:,.0f}" for p in PASSES), against, *ratios,
            *(f"{own[p + '_lz4']:,.0f}" for p in PASSES), f"{own['bytes']:.1f}"]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("bench/fields", description=__doc__)
    parser.add_argument("patterns", nargs="*", metavar="CASE", default=["*"],
                        help="names, or patterns such as 'enum-*'; all by default. "
                        "The cases that they are compared with run too.")
    parser.add_argument("--list", action="store_true", help="only print the cases' names")
    parser.add_argument("--nodes", type=positive, default=4096, metavar="N",
                        help="the nodes behind each count, a multiple of 8 (4096)")
    parser.add_argument("--output", type=Path, default=BUILD, metavar="FOLDER",
                        help="where fields.tsv goes (build/bench)")
    options = parser.parse_args()
    if options.nodes % 8:
        parser.error("--nodes is a multiple of 8")
    return options


def main() -> None:
    options = parse_arguments()
    install(["valgrind"])
    program = build_programs(["bench_fields"]) / "bench_fields"
    against = {case["name"]: case["against"] for case in measure(program, "list")}
    chosen = set()
    for pattern in options.patterns:
        matches = [name for name in against if fnmatchcase(name, pattern)]
        if not matches:
            sys.exit(f"No case matches {pattern!r}. See bench/fields --list.")
        chosen.update(matches)
    if options.list:
        print("\n".join(name for name in against if name in chosen))
        return

    chosen.update([against[name] for name in chosen])
    names = [name for name in against if name in chosen]
    counts = count_each_node(program, options.nodes, names)
    print_table("Instructions a node, LZ4 included. Each node also has one integer.",
                ["Case", "Load", "Save", "Against", "Load ratio", "Save ratio", "LZ4 in load",
                 "LZ4 in save", "File, bytes"],
                (row_of(counts, name, against[name]) for name in counts))
    options.output.mkdir(parents=True, exist_ok=True)
    write_tsv(options.output / "fields.tsv", COLUMNS,
              ([name, *(f"{own[column]:.1f}" for column in COLUMNS[1:])]
               for name, own in counts.items()))
    if failed := [name for name in names if name not in counts]:
        sys.exit(f"These cases failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
