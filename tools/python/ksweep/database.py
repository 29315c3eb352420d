"""Reading and copying results. `db` is by default the database that ksweep itself would use."""

import json
import os
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import pandas as pd

from ksweep.program import KsweepError, PathLike, output_of


def query(sql: str, *, db: PathLike | None = None, **values: object) -> pd.DataFrame:
    """The rows of a read-only query, in which `:name` stands for the keyword argument."""
    settings = [f"--set={name}={value}" for name, value in values.items()]
    return pd.DataFrame(
        json.loads(output_of("query", " " + sql, "--format=json", *settings, db=db))
    )


def results(campaigns: str = "latest", *, db: PathLike | None = None) -> pd.DataFrame:
    """A row for each trial. Each parameter also gets a column, `params.NAME` if NAME is taken."""
    trials = json.loads(output_of("export", campaigns, "--format=json", db=db))
    for trial in trials:
        params = trial["params"]
        if isinstance(params, str):
            params = json.loads(params)
        trial |= {f"params.{name}" if name in trial else name: params[name] for name in params}
    return pd.DataFrame(trials)


def charts(campaign: str = "latest", *, db: PathLike | None = None) -> dict[str, str]:
    """The SVG text of each chart of `ksweep report`, by its file's name."""
    with tempfile.TemporaryDirectory() as folder:
        output_of("report", campaign, "--svg", folder, db=db)
        return {file.name: file.read_text("utf-8") for file in sorted(Path(folder).glob("*.svg"))}


def back_up(db: PathLike, target: PathLike) -> Path:
    """Copies a consistent snapshot of the database, even during a campaign.

    SQLite never opens `target`, which may therefore be on Drive or another mount without locks.
    An earlier copy is replaced only by a whole one. A folder gets a file of the database's name.
    """
    source, copy = Path(db).resolve(), Path(target).resolve()
    if copy.is_dir():
        copy /= source.name
    if not source.is_file():
        raise KsweepError(f"there is no database {source}")
    if copy == source:
        raise KsweepError(f"{copy} is the database itself; name another place")
    if Path(f"{copy}-wal").exists():
        raise KsweepError(f"{copy} is in use, or was not closed; name another place")
    copy.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        snapshot = Path(folder) / "snapshot.db"
        with closing(sqlite3.connect(source)) as live, closing(sqlite3.connect(snapshot)) as still:
            live.backup(still)
            still.execute("PRAGMA journal_mode = DELETE")
        _replace(copy, snapshot)
    return copy


def _replace(target: Path, source: Path) -> None:
    draft = target.with_name(f"{target.name}.{os.getpid()}.draft")
    try:
        with source.open("rb") as reading, draft.open("wb") as writing:
            shutil.copyfileobj(reading, writing)
            writing.flush()
            os.fsync(writing.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
