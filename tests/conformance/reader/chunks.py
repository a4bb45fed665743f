"""The events of one events frame."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, islice

import zstandard
from kreel.fb.Cgroup import CgroupT
from kreel.fb.Chunk import ChunkT
from kreel.fb.Column import ColumnT
from kreel.fb.EventType import EventTypeT
from kreel.fb.FieldKind import FieldKind
from kreel.fb.Task import TaskT

from .columns import MASK, Cursor, decode_column, decode_strings
from .definitions import Dictionaries, Location
from .frames import Frame
from .tables import numbers

NO_CPU = 0xFFFFFFFF
Value = int | list[int] | bytes
Columns = Iterator[tuple[ColumnT, bytes]]


@dataclass(frozen=True)
class Event:
    segment: int
    time: int
    cpu: int
    task: TaskT
    type: EventTypeT
    stack: tuple[Location, ...]
    values: tuple[Value, ...]  # One for each of the type's fields.
    dictionaries: Dictionaries

    @property
    def cgroup(self) -> CgroupT | None:
        return self.dictionaries.cgroups[self.task.cgroupNumber]


def read_events(
    frame: Frame, chunk: ChunkT, types: list[EventTypeT], dictionaries: Dictionaries
) -> list[Event]:
    """In the order of writing."""
    runs = chunk.summary.runs or []
    count = sum(run.count for run in runs)
    if not count:
        return []
    columns = _column_bytes(frame, chunk)
    sites = decode_column(*next(columns), count, [])
    task_numbers = decode_column(*next(columns), count, [sites])
    delays = iter(decode_column(*next(columns), count, [sites, task_numbers]))
    strings = decode_strings(next(columns)[1], chunk.stringCount)
    tasks = [dictionaries.tasks[number] for number in task_numbers]
    tids = [task.tid & MASK for task in tasks]

    values = {}
    for entry in chunk.summary.types:
        rows = [row for row, site in enumerate(sites) if site % 65536 == entry.type]
        keys = [[sites[row] for row in rows], [tids[row] for row in rows]]
        fields = _read_fields(types[entry.type], columns, entry.count, keys, strings)
        values.update((row, tuple(field[n] for field in fields)) for n, row in enumerate(rows))

    events: list[Event] = []
    for run in runs:
        for elapsed in accumulate(islice(delays, run.count)):
            row = len(events)
            stack, type_number = divmod(sites[row], 65536)
            time, type_, locations = (
                frame.first_time + elapsed,
                types[type_number],
                dictionaries.stacks[stack],
            )
            events.append(
                Event(frame.segment, time, run.cpu, tasks[row], type_, locations, values[row], dictionaries)
            )
    return events


def _column_bytes(frame: Frame, chunk: ChunkT) -> Columns:
    small = Cursor(bytes(numbers(chunk.smallColumns)))
    large = Cursor(frame.payload[frame.table_size :])
    for column in chunk.columns:
        if column.storedSize:
            yield column, zstandard.decompress(large.take(column.storedSize), column.size)
        else:
            yield column, small.take(column.size)


def _read_fields(
    event_type: EventTypeT, columns: Columns, rows: int, keys: list[list[int]], strings: list[bytes]
) -> list[list[Value]]:
    """For each field, its value in each row."""

    def next_column() -> list[int]:
        keys.append(decode_column(*next(columns), rows, keys))
        return keys[-1]

    def next_integers(is_signed: bool) -> list[int]:
        return [slot - (slot >> 63 << 64) for slot in next_column()] if is_signed else next_column()

    fields = event_type.fields or []
    values: list[list[Value]] = [[] for _ in fields]
    for field, out in zip(fields, values):
        if field.kind == FieldKind.Integer:
            out += next_integers(field.isSigned)
        elif field.kind == FieldKind.Integers:
            elements = [next_integers(field.isSigned) for _ in range(field.slotCount)]
            out += ([element[row] for element in elements] for row in range(rows))
    for field, out in zip(fields, values):
        if field.kind in (FieldKind.String, FieldKind.Bytes):
            out += (strings[position] for position in next_column())
    return values
