import json
import os
import sqlite3
import subprocess
import sys
import tempfile
import textwrap
import unittest
from contextlib import closing
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("KERNSCOPE_BUILD", ROOT / "build"))
SHARED = Path(os.environ.get("KERNSCOPE_SHARED", ROOT.parent / "shared"))
PROGRAMS = Path(__file__).resolve().with_name("programs")
KERNSCOPE = BUILD / "bin/kernscope"
NATIVE = BUILD / "python/kernscope/_native.abi3.so"


def slow_tool(environment, program="python"):
    return ROOT / ".deps/envs" / environment / "bin" / program


def needs(*paths):
    missing = [str(path) for path in paths if not path.exists()]
    return unittest.skipIf(missing, f"no {', '.join(missing)}; see docs/development.md")


class Case(unittest.TestCase):
    """Runs programs on the simulated GPU, in a folder of their own."""

    maxDiff = None
    python = os.environ.get("KERNSCOPE_TEST_PYTHON", sys.executable)

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.recording = self.folder / "run.kscope"
        self.environment = {
            **os.environ,
            "LD_LIBRARY_PATH": str(BUILD / "sim"),
            "PYTHONPATH": f"{BUILD / 'python'}:{PROGRAMS}",
            "PYTHONDONTWRITEBYTECODE": "1",
            "KERNSCOPE_BUILD": str(BUILD),
            "OMP_NUM_THREADS": "1",
        }

    def write(self, name, text):
        path = self.folder / name
        path.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
        return path

    def execute(self, *command):
        done = subprocess.run(
            [str(word) for word in command],
            cwd=self.folder,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
        )
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done

    def record(self, *command):
        return self.execute(KERNSCOPE, "-q", "-f", "-o", self.recording, *command)

    def run_script(self, text, *arguments):
        return self.execute(self.python, self.write("script.py", text), *arguments)

    def record_script(self, text, *options):
        return self.record(*options, self.python, self.write("script.py", text))

    def report(self):
        done = self.execute(KERNSCOPE, "report", "--format", "json", self.recording)
        return json.loads(done.stdout)

    def phases(self):
        return {row["path"]: row["calls"] for row in self.report()["phases"]}

    def notices(self):
        return {row["id"] for row in self.report()["notices"]} - {"no-cuda"}

    def sql(self, query):
        with closing(sqlite3.connect(self.recording)) as database:
            return database.execute(query).fetchall()

    def check_example(self, done):
        """Each language's example does the same."""
        self.assertEqual(self.phases(), {"step": 3, "step/total": 3})
        notes = [(row["phase"], row["name"], row["sum"]) for row in self.report()["notes"]]
        self.assertEqual(notes, [("step/total", "edges", 300_000)])
        self.assertRegex(done.stderr, r"\n +3 .* step ")
