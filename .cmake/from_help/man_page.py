"""A manual page for the program, and one for each of its commands."""
import re

from help_text import OPTION, Row, Section

LAST = {"NOTES": 1, "EXAMPLES": 2}
SPECIAL = {"\\": r"\e", "-": r"\-", "'": r"\(aq", '"': r"\(dq", "`": r"\(ga", "~": r"\(ti", "^": r"\(ha"}


def escape(text):
    text = "".join(SPECIAL.get(c, c if c.isascii() else rf"\[u{ord(c):04X}]") for c in text)
    return r"\&" + text if text.startswith(".") else text


def term(text):
    match = OPTION.fullmatch(text)
    if not match:
        return rf"\fB{escape(text)}\fR"
    names = ", ".join(rf"\fB{escape(name)}\fR" for name in match[1].split(","))
    return rf"{names} \fI{escape(match[2])}\fR" if match[2] else names


def body(section):
    if section.heading.startswith("Example"):
        return [".EX", *(escape(line.removeprefix("  ")) for line in section.items), ".EE"]
    lines, follows_row = [], False
    for item in section.items:
        if isinstance(item, Row):
            lines += [".TP 4", term(item.term), escape(item.text)]
        else:
            lines += [".PP", escape(item)] if follows_row else [escape(item)]
        follows_row = isinstance(item, Row)
    return lines


def place(section, command):
    """The heading of the page that a section of the help goes under."""
    if section.heading.startswith("Example"):
        return "EXAMPLES"
    if not section.heading:
        return "NOTES"
    if section.heading == "Positionals":
        return "ARGUMENTS"
    if any(OPTION.fullmatch(row.term) for row in section.rows()):
        return "OPTIONS"
    return "COMMANDS" if command.children else section.heading.upper()


def title(command):
    return "-".join((command.program, *command.words))


def page(command, sections, version, end):
    name = escape(title(command))
    summary = re.sub(rf"^{command.program} ", "", command.summary).rstrip(".")
    lines = [f'.TH {name.upper()} 1 "" "{escape(version)}" "kreel manual"', ".nr HY 0", ".nh", ".ad l"]
    lines += [".SH NAME", rf"{name} \- {escape(summary[0].lower() + summary[1:])}", ".SH SYNOPSIS"]
    for usage in command.usage:
        lines += [re.sub(r"^[a-z\\ -]*[a-z]", lambda words: rf"\fB{words[0]}\fR", escape(usage)), ".br"]
    lines.pop()
    places = {}
    for section in sections:
        places.setdefault(place(section, command), []).append(section)
    for heading, members in sorted(places.items(), key=lambda item: LAST.get(item[0], 0)):
        lines.append(f".SH {escape(heading)}")
        for section in members:
            if not section.heading:
                lines += [] if section is members[0] else [".PP"]
            elif heading not in (section.heading.upper(), "ARGUMENTS"):
                lines.append(f'.SS "{escape(section.heading)}"')
            lines += body(section)
    return "\n".join(lines) + "\n" + end


def pages(top, version, end):
    """Yields each page's title and text."""
    sections = list(top.sections)
    for command in top.walk():
        if command is top or command.children:
            continue
        if title(command) == "kreel-record":
            # That title is the recorder's. What the command adds to it goes on the main page.
            sections += [
                Section("Of kreel record, besides those in kreel-record(1)", section.items)
                for section in command.sections
                if any(row.term.startswith("--ssh") for row in section.rows())
            ]
        else:
            see_also = f".SH SEE ALSO\n.BR {top.program} (1)\n"
            yield title(command), page(command, command.sections, version, see_also)
    yield title(top), page(top, sections, version, end)
