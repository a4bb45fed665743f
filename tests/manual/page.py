"""A Markdown page, as far as the tests look at it: fenced blocks, code spans, links and headings."""

import re
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CODE_SPAN = re.compile(r"(`+)(.+?)\1", re.DOTALL)


class Fault(Exception):
    """Something on a page is wrong, or cannot be tested."""


@dataclass
class Block:
    language: str
    lines: list[tuple[int, str]] = field(default_factory=list)


@dataclass
class Span:
    line: int
    text: str
    in_table: bool


class Page:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.blocks: list[Block] = []
        self.spans: list[Span] = []
        self.links: list[tuple[int, str]] = []
        self.anchors: set[str] = set()
        # A span or a link may be broken over the lines of a paragraph.
        paragraph: list[str] = []
        fence: str | None = None
        for number, line in enumerate([*path.read_text().splitlines(), ""], 1):
            if fence is not None:
                if line.rstrip() == fence:
                    fence = None
                else:
                    self.blocks[-1].lines.append((number, line[fence.index("`") :]))
                continue
            opening = re.match(r"( *```+) *(\S*)", line)
            stands_alone = line.startswith(("|", "#"))
            if opening or stands_alone or not line:
                self._read_text(number - len(paragraph), "\n".join(paragraph))
                paragraph = []
            if opening:
                fence = opening[1]
                self.blocks.append(Block(opening[2]))
            elif stands_alone:
                self._read_text(number, line)
            elif line:
                paragraph.append(line)
        if fence is not None:
            raise Fault(f"{path}: a fenced block has no end")

    def _read_text(self, first_line: int, text: str) -> None:
        in_table = text.startswith("|")
        for span in CODE_SPAN.finditer(text):
            code = span[2].replace("\\|", "|") if in_table else span[2].replace("\n", " ")
            self.spans.append(Span(first_line + text.count("\n", 0, span.start()), code.strip(), in_table))
        prose = CODE_SPAN.sub(lambda span: re.sub(r"[^\n]", " ", span[0]), text)
        for link in re.finditer(r"\]\(([^)\s]+)\)", prose):
            self.links.append((first_line + text.count("\n", 0, link.start()), link[1]))
        if text.startswith("#"):
            self._add_anchor(text.lstrip("#").strip())

    def _add_anchor(self, heading: str) -> None:
        slug = re.sub(r"[^\w\- ]", "", re.sub(r"\]\([^)]*\)", "", heading.lower())).replace(" ", "-")
        anchor, repeats = slug, 0
        while anchor in self.anchors:
            repeats += 1
            anchor = f"{slug}-{repeats}"
        self.anchors.add(anchor)


def all_pages() -> list[Page]:
    return [Page(path) for path in [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]]
