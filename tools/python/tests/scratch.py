"""A test case that runs in an empty folder, and prints nothing."""

import contextlib
import io
import os
import subprocess
import sys
import tempfile
import textwrap
import unittest
from pathlib import Path
from typing import Any

import ksweep
from ksweep.program import command_line, environment

EXAMPLES = Path(__file__).resolve().parents[3] / "examples"


class ScratchTest(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, Path.cwd())
        os.chdir(folder.name)
        quiet = contextlib.redirect_stdout(io.StringIO())
        self.printed = quiet.__enter__()
        self.addCleanup(quiet.__exit__, None, None, None)

    def tune(self, variants: Any, **settings: Any) -> ksweep.Tuned:
        usual = {"sizes": {"n": 1000}, "measure": {"samples": 3, "warmup": 1}, "device": "cpu"}
        return ksweep.tune(variants, **usual | settings)

    def assert_verdicts(self, result: ksweep.Result, wanted: dict[str, str]) -> None:
        """`wanted` has a pattern for each variant's "status: message"."""
        trials = result.frame.fillna({"message": ""})
        self.assertEqual(set(trials["variant"]), set(wanted))
        for trial in trials.itertuples():
            with self.subTest(trial.variant):
                self.assertRegex(f"{trial.status}: {trial.message}", f"^{wanted[trial.variant]}")

    def write(self, name: str, text: str) -> None:
        Path(name).write_text(textwrap.dedent(text))

    def finish(self, *command: str, status: int = 0) -> str:
        """Runs `python` or `ksweep`, and returns all that it printed."""
        words = [sys.executable, "-B", *command[1:]]
        if command[0] == "ksweep":
            words = command_line(*command[1:], db=None)
        variables = environment() | {"PYTHONDONTWRITEBYTECODE": "1"}
        ended = subprocess.run(words, capture_output=True, text=True, env=variables)
        self.assertEqual(ended.returncode, status, ended.stderr)
        return ended.stdout + ended.stderr
