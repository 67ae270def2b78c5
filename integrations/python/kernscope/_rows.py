"""The report's JSON as objects. They have no schema, so new keys appear by themselves."""

from __future__ import annotations

import html
import importlib
from collections.abc import Iterable, Sequence
from typing import Any

from ._install import Error

_MAX_SHOWN_ROWS = 40


def pandas() -> Any:
    try:
        return importlib.import_module("pandas")
    except ImportError as error:
        raise Error("data frames need pandas: pip install pandas") from error


class Row(dict[str, Any]):
    """A dict whose keys are attributes too."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(f"no {name!r} among {', '.join(self)}") from None

    def __dir__(self) -> Iterable[str]:
        return [*self, *super().__dir__()]


class Table(list[Row]):
    """A list of rows."""

    def frame(self) -> Any:
        """As a pandas DataFrame. A nested `gaps` gives the columns `gaps_host_ns` and so on."""
        return pandas().json_normalize(list(self), sep="_")

    def _repr_html_(self) -> str:
        return html_table(self, list(dict.fromkeys(key for row in self for key in row)))


def row_from_json(fields: dict[str, Any]) -> Row:
    return Row(
        (key, Table(value) if isinstance(value, list) and _are_rows(value) else value)
        for key, value in fields.items()
    )


def _are_rows(values: list[Any]) -> bool:
    return not values or isinstance(values[0], Row)


def html_table(rows: Sequence[Row], columns: Sequence[str]) -> str:
    # The classes keep a notebook from setting $...$ in a name as mathematics.
    lines = ['<table class="tex2jax_ignore mathjax_ignore"><tr>']
    lines += [f"<th>{html.escape(column)}</th>" for column in columns]
    for row in rows[:_MAX_SHOWN_ROWS]:
        lines += ["</tr><tr>", *(_html_cell(row.get(column)) for column in columns)]
    lines.append("</tr></table>")
    if len(rows) > _MAX_SHOWN_ROWS:
        lines.append(f"<p>{_MAX_SHOWN_ROWS} of {len(rows):,} rows</p>")
    return "".join(lines)


def printable(text: str) -> str:
    """With control characters, and those that reorder a line, spelled out as in a string."""
    return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in text)


def _html_cell(value: object) -> str:
    if value is None:
        return "<td>-</td>"
    if type(value) in (int, float):
        return f'<td style="text-align:right">{value:,}</td>'
    return f'<td style="text-align:left">{html.escape(printable(str(value)))}</td>'
