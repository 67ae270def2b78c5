"""Finds the CUDA stream that work is on, without importing a framework or starting CUDA."""

from __future__ import annotations

import operator
import sys
from typing import Any

from . import _native


def handle_of(stream: Any) -> int:
    """The handle of a framework's stream; for None, that of the current one."""
    if stream is None:
        return _current_torch_stream() or _current_cupy_stream()
    if hasattr(stream, "__cuda_stream__"):
        return int(stream.__cuda_stream__()[1])
    for attribute in ("cuda_stream", "ptr"):
        if hasattr(stream, attribute):
            return int(getattr(stream, attribute))
    try:
        handle = operator.index(stream)
    except TypeError:
        handle = -1
    if not 0 <= handle < 2**64:
        raise TypeError(f"expected a CUDA stream or its handle, not {stream!r}")
    return handle


def _current_torch_stream() -> int:
    cuda = getattr(sys.modules.get("torch"), "cuda", None)
    if cuda is None or not cuda.is_initialized():
        return 0
    return int(cuda.current_stream().cuda_stream)


def _current_cupy_stream() -> int:
    cuda = getattr(sys.modules.get("cupy"), "cuda", None)
    if cuda is None or not _native.has_context():
        return 0
    return int(cuda.get_current_stream().ptr)
