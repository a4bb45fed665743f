"""Turns a command that records into one that is fit to run on the machine of whoever runs the tests."""

import re

from folder import Folder
from page import Fault
from shell_line import without_options

WORKLOAD = "sh -c 'cat /proc/version; sleep 0.1'"

# Recordings with one of these in an argument only have their arguments checked.
NEVER_RUN = {
    r"\bk(ret)?probe:": "it patches the kernel",
    r"^--bpf": "BPF programs see the whole machine",
    r"^--doctor": "it tries probes, and every preset",
    r"^--guest|^[^-].*\b(ipc|cycles)\b|^(kvm|split-lock|ipc|cycles|cache|l3|tlb|mem:)": "it needs hardware",
}


def is_recording(words: list[str]) -> bool:
    records = words[0] == "kreel-record" or words[:2] == ["kreel", "record"] or "--live" in words
    return records and not {"--help", "-h", "--version"} & set(words)


def own_words(words: list[str]) -> list[str]:
    """Without the command that is recorded, and without a path on another machine."""
    own = words[: words.index("--")] if "--" in words else words
    return without_options(own, (), ("--remote-recorder",))


def why_never_run(words: list[str]) -> str | None:
    plain = [word.strip("'\"") for word in own_words(words)]
    return next(
        (why for text, why in NEVER_RUN.items() if any(re.search(text, word) for word in plain)), None
    )


def check_arguments(words: list[str], folder: Folder) -> None:
    """The recorder refuses --list beside another option after it has parsed all else, and before it acts."""
    arguments = ["1" if "$(" in word else word for word in own_words(words)]
    arguments.insert(2 if words[0] == "kreel" else 1, "--list --quiet")
    _, output = folder.run(" ".join(arguments))
    if "--list records nothing" not in output:
        raise Fault(f"its arguments are refused:\n{output}")


def follows_a_process(words: list[str]) -> bool:
    return bool({"-p", "-t"} & set(own_words(words)))


def narrowed(words: list[str], pid: int | None) -> list[str]:
    """Aimed at that process for a moment, or else at a short command. Only a preset can widen it."""
    own = own_words(words)
    if "--list" in own:
        return words
    if joined := [word for word in own if re.match(r"-[a-zA-Z].", word)]:
        raise Fault(f"write {joined[0]} as separate words, so that the runner sees the target")
    targets = ("-C", "--cpu", "-G", "--cgroup", "-p", "--pid", "-t", "--tid", "-d", "--duration")
    own = without_options(own, ("-a", "--all-cpus"), targets)
    return [*own, "-p", str(pid), "-d", "200ms"] if pid else [*own, "--", WORKLOAD]


def narrowed_perf(words: list[str]) -> list[str]:
    is_wide = any(re.match(r"-[a-z]*[aCGptu]|--(all-cpus|cpu|cgroup|pid|tid|uid)", word) for word in words)
    if words[1:2] != ["record"] or "--" not in words or is_wide:
        raise Fault("the runner runs perf only as 'perf record ... -- COMMAND', without another target")
    return [*own_words(words), "--", WORKLOAD]
