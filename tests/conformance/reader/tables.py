"""FlatBuffers as plain objects."""

from collections.abc import Iterable
from typing import Any


def read_table(table_type: Any, data: bytes) -> Any:
    return table_type.InitFromBuf(data, int.from_bytes(data[:4], "little"))


def numbers(vector: Iterable[int] | None) -> list[int]:
    """A vector of scalars is None when it is absent, and an array where numpy is installed."""
    return [] if vector is None else [int(number) for number in vector]
