import json

from support import KERNSCOPE, NATIVE, ROOT, Case, needs, slow_tool


@needs(NATIVE)
class Phases(Case):
    def test_the_example(self):
        self.check_example(
            self.record(self.python, ROOT / "integrations/python/example/example.py")
        )

    def test_methods_recursion_and_exceptions(self):
        self.record_script("""
            import copy, inspect, pickle
            from kernscope import phase

            class Solver:
                @phase
                def solve(self, depth: int):
                    "Help."
                    return self.solve(depth - 1) + 1 if depth else 0
                @phase("static")
                @staticmethod
                def static(x): return x
                @phase("class")
                @classmethod
                def kind(cls): return cls

            @phase("fails")
            def fails(): raise KeyError

            assert (Solver().solve(1), Solver().static(2), Solver().kind()) == (1, 2, Solver)
            assert Solver.solve.__doc__ == "Help."
            assert str(inspect.signature(Solver.solve)) == "(self, depth: int)"
            assert pickle.loads(pickle.dumps(fails)) is fails
            try: fails()
            except KeyError:
                with copy.deepcopy(phase("caf\\xe9 \\udc80")): pass
            for wrong in (3, None, Solver):
                try: phase(wrong)
                except TypeError: continue
                raise SystemExit(wrong)
        """)
        once = ["Solver.solve", "Solver.solve/Solver.solve", "static", "class", "fails"]
        self.assertEqual(self.phases(), dict.fromkeys([*once, "café \\udc80"], 1))

    def test_a_generator_is_in_its_phase_only_while_it_runs(self):
        self.record_script("""
            import inspect
            from kernscope import phase

            @phase("make")
            def make():
                try:
                    assert (yield 1) == "sent"
                    yield 2
                except KeyError:
                    yield 3
                finally:
                    with phase("tidy"): pass
                return 4

            assert inspect.isgeneratorfunction(make)
            items = make()
            assert next(items) == 1
            with phase("use"): pass
            assert (items.send("sent"), items.throw(KeyError())) == (2, 3)
            try: next(items)
            except StopIteration as end: assert end.value == 4
            items = make()
            next(items)
            items.close()
        """)
        self.assertEqual(self.phases(), {"make": 4 + 2, "make/tidy": 2, "use": 1})

    def test_tasks_that_take_turns_keep_their_own_phases(self):
        self.record_script("""
            import asyncio
            from kernscope import phase, timer

            @phase("count")
            async def count():
                yield 1
                yield 2

            async def work(name):
                await asyncio.sleep(0)
                with phase("in " + name): return name

            async def main():
                both = asyncio.gather(phase("a")(work)("a"), timer("b")(work)("b"))
                assert await both == ["a", "b"]
                assert [item async for item in count()] == [1, 2]

            asyncio.run(main())
        """)
        self.assertEqual(self.phases(), {"a": 2, "a/in a": 1, "b": 2, "b/in b": 1, "count": 3})

    def test_a_block_that_ends_out_of_turn_ends_its_own_phase(self):
        paths = ["first", "first/second", "second", "second/inner"]
        for scope in ("phase", "timer"):
            self.record_script(f"""
                from kernscope import phase, timer

                def hold(name):
                    with {scope}(name): yield

                first, second = hold("first"), hold("second")
                next(first), next(second), next(first, None)
                with phase("inner"): pass
                next(second, None)
            """)
            self.assertEqual(self.phases(), dict.fromkeys(paths, 1), scope)

    def test_threads_share_a_decorator(self):
        done = self.record_script("""
            import threading, kernscope
            together = threading.Barrier(8)

            @kernscope.timer("outer")
            @kernscope.phase("inner")
            def work(): together.wait()

            threads = [threading.Thread(target=work) for _ in range(8)]
            for thread in threads: thread.start()
            for thread in threads: thread.join()
        """)
        self.assertEqual(self.phases(), {"outer": 8, "outer/inner": 8})
        self.assertRegex(done.stderr, r"\n +8 .* outer\n")

    def test_notes_keep_their_digits(self):
        self.record_script("""
            import fractions
            from kernscope import note
            for number in (2**62 + 1, 2**70, 0.5, True, fractions.Fraction(1, 4)): note("n", number)
            try: note("n", "1")
            except TypeError: pass
        """)
        payloads = [row[0] for row in self.sql("SELECT payload FROM marks ORDER BY time_ns")]
        self.assertEqual(payloads, [2**62 + 1, 2.0**70, 0.5, 1, 0.25])

    def test_a_decorator_adds_nothing_when_nothing_records(self):
        self.run_script("import kernscope; assert kernscope.phase('name')(abs) is abs")

    def test_annotate_says_so_if_there_is_no_pytorch(self):
        done = self.record_script("import sys; print('_kernscope' in sys.modules)", "--annotate")
        self.assertEqual((done.stdout, self.notices()), ("False\n", {"not-annotated"}))


@needs(NATIVE)
class Timers(Case):
    def test_timers_follow_the_framework_s_stream(self):
        self.run_script("""
            import sys, gpu, kernscope
            from types import SimpleNamespace as Stand
            assert not {"torch", "cupy", "pandas"} & set(sys.modules)

            def check(stream=None):
                with kernscope.timer("fill", stream) as lap: fill()
                assert lap.gpu_ns >= gpu.FILL_NS, lap.gpu_ns
                assert gpu.runtime.cudaDeviceSynchronize() == 0

            def torch(stream):
                return Stand(cuda=Stand(is_initialized=lambda: stream is not None,
                                        current_stream=lambda: Stand(cuda_stream=stream + 0)))

            # Neither may be asked before CUDA has started.
            sys.modules.update(torch=torch(None), cupy=Stand(cuda=Stand()))
            with kernscope.timer("early") as lap: pass
            assert lap.gpu_ns != lap.gpu_ns and lap.host_ns > 0

            stream = gpu.new_stream()
            fill = gpu.new_fill(stream)
            for given in (stream, Stand(ptr=stream), Stand(cuda_stream=stream),
                          Stand(__cuda_stream__=lambda: (0, stream))):
                check(given)
            sys.modules["torch"] = torch(stream)
            check()
            cupy = Stand(cuda=Stand(get_current_stream=lambda: Stand(ptr=stream)))
            sys.modules.update(torch=torch(0), cupy=cupy)
            check()
            assert " 6 " in kernscope.timer_table()
        """)

    def test_blocks_that_share_a_timer_end_their_own_laps(self):
        self.run_script("""
            import contextlib, time, kernscope
            shared = kernscope.timer("shared")

            def hold():
                with shared as lap: yield lap

            first, second = hold(), hold()
            laps = next(first), next(second)
            next(first, None)
            time.sleep(0.05)
            with contextlib.ExitStack() as stack: stack.enter_context(shared)
            next(second, None)
            assert laps[1].host_ns >= 50e6, laps[1].host_ns
        """)

    def test_the_layer_is_neither_a_source_line_nor_a_stopwatch(self):
        self.record_script("""
            import gpu, kernscope
            gpu.warm_up()
            launch = kernscope.timer("timed")(kernscope.phase("launch")(gpu.launch))
            launch(100)
            gpu.read_back()
        """)
        sites = self.sql("SELECT DISTINCT file, line FROM calls WHERE line > 0 ORDER BY 2")
        self.assertEqual(sites, [(str(self.folder / "script.py"), line) for line in (2, 4, 5)])
        self.assertEqual(self.report()["timers"], [])

    def test_bench(self):
        done = self.run_script("""
            import gpu, kernscope
            gpu.warm_up()
            quick = dict(min_seconds=0.01, max_noise=10, min_samples=6)
            results = kernscope.bench("spin", gpu.launch, [200, 400], **quick)
            assert [result.size for result in results] == [200, 400]
            assert all(each.gpu.median_ns >= 1000 * each.size for each in results), results
            assert len(kernscope.bench("none", lambda: None, quiet=True, **quick)) == 1
            assert kernscope.bench("no sizes", gpu.launch, [], quiet=True) == []
            for call, options, error in ((lambda: 1 / 0, {}, ZeroDivisionError),
                                         (int, dict(warm_ups=-1), kernscope.Error)):
                try: kernscope.bench("bad", call, **options)
                except error: continue
                raise SystemExit(error)
        """)
        self.assertEqual(done.stderr.count("spin"), 1)


class WithRecording(Case):
    def setUp(self):
        super().setUp()
        self.record_script("""
            import gpu, kernscope
            gpu.warm_up()  # One kernel of 1 us.
            with kernscope.phase("<b>&"):
                for _ in range(3): gpu.launch(100)
            gpu.runtime.cudaDeviceSynchronize()
        """)
        self.execute(KERNSCOPE, "export", self.recording, "-o", "./-odd #name?.json.gz")


@needs(NATIVE)
class Reports(WithRecording):
    def test_any_supported_file_loads(self):
        done = self.run_script("""
            import json, kernscope
            for path in ("run.kscope", "-odd #name?.json.gz"):
                report = kernscope.load(path)
                assert report.simulated and report.totals.kernel_ns == 301_000
                assert [(row.path, row.launches) for row in report.phases] == [("<b>&", 3)]
                for page in (report._repr_html_(), report.phases._repr_html_()):
                    assert "<table" in page and "&lt;b&gt;&amp;" in page and "<b>" not in page
                assert "simulated" in str(report).lower()
            try: kernscope.load("absent.kscope")
            except kernscope.Error as error: print(json.dumps(str(error)))
        """)
        self.assertIn("absent.kscope", json.loads(done.stdout))


@needs(NATIVE, slow_tool("torch"))
class Frames(WithRecording):
    python = slow_tool("torch")

    def test_views_and_tables_are_frames(self):
        self.run_script("""
            import kernscope
            for path in ("run.kscope", "-odd #name?.json.gz"):
                report = kernscope.load(path)
                assert sorted(report.frame("kernels").duration_ns) == [1000] + [100_000] * 3
                assert list(report.phases.frame().gpu_ns) == [300_000]
                wide = report.query("SELECT ? AS n UNION ALL SELECT NULL", [2**62 + 1])
                assert wide.n[0] == 2**62 + 1
            try: report.frame("kernel")
            except kernscope.Error as error: assert "no such table: kernel" in str(error)
            else: raise SystemExit("no error")
        """)
