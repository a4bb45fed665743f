import re
import unittest

from installed import USR, every_command, needs, options_of, run

PAGES = USR / "share/man/man1"


def shown(title):
    return run(
        "man", "--warnings=w", "--local-file", PAGES / f"{title}.1.gz", MANWIDTH="80", LC_ALL="C.UTF-8"
    )


@needs("man")
class Manual(unittest.TestCase):
    def test_every_command_has_a_page_with_all_its_options_and_no_warning(self):
        for words in every_command():
            with self.subTest(words):
                page = shown("-".join(words))
                self.assertEqual(page.stderr, "")
                text = page.stdout + (shown("kreel").stdout if words == ["kreel", "record"] else "")
                self.assertLessEqual(options_of(words), set(re.findall(r"(?<![\w-])-[\w-]+", text)))

    def test_the_main_page_lists_every_command(self):
        page = shown("kreel")
        self.assertEqual(page.stderr, "")
        for words in every_command():
            if words[0] == "kreel":
                self.assertRegex(page.stdout, rf"\n +{' '.join(words[1:])}\s")

    def test_the_recorders_page_is_its_own_and_not_that_of_the_command_that_runs_it(self):
        self.assertIn("kreel-record [OPTIONS]", shown("kreel-record").stdout)

    def test_an_example_can_be_pasted(self):
        self.assertIn("-e 'syscalls:sys_enter_write/fd==1/' -g -- make\n", shown("kreel-record").stdout)

    def test_apropos_can_index_every_page(self):
        indexed = run("lexgrog", *PAGES.iterdir())
        self.assertEqual(indexed.returncode, 0, indexed.stdout)
        self.assertIn('"kreel-latency-runqueue - ', indexed.stdout)
