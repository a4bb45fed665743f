"""Both readers on a trace of several segments, altered in the ways that the format provides for."""

import json
from dataclasses import replace

from comparison import Comparison, frames_of, kreel
from kreel.fb.Definitions import DefinitionsT
from kreel.fb.Symbol import SymbolT
from reader.frames import FRAME_HEADER, REQUIRED, RING, VERSION, File, Frame, Kind, Unreadable
from reader.index import follow_index
from reader.trace import read_trace
from writing import file_header, joined, with_frame_before, with_table

FRAMES = frames_of("6.1/symbols-kernel/trace.kreel")
WHOLE = read_trace(File(file_header() + joined(FRAMES)))
SEGMENTS = [position for position, frame in enumerate(FRAMES) if frame.kind == Kind.SEGMENT]
UNKNOWN = replace(FRAMES[0], kind=1000, table_size=0, payload=b"what a later version knows")


def next_of(kind: Kind, start: int) -> int:
    return next(at for at in range(start, len(FRAMES)) if FRAMES[at].kind == kind and FRAMES[at].payload)


def samples(frames: list[Frame]) -> int:
    return sum(frame.samples for frame in frames)


def flipped(frames: list[Frame], position: int, offset: int) -> bytes:
    """The file, with one byte of this frame wrong."""
    data = bytearray(file_header() + joined(frames))
    data[len(file_header() + joined(frames[:position])) + offset] ^= 1
    return bytes(data)


class Altered(Comparison):
    def assert_keeps(self, data: bytes, expected: list[Frame]) -> None:
        trace = self.read_alike(self.write(data))
        self.assertEqual(samples([frame for frame, _ in trace.chunks]), samples(expected))

    def test_truncated_file_keeps_its_whole_frames(self) -> None:
        torn = next_of(Kind.EVENTS, SEGMENTS[2])
        for kept in (40, FRAME_HEADER.size + 1):
            data = file_header() + joined(FRAMES[:torn]) + joined([FRAMES[torn]])[:kept]
            self.assert_keeps(data, FRAMES[:torn])
            self.assertFalse(read_trace(File(data)).finished)
            self.assertIsNone(follow_index(File(data)))

    def test_damaged_events_frame_costs_its_events(self) -> None:
        lost = next_of(Kind.EVENTS, SEGMENTS[1])
        watermark_only = replace(FRAMES[lost + 1], kind=Kind.EVENTS, samples=0, table_size=0, payload=b"")
        without_index = FRAMES[: lost + 1] + [watermark_only]
        own_range = FRAMES[lost].first_time, FRAMES[lost].last_time
        cases = {
            "payload": (without_index, FRAME_HEADER.size, own_range),
            "header": (FRAMES, 24, own_range),
            "header and index": (without_index, 24, (FRAMES[lost - 1].watermark, watermark_only.horizon)),
        }
        for what, (frames, offset, gap) in cases.items():
            with self.subTest(what):
                data = flipped(frames, lost, offset)
                self.assert_keeps(data, frames[:lost] + frames[lost + 1 :])
                (damage,) = json.loads(kreel("verify", "--json", self.write(data), status=3).stdout)["damage"]
                self.assertEqual((damage["start_ns"] + WHOLE.begin, damage["end_ns"] + WHOLE.begin), gap)

    def test_damaged_definitions_cost_the_rest_of_their_segment(self) -> None:
        lost = next_of(Kind.DEFINITIONS, SEGMENTS[1])
        self.assert_keeps(flipped(FRAMES, lost, FRAME_HEADER.size), FRAMES[:lost] + FRAMES[SEGMENTS[2] :])

    def test_damaged_segment_frame_costs_nothing(self) -> None:
        self.assert_keeps(flipped(FRAMES, SEGMENTS[1], FRAME_HEADER.size), FRAMES)

    def test_wrapped_ring_starts_at_its_oldest_segment_frame(self) -> None:
        older, newer = FRAMES[SEGMENTS[1] + 1 : SEGMENTS[3] + 2], FRAMES[SEGMENTS[3] + 2 :]
        self.assert_keeps(
            file_header(features=RING) + joined(newer) + joined(older)[9:], FRAMES[SEGMENTS[2] :]
        )

    def test_unknown_optional_frame_is_skipped(self) -> None:
        frames = with_frame_before(FRAMES, SEGMENTS[1] + 2, UNKNOWN)
        data = file_header() + joined(frames)
        self.assert_keeps(data, FRAMES)
        self.assertTrue(follow_index(File(data)) == frames)
        self.assertEqual(json.loads(kreel("verify", "--json", self.write(data)).stdout)["verdict"], "intact")

    def test_what_a_reader_must_know_and_does_not_is_refused(self) -> None:
        required = with_frame_before(FRAMES, SEGMENTS[1] + 2, replace(UNKNOWN, flags=REQUIRED))
        files = {
            "frame": file_header() + joined(required),
            "version": file_header(version=VERSION + 1) + joined(FRAMES),
            "feature": file_header(features=1 << 31) + joined(FRAMES),
        }
        for what, data in files.items():
            with self.subTest(what):
                self.assertRaisesRegex(Unreadable, "written by a newer kreel", lambda: read_trace(File(data)))
                self.assertIn("written by a newer kreel", kreel("trace", self.write(data), status=1).stderr)

    def test_rules_that_choose_the_symbol_of_a_return_address(self) -> None:
        returns = ((event.segment, at) for event in WHOLE.events for at in event.stack if at.is_return)
        segment, location = next(
            (segment, at) for segment, at in returns if at.module and not WHOLE.symbols.name(at)
        )

        def symbol(start: int, end: int, name: bytes) -> SymbolT:
            result = SymbolT()
            result.moduleKey, result.name = location.module.key, name
            result.start, result.size = location.offset + start, end - start
            return result

        cases = [
            (0, [symbol(-4, 0, b"caller"), symbol(0, 4, b"neighbour")], b"caller"),
            (0, [symbol(-8, 8, b"outer"), symbol(-4, 4, b"inner"), symbol(-4, 4, b"alias")], b"inner"),
            (0, [symbol(-8, 8, b""), symbol(-4, 4, b"withdrawn")], None),
            (1, [symbol(-4, 4, b"late")], b"late"),
        ]
        for later, symbols, expected in cases:
            with self.subTest(expected=expected):
                table = DefinitionsT()
                table.symbols = symbols
                frame = with_table(replace(UNKNOWN, kind=Kind.SYMBOLS), table)
                frames = with_frame_before(FRAMES, SEGMENTS[segment + later] + 1, frame)
                trace = self.read_alike(self.write(file_header() + joined(frames)))
                self.assertEqual(trace.symbols.name(location), expected)
