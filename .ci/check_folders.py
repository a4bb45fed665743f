"""Checks that each source file includes only its own folder and those before it in .ci/folder-order, so that no
folders form a cycle, that the tests of each layer mirror its folders, and that no private name hides one of format/."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ORDER_FILE = ".ci/folder-order"
LAYERS = ("format", "recorder", "analyzer", "gui")
INCLUDE = re.compile(r'^#include "(.+)"', re.MULTILINE)
UNNAMED_NAMESPACE = re.compile(r"^namespace \{$(.*?)^\}  // namespace$", re.MULTILINE | re.DOTALL)
# The name of a type, a function or a constant that is declared at the start of a line.
DECLARED = re.compile(
    r"^(?:struct|class|enum class|(?!struct|class|enum)\w[\w:<>,*& ]*?)[ *&](\w+)(?=\(| =| ?\{| :| final)",
    re.MULTILINE,
)


def sources(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.suffix in (".h", ".c", ".cpp"))


def folder_of(path: Path) -> str:
    return str(path.parent.relative_to(ROOT))


def order_faults(order: list[str]) -> Iterator[str]:
    """A folder's subfolders must stand together, or it could still be in a cycle with its neighbour."""
    for folder in sorted({str(parent) for name in order for parent in Path(name).parents} - {"."}):
        places = [place for place, name in enumerate(order) if Path(name).is_relative_to(folder)]
        if places[-1] - places[0] >= len(places):
            yield f"{ORDER_FILE}: the folders in {folder} are not listed together"
    for name in order:
        if not (ROOT / name).is_dir():
            yield f"{ORDER_FILE}: {name} does not exist"


def include_faults(order: list[str]) -> Iterator[str]:
    for path in (path for layer in LAYERS for path in sources(ROOT / layer)):
        name, folder = path.relative_to(ROOT), folder_of(path)
        if folder not in order:
            yield f"{name}: add {folder} to {ORDER_FILE}"
            continue
        allowed = order[: order.index(folder) + 1]
        for header in INCLUDE.findall(path.read_text()):
            if not header.startswith("schemas/") and str(Path(header).parent) not in allowed:
                yield f"{name}: includes {header}, whose folder is not before {folder} in {ORDER_FILE}"


def mirror_faults() -> Iterator[str]:
    for folder in sorted({folder_of(path) for layer in LAYERS for path in sources(ROOT / "tests" / layer)}):
        if not (ROOT / Path(folder).relative_to("tests")).is_dir():
            yield f"{folder}: the source has no such folder; name it after the one that it tests"


def hiding_faults() -> Iterator[str]:
    """The other layers' namespaces lie inside that of format/. In a batch, the sources that follow would silently get
    the private name in place of the one that they mean."""
    headers = (path for path in sources(ROOT / "format") if path.suffix == ".h")
    shared = {name for path in headers for name in DECLARED.findall(path.read_text())}
    for path in (path for layer in LAYERS[1:] for path in sources(ROOT / layer)):
        private = DECLARED.findall("".join(UNNAMED_NAMESPACE.findall(path.read_text())))
        for name in sorted(shared.intersection(private)):
            yield f"{path.relative_to(ROOT)}: rename {name}, which hides the same name in format/"


def main() -> int:
    lines = (ROOT / ORDER_FILE).read_text().splitlines()
    order = [line for line in lines if line and not line.startswith("#")]
    faults = [*order_faults(order), *include_faults(order), *mirror_faults(), *hiding_faults()]
    print("\n".join(faults) if faults else f"lint: {len(order)} folders are in order, with no cycle")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
