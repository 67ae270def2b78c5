"""Puts a scope round the time for which a function runs, and not that for which it is suspended."""

from __future__ import annotations

import functools
import inspect
import sys
import types
from collections.abc import AsyncGenerator, Callable, Generator
from contextlib import AbstractContextManager
from typing import Any

from . import _native
from ._compiler import is_compiling

Scope = AbstractContextManager[Any]


def decorate(scope_named: Callable[[str], Scope], name: str | None, function: Any) -> Any:
    """With no name, the scope takes the function's."""
    if isinstance(function, (staticmethod, classmethod)):
        return type(function)(decorate(scope_named, name, function.__func__))
    if not callable(function) or isinstance(function, type):
        raise TypeError(f"expected a name or a function, not {function!r}")
    if name is None:
        name = getattr(function, "__qualname__", type(function).__name__).split("<locals>.")[-1]
    return functools.wraps(function)(_wrapper(scope_named(name), function))


def _wrapper(scope: Scope, function: Callable[..., Any]) -> Callable[..., Any]:
    def call(*args: Any, **kwargs: Any) -> Any:
        with scope:
            return function(*args, **kwargs)

    def generate(*args: Any, **kwargs: Any) -> Generator[Any, Any, Any]:
        return (yield from _resumed_within(scope, function(*args, **kwargs)))

    async def run(*args: Any, **kwargs: Any) -> Any:
        return await _resumed_within(scope, function(*args, **kwargs))

    async def stream(*args: Any, **kwargs: Any) -> AsyncGenerator[Any, Any]:
        inner = function(*args, **kwargs)
        step = inner.asend(None)
        while True:
            try:
                item = await _resumed_within(scope, step)
            except StopAsyncIteration:
                return
            try:
                step = inner.asend((yield item))
            except GeneratorExit:
                await _resumed_within(scope, inner.aclose())
                raise
            except BaseException as error:
                step = inner.athrow(error)

    if inspect.isgeneratorfunction(function):
        return generate
    if inspect.iscoroutinefunction(function):
        return run
    if inspect.isasyncgenfunction(function):
        return stream
    return _phase_wrapper(scope, function) if isinstance(scope, _native.Phase) else call


def _phase_wrapper(phase: _native.Phase, _function: Callable[..., Any]) -> Callable[..., Any]:
    """It is there only under a profiler, so whatever compiles without it must compile with it."""
    _is_compiling, _modules = is_compiling, sys.modules
    _enter, _leave = phase.__enter__, phase.__exit__  # `with` would bind them anew in each call.

    def call(*args: Any, **kwargs: Any) -> Any:
        if "torch.compiler" in _modules and _is_compiling():
            return _function(*args, **kwargs)
        try:
            _enter()  # Ctrl-C can strike as this returns.
            return _function(*args, **kwargs)
        finally:
            _leave()

    # TorchScript looks the function's names up in the wrapper's globals, and torch.compile keeps
    # only a few graphs for each code object.
    names = getattr(_function, "__globals__", globals())
    return types.FunctionType(call.__code__.replace(), names, closure=call.__closure__)


@types.coroutine
def _resumed_within(scope: Scope, inner: Any) -> Any:
    resume, given = inner.send, None
    while True:
        try:
            with scope:
                item = resume(given)
        except StopIteration as end:
            return end.value
        try:
            resume, given = inner.send, (yield item)
        except GeneratorExit:
            with scope:
                inner.close()
            raise
        except BaseException as error:
            resume, given = inner.throw, error


def _decorate_with_phase(name: str | None, function: Any) -> Any:
    decorated = decorate(_native.Phase, name, function)
    # Only in a notebook can a profiler still come.
    return decorated if _native.is_profiled() or "IPython" in sys.modules else function


_native.set_decorator(_decorate_with_phase)
