"""Every trace that release 1.0.0 came with opens whole."""

import json

from comparison import Comparison, kreel
from reader.frames import File, Kind
from release import released_tree


class Traces(Comparison):
    def test_each_gives_all_the_events_that_its_frames_count(self):
        tree = released_tree(self)
        paths = sorted(tree.glob("testdata/**/*.kreel"))
        self.assertGreater(len(paths), 100)
        for path in paths:
            with self.subTest(str(path.relative_to(tree))):
                frames = File(path.read_bytes()).frames()
                is_finished = frames[-1].kind == Kind.END
                verdict = kreel("verify", path, status=0 if is_finished else 3).stdout
                self.assertIn("intact" if is_finished else "unfinished", verdict)
                report = json.loads(kreel("sql", "--json", path, "SELECT count(*) AS n FROM events").stdout)
                self.assertEqual(report["rows"][0]["n"], sum(frame.samples for frame in frames))
                self.assertNotIn("damaged", report["warning_codes"])
