"""ranks.py [RANKS [STEPS]]: what it costs to merge a generated job's recordings, a file a rank."""

import os
import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tests/ranks"))
from generated import Job  # noqa: E402

KERNSCOPE = Path(os.environ.get("KERNSCOPE_BUILD", ROOT / "build")) / "bin/kernscope"
KERNELS = 10


def measure(*arguments):
    """Processor seconds, so that a busy machine does not count, and the peak in megabytes."""
    # A child of this large process would start with its peak.
    command = ["/usr/bin/time", "-f", "%U %S %M", KERNSCOPE, *arguments]
    done = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True)
    user, system, kilobytes = map(float, done.stderr.split()[-3:])
    return user + system, kilobytes / 1000


def main(ranks=128, steps=400):
    resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))
    job = Job(ranks, steps, kernels=KERNELS)
    job.offsets = {rank: rank * 1_234_567 for rank in range(ranks)}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        files = [folder / f"{rank}.kscope" for rank in range(ranks)]
        for rank, file in enumerate(files):
            trace = job.write(folder, rank, name="trace.json")
            subprocess.run([KERNSCOPE, "import", "-o", file, trace], check=True)
        print(f"{ranks} ranks, {ranks * steps * (2 * KERNELS + 3):,} events")
        for command in (["import", "-f", "-o", folder / "job.kscope"], ["report"]):
            times, peaks = zip(*(measure(*command, *files) for _ in range(3)))
            print(f"{command[0]}: {statistics.median(times):.2f} s, {max(peaks):.0f} MB")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
