"""The check that ./dev package makes of symbol versions and libraries must be able to fail."""

import sys
import tempfile
import unittest
from pathlib import Path

from machine import ROOT, run


class Check(unittest.TestCase):
    def faults(self, file, *options):
        """Those of a package of one shared object, `file`, linked with a made-up glibc."""
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            (folder / "versions").write_text("GLIBC_2.3 {old;}; GLIBC_2.100 {fresh;};")
            (folder / "c.c").write_text("void old() {} void fresh() {}")
            (folder / "use.c").write_text("void CALL(); void use() { CALL(); }")
            link = ["gcc", "-shared", "-fPIC", "-nostdlib", "-Wl,--no-as-needed"]
            versions = "-Wl,--version-script=versions,-soname=libc.so.6"
            run(*link, "c.c", versions, "-o", "c.so", cwd=folder)
            (folder / "package" / file).parent.mkdir(parents=True)
            run(*link, "use.c", "c.so", *options, "-o", f"package/{file}", cwd=folder)
            script = ROOT / "scripts/portable/check_package.py"
            done = run(sys.executable, "-B", script, folder / "package", check=False)
        self.assertEqual(done.returncode, 1 if done.stderr else 0)
        return done.stderr.strip()

    def test_versions_are_compared_as_numbers(self):
        self.assertEqual(self.faults("bin/a", "-DCALL=old"), "")
        self.assertEqual(self.faults("bin/a", "-DCALL=fresh"), "bin/a needs GLIBC_2.100")

    def test_a_library_must_be_in_the_package(self):
        fault = self.faults("bin/a", "-DCALL=old", "-lz")
        self.assertEqual(fault, "bin/a needs libz.so.1, which the package lacks")

    def test_no_folder_outside_is_searched(self):
        self.assertEqual(self.faults("bin/a", "-DCALL=old", "-Wl,-rpath,/b"), "bin/a looks in /b")

    def test_a_guest_brings_nothing_along(self):
        fault = self.faults("lib/a.so", "-DCALL=old", "-lstdc++")
        self.assertEqual(fault, "lib/a.so would bring libstdc++.so.6 into the user's program")
