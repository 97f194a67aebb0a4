"""Writes files as docs/format.md describes them, or with any of its rules broken."""

import struct
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import lz4.block  # type: ignore[import]
import xxhash
from reader import (BLOCK_SIZE, FIRST_DIGEST, FRAME_START, SIGNATURE, SIMPLE, Float, Map, Tag,
                    chunk_record, next_digest)


@dataclass
class Raw:
    """Stands for CBOR that is encoded already."""

    hexadecimal: str


def head(major: int, argument: int) -> bytes:
    if argument < 24:
        return bytes([major << 5 | argument])
    power = next(power for power in range(4) if argument < 256 ** (1 << power))
    return bytes([major << 5 | 24 + power]) + argument.to_bytes(1 << power, "big")


def encode(item: object) -> bytes:
    """Takes the reader's items, dicts and Raw."""
    if isinstance(item, Raw):
        return bytes.fromhex(item.hexadecimal)
    if type(item) is int:
        return head(0, item) if item >= 0 else head(1, -1 - item)
    if isinstance(item, bytes):
        return head(2, len(item)) + item
    if isinstance(item, str):
        return head(3, len(item.encode())) + item.encode()
    if isinstance(item, list):
        return head(4, len(item)) + b"".join(map(encode, item))
    if isinstance(item, dict):
        return encode(Map(list(item.items())))
    if isinstance(item, Map):
        return head(5, len(item.pairs)) + b"".join(encode(k) + encode(v) for k, v in item.pairs)
    if isinstance(item, Tag):
        return head(6, item.number) + encode(item.item)
    if isinstance(item, Float):
        return bytes([0xF7 + len(item.bits).bit_length()]) + item.bits
    return bytes(first for first, simple in SIMPLE.items() if simple == item)


def records(*items: object) -> bytes:
    return b"".join(head(0, len(encoded)) + encoded for encoded in map(encode, items))


def stored(content: bytes) -> bytes:
    """A block that is not compressed."""
    return struct.pack("<I", 2**31 + len(content)) + content


def compressed(content: bytes) -> bytes:
    block: bytes = lz4.block.compress(content, store_size=False)
    return struct.pack("<I", len(block)) + block


def stored_blocks(content: bytes, size: int = BLOCK_SIZE) -> bytes:
    return b"".join(stored(content[at:at + size]) for at in range(0, len(content), size))


def frame(content: bytes, blocks: Callable[[bytes], bytes] = stored_blocks,
          start: bytes = FRAME_START, size_error: int = 0) -> bytes:
    start += struct.pack("<Q", len(content) + size_error)
    check = xxhash.xxh32_intdigest(start[4:]) >> 8 & 0xFF
    ending = struct.pack("<II", 0, xxhash.xxh32_intdigest(content))
    return start + bytes([check]) + blocks(content) + ending


def preamble(version: int = 1, save_version: int = 0, kind: int = 0) -> bytes:
    return SIGNATURE + struct.pack("<III", version, save_version, kind)


def contents(front: Sequence[bytes], chunks: Sequence[tuple[int, bytes]]) -> list[bytes]:
    """The content of each frame: those in `front`, and chunks of so many nodes in these records."""
    result, digest, nodes = list(front), FIRST_DIGEST, 0
    for content in front:
        digest = next_digest(digest, xxhash.xxh32_intdigest(content))
    for number, (count, body) in enumerate(chunks):
        result.append(chunk_record(number, nodes, digest) + body)
        digest = next_digest(digest, xxhash.xxh32_intdigest(result[-1]))
        nodes += count
    return result
