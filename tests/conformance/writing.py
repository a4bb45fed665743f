"""Writes frames as docs/reference/format.md describes them, to make files that no recorder makes on demand."""

import struct
from dataclasses import replace
from typing import Any

import flatbuffers
import zstandard
from kreel.fb.Ending import EndingT
from kreel.fb.FrameEntry import FrameEntryT
from kreel.fb.Index import IndexT
from reader.frames import FILE_HEADER, FRAME_HEADER, MAGIC, SYNC, VERSION, Frame, Kind
from reader.tables import read_table
from xxhash import xxh3_64_intdigest as xxh3

TRACE_ID = 0x0123456789ABCDEF


def file_header(version: int = VERSION, features: int = 0) -> bytes:
    head = FILE_HEADER.pack(MAGIC, version, features, TRACE_ID, 0)[:-8]
    return head + struct.pack("<Q", xxh3(head))


def frame_bytes(frame: Frame) -> bytes:
    identity = frame.kind, frame.flags, frame.segment, frame.samples, frame.sequence
    times = frame.first_time, frame.last_time, frame.watermark, frame.horizon
    payload = len(frame.payload), frame.table_size, xxh3(frame.payload, seed=TRACE_ID)
    head = FRAME_HEADER.pack(SYNC, *identity, *times, *payload, 0)[:-8]
    return head + struct.pack("<Q", xxh3(head) ^ TRACE_ID) + frame.payload


def joined(frames: list[Frame]) -> bytes:
    return b"".join(map(frame_bytes, frames))


def with_table(frame: Frame, table: Any) -> Frame:
    builder = flatbuffers.Builder()
    builder.Finish(table.Pack(builder))
    payload = zstandard.compress(bytes(builder.Output()))
    return replace(frame, table_size=len(payload), payload=payload)


def with_frame_before(frames: list[Frame], position: int, new: Frame) -> list[Frame]:
    """`new` takes the place and the segment of frames[position]. Numbers and the index are put right."""
    mark = frames[position - 1].watermark
    new = replace(new, segment=frames[position].segment, horizon=frames[position].horizon)
    new = replace(new, first_time=mark, last_time=mark, watermark=mark)
    return reindexed(frames[:position] + [new] + frames[position:])


def reindexed(frames: list[Frame]) -> list[Frame]:
    """Only events frames have summaries, and those keep their order."""
    result: list[Frame] = []
    segment_start = index_size = 0
    for sequence, frame in enumerate(frames, frames[0].sequence):
        if frame.kind == Kind.INDEX:
            index = read_table(IndexT, frame.table())
            chunks = (entry for entry in index.frames if entry.kind == Kind.EVENTS)
            index.frames = [
                next(chunks) if f.kind == Kind.EVENTS else _entry(f) for f in result[segment_start:]
            ]
            index.previousSize = index_size
            frame = with_table(frame, index)
            segment_start, index_size = len(result) + 1, frame.size
        elif frame.kind == Kind.END:
            ending = read_table(EndingT, frame.table())
            ending.indexSize = index_size
            frame = with_table(frame, ending)
        result.append(replace(frame, sequence=sequence))
    return result


def _entry(frame: Frame) -> FrameEntryT:
    entry = FrameEntryT()
    entry.kind, entry.flags, entry.size = frame.kind, frame.flags, frame.size
    entry.firstTime, entry.lastTime = frame.first_time, frame.last_time
    return entry
