"""A stand-in for the user's machine: no checkout, no build folder and no privileges."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("KERNSCOPE_BUILD", ROOT / "build"))
CONDA = ROOT / ".deps/conda"
KIT = BUILD / "package/old_glibc"
# The conda environment is at another place there, so that nothing finds its libraries by accident.
TOOLS_PYTHON = "/opt/tools/bin/python"

THIS_SYSTEM = {
    folder: folder for folder in ("/usr", "/bin", "/lib", "/lib64", "/etc") if Path(folder).exists()
}
# Nothing but glibc: no C++ runtime, no zlib, no fonts, no shell and no CUDA.
GLIBC_2_28 = {"/lib64": CONDA / "x86_64-conda-linux-gnu/sysroot/lib64"}


def run(*words, check=True, **options):
    words = [str(word) for word in words]
    done = subprocess.run(
        words, capture_output=True, text=True, stdin=subprocess.DEVNULL, **options
    )
    if check and done.returncode != 0:
        raise AssertionError(f"{words} ended with {done.returncode}:\n{done.stdout}{done.stderr}")
    return done


class Machine:
    """Only `home` can be written to. It holds the simulated GPU and a program to record."""

    def __init__(self, folders):
        self.folders = {"/sys": "/sys", "/opt/tools": CONDA, **folders}
        self.home = Path(tempfile.mkdtemp(prefix="kernscope-user-")).resolve()
        shutil.copytree(KIT / "sim", self.home / "gpu", symlinks=True)
        shutil.copy(KIT / "bin/driver_api", self.home)

    def remove(self):
        shutil.rmtree(self.home)

    def run(self, *words, check=True, **variables):
        return run(*self.entrance(**variables), *words, check=check)

    def entrance(self, **variables):
        """The words that put the command after them on this machine."""
        box = ["bwrap", "--unshare-user", "--uid", "65534", "--gid", "65534", "--unshare-net"]
        box += ["--die-with-parent", "--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"]
        for place, folder in self.folders.items():
            box += ["--ro-bind", folder, place]
        box += ["--bind", self.home, self.home, "--chdir", self.home, "--clearenv"]
        usual = {"HOME": self.home, "PATH": "/usr/bin:/bin", "LANG": "C.UTF-8"}
        for name, value in {**usual, **variables}.items():
            box += ["--setenv", name, value]
        return box
