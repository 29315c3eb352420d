"""Reading and copying results. `db` is by default the database that ksweep itself would use."""

from __future__ import annotations

import csv
import json
import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterable, Mapping
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ksweep.program import KsweepError, PathLike, output_of

if TYPE_CHECKING:
    import pandas as pd

Row = dict[str, Any]


def query(sql: str, *, db: PathLike | None = None, **values: object) -> pd.DataFrame:
    """The rows of a read-only query, in which `:name` stands for the keyword argument."""
    command = ["query", " " + sql, *(f"--set={name}={value}" for name, value in values.items())]
    return _frame(rows_of(*command, db=db), command, db)


def results(campaigns: str = "latest", *, db: PathLike | None = None) -> pd.DataFrame:
    """A row for each trial. Each parameter also gets a column, `params.NAME` if NAME is taken."""
    return _trials(["export", campaigns], db)


def best(campaigns: str | None = None, *, db: PathLike | None = None) -> pd.DataFrame:
    """The winner for each kernel, model of device and problem, in these campaigns or in all."""
    return _trials(["best", *filter(None, [campaigns])], db)


def compare(old: str, new: str, *, db: PathLike | None = None, **options: object) -> pd.DataFrame:
    """The rows of `ksweep compare`, whose options are keywords, as in `threshold="3%"`."""
    return _trials(["compare", old, new, *flags(options)], db)


def history(
    kernel: str | None = None,
    campaigns: str | None = None,
    *,
    db: PathLike | None = None,
    **options: object,
) -> pd.DataFrame:
    """The rows of `ksweep history`, whose options are keywords, as in `set={"n": 1000}`."""
    command = ["history", *filter(None, [kernel]), *flags({"in": campaigns, **options})]
    return _trials(command, db)


def flags(options: Mapping[str, object]) -> list[str]:
    """True is a switch, None and False are left out, and a mapping gives NAME=VALUE pairs."""
    words = []
    for name, value in options.items():
        flag = "--" + name.replace("_", "-")
        if isinstance(value, Mapping):
            words += [f"{flag}={key}={item}" for key, item in value.items()]
        elif value is True:
            words.append(flag)
        elif value is not None and value is not False:
            words.append(f"{flag}={value}")
    return words


def rows_of(*command: str, db: PathLike | None) -> list[Row]:
    rows: list[Row] = json.loads(output_of(*command, "--format=json", db=db))
    return rows


def _trials(command: list[str], db: PathLike | None) -> pd.DataFrame:
    rows = rows_of(*command, db=db)
    for row in rows:
        for column in ("outputs", "notes", "checks"):
            if isinstance(row.get(column), str):
                row[column] = json.loads(row[column])
        params = row["params"]
        if isinstance(params, str):
            params = json.loads(params)
        row |= {f"params.{name}" if name in row else name: params[name] for name in params}
    return _frame(rows, command, db)


def _frame(rows: list[Row], command: Iterable[str], db: PathLike | None) -> pd.DataFrame:
    import pandas as pd  # here, since workers import this package too

    if rows:
        return pd.DataFrame(rows)
    # JSON without rows has no names either.
    table = csv.reader(output_of(*command, "--format=csv", db=db).splitlines(keepends=True))
    return pd.DataFrame(columns=next(table, []))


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
