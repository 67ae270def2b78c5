"""--annotate-operators: PyTorch's own NVTX mode, sent to native/operators.cpp.

That mode watches operators from C++, and so, unlike a dispatch or function mode, it does not change
which ones run.
"""

from __future__ import annotations

import atexit
import contextlib
import ctypes
import re
import sys
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from . import _native
from ._patches import Patches

_FAKE_TENSORS = "torch._subclasses.fake_tensor"
_HEADER = "include/torch/csrc/profiler/stubs/base.h"
_VIRTUALS = "record elapsed mark rangePush rangePop enabled onEachDevice synchronize ProfilerStubs"


def install(patches: Patches) -> None:
    def start(profiler: Any) -> None:
        mode = _Mode(profiler)
        mode.start()
        # A thread has one profiler at a time, and the program's own comes first.
        for name in ("_prepare_profiler", "_enable_profiler"):
            patches.replace(profiler, name, mode.stopped_before)
        patches.replace(profiler, "_disable_profiler", mode.started_after)
        patches.on_undo(mode.stop)
        atexit.register(mode.stop)
        # Reading a symbolic shape fixes it, which would change what is compiled or exported.
        patches.wrap("torch._guards", "tracing", mode.paused_within)
        patches.wrap(_FAKE_TENSORS, "FakeTensorMode.__enter__", mode.paused_from)
        patches.wrap(_FAKE_TENSORS, "FakeTensorMode.__exit__", mode.paused_until)

    patches.when_imported("torch.autograd.profiler", start)


def _check_layout(torch_folder: Path) -> None:
    for folder in (torch_folder, Path(sys.prefix), Path(sys.base_prefix)):
        if (folder / _HEADER).is_file():
            names = re.findall(r"virtual\b[^(]*?(\w+)\(", (folder / _HEADER).read_text("utf-8"))
            if names == _VIRTUALS.split():
                return
            break
    raise RuntimeError("cannot follow the operators of this PyTorch")


class _Pauses(threading.local):
    depth = 0


class _Mode:
    def __init__(self, profiler: Any) -> None:
        torch = sys.modules["torch"]
        _check_layout(Path(str(torch.__file__)).parent)
        library = ctypes.CDLL(torch._C.__file__)
        get_stubs = library._ZN5torch8profiler4impl9cudaStubsEv
        get_stubs.restype = ctypes.c_void_p
        set_stubs = library._ZN5torch8profiler4impl19registerCUDAMethodsEPNS1_13ProfilerStubsE
        # For good: an operator that is open when the mode stops still ends through them.
        set_stubs(ctypes.c_void_p(_native.operator_stubs(get_stubs())))
        self._enable, self._disable = profiler._enable_profiler, profiler._disable_profiler
        self._config = profiler.ProfilerConfig(
            profiler.ProfilerState.NVTX, True, *[False] * 4, profiler._ExperimentalConfig()
        )
        self._thread = threading.get_ident()
        self._is_on = False
        self._watch_thread = torch._C._autograd._enable_record_function
        self._pauses = _Pauses()

    def start(self) -> None:
        if not self._is_on and threading.get_ident() == self._thread:
            self._enable(self._config, set())
            self._is_on = True

    def stop(self) -> None:
        if self._is_on and threading.get_ident() == self._thread:
            self._is_on = False
            self._disable()

    def stopped_before(self, function: Callable[..., Any]) -> Callable[..., Any]:
        def call(*args: Any, **kwargs: Any) -> Any:
            self.stop()
            return function(*args, **kwargs)

        return call

    def started_after(self, function: Callable[..., Any]) -> Callable[..., Any]:
        def call(*args: Any, **kwargs: Any) -> Any:
            result = function(*args, **kwargs)
            self.start()
            return result

        return call

    def paused_from(self, function: Callable[..., Any]) -> Callable[..., Any]:
        def call(*args: Any, **kwargs: Any) -> Any:
            result = function(*args, **kwargs)
            self._pause()
            return result

        return call

    def paused_until(self, function: Callable[..., Any]) -> Callable[..., Any]:
        def call(*args: Any, **kwargs: Any) -> Any:
            self._resume()
            return function(*args, **kwargs)

        return call

    def paused_within(self, manager: Callable[..., Any]) -> Callable[..., Any]:
        @contextlib.contextmanager
        def manage(*args: Any, **kwargs: Any) -> Iterator[Any]:
            self._pause()
            try:
                with manager(*args, **kwargs) as value:
                    yield value
            finally:
                self._resume()

        return manage

    def _pause(self) -> None:
        if self._is_on or self._pauses.depth > 0:
            self._pauses.depth += 1
            self._watch_thread(False)

    def _resume(self) -> None:
        if self._pauses.depth > 0:
            self._pauses.depth -= 1
            self._watch_thread(self._pauses.depth == 0)
