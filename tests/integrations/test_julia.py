from support import BUILD, ROOT, Case, needs, slow_tool

JULIA = slow_tool("julia", "julia")


@needs(JULIA)
class Julia(Case):
    def setUp(self):
        super().setUp()
        self.environment["JULIA_LOAD_PATH"] = f"{BUILD}/share/kernscope/julia:"
        self.environment["JULIA_DEPOT_PATH"] = f"{BUILD}/tests/julia-depot:"

    def test_the_example(self):
        self.check_example(self.record(JULIA, ROOT / "integrations/julia/example/example.jl"))

    def test_values_scopes_exceptions_tasks_and_streams(self):
        script = self.write(
            "script.jl",
            f"""
            using Kernscope
            const gpu = "{BUILD}/programs/libscenario.so"
            function early()
                @phase "assigns" x = 2
                @timer :returns return x + 1
            end
            @assert early() == 3 && (@phase "value" 4) == 4
            try @phase "throws" error() catch end
            foreach(wait, [Threads.@spawn (@phase "task" (yield(); note("n", 0.5))) for _ in 1:8])

            ccall((:gpu_warm_up, gpu), Cvoid, ())
            reset_timers()
            launch() = ccall((:gpu_launch, gpu), Cvoid, (Cint,), 100)
            @timer "given" (handle = Ptr{{Int}}(1),) launch()
            module CUDA
                asked = 0
                stream() = (global asked += 1; (handle = C_NULL,))
            end
            Base.loaded_modules[Kernscope.CUDA_PACKAGE] = CUDA
            @timer "current" launch()
            @assert CUDA.asked == 1
            note("wide", typemax(UInt64))
            print(timer_table())
            """,
        )
        done = self.record(JULIA, "--threads=2", script)
        for name in ("given", "current"):
            self.assertRegex(done.stdout, rf"\n +1( +[0-9.]+ .?s){{5}} +{name}\n")
        for name in ("assigns", "returns", "value", "throws", "given", "current"):
            self.assertEqual(self.phases()[name], 1)
        self.assertEqual(self.sql("SELECT count(*) FROM ranges WHERE NOT finished"), [(0,)])
        notes = self.sql("SELECT name, sum(payload) FROM marks GROUP BY name ORDER BY name")
        self.assertEqual(notes, [("n", 4), ("wide", 2.0**64)])
