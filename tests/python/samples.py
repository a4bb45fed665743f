"""Traces and programs for the tests of the Python package."""

import contextlib
import csv
import io
import json
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("KREEL_BUILD", ROOT / "build"))
CHAIN = ROOT / "testdata/6.1/diagnose-faults/chain.kreel"
CALLS = ROOT / "testdata/6.1/latency-syscalls/trace.kreel"
ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "


def command(*words):
    return subprocess.run([BUILD / "bin/kreel", *words], check=True, capture_output=True, text=True).stdout


def command_json(*words):
    return json.loads(command(*words, "--json"))


def exported(*words):
    return list(csv.DictReader(io.StringIO(command("export", "--format", "csv", "-o", "-", *words))))


def make_fleet(folder, count):
    """Gives the hosts of each planted fault."""
    planted = {}
    for line in subprocess.check_output(
        [BUILD / "tests/fleet/make_fleet", folder, str(count)], text=True
    ).splitlines():
        kind, host = line.split()
        planted.setdefault(kind, []).append(host)
    return planted


def hosts_by_kind(report):
    return sorted((group["kind"], [trace["host"] for trace in group["traces"]]) for group in report["groups"])


def run_examples(page, leave_out=None, names=None):
    """Runs the page's Python blocks in order, except those that match `leave_out`. Gives what they printed."""
    blocks = re.findall(r"^```python\n(.*?)^```", (ROOT / page).read_text(), re.MULTILINE | re.DOTALL)
    names, printed = dict(names or {}), io.StringIO()
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder), contextlib.redirect_stdout(
        printed
    ):
        shutil.copyfile(CHAIN, "trace.kreel")
        make_fleet("traces", 12)
        for block in blocks:
            if not (leave_out and re.search(leave_out, block)):
                exec(block, names)
    return printed.getvalue()
