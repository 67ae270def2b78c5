"""Real launchers, on this machine's loopback, with ranks on the simulated GPU."""

import os
import shutil
import unittest

from rank_case import APP, RANK_PROGRAM, RankCase
from support import KERNSCOPE, NATIVE, needs, slow_tool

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
