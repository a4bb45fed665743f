"""The Python package with no other package. tests/fleet/ has the tests with Arrow libraries and Spark."""

import ctypes
import os
import shutil
import signal
import statistics
import tempfile
import threading
import unittest
import warnings
from datetime import timedelta
from pathlib import Path

import kreel
from samples import (
    CALLS,
    CHAIN,
    ENDLESS,
    ROOT,
    command_json,
    exported,
    hosts_by_kind,
    make_fleet,
    run_examples,
)

warnings.simplefilter("ignore", kreel.TraceWarning)


class Analyses(unittest.TestCase):
    def test_a_result_is_what_the_command_prints(self):
        trace = kreel.open(CHAIN)
        self.assertEqual(trace.analyse("diagnose"), command_json("diagnose", CHAIN))
        self.assertEqual(
            trace.analyse("task-state", than=timedelta(seconds=1), comm=["waiter", "holder"], from_="1ms"),
            command_json("task-state", "--than", "1s", "--comm", "waiter,holder", "--from", "1ms", CHAIN),
        )
        self.assertIn("latency runqueue", kreel.analyses())
        pair = [ROOT / f"testdata/6.1/diff/{name}.kreel" for name in ("usual", "disk")]
        self.assertEqual(kreel.diff(kreel.open(pair[0]), pair[1]), command_json("diff", *pair))

    def test_an_error_names_its_cause(self):
        trace = kreel.open(CHAIN)
        for kind, words, call in (
            (kreel.Error, "No such file", lambda: kreel.open("absent.kreel")),
            (kreel.Error, "not a kreel trace", lambda: kreel.open(ROOT / "README.md")),
            (kreel.UsageError, "name a trace", kreel.open),
            (kreel.UsageError, "zero byte", lambda: kreel.open("a\0b")),
            (kreel.UsageError, "did you mean 'diagnose'", lambda: trace.analyse("diagnos")),
            (kreel.UsageError, "did you mean '--than'", lambda: trace.analyse("task-state", thann="1s")),
            (kreel.Error, "--preset kmemleak", lambda: trace.analyse("kmemleak")),
            (kreel.UsageError, "no such column", lambda: trace.sql("SELECT colour FROM events")),
            (kreel.UsageError, "returns no rows", lambda: trace.sql("-- nothing")),
            (kreel.UsageError, "only one statement", lambda: trace.sql("SELECT 1; SELECT 2")),
            (kreel.UsageError, "did you mean 'slices'", lambda: trace.table("slice")),
        ):
            with self.subTest(words), self.assertRaisesRegex(kind, words):
                call()

    def test_a_trace_that_is_cut_off_gives_a_warning(self):
        with tempfile.NamedTemporaryFile() as file:
            file.write(CHAIN.read_bytes()[:-200])
            file.flush()
            with self.assertWarnsRegex(kreel.TraceWarning, "unfinished"):
                trace = kreel.open(file.name)
            self.assertIn("unfinished", trace.events().warnings[0])

    def test_other_threads_run_meanwhile_and_ctrl_c_stops_the_work(self):
        # The query never ends, so the timer can only fire if the GIL is free.
        threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
        previous = signal.signal(signal.SIGINT, signal.default_int_handler)
        self.addCleanup(signal.signal, signal.SIGINT, previous)
        with self.assertRaises(KeyboardInterrupt):
            kreel.open(CHAIN).sql(ENDLESS + "SELECT count(*) FROM n")


class Tables(unittest.TestCase):
    def test_events_have_the_values_of_the_export(self):
        for path in (CHAIN, CALLS):
            table, expected = kreel.open(path).events(stacks=True), exported(path)
            rows = list(table)
            self.assertEqual(len(rows), len(expected))
            self.assertGreater(len(rows), 500)
            for row, texts in zip(rows, expected):
                for name, value in zip(table.columns, row):
                    text = texts[name]
                    self.assertEqual(
                        value or None, (int(text, 0) if isinstance(value, int) else text) or None, name
                    )

    def test_a_table_can_be_read_twice_and_outlives_its_trace(self):
        table = kreel.open(CHAIN).table("slices", comm="waiter")
        self.assertEqual(list(table), list(table))
        self.assertEqual({row[table.columns.index("comm")] for row in table}, {"waiter"})

    def test_a_computed_column_has_one_type(self):
        trace = kreel.open(CHAIN)
        mixed = "CREATE VIEW v(a, b, c) AS VALUES (1, 2, NULL), (2.5, 'x', NULL); SELECT *, x'ff00', CAST(x'61ff' AS TEXT) FROM v"
        self.assertEqual(
            list(trace.sql(mixed)),
            [(1.0, "2", None, b"\xff\0", "a\\xff"), (2.5, "x", None, b"\xff\0", "a\\xff")],
        )
        with self.assertRaisesRegex(kreel.Error, "column late changes its type"):
            list(trace.sql(ENDLESS + "SELECT iif(i < 70000, i, 0.5) AS late FROM n LIMIT 70001"))

    def test_rows_come_in_batches(self):
        rows = iter(kreel.open(CHAIN).sql(ENDLESS + "SELECT i, iif(i % 3, NULL, 'x' || i) FROM n"))
        for i in range(1, 140_000):
            self.assertEqual(next(rows), (i, None if i % 3 else f"x{i}"))

    def test_percentiles_are_those_of_python(self):
        trace = kreel.open(CHAIN)
        values = [value for value, in trace.sql("SELECT duration_ns FROM slices")]
        ((median, p99),) = trace.sql("SELECT median(duration_ns), percentile(duration_ns, 99) FROM slices")
        self.assertEqual(median, statistics.median(values))
        self.assertAlmostEqual(p99, statistics.quantiles(values, n=100, method="inclusive")[98], places=2)

    def test_the_stream_has_arrows_layout(self):
        words = ctypes.c_int64 * 10
        pointer_of = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
            ("PyCapsule_GetPointer", ctypes.pythonapi)
        )
        capsule = kreel.open(CHAIN).sql("VALUES (5), (NULL), (7)").__arrow_c_stream__()
        stream, array = pointer_of(capsule, b"arrow_array_stream"), words()
        get_next = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p)(
            words.from_address(stream)[1]
        )
        self.assertEqual(get_next(stream, ctypes.addressof(array)), 0)
        column = words.from_address(words.from_address(array[6])[0])
        validity, values = words.from_address(column[5])[:2]
        self.assertEqual(column[:5], [3, 1, 0, 2, 0])
        self.assertEqual((ctypes.string_at(validity, 1), words.from_address(values)[:3:2]), (b"\5", [5, 7]))
        ctypes.CFUNCTYPE(None, ctypes.c_void_p)(array[8])(ctypes.addressof(array))
        self.assertEqual(array[8], 0)

    def test_the_guide(self):
        printed = run_examples("docs/guides/python.md", leave_out="pandas|polars|duckdb|parquet")
        self.assertIn("waiter (265) lost", printed)


class Fleet(unittest.TestCase):
    def test_three_planted_faults_are_three_groups_beside_damaged_files(self):
        with tempfile.TemporaryDirectory() as folder:
            planted = make_fleet(folder, 150)
            whole = Path(folder, "web0001/trace.kreel").read_bytes()
            Path(folder, "empty.kreel").touch()
            Path(folder, "web0001/half.kreel").write_bytes(whole[: len(whole) // 2])
            os.mkfifo(f"{folder}/pipe.kreel")
            os.symlink(folder, f"{folder}/loop")
            shutil.copyfile(ROOT / "README.md", f"{folder}/README.md")
            report = command_json("fleet", folder, f"{folder}/web0004")
            self.assertEqual(hosts_by_kind(report), sorted(planted.items()))
            self.assertEqual((report["traces"], report["hosts"]), (151, 150))
            self.assertEqual([row["path"] for row in report["unreadable"]], [f"{folder}/empty.kreel"])
            self.assertIn(f"{folder}/web0001/half.kreel", [row["path"] for row in report["incomplete"]])
            self.assertEqual(
                [group["kind"] for group in report["groups"] if "all with Linux 6.12" in group["summary"]],
                ["soft-lockup"],
            )
            self.assertEqual(kreel.fleet(folder, jobs=3), report)
