import json
import textwrap

from support import NATIVE, PROGRAMS, Case, needs, slow_tool


@needs(NATIVE, slow_tool("torch"))
class Notebook(Case):
    python = slow_tool("torch")

    def run_cells(self, *cells):
        for name in ("IPYTHONDIR", "JUPYTER_RUNTIME_DIR", "TMPDIR"):
            self.environment[name] = str(self.folder)
        texts = ["%load_ext kernscope", *(textwrap.dedent(cell).strip() for cell in cells)]
        done = self.execute(self.python, PROGRAMS / "run_cells.py", json.dumps(texts))
        return json.loads(done.stdout)[1:]

    def test_cells_in_a_kernel_that_has_started_cuda(self):
        _, first, _, failed, stopped, last = self.run_cells(
            """
            import gpu, kernscope, os, time
            from time import perf_counter
            with kernscope.phase("before"): gpu.warm_up()
            kernscope.note("before", 1)
            count = 3
            launch = kernscope.phase("launch")(gpu.launch)
            """,
            """
            %%kernscope first -o run.kscope
            start = perf_counter()
            with kernscope.phase("<b>"):
                kernscope.note("edges", 5)
                for _ in range(count): launch(200_000)
            took = perf_counter() - start
            """,
            "with kernscope.phase('between'): gpu.launch(700)",
            "%%kernscope second\ngpu.launch(50)\n1 / 0",
            "%%kernscope third\ngpu.launch(60)\nprint('interrupt me', flush=True)\ntime.sleep(200)",
            """
            assert took > 0 and "NVTX_INJECTION64_PATH" not in os.environ
            print([(each.complete, each.totals.kernel_ns, len(each.phases), len(each.notices))
                   for each in (first, second, third)])
            """,
        )
        self.assertEqual(first["error"], "", first)
        self.assertRegex(first["html"], "<table.*&lt;b&gt;")
        self.assertIn("has joined this kernel", first["stream"])
        self.assertNotIn("<b>", first["html"])
        self.assertEqual(
            (failed["error"], stopped["error"]), ("ZeroDivisionError", "KeyboardInterrupt")
        )
        expected = [(True, 600_000_000, 2, 0), (True, 50_000, 0, 0), (True, 60_000, 0, 0)]
        self.assertEqual(last["stream"], f"{expected}\n")

        report = self.report()
        self.assertEqual([row["name"] for row in report["devices"]], ["Simulated GPU"])
        self.assertEqual([(row["name"], row["sum"]) for row in report["notes"]], [("edges", 5)])
        (timer,) = report["timers"]
        self.assertRegex(f"{timer['start']} {timer['stop']} {timer['verdict']}", ":2 .*:6 stopped")

    def test_cuda_starts_in_the_cell_and_annotations_end_with_it(self):
        *_, refused, last = self.run_cells(
            """
            import gpu, torch
            model = torch.nn.Linear(2, 2)
            optimizer = torch.optim.SGD(model.parameters(), 0.1)
            def step():
                model(torch.ones(2)).sum().backward()
                optimizer.step()
            """,
            "%%kernscope first --annotate -q -o run.kscope\nstep(); gpu.warm_up()",
            "%%kernscope second -q\nstep()",
            "%%kernscope third --annotate-operators -q\nmodel(torch.ones(2))",
            "%%kernscope -o run.kscope\nprint('ran')",
            """
            print(first.totals.kernels, second.phases,
                  "aten::ones" in third.phases._repr_html_())
            """,
        )
        self.assertEqual(last["stream"], "1 [] True\n")
        self.assertEqual(self.phases(), {"Linear": 1, "backward": 1, "optimizer step": 1})
        self.assertRegex(refused["stream"], "^UsageError: .*run.kscope exists")
