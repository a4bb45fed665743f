"""The files that a page takes its reader to have already."""

import shutil
from fnmatch import fnmatch
from pathlib import Path

from folder import Folder, require_root
from page import ROOT, Fault, Page
from recording import WORKLOAD
from shell_line import unquote

# Names that stand for "your trace". Any other must be made by an earlier command of the page.
ANY_TRACE = ("trace.kreel", "snapshot-*.kreel")

# Which trace of testdata/6.1/ it is: the first whose text is in the command.
FITTING_TRACES = {
    "kmemleak": "leak-growth/trace",
    "--leaks": "leak-growth/trace",
    "kmem:": "leak-growth/trace",
    "latency syscalls": "latency-syscalls/trace",
    "syscall": "latency-syscalls/trace",
    "latency block": "latency-block/trace",
    "block:": "latency-block/trace",
    "latency irq": "latency-irq/trace",
    "irq:irq_handler": "latency-irq/trace",
    "kreel irq-off": "lockup-irq-off/trace",
    "kvm-exit": "kvm-exit/trace",
    "kreel maps": "bpf/trace",
    "kreel net": "toolbox/net",
    "net:": "toolbox/net",
    "kreel signal": "toolbox/signal",
    "kreel stat": "stat-machine/trace",
    "irq:softirq": "timeline-tour/trace",
    "": "diagnose-faults/chain",  # of the default preset
}

# Traces that testdata/ lacks are recorded, with these options.
RECORDED_TRACES = {
    "split-lock": "--preset split-lock --lock-event page-faults",
    "sched:sched_stat_runtime": "-e sched:sched_stat_runtime,sched:sched_switch",
    "skb:kfree_skb": "-e skb:kfree_skb",
    **dict.fromkeys(("writers.lua", "syscall_counts."), "-e syscalls:sys_enter_write"),
}


class Inputs:
    def __init__(self, page: Page, folder: Folder) -> None:
        self._page, self._folder = page, folder
        self._lent: list[Path] = []
        # The outputs of recordings that were not run.
        self.unrecorded: set[str] = set()

    def provide(self, words: list[str]) -> None:
        for option, word in zip(words, map(unquote, words[1:])):
            path = self._folder.path / word.replace("*", "1")
            if option in ("-o", "--output", "--save") or not self._is_missing(word, path):
                continue
            path.parent.mkdir(parents=True, exist_ok=True)
            if word == "perf.data":
                self._folder.offer("perf")
                self._record(f"perf record -g -e 'raw_syscalls:*' -e cpu-clock -o perf.data -- {WORKLOAD}")
            elif word == "kallsyms.txt":
                require_root()
                shutil.copyfile("/proc/kallsyms", path)
            elif word.endswith(".lua"):
                path.write_text(self._script())
            else:
                self.lend_trace(words, path)

    def lend_trace(self, words: list[str], path: Path) -> None:
        """The trace fits this command, and is taken back after it."""
        self._lent.append(path)
        text = " ".join(words)
        recorded = next((options for key, options in RECORDED_TRACES.items() if key in text), None)
        if recorded:
            self._record(f"kreel-record {recorded} -o {path} -- {WORKLOAD}")
        else:
            name = next(name for key, name in FITTING_TRACES.items() if key in text)
            shutil.copyfile(ROOT / f"testdata/6.1/{name}.kreel", path)

    def take_back(self) -> None:
        while self._lent:
            self._lent.pop().unlink(missing_ok=True)

    def _is_missing(self, word: str, path: Path) -> bool:
        known = (*ANY_TRACE, *self.unrecorded, "perf.data", "kallsyms.txt", "*.lua")
        is_in_tree = word.startswith(("docs/", "testdata/"))
        return any(fnmatch(word, name) for name in known) and not is_in_tree and not path.exists()

    def _record(self, line: str) -> None:
        require_root()
        status, output = self._folder.run(line)
        if status != 0:
            raise Fault(f"could not record its input with {line}\n{output}")

    def _script(self) -> str:
        for block in self._page.blocks:
            if block.language == "lua":
                return "\n".join(line for _, line in block.lines)
        return (ROOT / "docs/examples/run_time.lua").read_text()
