"""What a release wrote opens, whole, in every later one. See `freeze`."""

import json
import os
import shutil
import subprocess
from pathlib import Path

from comparison import TESTDATA, Comparison, kreel
from content import content_of
from reader.frames import VERSION, File, Kind

SCHEMAS = TESTDATA.parent / "schemas"
RELEASED = [TESTDATA / f"v{version}" for version in range(1, VERSION + 1)]
V1 = RELEASED[0]
TRUTH = dict(line.split("=", 1) for line in (V1 / "truth").read_text().splitlines())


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
        ring = File((V1 / "ring.kreel").read_bytes())
        self.assertTrue(ring.is_ring)
        self.assertGreater(ring.frames()[0].sequence, 0)
        kinds = [frame.kind for frame in File((V1 / "unknown-frames.kreel").read_bytes()).frames()]
        self.assertEqual(sum(kind > Kind.END for kind in kinds), 2)
        self.assertIn("unfinished", kreel("verify", V1 / "truncated.kreel", status=3).stdout)
        self.assertNotIn("leaker", kreel("trace", V1 / "redacted.kreel").stdout)
        for name in ("plain", "ring", "redacted", "unknown-frames"):
            self.assertIn("intact", kreel("verify", V1 / f"{name}.kreel").stdout)

    def test_planted_leak_is_still_found(self) -> None:
        for name in ("plain", "redacted", "unknown-frames"):
            leaks = json.loads(kreel("kmemleak", "--json", V1 / f"{name}.kreel").stdout)["leaks"]
            planted = [
                (row["objects"], row["bytes"]) for row in leaks if "plant_leak_kmalloc" in row["stack"]
            ]
            self.assertEqual(
                planted, [(int(TRUTH["leak_kmalloc.objects"]), int(TRUTH["leak_kmalloc.bytes"]))]
            )

    def test_planted_sleep_is_still_found(self) -> None:
        for name in ("plain", "ring", "truncated"):
            report = json.loads(kreel("task-state", "--json", "--than", "200ms", V1 / f"{name}.kreel").stdout)
            (span,) = (span for span in report["spans"] if span["tid"] == int(TRUTH[f"{name}.tid"]))
            self.assertIn("plant_sleep_d", span["stack"])
            self.assertTrue(240e6 < span["duration_ns"] <= int(TRUTH[f"{name}.duration_ns"]), span)

    def test_schemas_only_add_to_those_of_version_1(self) -> None:
        olds = list((V1 / "schemas").iterdir())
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
