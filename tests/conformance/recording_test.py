"""Both readers on what only a recording gives: a ring that the recorder wrapped, and kernel strings."""

import json
import os
import random
import subprocess
import sys
import unittest
from pathlib import Path

from comparison import Comparison, kreel, text
from kreel.fb.Pointee import Pointee
from reader.frames import File

SEEKS = 12000
SEEK_AT_RANDOM = f"""
import os, random
os.dup2(os.open("/dev/null", os.O_RDONLY), 99)
random.seed(1)
for _ in range({SEEKS}):
    os.lseek(99, random.getrandbits(62), os.SEEK_SET)
"""


@unittest.skipUnless(os.geteuid() == 0, "recording needs root")
class Recording(Comparison):
    def record(self, event: str, *arguments: str) -> Path:
        recorder, path = os.environ["KREEL_RECORD"], self.folder / "trace.kreel"
        if event.encode() not in subprocess.run([recorder, "--list", event], capture_output=True).stdout:
            self.skipTest(f"this kernel does not offer {event}")
        subprocess.run([recorder, "-q", "--control", "none", "-o", path, "-e", event, *arguments], check=True)
        return path

    def test_wrapped_ring_holds_the_last_calls(self) -> None:
        options = "--filter", "fd == 99", "--max-size", "64K"
        path = self.record("syscalls:sys_enter_lseek", *options, "--", sys.executable, "-c", SEEK_AT_RANDOM)
        file = File(path.read_bytes())
        self.assertTrue(file.is_ring)
        self.assertGreater(file.frames()[0].sequence, 0)

        calls = [event for event in self.read_alike(path).events if event.type.name.startswith(b"syscalls:")]
        position = [field.name for field in calls[0].type.fields].index(b"offset")
        generator = random.Random(1)
        made = [generator.getrandbits(62) for _ in range(SEEKS)]
        self.assertTrue([call.values[position] for call in calls] == made[-len(calls) :])

    def test_kernel_strings_are_those_that_kreel_prints(self) -> None:
        name = "rcu:rcu_utilization"
        path = self.record(name, "--", "sleep", "0.01")
        events = [event for event in self.read_alike(path).events if text(event.type.name) == name]
        position = [field.pointee for field in events[0].type.fields].index(Pointee.String)
        read = [text(event.dictionaries.kernel_strings[event.values[position]]) for event in events]
        lines = map(json.loads, kreel("trace", "--json", path).stdout.splitlines())
        self.assertEqual(read, [line["text"] for line in lines if "text" in line])
