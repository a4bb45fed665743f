"""The runner itself: a wrong page fails, and nothing is run that should not be."""

import tempfile
import unittest
from pathlib import Path

import recording
from page import Fault, Page
from references_test import broken_links
from run_page import matches, run_page

SOFT = "testdata/6.1/lockup-soft/trace.kreel"


class Runner(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.page = self.folder / "page.md"

    def expect(self, status: int, verdict: str, text: str) -> None:
        self.page.write_text(text)
        report: list[str] = []
        self.assertEqual(run_page(self.page, report.append), status, report)
        self.assertIn(verdict, "\n".join(report))

    def test_failing_command_fails_the_page(self) -> None:
        self.expect(1, "exits with 2", "```sh\nkreel lockup --no-such trace.kreel\n```")
        self.expect(1, "exits with 2", "| `kreel lockup --no-such trace.kreel` |")
        self.expect(1, "exits with 1", "```sh\nkreel lockup never-made.kreel | cat\n```")
        self.expect(1, "exits with 0", "```sh\nkreel verify trace.kreel  # exits with 3\n```")

    def test_shown_output_must_match(self) -> None:
        page = f"```console\n$ kreel lockup {SOFT}\n...\nsoft ... %s ...\n...\n```"
        self.expect(0, "its output matches", page % "plant_preempt_off")
        self.expect(1, "other output", page % "plant_irq_off")

    def test_dots_stand_for_text_or_for_lines(self) -> None:
        self.assertTrue(matches(["a ... c", "...", "f"], "a b c\nd\ne\nf\n"))
        self.assertFalse(matches(["a ... c"], "a b\n c\n"))
        self.assertFalse(matches(["a"], "a\nb\n"))

    def test_command_that_cannot_be_placed_fails_the_page(self) -> None:
        self.expect(1, "cannot place frobnicate", "```sh\nkreel info trace.kreel | frobnicate\n```")
        self.expect(1, "what $(frobnicate) does", "```sh\ncat $(frobnicate)\n```")
        self.expect(1, "mark its block", "```\nkreel info trace.kreel\n```")

    def test_names_are_checked_wherever_they_stand(self) -> None:
        self.expect(1, "no option --no-such", "Run `kreel lockup\n--no-such`.")
        self.expect(1, "unknown command", "| `kreel nothing` |")
        self.expect(1, "no preset nothing", "```\nkreel-record --preset nothing -o FILE\n```")
        self.expect(1, "no command nothing", "```sh\n./dev nothing\n```")

    def test_recording_that_is_not_run_has_its_arguments_checked(self) -> None:
        self.expect(0, "arguments only", "```sh\nsudo kreel-record --preset kvm -a -d 1s\n```")
        self.expect(1, "are refused", "```sh\nsudo kreel-record --preset kvm -a -d soon\n```")

    def test_files_outside_the_folder_are_left_alone(self) -> None:
        outside = self.folder / "outside"
        self.expect(0, "not run", f"```sh\ncp {SOFT} {outside}\ncat {SOFT} > {outside}\n```")
        self.expect(0, "ran", f"```sh\nkreel repair -o {outside} {SOFT}\n```")
        self.assertFalse(outside.exists())

    def test_recording_is_aimed_at_the_tests_program(self) -> None:
        words = "kreel-record -a -C 0 -e sched:* --cgroup=web -d 1h -- reboot".split()
        self.assertEqual(
            recording.narrowed(words, None), ["kreel-record", "-e", "sched:*", "--", recording.WORKLOAD]
        )
        self.assertRaises(Fault, recording.narrowed, ["kreel-record", "-ga"], None)
        self.assertRaises(Fault, recording.narrowed_perf, "perf record -a -- true".split())

    def test_link_to_a_missing_file_or_heading_is_broken(self) -> None:
        self.page.write_text("# The `--live` flag\n[a](#the---live-flag) [b](#other)\n[c](none.md) `[d](e)`")
        self.assertEqual(broken_links(Page(self.page)), ["page.md:2: #other", "page.md:3: none.md"])
