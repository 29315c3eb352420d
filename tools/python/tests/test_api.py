"""Running experiments and reading their results as data."""

import subprocess
import sys
from pathlib import Path

from scratch import ScratchTest

import ksweep

SWEEP = {"kernel": "pi", "devices": "cpu", "threads": 1, "params": {"n": [1000, 2000]}}
EXPERIMENT = {"name": "small", "measure": {"samples": 3}, "sweep": [SWEEP]}


class ApiTest(ScratchTest):
    def test_a_dict_gives_data(self):
        result = ksweep.run(EXPERIMENT, "--variant=scalar", tag={"night": 1}, db="a b.db")
        campaign, db = result
        self.assertEqual(db, Path("a b.db").absolute())
        self.assertEqual(set(result.frame["campaign_id"]), {campaign})
        self.assertAlmostEqual(result.frame["outputs"][0]["value"], 3.14, places=1)
        ksweep.run(EXPERIMENT, variant="scalar", tag={"night": 2}, db=db)

        self.assertEqual(sorted(ksweep.compare("night=1", "night=2", db=db)["n"]), [1000, 2000])
        self.assertEqual(list(ksweep.history("pi", set={"n": 2000}, db=db)["n"]), [2000, 2000])
        self.assertEqual(len(ksweep.history("pi", "night=1", db=db)), 2)
        self.assertEqual(list(ksweep.best(db=db)["variant"]), ["scalar", "scalar"])

    def test_the_rankings_are_shown_first(self):
        result = ksweep.run(EXPERIMENT)
        self.assertTrue(next(iter(result.charts)).startswith("ranking"))
        self.assertEqual(result._repr_html_().count("<img"), 2)

    def test_an_empty_result_keeps_its_columns(self):
        ksweep.run(EXPERIMENT, variant="scalar")
        empty = ksweep.query('SELECT kernel, 1 AS "a,b" FROM results WHERE 0')
        self.assertEqual((list(empty.columns), len(empty)), (["kernel", "a,b"], 0))
        self.assertIn("total_ms", ksweep.history(variant="absent").columns)

    def test_a_dry_run_gives_nothing_and_a_refusal_its_cause(self):
        self.assertIsNone(ksweep.run(EXPERIMENT, dry_run=True))
        with self.assertRaisesRegex(ksweep.KsweepError, "^ksweep: unknown kernel 'pie'"):
            ksweep.run({"sweep": {"kernel": "pie"}})

    def test_the_package_has_the_programs_version(self):
        self.assertIn(f"ksweep {ksweep.__version__} ", self.finish("ksweep", "--version"))

    def test_importing_it_imports_no_large_library(self):
        code = "import ksweep, sys; print({'numpy', 'pandas', 'IPython'} & sys.modules.keys())"
        self.assertEqual(subprocess.check_output([sys.executable, "-c", code]), b"set()\n")
