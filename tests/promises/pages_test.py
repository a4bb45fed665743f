"""The commands in the manual of release 1.0.0 still work, or have an upgrade step in the changelog.

That release's own runner of pages runs them, with today's programs."""

import re
import subprocess
import sys
import unittest

from release import PROJECT, released_tree

# These are about working on kreel itself.
NOT_FOR_USERS = {"architecture.md", "fuzzing.md", "guest.md"}
# For a command that no longer works: a part of it, and the words of its row in the changelog.
UPGRADE_STEPS = {}
# The wording of text output is not promised.
OTHER_OUTPUT = "FAILED: the page shows other output"


class Pages(unittest.TestCase):
    def test_each_command_works_or_has_an_upgrade_step(self):
        tree = released_tree(self)
        pages = [
            page
            for page in [tree / "README.md", *tree.glob("docs/**/*.md")]
            if page.name not in NOT_FOR_USERS
        ]
        result = subprocess.run(
            [sys.executable, "-B", tree / "tests/manual/run_page.py", *pages], capture_output=True, text=True
        )
        self.assertEqual(result.stderr, "")
        verdicts = re.split(r"^(?=[\w-]+\.md:\d+: )", result.stdout, flags=re.MULTILINE)[1:]
        self.assertGreater(len(verdicts), 300)
        changelog = (PROJECT / "docs/changelog.md").read_text()
        for verdict in verdicts:
            command, outcome = verdict.split("\n    ", 1)
            if outcome.startswith("FAILED") and not outcome.startswith(OTHER_OUTPUT):
                with self.subTest(command):
                    steps = [step for part, step in UPGRADE_STEPS.items() if part in command]
                    self.assertTrue(any(step in changelog for step in steps), outcome)
        if skipped := [verdict for verdict in verdicts if "\n    SKIPPED" in verdict]:
            self.skipTest("".join(skipped))
