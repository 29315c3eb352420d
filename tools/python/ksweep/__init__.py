"""ksweep in notebooks. `%load_ext ksweep` adds the `%%ksweep` cell magic."""

from ksweep.database import back_up, charts, query, results
from ksweep.magic import load_ipython_extension
from ksweep.program import KsweepError, run

__all__ = ["KsweepError", "back_up", "charts", "load_ipython_extension", "query", "results", "run"]
