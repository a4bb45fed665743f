"""Reads a folder of traces on an Apache Spark cluster, one trace to a task.

    traces = kreel.spark.Traces(spark, "/mnt/traces")
    traces.findings().groupBy("kind").count().show()
    kreel.spark.write_parquet(traces.counters(), "/mnt/tables/counters")

Every worker needs the packages kreel and pyarrow, and must see the folder at the same path.
"""

import json
import os
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

import pyarrow
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.pandas.types import from_arrow_schema

from . import _native
from ._arguments import AnyPath, Option, Result, arguments_of, paths_of
from ._table import Table
from ._trace import Trace

_TEXT, _INTEGER, _REAL = pyarrow.string(), pyarrow.int64(), pyarrow.float64()
_TEXTS = pyarrow.list_(_TEXT)
_Columns = dict[str, Any]
# Gives the rows of one trace: batches, or lists of dicts. It adds to the list of warnings.
_Reader = Callable[[Trace, list[str]], Iterable[Any]]

_EVENTS = dict(
    unix_ns=_INTEGER,
    time_ns=_INTEGER,
    cpu=_INTEGER,
    pid=_INTEGER,
    tid=_INTEGER,
    comm=_TEXT,
    cgroup=_TEXT,
    event=_TEXT,
    fields=_TEXT,
    stack=_TEXT,
)
_COUNTERS = dict(
    unix_ns=_INTEGER, time_ns=_INTEGER, name=_TEXT, value=_INTEGER, rate=_REAL, unit=_TEXT, cgroup=_TEXT
)
_FINDINGS = dict(
    kind=_TEXT,
    severity=_TEXT,
    summary=_TEXT,
    start_time=_TEXT,
    end_time=_TEXT,
    evidence=_TEXTS,
    advice=_TEXT,
    stack=_TEXTS,
)
_LATENCIES = dict(low_ns=_INTEGER, high_ns=_INTEGER, count=_INTEGER)
# Every row says where it comes from. A row with an error or warnings has nothing else.
_SOURCE = dict(path=_TEXT, host=_TEXT, date=_TEXT)
_TROUBLE = dict(error=_TEXT, warnings=_TEXTS)


def _rows_of(table: Table, warnings: list[str]) -> Iterator[Any]:
    yield from pyarrow.RecordBatchReader.from_stream(table)
    warnings += table.warnings


def _query(query: str, options: dict[str, Option], trace: Trace, warnings: list[str]) -> Iterator[Any]:
    return _rows_of(trace.sql(query, **options), warnings)


def _analysis(
    name: str, key: str, options: dict[str, Option], trace: Trace, warnings: list[str]
) -> list[Any]:
    result = trace.analyse(name, **options)
    warnings += result["warnings"]
    return [result[key]]


def _conform(rows: Any, source: dict[str, Any], schema: Any) -> Any:
    """A batch with exactly the columns of the schema."""
    if isinstance(rows, list):
        return pyarrow.RecordBatch.from_pylist([row | source for row in rows], schema)
    columns = [
        rows[field.name].cast(field.type)
        if field.name in rows.schema.names
        else pyarrow.repeat(pyarrow.scalar(source.get(field.name), field.type), len(rows))
        for field in schema
    ]
    return pyarrow.RecordBatch.from_arrays(columns, schema=schema)


def _read(reader: _Reader, schema: Any, tasks: Iterable[Any]) -> Iterator[Any]:
    for path in (path for batch in tasks for path in batch["path"].to_pylist()):
        source: dict[str, Any] = {"path": path.decode(errors="backslashreplace")}
        warnings: list[str] = []
        try:
            trace = Trace(path)
            info = trace.analyse("info", to="1ns")
            source |= {"host": info["host"], "date": (info["start_time"] or "")[:10] or None}
            for rows in reader(trace, warnings):
                yield _conform(rows, source, schema)
        except (_native.Error, OSError) as error:
            yield _conform([{"error": str(error)}], source, schema)
        if warnings:
            yield _conform([{"warnings": warnings}], source, schema)


def _digest(arguments: list[bytes], path: bytes) -> bytes:
    return _native.digest(path, arguments)


class Traces:
    """The files named *.kreel in and below some folders.

    Each DataFrame has the columns `path`, `host` and `date`, which is the day on which the trace begins. A trace
    that cannot be read, or that lacks something, does not fail the job. It gives one more row, with only
    `error` or `warnings` set. Keywords are the options of the command line, such as `from_="-1h"`.
    """

    def __init__(self, spark: SparkSession, *paths: AnyPath) -> None:
        self._spark = spark
        self._paths = sorted(_native.find_traces([os.path.abspath(path) for path in paths_of(paths)]))
        if not self._paths:
            raise _native.Error(f"there is no file named *.kreel in {', '.join(map(os.fsdecode, paths))}")

    def __len__(self) -> int:
        return len(self._paths)

    def _tasks(self) -> Any:
        return self._spark.sparkContext.parallelize(self._paths, len(self._paths))

    def _frame(self, columns: _Columns, reader: _Reader) -> DataFrame:
        schema = pyarrow.schema(_SOURCE | columns | _TROUBLE)
        paths = self._spark.createDataFrame(self._tasks().map(lambda path: (path,)), "path binary")
        return paths.mapInArrow(partial(_read, reader, schema), from_arrow_schema(schema))

    def events(self, *names: str, **options: Option) -> DataFrame:
        """A row for each event, or for those with these names. `fields` is JSON, and `stack` is folded."""
        quoted = ", ".join("'" + name.replace("'", "''") + "'" for name in names)
        condition = f" WHERE event IN ({quoted})" if names else ""
        return self._table("events", _EVENTS, condition, options)

    def counters(self, **options: Option) -> DataFrame:
        """A row for each reading of a counter."""
        return self._table("counters", _COUNTERS, "", options)

    def _table(self, name: str, columns: _Columns, condition: str, options: dict[str, Option]) -> DataFrame:
        listed = ", ".join("unix_ns(time_ns) AS unix_ns" if key == "unix_ns" else key for key in columns)
        return self._frame(columns, partial(_query, f"SELECT {listed} FROM {name}{condition}", options))

    def findings(self, **options: Option) -> DataFrame:
        """A row for each finding of `kreel diagnose`."""
        return self._frame(_FINDINGS, partial(_analysis, "diagnose", "findings", options))

    def latencies(self, kind: str = "runqueue", **options: Option) -> DataFrame:
        """A row for each bucket of each trace's histogram from `kreel latency KIND`.

        All traces have the same buckets, so the sum of `count` by `low_ns` is the distribution of the fleet.
        """
        if f"latency {kind}" not in _native.analyses():
            raise _native.UsageError(f"there is no analysis 'latency {kind}'")
        return self._frame(_LATENCIES, partial(_analysis, f"latency {kind}", "histogram", options))

    def fleet(self, **options: Option) -> Result:
        """The same as `kreel.fleet`. The workers diagnose the traces, and the driver groups their findings."""
        arguments = arguments_of(options)
        _native.merge_digests([], arguments)  # refuses a wrong option before the work begins
        result: Result = json.loads(
            _native.merge_digests(self._tasks().map(partial(_digest, arguments)).collect(), arguments)
        )
        return result


def write_parquet(frame: DataFrame, path: str | os.PathLike[str], mode: str = "errorifexists") -> None:
    """Writes a DataFrame of `Traces` as Parquet files, in a folder for each host and date."""
    frame.write.partitionBy("host", "date").parquet(
        os.fspath(path) if "://" in str(path) else os.path.abspath(path), mode=mode, compression="zstd"
    )
