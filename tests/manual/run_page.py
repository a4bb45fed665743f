"""run_page.py PAGE...: runs the commands that these pages show, and says what it did with each.

For a page's author:
- Put commands in a block marked sh. Each must exit with 0, or end in the comment "# exits with N".
- To show output, mark the block console and start the commands with "$ ". The output must match, where "..."
  stands for any text within a line, or alone for any lines. Name a trace in testdata/ in such a command.
- trace.kreel is what the same block recorded, or else a trace that fits the command (inputs.py).
- Recordings are aimed at a program of the test's, or only have their arguments checked (recording.py).
- A program that placement.py does not know fails the test. Add it to one of the two lists there.
- A whole command of ours in a table is run too. One with placeholders such as FILE, one without a trace, one in
  running text and one in an unmarked block must have a name and options that --help knows.
- Link the page from docs/README.md (references_test.py).
- Do not edit docs/reference/commands.md. command_reference.py generates it from --help.
"""

import re
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from folder import Folder
from help_texts import OURS, Unavailable, check_names, check_script
from inputs import Inputs
from page import Block, Fault, Page, Span
from placement import Line
from shell_line import split_line

SKIPPED = 77
SHELLS = ("sh", "bash", "shell")
OTHER_TOOLS = ("perf", "perf-prof", "shark", "trace-cmd", "kernelshark")
PLACEHOLDER = re.compile(r"(^|\s)(\[|[A-Z][A-Z_]*\b|\.\.\.)")


@dataclass
class Example:
    line: int
    command: str
    output: list[str] = field(default_factory=list)


def examples_in(block: Block) -> Iterator[Example]:
    examples: list[Example] = []
    for number, text in block.lines:
        if examples and not examples[-1].output and examples[-1].command.endswith("\\"):
            examples[-1].command = examples[-1].command[:-1] + text
        elif block.language in SHELLS or text.startswith("$ "):
            examples.append(Example(number, text.removeprefix("$ ")))
        else:
            if not examples:
                examples.append(Example(number, ""))
            examples[-1].output.append(text)
    return (example for example in examples if example.output or not re.match(r"\s*(#|$)", example.command))


def matches(shown: list[str], printed: str) -> bool:
    pattern = "".join(
        r"(?:.*\n)*?"
        if line.strip() == "..."
        else ".*".join(map(re.escape, line.rstrip().split("..."))) + "\n"
        for line in "\n".join(shown).strip("\n").split("\n")
    )
    lines = [line.rstrip() + "\n" for line in printed.strip("\n").split("\n")]
    return re.fullmatch(pattern, "".join(lines)) is not None


def first_word(text: str) -> str:
    return "".join(text.removeprefix("sudo ").split()[:1])


def is_whole(text: str) -> bool:
    """Whether a reader could type it as it stands, and it does more than name a command."""
    has_input = re.search(r"\.kreel\b|\.data\b|--live|^(sudo )?kreel[ -](record|ctl) \S", text)
    return bool(has_input) and not PLACEHOLDER.search(re.sub(r"'[^']*'", "", text))


class PageRun:
    def __init__(self, page: Page, folder: Folder, report: Callable[[str], None]) -> None:
        self._page, self._folder, self._report = page, folder, report
        self._inputs = Inputs(page, folder)
        self.failed = self.skipped = False

    def run(self) -> None:
        for block in self._page.blocks:
            self._forget_trace()
            if block.language in (*SHELLS, "console"):
                for example in examples_in(block):
                    self._attempt(example.line, example.command, partial(self._run_example, example))
                continue
            for number, text in block.lines:
                if text.startswith("$ ") or first_word(text) in (*OURS, "./dev"):
                    self._attempt(number, text, partial(self._check_synopsis, text))
        for span in self._page.spans:
            programs = (*OURS, "./dev", *(OTHER_TOOLS if span.in_table else ()))
            if first_word(span.text) in programs and " " in span.text:
                self._forget_trace()
                self._attempt(span.line, span.text, partial(self._run_span, span))

    def _forget_trace(self) -> None:
        (self._folder.path / "trace.kreel").unlink(missing_ok=True)

    def _attempt(self, line: int, command: str, test: Callable[[], str]) -> None:
        try:
            verdict = test()
        except Unavailable as reason:
            verdict, self.skipped = f"SKIPPED: {reason}", True
        except Fault as fault:
            verdict, self.failed = f"FAILED: {fault}", True
        self._report(f"{self._page.path.name}:{line}: {re.sub(r'  +# .*', '', command)}\n    {verdict}")

    def _run_example(self, example: Example) -> str:
        if not example.command:
            raise Fault("a console block must start with '$ ' and a command")
        outcome = Line(example.command, self._folder, self._inputs).test()
        declared = re.search(r"# exits with (\d+)", example.command)
        if outcome.was_run and outcome.status != (int(declared[1]) if declared else 0):
            raise Fault(f"it exits with {outcome.status}:\n{outcome.output}")
        if outcome.skipped_for:
            raise Unavailable(outcome.skipped_for)
        if "".join(example.output):
            if not outcome.was_run:
                raise Fault("the page shows the output of a command that is not run")
            if not matches(example.output, outcome.output):
                raise Fault(f"the page shows other output than this:\n{outcome.output}")
            outcome.notes.append("its output matches")
        return "; ".join(dict.fromkeys(["ran"] * outcome.was_run + outcome.notes))

    def _check_synopsis(self, text: str) -> str:
        if text.startswith("$ ") or not PLACEHOLDER.search(text):
            raise Fault("mark its block as sh or console")
        return self._check_names(text)

    def _run_span(self, span: Span) -> str:
        if first_word(span.text) in OTHER_TOOLS:
            return "not run: another tool's"
        if span.in_table and is_whole(span.text):
            return self._run_example(Example(span.line, span.text))
        return self._check_names(span.text)

    def _check_names(self, text: str) -> str:
        for command in split_line(re.sub(r"(?<=\S)\||[()<>]", " ", text)):
            if command.words[:1] == ["./dev"]:
                check_script(command.words)
            elif command.words and command.words[0] in OURS:
                check_names(command.words)
        return "names only: it is no whole command, or in running text"


def run_page(path: Path, report: Callable[[str], None]) -> int:
    with tempfile.TemporaryDirectory(prefix="kreel-manual-") as top:
        run = PageRun(Page(path), Folder(Path(top)), report)
        run.run()
    return 1 if run.failed else SKIPPED if run.skipped else 0


if __name__ == "__main__":
    statuses = [run_page(Path(name), print) for name in sys.argv[1:]]
    sys.exit(1 if 1 in statuses else max(statuses))
