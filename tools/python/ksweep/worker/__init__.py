"""A worker's Python side. The host, which is C++, owns the arrays, the verdict and the timers."""

import ctypes
import faulthandler
import os
import sys
import traceback
import types
from pathlib import Path

from ksweep.job import Declared, Job
from ksweep.program import KsweepError
from ksweep.worker import abi
from ksweep.worker.faults import describe


def work_and_exit(library: str) -> None:
    """Serves the coordinator that has started this interpreter."""
    faulthandler.enable()
    kept: list[object] = []  # the host points into these

    def load(path: bytes) -> int:
        try:
            job = _job_of(Path(os.fsdecode(path)))
            # Not before, since a script may set NumPy's threads in the environment.
            from ksweep.worker.plugin import Plugin

            plugin = Plugin(job)
            script = plugin.script
            kept.append(plugin)
        except BaseException as error:
            if not isinstance(error, KsweepError):
                traceback.print_exc()
            script = abi.Script(fault=abi.text(describe(error)))
        kept.append(script)
        return ctypes.addressof(script)

    # This comes before any library of the user's, whose threads would be pinned to one core.
    host = ctypes.CDLL(library)
    if "KSWEEP_PINS_THREADS" in os.environ:
        for name in ("KSWEEP_PINS_THREADS", "OMP_PROC_BIND", "OMP_PLACES"):
            os.environ.pop(name, None)
    host.ksweep_work_and_exit(abi.Loader(load))


def _job_of(file: Path) -> Job:
    """Runs the file as Python would, up to its call of `tune`."""
    frozen = os.environ.get("KSWEEP_FROZEN_FILE")
    is_frozen = frozen is not None and Path(frozen).resolve() == file
    original = Path(os.environ["KSWEEP_ORIGINAL_FILE"]) if is_frozen else file
    module = sys.modules["__main__"] = types.ModuleType("__main__")
    module.__file__ = str(original)
    sys.argv[:] = [str(original)]
    sys.path.insert(0, str(original.parent))
    Declared.is_awaited = True
    try:
        exec(compile(file.read_bytes(), file, "exec"), vars(module))
    except Declared as declared:
        return declared.job
    raise KsweepError("it declares no experiment; end it with a call of ksweep.tune")
