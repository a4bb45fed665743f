"""What the pages refer to exists: other pages, their headings, files of the tree and options."""

import re
import unittest
from pathlib import Path

from help_texts import OPTION, Unavailable, all_help, check_presets, declared_options, options_in
from page import ROOT, Fault, Page, all_pages


def options_of(scripts: str) -> str:
    texts = [path.read_text() for path in ROOT.glob(scripts) if path.is_file()]
    return " ".join(OPTION.findall("\n".join(texts)))


# Options that a page names by themselves, and that belong to other programs than ours.
OTHER_OPTIONS = {
    "import.md": "--buildid-mmap --exclude-perf --kcore --overwrite --switch-events",
    "coming-from.md": "--order --perins",
    "guest.md": options_of("tests/guest/run"),
    "install.md": "--prefix --component " + options_of("tests/package/*"),
}
IN_TREE = re.compile(r"(\.ci|\.cmake|analyzer|docs|format|gui|recorder|schemas|testdata|tests)/[a-z0-9_./-]*")


def broken_links(page: Page) -> list[str]:
    broken = []
    for line, link in page.links:
        if re.match("https?://", link):
            continue
        name, _, anchor = link.partition("#")
        target = page.path.parent / name if name else page.path
        if not target.exists() or (anchor and anchor not in Page(target).anchors):
            broken.append(f"{page.path.name}:{line}: {link}")
    return broken


class References(unittest.TestCase):
    maxDiff = None

    def test_links_lead_to_a_file_and_a_heading(self) -> None:
        self.assertEqual([link for page in all_pages() for link in broken_links(page)], [])

    def test_readme_links_every_page(self) -> None:
        readme, *others = all_pages()
        linked = {ROOT / Path(link.partition("#")[0]) for _, link in readme.links}
        self.assertEqual([page.path.name for page in others if page.path not in linked], [])

    def test_named_files_are_in_the_tree(self) -> None:
        missing = [
            f"{page.path.name}:{span.line}: {span.text}"
            for page in all_pages()
            for span in page.spans
            if IN_TREE.fullmatch(span.text) and not (ROOT / span.text).exists()
        ]
        self.assertEqual(missing, [])

    def test_options_named_by_themselves_exist(self) -> None:
        try:
            ours = declared_options(all_help())
        except Unavailable as reason:
            self.skipTest(str(reason))
        unknown = []
        for page in all_pages():
            known = ours | set(OTHER_OPTIONS.get(page.path.name, "").split())
            for span in (span for span in page.spans if span.text.startswith("--")):
                place, words = f"{page.path.name}:{span.line}", span.text.split()
                unknown += [f"{place}: {name}" for name in options_in(words) - known if name.startswith("--")]
                try:
                    check_presets(words)
                except Fault as fault:
                    unknown.append(f"{place}: {fault}")
        self.assertEqual(unknown, [], "if these are other programs', add them to OTHER_OPTIONS")
