"""The wheel and the tarball of ./dev package, on this system and on a bare glibc 2.28."""

import os
import shutil
import subprocess
import sys
import time
import unittest

from machine import BUILD, GLIBC_2_28, ROOT, TOOLS_PYTHON, run
from main_job import (
    KERNELS_OF_DRIVER_API,
    InVirtualEnvironment,
    MainJob,
    OnThisSystem,
    UnderPrefix,
    WithViewer,
)


class Portable:
    def test_needs_only_glibc_2_28(self):
        run(sys.executable, "-B", ROOT / "scripts/portable/check_package.py", self.prefix)

    def test_names_no_folder_of_the_build(self):
        for file in filter(os.path.isfile, self.prefix.rglob("*")):
            self.assertFalse(bytes(ROOT) + b"/" in file.read_bytes(), file)

    def test_brings_its_libraries_licences(self):
        licences = self.prefix / "share/kernscope/licences"
        self.assertIn("Apache License", (licences / "simdjson/LICENSE").read_text())
        for name in ("elfutils", "fmt", "libstdcxx", "libzlib", "gnu", *self.further_licences):
            self.assertTrue(list((licences / name).iterdir()), name)


class FromWheel(Portable, InVirtualEnvironment):
    further_licences = ()

    @classmethod
    def pip_install(cls, *options, python):
        (wheel,) = BUILD.glob("dist/*-abi3-manylinux_2_28_x86_64.whl")
        pip = [TOOLS_PYTHON, "-m", "pip", "--python", python]
        cls.machine.run(*pip, "install", "--no-index", *options, shutil.copy(wheel, cls.home))

    @classmethod
    def install(cls):
        cls.machine.run(cls.python, "-m", "venv", "--without-pip", cls.venv_name)
        cls.pip_install(python=cls.venv_name)
        cls.use_venv()


class FromTarball(Portable, UnderPrefix, WithViewer):
    further_licences = ("qt6-main", "icu", "libfreetype6", "font-ttf-dejavu-sans-mono")
    folder = "moved"

    @classmethod
    def install(cls):
        (tarball,) = BUILD.glob("dist/*.tar.gz")
        run("tar", "-xzf", tarball, "-C", cls.home)
        (unpacked,) = cls.home.glob("kernscope-*")
        cls.use_prefix(unpacked.rename(cls.home / cls.folder))


class OnOldGlibc(MainJob):
    folders = GLIBC_2_28

    def test_the_glibc_is_2_28(self):
        look = "import os; print(os.confstr('CS_GNU_LIBC_VERSION'))"
        self.assertEqual(self.machine.run(self.python, "-c", look).stdout, "glibc 2.28\n")

    def assert_finds_cupti_in(self, folder, **variables):
        driver = self.home / "driver"
        without_cupti = shutil.ignore_patterns("libcupti*")
        shutil.copytree(self.home / "gpu", driver, ignore=without_cupti, dirs_exist_ok=True)
        variables["LD_LIBRARY_PATH"] = driver
        self.assertEqual(self.record("./driver_api", **variables)["totals"]["kernels"], 0)
        folder.mkdir(parents=True)
        self.addCleanup(shutil.rmtree, folder)
        shutil.copy(self.home / "gpu/libcupti.so.13", folder)
        report = self.record("./driver_api", **variables)
        self.assertEqual(report["totals"]["kernels"], KERNELS_OF_DRIVER_API)

    def test_finds_cupti_in_a_toolkit(self):
        toolkit = self.home / "cuda-13"
        self.assert_finds_cupti_in(toolkit / "extras/CUPTI/lib64", CUDA_HOME=toolkit)

    def test_finds_cupti_in_the_wheels_of_the_active_environment(self):
        active = self.home / "active"
        wheel = active / "lib/python3.10/site-packages/nvidia/cuda_cupti/lib"
        self.assert_finds_cupti_in(wheel, VIRTUAL_ENV=active)


class Wheel(FromWheel, OnThisSystem, unittest.TestCase):
    python = "/usr/bin/python3"

    def test_other_ways_to_install_it(self):
        user = ["--user", "--break-system-packages"]
        self.pip_install(*user, python="/usr/bin/python3")
        self.pip_install("--target", "target", python=self.python)
        (self.home / "link").symlink_to(self.command)
        for command in (".local/bin/kernscope", "target/bin/kernscope", "./link"):
            self.assertRegex(self.machine.run(command, "--version").stdout, r"^kernscope \d")

    def test_a_copy_of_the_command_says_what_is_wrong(self):
        shutil.copy(self.command, self.home / "gpu/copy")
        refusal = self.machine.run("gpu/copy", check=False)
        self.assertEqual(refusal.returncode, 127)
        self.assertIn("link to the command", refusal.stderr)


class WheelOnOldGlibc(FromWheel, OnOldGlibc, unittest.TestCase):
    venv_name = "env[1]{a,b}"

    def test_finds_cupti_in_a_wheel_beside_its_own(self):
        self.assert_finds_cupti_in(self.prefix.parent / "nvidia/cu13/lib")


class Tarball(FromTarball, OnThisSystem, unittest.TestCase):
    def test_java_marks_phases(self):
        shutil.copy(ROOT / "integrations/java/example/Example.java", self.home)
        jar = self.prefix / "share/kernscope/java/kernscope.jar"
        self.assert_phase(self.record("java", "-cp", jar, "Example.java"), "total", 3)

    def test_ignores_other_libraries_of_the_same_names(self):
        decoys = self.home / "decoys"
        decoys.mkdir()
        for name in ("libstdc++.so.6", "libz.so.1", "libQt6Core.so.6"):
            (decoys / name).write_text("no library")
        self.assert_screenshot(LD_LIBRARY_PATH=decoys)

    def start(self, *words, **options):
        process = subprocess.Popen(words, **options)
        self.addCleanup(process.communicate)
        self.addCleanup(process.terminate)
        return process

    def test_opens_a_window_on_x11(self):
        self.record_kernels()
        screen = ["-screen", "0", "1280x800x24", "-fbdir", self.home]
        server = self.start("Xvfb", "-displayfd", "1", *screen, stdout=subprocess.PIPE)
        number = int(server.stdout.readline())
        socket = f"/tmp/.X11-unix/X{number}"
        entrance = self.machine.entrance(DISPLAY=f":{number}") + ["--ro-bind", socket, socket]
        viewer = self.start(*entrance, self.command, "view", "run.kscope")
        deadline = time.monotonic() + 120
        # The screen is black at first, and smooth text brings in every shade.
        while len(set((self.home / "Xvfb_screen0").read_bytes()[4096:])) < 100:
            self.assertIsNone(viewer.poll())
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.2)


class TarballOnOldGlibc(FromTarball, OnOldGlibc, unittest.TestCase):
    folder = "moved to a name with spaces"
