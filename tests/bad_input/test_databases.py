import os
import sqlite3
import struct
import time
from contextlib import closing

from input_case import FIXTURES, InputCase, change

KERNELS = "CUPTI_ACTIVITY_KIND_KERNEL"
ENDLESS = "(WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n)"
PAGE = 4096


def query(path, sql):
    with closing(sqlite3.connect(path)) as database:
        return database.execute(sql).fetchall()


def with_repeated_pages(path, table):
    """Puts levels above the table's one page, in each of which all 500 children are the same."""
    [(root,)] = query(path, f"SELECT rootpage FROM sqlite_master WHERE name = '{table}'")
    contents = bytearray(path.read_bytes())
    place = slice((root - 1) * PAGE, root * PAGE)
    for _ in range(6):
        contents += contents[place]
        child = len(contents) // PAGE
        head = struct.pack(">BHHHBI", 5, 0, 500, PAGE - 5, 0, child)
        cells = struct.pack(">H", PAGE - 5) * 500
        contents[place] = (head + cells).ljust(PAGE - 5, b"\0") + struct.pack(">IB", child, 127)
    contents[28:32] = struct.pack(">I", len(contents) // PAGE)
    path.write_bytes(contents)
    return path


class Databases(InputCase):
    """Nothing in a schema is trusted, and nothing is changed."""

    def makers(self):
        yield KERNELS, lambda script="": self.foreign("nsys", script)
        yield "StringTable", lambda script="": self.foreign("nvprof", script)
        for table in ("_events", "_strings", "_checksums"):
            yield table, self.own

    def snapshot(self):
        return {
            path: (path.read_bytes(), path.stat().st_mtime_ns) for path in self.folder.iterdir()
        }

    def test_a_view_in_place_of_a_table(self):
        doubling = ", ".join(f"t{n + 1} AS (SELECT 1 FROM t{n}, t{n} b)" for n in range(60))
        for select in (
            f"SELECT {ENDLESS} AS id",
            f"WITH t0 AS (SELECT 1), {doubling} SELECT * FROM t60",
        ):
            for table, make in self.makers():
                path = make(f"DROP TABLE {table}; CREATE VIEW {table} AS {select}")
                self.assert_refused(path, f"{table} is a view")

    def test_a_virtual_table_in_place_of_a_table(self):
        for table, make in self.makers():
            declare = f"CREATE VIRTUAL TABLE {table} USING dbstat"
            path = make(
                f"DROP TABLE {table}; PRAGMA writable_schema = ON;"
                f"INSERT INTO sqlite_master VALUES ('table', '{table}', '{table}', 0, '{declare}')"
            )
            self.assert_refused(path, "virtual table")

    def test_a_column_that_is_computed(self):
        for column in ("gridX2 AS (hex(zeroblob(400000000)))", f"more DEFAULT '{'x' * 9999}'"):
            for table, make in self.makers():
                path = make(f"ALTER TABLE {table} ADD COLUMN {column}")
                self.assert_refused(path, f"{table} computes the column")

    def test_other_views_and_triggers_are_never_run(self):
        for table, make in self.makers():
            expected = self.report_on(make())
            script = f"CREATE VIEW extra AS SELECT {ENDLESS};"
            for action in ("INSERT", "UPDATE", "DELETE"):
                script += f"CREATE TRIGGER on_{action} AFTER {action} ON {table} "
                script += f"BEGIN SELECT {ENDLESS}; END;"
            self.assertEqual(self.assert_accepted(make(script)), expected)

    def test_pages_that_repeat_without_end(self):
        for path, table in (
            (self.foreign("nsys"), KERNELS),
            (self.foreign("nvprof"), "CUPTI_ACTIVITY_KIND_MARKER"),
            (self.own(), "_processes"),
        ):
            self.assert_refused(with_repeated_pages(path, table), "damaged")

    def test_one_long_name_for_many_rows(self):
        path = self.foreign(
            "nsys",
            "UPDATE StringIds SET value = hex(zeroblob(500000)) || 'x' WHERE id = 3;"
            "INSERT INTO NVTX_EVENTS (start, end, eventType, textId) WITH RECURSIVE n(i) AS "
            "(SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 99999) SELECT i, i + 1, 59, 3 FROM n",
        )
        self.assertIn("500-fold", self.kernscope("report", path).stderr)

    def test_reading_changes_no_file(self):
        for script in ("", "PRAGMA journal_mode = WAL"):
            for _, make in self.makers():
                path = make(script)
                before = self.snapshot()
                self.assertIsNotNone(self.report_on(path))
                self.assertEqual(self.snapshot(), before)

    def interrupted(self, path, script, suffix):
        """A copy of the database, and of the file beside it, taken in the middle of the script."""
        with closing(sqlite3.connect(path)) as database:
            database.executescript(script)
            self.save(path.with_name(path.name + suffix).read_bytes(), "copy" + suffix)
            return self.save(path.read_bytes(), "copy")

    def half_written(self, path, table):
        spill = "CREATE TABLE spill AS SELECT zeroblob(999999)"
        script = f"PRAGMA cache_size = 1; BEGIN; DELETE FROM {table}; {spill}"
        return self.interrupted(path, script, "-journal")

    def assert_refused_untouched(self, path, cause):
        before = self.snapshot()
        self.assert_refused(path, cause)
        self.assertEqual(self.snapshot(), before)

    def test_a_log_is_named_and_left(self):
        for table, make in self.makers():
            script = f"PRAGMA journal_mode = WAL; DELETE FROM {table}"
            self.assert_refused_untouched(self.interrupted(make(), script, "-wal"), "-wal file")

    def test_another_tools_journal_is_named_and_left(self):
        path = self.half_written(self.foreign("nsys"), KERNELS)
        self.assert_refused_untouched(path, "half written")
        link = self.folder / "link"
        link.symlink_to(path)
        self.assert_refused_untouched(link, "half written")

    def test_a_killed_writers_journal_is_rolled_back(self):
        expected = self.report_on(self.own())
        self.assertEqual(self.report_on(self.half_written(self.own(), "_events")), expected)

    def test_a_journal_that_names_another_file_is_refused(self):
        path = self.half_written(self.own(), "_events")
        name = bytes(self.save(b"keep", "notes"))
        journal = self.folder / "copy-journal"
        pages = journal.read_bytes()
        ending = struct.pack(">II", len(name), sum(name)) + pages[:8]
        journal.write_bytes(pages + struct.pack(">I", (1 << 30) // PAGE + 1) + name + ending)
        self.assert_refused_untouched(path, "not kernscope's")

    def test_a_pipe_in_place_of_a_journal(self):
        path = self.own()
        os.mkfifo(f"{path}-journal")
        self.assert_refused(path, "-journal is in the way")


class Contents(InputCase):
    """Cells that hold what their writer would never put there."""

    def test_text_in_place_of_a_number(self):
        for column in ("start", "bytes"):
            path = self.foreign("nsys", f"UPDATE CUPTI_ACTIVITY_KIND_MEMCPY SET {column} = 'n/a'")
            self.assert_refused(path, f"text where .{column}. should be a number")

    def test_a_changed_event_label_or_track(self):
        kernels = "label IN (SELECT id FROM _labels WHERE kind = 1)"
        for script in (
            f"UPDATE _events SET duration = duration - 1 WHERE {kernels}",
            "UPDATE _labels SET kind = 3 WHERE kind = 1",
            "UPDATE _tracks SET stream = 99 WHERE lane = 1",
        ):
            self.assert_refused(self.own(script), "not those that were written")
            self.assert_accepted(change(self.own(script), "DELETE FROM _checksums"))

    def test_the_damaged_one_of_several_is_named(self):
        damaged = self.own("UPDATE _events SET extra = 1")
        for command in (["report"], ["import", "-o", "both.kscope"]):
            done = self.kernscope(*command, FIXTURES[0], damaged)
            self.assertIn(f"{damaged}: the file is damaged", done.stderr)

    def test_a_collectors_pid_that_another_process_has_now(self):
        ids = f"host = '{os.uname().nodename}', collector = {os.getpid()}, program = 0"
        path, start = self.own(f"UPDATE _run SET finished = 0, {ids}"), time.monotonic()
        self.assertFalse(self.report_on(path)["complete"])
        self.assertLess(time.monotonic() - start, 50, "a collector is awaited for a minute")

    def test_text_may_be_redacted(self):
        path = self.own("UPDATE _run SET command = ''; UPDATE _strings SET text = upper(text)")
        totals = self.report_on(path)["totals"]
        self.assertEqual(totals["kernel_ns"], self.report_on(self.own())["totals"]["kernel_ns"])

    def test_values_out_of_range(self):
        copies = "label IN (SELECT id FROM _labels WHERE kind = 2)"
        for script, cause in (
            ("UPDATE _labels SET kind = 99 WHERE kind = 1", "damaged"),
            ("UPDATE _labels SET direction = 99", "damaged"),
            ("UPDATE _labels SET target = -1", "damaged"),
            ("UPDATE _labels SET name = name + (1 << 32)", "damaged"),
            ("UPDATE _events SET label = label + (1 << 32)", "damaged"),
            ("UPDATE _tracks SET process = 0, thread = 1 WHERE lane = 2", "damaged"),
            ("UPDATE _streams SET kind = 9", "damaged"),
            ("UPDATE _run SET dropped = 'many'", "damaged"),
            ("UPDATE _run SET dropped = -1", "damaged"),
            ("DROP TABLE _tracks", "damaged"),
            ("INSERT INTO _windows VALUES (0, 9, 3)", "damaged"),
            ("UPDATE _run SET origin_unix_ns = 9e18", "out of range"),
            (f"UPDATE _events SET value = 1 << 61 WHERE {copies}", "too large"),
        ):
            with self.subTest(script):
                self.assert_refused(self.own(script, FIXTURES[0]), cause)

    def test_a_job_that_cannot_be(self):
        self.assert_refused(self.own("INSERT INTO _job VALUES (0, -1, 0)"), "damaged")

    def test_a_sample_of_a_stack_that_is_not_there(self):
        samples = "label IN (SELECT id FROM _labels WHERE kind = 13)"
        path = self.own(f"DELETE FROM _checksums; UPDATE _events SET value = 99999 WHERE {samples}")
        self.assertIsNone(self.report_on(path))
