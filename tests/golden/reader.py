"""A second reader of Treeline files, written from docs/format.md and sharing nothing with the C.

It decodes CBOR itself because the format gives meaning to what general decoders drop: a float's
width and bits, repeated map keys, and whether a length is definite. It has no limits, so it is not
for files from strangers.
"""

import struct
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NoReturn, TypeVar, Union

import lz4.block  # type: ignore[import]
import xxhash

SIGNATURE = bytes.fromhex("542a4d18 14000000") + b"Treeline"
FRAME_START = bytes.fromhex("04224d18 6c40")
CHUNK_START = bytes.fromhex("1822 84 65") + b"chunk"
FIRST_DIGEST = 0xCBF29CE484222325
BLOCK_SIZE = 65536
REFERENCES = {45312: "link", 45313: "weak-link", 45314: "need", 45315: "weak-need"}
NAMED, STRUCT, UNDEFINED_FIELD = 45316, 45317, 45318
PACKED = {64: "B", 69: "H", 70: "I", 71: "Q", 72: "b", 77: "h", 78: "i", 79: "q", 85: "f", 86: "d"}
FIELD_TYPES = ["any", "bool", "int", "uint", "f32", "f64", "text", "bytes", "name",
               *REFERENCES.values()]


class Refused(Exception):
    """Why a file cannot be read. `status` is a row of the page's table, without TL_ERR_."""

    def __init__(self, status: str, why: str) -> None:
        super().__init__(f"{status}: {why}")
        self.status = status


def malformed(why: str) -> NoReturn:
    raise Refused("MALFORMED", why)


def require(condition: bool, why: str, status: str = "MALFORMED") -> None:
    if not condition:
        raise Refused(status, why)


@dataclass
class Cursor:
    """Bytes to take from, and the status of running out of them."""

    data: bytes
    status: str
    at: int = 0

    def take(self, size: int) -> bytes:
        require(self.at + size <= len(self.data), "the bytes run out", self.status)
        self.at += size
        return self.data[self.at - size:self.at]

    def little_endian(self, size: int) -> int:
        return int.from_bytes(self.take(size), "little")

    def done(self) -> bool:
        return self.at == len(self.data)


# CBOR


@dataclass(frozen=True)
class Undefined:
    pass


@dataclass(frozen=True)
class Float:
    bits: bytes  # big-endian: 2, 4 or 8 of them


@dataclass
class Map:
    pairs: list[tuple["Item", "Item"]]


@dataclass
class Tag:
    number: int
    item: "Item"


Item = Union[None, bool, int, str, bytes, Undefined, Float, Map, Tag, list["Item"]]
SIMPLE: dict[int, Item] = {0xF4: False, 0xF5: True, 0xF6: None, 0xF7: Undefined()}
T = TypeVar("T")


def read_head(source: Cursor) -> tuple[int, int]:
    """Returns the major type and its argument."""
    major, info = divmod(source.take(1)[0], 32)
    require(info < 28, "an indefinite length or a reserved head")
    return major, info if info < 24 else int.from_bytes(source.take(1 << (info - 24)), "big")


def read_item(source: Cursor) -> Item:
    start = source.at
    major, argument = read_head(source)
    if major == 0:
        return argument
    if major == 1:
        return -1 - argument
    if major == 2:
        return source.take(argument)
    if major == 3:
        try:
            return source.take(argument).decode()
        except UnicodeDecodeError:
            malformed("text that is not UTF-8")
    if major == 4:
        return [read_item(source) for _ in range(argument)]
    if major == 5:
        return Map([(read_item(source), read_item(source)) for _ in range(argument)])
    if major == 6:
        return Tag(argument, read_item(source))
    first = source.data[start]
    if first > 0xF8:
        return Float(source.data[start + 1:source.at])
    require(first in SIMPLE, "an unknown simple value")
    return SIMPLE[first]


def expect(item: object, kind: type[T]) -> T:
    if not isinstance(item, kind) or type(item) is not kind:  # To Python, a bool is an int.
        malformed(f"{type(item).__name__} in place of {kind.__name__}")
    return item


def integer(item: Item, low: int = 0, end: int = 2**64) -> int:
    number = expect(item, int)
    require(low <= number < end, f"{number} is not in [{low}, {end})")
    return number


def u32(item: Item) -> int:
    return integer(item, end=2**32)


def i64(item: Item) -> int:
    return integer(item, -2**63, 2**63)


def string(item: Item) -> str:
    text = expect(item, str)
    require("\0" not in text, "a NUL in a string")
    return text


def array(item: Item, length: int) -> list[Item]:
    items: list[Item] = expect(item, list)
    require(len(items) == length, f"{len(items)} items in place of {length}")
    return items


def by_text(item: Item) -> list[tuple[str, Item]]:
    return [(expect(key, str), value) for key, value in expect(item, Map).pairs]


# Frames and records


@dataclass
class Frame:
    content: bytes
    checksum: int
    blocks_are_raw: list[bool]


def decompress(block: bytes) -> bytes:
    try:
        return bytes(lz4.block.decompress(block, BLOCK_SIZE))
    except lz4.block.LZ4BlockError as error:
        raise Refused("DAMAGED", "a block does not decompress") from error


def read_frame(file: Cursor) -> Frame:
    start = file.at
    require(file.take(6) == FRAME_START, "not the start of a frame", "DAMAGED")
    size = file.little_endian(8)
    check = xxhash.xxh32_intdigest(file.data[start + 4:file.at]) >> 8 & 0xFF
    require(file.little_endian(1) == check, "a frame's header checksum", "DAMAGED")
    blocks = []
    stored = 0
    while word := file.little_endian(4):
        length = word % 2**31
        stored += length
        require(length <= BLOCK_SIZE and stored <= size, "a block is too large", "DAMAGED")
        blocks.append((word >= 2**31, file.take(length)))
    checksum = file.little_endian(4)
    require(file.at - start <= 2 * size + 31, "a frame is too large", "DAMAGED")
    content = b"".join(block if raw else decompress(block) for raw, block in blocks)
    require(len(content) == size, "a frame's content size", "DAMAGED")
    require(checksum == xxhash.xxh32_intdigest(content), "a frame checksum", "DAMAGED")
    return Frame(content, checksum, [raw for raw, _ in blocks])


def next_digest(digest: int, checksum: int) -> int:
    return (digest ^ checksum) * 0x100000001B3 % 2**64


def chunk_record(number: int, nodes_before: int, digest: int) -> bytes:
    return CHUNK_START + struct.pack(">BQBQBQ", 0x1B, number, 0x1B, nodes_before, 0x1B, digest)


@dataclass
class Record:
    items: list[Item]
    encoded: bytes

    @property
    def kind(self) -> str:
        """Empty for a node."""
        return self.items[0] if isinstance(self.items[0], str) else ""


def read_records(content: bytes) -> Iterator[Record]:
    frame = Cursor(content, "MALFORMED")
    while not frame.done():
        major, size = read_head(frame)
        require(major == 0, "a record's size is not an unsigned integer")
        source = Cursor(frame.take(size), "MALFORMED")
        items = expect(read_item(source), list)
        require(source.done(), "a record is longer than its item")
        require(bool(items), "an empty record")
        if isinstance(items[0], str):
            check_value(items, None)
        yield Record(items, source.data)


def only_record(content: bytes, kind: str) -> Item:
    require(not content.startswith(CHUNK_START), f"a chunk in place of the {kind}", "DAMAGED")
    records = list(read_records(content))
    require([record.kind for record in records] == [kind], f"the {kind} is not alone in its frame")
    return array(records[0].items, 2)[1]


# Values


def check_value(item: Item, names: list[str] | None) -> None:
    """With None for `names`, the value may hold no names, structs or references."""
    if isinstance(item, list):
        for each in item:
            check_value(each, names)
    elif isinstance(item, Map):
        for pair in item.pairs:
            check_value(list(pair), names)
    elif isinstance(item, Tag):
        check_tag(item, names)


def check_tag(tag: Tag, names: list[str] | None) -> None:
    if tag.number in PACKED:
        width = struct.calcsize("<" + PACKED[tag.number])
        require(len(expect(tag.item, bytes)) % width == 0, "a packed array ends within an item")
    elif not min(REFERENCES) <= tag.number <= UNDEFINED_FIELD:
        check_value(tag.item, names)
    elif names is None or tag.number == UNDEFINED_FIELD:
        malformed(f"tag {tag.number} is out of place")
    elif tag.number == NAMED:
        integer(tag.item, end=len(names))
    elif tag.number == STRUCT:
        for member, value in expect(tag.item, Map).pairs:
            integer(member, end=len(names))
            check_value(value, names)
    else:
        integer(tag.item)


def check_field(item: Item, field_type: str, names: list[str]) -> None:
    if item == Undefined():
        return
    if field_type == "any":
        if item != Tag(UNDEFINED_FIELD, None):
            check_value(item, names)
    elif field_type in ("bool", "text", "bytes"):
        expect(item, {"bool": bool, "text": str, "bytes": bytes}[field_type])
    elif field_type in ("f32", "f64"):
        require(f"f{8 * len(expect(item, Float).bits)}" == field_type, "a float of another width")
    elif field_type == "int":
        i64(item)
    else:
        integer(item, end=len(names) if field_type == "name" else 2**64)


def pass_over(word: str) -> None:
    """Applies the rule of growth to an unknown record kind, header key or layout option."""
    require(word.startswith("?"), f"{word!r} needs a newer reader", "VERSION")


def check_dependencies(item: Item) -> None:
    for name, version in expect(item, Map).pairs:
        string(name)
        string(version)


HEADER_KEYS: dict[str, Callable[[Item], object]] = {
    "format": u32, "game": string, "save_version": u32, "kind": u32, "build": integer,
    "title": string, "date": i64, "play_time": integer, "map": string, "entity_count": integer,
    "dependencies": check_dependencies, "fields": lambda _: None, "restart": lambda _: None,
    "thumbnail": integer,
}


# The file


@dataclass
class Layout:
    name: str
    version: int
    fields: dict[str, str]  # name => type
    options: dict[str, Item]


@dataclass
class Node:
    layout: Layout
    depth: int
    slot: str | None
    id: int
    fields: list[Item]  # as stored, in the layout's order


@dataclass
class Reader:
    """Reads the header and the thumbnail when made, and the rest in `nodes`. Raises Refused."""

    data: bytes
    header: dict[str, Item] = field(default_factory=dict)
    thumbnail: bytes = b""
    layouts: list[Layout] = field(default_factory=list)
    names: list[str] = field(default_factory=list)
    externals: list[int] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._file = Cursor(self.data, "TRUNCATED")
        self._digest = FIRST_DIGEST
        self._declarations: list[bytes] = []
        self._chunks = self._nodes = self._entities = 0
        self._depth = -1
        self._read_header(self._read_preamble())
        if size := self.header.get("thumbnail"):
            self.thumbnail = expect(only_record(self._read_frame(), "thumbnail"), bytes)
            require(len(self.thumbnail) == size, "the thumbnail has another size")

    def nodes(self) -> Iterator[Node]:
        require(self.header["format"] == 1, "the format needs a newer reader", "VERSION")
        for key in self.header:
            if key not in HEADER_KEYS:
                pass_over(key)
        while True:
            for index, record in enumerate(records := self._read_chunk()):
                if not isinstance(record.items[0], str):
                    yield self._node(record.items)
                elif record.kind != "end":
                    self._declare(record)
                else:
                    require(index == 0 and next(records, None) is None, "the end is not alone")
                    self._check_end(record)
                    return

    def _read_preamble(self) -> list[Item]:
        wrong = sum(ours != theirs for ours, theirs in zip(SIGNATURE, self.data))
        nearly = wrong == 1 and len(self.data) >= len(SIGNATURE)
        require(wrong == 0, "a wrong signature", "DAMAGED" if nearly else "NOT_TREELINE")
        self._file.take(len(SIGNATURE))
        return [self._file.little_endian(4) for _ in range(3)]

    def _read_frame(self) -> bytes:
        frame = read_frame(self._file)
        self._digest = next_digest(self._digest, frame.checksum)
        return frame.content

    def _read_header(self, preamble: list[Item]) -> None:
        pairs = by_text(only_record(self._read_frame(), "header"))
        for key, value in pairs:
            if key in HEADER_KEYS:
                HEADER_KEYS[key](value)
        self.header = dict(pairs)
        version = integer(self.header.get("format"), 1, 2**32)
        repeated = [version, u32(self.header.get("save_version", 0)),
                    u32(self.header.get("kind", 0))]
        require(repeated == preamble, "the preamble disagrees with the header", "DAMAGED")

    def _read_chunk(self) -> Iterator[Record]:
        expected = chunk_record(self._chunks, self._nodes, self._digest)
        content = self._read_frame()
        require(content.startswith(expected), f"not chunk {self._chunks}", "DAMAGED")
        self._chunks += 1
        return read_records(content[len(expected):])

    def _declare(self, record: Record) -> None:
        if record.kind == "layout":
            self.layouts.append(self._layout(record.items))
        elif record.kind == "name":
            _, number, name = array(record.items, 3)
            require(integer(number) == len(self.names), "a name is out of order")
            self.names.append(string(name))
        elif record.kind == "external":
            self.externals.append(integer(array(record.items, 2)[1], 1))
        else:
            require(record.kind not in ("header", "thumbnail", "chunk"), "a record out of place")
            pass_over(record.kind)
            return
        self._declarations.append(record.encoded)

    def _layout(self, items: list[Item]) -> Layout:
        _, number, name, version, fields, options = array(items, 6)
        require(integer(number) == len(self.layouts), "a layout is out of order")
        types = {string(key): expect(value, str) for key, value in by_text(fields)}
        require(len(types) == len(by_text(fields)), "two fields have one name")
        layout = Layout(string(name), u32(version), types, dict(by_text(options)))
        for field_type in types.values():
            require(field_type in FIELD_TYPES, f"{field_type!r} needs a newer reader", "VERSION")
        for option, value in by_text(options):
            if option == "ready_after_children":
                expect(value, bool)
            elif option == "bases":
                for base, base_version in expect(value, Map).pairs:
                    string(base)
                    u32(base_version)
            else:
                pass_over(option)
        return layout

    def _node(self, items: list[Item]) -> Node:
        layout = self.layouts[integer(items[0], end=len(self.layouts))]
        _, place, node_id, *fields = array(items, 3 + len(layout.fields))
        slot = None
        if isinstance(place, list):
            place, name = array(place, 2)
            slot = self.names[integer(name, end=len(self.names))]
        node = Node(layout, integer(place, end=self._depth + 2), slot, integer(node_id), fields)
        for value, field_type in zip(fields, layout.fields.values()):
            check_field(value, field_type, self.names)
        self._depth = node.depth
        self._nodes += 1
        self._entities += node.id != 0
        return node

    def _check_end(self, record: Record) -> None:
        _, nodes, entities, repeated = array(record.items, 4)
        require(integer(nodes) == self._nodes, "the end counts other nodes")
        require(integer(entities) == self._entities, "the end counts other entities")
        array(repeated, len(self._declarations))
        source = Cursor(record.encoded, "MALFORMED")
        for step in (read_head, read_item, read_item, read_item, read_head):
            step(source)
        require(source.data[source.at:] == b"".join(self._declarations),
                "the end repeats other declarations")
        require(self._file.done(), "bytes follow the end", "DAMAGED")
