"""Reads recordings of the Linux kernel that `kreel-record` or `perf record` made.

    trace = kreel.open("trace.kreel")
    for finding in trace.analyse("diagnose")["findings"]:
        print(finding["summary"])
    trace.sql("SELECT comm, count(*) FROM events GROUP BY comm").to_pandas()

Other threads run while kreel works. `kreel.spark` reads many traces on an Apache Spark cluster.
"""

import json as _json
import warnings as _warnings

from . import _native
from ._arguments import AnyPath, Option, Result, arguments_of, paths_of
from ._native import Error, UsageError
from ._table import Table
from ._trace import Trace, TraceWarning

__all__ = ["Error", "Table", "Trace", "TraceWarning", "UsageError", "analyses", "diff", "fleet", "open"]
__version__: str = _native.version


def open(*paths: AnyPath) -> Trace:
    """Opens a trace or a perf.data. A folder, or several files of one host, is one recording.

    It gives a `TraceWarning` for each thing that the trace lacks, and raises `Error` if nothing can be read.
    """
    trace = Trace(*paths)
    for text in trace.warnings:
        _warnings.warn(f"{trace.paths[0]}: {text}", TraceWarning, stacklevel=2)
    return trace


def analyses() -> list[str]:
    """The names that `Trace.analyse` takes."""
    return list(_native.analyses())


def diff(first: Trace | AnyPath, second: Trace | AnyPath | None = None, /, **options: Option) -> Result:
    """What `kreel diff --json` prints. For two parts of one trace, give `before="0s..30s"` and `after="30s.."`."""

    def handle_of(trace: Trace | AnyPath) -> object:
        return (trace if isinstance(trace, Trace) else Trace(trace))._handle

    after = None if second is None else handle_of(second)
    result: Result = _json.loads(_native.diff(handle_of(first), after, arguments_of(options)))
    return result


def fleet(*paths: AnyPath, **options: Option) -> Result:
    """What `kreel fleet --json` prints: the findings of many traces, grouped by cause."""
    result: Result = _json.loads(_native.fleet(paths_of(paths), arguments_of(options)))
    return result
