"""Holds the second reader's view of a trace against what the kreel command prints."""

import json
import os
import subprocess
import tempfile
import unittest
from functools import cache
from pathlib import Path
from typing import Any

from kreel.fb.Field import FieldT
from kreel.fb.FieldKind import FieldKind
from kreel.fb.GapReason import GapReason
from reader.chunks import NO_CPU, Event, Value
from reader.definitions import Location
from reader.frames import File, Frame
from reader.trace import Trace, read_trace

TESTDATA = Path(__file__).resolve().parents[2] / "testdata"
# Standby is not among these, because `kreel info` lists only gaps in what was meant to be recorded.
REASONS = {
    GapReason.Lost: "lost",
    GapReason.Throttled: "throttled",
    GapReason.Offline: "offline",
    GapReason.Cut: "cut",
    GapReason.LongWaits: "long-waits",
    GapReason.Floor: "floor",
    GapReason.Thinned: "thinned",
}


def kreel(*arguments: str | Path, status: int = 0) -> subprocess.CompletedProcess[str]:
    result = subprocess.run([os.environ["KREEL"], *arguments], capture_output=True, encoding="utf-8")
    if result.returncode != status:
        raise AssertionError(f"kreel {arguments} exited with {result.returncode}: {result.stderr}")
    return result


def frames_of(name: str) -> list[Frame]:
    return File((TESTDATA / name).read_bytes()).frames()


def text(data: bytes | None) -> str:
    return (data or b"").decode(errors="backslashreplace")


@cache
def demangled(name: str) -> str:
    if not name.startswith("_Z"):
        return name
    return subprocess.check_output(["c++filt", "--no-params", "--no-verbose", name], encoding="utf-8").strip()


def frame_name(trace: Trace, location: Location, last_segment: int | None) -> str:
    if name := trace.symbols.name(location, last_segment):
        return demangled(text(name))
    if location.module:
        return f"{os.path.basename(text(location.module.name))}+{location.offset:#x}"
    return "[truncated]" if location.is_truncation else hex(location.address)


def stack_as_printed(trace: Trace, event: Event, printed: list[str]) -> list[str]:
    """A reader must use symbols up to the next segment, and may use later ones."""
    names = [frame_name(trace, location, event.segment + 1) for location in event.stack]
    for depth, (location, name) in enumerate(zip(event.stack, printed)):
        if name == frame_name(trace, location, None):
            names[depth] = name
    return names


def field_as_printed(field: FieldT, value: Value) -> Any:
    if field.kind == FieldKind.String:
        return text(value)
    if field.kind == FieldKind.Bytes:
        return list(value)
    return value


def event_as_printed(trace: Trace, event: Event, printed_stack: list[str]) -> dict[str, Any]:
    fields = zip(event.type.fields or [], event.values)
    return {
        "time_ns": event.time - trace.begin,
        "cpu": None if event.cpu == NO_CPU else event.cpu,
        "pid": event.task.pid,
        "tid": event.task.tid,
        "comm": text(event.task.comm),
        "event": text(event.type.name),
        "fields": {text(field.name): field_as_printed(field, value) for field, value in fields},
        "stack": stack_as_printed(trace, event, printed_stack),
        "stack_addresses": [hex(location.address) for location in event.stack],
    }


def with_pointers_as_numbers(printed: Any, read: Any) -> Any:
    """Which integers kreel shows in hex is no part of the format."""
    if isinstance(printed, str) and isinstance(read, int):
        return int(printed, 16)
    if isinstance(printed, list) and isinstance(read, list):
        return [with_pointers_as_numbers(element, 0) for element in printed]
    return printed


class Comparison(unittest.TestCase):
    maxDiff = None

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def write(self, data: bytes) -> Path:
        path = self.folder / "copy.kreel"
        path.write_bytes(data)
        return path

    def read_alike(self, path: Path) -> Trace:
        """The trace, once both readers have agreed on it."""
        trace = read_trace(File(path.read_bytes()))
        self.assertTrue(trace.events)
        self._compare_events(path, trace)
        self._compare_times_and_gaps(path, trace)
        return trace

    def _compare_events(self, path: Path, trace: Trace) -> None:
        every_type = ",".join({text(event_type.name) for event_type in trace.segment.types})
        output = kreel("trace", "--json", "--no-debug-files", "-e", every_type, path).stdout
        lines = [line for line in map(json.loads, output.split("\n")[:-1]) if "event" in line]
        for number, (line, event) in enumerate(zip(lines, trace.events)):
            read = event_as_printed(trace, event, line["stack"])
            printed = {key: line[key] for key in read}
            printed["fields"] = {
                name: with_pointers_as_numbers(value, read["fields"].get(name))
                for name, value in line["fields"].items()
            }
            self.assertEqual(read, printed, f"event {number}")
        self.assertEqual(len(trace.events), len(lines))

    def _compare_times_and_gaps(self, path: Path, trace: Trace) -> None:
        info = json.loads(kreel("info", "--json", path).stdout)
        self.assertEqual(
            (trace.begin, trace.end - trace.begin), (info["clock_start_ns"], info["duration_ns"])
        )
        self.assertEqual(sum(frame.samples for frame, _ in trace.chunks), info["events"])
        printed = {row["reason"]: (row["lost"], row["start_ns"], row["end_ns"]) for row in info["gaps"]}
        for reason, name in REASONS.items():
            gaps = [gap for gap in trace.gaps if gap.reason == reason]
            read = None
            if gaps:
                begin, end = gaps[0].begin - trace.begin, max(gap.end for gap in gaps) - trace.begin
                read = sum(gap.lost for gap in gaps), begin, end
            self.assertEqual(read, printed.get(name), name)
