"""What ELF files need, as binutils reads it."""

import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

# These come from the user's machine, so that the driver gets the ones it was installed for.
GLIBC = {
    "ld-linux-x86-64.so.2",
    "libc.so.6",
    "libdl.so.2",
    "libm.so.6",
    "libpthread.so.0",
    "libresolv.so.2",
    "librt.so.1",
    "libutil.so.1",
}


@dataclass
class Needs:
    libraries: list[str]  # Those beyond glibc.
    search_path: list[str]
    glibc_versions: set[str]


def needs_of(file: Path) -> Needs:
    text = subprocess.check_output(
        [os.environ.get("READELF", "readelf"), "--wide", "--dynamic", "--version-info", file],
        env={**os.environ, "LC_ALL": "C"},
        text=True,
    )
    paths = re.findall(r"\(R(?:UN)?PATH\).*?\[(.+)\]", text)
    return Needs(
        [name for name in re.findall(r"\(NEEDED\).*\[(.*)\]", text) if name not in GLIBC],
        [folder for path in paths for folder in path.split(":")],
        set(re.findall(r"Name: GLIBC_(\S+)", text.partition("Version needs section")[2])),
    )


def is_elf(file: Path) -> bool:
    with file.open("rb") as stream:
        return stream.read(4) == b"\x7fELF"


def elf_files(folder: Path) -> list[Path]:
    return sorted(file for file in folder.rglob("*") if file.is_file() and is_elf(file))
