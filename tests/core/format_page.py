"""docs/format.md is true: code written from it and the library read each other's files."""

import os
import re
import struct
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

import cbor2  # type: ignore[import]
import second_reader

ROOT = Path(os.environ["TREELINE_ROOT"])
BIN = Path(os.environ["TREELINE_BIN"])

TYPED = {
    "bool": True,
    "int": -(2**63),
    "uint": 2**64 - 1,
    "f32": 0.25,
    "f64": 0.1,
    "text": "水",
    "bytes": second_reader.FRAME_START,
    "name": ("name", "calm"),
    **{kind: (kind, 100) for kind in ("link", "weak-link", "need", "weak-need")},
}


def layout(kind: str = "any", options: dict[str, Any] | None = None) -> list[Any]:
    return ["layout", 0, "Sample", 0, {"value": kind}, options or {}]


class FormatPage(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.file = Path(folder.name) / "town.tl"

    def run_here(self, *command: str | Path) -> str:
        done = subprocess.run(command, cwd=self.file.parent, stdout=subprocess.PIPE, text=True)
        self.assertIn(done.returncode, (0, 1))
        return done.stdout

    def outcome(self, body: list[Any], end: list[Any] | None = None, **header: Any) -> str:
        """What the library makes of a file, whose header it must be able to show in any case."""
        self.file.write_bytes(second_reader.write({"format": 1, "title": "A", **header}, body, end))
        title, outcome = self.run_here(BIN / "specimen", "read", self.file).splitlines()
        self.assertEqual(title, "A")
        return outcome

    def test_the_second_reader_reads_every_kind_of_record_and_value(self) -> None:
        self.run_here(BIN / "specimen", "write", self.file)
        save = second_reader.read(self.file.read_bytes())
        self.assertEqual(save.header["dependencies"], {"harbours": "1.2"})
        self.assertEqual((save.header["date"], save.thumbnail, save.externals), (-1, b"PNG", [100]))

        sample, *fillers = save.nodes
        name, version, types, options = sample.layout
        self.assertEqual((name, version, sample.id), ("Sample", 5, 7))
        self.assertEqual([types[kind] for kind in TYPED], list(TYPED))
        self.assertEqual(options, {"ready_after_children": True, "bases": {"Base": 4}})
        packed = [("packed", [*struct.unpack_from("<" + c, b"\xbf" * 8)]) for c in "BbHhIiQqfd"]
        free = {"undefined": cbor2.undefined, "struct": TYPED, "map": {None: (1000, ("link", 0))}}
        self.assertEqual(sample.fields, {**TYPED, **free, "packed": packed})

        self.assertGreater(save.chunks, 5)
        self.assertEqual(
            [(node.depth, node.slot, len(node.fields["zeros"])) for node in fillers],
            [(1, "body", size) for size in range(0, 100001, 10000)],
        )

    def test_the_library_reads_the_second_writer(self) -> None:
        long_heads = bytes.fromhex("9804 1800 190000 1a00000000 7800")
        body = [layout(), ["name", 0, "body"], ["external", 9], [0, 0, 5, {1: 2}], long_heads]
        self.assertEqual(self.outcome([*body, [0, [1, 0], 0, cbor2.undefined]]), "3 nodes")

    def test_what_is_marked_optional_is_passed_over(self) -> None:
        body = [["?weather", [1]], layout(options={"?colour": 1}), [0, 0, 0, 1]]
        header: dict[str, Any] = {"?mood": "calm"}
        self.assertEqual(self.outcome(body, **header), "1 nodes")

    def test_anything_else_unknown_needs_a_newer_reader(self) -> None:
        for outcome in (
            self.outcome([], format=2),
            self.outcome([], weather=1),
            self.outcome([["weather", 1]]),
            self.outcome([layout("f128")]),
            self.outcome([layout(options={"colour": 1})]),
        ):
            self.assertRegex(outcome, "^newer version: ")

    def test_each_rule_on_records_is_enforced(self) -> None:
        tag = cbor2.CBORTag
        values = [
            *(("bool", 1), ("int", 2**63), ("uint", -1), ("f32", 0.1), ("text", b""), ("name", 0)),
            *(("link", None), ("any", tag(45312, -1)), ("any", tag(45316, 0))),
            *(("any", tag(45317, {"a": 1})), ("any", tag(69, b"abc")), ("any", [tag(45318, None)])),
            ("any", cbor2.CBORSimpleValue(16)),
        ]
        encoded = ["84000000 9fff", "84000000 61ff", "84000000 0000", "84000000 41"]
        bodies: list[list[Any]] = [
            *([layout(kind), [0, 0, 0, value]] for kind, value in values),
            *([layout(), bytes.fromhex(node)] for node in encoded),
            [[0, 0, 0]],
            [layout(), [0, 0, 0]],
            [layout(), [0, 1, 0, 1]],
            [layout(), [0, 0, 0, 1], [0, 2, 0, 1]],
            [layout(), [0, [0, 0], 0, 1]],
            [layout(), layout()],
            [["name", 1, "calm"]],
            [["name", 0, "ca\0lm"]],
            [["external", 0]],
            [["header", {}]],
        ]
        for body in bodies:
            with self.subTest(body=body):
                self.assertRegex(self.outcome(body), r"^malformed: .*byte \d+")

    def test_the_end_record_must_match_the_file(self) -> None:
        body = [layout(), [0, 0, 5, 1]]
        for end in (["end", 2, 1, [layout()]], ["end", 1, 0, [layout()]], ["end", 1, 1, []]):
            self.assertRegex(self.outcome(body, list(end)), "^malformed: .*end record")

    def test_the_commands_on_the_format_and_stream_pages_print_what_is_shown(self) -> None:
        self.run_here(BIN / "example_stream_nodes")
        for name in ("format.md", "streams.md"):
            page = (ROOT / "docs" / name).read_text(encoding="utf-8")
            [(command, shown)] = re.findall(r"```console\n\$ (.*?)\n(.*?)```", page, re.DOTALL)
            command = command.replace("python3", sys.executable).replace("build/bin", f"'{BIN}'")
            self.assertEqual(self.run_here("sh", "-c", command), shown)


if __name__ == "__main__":
    unittest.main()
