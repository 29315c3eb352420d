"""Running the ksweep program."""

import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

PathLike = str | os.PathLike[str]


class KsweepError(Exception):
    """ksweep refused a command, or could not be found."""


def command_line(*arguments: PathLike, db: PathLike | None) -> list[str]:
    """The program is $KSWEEP_PROGRAM, or else the one on the PATH."""
    name = os.environ.get("KSWEEP_PROGRAM", "ksweep")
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


def run(file: PathLike, *options: str, db: PathLike | None = None) -> tuple[str, Path] | None:
    """Runs an experiment or a .cu file, and prints what ksweep prints.

    Returns the campaign's id and its database, or None after --dry-run. Failed trials are results,
    not errors. An interrupt lets ksweep store its finished trials.
    """
    line = ""
    campaign = None
    with subprocess.Popen(
        command_line("run", file, *options, db=db),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        start_new_session=True,  # so that an interrupt reaches it once, from here
    ) as process:
        assert process.stdout is not None
        try:
            for line in process.stdout:
                sys.stdout.write(line)
                if closing := re.fullmatch(r"\d+ trials?.*?\. Campaign (\w+) in (.+)\n", line):
                    campaign = closing[1], Path(closing[2])
        except KeyboardInterrupt:
            process.send_signal(signal.SIGINT)
            sys.stdout.write(process.stdout.read())
            raise
    if process.returncode not in (0, 1):
        raise KsweepError(line.strip() or f"ksweep ended with status {process.returncode}")
    return campaign
