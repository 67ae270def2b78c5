"""One hostile name, in every place that has a name, through every output."""

import csv
import io
import json
import os
import re
import shlex
import sqlite3
import subprocess
from contextlib import closing
from xml.etree import ElementTree

from outputs import APP, OutputCase
from support import BUILD, KERNSCOPE, NATIVE, needs

HOSTILE = "=Z(\"q\",'r')<img src=x>&amp;\x1b[2J\x1b]0;t\x07\r\x9b\u202e|`*\\".encode() + b"\xff\xc3"
REPAIRED = HOSTILE.decode(errors="replace")
UNPRINTABLE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e\ufffe\uffff]")

PROGRAM = """
import time, gpu
from kernscope import note, phase
gpu.warm_up()
for step in range(30):
    start = time.perf_counter()
    with phase("step"):
        gpu.launch(1000), note("edges", 1)
    stop = time.perf_counter()
    gpu.read_back()
    time.sleep(0.002)
"""


@needs(NATIVE)
class HostileCase(OutputCase):
    def execute(self, *command):
        """Strict about UTF-8, and keeps carriage returns."""
        done = subprocess.run(
            [word if isinstance(word, bytes) else str(word) for word in command],
            cwd=self.folder,
            env=self.environment,
            capture_output=True,
        )
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        self.assertEqual(done.returncode, 0, done.stderr)
        return done

    def setUp(self):
        """A recording with timers, lines, phases and findings, whose text is then replaced."""
        super().setUp()
        self.record_script(PROGRAM)
        with closing(sqlite3.connect(self.recording)) as database, database:
            database.executescript("""
                INSERT INTO _notices SELECT count(*), '', '', 0 FROM _notices;
                DELETE FROM _threads;
                INSERT INTO _threads SELECT 0, 0, pid, '' FROM _processes;
            """)
            for table, columns in (
                ("_run", "source command host ending"),
                ("_processes", "name cupti api_mode"),
                ("_threads", "name"),
                ("_streams", "name"),
                ("_devices", "name uuid"),
                ("_notices", "name text"),
            ):
                for column in columns.split():
                    database.execute(f"UPDATE {table} SET {column} = CAST(? AS TEXT)", (HOSTILE,))
            # The names of calls and of the notes' domain have a meaning.
            database.execute(
                "UPDATE _strings SET text = CAST(? AS TEXT) || text "
                "WHERE id > 0 AND text NOT GLOB 'cu*' AND text <> 'kernscope.note'",
                (HOSTILE,),
            )
        self.file = self.folder / os.fsdecode(HOSTILE + b".kscope")
        self.recording.rename(self.file)

    def study(self, form):
        name = os.fsdecode(HOSTILE)
        variants = [f"--variant={v}{name[1:14]}={shlex.join(APP)} {{input}}" for v in "+@"]
        options = ["-o", "study", "--repeats=1", f"--format={form}"]
        return self.execute(KERNSCOPE, "sweep", *options, *variants, "--inputs", name)

    def contrasts(self, form):
        return [
            self.kernscope("compare", f"--format={form}", self.file, self.file),
            self.study(form).stdout,
        ]

    def assert_printable(self, text):
        found = UNPRINTABLE.search(text)
        self.assertIsNone(found, found and repr(text[max(0, found.start() - 80) : found.end()]))


class Text(HostileCase):
    def test_terminal(self):
        texts = self.reports(self.file, "text") + self.contrasts("text")
        for text in texts:
            self.assertIn("=Z(", text)
            self.assert_printable(text)
        self.assertIn(r"&amp;\x1b[2J", texts[0])

    def test_messages(self):
        name = os.fsdecode(HOSTILE)
        self.assert_printable(self.study("text").stderr)
        self.assert_printable(self.kernscope("-o", name, "true", name))
        for arguments in (["report", name + "?"], [name], ["--" + name], ["-o", name, "true"]):
            done = subprocess.run([KERNSCOPE, *arguments], cwd=self.folder, capture_output=True)
            self.assertNotEqual(done.returncode, 0)
            self.assert_printable(done.stderr.decode())

    def test_json_and_the_export_keep_the_name(self):
        for text in [
            *self.reports(self.file, "json"),
            *self.contrasts("json"),
            self.export(self.file),
        ]:
            self.assertIn(json.dumps(REPAIRED)[1:-1], json.dumps(json.loads(text)))
            self.assert_printable(text)

    def test_csv_has_no_formula_and_no_stray_cell(self):
        seen = 0
        for text in self.reports(self.file, "csv") + self.contrasts("csv"):
            self.assert_printable(text)
            for cell in (
                cell for row in csv.reader(io.StringIO(text), strict=True) for cell in row
            ):
                if cell.lstrip().startswith(tuple("=+-@")):
                    float(cell)
                seen += cell.startswith("'=Z(\"q\",'r')<img src=x>")
        self.assertGreater(seen, 10)

    def test_markdown_has_no_markup(self):
        for text in self.contrasts("markdown"):
            self.assert_printable(text)
            self.assertIn(r"\<img src=x\>\&amp;", text)
            bare = re.sub(r"\\.", "", text)
            self.assertNotRegex(bare, r"[<`&\[]")
            for table in re.findall(r"(?m)(?:^\|.*\n)+", bare):
                self.assertEqual(len({line.count("|") for line in table.splitlines()}), 1)


class Notebook(HostileCase):
    def test_tables(self):
        script = """
            import glob, kernscope
            report = kernscope.load(*glob.glob("*.kscope"))
            tables = [value for value in report.json.values() if hasattr(value, "frame")]
            print(repr(report), file=__import__("sys").stderr)
            print("<a>", *(shown._repr_html_() for shown in [report, *tables]), "</a>")
        """
        done = self.run_script(script)
        self.assert_printable(done.stdout + done.stderr)
        page = ElementTree.fromstring(done.stdout)
        tags = {element.tag for element in page.iter()}
        self.assertLessEqual(tags, {"a", "pre", "h4", "p", "table", "tr", "th", "td"})
        self.assertIn("<img src=x>&amp;", "".join(cell.text or "" for cell in page.iter("td")))


@needs(BUILD / "bin/kernscope-view")
class Pictures(HostileCase):
    def texts(self, *arguments):
        self.kernscope("view", "-f", "--size=4000x1200", "--screenshot=out.svg", *arguments)
        picture = ElementTree.parse(self.folder / "out.svg")
        tags = {element.tag.partition("}")[2] for element in picture.iter()}
        self.assertFalse(tags & {"img", "script", "a", "foreignObject"})
        texts = [element.text or "" for element in picture.iterfind(".//{*}text")]
        for text in texts:
            self.assert_printable(text)
            # A label that took the name for HTML would have resolved the entity.
            self.assertNotRegex(text, r"[>)]&[^a….]")
        return "\n".join(texts)

    def test_a_recording_in_every_tab(self):
        refusal = subprocess.run(
            [KERNSCOPE, "view", "--tab=?", "--screenshot=out.svg", self.file],
            cwd=self.folder,
            capture_output=True,
            encoding="utf-8",
        )
        for tab in refusal.stderr.partition("only ")[2].strip().split(", "):
            with self.subTest(tab):
                self.assertIn("<img src=x>&amp;", self.texts(f"--tab={tab}", self.file))

    def test_a_comparison_and_a_study(self):
        self.assertIn("<img src=x>&amp;", self.texts(self.file, self.file))
        self.study("text")
        self.assertIn("=Z(", self.texts("study"))
