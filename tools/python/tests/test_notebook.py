"""Runs the notebook's local path, and the package's failures, against the real program."""

import contextlib
import sqlite3
from pathlib import Path

import nbformat
from IPython.core.error import UsageError
from nbclient import NotebookClient
from scratch import ScratchTest

import ksweep
from ksweep.magic import ksweep as magic

NOTEBOOK = Path(__file__).resolve().parent.parent / "colab.ipynb"
SWEEP = "[sweep]\nkernel = 'pi'\ndevices = 'cpu'\nthreads = 1\nparams = { n = 1000 }\n"


class NotebookTest(ScratchTest):
    def test_the_notebook_ends_with_a_chart_and_a_copy(self) -> None:
        notebook = nbformat.read(NOTEBOOK, as_version=4)
        NotebookClient(notebook, timeout=100, skip_cells_with_tag="needs-gpu").execute()
        outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
        self.assertTrue(any("image/svg+xml" in output.get("data", {}) for output in outputs))
        self.assertTrue(any("speed-up" in output.get("text", "") for output in outputs))
        (copy,) = Path("backups").iterdir()
        trials = ksweep.results(db=copy)
        self.assertEqual(set(trials["status"]), {"ok"})
        self.assertEqual(sorted(trials["CHUNK"]), [1024, 65536])
        self.assertTrue(any("<img" in one.get("data", {}).get("text/html", "") for one in outputs))

    def test_a_fault_names_the_line_of_the_cell(self) -> None:
        with self.assertRaisesRegex(UsageError, "k.cu:4: unknown key 'blok'"):
            magic("k.cu --db r.db", "/* ksweep\n[sweep]\nblok = 1\n*/")
        with self.assertRaisesRegex(UsageError, "name the cell's file"):
            magic("--samples 3", SWEEP)

    def test_a_copy_holds_what_is_still_in_the_log(self) -> None:
        Path("e.toml").write_text(SWEEP)
        ksweep.run("e.toml", "--samples=1", db="r.db")
        with contextlib.closing(sqlite3.connect("r.db")) as reader:
            reader.execute("SELECT * FROM results").fetchall()
            ksweep.run("e.toml", "--samples=1", db="r.db")
            copy = ksweep.back_up("r.db", "drive/r.db")
        self.assertEqual([file.name for file in Path("drive").iterdir()], ["r.db"])
        sql = "SELECT DISTINCT campaign_id FROM results WHERE kernel = :name"
        self.assertEqual(len(ksweep.query(sql, db=copy, name="pi")), 2)
        with self.assertRaisesRegex(ksweep.KsweepError, "the database itself"):
            ksweep.back_up("r.db", ".")
        with self.assertRaisesRegex(ksweep.KsweepError, "no such table"):
            ksweep.query("SELECT * FROM absent", db=copy)
