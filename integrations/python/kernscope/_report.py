from __future__ import annotations

import html
import json
import os
import shutil
import tempfile
import weakref
from collections.abc import Iterable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from ._install import Error, run
from ._rows import Row, Table, html_table, pandas, printable, row_from_json

_SHOWN_COLUMNS = {
    "findings": ("title", "where", "evidence", "advice", "saving_ns"),
    "timers": ("start", "stop", "calls", "measured_ns", "synchronized_ns", "verdict"),
    "phases": ("path", "calls", "host_ns", "gpu_ns", "inherited_wait_ns", "synchronized_ns"),
    "kernels": ("short_name", "calls", "total_ns", "median_ns", "max_ns"),
    "copies": ("name", "calls", "total_ns", "bytes"),
}


class Report:
    """Each key of `kernscope report --format json` is an attribute."""

    complete: bool
    simulated: bool
    run: Row
    totals: Row
    gaps: Row
    notices: Table
    findings: Table
    timers: Table
    phases: Table
    kernels: Table
    notes: Table
    loops: Table

    def __init__(self, paths: Sequence[Path]) -> None:
        self.paths = tuple(paths)
        self._imported: Path | None = None
        self._overview: str | None = None
        text = run("report", "--format", "json", *map(str, self.paths))
        self.json: Row = json.loads(text, object_hook=row_from_json)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.__dict__.get("json"), name)

    def __dir__(self) -> Iterable[str]:
        return [*self.json, *super().__dir__()]

    def text(self, *options: str) -> str:
        """The report as the command prints it, with options such as "--print-gaps"."""
        return run("report", *options, *map(str, self.paths))

    def frame(self, view: str) -> Any:
        """An SQL view, such as "kernels", "calls" or "ranges", as a pandas DataFrame."""
        quoted = view.replace('"', '""')
        return self.query(f'SELECT * FROM "{quoted}"')

    def query(self, sql: str, parameters: Sequence[object] = ()) -> Any:
        """The result of a query on the views, as a pandas DataFrame."""
        import sqlite3  # Python can be built without it.

        frames = pandas()
        try:
            address = f"{self._database().as_uri()}?mode=ro"
            with closing(sqlite3.connect(address, uri=True)) as database:
                # Integers beside a NULL would otherwise become floats, and lose digits.
                return frames.read_sql_query(
                    sql, database, params=parameters, dtype_backend="numpy_nullable"
                )
        except (OSError, sqlite3.Error, frames.errors.DatabaseError) as error:
            raise Error(str(error)) from None

    def _database(self) -> Path:
        if len(self.paths) == 1 and _is_recording(self.paths[0]):
            return self.paths[0]
        if self._imported is None:
            folder = tempfile.mkdtemp(prefix="kernscope-")
            weakref.finalize(self, _remove_if_made_by, os.getpid(), folder)
            imported = Path(folder, "imported.kscope").absolute()
            run("import", "-o", str(imported).replace("%", "%%"), *map(str, self.paths))
            self._imported = imported
        return self._imported

    def __str__(self) -> str:
        if self._overview is None:
            self._overview = self.text()
        return self._overview

    def __repr__(self) -> str:
        return f"<kernscope.Report of {printable(', '.join(path.name for path in self.paths))}>"

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))

    def _repr_html_(self) -> str:
        parts = [f"<pre>{html.escape(str(self))}</pre>"]
        for key, columns in _SHOWN_COLUMNS.items():
            if rows := self.json[key]:
                parts += [f"<h4>{key.capitalize()}</h4>", html_table(rows, columns)]
        return "".join(parts)


def load(path: str | os.PathLike[str], *more: str | os.PathLike[str]) -> Report:
    """The report on any files that `kernscope report` reads. Raises Error if it cannot."""
    return Report([Path(each).absolute() for each in (path, *more)])


def _is_recording(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(72)[68:] == b"KSCP"  # SQLite's application id.


def _remove_if_made_by(pid: int, folder: str) -> None:
    if os.getpid() == pid:
        shutil.rmtree(folder, ignore_errors=True)
