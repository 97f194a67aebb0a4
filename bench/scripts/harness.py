"""What the benchmark scripts share: packages, building, measuring and printing tables."""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any, Callable, Iterable, Sequence

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build" / "bench"
PROGRAMS = BUILD / "release" / "bin"
ORDERS = ["entities-first", "shuffled", "trees-first"]
MIB = 1 << 20

Figures = dict[str, Any]


def install(packages: Iterable[str]) -> None:
    """Installs the project's packages and these, if they are missing."""
    script = 'source .ci/packages.sh; install_packages "${project_packages[@]}" "$@"'
    if subprocess.run(["bash", "-c", script, "install", *packages], cwd=ROOT).returncode:
        sys.exit("The packages could not be installed.")


def build(source: Path, folder: Path, targets: Sequence[str], options: Sequence[str] = ()) -> None:
    """Makes a release build, and shows its output only if it fails."""
    progress(f"Building {', '.join(targets)} in {folder.relative_to(ROOT)}")
    configure = ["cmake", "-S", str(source), "-B", str(folder), "-G", "Ninja",
                 "-DCMAKE_BUILD_TYPE=Release", *options]
    make = ["cmake", "--build", str(folder), "-j", str(os.cpu_count() or 1), "--target", *targets]
    for command in (configure, make):
        done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        if done.returncode:
            sys.exit(done.stdout)


def build_programs(targets: Sequence[str]) -> Path:
    """Builds targets of the project itself, and returns the folder of its programs."""
    build(ROOT, PROGRAMS.parent, targets,
          ["-DTREELINE_TESTS=OFF", "-DTREELINE_LUA=OFF", "-DCMAKE_C_FLAGS=-g"])
    return PROGRAMS


def measure(*command: object) -> list[Figures]:
    """Runs a program that prints lines of JSON."""
    words = [str(word) for word in command]
    done = subprocess.run(words, stdout=subprocess.PIPE, text=True)
    if done.returncode:
        sys.exit(f"This failed with status {done.returncode}: {' '.join(words)}")
    return [json.loads(line) for line in done.stdout.splitlines()]


def progress(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def print_table(title: str, columns: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Prints a Markdown table that also lines up as plain text. Figures go to the right."""
    body = list(rows)
    if not body:
        return
    widths = [max(3, *map(len, cells)) for cells in zip(columns, *body)]
    right = [all(cell[:1] in "-0123456789" for cell in cells) for cells in zip(*body)]
    rule = ["-" * (width - 1) + (":" if r else "-") for width, r in zip(widths, right)]
    print(f"\n### {title}\n")
    for row in (columns, rule, *body):
        cells = (c.rjust(w) if r else c.ljust(w) for c, w, r in zip(row, widths, right))
        print("| " + " | ".join(cells) + " |", flush=True)


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"{text!r} is no whole number above zero")
    return int(text)


def some_of(known: Sequence[str]) -> Callable[[str], list[str]]:
    """An argument type: names from `known`, separated by commas."""
    def parse(text: str) -> list[str]:
        names = list(dict.fromkeys(text.split(",")))
        for name in names:
            if name not in known:
                raise argparse.ArgumentTypeError(f"{name!r} is none of {', '.join(known)}")
        return names
    return parse
