"""FlatBuffers as plain objects."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from flatbuffers.number_types import Int64Flags, Uint32Flags
from flatbuffers.table import Table


class End(NamedTuple):
    time: int
    index_size: int


def read_table(table_type: Any, data: bytes) -> Any:
    return table_type.InitFromBuf(data, _root(data))


def read_end(data: bytes) -> End:
    """By hand, as flatc 2.0.8 hides the class of a table named End behind a builder function of that name."""
    table = Table(data, _root(data))
    return End(table.GetSlot(4, 0, Int64Flags), table.GetSlot(6, 0, Uint32Flags))


def numbers(vector: Iterable[int] | None) -> list[int]:
    """A vector of scalars is None when it is absent, and an array where numpy is installed."""
    return [] if vector is None else [int(number) for number in vector]


def _root(data: bytes) -> int:
    return int.from_bytes(data[:4], "little")
