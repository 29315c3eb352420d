"""Tune Python functions, run experiments, and read their results.

`%load_ext ksweep` adds the `%%ksweep` cell magic.
"""

from ksweep.cuda import CudaKernel
from ksweep.database import back_up, best, compare, history, query, results
from ksweep.experiment import Result, run
from ksweep.magic import load_ipython_extension
from ksweep.program import KsweepError
from ksweep.report import charts
from ksweep.tuning import Tuned, tune

__version__ = "0.1.0"

__all__ = [
    "CudaKernel",
    "KsweepError",
    "Result",
    "Tuned",
    "back_up",
    "best",
    "charts",
    "compare",
    "history",
    "load_ipython_extension",
    "query",
    "results",
    "run",
    "tune",
]
