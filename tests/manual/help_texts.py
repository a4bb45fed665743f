"""What the built programs, and the tree's scripts, say that they accept."""

import os
import re
import subprocess
from functools import cache
from pathlib import Path

from page import ROOT, Fault

PROGRAMS = Path(os.environ.get("KREEL_PROGRAMS", ROOT / "build/bin")).resolve()
OURS = ("kreel", "kreel-record", "kreel-gui")
OPTION = re.compile(r"(?<![\w-])(?:--[a-z][a-z0-9-]*|-[a-zA-Z]\b)")


class Unavailable(Exception):
    """This machine or this build cannot run the command. The test is then skipped."""


def require_program(name: str) -> None:
    if not (PROGRAMS / name).exists():
        raise Unavailable(f"{name} is not built")


@cache
def help_of(program: str, *command: str) -> str:
    require_program(program)
    result = subprocess.run([PROGRAMS / program, *command, "--help"], capture_output=True, text=True)
    if result.returncode != 0:
        raise Fault(result.stderr.strip())
    return result.stdout


@cache
def kreel_commands() -> list[str]:
    return re.findall(r"^  (?!kreel |sudo )([a-z][a-z-]*(?: [a-z]+)?)  ", help_of("kreel"), re.MULTILINE)


def command_name(words: list[str]) -> list[str]:
    """The words after `kreel` that name the command, such as ["latency", "block"]."""
    if words[0] != "kreel" or len(words) < 2 or not re.fullmatch("[a-z][a-z-]*", words[1]):
        return []
    is_family = any(name.startswith(words[1] + " ") for name in kreel_commands())
    return words[1:3] if is_family and re.fullmatch("[a-z]+", "".join(words[2:3])) else words[1:2]


def options_in(words: list[str]) -> set[str]:
    own = words[: words.index("--")] if "--" in words else words
    return {found[0] for word in own if (found := OPTION.match(word.lstrip("[")))}


def declared_options(text: str) -> set[str]:
    """Those that start a line of a help text, and not those that a description or an example names."""
    names = re.findall(r"^ +(-[\w,-]+(?:, -[\w-]+)*)", text, re.MULTILINE)
    return {"--help", "--version", *OPTION.findall(" ".join(names))}


@cache
def all_help() -> str:
    commands = [help_of("kreel", *name.split()) for name in kreel_commands()]
    return "\n".join([*map(help_of, OURS), *commands])


def check_presets(words: list[str]) -> None:
    for option, names in zip(words, words[1:]):
        for name in re.findall(r"[a-z][a-z-]*", names) if option == "--preset" else []:
            if not re.search(rf"^ +{name}  ", help_of("kreel-record"), re.MULTILINE):
                raise Fault(f"there is no preset {name}")


def check_names(words: list[str]) -> None:
    """For a command of ours that is only named, or has placeholders: it exists, and so do its options."""
    name = command_name(words)
    text = help_of(words[0], *name)
    if words[0] == "kreel" and len(words) > 1 and (not name or name == ["latency"]):
        text = "\n".join(help_of("kreel", *other.split()) for other in kreel_commands())
    if "--live" in words or name == ["record"]:
        text += help_of("kreel", "record") + help_of("kreel-record")
    if unknown := options_in(words) - declared_options(text):
        raise Fault(f"{' '.join([words[0], *name])} has no option {', '.join(sorted(unknown))}")
    check_presets(words)


@cache
def dev_help() -> str:
    return subprocess.run([ROOT / "dev", "help"], capture_output=True, text=True, check=True).stdout


def check_script(words: list[str]) -> None:
    """For ./dev and the other scripts of the tree, which build, install or boot a guest."""
    script = ROOT / words[0]
    if not os.access(script, os.X_OK):
        raise Fault(f"the tree has no script {words[0]}")
    if words[0] == "./dev":
        if words[1:] and words[1].islower() and not re.search(rf"^  {words[1]}\b", dev_help(), re.MULTILINE):
            raise Fault(f"./dev has no command {words[1]}")
    elif unknown := options_in(words) - set(OPTION.findall(script.read_text())):
        raise Fault(f"{words[0]} has no option {', '.join(sorted(unknown))}")
