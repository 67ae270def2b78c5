from support import NATIVE, PROGRAMS, Case, needs, slow_tool


class AnyTorch:
    def setUp(self):
        super().setUp()
        # The Python package is not on the path, and the user has a sitecustomize.
        self.write("sitecustomize.py", "import sys; sys.customized = True")
        self.environment["PYTHONPATH"] = f"{self.folder}:{PROGRAMS}"
        self.environment["DGLBACKEND"] = "pytorch"

    def annotate(self, option, *arguments):
        plain = self.execute(self.python, *arguments)
        annotated = self.record(option, self.python, *arguments)
        self.assertEqual(annotated.stdout, plain.stdout)
        self.assertEqual(self.sql("SELECT name FROM ranges WHERE NOT finished"), [])
        return annotated

    def check_phases(self, expected):
        phases = self.phases()
        self.assertEqual({path: phases.get(path) for path in expected}, expected, list(phases))

    def test_operators_and_the_corners_of_pytorch(self):
        done = self.annotate("--annotate-operators", "-m", "use_torch")
        self.assertTrue(done.stdout.startswith("True\n"))
        self.check_phases(
            {
                "Sequential/0 (Linear)/aten::linear [[7], [2, 3], [2]]": 1,  # It raises.
                "Sequential/0 (Linear)/aten::linear [[5, 3], [2, 3], [2]]": 2,
                "Sequential/1 (ReLU)": 2,
                "fetch batch": 2,  # In the worker.
                "backward": 2 + 3,
                "aten::relu [[11, 13]]": 1,  # After torch.profiler.
            }
        )
        self.assertEqual(self.notices(), {"torch-profiler"})
        self.assertEqual(done.stderr.count("kernscope: torch.profiler"), 1)

    def test_compilers_see_the_same_program(self):
        self.environment["PYTHONPATH"] = str(NATIVE.parents[1])
        self.annotate("--annotate-operators", PROGRAMS / "compile_torch.py")
        self.check_phases({"doubled/aten::add [[17], [17], []]": 1})
        self.assertEqual(self.notices(), set())

    def test_a_pytorch_that_cannot_say_whether_it_compiles(self):
        script = "import torch\ndel torch.compiler.is_compiling\ntorch.nn.ReLU()(torch.ones(1))"
        self.record_script(script, "--annotate")
        self.assertEqual(self.phases(), {"ReLU": 1})

    def test_the_clash_is_told_without_annotate_too(self):
        script = "import torch\nwith torch.profiler.profile(): torch.nn.ReLU()(torch.ones(1))"
        done = self.record(self.python, "-I", "-c", script)
        self.assertIn("kernscope: torch.profiler", done.stderr)
        self.assertEqual((self.notices(), self.phases()), ({"torch-profiler"}, {}))


@needs(NATIVE, slow_tool("torch"))
class NewTorch(AnyTorch, Case):
    python = slow_tool("torch")

    def test_pyg(self):
        self.annotate("--annotate", PROGRAMS / "train_pyg.py")
        paths = ["Net", "backward", "optimizer step", "fetch batch/sampling"]
        for layer in ("convs.0 (GCNConv)", "convs.1 (SAGEConv)"):
            paths += [f"Net/{layer}/{step}" for step in ("message", "aggregate", "update")]
        self.check_phases({**dict.fromkeys(paths, 3), "data loading": 3 + 1})
        self.assertEqual(self.notices(), set())

    def test_threads_share_a_layer(self):
        script = """
            import threading, torch
            from torch_geometric.nn import SimpleConv
            layer, together = SimpleConv(), threading.Barrier(2)
            arguments = torch.ones(1, 1), torch.zeros(2, 1).long()
            first, is_within = threading.Thread(target=layer, args=arguments), threading.Event()

            def take_turns(*_):
                is_within.set()
                together.wait()
                if threading.current_thread() is not first: first.join()

            layer.register_forward_pre_hook(take_turns)
            first.start()
            is_within.wait()
            layer(*arguments)
            assert "message" not in vars(layer)
        """
        self.record_script(script, "--annotate")
        self.check_phases({"SimpleConv/message": 2, "SimpleConv/update": 2})


@needs(NATIVE, slow_tool("dgl"))
class OldTorch(AnyTorch, Case):
    python = slow_tool("dgl")

    def test_dgl(self):
        self.annotate("--annotate", PROGRAMS / "train_dgl.py")
        paths = [f"Net/{step}" for step in ("message", "aggregate", "update")]
        paths += ["Net/conv (SAGEConv)/message and aggregate", "backward", "optimizer step"]
        paths += ["graph loading/data loading/fetch batch/sampling"]
        self.check_phases(dict.fromkeys(paths, 3))
        self.assertEqual(self.notices(), set())
