"""arrow_speed.py KREEL FOLDER: turns FOLDER/trace.kreel into an Arrow table, directly and through CSV."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from typing import Any

import kreel
import pyarrow.csv

program, folder = sys.argv[1:]
trace, export = f"{folder}/trace.kreel", f"{folder}/events.csv"


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    start = time.monotonic()
    result = work()
    return time.monotonic() - start, result


def are_equal(first: Any, second: Any) -> bool:
    if pyarrow.types.is_dictionary(first.type):
        first, second = first.cast(pyarrow.string()), second.cast(pyarrow.string())
    return bool(first.equals(second))


def one_round() -> tuple[float, float, float]:
    direct, table = timed(lambda: kreel.open(trace).events().to_arrow())
    writing, _ = timed(
        lambda: subprocess.run(
            [program, "export", "--format=csv", "--no-stacks", "-o", export, trace], check=True
        )
    )
    # pyarrow reads on all cores, and is told the types, which spares it guessing.
    wanted = pyarrow.csv.ConvertOptions(
        column_types=table.schema, include_columns=table.column_names, strings_can_be_null=True
    )
    reading, other = timed(lambda: pyarrow.csv.read_csv(export, convert_options=wanted))
    if len(table) < 10_000_000 or not all(map(are_equal, table.columns, other.columns)):
        sys.exit("bench: the tables differ, or lack events")
    return direct, writing, reading


rounds = [one_round() for _ in range(3)]
print(f"The package in {kreel.__path__[0]} gives the same values as the export.")
print(
    "Seconds: kreel {:.2f}, writing the CSV {:.2f}, reading it {:.2f}".format(
        *map(statistics.median, zip(*rounds))
    )
)
for name, ratios in (
    ("writing and reading", [(writing + reading) / direct for direct, writing, reading in rounds]),
    ("reading alone", [reading / direct for direct, _, reading in rounds]),
):
    print(f"Speed-up over {name}: {statistics.median(ratios):.1f} ({min(ratios):.1f} to {max(ratios):.1f})")
