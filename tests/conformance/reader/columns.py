"""Column codings. Every value is an unsigned 64-bit number."""

from collections.abc import Sequence

from kreel.fb.Column import ColumnT
from kreel.fb.Predictor import Predictor

MASK = (1 << 64) - 1


class Cursor:
    def __init__(self, data: bytes) -> None:
        self.data = data
        self.offset = 0

    def take(self, size: int) -> bytes:
        self.offset += size
        if self.offset > len(self.data):
            raise ValueError("bytes end early")
        return self.data[self.offset - size : self.offset]

    def varint(self) -> int:
        value = shift = 0
        while True:
            byte = self.data[self.offset]
            self.offset += 1
            value |= (byte & 127) << shift
            if byte < 128:
                return value
            shift += 7

    def expect_end(self) -> None:
        if self.offset != len(self.data):
            raise ValueError("bytes are left over")


def signed(n: int) -> int:
    return (n >> 1) ^ -(n & 1)


def bucket(key: int) -> int:
    return (key * 0x9E3779B97F4A7C15 & MASK) >> 51


def decode_strings(data: bytes, count: int) -> list[bytes]:
    cursor = Cursor(data)
    lengths = [cursor.varint() for _ in range(count)]
    strings = [cursor.take(length) for length in lengths]
    cursor.expect_end()
    return strings


def decode_column(column: ColumnT, data: bytes, rows: int, keys: Sequence[list[int]]) -> list[int]:
    cursor = Cursor(data)
    if column.predictor == Predictor.Constant:
        value = signed(cursor.varint()) & MASK
        cursor.expect_end()
        return [value] * rows

    shift = cursor.varint()
    literals = []
    literal = 0
    for _ in range(cursor.varint()):
        literal = literal + (signed(cursor.varint()) << shift) & MASK
        literals.append(literal)
    codes = [head if head < 128 else head - 128 + (cursor.varint() << 7) for head in cursor.take(rows)]
    cursor.expect_end()
    return _predict(column, shift, literals, codes, keys)


def _predict(
    column: ColumnT, shift: int, literals: list[int], codes: list[int], keys: Sequence[list[int]]
) -> list[int]:
    predictor = column.predictor
    untaken = iter(literals)
    buckets: dict[int, int] = {}
    values = []
    value = 0
    for row, code in enumerate(codes):
        if predictor == Predictor.Zero:
            guess = 0
        elif predictor == Predictor.Previous:
            guess = value
        elif predictor == Predictor.Copy:
            guess = keys[column.key][row]
        else:
            place = bucket(keys[column.key][row])
            if place not in buckets:
                buckets[place] = next(untaken) if predictor == Predictor.Typical else 0
            guess = buckets[place]

        if not column.dictionary:
            value = guess + (signed(code) << shift) & MASK
        elif code == 0:
            value = guess
        else:
            value = next(untaken) if code == 1 else literals[code - 2]

        if predictor == Predictor.Keyed:
            buckets[place] = value
        values.append(value)
    return values
