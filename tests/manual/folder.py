"""The temporary folder in which a page's commands run, and the processes that the test starts for them."""

import getpass
import os
import shutil
import signal
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from help_texts import OURS, PROGRAMS, Unavailable
from page import ROOT, Fault

PATIENCE_SECONDS = 300
# The real ones are not on the folder's PATH, so "the other machine" is this one, and nobody gains rights.
STAND_INS = {
    "ssh": 'for line; do :; done; exec sh -c "$line"',
    "sudo": 'shift 2; exec "$@"',
}


def require_root() -> None:
    if os.geteuid() != 0:
        raise Unavailable("recording needs root")


class Folder:
    """Looks like the root of a built tree. Only the programs that were asked for are on its PATH."""

    def __init__(self, top: Path) -> None:
        self.path, self._bin = top / "here", top / "bin"
        for folder in (self.path / "build", self._bin, top / "control"):
            folder.mkdir(mode=0o700, parents=True)
        for name in ("docs", "testdata"):
            (self.path / name).symlink_to(ROOT / name)
        for name in OURS:
            (self._bin / name).symlink_to(PROGRAMS / name)
        for name, script in STAND_INS.items():
            (self._bin / name).write_text(f"#!/bin/sh\n{script}\n")
            (self._bin / name).chmod(0o700)
        for name in ("bash", "sh", "cat", "sleep"):
            self.offer(name)
        self._environment = {
            **{name: value for name, value in os.environ.items() if name.endswith("SAN_OPTIONS")},
            "PATH": str(self._bin),
            "HOME": str(top),
            "TMPDIR": str(top),
            "USER": getpass.getuser(),
            "KREEL_CONTROL_DIR": str(top / "control"),
            "LANG": "C.UTF-8",
        }

    def offer(self, program: str) -> None:
        # Debian names its newer compilers by their version.
        found = shutil.which(program) or shutil.which(f"{program}-19")
        if not found:
            raise Unavailable(f"{program} is not installed")
        if not (self._bin / program).exists():
            (self._bin / program).symlink_to(found)

    def run(self, line: str) -> tuple[int, str]:
        """The exit status, and what a terminal would show of both outputs."""
        with self.started(line) as process:
            try:
                output, _ = process.communicate(timeout=PATIENCE_SECONDS)
            except subprocess.TimeoutExpired:
                raise Fault(f"it does not end: {line}") from None
        return process.returncode, output.decode(errors="replace")

    @contextmanager
    def started(self, line: str) -> Iterator[subprocess.Popen[bytes]]:
        with subprocess.Popen(
            [self._bin / "bash", "--norc", "-euo", "pipefail", "-c", line],
            cwd=self.path,
            env=self._environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        ) as process:
            try:
                yield process
            finally:
                if process.poll() is None:
                    os.killpg(process.pid, signal.SIGTERM)

    @contextmanager
    def flight_recorder(self) -> Iterator[None]:
        """One for `kreel ctl` to steer. It is the only one in the folder's KREEL_CONTROL_DIR."""
        require_root()
        ready = self.path / "ready"
        ready.unlink(missing_ok=True)
        with self.started("exec kreel-record --flight -e page-faults --ready-file ready -- sleep 600") as run:
            while not ready.exists():
                if run.poll() is not None:
                    raise Fault(f"found no recorder to steer: {run.communicate()[0].decode()}")
                time.sleep(0.02)
            yield
