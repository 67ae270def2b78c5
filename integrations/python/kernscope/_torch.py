"""What kernscope does in a recorded PyTorch process. `folder` is the recording's spool."""

from __future__ import annotations

import contextlib
import functools
import os
import sys
from collections.abc import Callable
from typing import Any

from ._patches import Patches

_CLASH = (
    "torch.profiler ran in a process that kernscope records, and CUPTI serves one profiler at a "
    "time. torch.profiler's trace may lack its GPU activity, and this recording the GPU work from "
    "then on. Run one without the other."
)


def start(folder: str) -> None:
    watch_profiler(folder)
    with contextlib.suppress(FileNotFoundError):
        with open(os.path.join(folder, "annotate")) as file:
            operators = file.read() == "operators"
        annotate(folder, operators)
        os.unlink(os.path.join(folder, "notice-not-annotated"))


def tell(folder: str, notice: str, text: str) -> None:
    """On standard error at once, and in the report if the recording is still under way."""
    _print_once(text)
    path = os.path.join(folder, f"notice-{notice}")
    with contextlib.suppress(OSError), open(path, "x", encoding="utf-8", errors="replace") as file:
        file.write(text)


@functools.cache
def _print_once(text: str) -> None:
    with contextlib.suppress(AttributeError, OSError, ValueError):  # It is absent, or closed.
        sys.stderr.write(f"kernscope: {text}\n")


@functools.cache
def watch_profiler(folder: str) -> None:
    def telling(prepare: Callable[..., Any]) -> Callable[..., Any]:
        def prepare_profiler(*args: Any, **kwargs: Any) -> Any:
            tell(folder, "torch-profiler", _CLASH)
            return prepare(*args, **kwargs)

        return prepare_profiler

    # A loss of GPU records has a notice of its own, should this ever fail.
    Patches(lambda _: None).wrap("torch.autograd.profiler", "_prepare_profiler", telling)


def annotate(folder: str, operators: bool) -> Callable[[], None]:
    """Returns the function that undoes it."""

    def on_failure(cause: str) -> None:
        tell(folder, "partly-annotated", f"--annotate leaves some phases out: {cause}.")

    patches = Patches(on_failure)
    try:
        from . import _annotate, _operators
    except ImportError as error:
        on_failure(str(error))
    else:
        _annotate.install(patches)
        if operators:
            _operators.install(patches)
    return patches.undo
