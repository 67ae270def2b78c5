"""check_package.py FOLDER: fails unless an unpacked package needs nothing but glibc 2.28."""

import sys
from collections.abc import Iterator
from pathlib import Path

from elf_files import elf_files, needs_of

OLDEST_GLIBC = (2, 28)
# Apart from lib/, which users put on their programs' library path. Qt looks for its plugins under
# ../lib/qt6 from its libraries.
CARRIED = "lib/kernscope/lib"


def is_too_new(version: str) -> bool:
    parts = version.split(".")
    return not all(map(str.isdigit, parts)) or tuple(map(int, parts)) > OLDEST_GLIBC


def is_guest(file: Path) -> bool:
    """Whether it is loaded into the user's programs, which have libraries of their own."""
    return file.parent.name != "bin" and f"/{CARRIED}/" not in str(file)


def faults_of(file: Path) -> Iterator[str]:
    needs = needs_of(file)
    for version in sorted(filter(is_too_new, needs.glibc_versions)):
        yield f"needs GLIBC_{version}"
    folders = []
    for folder in needs.search_path:
        if folder.startswith("$ORIGIN"):
            folders.append(Path(folder.replace("$ORIGIN", str(file.parent))))
        else:
            yield f"looks in {folder}"
    for library in needs.libraries:
        if is_guest(file) and library != "libkernscope.so":
            yield f"would bring {library} into the user's program"
        elif not any((folder / library).is_file() for folder in folders):
            yield f"needs {library}, which the package lacks"


def check(folder: Path) -> None:
    files = elf_files(folder)
    faults = [f"{file.relative_to(folder)} {fault}" for file in files for fault in faults_of(file)]
    if faults or not files:
        sys.exit("\n".join(faults) or f"{folder} holds no program")


if __name__ == "__main__":
    check(Path(sys.argv[1]))
