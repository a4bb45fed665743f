"""Splits a line of shell into simple commands, so that each can be judged before any is run."""

import re
import shlex
from dataclasses import dataclass, field

from page import Fault

WORD = r"""(?:'[^']*'|"(?:[^"\\]|\\.)*"|\$\([^()]*\)|\\.|[^\s'"\\|&;<>()`])+"""
TOKEN = re.compile(
    rf"\s*(?:(?P<comment>#.*)|(?P<redirection>\d?(?:>&|>>|>|<)\s*(?P<file>{WORD}))"
    rf"|(?P<operator>&&|\|\||[|&;])|(?P<word>{WORD}))"
)


@dataclass
class Command:
    """Words keep their quotes, so that bash reads them as it would for the page's reader."""

    words: list[str] = field(default_factory=list)
    before: list[str] = field(default_factory=list)  # keywords, such as "do"
    redirections: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)  # of the redirections
    operator: str = ""  # what follows it

    def __str__(self) -> str:
        return " ".join([*self.before, *self.words, *self.redirections, self.operator])


def unquote(word: str) -> str:
    return " ".join(shlex.split(word))


def split_line(line: str) -> list[Command]:
    commands, position, line = [Command()], 0, line.rstrip()
    while position < len(line):
        token = TOKEN.match(line, position)
        if not token:
            raise Fault(f"the runner does not know this syntax: {line[position:].strip()}")
        position, command = token.end(), commands[-1]
        if token["redirection"]:
            command.redirections.append(token["redirection"])
            command.files.append(token["file"])
        elif token["operator"]:
            command.operator = token["operator"]
            commands.append(Command())
        elif token["word"] in ("do", "done", "sudo") and not command.words:
            if token["word"] != "sudo":
                command.before.append(token["word"])
        elif token["word"]:
            command.words.append(token["word"])
    return [command for command in commands if command.words or command.before or command.redirections]


def without_options(words: list[str], flags: tuple[str, ...], with_values: tuple[str, ...]) -> list[str]:
    kept: list[str] = []
    rest = iter(words)
    for word in rest:
        if word in with_values:
            next(rest, None)
        elif word not in flags and word.partition("=")[0] not in with_values:
            kept.append(word)
    return kept


def value_of(words: list[str], *names: str) -> str | None:
    return next((unquote(value) for name, value in zip(words, words[1:]) if name in names), None)
