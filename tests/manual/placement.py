"""Decides how far each command of a line can be tested, and does that."""

import re
from contextlib import ExitStack
from dataclasses import dataclass, field

import recording
from folder import Folder, require_root
from help_texts import OURS, Unavailable, check_names, check_script, require_program
from inputs import Inputs
from page import ROOT, Fault
from shell_line import Command, split_line, unquote, value_of, without_options

# These run as they stand, on files in the temporary folder.
HARMLESS = ("cat", "chown", "clang", "cp", "grep", "gzip", "head", "ls", "mkdir", "mv", "sort", "tail", "wc")

NEVER_RUN = {
    **dict.fromkeys(("apt", "apt-get", "dpkg", "install", "setcap", "sysctl"), "it changes the machine"),
    **dict.fromkeys(("scp", "ssh"), "it needs another machine"),
    **dict.fromkeys(("cmake", "ctest", "ninja"), "it builds or installs"),
    **dict.fromkeys(("man", "journalctl"), "it needs the packages installed"),
    "pip": "it installs",
}

GUEST = ROOT / "tests/guest"


@dataclass
class Outcome:
    """What was done, if it is anything else than running the line as it stands."""

    notes: list[str] = field(default_factory=list)
    was_run: bool = True
    skipped_for: str | None = None
    status: int = 0
    output: str = ""

    def not_run(self, note: str) -> None:
        self.was_run = False
        self.notes.append(note)


def leaves_the_folder(word: str) -> bool:
    path = unquote(word)
    return path != "/dev/null" and (path.startswith(("/", "~")) or ".." in path.split("/"))


class Line:
    def __init__(self, text: str, folder: Folder, inputs: Inputs) -> None:
        self._commands = split_line(text)
        self._folder, self._inputs = folder, inputs
        self._outcome = Outcome()
        self._cleanup = ExitStack()

    def test(self) -> Outcome:
        with self._cleanup:
            self._cleanup.callback(self._inputs.take_back)
            for command, following in zip(self._commands, [*self._commands[1:], Command()]):
                try:
                    self._place(command, following)
                except Unavailable as reason:
                    self._outcome.was_run, self._outcome.skipped_for = False, str(reason)
                    if command.words[0] in OURS and str(reason) != f"{command.words[0]} is not built":
                        check_names(command.words)
            if self._outcome.was_run:
                self._run()
            else:
                self._promise_outputs()
        return self._outcome

    def _run(self) -> None:
        self._commands[-1].operator = ""  # nothing is left in the background
        line = " ".join(map(str, self._commands))
        for inner in re.findall(r"\$\(([^()]*)\)|`", re.sub(r"'[^']*'", "", line)):
            if inner != "gcc -dumpmachine":
                raise Fault(f"the runner does not know what $({inner}) does")
            self._folder.offer("gcc")
        self._outcome.status, self._outcome.output = self._folder.run(line)
        for command in self._commands:
            picture = value_of(command.words, "--screenshot")
            if picture and self._outcome.status == 0 and not (self._folder.path / picture).exists():
                raise Fault(f"it drew no {picture}")

    def _promise_outputs(self) -> None:
        for command in self._commands:
            names = [value_of(command.words, "-o", "--output", "--save")]
            if command.words[:1] == ["scp"]:
                names = [unquote(command.words[-1])]
            self._inputs.unrecorded.update(name for name in names if name and name.endswith(".kreel"))

    def _place(self, command: Command, following: Command) -> None:
        if any(map(leaves_the_folder, command.files)):
            self._outcome.not_run("not run: it uses the machine's own files")
        if not command.words:
            return
        program = command.words[0]
        if program in OURS:
            self._place_ours(command, following)
        elif program == "perf":
            command.words = recording.narrowed_perf(self._moved_inside(command.words))
            self._outcome.notes.append("aimed at the test's program")
            require_root()
            self._folder.offer("perf")
        elif program in HARMLESS and any(map(leaves_the_folder, command.words)):
            self._outcome.not_run("not run: it uses the machine's own files")
        elif program in HARMLESS or program == "for":
            if program != "for":
                self._folder.offer(program)
            self._inputs.provide(command.words[:-1] if program in ("cp", "mv") else command.words)
        else:
            self._outcome.not_run(self._check_without_running(command.words))

    def _check_without_running(self, words: list[str]) -> str:
        program = words[0]
        if program in NEVER_RUN:
            return f"not run: {NEVER_RUN[program]}"
        if program == "systemctl":
            if not (ROOT / f"recorder/packaging/{words[-1].removesuffix('.service')}.service").exists():
                raise Fault(f"there is no unit {words[-1]}")
            return "names only: it changes the machine"
        if program == "./dev" or program.startswith(("tests/", ".ci/")):
            check_script(words)
            return "names only: it builds, installs or boots a guest"
        if program.startswith("build/tests/"):
            return "not run: it is a test itself"
        if program.startswith("KREEL_OPTIONS="):
            recording.check_arguments(["kreel-record", unquote(program).partition("=")[2]], self._folder)
            return "arguments only: they are for the systemd unit"
        if program == "start_recorder":
            recording.check_arguments(["kreel-record", *words[1:]], self._folder)
            return "arguments only: it is for the guest"
        if program == "plant":
            if not any(f"plant_{words[1]}" in path.read_text() for path in GUEST.glob("module/*.c")):
                raise Fault(f"the guest's module has no command {words[1]}")
            return "names only: it is for the guest"
        if f"\n{program}() " in (GUEST / "rootfs/lib/guest/scenario.sh").read_text():
            return "names only: it is for the guest"
        raise Fault(f"the runner cannot place {program}; add it to HARMLESS or NEVER_RUN in placement.py")

    def _place_ours(self, command: Command, following: Command) -> None:
        require_program(command.words[0])
        words = command.words = self._moved_inside(command.words)
        if recording.is_recording(words):
            self._place_recording(command, following)
            return
        if words[:2] == ["kreel", "ctl"] and "--help" not in words:
            command.words = without_options(words, (), ("-p", "--pid", "--control"))
            self._outcome.notes.append("steers the test's recorder")
            self._cleanup.enter_context(self._folder.flight_recorder())
        elif words[:2] == ["kreel", "sql"] and len(words) == 3 and len(self._commands) == 1:
            command.redirections.insert(0, "<<< .tables")
            self._outcome.notes.append("with .tables as its input")
        elif words[0] == "kreel-gui" and not {"--screenshot", "--help", "--version"} & set(words):
            command.words = [*words, "--screenshot", "window.png"]
            self._outcome.notes.append("drawn to a picture")
        self._inputs.provide(words)

    def _place_recording(self, command: Command, following: Command) -> None:
        words = command.words
        if "--live" in words:
            checked = "names"  # it has no way to parse its arguments without recording
            check_names(words)
            self._inputs.provide(words)
        else:
            checked = "arguments"
            recording.check_arguments(words, self._folder)
        if why := recording.why_never_run(words):
            self._outcome.notes.append(f"{checked} only: {why}")
            self._replace_by_trace(command, following)
            return
        try:
            require_root()
        except Unavailable as reason:
            self._outcome.skipped_for = f"{reason}; {checked} only"
            self._replace_by_trace(command, following)
            return
        pid = None
        if recording.follows_a_process(words):
            pid = self._cleanup.enter_context(self._folder.started("exec sleep 600")).pid
        command.words = recording.narrowed(words, pid)
        if command.words != words:
            through = ", through a stand-in for ssh" if "--ssh" in words else ""
            self._outcome.notes.append(f"aimed at the test's program{through}")

    def _replace_by_trace(self, command: Command, following: Command) -> None:
        """The reader of a pipe still runs, on a stored trace."""
        if command.operator == "|" and "--live" not in command.words:
            self._inputs.lend_trace(following.words, self._folder.path / "piped.kreel")
            command.words = ["cat", "piped.kreel"]
        else:
            self._outcome.was_run = False

    def _moved_inside(self, words: list[str]) -> list[str]:
        """With /var/tmp/x as var/tmp/x."""
        moved = []
        for word in words:
            if leaves_the_folder(word):
                word = "/".join(part for part in unquote(word).split("/") if part not in ("", "~", ".."))
                (self._folder.path / word).parent.mkdir(parents=True, exist_ok=True)
            moved.append(word)
        return moved
