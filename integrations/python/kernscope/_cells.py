"""Records stretches of a process that was not started under kernscope. See record/cells.cpp."""

from __future__ import annotations

import os
import subprocess
import sys
from pathlib import Path

from . import _native
from ._install import Error, command, prefix


class Recorder:
    """A process can have one, ever: the tracing library joins a single session."""

    def __init__(self) -> None:
        self._library = prefix() / "lib" / "libkernscope_trace.so"
        # In a session of its own, it is spared the signal that interrupts a cell.
        self._collector = subprocess.Popen(
            [command(), "collect-cells", str(os.getpid())],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            bufsize=0,
            start_new_session=True,
        )
        self._unread = 1  # Answers; an interrupt may have left some behind.
        self._saved: dict[str, str | None] = {}
        self.folder = self._ask(b"")

    def begin(self) -> None:
        # CUDA, NVTX and child processes that start during the cell join through these.
        for name, value in {
            "KERNSCOPE_SESSION": self.folder,
            "CUDA_INJECTION64_PATH": str(self._library),
            "NVTX_INJECTION64_PATH": str(self._library),
        }.items():
            self._saved.setdefault(name, os.environ.get(name))
            os.environ[name] = value
        try:
            _native.attach_recorder(os.fsencode(self._library))
        except OSError as error:
            raise Error(f"cannot record: {error}") from error
        self._ask(b"b")

    def end(self) -> Path:
        """Gives the recording, which lasts as long as this process."""
        try:
            _native.flush_recorder()
        finally:
            path = self._ask(b"e")
        return Path(path)

    def restore_environment(self) -> None:
        while self._saved:
            name, value = self._saved.popitem()
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value

    def _ask(self, request: bytes) -> str:
        collector = self._collector
        assert collector.stdin and collector.stdout and collector.stderr
        try:
            self._unread += collector.stdin.write(request)
            answer = b""
            while self._unread > 0:
                answer = b""
                while (letter := collector.stdout.read(1)) != b"\0":
                    if not letter:
                        raise BrokenPipeError
                    answer += letter
                self._unread -= 1
            return os.fsdecode(answer)
        except BrokenPipeError:
            cause = collector.stderr.read().decode(sys.getfilesystemencoding(), "replace").strip()
            raise Error(f"recording stopped; restart the kernel to record again. {cause}") from None
