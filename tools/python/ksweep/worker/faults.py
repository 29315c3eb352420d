"""From an exception to a trial's status and message."""

import traceback
from pathlib import Path

from ksweep.program import KsweepError
from ksweep.reach import is_own
from ksweep.worker import abi


class WrongAnswer(KsweepError):
    pass


def status_of(error: BaseException) -> int:
    # By name, since the libraries that define these may not be there.
    names = {kind.__name__ for kind in type(error).__mro__}
    if names & {"MemoryError", "OutOfMemoryError"}:
        return abi.OUT_OF_MEMORY
    if "OutOfResources" in names:
        return abi.SKIPPED
    return abi.WRONG if isinstance(error, WrongAnswer) else abi.ERROR


def describe(error: BaseException) -> str:
    """With the last line of the user's code that it passed through, and any cause."""
    frames = [
        frame for frame in traceback.extract_tb(error.__traceback__) if is_own(frame.filename)
    ]
    place = "".join(
        f"{Path(one.filename).name}:{one.lineno} in {one.name}: " for one in frames[-1:]
    )
    kind = "" if isinstance(error, KsweepError) else f"{type(error).__name__}: "
    cause = f": {describe(error.__cause__)}" if error.__cause__ else ""
    return f"{place}{kind}{error}{cause}"
