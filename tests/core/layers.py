"""The library keeps its layers: a folder uses only those before it, and no files form a circle.

    layers.py NM OBJECTS    the objects are the library's, separated by semicolons
"""

import graphlib
import re
import shutil
import subprocess
import sys
import unittest
from pathlib import Path

SOURCES = Path(__file__).resolve().parents[2] / "src"
LAYERS = (
    "base cbor format references stream pending classes kept load save visit slots salvage catalog"
).split()
OUTSIDE = {"cmake", "lua", "tool"}
INCLUDE = re.compile(r'^\s*#\s*include\s*["<](.+)[">]', re.MULTILINE)
SYMBOL = re.compile(r"^(.+):[ 0-9a-f]* (\w) (_?tli?_\w+)$", re.MULTILINE)

# Which files each file uses. A file is named by its folder and itself: "base/array.c".
Uses = dict[str, set[str]]


def name_of(path: Path) -> str:
    return f"{path.parent.name}/{path.name}"


def includes() -> Uses:
    files = [path for layer in LAYERS for path in (SOURCES / layer).glob("*.[ch]")]
    return {
        name_of(path): {
            name_of(target.resolve())
            for text in INCLUDE.findall(path.read_text(encoding="utf-8"))
            for target in (path.parent / text, SOURCES / text)
            if target.is_file()
        }
        for path in files
    }


def calls(nm: str, objects: list[str]) -> Uses:
    listing = subprocess.run([nm, "-A", "-g", *objects], check=True, capture_output=True, text=True)
    symbols = [
        (name_of(Path(path).with_suffix("")), kind, symbol)
        for path, kind, symbol in SYMBOL.findall(listing.stdout)
    ]
    homes = {symbol: name for name, kind, symbol in symbols if kind != "U"}
    uses: Uses = {name: set() for name, _, _ in symbols}
    for name, kind, symbol in symbols:
        if kind == "U":
            uses[name].add(homes[symbol])
    return uses


def against_the_order(uses: Uses) -> list[str]:
    def rank(name: str) -> int:
        folder = name.split("/")[0]
        return LAYERS.index(folder) if folder in LAYERS else len(LAYERS)

    return sorted(f"{a} uses {b}" for a in uses for b in uses[a] if rank(b) > rank(a))


def circle(uses: Uses) -> list[str]:
    """One circle, in which each file uses the next; empty if there is none."""
    try:
        graphlib.TopologicalSorter(uses).prepare()
    except graphlib.CycleError as error:
        return list(reversed(error.args[1]))
    return []


class Layers(unittest.TestCase):
    def assert_layered(self, uses: Uses) -> None:
        self.assertGreater(sum(map(len, uses.values())), len(uses))
        self.assertEqual(against_the_order(uses), [])
        self.assertEqual(circle(uses), [])

    def test_the_checks_find_what_they_look_for(self) -> None:
        uses = {"base/a.c": {"base/b.c"}, "base/b.c": {"load/c.c"}, "load/c.c": {"base/a.c"}}
        self.assertEqual(against_the_order(uses), ["base/b.c uses load/c.c"])
        self.assertEqual(set(circle(uses)), set(uses))

    def test_every_folder_has_its_place(self) -> None:
        folders = {path.parent.name for path in SOURCES.glob("*/*")}
        self.assertEqual(folders - OUTSIDE, set(LAYERS))

    def test_a_file_includes_no_later_layer_and_never_itself(self) -> None:
        self.assert_layered(includes())

    def test_a_file_calls_no_later_layer_and_is_never_called_back(self) -> None:
        if len(sys.argv) != 3 or not shutil.which(sys.argv[1]):
            self.skipTest("there is no nm")
        self.assert_layered(calls(sys.argv[1], sys.argv[2].split(";")))


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
