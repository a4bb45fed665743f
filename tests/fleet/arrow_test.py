"""Other people's libraries read kreel's tables."""

import gc
import subprocess
import sys
import tempfile
import unittest
import warnings
from pathlib import Path

import duckdb
import kreel
import pandas
import polars
import pyarrow.parquet
from samples import CALLS, CHAIN, ENDLESS, run_examples

warnings.simplefilter("ignore", kreel.TraceWarning)


class Arrow(unittest.TestCase):
    def test_the_package_is_the_installed_one(self):
        self.assertIn("site-packages", kreel.__file__)

    def test_importing_it_first_does_not_break_the_environments_own_libraries(self):
        subprocess.run([sys.executable, "-c", "import kreel, pyarrow, duckdb, sqlite3, zlib"], check=True)

    def test_every_table_is_valid_and_has_the_same_values_in_each_library(self):
        for trace in map(kreel.open, (CHAIN, CALLS)):
            for table in (
                trace.events(stacks=True),
                *map(trace.table, set(trace.tables()) - {"slices", "counters"}),
            ):
                rows, arrow = list(table), pyarrow.table(table)
                arrow.validate(full=True)
                self.assertEqual([tuple(row.values()) for row in arrow.to_pylist()], rows)
                self.assertEqual(polars.DataFrame(table).rows(), rows)
                self.assertEqual(duckdb.sql('SELECT * FROM "table"').fetchall(), rows)
                frame = table.to_pandas()
                self.assertEqual(
                    [
                        tuple(None if pandas.isna(v) else v for v in row)
                        for row in frame.itertuples(index=False)
                    ],
                    rows,
                )

    def test_a_column_outlives_its_table_and_an_endless_stream_can_be_dropped(self):
        reader = pyarrow.RecordBatchReader.from_stream(
            kreel.open(CHAIN).sql(ENDLESS + "SELECT i, 'x' || i FROM n")
        )
        column = reader.read_next_batch()[1]
        del reader
        gc.collect()
        self.assertEqual(column[65_535].as_py(), "x65536")

    def test_parquet_is_one_call_and_a_failure_keeps_the_old_file(self):
        trace = kreel.open(CHAIN)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "slices.parquet")
            trace.table("slices").to_parquet(path)
            with self.assertRaisesRegex(OSError, "changes its type"):
                trace.sql(ENDLESS + "SELECT iif(i < 70000, i, 'x') FROM n").to_parquet(path)
            self.assertEqual(
                pyarrow.parquet.read_table(path).to_pylist(), trace.table("slices").to_arrow().to_pylist()
            )
            self.assertEqual(list(Path(folder).iterdir()), [path])

    def test_the_guide(self):
        self.assertIn("sched:sched_switch", run_examples("docs/guides/python.md"))
