"""Declaring a sweep of functions, and running it from a script or with `ksweep run`."""

import json
import os
import threading
from pathlib import Path
from unittest import mock

import numpy as np
from scratch import EXAMPLES, ScratchTest

import ksweep

SCRIPT = """
    import functools
    import numpy as np
    import ksweep
    import helper

    @functools.cache
    def two():
        return 2

    def inputs(rng, n):
        return {"x": rng.random(n)}

    def doubles(x, A):
        return helper.times(x, two())

    ksweep.tune(doubles, inputs=inputs, reference=lambda x: x + x, sizes={"n": 100},
                params={"A": [1, 2]}, measure={"samples": 2, "warmup": 1}, resume=True)
    print("went on")
"""


def inputs(rng, n):
    return {"x": rng.random(n)}


def negates(x, **params):
    return -x


def triples(x):
    return 3 * x


class TuningTest(ScratchTest):
    def test_the_example_gives_its_winner_both_ways(self):
        self.assertIn("'kernel': 'relu'", self.finish("python", str(EXAMPLES / "relu.py")))
        self.finish("ksweep", "run", str(EXAMPLES / "relu.py"), "--set=CHUNK=4096", "--samples=2")
        trials = ksweep.query("SELECT * FROM results ORDER BY started_at")
        self.assertEqual(list(trials["status"]), ["ok"] * 5)
        self.assertEqual(trials["problem_id"].nunique(), 1)
        self.assertEqual(json.loads(trials["params"][3]), {"CHUNK": 4096, "n": 2**20})
        self.assertIn("1 ok", self.finish("ksweep", "rerun", trials["trial_id"][3]))
        self.assertIn("is gone", self.finish("ksweep", "rerun", trials["trial_id"][0], status=2))

    def test_a_variant_gets_the_params_that_it_names(self):
        def typed(x, kind, A):
            assert kind in (np.float64, None)
            return -x

        result = self.tune(
            {"typed": typed, "all": negates, "library": np.negative},
            inputs=inputs,
            reference=lambda x: 0 - x,
            sizes={"n": [10, 20]},
            params={"A": np.arange(3), "kind": [np.float64, None], "B": 'it\'s "text"\n'},
            where=["A != 1", "n == 10 or A == 0"],
            tags={"note": "a=b"},
            name="pi",
        )
        trials = result.frame
        counts = {"typed": 6, "all": 6, "library": 2}
        self.assertEqual(trials["variant"].value_counts().to_dict(), counts)
        self.assertEqual(set(trials["status"]), {"ok"})
        self.assertEqual(set(trials["kind"].dropna()), {"float64", "None"})
        self.assertEqual(set(trials["B"].dropna()), {'it\'s "text"\n'})
        self.assertEqual(set(trials["tags"]), {'{"note":"a=b"}'})
        self.assertEqual(sorted(winner["params"]["n"] for winner in result.best), [10, 20])

    def test_a_variant_with_its_own_names_for_the_inputs_gets_its_params_too(self):
        def optional(array, factor=3):
            return factor * array

        def keywords(array, **params):
            return params.get("factor", 3) * array

        settings = {"inputs": inputs, "reference": triples, "params": {"factor": [3, 4]}}
        trials = self.tune([optional, keywords], **settings).frame
        verdicts = sorted(zip(trials["factor"], trials["status"], strict=True))
        self.assertEqual(verdicts, [(3, "ok")] * 2 + [(4, "wrong")] * 2)

    def test_other_problems_of_the_same_name_are_kept_apart(self):
        self.tune(negates, inputs=inputs, reference=lambda x: 0 - x, name="job")
        self.tune(triples, inputs=inputs, reference=lambda x: x + x + x, name="job")
        self.assertEqual(sorted(ksweep.best()["variant"]), ["negates", "triples"])

    def test_a_budget_can_be_resumed(self):
        settings = {"inputs": inputs, "reference": np.negative, "params": {"A": range(6)}}
        first = self.tune(negates, **settings, search={"trials": 2}, work=lambda n: (n, "items"))
        self.assertEqual(list(first.frame["throughput_unit"]), ["items/s"] * 2)
        second = self.tune(negates, **settings, resume=True, work=lambda n: (n, "items"))
        self.assertEqual(second, first)
        self.assertEqual(sorted(second.frame["A"]), list(range(6)))

    def test_resuming_sees_an_edit_to_a_helper(self):
        self.write("job.py", SCRIPT)
        for command in (["python", "job.py"], ["ksweep", "run", "job.py", "--resume"]):
            self.write("helper.py", "def times(x, k): return k * x")
            self.assertIn("2 trials: 2 ok", self.finish(*command))
            printed = self.finish(*command)
            self.assertIn("2 already done", printed)
            self.assertEqual("went on" in printed, command[0] == "python")
            self.write("helper.py", "def times(x, k): return k + x")
            self.assertIn("2 wrong", self.finish(*command, status=int(command[0] == "ksweep")))

    def test_a_submitted_script_finds_what_lay_beside_it(self):
        Path("own").mkdir()
        self.write("own/job.py", SCRIPT)
        self.write("own/helper.py", "def times(x, k): return k * x")
        self.write("site.toml", 'time = "10m"')
        Path("bin").mkdir()
        self.write("bin/sbatch", "#!/bin/sh\necho 7")
        Path("bin/sbatch").chmod(0o755)
        with mock.patch.dict(os.environ, PATH=f"{Path('bin').resolve()}:{os.environ['PATH']}"):
            self.finish("ksweep", "submit", "own/job.py", "--site=site.toml")
        self.write("own/job.py", "raise SystemExit")
        (frozen,) = Path("results").glob("**/frozen/job.py")
        job = ("run", str(frozen), f"--submission={frozen.parent.parent}", "--db=shard.db")
        self.assertIn("2 trials: 2 ok", self.finish("ksweep", *job))

    def test_a_numpy_variant_is_planned_beside_those_for_a_gpu(self):
        script = """
            import numpy as np, ksweep
            def on_cpu(x: np.ndarray): ...
            def on_gpu(x, A): ...
            ksweep.tune([on_cpu, on_gpu], inputs=dict, reference=abs, params={"A": [1, 2]},
                        device="gpu")
        """
        self.write("job.py", script)
        self.write("site.toml", 'gres = "gpu:1"')
        printed = self.finish("ksweep", "submit", "job.py", "--site=site.toml", "--dry-run")
        self.assertIn("3 trials in 1 shard", printed)

    def test_a_bad_declaration_names_its_cause(self):
        lock = threading.Lock()
        faults = {
            "no variant takes BLOK": {"variants": triples, "params": {"BLOK": 1}},
            "nothing takes the size N": {"variants": triples, "sizes": {"n": 1, "N": [1, 2]}},
            "A is an empty list": {"params": {"A": []}},
            "among both the sizes and the params": {"params": {"n": 1}},
            "two variants have the same name": {"variants": [triples, triples]},
            "write `where` as text": {"where": lambda: True},
            "^ksweep: unknown .*'sample'": {"measure": {"sample": 1}},
            "cannot be sent to a worker": {"variants": lambda x: lock},
        }
        for message, settings in faults.items():
            with self.subTest(message), self.assertRaisesRegex(ksweep.KsweepError, message):
                self.tune(
                    **{"variants": negates, "inputs": inputs, "reference": triples} | settings
                )
        self.assertFalse(Path("results").exists())

    def test_a_bad_script_names_its_cause(self):
        for text, message in [
            ("pass", "job.py: it declares no experiment"),
            ("\nimport absent_module", "job.py:2 in <module>: ModuleNotFoundError"),
            ("def", "SyntaxError"),
        ]:
            self.write("job.py", text)
            self.assertIn(message, self.finish("ksweep", "run", "job.py", status=2))

    def test_a_bad_argument_or_input_fails_its_trials(self):
        result = self.tune({"f": lambda x, y: x}, inputs=inputs, reference=triples)
        self.assert_verdicts(
            result, {"f": "error: <lambda> takes 'y', but there is only n, x, out"}
        )
        result = self.tune({"f": lambda x: list(3 * x)}, inputs=inputs, reference=triples)
        self.assert_verdicts(result, {"f": "wrong: it returns a list"})
        result = self.tune(negates, inputs=lambda: {"x": [np.ones(3)]}, reference=triples)
        self.assert_verdicts(result, {"negates": "error: .*the input x is a list"})
