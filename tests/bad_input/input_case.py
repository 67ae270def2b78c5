import json
import resource
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

from support import KERNSCOPE, ROOT, Case

HERE = Path(__file__).resolve().parent
FIXTURES = sorted((ROOT / "tests/fixtures").glob("format-*.kscope"))
KINETO = (HERE / "kineto.json").read_bytes()

# Seconds of CPU time, so that a busy machine fails no test.
MAX_SECONDS, MAX_BYTES = 10, 1 << 30
IS_SANITIZED = any(name in KERNSCOPE.read_bytes() for name in (b"__asan_init", b"__tsan_init"))


def apply_caps():
    resource.setrlimit(resource.RLIMIT_CPU, (MAX_SECONDS * (10 if IS_SANITIZED else 1),) * 2)
    # A sanitizer reserves terabytes of addresses.
    if not IS_SANITIZED:
        resource.setrlimit(resource.RLIMIT_AS, (MAX_BYTES,) * 2)


def change(path, script):
    with closing(sqlite3.connect(path)) as database:
        database.executescript(script)
    return path


class InputCase(Case):
    """Runs the command under a cap on time and memory."""

    def save(self, contents, name="input"):
        path = self.folder / name
        path.write_bytes(contents)
        return path

    def foreign(self, tool, script=""):
        return change(self.save(b"", tool), (HERE / f"{tool}.sql").read_text() + script)

    def own(self, script="", fixture=FIXTURES[-1]):
        return change(self.save(fixture.read_bytes(), "own"), script)

    def sound_files(self):
        files = {tool: self.foreign(tool).read_bytes() for tool in ("nsys", "nvprof")}
        return {**files, "kineto": KINETO, **{path.name: path.read_bytes() for path in FIXTURES}}

    def kernscope(self, *arguments):
        """It succeeds, or else fails with one line."""
        done = subprocess.run(
            [KERNSCOPE, *arguments],
            cwd=self.folder,
            capture_output=True,
            encoding="utf-8",
            preexec_fn=apply_caps,
            timeout=300,
        )
        self.assertIn(done.returncode, (0, 1), done.stderr)
        if done.returncode == 1:
            self.assertEqual(done.stderr.count("\n"), 1, done.stderr)
            self.assertNotIn("out of memory", done.stderr)
        return done

    def every_command(self, path):
        yield self.kernscope("report", path)
        yield self.kernscope("export", path, "-o", "-")
        yield self.kernscope("compare", path, path)
        yield self.kernscope("import", path, "-f", "-o", "imported.kscope")

    def report_on(self, path):
        """None if the file is refused."""
        done = self.kernscope("report", "--format", "json", path)
        if done.returncode == 0:
            return json.loads(done.stdout)
        self.assertIn(f"{path}: ", done.stderr)
        return None

    def assert_refused(self, path, cause):
        for done in self.every_command(path):
            self.assertEqual(done.returncode, 1, done.args)
            self.assertRegex(done.stderr, f"{path.name}: .*({cause})")
        self.assertEqual(list(self.folder.glob("imported*")), [])

    def assert_accepted(self, path):
        for done in self.every_command(path):
            self.assertEqual(done.returncode, 0, done.stderr)
        (self.folder / "imported.kscope").unlink()
        return self.report_on(path)
