"""docs/format.md is true: for each of its rules, the library and the second reader accept the same
files, and refuse the others with the status that the page gives."""

import re
import subprocess
import sys
import tempfile
import unittest
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import forge
from forge import Raw, frame, records, stored
from places import BIN, ROOT, SAVES
from reader import FRAME_START, Float, Map, Reader, Refused, Tag, Undefined

STATUSES = {0: "OK", -5: "NOT_TREELINE", -6: "VERSION", -7: "TRUNCATED", -8: "DAMAGED",
            -9: "MALFORMED"}
HEADER: dict[Any, Any] = {"format": 1, "title": "A"}
NAME = ["name", 0, "calm"]


def layout(kind: object = "any", options: object = None) -> list[object]:
    return ["layout", 0, "Sample", 0, {"value": kind}, options or {}]


def parts(body: Sequence[Any] = (), header: object = None, front: Sequence[object] = (),
          end: Sequence[object] = ()) -> list[bytes]:
    """The contents of a header, the frames in `front`, a chunk, and an end that by default fits."""
    nodes = [item for item in body if isinstance(item, Raw) or not isinstance(item[0], str)]
    entities = sum(isinstance(node, list) and node[2] != 0 for node in nodes)
    declared = [item for item in body
                if isinstance(item, list) and item[0] in ("layout", "name", "external")]
    return forge.contents(
        [records(["header", header or HEADER]), *map(records, front)],
        [(len(nodes), records(*body)),
         (0, records(*(end or [["end", len(nodes), entities, declared]])))])


def joined(contents: Sequence[bytes], version: int = 1) -> bytes:
    return forge.preamble(version) + b"".join(map(frame, contents))


def with_body(*body: object) -> bytes:
    return joined(parts(body))


def with_field(kind: str, value: object) -> bytes:
    return with_body(NAME, layout(kind), [0, 0, 0, value])


def with_header(key: str, value: object, *front: object) -> bytes:
    return joined(parts(header={**HEADER, key: value}, front=front))


def with_first_frame(**shape: Any) -> bytes:
    first, *rest = parts()
    return forge.preamble() + frame(first, **shape) + b"".join(map(frame, rest))


def with_frame_of(excess: int) -> bytes:
    """Empty blocks stretch the first frame to twice its content's size and `excess` bytes."""
    for title in ("", "A", "AA", "AAA"):
        first, *rest = parts(header={**HEADER, "title": title})
        count, left = divmod(2 * len(first) + excess - len(frame(first)), 4)
        if not left:
            break
    stretched = frame(first, lambda content: stored(b"") * count + stored(content))
    return forge.preamble() + stretched + b"".join(map(frame, rest))


def second_verdict(data: bytes) -> str:
    try:
        list(Reader(data).nodes())
    except Refused as refusal:
        return refusal.status
    return "OK"


class Rules(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def verdicts(self, files: Sequence[bytes]) -> list[tuple[str, str]]:
        """The status that both readers give each file, and the title that the library shows."""
        names = [str(number) for number in range(len(files))]
        for name, data in zip(names, files):
            (self.folder / name).write_bytes(data)
        output = subprocess.check_output([BIN / "golden_verdict", *names], cwd=self.folder)
        verdicts = []
        for name, data, line in zip(names, files, output.decode().splitlines(), strict=True):
            number, title, message = line.split("\t")
            status = STATUSES.get(int(number), number)
            self.assertEqual(status, second_verdict(data), f"file {name}: {message}")
            self.assertRegex(message, "^$" if status == "OK" else r"byte \d+")
            verdicts.append((status, title))
        return verdicts

    def assert_all(self, status: str, *files: bytes) -> None:
        self.assertEqual([found for found, _ in self.verdicts(files)], [status] * len(files))

    def test_a_writer_has_the_freedom_that_the_page_gives(self) -> None:
        self.assert_all(
            "OK",
            with_body(),
            with_body(layout(), Raw("9804 1800 190000 1a00000000 7800")),
            with_body(layout(), [0, 0, 0, bytes(40000)], [0, 0, 0, bytes(40000)]),
            with_body(NAME, ["name", 1, "calm"], ["external", 9], ["external", 9]),
            with_body(["name", 0, ""], ["layout", 0, "", 0, {"": "any"}, {}], [0, [0, 0], 0, 1]),
            with_body(layout(options={"bases": Map([("Base", 0), ("Base", 1)])})),
            with_body(layout("link"), [0, 0, 5, 6], [0, 0, 5, 0]),
            with_field("text", "a\0b"),
            with_field("any", Tag(45317, Map([(0, 1), (0, 2)]))),
            with_field("any", Tag(45319, None)),
            with_header("dependencies", Map([("mod", "1"), ("mod", "2")])),
            with_header("thumbnail", 0),
            with_header("thumbnail", 3, ["thumbnail", b"GIF"]),
            with_first_frame(blocks=lambda content: forge.stored_blocks(content, 7)),
            with_frame_of(31),
        )

    def test_of_a_repeated_header_key_the_last_counts(self) -> None:
        header = Map([("title", "A"), ("format", 2), ("format", 1), ("title", "B")])
        self.assertEqual(self.verdicts([joined(parts(header=header))]), [("OK", "B")])

    def test_what_is_marked_optional_is_passed_over(self) -> None:
        self.assert_all("OK", with_body(["?weather", [1]], ["?"]), with_header("?mood", "calm"),
                        with_body(layout(options={"?colour": 1})))

    def test_anything_else_unknown_needs_a_newer_reader_but_shows_its_header(self) -> None:
        files = [joined(parts(header={**HEADER, "format": 2}), version=2),
                 with_header("weather", 1), with_header("", 1), with_body(["weather", 1]),
                 with_body(layout("f128")), with_body(layout("?f128")), with_body(layout("list")),
                 with_body(layout(options={"colour": 1}))]
        self.assertEqual(self.verdicts(files), [("VERSION", "A")] * len(files))

    def test_only_nodes_hold_names_structs_and_references(self) -> None:
        for value in (Tag(45312, 1), Tag(45316, 0), Tag(45317, Map([])), Tag(45318, None)):
            self.assert_all("MALFORMED", with_header("fields", value), with_header("?mood", value),
                            with_body(NAME, ["?weather", value]), with_body(["weather", value]),
                            with_body(NAME, layout(options={"?colour": value})))

    def test_a_field_is_of_its_type(self) -> None:
        fields = [("bool", 1), ("int", 2**63), ("int", -2**63 - 1), ("uint", -1), ("text", b""),
                  ("f32", Float(bytes(8))), ("f32", Float(bytes(2))), ("f64", 0), ("bytes", ""),
                  ("name", 1), ("name", Tag(45316, 0)), ("link", None), ("need", Tag(45314, 1)),
                  ("int", Tag(45318, None))]
        self.assert_all("MALFORMED", *(with_field(*field) for field in fields))

    def test_a_value_is_well_formed(self) -> None:
        values = [Tag(45312, -1), Tag(45316, 1), Tag(45317, Map([("a", 1)])), Tag(45317, []),
                  Tag(45317, Map([(1, 1)])), Tag(69, b"abc"), Tag(64, []), [Tag(45318, None)],
                  Tag(45318, Undefined()),
                  *map(Raw, "f0 f814 f820 9fff ff 1c 61ff 63eda080 62c080 0000 41".split())]
        self.assert_all("MALFORMED", *(with_field("any", value) for value in values))

    def test_a_node_has_a_layout_and_a_place(self) -> None:
        self.assert_all(
            "MALFORMED",
            with_body([0, 0, 0]),
            with_body([0, 0, 0, 1], layout()),
            with_body(layout(), [0, 0, 0]),
            with_body(layout(), [0, 0, 0, 1, 1]),
            with_body(layout(), [0, 0, -1, 1]),
            with_body(layout(), [0, 1, 0, 1]),
            with_body(layout(), [0, 0, 0, 1], [0, 2, 0, 1]),
            with_body(layout(), [0, [0, 0], 0, 1]),
            with_body(NAME, layout(), [0, [0, 0, 0], 0, 1]),
            *(with_body(layout(), Raw(record)) for record in ("", "00", "80")),
        )

    def test_declarations_are_well_formed_and_in_order(self) -> None:
        declarations = [
            ["name", 1, "calm"], ["name", 0, "ca\0lm"], [*NAME, 0], NAME[:2], ["external", 0],
            layout()[:5], layout(1), ["layout", 0, "Sample", 2**32, {}, {}],
            ["layout", 0, "Sample", 0, Map([("a", "int"), ("a", "int")]), {}],
            layout(options={"ready_after_children": 1}), layout(options={"bases": {"Base": -1}}),
            ["header", HEADER], ["thumbnail", b""], ["chunk", 0, 0, 0]]
        self.assert_all("MALFORMED", with_body(layout(), layout()), *map(with_body, declarations))

    def test_the_header_and_the_thumbnail_are_well_formed(self) -> None:
        members = [("format", 0), ("title", "a\0"), ("title", None), ("kind", 2**32), ("build", -1),
                   ("date", 2**63), ("dependencies", {"mod": 1})]
        self.assert_all(
            "MALFORMED",
            *(with_header(*member) for member in members),
            joined(parts(header={"title": "A"})),
            joined(parts(header={**HEADER, 1: 1})),
            joined([records(["header", HEADER], ["?weather"])]),
            with_header("thumbnail", 4, ["thumbnail", b"PNG"]),
            with_header("thumbnail", 3, ["thumbnail", "PNG"]),
            with_header("thumbnail", 3, ["thumbnail", [b"PNG"]]),
        )

    def test_the_end_record_is_alone_and_matches_the_file(self) -> None:
        body, end = [layout(), [0, 0, 5, 1]], ["end", 1, 1, [layout()]]
        respelled = ["layout", Raw("1800"), *layout()[2:]]
        self.assert_all("OK", joined(parts(body, end=[end])))
        wrong_ends: list[list[object]] = [
            [["end", 2, 1, [layout()]]], [["end", 1, 0, [layout()]]], [["end", 1, 1, []]],
            [["end", 1, 1, [respelled]]], [["end", 1, 1, [forge.encode(layout())]]], [[*end, 0]],
            [["?weather"], end], [end, ["?weather"]]]
        self.assert_all("MALFORMED", *(joined(parts(body, end=wrong)) for wrong in wrong_ends))

    def test_frames_have_one_shape(self) -> None:
        large = parts(header={**HEADER, "fields": bytes(70000)})[0]
        self.assert_all(
            "DAMAGED",
            with_first_frame(start=FRAME_START[:4] + b"\x4c\x40"),
            with_first_frame(start=FRAME_START[:4] + b"\x6c\x50"),
            with_first_frame(size_error=1),
            with_first_frame(size_error=-1),
            with_first_frame(blocks=forge.compressed),  # It grows, so it must be stored.
            with_frame_of(32),
            forge.preamble() + frame(large, stored),
            forge.preamble() + frame(large, forge.compressed),
        )

    def test_frames_come_in_their_order_and_from_one_file(self) -> None:
        header, chunk, end = parts([layout(), [0, 0, 0, 1]])
        other = parts([layout(), [0, 0, 0, 2]])[1]
        miscounted = forge.contents([header], [(1, b""), (0, records(["end", 0, 0, []]))])
        self.assert_all(
            "DAMAGED",
            *map(joined, ([chunk, end], [header, end], [header, chunk, chunk, end],
                          [header, other, end], [header, header], [header, chunk, end, end],
                          [header, b""], miscounted)),
            with_header("thumbnail", 3),
            with_header("?thumbnail", 3, ["thumbnail", b"PNG"]),
            with_header("kind", 1),
            joined([header, chunk, end], version=2),
            with_body() + b"\0",
        )

    def test_another_kind_of_file_is_told_from_a_damaged_one(self) -> None:
        self.assert_all("NOT_TREELINE", b"x", b"xx" + with_body()[2:], with_body()[28:])
        self.assert_all("DAMAGED", b"x" + with_body()[1:])

    def test_a_golden_save_that_is_cut_anywhere_is_truncated(self) -> None:
        data = (SAVES / "chunks.tl").read_bytes()
        self.assert_all("TRUNCATED", *(data[:size] for size in range(len(data))))

    def test_a_golden_save_with_any_byte_changed_is_refused(self) -> None:
        data = (SAVES / "catalog.tl").read_bytes()
        files = [data[:at] + bytes([byte ^ 1 << at % 8]) + data[at + 1:]
                 for at, byte in enumerate(data)]
        self.assertEqual({status for status, _ in self.verdicts(files)}, {"DAMAGED", "TRUNCATED"})

    def test_the_examples_in_the_manual_print_what_is_shown(self) -> None:
        subprocess.check_output(BIN / "example_stream_nodes", cwd=self.folder)
        for name in ("docs/format.md", "docs/streams.md", "README.md"):
            page = (ROOT / name).read_text(encoding="utf-8")
            [(command, shown)] = re.findall(r"```console\n\$ (.*?)\n(.*?)```", page, re.DOTALL)
            command = command.replace("python3", sys.executable).replace("build/bin", f"'{BIN}'")
            printed = subprocess.check_output(["sh", "-c", command], cwd=self.folder, text=True)
            self.assertEqual(printed, shown)


if __name__ == "__main__":
    unittest.main()
