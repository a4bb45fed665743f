"""The file header, frames and their checksums, found by a scan."""

import struct
from dataclasses import dataclass
from enum import IntEnum

import zstandard
from xxhash import xxh3_64_intdigest as xxh3

MAGIC = b"\x89KREEL\r\n"
VERSION = 1
RING = 1
REQUIRED = 1
SYNC = struct.pack("<I", 0xF14B52A7)
FILE_HEADER = struct.Struct("<8sIIQQ")
FRAME_HEADER = struct.Struct("<4sHHIIQqqqqIIQQ")


class Kind(IntEnum):
    SEGMENT = 1
    DEFINITIONS = 2
    EVENTS = 3
    SYMBOLS = 4
    INDEX = 5
    END = 6


class Unreadable(Exception):
    """The file is no trace, or not one that this version may read."""


@dataclass(frozen=True)
class Frame:
    kind: int
    flags: int
    segment: int
    samples: int
    sequence: int
    first_time: int
    last_time: int
    watermark: int
    horizon: int
    table_size: int
    payload: bytes

    @property
    def size(self) -> int:
        return FRAME_HEADER.size + len(self.payload)

    def table(self) -> bytes:
        return zstandard.decompress(self.payload[: self.table_size])


class File:
    def __init__(self, data: bytes) -> None:
        if len(data) < FILE_HEADER.size:
            raise Unreadable("shorter than a file header")
        magic, version, features, trace_id, checksum = FILE_HEADER.unpack_from(data)
        if magic != MAGIC or checksum != xxh3(data[:24]):
            raise Unreadable("no file header")
        if version > VERSION or features & ~RING:
            raise Unreadable("written by a newer kreel")
        self.data = data
        self.trace_id: int = trace_id
        self.is_ring = bool(features & RING)

    def frame_at(self, offset: int) -> Frame | None:
        """The frame that starts here, if it is whole and both of its checksums hold."""
        start = offset + FRAME_HEADER.size
        if offset < FILE_HEADER.size or start > len(self.data):
            return None
        sync, *members, size, table_size, payload_sum, header_sum = FRAME_HEADER.unpack_from(
            self.data, offset
        )
        if sync != SYNC or header_sum != xxh3(self.data[offset : offset + 72]) ^ self.trace_id:
            return None
        payload = self.data[start : start + size]
        if len(payload) != size or payload_sum != xxh3(payload, seed=self.trace_id):
            return None
        return Frame(*members, table_size, payload)

    def scan(self) -> list[Frame]:
        """Every sound frame, in the order of the file."""
        frames = []
        offset = FILE_HEADER.size
        while (offset := self.data.find(SYNC, offset)) >= 0:
            frame = self.frame_at(offset)
            if frame:
                frames.append(frame)
            offset += frame.size if frame else 1
        return frames

    def frames(self) -> list[Frame]:
        """The frames that make the trace, in the order of writing."""
        frames = self.scan()
        if any(frame.flags & REQUIRED and frame.kind not in list(Kind) for frame in frames):
            raise Unreadable("written by a newer kreel")
        if self.is_ring:
            frames.sort(key=lambda frame: frame.sequence)
        for position, frame in enumerate(frames):
            if frame.kind == Kind.SEGMENT:
                return frames[position:]
        raise Unreadable("no segment frame")
