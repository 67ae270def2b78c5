"""Real launchers, on this machine's loopback, with ranks on the simulated GPU."""

import os
import shlex
import shutil
import sqlite3
import subprocess
import sys
import unittest
from contextlib import closing
from xml.etree import ElementTree

from rank_case import APP, RANK_PROGRAM, RankCase
from support import BUILD, KERNSCOPE, NATIVE, needs, slow_tool

RANK_VARIABLES = ("RANK", "LOCAL_RANK", "WORLD_SIZE", "OMPI_", "PMI_", "PMIX_", "SLURM_")


class LauncherCase(RankCase):
    def setUp(self):
        super().setUp()
        for name in os.environ:
            if name.startswith(RANK_VARIABLES):
                del self.environment[name]

    def ranks(self):
        return [rank for (rank,) in self.sql("SELECT rank FROM processes ORDER BY 1")]

    def spins(self):
        return self.sql(
            "SELECT rank, count(*) FROM kernels JOIN processes USING (pid) "
            "WHERE duration_ns >= 20e6 GROUP BY 1"
        )


class Variables(LauncherCase):
    def test_each_launcher_names_its_ranks_and_the_innermost_counts(self):
        for variables, rank in (
            ("OMPI_COMM_WORLD_RANK=3", 3),
            ("PMI_RANK=4", 4),
            ("PMIX_RANK=9", 9),
            ("SLURM_PROCID=5", 5),
            ("RANK=6", 6),
            ("SLURM_PROCID=0 OMPI_COMM_WORLD_RANK=3", 3),
            ("SLURM_PROCID=0 PMI_RANK=4", 4),
            ("SLURM_PROCID=1 PMIX_RANK=1 RANK=6", 6),
            ("OMPI_COMM_WORLD_RANK=1 RANK=6 LOCAL_RANK=0", 6),
            ("RANK=0 OMPI_COMM_WORLD_RANK=3", 3),
            ("RANK=3rd", None),
            ("RANK=99999999999", None),
        ):
            with self.subTest(variables):
                self.record("env", *variables.split(), *APP, "none", 0)
                self.assertEqual(self.ranks(), [rank])

    def test_a_file_for_each_slurm_task_is_complete(self):
        for rank in (0, 1):
            task = ["env", f"SLURM_PROCID={rank}", "SLURM_STEP_NUM_TASKS=2"]
            self.execute(*task, KERNSCOPE, "-o", "r%q{SLURM_PROCID}.kscope", *APP, "none", 1)
            self.assertTrue(self.report_on(f"r{rank}.kscope")["complete"])
        self.merge("r0.kscope", "r1.kscope")
        self.assertEqual(self.spins(), [(0, 1), (1, 1)])

    def test_a_rank_s_file_is_not_merged_with_what_was_merged_from_it(self):
        self.test_a_file_for_each_slurm_task_is_complete()
        for files in (["r0.kscope", "r0.kscope"], ["r1.kscope", self.recording]):
            with self.assertRaisesRegex(AssertionError, "files 1 and 2 both hold the same run"):
                self.execute(KERNSCOPE, "report", *files)

    def test_each_machine_lacks_the_other_s_ranks_until_they_are_merged(self):
        launcher = 'for rank in $0; do RANK=$rank WORLD_SIZE=6 "$@"; done'
        for name, ranks in (("a", "0 1"), ("b", "2 3"), ("c", "4 5")):
            self.execute(KERNSCOPE, "-o", name, "sh", "-c", launcher, ranks, *APP, "none", 0)
        for files, missing in (("b", "ranks 0-1, 4-5"), ("ac", "ranks 2-3"), ("abc", None)):
            self.merge(*files)
            self.assertEqual(self.report()["complete"], missing is None)
            self.assertRegex(self.notice("missing-ranks"), f"of {missing} is" if missing else "^$")

    def test_a_launcher_whose_ranks_all_run_elsewhere(self):
        self.write("srun", "#!/bin/sh\n").chmod(0o755)
        self.record("./srun", "-n", "8", "./app")
        self.assertIn("No rank ran on this machine", self.notice("no-ranks"))
        self.assertFalse(self.report()["complete"])


class Endings(LauncherCase):
    WORK = "import gpu; gpu.warm_up(); gpu.launch(100); gpu.read_back(); "

    def run_rank(self, rank, size, script):
        variables = {**self.environment, "RANK": str(rank), "WORLD_SIZE": str(size)}
        command = [sys.executable, "-S", "-c", "import os, time; " + script]
        subprocess.run(
            [KERNSCOPE, "-q", "-o", f"r{rank}.kscope", *command],
            cwd=self.folder,
            env=variables,
            capture_output=True,
        )
        return f"r{rank}.kscope"

    def told(self, *files):
        return {row["id"]: row["text"] for row in self.report_on(*files)["notices"]}

    def failed_job(self):
        """Rank 3 dies before it uses CUDA, and ranks 2 and 6 leave no file."""
        scripts = {0: self.WORK, 1: self.WORK + "os.kill(os.getpid(), 9)", 3: "os.abort()"}
        scripts |= {4: self.WORK + "os._exit(7)", 5: self.WORK + "os._exit(7)"}
        return [self.run_rank(rank, 7, script) for rank, script in scripts.items()]

    SENTENCES = {
        "missing-ranks": "The job has 7 ranks, and nothing of ranks 2, 6 is in these files.",
        "killed": "Rank 1: The program was killed by SIGKILL. "
        "Rank 3: The program was killed by SIGABRT.",
        "failed-ranks": "Ranks 4-5: The program ended with exit code 7.",
    }

    def assert_says_all(self, text):
        for sentence in self.SENTENCES.values():
            self.assertIn(sentence, " ".join(text.split()))

    def test_report_and_import_name_absent_and_failed_ranks(self):
        files = self.failed_job()
        self.assert_says_all(self.execute(KERNSCOPE, "report", *files).stdout)
        imported = self.execute(KERNSCOPE, "import", "-o", self.recording, *files)
        self.assert_says_all(imported.stderr)
        for given in (files, [self.recording]):
            self.assertLessEqual(self.SENTENCES.items(), self.told(*given).items())
            report = self.report_on(*given)
            self.assertEqual(report["run"]["ending"], "signal SIGKILL")
            self.assertFalse(report["complete"])
        again = self.told(self.recording, self.run_rank(2, 7, self.WORK))
        for name in ("killed", "failed-ranks"):
            self.assertEqual(again[name], self.SENTENCES[name])

    @needs(BUILD / "bin/kernscope-view")
    def test_the_viewer_names_them(self):
        picture = ["--size=3000x1200", "--screenshot=out.svg"]
        self.execute(KERNSCOPE, "view", *picture, *self.failed_job())
        svg = ElementTree.parse(self.folder / "out.svg").getroot()
        self.assert_says_all(" ".join(svg.itertext()))

    def test_a_rank_that_was_killed_with_its_collector_on_another_machine(self):
        ours = self.run_rank(0, 3, self.WORK)
        (self.folder / "its-spool").mkdir()
        self.environment["KERNSCOPE_SPOOL"] = str(self.folder / "its-spool")
        wait = "[time.sleep(0.01) for _ in iter(lambda: b'of rank 2' in read(), True)]; "
        script = "read = lambda: open('r2.kscope', 'rb').read(); " + wait + "time.sleep(0.1); "
        killed = self.run_rank(2, 3, script + "os.kill(os.getppid(), 9); os._exit(0)")
        shutil.rmtree(self.environment.pop("KERNSCOPE_SPOOL"))
        told = self.told(ours, killed)
        self.assertRegex(told["unfinished"], "^Rank 2: The collector was killed")
        self.assertIn("nothing of rank 1 is", told["missing-ranks"])

    def test_merging_in_stages_misses_no_rank_that_has_a_file(self):
        scripts = {0: self.WORK, 4: self.WORK} | dict.fromkeys((1, 2, 5), "os._exit(3)")
        files = {rank: self.run_rank(rank, 7, script) for rank, script in scripts.items()}
        for name, ranks in (("first", (0, 4)), ("second", (1, 2, 5))):
            self.execute(KERNSCOPE, "import", "-o", name, *(files[rank] for rank in ranks))
        for given in (files.values(), ["first", "second"]):
            told = self.told(*given)
            self.assertIn("7 ranks, and nothing of ranks 3, 6 is", told["missing-ranks"])
            self.assertRegex(told["failed-ranks"], "^Ranks 1-2, 5: .* exit code 3")
            self.assertRegex(told["silent-ranks"], "^Ranks 1-2, 5 ran")

    def test_a_merge_does_not_depend_on_the_words_of_notices(self):
        files = [self.run_rank(0, 4, self.WORK), self.run_rank(2, 4, "")]
        for name in files:
            with closing(sqlite3.connect(self.folder / name)) as database, database:
                database.execute("UPDATE _notices SET text = 'redacted'")
        self.assertIn("4 ranks, and nothing of ranks 1, 3 is", self.told(*files)["missing-ranks"])

    def run_node(self, node, script):
        """As `srun kernscope torchrun` does on two machines, of which each has two ranks."""
        worker = shlex.join([sys.executable, "-S", "-c", self.WORK])
        self.write("work", f"#!/bin/sh\nexec {worker}\n").chmod(0o755)
        rank = "rank() { LOCAL_RANK=$1 RANK=$((SLURM_PROCID*2 + $1)) WORLD_SIZE=4 ${2:-./work}; }; "
        subprocess.run(
            [KERNSCOPE, "-f", "-o", f"n{node}.kscope", "sh", "-c", rank + script],
            cwd=self.folder,
            env={**self.environment, "SLURM_PROCID": str(node), "SLURM_STEP_NUM_TASKS": "2"},
            capture_output=True,
        )
        return f"n{node}.kscope"

    def test_a_machine_s_number_is_not_taken_for_a_rank(self):
        first = self.run_node(0, "rank 0; rank 1")
        told = self.told(first, self.run_node(1, "exit 1"))
        self.assertEqual(told["failed-ranks"], "File 2: The program ended with exit code 1.")
        self.assertIn("4 ranks, and nothing of ranks 2-3 is", told["missing-ranks"])

        told = self.told(first, self.run_node(1, "rank 0; rank 1 /bin/false"))
        self.assertEqual(told["failed-ranks"], "Ranks 2-3: The program ended with exit code 1.")
        self.assertNotIn("missing-ranks", told)

    def test_nor_when_its_collector_was_killed(self):
        first = self.run_node(0, "rank 0; rank 1")
        (self.folder / "its-spool").mkdir()
        self.environment["KERNSCOPE_SPOOL"] = str(self.folder / "its-spool")
        committed = "grep -q 'ranks 0-1 is [r]ecorded' n1.kscope && ! test -e n1.kscope-journal"
        wait = f"for _ in $(seq 600); do {committed} && break; sleep 0.05; done"
        killed = self.run_node(1, f"rank 0; rank 1; {wait}; kill -KILL $PPID")
        shutil.rmtree(self.environment.pop("KERNSCOPE_SPOOL"))
        self.assertRegex(self.told(first, killed)["unfinished"], "^Ranks 2-3: The collector was")
        self.assertNotIn("own-rank", self.told(killed))
        self.assertIn("4 ranks, and nothing of ranks 0-1 is", self.told(killed)["missing-ranks"])

    def test_a_rank_that_never_uses_the_gpu_is_not_absent(self):
        files = [self.run_rank(0, 2, ""), self.run_rank(1, 2, self.WORK)]
        self.assertTrue(self.report_on(*files)["complete"])
        self.assertEqual(
            self.told(files[1])["own-rank"], "The job has 2 ranks, and this file is of rank 1."
        )


@unittest.skipUnless(shutil.which("ompi_info"), "no Open MPI")
class OpenMpi(LauncherCase):
    def setUp(self):
        super().setUp()
        self.environment.update(
            OMPI_ALLOW_RUN_AS_ROOT="1",
            OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1",
            OMPI_MCA_rmaps_base_oversubscribe="1",
            OMPI_MCA_hwloc_base_binding_policy="none",
            OMPI_MCA_mpi_yield_when_idle="1",
            OMPI_MCA_pml="ob1",
            OMPI_MCA_btl="self,vader",
            OMPI_MCA_oob_tcp_if_include="lo",
        )

    def test_one_recording_holds_the_ranks_alone_and_names_the_straggler(self):
        self.record("mpirun", "-n", 4, *APP, "mpi", 8, 2)
        self.assertEqual(self.ranks(), [0, 1, 2, 3])
        self.assertEqual(self.spins(), [(rank, 8) for rank in range(4)])
        self.assertTrue(self.report()["complete"])
        self.assertRegex(self.imbalance(self.recording)["evidence"], r"^[^.]*rank 2")

    @needs(NATIVE)
    def test_a_file_for_each_rank(self):
        each = [KERNSCOPE, "-q", "-o", "r%q{OMPI_COMM_WORLD_RANK}.kscope"]
        self.execute("mpirun", "-n", 3, *each, *APP, "marked-mpi", 8, 1)
        self.merge(*(f"r{rank}.kscope" for rank in range(3)))
        self.assertEqual(self.spins(), [(rank, 8) for rank in range(3)])
        self.assertEqual(self.notices(), {"one-clock"})
        self.assertRegex(self.imbalance(self.recording)["evidence"], r"^[^.]*rank 1")

    def test_ranks_on_another_machine_are_missed_aloud(self):
        # It stands in for ssh: the daemon runs here, but knows nothing of the recording.
        agent = self.write(
            "elsewhere",
            """
            #!/bin/sh
            shift
            KERNSCOPE_SESSION= LD_PRELOAD= exec sh -c "$*"
            """,
        )
        agent.chmod(0o755)
        hosts = ["--mca", "plm_rsh_agent", agent, "--host", "localhost:2,127.0.0.2:2"]
        self.record("mpirun", *hosts, "-n", 4, *APP, "none", 1)
        self.assertEqual(self.ranks(), [0, 1])
        self.assertIn("4 ranks, and nothing of ranks 2-3", self.notice("missing-ranks"))
        self.assertFalse(self.report()["complete"])


@needs(slow_tool("torch", "torchrun"))
class Torchrun(LauncherCase):
    def test_one_recording_holds_the_ranks_alone_and_names_the_straggler(self):
        self.environment["GLOO_SOCKET_IFNAME"] = "lo"
        meeting = ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
        torchrun = [slow_tool("torch", "torchrun"), *meeting, "--nproc-per-node=2"]
        self.record("--annotate", *torchrun, RANK_PROGRAM, "gloo", 8, 1)
        self.assertEqual(self.ranks(), [0, 1])
        self.assertEqual(self.spins(), [(0, 8), (1, 8)])
        self.assertTrue(self.report()["complete"])
        self.assertRegex(self.imbalance(self.recording)["evidence"], r"^[^.]*rank 1")
