import gzip
import json
import random

from input_case import FIXTURES, KINETO, InputCase

SUMS = ("kernels", "kernel_ns", "copies", "copy_bytes", "memsets", "calls", "ranges")


def sums(report):
    return [report["totals"][name] for name in SUMS]


def with_flip(contents, place, bit):
    changed = bytearray(contents)
    changed[place] ^= 1 << bit
    return changed


class Damage(InputCase):
    def test_an_empty_file_is_refused(self):
        for contents in (b"", b" \r\n", b"\xef\xbb\xbf", gzip.compress(b"")):
            self.assert_refused(self.save(contents), "empty")

    def test_a_foreign_file_is_refused(self):
        for contents, cause in (
            (b"\x89PNG\r\n\x1a\n", "not a kernscope"),
            (b"\x7fELF" + bytes(999), "not a kernscope"),
            (b'{"name": "package"}', "not a PyTorch trace"),
            (b'[{"ph": "X", "cat": "browser", "ts": 1, "dur": 1}]', "no events of the PyTorch"),
            (b"[1, 2]", "not a JSON object"),
        ):
            self.assert_refused(self.save(contents), cause)
        self.assert_refused(self.foreign("nsys", "DROP TABLE StringIds"), "not from kernscope")

    def test_a_newer_format_is_refused(self):
        newer = len(FIXTURES) + 1
        path = self.own(f"PRAGMA user_version = {newer}; DROP TABLE _run")
        self.assert_refused(path, f"format {newer}.*upgrade")

    def test_a_file_that_is_cut_short_is_refused(self):
        chance = random.Random(1)
        for name, whole in self.sound_files().items():
            for contents in (whole.rstrip(b"\n"), gzip.compress(whole)):
                size = len(contents)
                with self.subTest(name, size=size):
                    for length in (size - 1, size // 2):
                        self.assert_refused(self.save(contents[:length]), "cut short")
                    for length in (1, 16, 100, *chance.sample(range(size), 10)):
                        self.assertIsNone(self.report_on(self.save(contents[:length])), length)

    def check_changes(self, whole, changed_copies):
        expected = sums(self.report_on(self.save(whole)))
        refused = 0
        for number, changed in enumerate(changed_copies):
            report = self.report_on(self.save(changed))
            refused += report is None
            if report is not None:
                self.assertEqual(sums(report), expected, f"copy {number}")
        self.assertGreater(refused, 0)

    def test_a_changed_bit_in_a_recording_changes_no_sum(self):
        whole, chance = FIXTURES[-1].read_bytes(), random.Random(2)
        used = [place for place, byte in enumerate(whole) if byte != 0]
        places = chance.sample(used, 300)
        self.check_changes(whole, (with_flip(whole, at, chance.randrange(8)) for at in places))

    def test_a_lost_sector_changes_no_sum(self):
        for whole in (path.read_bytes() for path in FIXTURES[1:]):
            ends = range(4096, len(whole) + 1, 4096)
            self.check_changes(whole, (whole[: at - 512] + bytes(512) + whole[at:] for at in ends))

    def test_a_changed_bit_in_gzip_changes_no_sum(self):
        whole = gzip.compress(KINETO, mtime=0)
        self.check_changes(whole, (with_flip(whole, at, at % 8) for at in range(0, len(whole), 9)))

    def test_a_changed_bit_in_a_file_without_checksums_gives_a_report_or_a_refusal(self):
        chance = random.Random(3)
        for name, whole in self.sound_files().items():
            used = [place for place, byte in enumerate(whole) if byte != 0]
            for place in chance.sample(used, 15):
                with self.subTest(name, place=place):
                    list(self.every_command(self.save(with_flip(whole, place, place % 8))))

    def test_a_record_without_a_time_makes_the_report_incomplete(self):
        for path in (
            self.save(KINETO.replace(b'"dur": 0.02', b'"dur": "soon"')),
            self.foreign("nsys", "UPDATE CUPTI_ACTIVITY_KIND_KERNEL SET end = NULL WHERE end > 99"),
        ):
            report = self.report_on(path)
            self.assertEqual((report["complete"], report["totals"]["kernel_ns"]), (False, 10))


def in_reverse(value):
    if isinstance(value, dict):
        return {key: in_reverse(value[key]) for key in reversed(value)}
    return [in_reverse(item) for item in value] if isinstance(value, list) else value


class SavedAgain(InputCase):
    def test_json_gives_the_same_report(self):
        expected, trace = self.report_on(self.save(KINETO)), json.loads(KINETO)
        self.assertEqual(sums(expected), [2, 30, 1, 4096, 0, 3, 1])
        for name, contents in {
            "byte-order mark": b"\xef\xbb\xbf" + KINETO,
            "CRLF": json.dumps(trace, indent="\t").replace("\n", "\r\n").encode(),
            "sorted keys": json.dumps(trace, sort_keys=True).encode(),
            "reversed keys": json.dumps(in_reverse(trace)).encode(),
            "one line": json.dumps(trace, separators=(",", ":")).encode(),
        }.items():
            self.assertEqual(self.report_on(self.save(contents)), expected, name)

    def test_a_table_of_stages_gives_the_same_report(self):
        trace = self.save(KINETO)
        for table in (
            b"sort k\n",
            b"\xef\xbb\xbfStage;Pattern\r\nsort;k\r\n",
            b"pattern,stage\nk,sort",
        ):
            options = ("--stages", self.save(table, "stages"), "--print-stages", "--format", "csv")
            self.assertIn('"sort"', self.kernscope("report", *options, trace).stdout)

    def test_the_name_does_not_matter(self):
        for contents in self.sound_files().values():
            expected = self.report_on(self.save(contents))
            for name in ("a.json.gz", "a.kscope", "a.nsys-rep", "ü ?#%41.sqlite", ":memory:"):
                self.assertEqual(self.report_on(self.save(contents, name)), expected, name)

    def test_a_database_that_sqlite_has_rewritten_gives_the_same_report(self):
        for script in ("PRAGMA page_size = 512; VACUUM", "ANALYZE", "PRAGMA journal_mode = WAL"):
            for make in (self.own, lambda script: self.foreign("nsys", script)):
                self.assertEqual(self.report_on(make(script)), self.report_on(make("")), script)
