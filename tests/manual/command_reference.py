#!/usr/bin/env python3
"""Writes docs/reference/commands.md from the --help of the built programs.

The programs are taken from build/bin, or from the folder in KREEL_PROGRAMS.
"""

import re
import sys
from collections import Counter
from collections.abc import Iterator

sys.dont_write_bytecode = True

from help_texts import PROGRAMS, Unavailable, require_program
from page import ROOT

sys.path.append(str(ROOT / ".cmake/from_help"))

import help_text
from help_text import Command, Row, Section

PAGE = ROOT / "docs/reference/commands.md"
INTRODUCTION = """\
<!-- Generated from --help by tests/manual/command_reference.py. Do not edit. -->

# Commands and options

Every command takes `-h` or `--help`, which also prints examples, and `--version`. `kreel help COMMAND` is the same as
`kreel COMMAND --help`. [Conventions](conventions.md) explains values such as FILE, DURATION and SIZE."""
# The introduction and the page of conventions explain these.
NOT_REPEATED = ("-h,--help", "--version", "FILE")
# A group of options that this many commands have is printed once, and linked from each.
SHARED_FROM = 3


def escaped(text: str) -> str:
    """Markdown that shows the text as it is, with the options in it set as code."""
    parts = re.split(r"((?<![\w'-])--?[a-zA-Z][a-z-]*\b)", text)
    return "".join(
        f"`{part}`" if index % 2 else re.sub(r"[\\`*|<\[]", r"\\\g<0>", part)
        for index, part in enumerate(parts)
    )


def link(heading: str) -> str:
    anchor = re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")
    return f"[{heading}](#{anchor})"


def table(heading: str, rows: list[Row]) -> str:
    lines = [f"| {'Arguments' if heading == 'Positionals' else heading} | Meaning |", "|---|---|"]
    for row in rows:
        term = row.term.replace("|", r"\|")
        lines.append(f"| `{term}` | {escaped(row.text)} |")
    return "\n".join(lines)


def tables_of(command: Command) -> Iterator[tuple[str, str]]:
    """The heading and the table of each group of options, arguments or presets."""
    for section in command.sections:
        rows = [row for row in section.rows() if row.term not in NOT_REPEATED]
        if section.heading and rows:
            yield section.heading, table(section.heading, rows)


def note(section: Section) -> str:
    lines = (
        f"- `{item.term}`: {escaped(item.text)}" if isinstance(item, Row) else escaped(item)
        for item in section.items
    )
    return "\n".join(lines)


def notes_of(command: Command) -> list[str]:
    return [note(section) for section in command.sections if not section.heading]


def name_of(command: Command) -> str:
    return " ".join((command.program, *command.words))


class Reference:
    def __init__(self, commands: list[Command], recorder: Command) -> None:
        self._commands, self._recorder = commands, recorder
        # Where a heading has several versions of its table, the commonest is the shared one.
        self._shared: dict[str, str] = {}
        uses = Counter(pair for command in commands for pair in tables_of(command))
        for (heading, text), count in uses.most_common():
            if count >= SHARED_FROM and heading not in ("Options", "Positionals"):
                self._shared.setdefault(heading, text)
        # A note that many commands repeat, such as the one on --live, is printed once too.
        notes = Counter(text for command in commands for text in notes_of(command))
        self._shared_notes = [text for text, count in notes.items() if count >= SHARED_FROM]

    def paragraphs(self) -> Iterator[str]:
        yield INTRODUCTION
        yield ", ".join(link(name_of(command)) for command in self._commands)
        yield "## Options that many commands share"
        for heading, text in self._shared.items():
            yield from (f"### {heading}", text)
        if self._shared_notes:
            yield from ("### Notes", *self._shared_notes)
        yield "## Commands"
        for command in self._commands:
            yield from self._describe(command)

    def _describe(self, command: Command) -> Iterator[str]:
        yield f"### {name_of(command)}"
        yield escaped(command.summary.rstrip(".")) + "."
        yield from (f"`{usage}`" for usage in command.usage)
        yield from (text for text in notes_of(command) if text not in self._shared_notes)
        own = dict(tables_of(command))
        elsewhere = [heading for heading, text in self._shared.items() if own.get(heading) == text]
        for heading in elsewhere:
            del own[heading]
        recorders = dict(tables_of(self._recorder))
        if command is not self._recorder and recorders.items() <= own.items():
            elsewhere.append(name_of(self._recorder))
            own = {heading: text for heading, text in own.items() if heading not in recorders}
        yield from own.values()
        if elsewhere:
            yield f"It also takes the options under {', '.join(map(link, elsewhere))}."


def read_program(name: str) -> Command:
    require_program(name)
    return help_text.read(PROGRAMS / name)


def page_text() -> str:
    recorder, viewer = read_program("kreel-record"), read_program("kreel-gui")
    subcommands = [command for command in read_program("kreel").walk() if not command.children]
    commands = [recorder, viewer, *sorted(subcommands, key=name_of)]
    return "\n\n".join(Reference(commands, recorder).paragraphs()) + "\n"


if __name__ == "__main__":
    try:
        PAGE.write_text(page_text())
    except Unavailable as reason:
        sys.exit(str(reason))
