"""Rows of a trace, which any Arrow library can read."""

import os
from collections.abc import Iterator
from typing import Any

from . import _native


class Table:
    """The rows of a table or of a query. They are read from the trace in batches, each time that you use them.

    It speaks Arrow's C stream interface, so `pyarrow.table(t)`, `polars.DataFrame(t)` and DuckDB take it as it
    is. A `for` loop gives tuples, and needs no other package.
    """

    def __init__(self, trace: object, arguments: list[bytes]) -> None:
        self._trace, self._arguments = trace, arguments
        # Reading the first batch now gives the columns, and raises a mistake where it was made.
        self._unused = [_native.scan(trace, arguments)]
        self._latest = self._unused[0]
        self.columns: list[str] = list(_native.columns(self._latest))
        """The names of the columns."""

    def _scan(self) -> object:
        try:
            scan = self._unused.pop()
        except IndexError:
            scan = _native.scan(self._trace, self._arguments)
        self._latest = scan
        return scan

    @property
    def warnings(self) -> list[str]:
        """What the rows lack, such as lost events. Unless all rows have just been read, this reads them."""
        found = _native.scan_warnings(self._latest)
        if found is None:
            scan = self._scan()
            while _native.next_columns(scan) is not None:
                pass
            found = _native.scan_warnings(scan)
        return list(found or ())

    def __iter__(self) -> Iterator[tuple[Any, ...]]:
        scan = self._scan()
        while (columns := _native.next_columns(scan)) is not None:
            yield from zip(*columns)

    def __arrow_c_stream__(self, requested_schema: object | None = None) -> object:
        """A capsule with an `ArrowArrayStream`. The columns always have their own types."""
        return _native.arrow_stream(self._scan())

    def __repr__(self) -> str:
        return f"<kreel.Table with the columns {', '.join(self.columns)}>"

    def to_arrow(self) -> Any:
        """All rows as a `pyarrow.Table`."""
        import pyarrow

        return pyarrow.table(self)

    def to_pandas(self) -> Any:
        """All rows as a `pandas.DataFrame`, with Arrow's types, so that integers with nulls stay exact."""
        import pandas
        import pyarrow

        # Names that repeat become categories.
        return self.to_arrow().to_pandas(
            types_mapper=lambda kind: None if pyarrow.types.is_dictionary(kind) else pandas.ArrowDtype(kind)
        )

    def to_parquet(self, path: str | os.PathLike[str]) -> None:
        """Writes a Parquet file, one batch at a time. It needs pyarrow. After an error, the old file stays."""
        import pyarrow.parquet

        batches = pyarrow.RecordBatchReader.from_stream(self)
        if os.fspath(path).endswith(".kreel"):
            raise _native.UsageError(f"{path} is named like a trace; name another file for the output")
        unfinished = f"{os.fspath(path)}.{os.urandom(4).hex()}.part"
        try:
            with pyarrow.parquet.ParquetWriter(unfinished, batches.schema, compression="zstd") as writer:
                for batch in batches:
                    writer.write_batch(batch)
            os.replace(unfinished, path)
        finally:
            if os.path.exists(unfinished):
                os.unlink(unfinished)
