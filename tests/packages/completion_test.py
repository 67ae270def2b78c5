"""What the command answers to a shell, and what the real shells make of that."""

import os
import pty
import re
import select
import subprocess
import tempfile
import unittest
from pathlib import Path

from machine import BUILD, run

KERNSCOPE = BUILD / "bin/kernscope"


def answer(line):
    kind, *rows = run(KERNSCOPE, "--complete", *line.split(" ")).stdout.splitlines()
    return kind, [row.split("\t")[0] for row in rows]


class Answers(unittest.TestCase):
    def test_every_command_and_option_of_the_help_is_offered(self):
        usage = run(KERNSCOPE, "--help").stdout.partition("Everything from")[0]
        commands = re.findall(r"^  kernscope \[?([a-z]+)", usage, re.MULTILINE)
        self.assertCountEqual(answer("")[1], commands)
        for command in commands:
            text = run(KERNSCOPE, command, "--help").stdout
            names = re.findall(r"^  (-\w\b)?,?(--[\w-]+)?", text, re.MULTILINE)
            options = {name for pair in names for name in pair if name}
            self.assertIn("--help", options)
            self.assertCountEqual(answer(f"{command} -")[1], options)

    def test_values(self):
        for line, expected in {
            "report --format ": ("nothing", ["text", "json", "csv"]),
            "compare --format m": ("nothing", ["markdown"]),
            "report --format=j": ("nothing", ["--format=json"]),
            "report --format = j": ("nothing", ["json"]),
            "report --fail-on any,sync": ("nothing", ["any,sync-in-loop"]),
            "report --csv ": ("files", []),
            "report -- -": ("files", []),
            "-o ": ("files", []),
            "--delay ": ("nothing", []),
            "sweep -o ": ("folders", []),
            "sweep --inputs a b ": ("files", []),
            "sweep --repeats 3 ": ("folders", []),
            "doctor ": ("nothing", []),
        }.items():
            self.assertEqual(answer(line), expected, line)

    def test_everything_from_the_program_on_is_its_own(self):
        for line, start in {
            "./a": 1,
            "python --form": 1,
            "record -q ": 3,
            "-o report report --": 3,
            "--delay = 3 app -o ": 4,
            "--delay=3 -- -x ": 3,
        }.items():
            self.assertEqual(answer(line), (f"program {start}", []), line)


class InShells(unittest.TestCase):
    """Types a line and a Tab into a terminal. The command that then runs writes its arguments."""

    typed_and_completed = {
        "repo": "report",
        "report --print-su": "report --print-summary",
        "report --format j": "report --format json",
        "report --format=j": "report --format=json",
        "report --fail-on any,sync": "report --fail-on any,sync-in-loop",
        "report my": "report my run.kscope",
        "report --log-file=my": "report --log-file=my run.kscope",
        "sweep -o stu": "sweep -o study",
        "-q an-odd-prog": "-q an-odd-program",
        "-q ./an-o": "-q ./an-odd-program",
        "-q an-odd-program my": "-q an-odd-program my run.kscope",
    }

    def check(self, shell, set_up):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            (folder / "study").mkdir()
            (folder / "stuff").touch()
            (folder / "my run.kscope").touch()
            (folder / "an-odd-program").touch(0o755)
            (folder / "kernscope").write_text(
                f'#!/bin/sh\ncase $1 in --complet*) exec "{KERNSCOPE}" "$@";; esac\n'
                'echo "ran<$*>"\n'
            )
            (folder / "kernscope").chmod(0o755)
            variables = {"HOME": name, "PATH": f"{name}:{os.environ['PATH']}", "TERM": "dumb"}
            ours, theirs = pty.openpty()
            streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
            with subprocess.Popen(
                ["setsid", "-c", *shell], cwd=name, env=variables, **streams
            ) as p:
                try:
                    self.type(ours, f"{set_up}; kernscope ready")
                    for typed, completed in self.typed_and_completed.items():
                        ran = self.type(ours, f"kernscope {typed}\t")
                        self.assertEqual(ran.rstrip("/"), completed)
                finally:
                    p.kill()
                    os.close(ours)
                    os.close(theirs)

    def type(self, terminal, line):
        os.write(terminal, f"{line}\n".encode())
        shown = b""
        while not (ran := re.search(rb"ran<(.*)>", shown)):
            self.assertTrue(select.select([terminal], [], [], 60)[0], f"{line!r} gave {shown!r}")
            shown += os.read(terminal, 4096)
        return ran[1].decode()

    def test_bash(self):
        self.check(["bash", "--norc"], 'eval "$(kernscope --completion bash)"')

    def test_zsh(self):
        set_up = 'autoload compinit; compinit -u; eval "$(kernscope --completion zsh)"'
        self.check(["zsh", "-f"], set_up)

    def test_zsh_from_its_path(self):
        set_up = (
            "kernscope --completion zsh >_kernscope; fpath+=($PWD); autoload compinit; compinit -u"
        )
        self.check(["zsh", "-f"], set_up)

    def test_fish(self):
        self.check(["fish", "--no-config"], "kernscope --completion fish | source")
