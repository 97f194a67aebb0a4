"""The second reader finds in each golden save what its dump says, and the saves cover the page."""

import base64
import json
import re
import struct
import unittest
from collections.abc import Iterator
from typing import Any

import reader
from places import GOLDENS, ROOT, SAVES, dump_of
from reader import Cursor, Float, Frame, Item, Map, Reader, Tag, Undefined

PAGE = (ROOT / "docs" / "format.md").read_text(encoding="utf-8")
GRAMMAR = "".join(re.findall(r"```cddl\n(.*?)```", PAGE, re.DOTALL))
REFERENCE_TAGS = {word: tag for tag, word in reader.REFERENCES.items()}
ELEMENT_TAGS = dict(zip("u8 u16 u32 u64 i8 i16 i32 i64 f32 f64".split(), reader.PACKED))
FLOATS = {"f16": ">e", "f32": ">f", "f64": ">d"}


def float_of(kind: str, content: float | str) -> Float:
    if isinstance(content, str) and content.startswith("0x"):
        return Float(bytes.fromhex(content[2:]))
    return Float(struct.pack(FLOATS[kind], float(content)))


def packed_of(element: str, numbers: list[Any]) -> Tag:
    tag = ELEMENT_TAGS[element]
    if element in FLOATS:
        return Tag(tag, b"".join(float_of(element, each).bits[::-1] for each in numbers))
    return Tag(tag, struct.pack(f"<{len(numbers)}{reader.PACKED[tag]}", *numbers))


def form_of(form: str, content: Any, names: list[str]) -> Item:
    if form in REFERENCE_TAGS:
        return Tag(REFERENCE_TAGS[form], content)
    if form in ELEMENT_TAGS and isinstance(content, list):
        return packed_of(form, content)
    if form in FLOATS:
        return float_of(form, content)
    if form == "bytes":
        return base64.b64decode(content)
    if form == "name":
        return Tag(reader.NAMED, names.index(content))
    if form == "struct":
        members = Map([(names.index(key), item_of(each, names)) for key, each in content.items()])
        return Tag(reader.STRUCT, members)
    if form == "map":
        return Map([(item_of(key, names), item_of(each, names)) for key, each in content])
    if form == "tag":
        return Tag(content[0], item_of(content[1], names))
    return reader.read_item(Cursor(bytes.fromhex(content), "")) if form == "cbor" else Undefined()


def item_of(value: Any, names: list[str]) -> Item:
    """What a value in the text form stands for in a file with these names."""
    if isinstance(value, list):
        return [item_of(each, names) for each in value]
    if not isinstance(value, dict):
        return float_of("f64", value) if isinstance(value, float) else value
    if len(value) == 1 and (form := next(iter(value))).startswith("$"):
        return form_of(form[1:], value[form], names)
    return Map([(key, item_of(each, names)) for key, each in value.items()])


def field_of(value: Any, kind: str, names: list[str]) -> Item:
    if kind == "name":
        return names.index(value)
    if kind == "f32" and isinstance(value, float):
        return float_of(kind, value)
    item = value[f"${kind}"] if kind in REFERENCE_TAGS else item_of(value, names)
    return Tag(reader.UNDEFINED_FIELD, None) if item == Undefined() else item


class Dumps(unittest.TestCase):
    def check_header(self, save: Reader, dumped: dict[str, Any]) -> None:
        self.assertEqual(save.thumbnail, base64.b64decode(dumped.pop("thumbnail", "")))
        if "dependencies" in dumped:
            dumped["dependencies"] = {d["name"]: d["version"] for d in dumped["dependencies"]}
        known = save.header.keys() & reader.HEADER_KEYS.keys() - {"format", "thumbnail"}
        self.assertEqual({key: save.header[key] for key in known},
                         {key: item_of(value, []) for key, value in dumped.items()})

    def check_layout(self, layout: reader.Layout, dumped: dict[str, Any]) -> None:
        self.assertEqual((layout.name, layout.version), (dumped["class"], dumped.get("version", 0)))
        self.assertEqual(list(layout.fields.items()), list(dumped["fields"].items()))
        for option, default in (("ready_after_children", False), ("bases", Map([]))):
            self.assertEqual(layout.options.get(option, default),
                             item_of(dumped.get(option, default), []))

    def check_node(self, node: reader.Node, dumped: dict[str, Any], names: list[str]) -> None:
        self.assertEqual((node.id, node.depth, node.slot),
                         (dumped.get("id", 0), dumped.get("depth", 0), dumped.get("slot")))
        fields = dumped.get("fields", {})
        expected = [field_of(fields[name], kind, names) if name in fields else Undefined()
                    for name, kind in node.layout.fields.items()]
        self.assertEqual(repr(node.fields), repr(expected))  # To ==, true is 1.

    def test_the_second_reader_agrees_with_each_dump(self) -> None:
        for golden in GOLDENS:
            with self.subTest(golden.name):
                save = Reader(golden.read_bytes())
                nodes, layouts, externals = save.nodes(), {}, []
                lines = [json.loads(line) for line in dump_of(golden).splitlines()]
                self.check_header(save, lines[0].get("header", {}))
                for line in lines:
                    if "layout" in line:
                        layouts[line["layout"]["class"]] = line["layout"]
                    elif "external" in line:
                        externals.append(line["external"])
                    elif "class" in line:
                        node = next(nodes)
                        self.check_layout(node.layout, layouts[line["class"]])
                        self.check_node(node, line, save.names)
                self.assertEqual(list(nodes), [])
                self.assertEqual(save.externals, externals)


def frames_of(data: bytes) -> list[Frame]:
    file = Cursor(data, "TRUNCATED", at=28)
    frames = []
    while not file.done():
        frames.append(reader.read_frame(file))
    return frames


def all_within(item: Item) -> Iterator[Item]:
    yield item
    if isinstance(item, Map):
        yield from all_within([each for pair in item.pairs for each in pair])
    elif isinstance(item, Tag) and item.number not in reader.PACKED:
        yield from all_within(item.item)
    elif isinstance(item, list):
        for each in item:
            yield from all_within(each)


def needless_widths(content: bytes) -> Iterator[tuple[int, int]]:
    """The major type and size of each head that one byte would have served for."""
    source = Cursor(content, "MALFORMED")
    while not source.done():
        start = source.at
        major, argument = reader.read_head(source)
        if argument < 24:
            yield major, source.at - start
        source.take(argument if major in (2, 3) else 0)


def rule(name: str) -> str:
    """The right side of a rule in the page's grammar."""
    [text] = re.findall(rf"^{name} += (.*?)(?=^[a-z]|\Z)", GRAMMAR, re.DOTALL | re.MULTILINE)
    return str(text)


class Coverage(unittest.TestCase):
    """What there is to cover is taken from the page's grammar, so a new form needs a new save."""

    def setUp(self) -> None:
        files = [golden.read_bytes() for golden in GOLDENS]
        self.saves = list(map(Reader, files))
        self.nodes = [node for save in self.saves for node in save.nodes()]
        self.frames = [frame for data in files for frame in frames_of(data)]
        self.fields = [pair for node in self.nodes
                       for pair in zip(node.layout.fields.values(), node.fields)]
        self.values = list(all_within([item for kind, item in self.fields if kind == "any"]))

    def assert_words(self, found: set[str], pattern: str, text: str) -> None:
        """`found` has the words that the grammar has, and an optional one."""
        optional = {word for word in found if word.startswith("?")}
        self.assertEqual(found - optional, set(re.findall(pattern, text)))
        self.assertTrue(optional)

    def test_every_record_kind(self) -> None:
        kinds = {each.kind for frame in self.frames for each in reader.read_records(frame.content)}
        self.assert_words(kinds - {""}, r'= \["(\w+)"', GRAMMAR)

    def test_every_header_key(self) -> None:
        keys = {key for save in self.saves for key in save.header}
        self.assert_words(keys, r"(\w+): ", rule("header"))

    def test_every_layout_option(self) -> None:
        options = {option for node in self.nodes for option in node.layout.options}
        self.assert_words(options, r"\? (\w+): ", rule("layout"))

    def test_every_field_type_both_present_and_absent(self) -> None:
        kinds = re.findall(r'"(.+?)"', rule("field-type"))
        self.assertEqual({(kind, item == Undefined()) for kind, item in self.fields},
                         {(kind, absent) for kind in kinds for absent in (False, True)})

    def test_every_tag_and_one_that_means_nothing(self) -> None:
        self.assertLess({int(tag) for tag in re.findall(r"#6\.(\d+)", PAGE)},
                        {item.number for item in self.values if isinstance(item, Tag)})

    def test_every_kind_of_value(self) -> None:
        self.assertEqual({type(item) for item in self.values},
                         {type(None), bool, int, str, bytes, list, Undefined, Float, Map, Tag})
        for extreme in (-2**64, -2**63, 2**63 - 1, 2**64 - 1):
            self.assertIn(extreme, self.values)

    def test_negative_zero_subnormals_and_signalling_nans_of_every_width(self) -> None:
        for bits in ("8000 0001 7d01 80000000 00000001 7f800001 "
                     "8000000000000000 0000000000000001 7ff0000000000001").split():
            number = Float(bytes.fromhex(bits))
            self.assertIn(number, self.values)
            if len(number.bits) > 2:
                self.assertIn((f"f{8 * len(number.bits)}", number), self.fields)

    def test_every_width_of_every_head(self) -> None:
        found = {pair for frame in self.frames for pair in needless_widths(frame.content)}
        wanted = {(major, size) for major in range(6) for size in (1, 2, 3, 5, 9)} | {(6, 9)}
        self.assertEqual(wanted - found, set())

    def test_nodes_with_and_without_a_slot_and_an_id(self) -> None:
        self.assertEqual(len({(node.slot is None, node.id == 0) for node in self.nodes}), 4)

    def test_every_shape_of_frame(self) -> None:
        self.assertEqual({raw for frame in self.frames for raw in frame.blocks_are_raw},
                         {False, True})
        sizes = [len(frame.content) for frame in frames_of((SAVES / "chunks.tl").read_bytes())]
        self.assertEqual([size > reader.BLOCK_SIZE for size in sizes],
                         [False, False, True, False, False])
        self.assertIn(36, [len(frame.content) for frame in self.frames])

    def test_each_compression_level_gave_other_bytes_for_the_same_content(self) -> None:
        files = {path.read_bytes() for path in [SAVES / "values.tl", *SAVES.glob("*.level-*.tl")]}
        self.assertEqual(len(files), 5)
        self.assertEqual(len({tuple(f.content for f in frames_of(data)) for data in files}), 1)


if __name__ == "__main__":
    unittest.main()
