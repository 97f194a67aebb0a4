"""Runs the treeline command in a folder of its own for each test."""

import importlib
import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any, Iterable

ROOT = Path(os.environ.get("TREELINE_ROOT", Path(__file__).resolve().parents[2]))
BIN = Path(os.environ.get("TREELINE_BIN", ROOT / "build" / "bin"))
TREELINE = str(BIN / "treeline")
SAMPLES = ROOT.parent / "shared" / "samples"
ENVIRONMENT = {**os.environ, "LC_ALL": "C.UTF-8", "TZ": "UTC", "TERM": "xterm", "NO_COLOR": ""}

Line = dict[str, Any]
Result = subprocess.CompletedProcess[bytes]


def node(class_name: str, id: int = 0, depth: int = 0, **fields: Any) -> Line:
    line = {"class": class_name, "id": id, "depth": depth, "fields": fields}
    return {key: value for key, value in line.items() if value}


def need(id: int) -> Line:
    return {"$need": id}


def link(id: int) -> Line:
    return {"$link": id}


def as_text(lines: Iterable[Line]) -> str:
    return "".join(json.dumps(line) + "\n" for line in lines)


def parse_lines(text: str) -> list[Line]:
    return [json.loads(line) for line in text.split("\n") if line]


HARBOUR = [
    {"header": {"game": "town", "title": "Harbour town"}},
    node("Person", 17, name="Ada", home=link(4)),
    node("Travel", depth=1, to=need(4)),
    node("Walk", depth=2, speed=1.5),
    node("Eat", depth=1, restaurant=need(4), progress=0.25),
    node("Restaurant", 4, tables=6),
]


class ToolTest(unittest.TestCase):
    maxDiff = 2000

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory(prefix="treeline-test-")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def call(self, *arguments: str, stdin: bytes = b"", status: int = 0, **options: Any) -> Result:
        options = {"stdout": subprocess.PIPE, "env": ENVIRONMENT, **options}
        result: Result = subprocess.run([TREELINE, *arguments], input=stdin, cwd=self.folder,
                                        stderr=subprocess.PIPE, **options)
        self.assertEqual(result.returncode, status, (arguments, result.stderr))
        self.assertNotIn(b"Sanitizer", result.stderr)
        self.assertNotIn(b"runtime error", result.stderr)
        return result

    def output(self, *arguments: str, status: int = 0) -> str:
        return self.call(*arguments, status=status).stdout.decode()

    def report(self, *arguments: str, status: int = 0) -> Any:
        return json.loads(self.output(*arguments, "--json", status=status))

    def complaint(self, *arguments: str, status: int, stdin: bytes = b"") -> str:
        return self.call(*arguments, status=status, stdin=stdin).stderr.decode()

    def pack(self, text: bytes | str | list[Line], name: str = "a.tl", *options: str) -> str:
        text = as_text(text) if isinstance(text, list) else text
        self.call("pack", "-", "-o", name, *options,
                  stdin=text.encode() if isinstance(text, str) else text)
        return name

    def dump(self, name: str, *options: str) -> list[Line]:
        return parse_lines(self.output("dump", name, "--no-layouts", *options))

    def decompressed(self, name: str) -> bytes:
        return subprocess.check_output(["lz4", "-dc", str(self.folder / name)])

    def assert_same(self, actual: Any, expected: Any) -> None:
        """Unlike ==, this tells 1 from 1.0 and minds the order of keys."""
        self.assertEqual(json.dumps(actual), json.dumps(expected))

    def assert_lossless(self, name: str) -> None:
        self.pack(self.call("dump", name).stdout, "again.tl", "--unchecked")
        self.assertTrue(self.decompressed("again.tl") == self.decompressed(name))

    def save_town(self, name: str, entities: int, *options: str) -> str:
        return self.town("save", name, "--entities", str(entities), *options)

    def town(self, *arguments: str) -> str:
        """Runs the town and returns its checksum line."""
        if not (BIN / "town").exists():
            self.skipTest("the town is not built")
        text = subprocess.check_output([str(BIN / "town"), *arguments], cwd=self.folder, text=True)
        return next(line for line in text.splitlines() if line.startswith("checksum"))


def cbor2() -> Any:
    return importlib.import_module("cbor2")


def main() -> None:
    result = unittest.main(exit=False, verbosity=2).result
    all_skipped = len(result.skipped) >= result.testsRun
    sys.exit(1 if not result.wasSuccessful() else 77 if all_skipped else 0)
