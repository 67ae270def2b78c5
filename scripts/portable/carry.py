"""Copies into an installed tree what it needs from the conda environment."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from check_package import CARRIED, is_guest
from elf_files import elf_files, needs_of

QT_PLUGINS = [
    "platforms/libqoffscreen.so",
    "platforms/libqxcb.so",
    "platforminputcontexts/libcomposeplatforminputcontextplugin.so",  # Dead keys.
]


def use_system_folders(file: Path, environment: Path) -> None:
    """fontconfig and X11 have their data's folders compiled in; the user's machine has its own."""
    prefix = re.escape(bytes(environment))

    def rewrite(string: re.Match[bytes]) -> bytes:
        text = re.sub(prefix + rb"(?=/etc|/var)", b"", string[0])
        return re.sub(prefix, b"/usr", text).ljust(len(string[0]), b"\0")

    file.write_bytes(re.sub(prefix + rb"[^\0]*", rewrite, file.read_bytes()))


def set_search_path(file: Path, folders: list[str]) -> None:
    subprocess.check_call(["patchelf", "--remove-rpath", file])
    if folders:
        # An RPATH, unlike a RUNPATH, wins over the old libraries of a cluster's LD_LIBRARY_PATH.
        subprocess.check_call(["patchelf", "--force-rpath", "--set-rpath", ":".join(folders), file])


def carry(package: Path, prefix: Path, environment: Path) -> list[Path]:
    """Returns the files of the environment that it took."""
    carried = prefix / CARRIED
    waiting, taken = elf_files(package), []

    def take(name: str) -> None:
        source, copy = environment / "lib" / name, carried / name
        if copy.exists():
            return
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, copy)
        subprocess.check_call([os.environ["STRIP"], "--strip-unneeded", copy])
        taken.append(source.resolve())
        waiting.append(copy)

    if (prefix / "bin/kernscope-view").exists():
        for plugin in QT_PLUGINS:
            take(f"qt6/plugins/{plugin}")
    while waiting:
        file = waiting.pop()
        needs = needs_of(file)
        is_ours = carried not in file.parents
        folders = [folder for folder in needs.search_path if is_ours and "$ORIGIN" in folder]
        foreign = [name for name in needs.libraries if name != "libkernscope.so"]
        if foreign and not is_guest(file):
            folders.append(f"$ORIGIN/{os.path.relpath(carried, file.parent)}")
            for name in foreign:
                take(name)
        use_system_folders(file, environment)
        set_search_path(file, folders)
    return taken
