"""The example program of release 1.0.0 builds against today's library, and finds the planted sleep."""

import os
import re
import subprocess
import unittest

from release import released_tree


class Example(unittest.TestCase):
    def run_step(self, *words):
        result = subprocess.run(words, capture_output=True, text=True)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        return result.stdout

    def test_it_builds_and_finds_the_planted_sleep(self):
        tree = released_tree(self)
        prefix, build, planted = tree / "prefix", tree / "build", tree / "testdata/6.1/task-state"
        self.run_step("cmake", "--install", os.environ["KREEL_LIBRARY_BUILD"], "--prefix", prefix)
        source = tree / "docs/examples/longest_sleeps"
        self.run_step("cmake", "-S", source, "-B", build, "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix}")
        self.run_step("cmake", "--build", build)
        output = self.run_step(build / "longest_sleeps", planted / "trace.kreel")
        truth = dict(line.split("=", 1) for line in (planted / "truth").read_text().splitlines())
        slept = re.search(rf"{truth['sleep_d.comm']} +(\d+)", output)
        self.assertAlmostEqual(int(slept[1]), int(truth["sleep_d.duration_ns"]), delta=10e6)
        self.assertIn(truth["sleep_d.function"], output)
