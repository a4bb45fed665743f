"""Servers on the loopback interface, and clients that load them to saturation."""

import contextlib
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

BUILD = Path(__file__).resolve().parents[2] / "build"
os.environ["PATH"] = f"{BUILD}/bin:{BUILD}/tests/bin:{os.environ['PATH']}"
os.environ["LC_ALL"] = "C"


@dataclass
class Result:
    rate: float  # requests per second
    p99: float  # in any unit; 0 if the client does not measure it
    cpu_speed: float  # in any unit


# Gives the requests per second and the p99 latency since its previous call.
Reader = Callable[[], tuple[float, float]]
# Measures a load for this many seconds.
Meter = Callable[[float], Result]


def output_of(*command: object) -> str:
    return subprocess.run(list(map(str, command)), check=True, capture_output=True, text=True).stdout


@contextlib.contextmanager
def running(*command: object, **pipes: int) -> Iterator[subprocess.Popen]:
    """Runs the command in the background, and interrupts it at the end."""
    pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL} | pipes
    with subprocess.Popen(list(map(str, command)), text=True, process_group=0, **pipes) as process:
        try:
            yield process
        finally:
            if process.poll() is not None:
                sys.exit(f"bench: {' '.join(map(str, command))} ended early")
            os.killpg(process.pid, signal.SIGINT)


@contextlib.contextmanager
def reporter(*command: object) -> Iterator[Callable[[], list[float]]]:
    """Runs a program that answers each line with some figures."""
    with running(*command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=2) as process:

        def ask() -> list[float]:
            print(file=process.stdin, flush=True)
            return list(map(float, process.stdout.readline().split()))

        yield ask


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


ON_ONE_CPU = ["taskset", "-c", str(max(os.sched_getaffinity(0)))]


class Workload:
    name = ""
    is_on_one_cpu = False
    is_timed = True
    # For load_client: enough connections of each thread that no CPU is ever idle.
    protocol = ""
    connections = 4

    def __init__(self, scratch: Path) -> None:
        self.folder = scratch / self.name
        self.port = free_port()
        self.server: subprocess.Popen | None = None

    def __enter__(self) -> "Workload":
        self.folder.mkdir()
        try:
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        if self.server:
            self.server.terminate()
            self.server.wait()
        shutil.rmtree(self.folder)

    def serve(self, *command: object, user: str | None = None) -> None:
        """Starts the server, and returns once it listens."""
        quiet = subprocess.DEVNULL
        self.server = subprocess.Popen(
            list(map(str, command)), stdout=quiet, stderr=quiet, user=user, cwd=self.folder
        )
        while self.server.poll() is None:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", self.port)) == 0:
                    return
            time.sleep(0.05)
        sys.exit(f"bench: {self.name} did not start")

    def start(self) -> None:
        pass

    def own_client(self) -> list[object]:
        """The command of the server's usual benchmark, which runs until it is interrupted."""
        raise NotImplementedError

    @contextlib.contextmanager
    def load(self) -> Iterator[Reader]:
        """Loads the server without pause."""
        place, threads = (ON_ONE_CPU, 1) if self.is_on_one_cpu else ([], 2)
        with reporter(*place, "load_client", self.protocol, self.port, threads, self.connections) as ask:

            def read() -> tuple[float, float]:
                replies, nanoseconds, p99 = ask()
                return 1e9 * replies / nanoseconds, p99

            yield read

    @contextlib.contextmanager
    def meter(self) -> Iterator[Meter]:
        cpus = ON_ONE_CPU[-1:] if self.is_on_one_cpu else os.sched_getaffinity(0)
        with self.load() as read, reporter("cpu_speed", *cpus) as speed:

            def measure(seconds: float) -> Result:
                read(), speed()
                time.sleep(seconds)
                return Result(*read(), *speed())

            yield measure


class Redis(Workload):
    """The server and its client share one CPU, so that every request needs context switches."""

    name = "redis"
    is_on_one_cpu = True
    protocol = "redis"

    def start(self) -> None:
        self.serve(*ON_ONE_CPU, "redis-server", "--bind", "127.0.0.1", "--port", self.port, "--save", "")

    def own_client(self, tests: str = "set,get,incr,lpush,lpop") -> list[object]:
        options = ["-c", 4, "-r", 100_000, "-l", "-t", tests]
        return ["redis-benchmark", "-h", "127.0.0.1", "-p", self.port, *options]


class Postgres(Workload):
    name = protocol = "postgres"
    connections = 12

    def start(self) -> None:
        self.programs = max(Path("/usr/lib/postgresql").glob("*/bin"))
        shutil.chown(self.folder, "postgres")
        data = self.folder / "data"
        command = [self.programs / "initdb", "--no-sync", "-A", "trust", data]
        subprocess.run(command, check=True, capture_output=True, user="postgres", cwd=self.folder)
        options = ["-h", "127.0.0.1", "-p", self.port, "-k", self.folder, "-c", "autovacuum=off"]
        self.serve(self.programs / "postgres", "-D", data, *options, user="postgres")
        # The server listens before it accepts connections, and pg_isready exits with 1 in between.
        while subprocess.call(list(map(str, [self.programs / "pg_isready", "-q", *self.connection()]))) == 1:
            time.sleep(0.05)
        output_of(self.programs / "pgbench", *self.connection(), "-i", "-s", 4, "postgres")

    def connection(self) -> list[object]:
        return ["-h", "127.0.0.1", "-p", self.port, "-U", "postgres"]

    def own_client(self, script: str = "tpcb-like") -> list[object]:
        return [
            self.programs / "pgbench",
            *self.connection(),
            "-nb",
            script,
            "-c8",
            "-j2",
            "-T86400",
            "postgres",
        ]


class Nginx(Workload):
    name = "nginx"
    protocol = "http"
    connections = 32

    def start(self) -> None:
        (self.folder / "index.html").write_text(f"<html>{600 * 'x'}</html>")
        (self.folder / "nginx.conf").write_text(
            f"daemon off; worker_processes auto; pid nginx.pid; events {{}} http {{ access_log off;"
            f" keepalive_requests 2000000000; server {{ listen 127.0.0.1:{self.port} reuseport;"
            f" root {self.folder}; }} }}"
        )
        self.serve("nginx", "-p", self.folder, "-e", "errors", "-c", "nginx.conf")

    def own_client(self) -> list[object]:
        return ["wrk", "-t2", "-c64", "-d24h", f"http://127.0.0.1:{self.port}/index.html"]


class Pipe(Workload):
    """Two processes on one CPU that do nothing but switch."""

    name = "pipe"
    is_on_one_cpu = True

    @contextlib.contextmanager
    def load(self) -> Iterator[Reader]:
        with running(*ON_ONE_CPU, "perf", "bench", "sched", "pipe", "-l", 2**31 - 1) as perf:
            last = (0, time.monotonic())

            def read() -> tuple[float, float]:
                nonlocal last
                words = Path(f"/proc/{perf.pid}/io").read_text().split()
                before, last = last, (int(words[words.index("syscr:") + 1]), time.monotonic())
                return (last[0] - before[0]) / (last[1] - before[1]), 0

            yield read


class Threads(Pipe):
    """The pipe, beside 20,000 sleeping threads that the recorder has to sample."""

    name = "threads"
    is_timed = False

    def start(self) -> None:
        self.server = subprocess.Popen(["many_threads", "20000"], stdout=subprocess.PIPE)
        if not self.server.stdout or not self.server.stdout.readline():
            sys.exit("bench: cannot start 20,000 threads")


WORKLOADS = {kind.name: kind for kind in (Redis, Postgres, Nginx, Pipe, Threads)}
