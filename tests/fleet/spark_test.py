"""kreel.spark on a cluster with two workers."""

import tempfile
import unittest
from collections import Counter
from pathlib import Path

import kreel.spark
from cluster import spark_cluster
from samples import command_json, hosts_by_kind, make_fleet, run_examples


class Spark(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.spark = cls.enterClassContext(spark_cluster())
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.planted = make_fleet(cls.folder / "few", 12)
        cls.files = sorted((cls.folder / "few").glob("*/*.kreel"))
        (cls.folder / "few/bad.kreel").write_text("no trace")
        cls.traces = kreel.spark.Traces(cls.spark, cls.folder / "few")

    def test_a_thousand_traces_give_the_three_planted_groups_as_the_command_does(self):
        folder = self.folder / "many"
        planted = make_fleet(folder, 1000)
        (folder / "bad.kreel").touch()
        report = kreel.spark.Traces(self.spark, folder).fleet()
        self.assertEqual(hosts_by_kind(report), sorted(planted.items()))
        self.assertEqual((len(planted), report["traces"], len(report["unreadable"])), (3, 1000, 1))
        self.assertEqual(report, command_json("fleet", folder))

    def test_each_trace_is_a_task_and_a_bad_one_costs_only_itself(self):
        frame = self.traces.events()
        self.assertEqual(frame.rdd.getNumPartitions(), 13)
        counts = frame.groupBy("host", "error").agg({"event": "count"}).collect()
        infos = [command_json("info", file) for file in self.files]
        self.assertEqual(
            {host: count for host, error, count in counts if not error},
            {info["host"]: info["events"] for info in infos},
        )
        self.assertEqual(["bad.kreel" in error for _, error, _ in counts if error], [True])

    def test_findings_name_the_planted_hosts(self):
        rows = (
            self.traces.findings().where("severity != 'notice'").select("kind", "host").distinct().collect()
        )
        self.assertCountEqual(
            map(tuple, rows), [(kind, host) for kind, hosts in self.planted.items() for host in hosts]
        )

    def test_histograms_add_up(self):
        expected = Counter()
        for file in self.files:
            # A host with a planted fault may have been recorded with another preset.
            if "sched:sched_switch" not in str(command_json("info", file)):
                continue
            for bucket in command_json("latency", "runqueue", file)["histogram"]:
                expected[bucket["low_ns"]] += bucket["count"]
        rows = (
            self.traces.latencies("runqueue")
            .where("count IS NOT NULL")
            .groupBy("low_ns")
            .sum("count")
            .collect()
        )
        self.assertEqual(dict(map(tuple, rows)), dict(expected))
        self.assertGreater(expected.total(), 1000)

    def test_parquet_is_partitioned_by_host_and_date(self):
        out = self.folder / "counters"
        kreel.spark.write_parquet(self.traces.counters(), out)
        self.assertEqual(len(list(out.glob("host=web0001/date=20*/*.parquet"))), 1)
        query = "SELECT count(*) AS n, sum(value) AS total FROM counters WHERE name = 'cpu.user_ns'"
        rows = self.spark.read.parquet(str(out)).where("host = 'web0001' AND name = 'cpu.user_ns'").collect()
        self.assertEqual(
            [{"n": len(rows), "total": sum(row.value for row in rows)}],
            command_json("sql", self.files[1], query)["rows"],
        )

    def test_the_guide(self):
        self.assertIn("soft-lockup", run_examples("docs/guides/fleet.md", names={"spark": self.spark}))
