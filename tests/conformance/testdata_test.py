"""Both readers on the committed traces, and on what kreel makes of them."""

from comparison import TESTDATA, Comparison, kreel
from kreel.fb.EventSource import EventSource
from kreel.fb.FieldKind import FieldKind
from kreel.fb.GapReason import GapReason
from kreel.fb.Predictor import Predictor
from reader.frames import File
from reader.index import follow_index

SHARED = TESTDATA / "6.1/share/trace.kreel"
CHOSEN = [
    "6.1/bpf/kinds.kreel",
    "6.1/latency-healthy/trace.kreel",
    "6.1/leak-growth/size.kreel",
    "6.1/lockup-unobserved/lost.kreel",
    "6.1/lockup-unobserved/offline.kreel",
    "6.1/lockup-unobserved/throttled.kreel",
    "6.1/share/trace.kreel",
    "6.12/symbols-kernel/trace.kreel",
    "6.12/toolbox/net.kreel",
]


def members(enum: type) -> set[int]:
    return {value for name, value in vars(enum).items() if not name.startswith("_")}


class Testdata(Comparison):
    def test_readers_agree_on_every_coding_and_kind_of_field(self) -> None:
        traces = []
        for name in CHOSEN:
            with self.subTest(name):
                traces.append(self.read_alike(TESTDATA / name))
        columns = [column for trace in traces for _, chunk in trace.chunks for column in chunk.columns or []]
        events = [(trace, event) for trace in traces for event in trace.events]
        types = {event.type for _, event in events}

        codings = {
            (predictor, dictionary) for predictor in members(Predictor) for dictionary in (False, True)
        }
        codings -= {(Predictor.Constant, True), (Predictor.Typical, True)}
        self.assertEqual({(column.predictor, column.dictionary) for column in columns}, codings)
        self.assertEqual({column.storedSize == 0 for column in columns}, {False, True})
        self.assertEqual({field.kind for type_ in types for field in type_.fields or []}, members(FieldKind))
        self.assertIn(EventSource.Note, {type_.source for type_ in types})
        reasons = {gap.reason for trace in traces for gap in trace.gaps}
        self.assertLessEqual({GapReason.Lost, GapReason.Offline, GapReason.Throttled}, reasons)
        named = {bool(trace.symbols.name(at)) for trace, event in events for at in event.stack}
        self.assertEqual(named, {False, True})

    def test_index_gives_the_frames_that_a_scan_finds(self) -> None:
        paths = sorted(TESTDATA.glob("*/*/*.kreel"))
        self.assertTrue(paths)
        for path in paths:
            file = File(path.read_bytes())
            if not file.is_ring:
                self.assertTrue(follow_index(file) == file.scan(), path)

    def test_readers_agree_on_copies_that_kreel_wrote(self) -> None:
        commands = [["cut", "--from", "0.5s", "--to", "0.9s"], ["cut", "--cpu", "1"], ["redact"]]
        for number, command in enumerate(commands):
            with self.subTest(command):
                copy = self.folder / f"{number}.kreel"
                kreel(*command, "-o", copy, SHARED)
                self.assertTrue(self.read_alike(copy).finished)
                file = File(copy.read_bytes())
                self.assertTrue(follow_index(file) == file.scan())
