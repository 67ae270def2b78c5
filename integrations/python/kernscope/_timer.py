from __future__ import annotations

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
        self._open: dict[int, list[Lap]] = {}  # By thread.

    def __enter__(self) -> Lap:
        lap = Lap(self._name, handle_of(self._stream))
        self._open.setdefault(threading.get_ident(), []).append(lap)
        return lap

    def __exit__(self, *exception: object) -> None:
        thread = threading.get_ident()
        if thread not in self._open:  # A generator has moved to another thread.
            thread = next(iter(self._open))
        laps = self._open[thread]
        laps.pop().stop()
        if not laps:
            del self._open[thread]

    def __call__(self, function: _Function) -> _Function:
        return cast(_Function, decorate(lambda _: self, self._name, function))


@overload
def timer(name: str, /, stream: object = None) -> Timer: ...
@overload
def timer(function: _Function, /) -> _Function: ...
def timer(name: Any, /, stream: object = None) -> Any:
    """A context manager or decorator that times GPU work with no sync.

    With no stream, each run takes PyTorch's or CuPy's current one.
    """
    return Timer(name, stream) if isinstance(name, str) else decorate(Timer, None, name)
