"""What a release wrote opens, whole, in every later one. See `freeze`."""

import json
import os
import shutil
import subprocess
from collections import Counter
from itertools import product
from pathlib import Path

from comparison import TESTDATA, Comparison, kreel
from content import content_of
from kreel.fb.GapReason import GapReason
from reader.frames import File, Kind
from reader.trace import read_trace

SCHEMAS = TESTDATA.parent / "schemas"
V1 = TESTDATA / "v1"  # of release 1.0.0
WITH_LEVELS = [TESTDATA / "release-1.1.0"]
RELEASED = [V1, *WITH_LEVELS]


def truth_of(folder: Path) -> dict[str, str]:
    return dict(line.split("=", 1) for line in (folder / "truth").read_text().splitlines())


def conformity(old: Path, new: Path) -> subprocess.CompletedProcess[str]:
    command = [os.environ["FLATC"], "--conform", old, "--conform-includes", old.parent, new]
    return subprocess.run(command, capture_output=True, encoding="utf-8")


class Released(Comparison):
    def test_each_trace_holds_what_it_did_for_both_readers(self) -> None:
        for folder in RELEASED:
            for name, content in json.loads((folder / "contents.json").read_text()).items():
                with self.subTest(f"{folder.name}/{name}"):
                    self.assertEqual(content_of(self.read_alike(folder / name)), content)

    def test_each_trace_has_the_shape_that_it_stands_for(self) -> None:
        for folder in RELEASED:
            ring = File((folder / "ring.kreel").read_bytes())
            self.assertTrue(ring.is_ring)
            self.assertGreater(ring.frames()[0].sequence, 0)
            kinds = [frame.kind for frame in File((folder / "unknown-frames.kreel").read_bytes()).frames()]
            self.assertEqual(sum(kind > Kind.END for kind in kinds), 2)
            self.assertIn("unfinished", kreel("verify", folder / "truncated.kreel", status=3).stdout)
            self.assertNotIn("leaker", kreel("trace", folder / "redacted.kreel").stdout)
            for name in ("plain", "ring", "redacted", "unknown-frames"):
                self.assertIn("intact", kreel("verify", folder / f"{name}.kreel").stdout)

    def test_planted_leak_is_still_found(self) -> None:
        for folder, name in product(RELEASED, ("plain", "redacted", "unknown-frames")):
            truth = truth_of(folder)
            leaks = json.loads(kreel("kmemleak", "--json", folder / f"{name}.kreel").stdout)["leaks"]
            planted = [
                (row["objects"], row["bytes"]) for row in leaks if "plant_leak_kmalloc" in row["stack"]
            ]
            self.assertEqual(
                planted, [(int(truth["leak_kmalloc.objects"]), int(truth["leak_kmalloc.bytes"]))]
            )

    def test_planted_sleep_is_still_found(self) -> None:
        for folder, name in [
            *product(RELEASED, ("plain", "ring", "truncated")),
            *product(WITH_LEVELS, ["levels"]),
        ]:
            truth = truth_of(folder)
            report = json.loads(
                kreel("task-state", "--json", "--than", "200ms", folder / f"{name}.kreel").stdout
            )
            (span,) = (span for span in report["spans"] if span["tid"] == int(truth[f"{name}.tid"]))
            self.assertIn("plant_sleep_d", span["stack"])
            self.assertTrue(240e6 < span["duration_ns"] <= int(truth[f"{name}.duration_ns"]), span)

    def test_planted_calls_are_still_in_their_cgroups_below_the_full_level(self) -> None:
        for folder in WITH_LEVELS:
            trace = read_trace(File((folder / "levels.kreel").read_bytes()))
            self.assertIn(GapReason.LongWaits, {gap.reason for gap in trace.gaps})
            cgroups = [
                event.cgroup for event in trace.events if event.type.name == b"syscalls:sys_enter_lseek"
            ]
            self.assertEqual(
                Counter(cgroup.container or cgroup.path for cgroup in cgroups),
                {b"/": 4, b"/system.slice/secret-db.service": 12, b"secret-web": 2},
            )
            query = "SELECT cgroup, count(*) AS calls FROM sys_enter_lseek GROUP BY cgroup"
            rows = json.loads(kreel("sql", "--json", folder / "levels.kreel", query).stdout)["rows"]
            self.assertEqual(
                {row["cgroup"]: row["calls"] for row in rows},
                Counter(cgroup.path.decode() for cgroup in cgroups),
            )

    def test_schemas_only_add_to_those_of_each_release(self) -> None:
        for folder in RELEASED:
            olds = list((folder / "schemas").iterdir())
            self.assertTrue(olds)
            for old in olds:
                result = conformity(old, SCHEMAS / old.name)
                self.assertEqual(result.returncode, 0, result.stdout + result.stderr)

    def test_a_field_of_another_type_would_not_conform(self) -> None:
        changed = shutil.copytree(SCHEMAS, self.folder / "schemas") / "index.fbs"
        changed.write_text(changed.read_text().replace("previous_size: uint", "previous_size: ulong"))
        result = conformity(V1 / "schemas/index.fbs", changed)
        self.assertIn("previous_size", result.stdout + result.stderr)
        self.assertNotEqual(result.returncode, 0)
