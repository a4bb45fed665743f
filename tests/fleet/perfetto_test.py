"""Perfetto's own trace processor loads our export, and gets the totals that kreel gets."""

import json
import os
import re
import subprocess
import unittest
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]
TRACES = [PROJECT / f"testdata/6.1/{name}.kreel" for name in ("diagnose-faults/chain", "timeline-tour/trace")]
APPEND, FINALIZE, QUERY = 1, 2, 3


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(number, value):
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    return varint(number << 3 | 2) + varint(len(value)) + value


def kreel(*arguments):
    return subprocess.run([PROJECT / "build/bin/kreel", *arguments], capture_output=True, check=True).stdout


def ours(trace, query):
    """The query has the columns `name` and `total`."""
    return {
        str(row["name"]): row["total"] for row in json.loads(kreel("sql", "--json", trace, query))["rows"]
    }


def perfettos(trace, query):
    as_text = (
        f"SELECT '<<' || ifnull(group_concat(name || '=' || total, '|'), '') || '>>' AS text FROM ({query})"
    )
    requests = [
        field(2, APPEND) + field(101, kreel("export", "--format", "perfetto", "-o", "-", trace)),
        field(2, FINALIZE),
        field(2, QUERY) + field(103, field(1, as_text.encode())),
    ]
    stream = b"".join(field(1, field(1, number) + request) for number, request in enumerate(requests))
    (engine,) = Path(os.environ["KREEL_PERFETTO"]).glob("**/trace_processor.wasm")
    command = ["node", Path(__file__).with_name("trace_processor.js"), engine.parent]
    replies = subprocess.run(command, input=stream, stdout=subprocess.PIPE, check=True).stdout
    # The last match, because a reply repeats its query.
    text = re.findall(rb"<<([^<>']*)>>", replies)[-1].decode()
    return {name: int(total) for name, total in (pair.rsplit("=", 1) for pair in text.split("|") if pair)}


class Totals(unittest.TestCase):
    maxDiff = None

    def expect_same(self, our_query, their_query, delta=0):
        for trace in TRACES:
            with self.subTest(trace.parent.name):
                totals = ours(trace, our_query)
                self.assertTrue(totals)
                theirs = perfettos(trace, their_query)
                self.assertEqual(theirs.keys(), totals.keys())
                for name, total in totals.items():
                    self.assertAlmostEqual(theirs[name], total, delta=delta, msg=name)

    def test_it_counts_no_error(self):
        query = "SELECT name, value AS total FROM stats WHERE severity != 'info' AND value > 0"
        for trace in TRACES:
            self.assertEqual(perfettos(trace, query), {})

    def test_running_time_of_each_thread(self):
        self.expect_same(
            "SELECT tid AS name, sum(duration_ns) AS total FROM slices WHERE state = 'running' AND tid > 0 GROUP BY 1",
            "SELECT tid AS name, sum(dur) AS total FROM sched JOIN thread USING (utid) "
            "WHERE tid > 0 AND tid < 4194304 AND dur > 0 GROUP BY 1",
        )

    def test_cpu_samples_of_each_thread(self):
        self.expect_same(
            "SELECT tid AS name, count(*) AS total FROM events WHERE event = 'cpu-clock' AND tid > 0 GROUP BY 1",
            "SELECT tid AS name, count(*) AS total FROM perf_sample JOIN thread USING (utid) WHERE tid > 0 GROUP BY 1",
        )

    def test_finished_uninterruptible_sleeps_of_each_thread(self):
        self.expect_same(
            "SELECT tid AS name, sum(duration_ns) AS total FROM slices "
            "WHERE state = 'D' AND begins = 'seen' AND ends = 'seen' GROUP BY 1",
            "SELECT tid AS name, sum(dur) AS total FROM thread_state JOIN thread USING (utid) "
            "WHERE state = 'D' AND dur > 0 GROUP BY 1",
            # A wakeup that came before its sleep is exported as a sleep of one nanosecond.
            delta=1,
        )
