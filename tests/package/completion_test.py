"""The completions, in the real shells. Bash and zsh get a terminal, and the Tab key."""
import os
import pathlib
import pty
import shlex
import subprocess
import tempfile
import unittest

from installed import PROGRAMS, USR, every_command, needs, options_of, run

SHARE = USR / "share"
# What is typed before Tab, and the last word after it. The folder holds stall.kreel, symbols/ and syslog.
CASES = [
    ("kreel kmeml", "kmemleak"),
    ("kreel latency runq", "runqueue"),
    ("kreel latency runqueue --tha", "--than"),
    ("kreel latency runqueue --json --by com", "comm"),
    ("kreel latency runqueue --json sta", "stall.kreel"),
    ("kreel ctl snap", "snapshot"),
    ("kreel info --symbols sy", "symbols"),
    ("kreel info --from sta", "sta"),
    ("kreel info --tha", "--tha"),
    ("kreel record --remote-rec", "--remote-recorder"),
    ("kreel record --preset lock", "lockup"),
    ("kreel-record --max-mem", "--max-memory"),
    ("kreel-record -a --preset sched,kmem", "sched,kmemleak"),
    ("kreel-record --preset=prof", "--preset=profile"),
    ("kreel-record -o sta", "stall.kreel"),
    ("kreel-record -- true --max-mem", "--max-mem"),
    ("kreel-gui --palette d", "dark"),
    ("kreel-gui --panel fla", "flame"),
    ("kreel-gui sta", "stall.kreel"),
]
CASES = [case for case in CASES if case[0].split()[0] in PROGRAMS]
LOAD_BASH = f'for file in {shlex.quote(str(SHARE))}/bash-completion/completions/*; do . "$file"; done'


class Completion(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        self.folder = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory()))
        (self.folder / "symbols").mkdir()
        (self.folder / "stall.kreel").touch()
        (self.folder / "syslog").touch()
        self.environment = {
            "PATH": f"{USR}/bin:{os.environ['PATH']}",
            "HOME": str(self.folder),
            "TERM": "dumb",
        }

    def expect(self, last_words):
        found = [(typed, word.rstrip("/,")) for (typed, _), word in zip(CASES, last_words, strict=True)]
        self.assertEqual(found, CASES)

    def type_into(self, shell, setup):
        """After Tab, Ctrl-A goes to the start of the line, to turn it into an echo."""
        ours, theirs = pty.openpty()
        process = subprocess.Popen(
            ["setsid", "--ctty", "--wait", *shell],
            stdin=theirs,
            stdout=theirs,
            stderr=theirs,
            cwd=self.folder,
            env=self.environment,
        )
        os.close(theirs)
        with process, open(ours, "r+b", buffering=0) as terminal:
            for line in [f"{setup}; PS1=rea''dy:", *(f"{typed}\t\x01echo >>lines " for typed, _ in CASES)]:
                terminal.write(f"{line}\n".encode())
                shown = b""
                while b"ready:" not in shown.partition(b"\n")[2]:
                    shown += terminal.read(4096)
        return [line.split()[-1] for line in (self.folder / "lines").read_text().splitlines()]

    def test_bash(self):
        self.expect(self.type_into(["bash", "--norc", "-i"], LOAD_BASH))

    @needs("zsh")
    def test_zsh(self):
        folder = shlex.quote(str(next(SHARE.glob("zsh/*"))))
        self.expect(
            self.type_into(["zsh", "-f"], f"bindkey -e; fpath+={folder}; autoload compinit; compinit -uD")
        )

    @needs("fish")
    def test_fish(self):
        script = """set -p fish_complete_path $argv[1]
                    for typed in $argv[2..]
                      set -l offered (complete -C $typed | cut -f1)
                      set -q offered[1]; and string join '|' -- $offered; or true
                      set -q offered[1]; or string split -r -m1 -f2 -- ' ' $typed
                    end"""
        answer = subprocess.run(
            [
                "fish",
                "--no-config",
                "-c",
                script,
                SHARE / "fish/vendor_completions.d",
                *(typed for typed, _ in CASES),
            ],
            cwd=self.folder,
            env=self.environment,
            stdout=subprocess.PIPE,
            encoding="utf-8",
            check=False,
        )
        self.expect(answer.stdout.splitlines())

    def test_every_command_is_offered_exactly_its_options(self):
        for words in every_command():
            function = "_" + words[0].replace("-", "_")
            offered = run(
                "bash",
                "-c",
                f"{LOAD_BASH}; COMP_WORDS=({' '.join(words)} -); COMP_CWORD={len(words)};"
                f'{function} {words[0]} - {words[-1]}; echo " ${{COMPREPLY[*]}}"',
            ).stdout.split()
            self.assertEqual(set(offered), options_of(words), words)
