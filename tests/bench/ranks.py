"""ranks.py FOLDER RANKS STEPS: writes a generated job's recordings, each with its own clock."""

import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "ranks"))
from generated import Job  # noqa: E402


def main(folder, ranks, steps):
    job = Job(ranks, steps, kernels=10)
    job.offsets = {rank: rank * 1_234_567 for rank in range(ranks)}
    folder.mkdir()
    for rank in range(ranks):
        trace = job.write(folder, rank, name="trace.json")
        subprocess.run(["kernscope", "import", "-o", folder / f"{rank}.kscope", trace], check=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]))
