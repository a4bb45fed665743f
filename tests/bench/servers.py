"""Servers on the loopback interface, each with a client that loads it to saturation."""

import os
import re
import shutil
import socket
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Result:
    rate: float  # requests per second
    p99: float = 0  # in any unit; 0 if the client does not measure it


def output_of(*command: object) -> str:
    return subprocess.run(list(map(str, command)), check=True, capture_output=True, text=True).stdout


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


ON_ONE_CPU = ["taskset", "-c", str(max(os.sched_getaffinity(0)))]


class Workload:
    name = ""
    is_on_one_cpu = False
    is_timed = True

    def __init__(self, scratch: Path) -> None:
        self.folder = scratch / self.name
        self.port = free_port()
        self.server: subprocess.Popen | None = None

    def __enter__(self) -> "Workload":
        self.folder.mkdir()
        try:
            self.start()
            self.run(1)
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

    def run(self, seconds: float) -> Result:
        """Loads the server for about this long. Some clients round it up to whole seconds."""
        raise NotImplementedError

    def warm_up(self, seconds: float) -> None:
        self.run(seconds)

    @staticmethod
    def load_for(seconds: float, *command: object) -> None:
        """For a client that takes only whole seconds."""
        subprocess.run(["timeout", *map(str, (seconds, *command))], check=False, capture_output=True)


class Redis(Workload):
    """The server and its client share one CPU, so that every request needs context switches."""

    name = "redis"
    is_on_one_cpu = True
    usual_rate = 30_000.0

    def start(self) -> None:
        self.serve(*ON_ONE_CPU, "redis-server", "--bind", "127.0.0.1", "--port", self.port, "--save", "")
        self.usual_rate = self.run(1).rate

    def run(self, seconds: float) -> Result:
        requests = int(seconds * self.usual_rate)
        options = ["-h", "127.0.0.1", "-p", self.port, "-t", "get", "-c", 4, "-n", requests, "--csv"]
        names, values = output_of(*ON_ONE_CPU, "redis-benchmark", *options).replace('"', "").split()
        row = dict(zip(names.split(","), values.split(",")))
        return Result(float(row["rps"]), float(row["p99_latency_ms"]))


class Postgres(Workload):
    name = "postgres"

    def start(self) -> None:
        self.programs = max(Path("/usr/lib/postgresql").glob("*/bin"))
        shutil.chown(self.folder, "postgres")
        data = self.folder / "data"
        command = [self.programs / "initdb", "--no-sync", "-A", "trust", data]
        subprocess.run(command, check=True, capture_output=True, user="postgres", cwd=self.folder)
        options = ["-h", "127.0.0.1", "-p", self.port, "-k", self.folder, "-c", "autovacuum=off"]
        self.serve(self.programs / "postgres", "-D", data, *options, user="postgres")
        output_of(self.programs / "pg_isready", *self.connection(), "-t", 30)
        self.pgbench("-i", "-s", 4)

    def connection(self) -> list[object]:
        return ["-h", "127.0.0.1", "-p", self.port, "-U", "postgres"]

    def pgbench(self, *options: object) -> str:
        return output_of(self.programs / "pgbench", *self.connection(), *options, "postgres")

    def warm_up(self, seconds: float) -> None:
        self.load_for(
            seconds, self.programs / "pgbench", *self.connection(), "-Sn", "-c8", "-j2", "-T9", "postgres"
        )

    def run(self, seconds: float) -> Result:
        log = ["-l", "--sampling-rate", 0.25, "--log-prefix", self.folder / "latency"]
        text = self.pgbench("-S", "-n", "-c", 8, "-j", 2, "-T", max(round(seconds), 1), *log)
        latencies = []
        for path in self.folder.glob("latency.*"):
            latencies += [int(line.split()[2]) for line in path.read_text().splitlines()]
            path.unlink()
        return Result(
            float(re.findall(r"tps = ([\d.]+)", text)[0]), sorted(latencies)[len(latencies) * 99 // 100]
        )


class Nginx(Workload):
    name = "nginx"

    def start(self) -> None:
        (self.folder / "index.html").write_text("x" * 600)
        (self.folder / "nginx.conf").write_text(
            f"daemon off; worker_processes auto; pid nginx.pid; events {{}} http {{ access_log off;"
            f" keepalive_requests 1000000; server {{ listen 127.0.0.1:{self.port}; root {self.folder}; }} }}"
        )
        self.serve("nginx", "-p", self.folder, "-e", "errors", "-c", "nginx.conf")

    def warm_up(self, seconds: float) -> None:
        self.load_for(seconds, "wrk", "-t2", "-c8", f"http://127.0.0.1:{self.port}/index.html")

    def run(self, seconds: float) -> Result:
        options = ["-t", 2, "-c", 8, "-d", max(round(seconds), 1), "--latency"]
        text = output_of("wrk", *options, f"http://127.0.0.1:{self.port}/index.html")
        if "Non-2xx" in text:
            sys.exit("bench: nginx answers with errors")
        value, unit = re.findall(r"99%\s+([\d.]+)(\w+)", text)[0]
        rate = float(re.findall(r"Requests/sec:\s+([\d.]+)", text)[0])
        return Result(rate, float(value) * {"us": 1e-3, "ms": 1, "s": 1e3}[unit])


class Pipe(Workload):
    """Two processes on one CPU that do nothing but switch."""

    name = "pipe"
    is_on_one_cpu = True
    usual_rate = 50_000.0

    def start(self) -> None:
        self.usual_rate = self.run(1).rate

    def run(self, seconds: float) -> Result:
        text = output_of(*ON_ONE_CPU, "perf", "bench", "sched", "pipe", "-l", int(seconds * self.usual_rate))
        return Result(float(re.findall(r"(\d+) ops/sec", text)[0]))


class Threads(Pipe):
    """The pipe, beside 20,000 sleeping threads that the recorder has to sample."""

    name = "threads"
    is_timed = False

    def start(self) -> None:
        self.server = subprocess.Popen(["many_threads", "20000"], stdout=subprocess.PIPE)
        if not self.server.stdout or not self.server.stdout.readline():
            sys.exit("bench: cannot start 20,000 threads")
        super().start()


WORKLOADS = {kind.name: kind for kind in (Redis, Postgres, Nginx, Pipe, Threads)}
