"""Finding and running the ksweep program."""

import importlib.util
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

PathLike = str | os.PathLike[str]

# In a wheel: the installed tree, with the programs, the plugins and the SDK.
BUNDLED = Path(__file__).parent / "tree"


class KsweepError(Exception):
    """ksweep refused a command, or could not be found."""


def nvidia_library_folders() -> list[Path]:
    """Those of NVIDIA's wheels that hold NVRTC or CUPTI."""
    wheels = importlib.util.find_spec("nvidia")
    roots = (wheels and wheels.submodule_search_locations) or []
    patterns = ("*/lib/libnvrtc.so.*", "*/lib/libcupti.so.*")
    found = (file for root in roots for pattern in patterns for file in Path(root).glob(pattern))
    return sorted({file.parent for file in found})


def environment() -> dict[str, str]:
    """This process's, in which ksweep also finds this interpreter and NVIDIA's wheels."""
    variables = {**os.environ, "KSWEEP_PYTHON": sys.executable}
    if folders := nvidia_library_folders():
        path = [os.environ.get("LD_LIBRARY_PATH"), *map(str, folders)]
        variables["LD_LIBRARY_PATH"] = ":".join(filter(None, path))
    return variables


def command_line(*arguments: PathLike, db: PathLike | None) -> list[str]:
    """The program is $KSWEEP_PROGRAM, or else the wheel's own, or else the one on the PATH."""
    usual = str(BUNDLED / "bin/ksweep") if BUNDLED.is_dir() else "ksweep"
    name = os.environ.get("KSWEEP_PROGRAM", usual)
    program = shutil.which(name)
    if program is None:
        raise KsweepError(f"cannot find {name}; set KSWEEP_PROGRAM to the path of build/bin/ksweep")
    database = [] if db is None else ["--db", db]
    return [program, *(os.fspath(word) for word in (*arguments, *database))]


def output_of(*arguments: PathLike, db: PathLike | None) -> str:
    finished = subprocess.run(
        command_line(*arguments, db=db), capture_output=True, encoding="utf-8", errors="replace"
    )
    if finished.returncode != 0:
        raise KsweepError(finished.stderr.strip())
    return finished.stdout


def show_output_of(*arguments: PathLike, db: PathLike | None, given: PathLike = os.devnull) -> None:
    """Prints what the program prints. An interrupt lets it store its finished trials."""
    line = ""
    with (
        Path(given).open("rb") as standard_input,
        subprocess.Popen(
            command_line(*arguments, db=db),
            stdin=standard_input,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            env=environment(),
            start_new_session=True,  # so that an interrupt reaches it once, from here
        ) as process,
    ):
        assert process.stdout is not None
        try:
            for line in process.stdout:
                sys.stdout.write(line)
        except KeyboardInterrupt:
            process.send_signal(signal.SIGINT)
            sys.stdout.write(process.stdout.read())
            raise
    # 1 stands for a failed trial, which is a result.
    if process.returncode not in (0, 1):
        raise KsweepError(line.strip() or f"ksweep ended with status {process.returncode}")


def _become(name: str) -> None:
    variables = environment()
    variables["KSWEEP_PYTHON"] = os.environ.get("KSWEEP_PYTHON") or sys.executable
    # Python ignores these, and a program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execve(BUNDLED / "bin" / name, [name, *sys.argv[1:]], variables)


def ksweep_command() -> None:
    _become("ksweep")


def graph_command() -> None:
    _become("ksweep-graph")
