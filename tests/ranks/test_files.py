"""A file for each rank, from generated jobs whose offsets and stragglers are known."""

import gzip
import json
import re
import shutil
import sqlite3
from contextlib import closing

from generated import ALL_REDUCE, COMPUTE, SKEW, Job
from rank_case import RankCase
from support import KERNSCOPE, SHARED, needs

MINUTE = 60_000_000
NCCL = [SHARED / f"traces/kineto/nccl-rank{rank}.json.gz" for rank in (0, 1)]
SAXPY = SHARED / "traces/nsys/saxpy-mpi-a100.sqlite"


class Clocks(RankCase):
    def starts(self, which="min"):
        """Of each rank's work, in microseconds after the lowest rank's."""
        rows = self.sql(
            f"SELECT {which}(start_ns) / 1000 FROM kernels JOIN processes USING (pid) "
            "WHERE kernels.name NOT LIKE 'nccl%' GROUP BY rank ORDER BY rank"
        )
        return [start - rows[0][0] for (start,) in rows]

    def assert_together(self, which="min", within=SKEW):
        self.assertLessEqual(max(map(abs, self.starts(which))), within, self.starts(which))

    def test_offsets_of_any_size_are_taken_out(self):
        for wait in (ALL_REDUCE, "MPI_Allreduce", "gloo:all_reduce", "barrier"):
            for jitter in (0, 100):
                with self.subTest(wait=wait, jitter=jitter):
                    job = Job(5, wait=wait, jitter=jitter)
                    job.offsets = {1: 300, 2: -7_000, 3: 3 * MINUTE, 4: -600 * MINUTE}
                    self.merge(*reversed(job.write_all(self.folder)))
                    self.assert_together()
                    self.assertRegex(
                        self.notice("clocks-aligned"),
                        r"ranks 0-4 .* 50 collectives, and shifted by up to 36,?000 s\. "
                        r"Half .* to [12]\.00 us, and 95% to [1-4]\.00 us",
                    )
                    self.assertEqual(self.notice("wall-clocks"), "")

    def test_captures_may_begin_and_end_at_different_steps(self):
        for seed in range(10):
            for offset, jitter in ((MINUTE, 100), (0, 100), (0, 0)):
                with self.subTest(seed=seed, offset=offset, jitter=jitter):
                    job = Job(3, steps=120, seed=seed, jitter=jitter)
                    job.offsets = {1: offset, 2: -offset}
                    self.merge(
                        job.write(self.folder, 0, range(20, 120)),
                        job.write(self.folder, 1, range(0, 120)),
                        job.write(self.folder, 2, range(70, 120)),
                    )
                    self.assert_together("max")

    def test_drift_shows_in_the_residual(self):
        job = Job(2, steps=3000)
        job.offsets, job.drifts = {1: MINUTE}, {1: 100e-6}
        self.merge(*job.write_all(self.folder))
        drift = 3000 * (COMPUTE + 170) * 100e-6
        self.assertAlmostEqual(self.starts()[1], -drift / 2, delta=10)
        typical = re.search(r"3,000 coll.* agree to (\d+) us", self.notice("clocks-aligned"))
        self.assertAlmostEqual(int(typical[1]), drift / 4, delta=10)

    def test_without_collectives_it_says_that_only_wall_clocks_were_there(self):
        for wait in (None, "MPI_Iallreduce", "MPI_Bcast", "nccl:all_reduce"):
            job = Job(2, wait=wait)
            job.offsets = {1: 5_000}
            self.merge(*job.write_all(self.folder))
            self.assertEqual(self.starts(), [0, 5_000])
            self.assertIn("Only wall clocks place ranks 0-1", self.notice("wall-clocks"))

    def test_unrelated_collectives_shift_nothing(self):
        for seed in range(20):
            steps = (5, 30, 300, 1000)[seed % 4]
            one, other = (Job(2, steps, seed=seed + 50 * side, jitter=20_000) for side in (0, 1))
            self.merge(one.write(self.folder, 0), other.write(self.folder, 1))
            self.assertEqual(self.notice("clocks-aligned"), "", seed)

    def test_two_captures_of_one_rank_stay_apart(self):
        job = Job(2, steps=100)
        job.offsets = {1: MINUTE}
        self.merge(
            *(
                job.write(self.folder, rank, range(first, first + 30), f"{rank}-{first}.json")
                for rank in (0, 1)
                for first in (0, 70)
            )
        )
        self.assert_together("min")
        self.assert_together("max")

    def on_hosts(self, job, hosts):
        for rank, (file, host) in enumerate(zip(job.write_all(self.folder), hosts)):
            self.merge(file)
            with closing(sqlite3.connect(self.recording)) as database, database:
                database.execute("UPDATE _run SET host = ?", (host,))
            yield self.recording.rename(self.folder / f"{rank}.kscope")

    def test_one_host_has_one_clock(self):
        job = Job(4)
        job.offsets = {1: 40, 2: MINUTE, 3: MINUTE + 40}
        self.merge(*self.on_hosts(job, "aabb"))
        for start, expected in zip(self.starts(), (0, 40, 0, 40)):
            self.assertAlmostEqual(start, expected, delta=SKEW)
        self.merge(self.folder / "0.kscope", self.folder / "1.kscope")
        self.assertEqual(self.starts(), [0, 40])
        self.assertEqual(self.notices(), {"one-clock", "missing-ranks"})

    @needs(*NCCL)
    def test_real_ranks_agree_and_are_found_again_when_moved(self):
        self.merge(*NCCL)
        # Five of the ten ends coincide, to 0, 8, 55, 189 and 332 us; the traces lack the partners
        # of the others.
        self.assertRegex(
            self.notice("clocks-aligned"), r"5 collectives, and needed no shift.* 55.0 us.* 332 us"
        )
        recorded = self.starts()
        with gzip.open(NCCL[1]) as file:
            trace = json.load(file)
        for offset in (3_000, -40_000, 2 * MINUTE):
            events = [{**event, "ts": event["ts"] + offset} for event in trace["traceEvents"]]
            moved = self.write("moved.json", json.dumps({**trace, "traceEvents": events}))
            self.merge(NCCL[0], moved)
            self.assertEqual(self.starts(), recorded)
        self.assertIsNone(self.imbalance(*NCCL))

    @needs(SAXPY)
    def test_nsys_gives_rank_host_and_mpi_calls(self):
        self.merge(SAXPY)
        self.assertEqual(self.sql("SELECT rank FROM processes"), [(0,)])
        ends = [900_000_000, 1_130_000_000, 1_310_000_000, 1_777_000_000]
        files = []
        for rank in (1, 2):
            files.append(shutil.copyfile(SAXPY, self.folder / f"{rank}.sqlite"))
            with closing(sqlite3.connect(files[-1])) as database, database:
                database.executescript(f"""
                    CREATE TABLE MPI_RANKS AS SELECT globalTid, {rank} AS rank FROM NVTX_EVENTS;
                    CREATE TABLE MPI_COLLECTIVES_EVENTS (start, end, globalTid, textId);
                    INSERT INTO StringIds VALUES (999999, 'MPI_Barrier');
                    UPDATE TARGET_INFO_SYSTEM_ENV SET value = 'node{rank}' WHERE name = 'Hostname';
                    UPDATE TARGET_INFO_SESSION_START_TIME
                        SET utcEpochNs = utcEpochNs + {rank}00000000;
                """)
                database.executemany(
                    "INSERT INTO MPI_COLLECTIVES_EVENTS "
                    "SELECT ?1 - 1000, ?1, min(globalTid), 999999 FROM NVTX_EVENTS",
                    [(end,) for end in ends],
                )
        self.merge(*files)
        self.assertEqual(self.starts(), [0, 0])
        self.assertRegex(self.notice("clocks-aligned"), "ranks 1-2 .* 4 coll.* up to 100 ms")


class Stragglers(RankCase):
    def test_more_compute_is_named_wherever_the_others_wait(self):
        for wait in (ALL_REDUCE, "MPI_Barrier", "MPI_Waitall", "MPI_Recv", None):
            with self.subTest(wait=wait):
                job = Job(4, wait=wait)
                job.extra_compute, job.offsets = {2: 1_000}, {1: MINUTE}
                found = self.imbalance(*job.write_all(self.folder))
                self.assertRegex(found["evidence"], r"^[^.]*rank 2")
                self.assertEqual(found["title"], "Share the work equally")
                # Equal shares take 250 us of each step's 1,000.
                self.assertAlmostEqual(found["saving_ns"], 50 * 750_000, delta=1_500_000)

    def test_a_slow_host_is_named_though_another_rank_computes_more(self):
        for wait in (ALL_REDUCE, "MPI_Allreduce"):
            with self.subTest(wait=wait):
                job = Job(4, wait=wait)
                job.extra_host, job.extra_compute = {3: 4_000}, {0: 1_000}
                found = self.imbalance(*job.write_all(self.folder))
                self.assertEqual(found["where"], "rank 3")
                self.assertEqual(found["title"], "Speed up the straggler's host")

    def test_equal_ranks_have_none(self):
        for wait in (ALL_REDUCE, "MPI_Barrier", None):
            job = Job(4, wait=wait, jitter=3_000)
            files = job.write_all(self.folder)
            self.assertIsNone(self.imbalance(*files))
            files[1] = job.write(self.folder, 1, range(47))
            self.assertIsNone(self.imbalance(*files))


class AbsentRanks(RankCase):
    def test_traces_give_the_size_of_their_job(self):
        files = Job(5, steps=2).write_all(self.folder)
        self.assertTrue(self.report_on(files[1])["complete"])
        self.merge(files[1], files[2])
        self.assertIn("has 5 ranks, and nothing of ranks 0, 3-4 is", self.notice("missing-ranks"))
        self.assertFalse(self.report_on(self.recording, files[0], files[3])["complete"])
        self.assertTrue(self.report_on(self.recording, files[0], *files[3:])["complete"])

    def test_without_a_size_the_gaps_are_told(self):
        files = Job(5, steps=2).write_all(self.folder)
        for file in files:
            file.write_text(file.read_text().replace("world_size", "other"))
        self.merge(files[0], files[3])
        self.assertIn("at least 4 ranks, and nothing of ranks 1-2", self.notice("missing-ranks"))
        self.assertTrue(self.report_on(*files[:2])["complete"])


class ManyRanks(RankCase):
    def limited(self, *arguments):
        """Under 64 descriptors. Gives the peak of memory in megabytes."""
        script = (
            "import resource, subprocess, sys\n"
            "resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))\n"
            "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)\n"
            "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
        )
        return int(self.execute(self.python, "-c", script, KERNSCOPE, *arguments).stdout) / 1000

    def test_128_ranks_merge_in_little_memory_and_few_descriptors(self):
        job = Job(128, steps=40)
        job.offsets = {rank: (rank - 64) * 1_234_567 for rank in range(128)}
        job.extra_host = {77: 1_000}
        files = job.write_all(self.folder)
        self.assertLess(self.limited("import", "-o", self.recording, *files), 64)
        self.assertLess(self.limited("report", *files), 128)
        # All had the pid 7, and a join must not mix them up.
        self.assertEqual(self.kernels_by_rank(), [(rank, 80) for rank in range(128)])
        ends = self.sql("SELECT max(end_ns) - min(end_ns) FROM kernels WHERE correlation = 2")
        self.assertLessEqual(ends[0][0], 2_000 * SKEW)
        self.assertEqual(self.imbalance(self.recording)["where"], "rank 77")
