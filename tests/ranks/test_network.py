"""Recording to a network file system: behind a shim, and on a FUSE mount where one can be made."""

import errno
import shutil
import subprocess
import time

from rank_case import APP, RankCase
from support import BUILD, KERNSCOPE


class NetworkCase(RankCase):
    def check_commands(self):
        self.record(*APP, "none", 2)
        self.record(*APP, "none", 3)
        self.assertTrue(self.report()["complete"])
        self.execute(KERNSCOPE, "import", "-o", "copy.kscope", self.recording)
        self.execute(KERNSCOPE, "export", "-o", "copy.json", "copy.kscope")
        kernels = self.report()["totals"]["kernels"]
        self.assertGreaterEqual(kernels, 3)
        self.assertEqual(self.report_on("copy.json")["totals"]["kernels"], kernels)
        variant = "a=" + " ".join(f"'{word}'" for word in APP) + " none {input}"
        self.execute(
            KERNSCOPE, "sweep", "-o", "s", "--repeats=1", "--variant", variant, "--inputs", 1
        )
        self.assertEqual(self.sql("PRAGMA integrity_check"), [("ok",)])
        names = {path.name for path in self.folder.iterdir()}
        self.assertEqual(names, {"run.kscope", "copy.kscope", "copy.json", "s"})
        for name in ("copy.kscope", "copy.json"):
            (self.folder / name).unlink()
        shutil.rmtree(self.folder / "s")

    def check_reading_harms_no_recording(self):
        self.recording.unlink(missing_ok=True)
        command = [KERNSCOPE, "-q", "-o", self.recording, *APP, "none", "100"]
        seen = set()
        with subprocess.Popen(command, env=self.environment, stderr=subprocess.PIPE) as recorder:
            while recorder.poll() is None:
                if self.recording.exists() and self.recording.stat().st_size > 0:
                    seen.add(self.report()["totals"]["calls"])
                time.sleep(0.05)
            self.assertEqual(recorder.stderr.read(), b"")
        self.assertGreater(len(seen), 1)
        self.assertTrue(self.report()["complete"])
        self.assertEqual(
            self.sql("SELECT count(*) FROM kernels WHERE duration_ns >= 20e6"), [(100,)]
        )


class Shim(NetworkCase):
    def use_locks(self, failure):
        self.environment.update(
            LD_PRELOAD=str(BUILD / "programs/libnetwork_shim.so"),
            NETWORK_FOLDER=str(self.folder.resolve()),
            NETWORK_LOCKS=str(failure),
            TMPDIR=str(self.folder),
        )

    def test_every_command_works_whatever_becomes_of_locks(self):
        for failure in (errno.ENOLCK, errno.ENOSYS, 0):
            with self.subTest(failure):
                self.use_locks(failure)
                self.check_commands()

    def test_a_recording_is_read_while_it_is_written(self):
        self.use_locks(errno.ENOLCK)
        self.check_reading_harms_no_recording()

    def writer_in_mid_transaction(self):
        self.record(*APP, "none", 2)
        script = (
            "import sqlite3, sys\n"
            "database = sqlite3.connect(sys.argv[1], isolation_level=None)\n"
            "database.executescript('PRAGMA synchronous = OFF; PRAGMA cache_spill = OFF; BEGIN')\n"
            "database.execute('UPDATE _run SET dropped = 5')\n"
            "database.execute('CREATE TABLE filler AS SELECT zeroblob(1e6) FROM _blocks')\n"
            "print(flush=True), input(), database.execute('COMMIT')"
        )
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        writer = subprocess.Popen([self.python, "-c", script, self.recording], **pipes)
        writer.stdout.readline()
        return writer

    def test_a_reader_on_another_machine_leaves_the_writer_s_journal_alone(self):
        with self.writer_in_mid_transaction() as writer:
            self.use_locks(0)
            self.assertTrue(self.report()["complete"])
            writer.communicate(b"\n")
        self.assertEqual(writer.returncode, 0)
        self.assertFalse(self.report()["complete"])

    def test_half_a_commit_is_rolled_back_once_its_writer_is_dead(self):
        with self.writer_in_mid_transaction() as writer:
            writer.kill()
        with self.recording.open("r+b") as file:
            file.seek(28)  # A commit writes the new count of pages first.
            file.write((100_000).to_bytes(4, "big"))
        self.use_locks(errno.ENOSYS)
        self.assertTrue(self.report()["complete"])
        self.assertEqual([path.name for path in self.folder.iterdir()], ["run.kscope"])

    def test_the_spool_stays_on_the_node(self):
        self.use_locks(0)
        where = ["sh", "-c", 'echo "$KERNSCOPE_SESSION"']
        self.assertNotIn(str(self.folder), self.record(*where).stdout)
        # Without room in /dev/shm, as in a container, TMPDIR would be next.
        small = [
            "unshare",
            "-m",
            "sh",
            "-c",
            'mount -t tmpfs -o size=64m x /dev/shm && exec "$@"',
            "",
        ]
        if subprocess.run([*small, "true"], capture_output=True).returncode == 0:
            done = self.execute(*small, KERNSCOPE, "-qf", "-o", self.recording, *where)
            self.assertRegex(done.stdout, "^/tmp/kernscope-spool-")


class Fuse(NetworkCase):
    def setUp(self):
        super().setUp()
        server, mount = self.folder / "server", self.folder / "mount"
        server.mkdir(), mount.mkdir()
        command = ["bindfs", "--no-allow-other", server, mount]
        if not shutil.which("bindfs") or subprocess.run(command, capture_output=True).returncode:
            self.skipTest("cannot mount with bindfs")
        self.addCleanup(subprocess.run, ["umount", "--lazy", mount], check=True)
        self.folder, self.recording = mount, mount / "run.kscope"

    def test_every_command_works(self):
        self.check_commands()

    def test_a_recording_is_read_while_it_is_written(self):
        self.check_reading_harms_no_recording()
