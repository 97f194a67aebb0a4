"""A reader and a writer that follow docs/format.md, and share no code with the library."""

import io
import struct
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import cbor2  # type: ignore[import]
import lz4.frame  # type: ignore[import]

SIGNATURE = bytes.fromhex("542a4d1814000000") + b"Treeline"
FRAME_START = bytes.fromhex("04224d186c40")
FIRST_DIGEST = 0xCBF29CE484222325
REFERENCES = {45312: "link", 45313: "weak-link", 45314: "need", 45315: "weak-need"}
NAME, STRUCT, UNDEFINED = 45316, 45317, 45318
PACKED = dict(zip((64, 69, 70, 71, 72, 77, 78, 79, 85, 86), "BHIQbhiqfd"))


@dataclass
class Node:
    layout: list[Any]
    depth: int
    slot: str | None
    id: int
    fields: dict[str, Any]


@dataclass
class Save:
    header: dict[str, Any]
    thumbnail: bytes = b""
    chunks: int = 0
    layouts: list[list[Any]] = field(default_factory=list)
    names: list[str] = field(default_factory=list)
    externals: list[int] = field(default_factory=list)
    nodes: list[Node] = field(default_factory=list)


def next_digest(digest: int, frame: bytes) -> int:
    return (digest ^ int.from_bytes(frame[-4:], "little")) * 0x100000001B3 % 2**64


def chunk_record(number: int, nodes_before: int, digest: int) -> bytes:
    numbers = struct.pack(">BQBQBQ", 0x1B, number, 0x1B, nodes_before, 0x1B, digest)
    return b"\x18\x22\x84\x65chunk" + numbers


def frames(data: bytes) -> Iterator[tuple[bytes, int]]:
    """The content of each frame, and the digest of those before it."""
    start, digest = 28, FIRST_DIGEST
    while start < len(data):
        assert data.startswith(FRAME_START, start)
        end = start + 15
        while size := struct.unpack_from("<I", data, end)[0]:
            end += 4 + size % 2**31
        frame = data[start:end + 8]
        yield lz4.frame.decompress(frame), digest
        start, digest = end + 8, next_digest(digest, frame)


def records(content: bytes) -> Iterator[Any]:
    stream = io.BytesIO(content)
    while stream.tell() < len(content):
        end = cbor2.load(stream) + stream.tell()
        yield cbor2.load(stream)
        assert stream.tell() == end


def read_value(item: Any, names: list[str]) -> Any:
    """Plain Python data, with a (kind, content) pair for what Python lacks."""
    if isinstance(item, list):
        return [read_value(each, names) for each in item]
    if isinstance(item, dict):
        return {read_value(key, names): read_value(each, names) for key, each in item.items()}
    if not isinstance(item, cbor2.CBORTag):
        return item
    if item.tag in REFERENCES:
        return REFERENCES[item.tag], item.value
    if item.tag in PACKED:
        numbers = struct.iter_unpack("<" + PACKED[item.tag], item.value)
        return "packed", [each for (each,) in numbers]
    if item.tag == NAME:
        return "name", names[item.value]
    if item.tag == STRUCT:
        return {names[key]: read_value(each, names) for key, each in item.value.items()}
    return cbor2.undefined if item.tag == UNDEFINED else (item.tag, read_value(item.value, names))


def read_field(kind: str, item: Any, names: list[str]) -> Any:
    if kind in REFERENCES.values():
        return kind, item
    return (kind, names[item]) if kind == "name" else read_value(item, names)


def read_node(save: Save, record: list[Any]) -> Node:
    number, place, node_id, *items = record
    depth, slot = (place[0], save.names[place[1]]) if isinstance(place, list) else (place, None)
    assert depth <= (save.nodes[-1].depth + 1 if save.nodes else 0)
    layout = save.layouts[number]
    fields = {
        name: read_field(kind, item, save.names)
        for (name, kind), item in zip(layout[2].items(), items, strict=True)
        if item is not cbor2.undefined
    }
    return Node(layout, depth, slot, node_id, fields)


def declare(save: Save, record: list[Any]) -> None:
    kind, number, *rest = record
    if kind == "layout":
        assert number == len(save.layouts)
        save.layouts.append(rest)
    elif kind == "name":
        assert number == len(save.names)
        save.names.append(rest[0])
    else:
        assert kind == "external"
        save.externals.append(number)


def read(data: bytes) -> Save:
    assert data.startswith(SIGNATURE)
    rest = frames(data)
    [[kind, header]] = records(next(rest)[0])
    repeated = header["format"], header.get("save_version", 0), header.get("kind", 0)
    assert kind == "header" and struct.unpack_from("<III", data, 16) == repeated
    save = Save(header)
    if header.get("thumbnail"):
        [[kind, save.thumbnail]] = records(next(rest)[0])
        assert kind == "thumbnail" and len(save.thumbnail) == header["thumbnail"]

    declarations: list[Any] = []
    for content, digest in rest:
        assert content.startswith(chunk_record(save.chunks, len(save.nodes), digest))
        save.chunks += 1
        for record in records(content[36:]):
            if not isinstance(record[0], str):
                save.nodes.append(read_node(save, record))
            elif record[0] == "end":
                entities = sum(node.id != 0 for node in save.nodes)
                assert record[1:] == [len(save.nodes), entities, declarations]
                assert next(rest, None) is None
                return save
            elif not record[0].startswith("?"):
                declarations.append(record)
                declare(save, record)
    raise AssertionError("the file is truncated")


def as_record(item: Any) -> bytes:
    """Bytes are taken to be an item that is encoded already."""
    encoded = item if isinstance(item, bytes) else cbor2.dumps(item)
    return bytes(cbor2.dumps(len(encoded)) + encoded)


def as_frame(content: bytes) -> bytes:
    return bytes(
        lz4.frame.compress(
            content,
            block_size=lz4.frame.BLOCKSIZE_MAX64KB,
            block_linked=False,
            content_checksum=True,
        )
    )


def write(header: dict[str, Any], body: list[Any], end: list[Any] | None = None) -> bytes:
    """A file with the records of `body` in one chunk. By default its end record is right."""
    nodes = [item for item in body if isinstance(item, bytes) or not isinstance(item[0], str)]
    entities = sum(not isinstance(node, bytes) and node[2] != 0 for node in nodes)
    declarations = [item for item in body if item[0] in ("layout", "name", "external")]
    end = end or ["end", len(nodes), entities, declarations]

    parts = [as_frame(as_record(["header", header]))]
    digest = FIRST_DIGEST
    for number, items in enumerate((body, [end])):
        digest = next_digest(digest, parts[-1])
        start = chunk_record(number, number * len(nodes), digest)
        parts.append(as_frame(start + b"".join(map(as_record, items))))
    return SIGNATURE + struct.pack("<III", header["format"], 0, 0) + b"".join(parts)
