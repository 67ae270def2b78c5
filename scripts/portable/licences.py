"""Gathers the licences of what a package carries, from conda's record of each library."""

import json
import shutil
import sys
from pathlib import Path
from typing import Any

Package = dict[str, Any]

COMPILED_IN = ["cli11", "libboost-headers", "libgcc", "rapidjson", "tsl_robin_map", "utfcpp"]
FONT = "font-ttf-dejavu-sans-mono"
TEXTS_ELSEWHERE = {"libfreetype6": "freetype"}
# SQLite is in the public domain, and utfcpp's licence asks for no notice in binaries.
NEED_NO_TEXT = {"libsqlite", "utfcpp"}
# Its texts are the GNU licences, to which those of GCC's runtime and of Qt only add.
GNU = "binutils_impl_linux-64"

INTRODUCTION = """\
This package holds code from these conda-forge packages. Each one's licence is in the folder of its
name. Its source, and the recipe that built it, are named in conda-forge's package of this version
and build. The shared libraries in lib/kernscope can be replaced with builds of your own.

GCC's demangler (libiberty; GPL-2.0-or-later, with leave to link it into any program) is compiled
in. The texts of the GNU licences are in the folder gnu.

"""


def details_of(package: Package) -> Path:
    folder = Path(package["extracted_package_dir"]) / "info"
    if not folder.is_dir():
        sys.exit(f"conda's cache has lost {package['name']}; remove .deps/conda, and try again")
    return folder


def copy_texts(package: Package, environment: Path, folder: Path) -> None:
    texts = details_of(package) / "licenses"
    if texts.is_dir():
        shutil.copytree(texts, folder, dirs_exist_ok=True)
    for file in package["files"]:
        if file.startswith("share/licenses/"):
            folder.mkdir(exist_ok=True)
            shutil.copy(environment / file, folder)


def write_licences(folder: Path, environment: Path, files: list[Path], with_font: bool) -> None:
    records = (json.loads(file.read_bytes()) for file in environment.glob("conda-meta/*.json"))
    packages = {record["name"]: record for record in records}
    owners = {file: name for name, package in packages.items() for file in package["files"]}
    names = {owners[str(file.relative_to(environment.resolve()))] for file in files}
    names.update(COMPILED_IN, [FONT] if with_font else [])

    folder.mkdir(parents=True)
    copy_texts(packages[GNU], environment, folder / "gnu")
    lines = []
    for name in sorted(names):
        package = packages[name]
        copy_texts(packages[TEXTS_ELSEWHERE.get(name, name)], environment, folder / name)
        if not (folder / name).exists() and name not in NEED_NO_TEXT:
            sys.exit(f"found no text of the licence of {name}")
        home = json.loads((details_of(package) / "about.json").read_bytes()).get("home", "")
        lines.append(f"{name} {package['version']} {package['build']}: {package['license']} {home}")
    (folder / "README").write_text(INTRODUCTION + "\n".join(lines) + "\n")
