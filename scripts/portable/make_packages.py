"""make_packages.py BUILD [wheel] [tarball]: writes BUILD/dist. It runs in the conda environment."""

import os
import platform
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path
from typing import Union

from carry import carry
from check_package import OLDEST_GLIBC, check
from licences import write_licences

ROOT = Path(__file__).resolve().parents[2]
ENVIRONMENT = Path(os.environ["CONDA_PREFIX"])


def run(*words: Union[str, Path]) -> None:
    if subprocess.call(words, stdout=sys.stderr) != 0:
        sys.exit(f"this failed: {' '.join(map(str, words))}")


def make_portable(package: Path, prefix: Path) -> None:
    """`prefix` is the folder within the package that holds bin and lib."""
    has_viewer = (prefix / "bin/kernscope-view").exists()
    taken = carry(package, prefix, ENVIRONMENT)
    write_licences(prefix / "share/kernscope/licences", ENVIRONMENT, taken, with_font=has_viewer)
    check(package)


def make_wheel(build: Path, scratch: Path) -> Path:
    pip, wheel = [sys.executable, "-m", "pip"], [sys.executable, "-m", "wheel"]
    plain = ["--quiet", "--no-deps", "--no-build-isolation", "--wheel-dir", str(scratch / "plain")]
    run(*pip, "wheel", *plain, "--config-settings", f"build-dir={build}", ROOT)
    run(*wheel, "unpack", "--dest", scratch / "unpacked", *scratch.glob("plain/*.whl"))
    (package,) = scratch.glob("unpacked/*")
    make_portable(package, package / "kernscope")
    (description,) = package.glob("*.dist-info/WHEEL")
    tag = "-manylinux_{}_{}_".format(*OLDEST_GLIBC)
    description.write_text(description.read_text().replace("-linux_", tag))
    run(*wheel, "pack", "--dest-dir", scratch, package)
    return next(scratch.glob("*.whl"))


def anonymous(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.uid = member.gid = 0
    member.uname = member.gname = ""
    return member


def make_tarball(build: Path, scratch: Path) -> Path:
    options = ["-DKERNSCOPE_TESTS=OFF", "-DKERNSCOPE_PORTABLE=ON"]
    run("cmake", "-S", ROOT, "-B", build, "-G", "Ninja", "--log-level=WARNING", *options)
    run("cmake", "--build", build, "--parallel", os.environ["CMAKE_BUILD_PARALLEL_LEVEL"])
    cache = (build / "CMakeCache.txt").read_text()
    (version,) = re.findall(r"CMAKE_PROJECT_VERSION:STATIC=(.*)", cache)
    package = scratch / f"kernscope-{version}"
    subprocess.check_output(["cmake", "--install", build, "--strip", "--prefix", package])
    if not (package / "bin/kernscope-view").exists():
        sys.exit("the viewer was left out of the build")
    shutil.copytree(ROOT / "docs", package / "share/kernscope/docs")
    make_portable(package, package)
    file = scratch / f"{package.name}-linux-{platform.machine()}.tar.gz"
    with tarfile.open(file, "w:gz", compresslevel=6) as archive:
        archive.add(package, package.name, filter=anonymous)
    return file


def main(build: Path, kinds: list[str]) -> None:
    makers = {"wheel": make_wheel, "tarball": make_tarball}
    if not set(kinds) <= set(makers):
        sys.exit("usage: ./dev package [wheel] [tarball]")
    os.umask(0o022)
    os.environ.setdefault("CMAKE_BUILD_PARALLEL_LEVEL", str(len(os.sched_getaffinity(0))))
    dist = build / "dist"
    dist.mkdir(parents=True, exist_ok=True)
    for kind in kinds or makers:
        print(f"dev: building the {kind}", file=sys.stderr)
        with tempfile.TemporaryDirectory(dir=build) as scratch:
            made = makers[kind](build / "package" / kind, Path(scratch))
            for earlier in dist.glob(f"kernscope-*{made.suffix}"):
                earlier.unlink()
            print(made.rename(dist / made.name))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
