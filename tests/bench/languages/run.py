"""What a phase costs in each language: nanoseconds, the best of 30 rounds, loop included.

Languages that are not set up are left out, and so is nsys unless it is on the PATH.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[2]
BUILD = ROOT / "build"
WITH_NVTX = ROOT / ".deps/envs/dgl/bin/python"

PROGRAMS = [
    [WITH_NVTX if WITH_NVTX.exists() else sys.executable, HERE / "phases.py"],
    [ROOT / ".deps/envs/julia/bin/julia", HERE / "phases.jl"],
    ["java", "-cp", BUILD / "share/kernscope/java/kernscope.jar", HERE / "Phases.java"],
]
PROFILERS = {
    "no profiler": ["env"],
    "kernscope": [BUILD / "bin/kernscope", "-q"],
    "nsys": ["nsys", "profile", "--trace=nvtx", "--sample=none", "--cpuctxsw=none"],
}

os.environ["PYTHONPATH"] = str(BUILD / "python")
os.environ["JULIA_LOAD_PATH"] = f"{BUILD}/share/kernscope/julia:"
os.environ["JULIA_DEPOT_PATH"] = f"{BUILD}/tests/julia-depot:"
for name, profiler in PROFILERS.items():
    for program in PROGRAMS if name != "nsys" else PROGRAMS[:1]:
        if not (shutil.which(profiler[0]) and shutil.which(program[0])):
            continue
        with tempfile.TemporaryDirectory() as folder:
            output = subprocess.check_output([*profiler, *program], cwd=folder, text=True)
        for line in output.splitlines():
            if line.startswith(("Python ", "Julia ", "Java ")):
                what, ns = line.split("\t")
                print(f"{name:12} {what:32} {float(ns):8.1f}", flush=True)
