"""What must work from an installed kernscope, however it got there."""

import json
import shutil
import struct
from pathlib import Path

from machine import BUILD, ROOT, THIS_SYSTEM, TOOLS_PYTHON, Machine

KERNELS_OF_DRIVER_API = 2

STEPS_IN_PYTHON = """
import kernscope
for step in range(4):
    with kernscope.phase("step"):
        pass
"""

SPAWN_A_TEXT_FILE = """
import errno, os
try:
    os.posix_spawn("./text", ["text"], {})
except OSError as error:
    print(errno.errorcode[error.errno])
"""


class MainJob:
    """`install` sets `command`, `prefix` (which holds lib and include) and `python`."""

    folders = THIS_SYSTEM
    python = TOOLS_PYTHON
    for_python = {}

    @classmethod
    def setUpClass(cls):
        cls.machine = Machine(cls.folders)
        cls.addClassCleanup(cls.machine.remove)
        cls.home = cls.machine.home
        cls.install()

    def record(self, *program, **variables):
        """Returns the report."""
        options = ["-q", "-f", "-o", "run.kscope"]
        self.machine.run(self.command, *options, *program, **variables)
        return self.report()

    def record_kernels(self):
        return self.record("./driver_api", LD_LIBRARY_PATH=self.home / "gpu")

    def report(self, file="run.kscope"):
        return json.loads(self.machine.run(self.command, "report", "--format", "json", file).stdout)

    def assert_phase(self, report, name, calls):
        self.assertEqual({row["name"]: row["calls"] for row in report["phases"]}.get(name), calls)

    def test_is_unprivileged_and_far_from_the_checkout(self):
        look = f"import os; print(os.getuid(), os.path.exists({str(ROOT / 'dev')!r}))"
        self.assertEqual(self.machine.run(self.python, "-c", look).stdout, "65534 False\n")

    def test_records_and_reports(self):
        report = self.record_kernels()
        self.assertEqual(report["totals"]["kernels"], KERNELS_OF_DRIVER_API)
        self.assertTrue(report["simulated"] and report["complete"])
        self.assertIn("from_ptx", self.machine.run(self.command, "report", "run.kscope").stdout)

    def test_records_under_a_bare_preload(self):
        self.machine.run(
            "./driver_api",
            LD_LIBRARY_PATH=f"{self.home}/gpu:{self.prefix}/lib",
            LD_PRELOAD="libkernscope_trace.so",
            KERNSCOPE_OUTPUT="bare.kscope",
        )
        self.assertEqual(self.report("bare.kscope")["totals"]["kernels"], KERNELS_OF_DRIVER_API)

    def test_python_marks_phases_and_loads_them(self):
        report = self.record(self.python, "-c", STEPS_IN_PYTHON, **self.for_python)
        self.assert_phase(report, "step", 4)
        load = "import kernscope; print(kernscope.load('run.kscope').totals.ranges)"
        self.assertEqual(self.machine.run(self.python, "-c", load, **self.for_python).stdout, "4\n")

    def test_the_program_gets_none_of_our_libraries(self):
        look = [self.python, "-c", "print(open('/proc/self/maps').read())"]
        loaded = self.machine.run(self.command, "-q", "-f", *look).stdout.splitlines()
        ours = {Path(line).name for line in loaded if "kernscope/" in line or "/libkern" in line}
        self.assertEqual(ours, {"libkernscope_trace.so"})
        self.assertFalse([line for line in loaded if "libstdc++" in line or "libgcc_s" in line])

    def test_spawning_fails_as_it_does_unrecorded(self):
        (self.home / "text").write_text("exit 0\n")
        (self.home / "text").chmod(0o755)
        spawn = [self.python, "-c", SPAWN_A_TEXT_FILE]
        self.assertEqual(self.machine.run(*spawn).stdout, "ENOEXEC\n")
        self.assertEqual(self.machine.run(self.command, "-q", "-f", *spawn).stdout, "ENOEXEC\n")


class OnThisSystem(MainJob):
    """These need a compiler, or what ./dev built with this system's."""

    def test_records_a_sample_built_by_nvcc(self):
        shutil.copytree(BUILD / "sim", self.home / "sim", symlinks=True)
        shutil.copy(BUILD / "samples/bfs", self.home)
        libraries = f"{self.home}/sim:{self.prefix}/lib"
        report = self.record("./bfs", "--scale", "8", LD_LIBRARY_PATH=libraries)
        levels = 2 * 16 - 1  # From a corner of a grid of 16 by 16.
        self.assert_phase(report, "level", levels)
        self.assertGreaterEqual(report["totals"]["kernels"], levels)

    def test_the_environment_gains_only_what_recording_needs(self):
        bare = self.machine.run("env").stdout.splitlines()
        recorded = self.machine.run(self.command, "-q", "-f", "env").stdout.splitlines()
        changed = {line.split("=")[0] for line in set(bare) ^ set(recorded)}
        self.assertEqual(
            {name for name in changed if not name.startswith("KERNSCOPE_")},
            {"LD_PRELOAD", "CUDA_INJECTION64_PATH", "NVTX_INJECTION64_PATH", "ASAN_OPTIONS"},
        )

    def test_cmake_finds_it(self):
        shutil.copytree(Path(__file__).parent / "consumer", self.home / "consumer")
        where = f"-DCMAKE_PREFIX_PATH={self.prefix}"
        self.machine.run("cmake", "-S", "consumer", "-B", "by-cmake", "-G", "Ninja", where)
        self.machine.run("cmake", "--build", "by-cmake")
        self.assert_phase(self.record("by-cmake/consumer"), "consume", 3)

    def test_pkg_config_finds_it(self):
        shutil.copy(Path(__file__).parent / "consumer/consumer.cpp", self.home)
        build = "g++ consumer.cpp -o by-pkg-config $(pkg-config --cflags --libs kernscope)"
        self.machine.run("sh", "-c", build, PKG_CONFIG_PATH=self.prefix / "lib/pkgconfig")
        self.assert_phase(self.record("./by-pkg-config"), "consume", 3)

    def test_completion_is_where_shells_look(self):
        share = self.command.parents[1] / "share"
        for shell, file in {
            "bash": "bash-completion/completions/kernscope",
            "zsh": "zsh/site-functions/_kernscope",
            "fish": "fish/vendor_completions.d/kernscope.fish",
        }.items():
            printed = self.machine.run(self.command, "--completion", shell).stdout
            self.assertEqual((share / file).read_text(), printed)


class WithViewer:
    def assert_screenshot(self, **variables):
        self.record_kernels()
        picture = self.home / "view.png"
        picture.unlink(missing_ok=True)
        self.machine.run(self.command, "view", "run.kscope", "--screenshot", picture, **variables)
        data = picture.read_bytes()
        self.assertEqual(data[1:4], b"PNG")
        self.assertGreater(min(struct.unpack(">II", data[16:24])), 500)
        self.assertGreater(len(data), 20_000)  # An empty window packs into far less.

    def test_takes_a_screenshot(self):
        self.assert_screenshot()


class InVirtualEnvironment:
    """Installed by pip into an environment that is never activated."""

    venv_name = "venv"

    @classmethod
    def use_venv(cls):
        venv = cls.home / cls.venv_name
        cls.command, cls.python = venv / "bin/kernscope", venv / "bin/python"
        (cls.prefix,) = venv.glob("lib/python3*/site-packages/kernscope")

    def test_the_command_starts_no_python(self):
        self.assertEqual(self.command.read_bytes()[:4], b"\x7fELF")

    def test_view_says_how_to_get_the_viewer(self):
        self.record_kernels()
        refusal = self.machine.run(self.command, "view", "run.kscope", check=False)
        self.assertEqual(refusal.returncode, 1)
        self.assertIn("tarball", refusal.stderr)


class UnderPrefix:
    @classmethod
    def use_prefix(cls, prefix):
        cls.prefix, cls.command = prefix, prefix / "bin/kernscope"
        cls.for_python = {"PYTHONPATH": prefix / "share/kernscope/python"}
