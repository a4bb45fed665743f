"""An open trace."""

import json
import os

from . import _native
from ._arguments import AnyPath, Option, Result, arguments_of, encode, paths_of
from ._table import Table


class TraceWarning(UserWarning):
    """A trace is unfinished or damaged, or lacks some events."""


class Trace:
    """A trace, or the files of one host as one recording. Get one from `kreel.open`.

    Each method takes the options of the command line as keywords: `pid=812`, `from_="-10m"`, `to="14:05"`.
    Several threads may use one trace at once.
    """

    def __init__(self, *paths: AnyPath) -> None:
        self._handle = _native.open(paths_of(paths))
        self.paths: list[str] = list(map(os.fsdecode, paths))
        """As they were given."""

    def __repr__(self) -> str:
        return f"<kreel.Trace {', '.join(map(repr, self.paths))}>"

    @property
    def warnings(self) -> list[str]:
        """What the trace as a whole lacks. Each result has its own warnings too."""
        return list(_native.warnings(self._handle))

    def analyse(self, name: str, /, *arguments: str, **options: Option) -> Result:
        """What `kreel NAME --json` prints, as a dict. For example, `analyse("latency runqueue", than="10ms")`."""
        result: Result = json.loads(
            _native.analyse(self._handle, encode(name), arguments_of(options, arguments))
        )
        return result

    def tables(self) -> list[str]:
        """The names that `table` and `sql` know."""
        return list(_native.tables(self._handle))

    def sql(self, query: str, /, **options: Option) -> Table:
        """The result of a query in SQLite's dialect. Statements such as `CREATE VIEW` may come before it."""
        return Table(self._handle, arguments_of({"query": query, **options}))

    def table(self, name: str, /, *, stacks: bool = False, **options: Option) -> Table:
        """A whole table, such as `slices` or `sched_switch`. This is several times faster than `SELECT *`."""
        return Table(self._handle, arguments_of({"table": name, "stacks": stacks, **options}))

    def events(self, *selectors: str, stacks: bool = False, **options: Option) -> Table:
        """The events that match a selector such as `"block:*"`, or all, with a column for each field.

        `stacks=True` adds the column `stack`, with the folded stack trace of each event.
        """
        return Table(self._handle, arguments_of({"event": selectors, "stacks": stacks, **options}))
