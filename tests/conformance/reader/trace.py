"""A whole trace in memory, in replay order."""

from dataclasses import dataclass

from kreel.fb.Chunk import ChunkT
from kreel.fb.Definitions import DefinitionsT
from kreel.fb.Ending import EndingT
from kreel.fb.Gap import GapT
from kreel.fb.Segment import SegmentT

from .chunks import Event, read_events
from .definitions import Dictionaries, Symbols
from .frames import File, Frame, Kind
from .tables import read_table


@dataclass(frozen=True)
class Trace:
    segment: SegmentT
    begin: int
    end: int
    finished: bool
    chunks: list[tuple[Frame, ChunkT]]
    events: list[Event]
    gaps: list[GapT]  # Those that were written; edges and damage imply more.
    symbols: Symbols


def read_trace(file: File) -> Trace:
    frames = file.frames()
    segment = read_table(SegmentT, frames[0].table())
    begin = frames[0].watermark if frames[0].sequence else segment.start
    end, finished = max(max(frame.last_time, frame.watermark, frame.horizon) for frame in frames), False
    chunks, events, gaps, symbols = [], [], [], []
    segment_number = None
    for frame in frames:
        if frame.segment != segment_number:
            segment_number, dictionaries = frame.segment, Dictionaries()
        if frame.kind in (Kind.DEFINITIONS, Kind.SYMBOLS):
            table = read_table(DefinitionsT, frame.table())
            symbols += ((frame.segment, symbol) for symbol in table.symbols or [])
            if frame.kind == Kind.DEFINITIONS:
                dictionaries.add(table)
        elif frame.kind == Kind.EVENTS and frame.payload:
            chunk = read_table(ChunkT, frame.table())
            if chunk.definitions <= dictionaries.frames_read:
                chunks.append((frame, chunk))
                events += read_events(frame, chunk, segment.types, dictionaries)
                gaps += chunk.summary.gaps or []
        elif frame.kind == Kind.END:
            ending = read_table(EndingT, frame.table())
            end, finished = max(ending.time, ending.droppedUntil or 0), True
    events.sort(key=lambda event: (event.time, event.cpu))
    gaps.sort(key=lambda gap: gap.begin)
    return Trace(segment, begin, end, finished, chunks, events, gaps, Symbols(symbols))
