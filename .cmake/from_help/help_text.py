"""Reads what --help prints: a summary, the usage, then paragraphs of prose and of two-column rows."""
import dataclasses
import re
import subprocess

DESCRIPTION_COLUMN = 30  # CLI11's
OPTION = re.compile(r"(-[\w-]+(?:,-[\w-]+)*)(?: (\S+))?")
COMMAND = re.compile(r"[a-z][a-z-]*( [a-z][a-z-]*)?")


@dataclasses.dataclass
class Row:
    term: str
    text: str


@dataclasses.dataclass
class Section:
    heading: str  # empty for prose
    items: list  # of rows, and of lines as they were printed

    def rows(self):
        return [item for item in self.items if isinstance(item, Row)]


@dataclasses.dataclass
class Value:
    """What can be offered for an option's value or an argument."""

    name: str
    kind: str  # file, folder, words, list (of words, with commas) or other
    words: list


@dataclasses.dataclass
class Option:
    names: list
    text: str
    value: Value  # None for a flag


@dataclasses.dataclass
class Command:
    program: str
    words: tuple  # after the program's name
    summary: str
    usage: list = dataclasses.field(default_factory=list)
    sections: list = dataclasses.field(default_factory=list)
    children: list = dataclasses.field(default_factory=list)

    def walk(self):
        yield self
        for child in self.children:
            yield from child.walk()

    def rows(self, heading=None):
        return [row for s in self.sections if s.heading and heading in (None, s.heading) for row in s.rows()]

    def options(self):
        found = []
        for row in self.rows():
            if match := OPTION.fullmatch(row.term):
                value = match[2] and self._value(match[2], row)
                found.append(Option(match[1].split(","), row.text, value))
        return found

    def first_words(self):
        """What the first argument must be one of, with a description of each. Empty if it is free."""
        if self.children:
            return [(child.words[-1], child.summary) for child in self.children]
        arguments = self.rows("Positionals")
        return [(word, "") for word in listed_words(arguments[0].text)] if arguments else []

    def _value(self, name, row):
        if row.term.startswith("--preset "):
            return Value(name, "list", [preset.term for preset in self.rows("Presets")])
        if re.fullmatch(r"FILE|OUT|PATH|TRACE|[A-Z]+\.[a-z]+", name.removesuffix("|-")):
            return Value(name, "file", [])
        if name == "DIR":
            return Value(name, "folder", [])
        words = re.findall(r"(?:^|\|)([a-z][\w-]*)", name) or listed_words(row.text)
        return Value(
            name, "other" if not words else "list" if name == "LIST" or "[," in name else "words", words
        )


def listed_words(text):
    """The choices in such as "Show this panel: events, flame or trace"."""
    match = re.search(r"(?:^|: )([\w-]+(?:, [\w-]+)+,? (?:or|and) [\w-]+)(?: \(.*\))?$", text)
    return re.split(r",? (?:or|and) |, ", match[1]) if match else []


def output_of(program, *arguments):
    return subprocess.run([program, *arguments], stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout


def split_row(line, following):
    column = DESCRIPTION_COLUMN
    term, *text = re.split(r"  +", line.strip(), maxsplit=1)
    # A term that just fits has one space after it. One that does not fit has its text on the next line.
    if not text and line[column - 1 : column] == " " and not following.startswith(" " * column):
        if OPTION.fullmatch(line[:column].strip()):
            return Row(line[:column].strip(), line[column:])
    return Row(term, "".join(text))


def read_section(lines):
    is_headed = len(lines) > 1 and lines[0].endswith(":") and lines[1].startswith(" ")
    section = Section(lines.pop(0)[:-1] if is_headed else "", [])
    for line, following in zip(lines, lines[1:] + [""]):
        if section.heading.startswith("Example") or not line.startswith(" "):
            section.items.append(line)
        elif line.startswith("   ") and section.rows():
            row = section.rows()[-1]
            row.text = f"{row.text} {line.strip()}".strip()
        else:
            section.items.append(split_row(line, following))
    return section


def read_command(program, words, summary=""):
    command = Command(program.name, words, summary)
    for paragraph in re.split(r"\n\s*\n", output_of(program, *words, "--help").strip()):
        lines = paragraph.splitlines()
        usage = next((i for i, line in enumerate(lines) if line.startswith("Usage: ")), None)
        if usage is None:
            command.sections.append(read_section(lines))
            continue
        command.usage = [line.removeprefix("Usage:").strip() for line in lines[usage:]]
        opening = lines[:usage] or command.sections.pop(0).items
        command.summary = summary or " ".join(opening)
    if not command.usage:
        raise SystemExit(f"the help of {' '.join((program.name, *words))} has no line 'Usage: '")
    return command


def read(program):
    """The program, with the commands that its help lists as its children."""
    top = read_command(program, ())
    if not top.usage[0].startswith(f"{top.program} COMMAND"):
        return top
    for row in top.rows():
        if not (COMMAND.fullmatch(row.term) and row.text):
            continue
        words, parent = tuple(row.term.split()), top
        if len(words) == 2:
            if not top.children or top.children[-1].words != words[:1]:
                top.children.append(Command(top.program, words[:1], "Takes a second word"))
            parent = top.children[-1]
        parent.children.append(read_command(program, words, row.text))
    return top
