"""What the pages refer to exists: other pages, their headings, files of the tree and options."""

import re
import unittest

import command_reference
from help_texts import OPTION, Unavailable, all_help, check_presets, declared_options, options_in
from page import ROOT, Fault, Page, all_pages


def options_of(scripts: str) -> str:
    texts = [path.read_text() for path in ROOT.glob(scripts) if path.is_file()]
    return " ".join(OPTION.findall("\n".join(texts)))


# Options that a page names by themselves, and that belong to other programs than ours.
OTHER_OPTIONS = {
    "perf-data.md": "--buildid-mmap --kcore --switch-events",
    "coming-from.md": "--order --perins",
    "guest.md": options_of("tests/guest/run"),
    "install.md": "--prefix --component",
    "testing.md": options_of("tests/package/*"),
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

    def test_index_links_every_page(self) -> None:
        index = Page(ROOT / "docs/README.md")
        linked = {(index.path.parent / link.partition("#")[0]).resolve() for _, link in index.links}
        linked |= {index.path, ROOT / "README.md"}
        self.assertEqual([page.path.name for page in all_pages() if page.path not in linked], [])

    def test_command_reference_is_up_to_date(self) -> None:
        try:
            expected = command_reference.page_text()
        except Unavailable as reason:
            self.skipTest(str(reason))
        self.assertEqual(
            command_reference.PAGE.read_text().splitlines(),
            expected.splitlines(),
            "the page differs from --help; run tests/manual/command_reference.py to regenerate it",
        )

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
