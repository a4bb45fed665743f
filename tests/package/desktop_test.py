import configparser
import pathlib
import shutil
import tempfile
import unittest

from installed import SOURCE, USR, needs, needs_gui, run

ENTRY = USR / "share/applications/kreel-gui.desktop"


def entry(key):
    parser = configparser.ConfigParser(interpolation=None)
    parser.read(ENTRY)
    return parser["Desktop Entry"][key]


@needs_gui
class Desktop(unittest.TestCase):
    @needs("desktop-file-validate")
    def test_the_entry_is_valid(self):
        outcome = run("desktop-file-validate", ENTRY)
        self.assertEqual((outcome.returncode, outcome.stdout + outcome.stderr), (0, ""))

    def test_the_entry_names_a_program_and_icons_that_are_installed(self):
        self.assertTrue((USR / "bin" / entry("Exec").split()[0]).exists())
        icons = USR.glob(f"share/icons/hicolor/*/apps/{entry('Icon')}.*")
        self.assertCountEqual([icon.suffix for icon in icons], [".png", ".svg"])

    @needs("update-mime-database")
    @needs("gio")
    def test_a_trace_is_known_by_its_name_or_by_its_first_bytes(self):
        folder = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory()))
        shutil.copytree(USR / "share/mime", folder / "mime")
        self.assertEqual(run("update-mime-database", folder / "mime", XDG_DATA_HOME=str(folder)).stderr, "")

        def type_of(name, data):
            (folder / name).write_bytes(data)
            told = run(
                "gio", "info", "-a", "standard::content-type", folder / name, XDG_DATA_HOME=str(folder)
            )
            return told.stdout.split()[-1] + ";"

        trace = (SOURCE / "testdata/6.1/leak-demo/trace.kreel").read_bytes()
        self.assertEqual(type_of("attachment", trace), entry("MimeType"))
        self.assertEqual(type_of("damaged.kreel", trace[1:]), entry("MimeType"))
        self.assertNotEqual(type_of("other", trace[1:]), entry("MimeType"))
