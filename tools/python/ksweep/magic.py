"""The %%ksweep cell magic. IPython is imported only by those who use it."""

import shlex
from pathlib import Path
from typing import Any

from ksweep.experiment import run
from ksweep.program import KsweepError

MOST_CHARTS = 4


def ksweep(line: str, cell: str) -> None:
    """%%ksweep FILE [OPTION]...

    Saves the cell as FILE, which is a kernel (.cu or .py) or an experiment (.toml), runs it with
    the options of `ksweep run`, and shows the table and the first charts. A FILE that exists is
    overwritten. `ksweep.results()` then gives the trials as a DataFrame.
    """
    from IPython.core.error import UsageError
    from IPython.display import SVG, display

    words = shlex.split(line)
    if not words or Path(words[0]).suffix not in (".cu", ".py", ".toml") or words[0][0] == "-":
        raise UsageError("name the cell's file first, as in %%ksweep kernel.cu or sweep.toml")
    # The magic's own line stays as an empty one, so that errors give the cell's line numbers.
    Path(words[0]).write_text("\n" + cell, "utf-8")
    try:
        result = run(*words)
        drawn = list(result.charts.values()) if result else []
    except KsweepError as error:
        raise UsageError(str(error)) from None
    for chart in drawn[:MOST_CHARTS]:
        display(SVG(data=str(chart)))
    if len(drawn) > MOST_CHARTS:
        print(f"ksweep.charts() has {len(drawn) - MOST_CHARTS} more")


def load_ipython_extension(shell: Any) -> None:
    shell.register_magic_function(ksweep, magic_kind="cell")
