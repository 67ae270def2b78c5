"""Phases, timers and benchmarks for GPU code, and kernscope's reports as objects."""

from __future__ import annotations

from typing import Any

from ._bench import BenchResult, BenchStatus, Estimate, bench
from ._install import Error
from ._native import (
    Lap,
    Phase,
    note,
    phase,
    print_timers_at_exit,
    reset_timers,
    timer_table,
    wait_for_timers,
)
from ._report import Report, load
from ._rows import Row, Table
from ._timer import Timer, timer

__all__ = [
    "BenchResult",
    "BenchStatus",
    "Error",
    "Estimate",
    "Lap",
    "Phase",
    "Report",
    "Row",
    "Table",
    "Timer",
    "bench",
    "load",
    "note",
    "phase",
    "print_timers_at_exit",
    "reset_timers",
    "timer",
    "timer_table",
    "wait_for_timers",
]


def load_ipython_extension(shell: Any) -> None:
    """`%load_ext kernscope` adds the cell magic `%%kernscope`."""
    from ._magic import register

    register(shell)
