"""Turns Python's arguments into those of the command line."""

import os
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any

from ._native import UsageError

AnyPath = str | bytes | os.PathLike[str] | os.PathLike[bytes]
Single = str | int | float | os.PathLike[str] | datetime | timedelta
Option = Single | Sequence[Single] | None
Result = dict[str, Any]


def encode(text: AnyPath) -> bytes:
    encoded = os.fsencode(text)
    if b"\0" in encoded:
        raise UsageError(f"{text!r} has a zero byte")
    return encoded


def paths_of(paths: Iterable[AnyPath]) -> list[bytes]:
    return [os.path.expanduser(encode(path)) for path in paths]


def _text_of(value: object) -> str:
    if isinstance(value, timedelta):
        return f"{value // timedelta(microseconds=1)}us"
    return os.fsdecode(value) if isinstance(value, os.PathLike) else str(value)


def arguments_of(options: Mapping[str, Option], words: Iterable[str] = ()) -> list[bytes]:
    """`min_age="1s"` gives `--min-age 1s`, `from_` gives `--from`, True gives a flag, and a list repeats it."""
    arguments = list(words)
    for name, given in options.items():
        option = ("-" if len(name) == 1 else "--") + name.rstrip("_").replace("_", "-")
        for value in given if isinstance(given, (list, tuple, range)) else [given]:
            if value is True:
                arguments.append(option)
            elif value is not None and value is not False:
                arguments += [option, _text_of(value)]
    return list(map(encode, arguments))
