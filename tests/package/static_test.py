"""The static recorder as a file. The guest's scenario `static` records with it."""
import os
import pathlib
import unittest

from installed import SOURCE, help_of, run

STATIC = os.environ.get("KREEL_STATIC")


@unittest.skipUnless(STATIC, "this build has no static recorder")
class Static(unittest.TestCase):
    def test_it_is_stripped_and_under_six_megabytes(self):
        sections = run("readelf", "--wide", "--sections", STATIC).stdout
        self.assertIn(".text", sections)
        self.assertNotIn(".symtab", sections)
        self.assertLess(os.path.getsize(STATIC), 6_000_000)

    def test_the_build_refuses_one_that_reaches_the_limit(self):
        size = os.path.getsize(STATIC)
        for limit, status in (size, 1), (size + 1, 0):
            check = run(
                "cmake",
                f"-DPROGRAM={STATIC}",
                f"-DLIMIT={limit}",
                "-P",
                SOURCE / "recorder/packaging/check_size.cmake",
            )
            self.assertEqual(check.returncode, status)

    def test_it_needs_no_loader_and_no_library(self):
        segments = run("readelf", "--wide", "--segments", STATIC).stdout
        self.assertIn("LOAD", segments)
        self.assertNotRegex(segments, "INTERP|DYNAMIC")

    def test_it_looks_up_no_user_or_host_as_glibc_would_load_a_library_for_that(self):
        self.assertFalse(b"/etc/nsswitch.conf" in pathlib.Path(STATIC).read_bytes())

    def test_it_holds_no_libperf(self):
        self.assertFalse(b"libperf" in pathlib.Path(STATIC).read_bytes())

    def test_it_has_every_option_and_preset(self):
        self.assertEqual(run(STATIC, "--help").stdout, help_of(["kreel-record"]))
