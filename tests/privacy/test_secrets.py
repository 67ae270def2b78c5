"""Every secret here is made up, and holds PLANTED, which no byte of any output may."""

import gzip
import json
import shlex
import shutil
import sqlite3
import subprocess
import sys
import unittest
from contextlib import closing

from outputs import APP, OutputCase
from support import BUILD, KERNSCOPE, SHARED, needs

S = "PLANTED7x"
SECRET_ARGUMENTS = [
    ["--token", S],
    ["--hf-token", f"-{S}"],
    ["--api_key", f"two {S} words"],
    [f"--password=a b'{S}"],
    [f"--db-pwd={S}"],
    [f"-Dstore.secret={S}"],
    [f"+wandb.key={S}"],
    [f"PASSWORD=a,b {S}"],
    [f"DB_PASS={S}"],
    [f"--export=ALL,HF_TOKEN={S}"],
    ["-x", f"AWS_SECRET_ACCESS_KEY=a/b+{S}"],
    ["-u", f"me:{S}"],
    [f"https://me:{S}@example.org/x"],
    [f"--from=s3://me:a/b?{S}@example.org"],
    [f"https://example.org/x?sv=1&sig={S}"],
    [f"https://example.org/x?X-Amz-Signature={S}"],
    ["-H", f"Authorization: Basic {S}"],
    ["-H", f"X-Api-Key:{S}"],
    ["-H", f"authorization: bearer {S}"],
    ["-H", f"Authorization: ApiKey {S}"],
    ["-H", f"Cookie: a=1; session={S}"],
    [f"--user=me:{S}", f"-ume:{S}", "--proxy-user", f"me:{S}"],
    ["-c", f"curl -u me:{S} --user 'me:a {S}'"],
    ["--db-pass", S, f"--db_pass={S}", "--api-keys", S],
    ["MODEL.TOKEN", S, f"HF_TOKEN_2={S}"],
    [f'{{"access_token": "a {S}"}}'],
    [f'{{\\"secret\\":\\"{S}\\"}}'],
    ["-c", f"TOKEN='a {S}' ./app --password \"b {S}\" --key\t{S}"],
    ["-c", f"os.environ['HF_TOKEN'] = '{S}'; run(['a', '--token', '{S}'])"],
    [f"hf_{S}" + "a" * 20],
    [f"models/[ghs_{S}" + "a" * 20 + "]"],
    [f"eyJ{S}aaaa.bbbbbbbb.{S}"],
    ["sk-0123456789abcdef0123456789abcdef"],
]
WORDS = [word for words in SECRET_ARGUMENTS for word in words]


class SecretCase(OutputCase):
    def assert_clean(self, *outputs):
        for output in outputs:
            data = output if isinstance(output, bytes) else output.encode()
            for mark in (b"PLANTED", b"0123456789abcdef"):
                at = data.find(mark)
                self.assertEqual(at, -1, data[max(0, at - 60) : at + 20])

    def assert_folder_clean(self, folder):
        for path in folder.rglob("*"):
            self.assert_clean(path.name)
            if path.is_file():
                self.assert_clean(path.read_bytes())


class Recording(SecretCase):
    def setUp(self):
        super().setUp()
        for name in ("HF_TOKEN", "NOTHING_SPECIAL", "CUDA_CACHE_PATH", "SLURM_JOB_NAME", "RANK"):
            self.environment[name] = S

    def test_no_output_holds_the_environment_or_a_secret_argument(self):
        self.assert_clean(self.kernscope("-o", self.recording, *APP, *WORDS))
        reports = [self.reports(self.recording, form) for form in ("text", "json", "csv")]
        self.assertRegex("".join(reports[0]), r"ncu --set")
        self.assert_clean(*sum(reports, []), self.export(self.recording))
        self.assert_clean(
            self.kernscope("compare", "--format=json", self.recording, self.recording)
        )
        self.assert_folder_clean(self.folder)

    def test_nor_under_the_preload_alone(self):
        preload = f"LD_PRELOAD={self.folder}/libkernscope_trace.so"
        (self.folder / "libkernscope_trace.so").symlink_to(BUILD / "lib/libkernscope_trace.so")
        self.execute("env", preload, "KERNSCOPE_OUTPUT=run.kscope", *APP, *WORDS)
        self.assertIn("--token '***'", self.report()["run"]["command"])
        self.assert_clean(self.recording.read_bytes())

    def test_ordinary_arguments_are_kept(self):
        words = [
            *("--tokenizer", "bert", "--max-tokens=5", "--keys", "3", "--forward-pass", "2"),
            *("hf_model_cache_of_the_user", "sk-learn-baseline-number-2", "key", "monkey.mtx"),
            *("https://example.org/a@b", "python", "-u", "train.py", "std::key::type", "a/key/b"),
        ]
        self.record("true", *words)
        self.assertEqual(shlex.split(self.report()["run"]["command"]), ["true", *words])

    def test_the_default_name_holds_none(self):
        self.kernscope("bash", "-c", f"TOKEN={S} true run.sh")
        self.kernscope("bash", "-c", "true", "--password", f"{S}.sh")
        self.kernscope("sh", "-c", "true", "-m", f"hf_{S}" + "a" * 20)
        self.assertEqual(len(list(self.folder.glob("*.kscope"))), 3)
        self.assert_folder_clean(self.folder)

    def test_a_process_named_by_its_command_line(self):
        self.record(
            "bash",
            "-c",
            'exec -a "app --token $HF_TOKEN" "$@"',
            "",
            BUILD / "programs/workload",
            "basic",
        )
        self.assertEqual(self.sql("SELECT name FROM processes"), [("app --token ***",)])

    def test_a_study_holds_none(self):
        good = shlex.join([*APP, *WORDS]) + " {input}"
        bad = shlex.join(
            ["sh", "-c", 'echo "unknown: $*" >&2; exit 2', "", "--token", S + "x" * 300 + S]
        )
        inputs = [f"https://me:{S}{number}@example.org/graph" for number in (1, 2)]
        variants = [f"--variant=good={good}", f"--variant=bad={bad} {{input}}"]
        for form in ("text", "markdown", "csv", "json"):
            done = subprocess.run(
                [KERNSCOPE, "sweep", "-o", "study", "--repeats=1", "--format", form, *variants]
                + ["--inputs", *inputs],
                cwd=self.folder,
                env=self.environment,
                capture_output=True,
            )
            self.assertIn(b"unknown: --token ***", done.stderr)
            self.assert_clean(done.stdout, done.stderr)
        self.assertEqual(len(json.loads(done.stdout)["inputs"]), 2)
        self.assert_folder_clean(self.folder)

    def study_output(self, script, *arguments):
        """What a study keeps of the script's standard output."""
        variant = "--variant=a=" + shlex.join(["sh", "-c", script, "{input}", *arguments])
        command = [KERNSCOPE, "sweep", "-o", "study", "--repeats=1", variant, "--inputs", "x"]
        subprocess.run(command, cwd=self.folder, env=self.environment, capture_output=True)
        self.assert_folder_clean(self.folder)
        return b"".join(path.read_bytes() for path in self.folder.glob("study/runs/*/stdout"))

    def test_a_study_masks_what_the_program_repeats_even_without_its_name(self):
        self.environment = {"PATH": self.environment["PATH"], "API_KEY": f"{S}\n{S}2"}
        script = 'printf "%s\\n" "$@" "$API_KEY"; echo "$@" >&2; echo $2 ${4#me:}'
        output = self.study_output(script, "--pwd", "abc", "-u", f"me:{S}3", *WORDS)
        self.assertTrue(output.endswith(b"***\n***\nabc ***\n"), output)
        (errors,) = self.folder.glob("study/runs/*/stderr")
        self.assertTrue(errors.read_bytes().startswith(b"--pwd *** -u *** --token *** "))

    def test_a_study_keeps_results_that_only_look_like_secrets(self):
        results = b"pass: 3\nkey=7 token: 12\r\0\xff\n" + b"x" * 200_000 + b"\n" * 70_000
        (self.folder / "results").write_bytes(results)
        self.environment.update(PWD=str(self.folder), DISABLE_TOKEN="1")
        output = self.study_output('cat results; printf "$PWD hf_"; printf A%030d 0')
        self.assertEqual(output, results + f"{self.folder} ***".encode())

    def assert_study_turns(self, lines, *arguments):
        """Each line is a pair of what the program prints and what is kept."""
        printed, kept = ("".join(line + "\n" for line in side) for side in zip(*lines, strict=True))
        self.environment["PRINTED"] = printed.encode().hex()
        script = 'import os; print(end=bytes.fromhex(os.environ["PRINTED"]).decode())'
        output = self.study_output(shlex.join([sys.executable, "-c", script]), *arguments)
        self.assertEqual(output.decode(), kept)

    def test_a_study_masks_secrets_that_the_program_got_elsewhere(self):
        self.environment["MY_PASS"] = "ab12c"
        lines = [
            "password={} api_key: {} n=3",
            "Authorization: Bearer {}",
            "\033[1mpassword\033[0m=\033[32m{}\033[0m\r",
            '{{"access_token": "{}", "next_token": 12}}',
            "curl -u me:{} https://{}@example.org",
        ]
        self.assert_study_turns(
            [
                *((line.format(S, S), line.format("***", "***")) for line in lines),
                (f"\033[32mhf_{S}{'a' * 20}\033[0m", "\033[32m***\033[0m"),
                (f"Namespace(db_password='a\\'{S}', n=1)", "Namespace(db_password='***', n=1)"),
                ("MY_PASS=ab12c \033[32mab12c 0xab12cd", "MY_PASS=*** \033[32m*** 0xab12cd"),
            ]
        )

    def test_a_study_keeps_results_that_equal_an_ordinary_argument(self):
        self.environment["USE_SECRET"] = "true"
        arguments = ["--sort-key", "degree", "--key", "100000", "--password", "654321"]
        results = "mean degree 4.5, n=1000000, key=100000, true, 0.654321 654321.5 76543210"
        echo = "--sort-key *** --key *** --password ***"
        lines = [(results, results), (" ".join(arguments), echo), ("with 654321.", "with ***.")]
        self.assert_study_turns(lines, *arguments)

    SEEN = """seen() {
      for _ in $(seq 600); do grep -q "$1" study/runs/*/stdout && break; sleep 0.05; done
    }; """

    def test_a_killed_sweep_leaves_the_output_so_far_masked(self):
        script = 'printf "%s\\nstep 7\\r%.8s" "$*" "$2"; seen "step 7"; '
        script += 'kill -KILL $(cut -d" " -f4 /proc/$PPID/stat)'
        output = self.study_output(self.SEEN + script, "--token", S)
        self.assertEqual(output, b"--token ***\nstep 7\r")
        self.assertEqual(list(self.folder.rglob("result.json")), [])

    def test_a_study_follows_output_that_the_program_begins_anew(self):
        script = 'echo first; seen first; echo "$2 and a longer line" >/dev/stdout'
        output = self.study_output(self.SEEN + script, "--token", S)
        self.assertEqual(output, b"first\n*** and a longer line\n")

    def test_the_spool_is_private_whatever_the_umask(self):
        look = '"$@"; stat -c "%a %u" "$KERNSCOPE_SESSION"; id -u'
        recorder = [KERNSCOPE, "-q", "-o", self.recording]
        done = self.execute(
            "sh", "-c", 'umask 0; exec "$@"', "", *recorder, "sh", "-c", look, "", *APP
        )
        mode, owner, user = done.stdout.split()
        self.assertEqual((mode, owner), ("700", user))


@needs(SHARED / "traces")
class Importing(SecretCase):
    """Secrets go into copies of real traces, wherever their tools keep such things."""

    def check(self, file, original):
        self.kernscope("import", "-f", "-o", self.recording, file)
        self.assert_clean(self.recording.read_bytes(), self.export(file))
        self.assert_clean(self.kernscope("report", "--format=json", file))
        totals = json.loads(self.kernscope("report", "--format=json", original))["totals"]
        self.assertEqual(self.report()["totals"], totals)

    def planted(self, original, statements):
        copy = shutil.copyfile(original, self.folder / "copy")
        done = 0
        with closing(sqlite3.connect(copy)) as database, database:
            tables = {name for (name,) in database.execute("SELECT name FROM sqlite_master")}
            for table, statement in statements:
                if table in tables:
                    done += database.execute(statement.format(table)).rowcount
        self.assertGreater(done, 0)
        return copy

    def test_nsys(self):
        command = f"'python train.py --hf-token {S}'"
        statements = [
            ("StringIds", f"INSERT INTO {{}} VALUES (9999998, 'HOME=/{S}'), (9999999, {command})"),
            ("TARGET_INFO_SYSTEM_ENV", f"UPDATE {{}} SET value = '{S}' WHERE name <> 'Hostname'"),
            (
                "META_DATA_CAPTURE",
                f"UPDATE {{}} SET value = '{S}' WHERE name NOT LIKE '%0:COMMAND'",
            ),
            ("META_DATA_CAPTURE", f"UPDATE {{}} SET value = '--key={S}' WHERE name LIKE '%0:ARG%'"),
            ("META_DATA_EXPORT", f"UPDATE {{}} SET value = '{S}'"),
            ("EXPORT_META_DATA", f"UPDATE {{}} SET value = '{S}'"),
            ("DIAGNOSTIC_EVENT", f"UPDATE {{}} SET text = text || '{S}'"),
            ("PROCESSES", f"UPDATE {{}} SET name = {command}"),
            ("PROCESSES", f"INSERT INTO {{}} (globalPid, pid, name) VALUES (1 << 24, 1, '{S}')"),
            ("ThreadNames", "UPDATE {} SET nameId = 9999999"),
        ]
        for original in sorted(SHARED.glob("traces/nsys/*.sqlite")):
            with self.subTest(original.name):
                self.check(self.planted(original, statements), original)

    def test_nvprof(self):
        strings = f"(9999998, 'HOME=/{S}'), (9999999, './app --password {S}')"
        statements = [
            ("StringTable", f"INSERT INTO {{}} VALUES {strings}"),
            ("CUPTI_ACTIVITY_KIND_NAME", "UPDATE {} SET name = 9999999"),
        ]
        for original in sorted(SHARED.glob("traces/nvprof/*.nv*")):
            with self.subTest(original.name):
                self.check(self.planted(original, statements), original)

    def test_pytorch(self):
        for name in ("bert-h100", "pyg-gnn-train-a100", "nccl-rank0"):
            original = SHARED / f"traces/kineto/{name}.json.gz"
            with gzip.open(original) as file:
                trace = json.load(file)
            trace.update(traceName=S, metadata={"env": {"HOME": S}}, environment=S)
            trace.setdefault("distributedInfo", {})["pg_config"] = [S]
            for event in trace["traceEvents"]:
                arguments = event.setdefault("args", {})
                arguments.update({"Concrete Inputs": [S], "labels": S, "Call stack": S})
                if event["name"] in ("process_name", "thread_name"):
                    arguments["name"] = f"python train.py --token={S}"
            self.check(self.write("copy", json.dumps(trace)), original)


@unittest.skipUnless(shutil.which("strace"), "no strace")
class Network(OutputCase):
    def test_no_command_opens_a_network_socket(self):
        variant = "--variant=a=" + shlex.join(APP) + " {input}"
        for arguments in (
            ["-o", self.recording, *APP],
            ["import", "-o", "copy.kscope", self.recording],
            ["export", "-o", "copy.json", self.recording],
            ["compare", "copy.kscope", "copy.json"],
            ["sweep", "-o", "study", "--repeats=1", variant, "--inputs", "x"],
            *[["view", "--screenshot=a.png", self.recording]]
            * (BUILD / "bin/kernscope-view").exists(),
        ):
            calls = "trace=socket,bind,listen,connect,execve"
            self.execute("strace", "-f", "-o", "calls", "-e", calls, KERNSCOPE, *arguments)
            seen = (self.folder / "calls").read_text()
            self.assertIn("execve(", seen)
            self.assertNotRegex(seen, r"AF_INET|\b(bind|listen)\(")
