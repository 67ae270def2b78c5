from __future__ import annotations

import array
import enum
import sys
from collections.abc import Callable, Iterable
from typing import NamedTuple

from . import _native
from ._install import Error
from ._streams import handle_of


class BenchStatus(enum.IntEnum):
    """Why sampling ended."""

    QUIET = 0
    STEADY = 1
    OUT_OF_TIME = 2


class Estimate(NamedTuple):
    median_ns: float
    low_ns: float
    high_ns: float
    noise: float


class BenchResult(NamedTuple):
    """As kernscope_bench_result in kernscope.h. A number that was not measured is NaN."""

    size: int
    samples: int
    host: Estimate
    gpu: Estimate
    bytes_per_second: float
    edges_per_second: float
    share_of_peak: float
    status: BenchStatus
    held: bool
    cold_l2: bool
    launch_bound: bool
    no_work: bool


def bench(
    name: str,
    function: Callable[..., object],
    sizes: Iterable[int] | None = None,
    *,
    stream: object = None,
    max_noise: float = 0,
    min_seconds: float = 0,
    max_seconds: float = 0,
    min_samples: int = 0,
    warm_ups: int = 0,
    cold_l2: bool = False,
    with_latency: bool = False,
    quiet: bool = False,
) -> list[BenchResult]:
    """Times `function()`, or `function(size)` for each size. It need not wait for its work.

    An option of 0 takes the library's default. Raises Error if there are no figures.
    """
    call = function if sizes is not None else lambda _: function()
    packed = None if sizes is None else array.array("q", iter(sizes)).tobytes()
    limits = (max_noise, min_seconds, max_seconds, min_samples, warm_ups)
    rows, table = _native.bench(
        name, call, packed, handle_of(stream), *limits, cold_l2, with_latency
    )
    results = []
    for size, samples, host, gpu, bytes_rate, edge_rate, share, status, _, *flags in rows:
        if status > BenchStatus.OUT_OF_TIME:
            raise Error(f"the benchmark failed:\n{table}")
        times = (Estimate(*host), Estimate(*gpu), bytes_rate, edge_rate, share)
        results.append(BenchResult(size, samples, *times, BenchStatus(status), *map(bool, flags)))
    if not quiet:
        sys.stderr.write(table)
    return results
