"""The source tree of release 1.0.0, from this checkout's history."""

import subprocess
import tempfile
import unittest
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]
COMMIT = "dc3ca92"


def released_tree(test: unittest.TestCase) -> Path:
    """It is removed when the test ends."""
    git = ["git", "-c", f"safe.directory={PROJECT}", "-C", PROJECT]
    if subprocess.run([*git, "cat-file", "-e", COMMIT], capture_output=True).returncode != 0:
        raise unittest.SkipTest("this checkout lacks the history of release 1.0.0")
    tree = Path(test.enterContext(tempfile.TemporaryDirectory(prefix="kreel-release-")))
    archive = subprocess.run([*git, "archive", COMMIT], capture_output=True, check=True).stdout
    subprocess.run(["tar", "-x", "-C", tree], input=archive, check=True)
    return tree
