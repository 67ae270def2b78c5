"""The cell magic %%kernscope."""

from __future__ import annotations

import argparse
import importlib
import os
import shlex
import shutil
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NoReturn

from . import _native, _torch
from ._cells import Recorder
from ._install import Error
from ._report import Report, load

_JOINED = (
    "kernscope has joined this kernel. Until a restart it holds CUPTI, so CUDA calls cost a little "
    "more and torch.profiler cannot trace the GPU. It cannot see the NVTX ranges of a library that "
    "has made some before now; those of kernscope.phase it can."
)

_recorder: Recorder | None = None


class _Options(argparse.ArgumentParser):
    def __init__(self) -> None:
        super().__init__("%%kernscope", description="Profiles this cell.", add_help=False)
        self.add_argument("name", nargs="?", help="a variable to hold the report")
        self.add_argument("-o", "--output", type=Path, help="keep the recording in this file")
        self.add_argument("-f", "--force", action="store_true", help="replace that file")
        self.add_argument("-q", "--quiet", action="store_true", help="show no report")
        self.add_argument("--annotate", action="store_true", help="give PyTorch code its phases")
        self.add_argument("--annotate-operators", action="store_true", help="and its operators")

    def error(self, message: str) -> NoReturn:
        raise Error(f"{message}\n{self.format_usage().strip()}")

    def read(self, line: str) -> argparse.Namespace:
        try:
            options = self.parse_args(shlex.split(line))
        except ValueError as error:
            self.error(str(error))
        if options.name is not None and not options.name.isidentifier():
            self.error(f"{options.name!r} cannot be a variable's name")
        if options.output is not None:
            options.output = options.output.expanduser().absolute()
            if options.output.exists() and not options.force:
                raise Error(f"{options.output} exists; --force replaces it")
            if options.output.is_dir() or not os.access(options.output.parent, os.W_OK):
                raise Error(f"cannot write {options.output}")
        return options


def register(shell: Any) -> None:
    def kernscope(line: str, cell: str) -> None:
        try:
            options = _Options().read(line)
            report, failure = _record(shell, cell, options)
        except Error as error:
            raise importlib.import_module("IPython.core.error").UsageError(str(error)) from None
        if options.name is not None:
            shell.user_ns[options.name] = report
        if not options.quiet:
            importlib.import_module("IPython.display").display(report)
        if failure is not None:
            raise failure

    kernscope.__doc__ = _Options().format_help()
    shell.register_magic_function(kernscope, "cell")


def _record(
    shell: Any, cell: str, options: argparse.Namespace
) -> tuple[Report, BaseException | None]:
    """A cell that fails or is interrupted has a report too."""
    global _recorder
    if os.environ.get("KERNSCOPE_SESSION") or (_recorder is None and _native.is_profiled()):
        raise Error("a profiler already records this process; mark the cell with kernscope.phase")
    source = shell.transform_cell(cell)
    # A name from IPython lets tracebacks show the lines. The blank one stands for the magic's own.
    file = shell.compile.cache("\n" + source, shell.execution_count)
    code = compile("\n" + source, file, "exec", flags=shell.compile.flags, dont_inherit=True)
    if _recorder is None:
        _recorder = Recorder()
        print(_JOINED, file=sys.stderr)
    _torch.watch_profiler(_recorder.folder)

    failure = None
    with ExitStack() as undo:
        undo.callback(_recorder.restore_environment)
        _recorder.begin()
        try:
            with ExitStack() as annotations:
                if options.annotate or options.annotate_operators:
                    annotations.callback(
                        _torch.annotate(_recorder.folder, options.annotate_operators)
                    )
                exec(code, shell.user_global_ns, shell.user_ns)
        except BaseException as error:
            failure = error
        path = _recorder.end()
    if options.output is not None:
        path = Path(shutil.move(path, options.output))
    return load(path), failure
