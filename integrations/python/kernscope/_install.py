"""Finds and runs the command that this package came with."""

from __future__ import annotations

import subprocess
from pathlib import Path


class Error(Exception):
    """kernscope could not do what was asked. The text says why."""


def prefix() -> Path:
    """The folder of bin/ and lib/: the package's own in a wheel, a build's, or an install's."""
    package = Path(__file__).resolve().parent
    for folder in (package, *list(package.parents)[1:4:2]):
        if (folder / "bin" / "kernscope").is_file():
            return folder
    raise Error(f"the kernscope command is not installed with {package}")


def command() -> str:
    return str(prefix() / "bin" / "kernscope")


def run(*arguments: str) -> str:
    """Gives the command's output."""
    done = subprocess.run(
        [command(), *arguments],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if done.returncode != 0:
        raise Error(done.stderr.strip() or f"kernscope ended with status {done.returncode}")
    return done.stdout
