"""The tree that `cmake --install --prefix /usr` left in $KREEL_ROOT."""
import os
import pathlib
import re
import shutil
import subprocess
import unittest

SOURCE = pathlib.Path(__file__).resolve().parents[2]
USR = pathlib.Path(os.environ["KREEL_ROOT"]) / "usr"
PROGRAMS = ["kreel", "kreel-record"] + ["kreel-gui"] * (USR / "bin/kreel-gui").exists()

needs_gui = unittest.skipUnless("kreel-gui" in PROGRAMS, "kreel-gui was not built")


def needs(tool):
    return unittest.skipUnless(shutil.which(tool), f"{tool} is not installed")


def run(*command, **environment):
    return subprocess.run(
        command, capture_output=True, encoding="utf-8", env=os.environ | environment, check=False
    )


def help_of(words):
    return run(USR / "bin" / words[0], *words[1:], "--help").stdout


def every_command():
    """Each as its words. They are read from the help more crudely than the build does it, as a second opinion."""
    listed = re.findall(r"^  ([a-z-]+(?: [a-z-]+)?)  +[A-Z]", help_of(["kreel"]), re.MULTILINE)
    assert "kmemleak" in listed and "latency runqueue" in listed, listed
    return [["kreel", *name.split()] for name in listed] + [[program] for program in PROGRAMS[1:]]


def options_of(words):
    rows = re.findall(r"^  (-\S*[^,\s])(?: |$)", help_of(words), re.MULTILINE)
    assert "-h,--help" in rows, words
    return {name for row in rows for name in row.split(",")}
