import re
import sqlite3
from contextlib import closing

from input_case import FIXTURES, InputCase
from support import ROOT


def query(path, sql):
    with closing(sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True)) as database:
        return database.execute(sql).fetchall()


def schema_of(path):
    """All tables, and the columns of the documented views."""
    tables = query(path, "SELECT name, sql FROM sqlite_master WHERE type = 'table'")
    views = query(path, "SELECT name FROM sqlite_master WHERE type = 'view' AND name GLOB '[a-z]*'")
    columns = {
        name: [row[1] for row in query(path, f"PRAGMA table_info({name})")] for (name,) in views
    }
    return dict(tables), columns


class Fixtures(InputCase):
    def imported(self, fixture):
        self.assertEqual(
            self.kernscope("import", fixture, "-f", "-o", self.recording).returncode, 0
        )
        return self.recording

    def test_each_version_up_to_the_present_has_one(self):
        [(present,)] = query(self.imported(FIXTURES[0]), "PRAGMA user_version")
        versions = {path.name: query(path, "PRAGMA user_version")[0][0] for path in FIXTURES}
        self.assertEqual(versions, {f"format-{n}.kscope": n for n in range(1, present + 1)})

    def test_the_present_schema_is_that_of_the_newest(self):
        self.assertEqual(
            schema_of(self.imported(FIXTURES[0])),
            schema_of(FIXTURES[-1]),
            "a change to the schema needs a new format version and its fixture; see docs/format.md",
        )

    def test_the_report_has_the_sums_that_sql_gives(self):
        for fixture in FIXTURES:
            report = self.assert_accepted(self.own(fixture=fixture))
            self.assertTrue(report["complete"])
            for name, sql in {
                "kernels": "count(*) FROM kernels",
                "kernel_ns": "sum(duration_ns) FROM kernels",
                "copy_bytes": "sum(bytes) FROM copies",
                "memsets": "count(*) FROM memsets",
                "calls": "count(*) FROM calls",
                "ranges": "count(*) FROM ranges",
            }.items():
                self.assertEqual([(report["totals"][name],)], query(fixture, "SELECT " + sql), name)

    def test_every_row_of_every_view_survives_a_reading(self):
        # An import moves the times to start at 0, as these do, and may number the sites anew.
        for fixture in FIXTURES:
            copy = self.imported(fixture)
            for view, columns in schema_of(fixture)[1].items():
                kept = ", ".join(set(columns) - {"site", "frame", "caller"})
                sql = f"SELECT {kept} FROM {view}"
                with self.subTest(fixture.name, view=view):
                    self.assertCountEqual(query(copy, sql), query(fixture, sql))

    def test_the_newest_has_all_that_its_format_added(self):
        for table in ("samples", "frames", "allocations", "_zoom1_parts", "_checksums"):
            self.assertGreater(query(FIXTURES[-1], f"SELECT count(*) FROM {table}")[0][0], 0, table)

    def test_the_page_has_every_version_view_and_column(self):
        page = (ROOT / "docs/format.md").read_text()
        words = set(re.findall(r"`(\w+)`", page))
        words |= {f"caller_{name}" for name in ("file", "line", "function")}
        for view, columns in schema_of(FIXTURES[-1])[1].items():
            self.assertEqual({view, *columns} - words, set(), view)
        self.assertIn(f"now {len(FIXTURES)},", page)
        for version in range(1, len(FIXTURES) + 1):
            self.assertIn(f"\n| {version} | ", page)
