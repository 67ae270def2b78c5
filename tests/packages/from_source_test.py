"""pip and cmake --install, from the sources."""

import os
import tempfile
import unittest

from machine import BUILD, CONDA, ROOT, THIS_SYSTEM, run
from main_job import InVirtualEnvironment, OnThisSystem, UnderPrefix, WithViewer


class CMakeInstall(UnderPrefix, WithViewer, OnThisSystem, unittest.TestCase):
    @classmethod
    def install(cls):
        run("cmake", "--install", BUILD, "--prefix", cls.home / "installed")
        cls.use_prefix((cls.home / "installed").rename(cls.home / "moved"))


class PipFromGit(InVirtualEnvironment, OnThisSystem, unittest.TestCase):
    """With this system's compiler and libraries, and CUDA's headers from NVIDIA's wheels."""

    @classmethod
    def install(cls):
        if not (ROOT / ".git").exists():
            raise unittest.SkipTest("the sources are no git checkout")
        run("/usr/bin/python3", "-m", "venv", cls.home / "venv")
        # Its folders have new names each time, so ccache would only fill up.
        variables = {**os.environ, "CCACHE_READONLY": "1"}
        run(cls.home / "venv/bin/pip", "install", f"git+file://{ROOT}", env=variables)
        cls.use_venv()


class PipInConda(InVirtualEnvironment, OnThisSystem, unittest.TestCase):
    """With environment.yml's. What is built so goes on using that environment's libraries."""

    folders = {**THIS_SYSTEM, str(CONDA): CONDA}

    @classmethod
    def install(cls):
        run(CONDA / "bin/python", "-m", "venv", "--without-pip", cls.home / "venv")
        pip = [ROOT / "dev", "conda", "python", "-m", "pip", "--python", cls.home / "venv"]
        # Beside the packages' build folders, it gets their objects from ccache.
        with tempfile.TemporaryDirectory(dir=BUILD / "package") as folder:
            run(*pip, "install", "--config-settings", f"build-dir={folder}", ".", cwd=ROOT)
        cls.use_venv()


class MissingNeeds(unittest.TestCase):
    def refusal(self, *options):
        with tempfile.TemporaryDirectory() as folder:
            done = run("cmake", "-S", ROOT, "-B", folder, "-G", "Ninja", *options, check=False)
        self.assertNotEqual(done.returncode, 0)
        return " ".join(done.stderr.split())

    def test_all_missing_libraries_are_named_at_once(self):
        absent = [f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ("fmt", "simdjson")]
        message = self.refusal(*absent)
        self.assertIn("apt-get install libfmt-dev libsimdjson-dev Without root", message)
        self.assertIn("environment.yml", message)

    def test_without_a_toolkit_it_says_how_to_leave_the_tests_out(self):
        message = self.refusal("-DCMAKE_DISABLE_FIND_PACKAGE_CUDAToolkit=ON")
        self.assertIn("-DKERNSCOPE_TESTS=OFF", message)
