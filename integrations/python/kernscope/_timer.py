from __future__ import annotations

import sys
import threading
from collections.abc import Callable
from typing import Any, TypeVar, cast, overload

from ._decorators import decorate
from ._native import Lap
from ._streams import handle_of

_Function = TypeVar("_Function", bound=Callable[..., Any])


class Timer:
    """A phase that is also timed on a stream. Each `with` gives a Lap, which has the times."""

    def __init__(self, name: str, stream: object = None) -> None:
        self._name = name
        self._stream = stream
        self._open: dict[int, list[tuple[int, Lap]]] = {}  # By thread, with the frame's id.

    def __enter__(self) -> Lap:
        lap = Lap(self._name, handle_of(self._stream))
        self._open.setdefault(threading.get_ident(), []).append((id(sys._getframe(1)), lap))
        return lap

    def __exit__(self, *exception: object) -> None:
        thread = threading.get_ident()
        if thread not in self._open:  # A generator has moved to another thread.
            thread = next(iter(self._open))
        laps = self._open[thread]
        laps.pop(_last_of(id(sys._getframe(1)), laps) if len(laps) > 1 else -1)[1].stop()
        if not laps:
            del self._open[thread]

    def __call__(self, function: _Function) -> _Function:
        return cast(_Function, decorate(lambda _: self, self._name, function))


def _last_of(frame: int, laps: list[tuple[int, Lap]]) -> int:
    """Tasks end their blocks out of turn. An ExitStack ends its own in turn, from another frame."""
    return next((index for index in reversed(range(len(laps))) if laps[index][0] == frame), -1)


@overload
def timer(name: str, /, stream: object = None) -> Timer: ...
@overload
def timer(function: _Function, /) -> _Function: ...
def timer(name: Any, /, stream: object = None) -> Any:
    """A context manager or decorator that times GPU work with no sync.

    With no stream, each run takes PyTorch's or CuPy's current one.
    """
    return Timer(name, stream) if isinstance(name, str) else decorate(Timer, None, name)
