import os
import unittest

from installed import PROGRAMS, USR, run


class Layout(unittest.TestCase):
    def test_each_program_runs_where_it_is_installed_and_tells_the_version(self):
        for program in PROGRAMS:
            told = run(USR / "bin" / program, "--version").stdout
            self.assertEqual(told, f"{program} {os.environ['KREEL_VERSION']}\n")

    def test_nothing_else_is_a_program(self):
        self.assertCountEqual(os.listdir(USR / "bin"), PROGRAMS)

    def test_the_unit_runs_the_installed_recorder_and_nothing_enables_it(self):
        units = USR / "lib/systemd/system"
        self.assertEqual(os.listdir(units), ["kreel-record.service"])
        self.assertIn("\nExecStart=/usr/bin/kreel-record ", (units / "kreel-record.service").read_text())
        self.assertEqual(os.listdir(USR.parent), ["usr"])

    def test_a_copyright_file_has_the_licence_and_the_notices_of_what_is_compiled_in(self):
        for program in PROGRAMS:
            text = (USR / "share/doc" / program / "copyright").read_text()
            self.assertIn("The kreel authors", text)
            self.assertIn("libflatbuffers-dev", text)
            has_libperf = b"libperf" in (USR / "bin" / program).read_bytes()
            self.assertEqual("libperf" in text, has_libperf, program)
