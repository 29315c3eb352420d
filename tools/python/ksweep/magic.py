"""The %%ksweep cell magic."""

import shlex
from pathlib import Path
from typing import Any

from IPython.core.error import UsageError
from IPython.display import SVG, display

from ksweep.database import charts, results
from ksweep.program import KsweepError, run

MOST_CHARTS = 4


def ksweep(line: str, cell: str) -> None:
    """%%ksweep FILE [OPTION]...

    Saves the cell as FILE, which is a kernel (.cu) or an experiment (.toml), runs it with the
    options of `ksweep run`, and shows the table and the first charts. A FILE that exists is
    overwritten. `ksweep.results()` then gives the trials as a DataFrame.
    """
    words = shlex.split(line)
    if not words or Path(words[0]).suffix not in (".cu", ".toml") or words[0].startswith("-"):
        raise UsageError("name the cell's file first, as in %%ksweep kernel.cu or sweep.toml")
    # The magic's own line stays as an empty one, so that errors give the cell's line numbers.
    Path(words[0]).write_text("\n" + cell, "utf-8")
    try:
        if campaign := run(*words):
            _show_charts(*campaign)
    except KsweepError as error:
        raise UsageError(str(error)) from None


def _show_charts(campaign: str, db: Path) -> None:
    trials = results(campaign, db=db)
    if trials.empty or not (trials["status"] == "ok").any():
        return
    drawn = list(charts(campaign, db=db).values())
    for chart in drawn[:MOST_CHARTS]:
        display(SVG(data=chart))
    if len(drawn) > MOST_CHARTS:
        print(f"ksweep.charts() has {len(drawn) - MOST_CHARTS} more")


def load_ipython_extension(shell: Any) -> None:
    shell.register_magic_function(ksweep, magic_kind="cell")
