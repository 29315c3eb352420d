"""Running an experiment from a file or a dict."""

from __future__ import annotations

import json
import numbers
import os
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ksweep import database, report
from ksweep.program import KsweepError, PathLike, show_output_of

if TYPE_CHECKING:
    import pandas as pd


class Result(NamedTuple):
    """A campaign. Its data are read from the database when they are asked for."""

    campaign: str
    db: Path

    @property
    def frame(self) -> pd.DataFrame:
        """A row for each trial."""
        return database.results(self.campaign, db=self.db)

    @property
    def best(self) -> list[database.Row]:
        """The winner of each problem, as `ksweep best --format json` gives them."""
        return database.rows_of("best", self.campaign, db=self.db)

    @property
    def charts(self) -> report.Charts:
        """The charts of `ksweep report`; none if no trial is `ok`."""
        sql = "SELECT 1 FROM results WHERE campaign_id = :id AND status = 'ok' LIMIT 1"
        if not database.rows_of("query", sql, f"--set=id={self.campaign}", db=self.db):
            return report.Charts()
        return report.charts(self.campaign, db=self.db)

    def _repr_html_(self) -> str | None:
        rankings = {name: svg for name, svg in self.charts.items() if name.startswith("ranking")}
        return report.Charts(rankings)._repr_html_() or None


def run(
    file: PathLike | Mapping[str, object],
    *options: str,
    db: PathLike | None = None,
    **named: object,
) -> Result | None:
    """Runs an experiment, and prints what ksweep prints.

    `file` is a .toml, .cu or .py file, or a dict with the keys of a TOML experiment, whose paths
    start from the current folder. The options of `ksweep run` are words or keywords, as in
    `"--samples=5"` or `tag={"note": "baseline"}`. Returns None after --dry-run. Failed trials are
    results, not errors. An interrupt lets ksweep store its finished trials.
    """
    words = [*options, *database.flags(named)]
    if isinstance(file, Mapping):
        return run_text(to_toml(file), words, db)
    return _run(file, words, db, os.devnull)


def run_text(toml: str, options: list[str], db: PathLike | None) -> Result | None:
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
        file.write(toml)
        file.flush()
        try:
            return _run("-", options, db, file.name)
        except KsweepError as error:
            # The lines of that text would mean nothing to its caller.
            program, _, fault = str(error).partition(" -:")
            if program != "ksweep:":
                raise
            raise KsweepError("ksweep: " + fault.partition(" ")[2]) from None


def _run(file: PathLike, options: list[str], db: PathLike | None, given: PathLike) -> Result | None:
    with tempfile.TemporaryDirectory() as folder:
        summary = Path(folder) / "summary.json"
        show_output_of("run", file, *options, "--summary", summary, db=db, given=given)
        if not summary.exists():
            return None
        said = json.loads(summary.read_text("utf-8"))
    return Result(said["campaign_id"], Path(said["database"]).absolute())


def to_toml(experiment: Mapping[str, object]) -> str:
    return "".join(f"{pair}\n" for pair in _pairs(experiment))


def _pairs(table: Mapping[str, object]) -> list[str]:
    given = {str(key): value for key, value in table.items() if value is not None}
    return [f"{_inline(key)} = {_inline(value)}" for key, value in given.items()]


def _inline(value: object) -> str:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    if isinstance(value, str | bool):
        return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
    if isinstance(value, numbers.Real):
        return str(value)
    if isinstance(value, Mapping):
        return "{ " + ", ".join(_pairs(value)) + " }"
    if isinstance(value, Iterable):
        return "[" + ", ".join(map(_inline, value)) + "]"
    raise KsweepError(f"an experiment holds numbers, text, lists and dicts, not {value!r}")
