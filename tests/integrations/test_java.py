from support import BUILD, PROGRAMS, ROOT, Case, needs

JAR = BUILD / "share/kernscope/java/kernscope.jar"


@needs(JAR)
class Java(Case):
    def compiled(self, body, name="Main"):
        source = self.write(
            f"{name}.java",
            f"""
            import static kernscope.Kernscope.*;
            public class {name} {{
              static native void warmUp();
              static native void launch(int microseconds);
              public static void main(String[] arguments) throws Exception {{ {body} }}
            }}""",
        )
        self.execute("javac", "-cp", JAR, "-d", ".", source, *PROGRAMS.glob("jcuda/**/*.java"))
        return ["java", "-ea", "-Xcheck:jni", "-cp", f"{JAR}:.", name]

    def test_the_example(self):
        example = ROOT / "integrations/java/example/Example.java"
        self.check_example(self.record("java", "-cp", JAR, example))

    def test_fifty_threads(self):
        command = self.compiled(r"""
            var together = new java.util.concurrent.Phaser(50);
            var threads = new Thread[50];
            for (int index = 0; index < 50; ++index) {
              threads[index] = new Thread(() -> {
                together.arriveAndAwaitAdvance();
                for (int round = 0; round < 200; ++round) {
                  try (var timer = timer("work"); var phase = phase("\uD83D\uDE80")) {
                    note("edges", 2);
                    if (round == 7) throw new IllegalStateException();
                    phase.close();
                  } catch (IllegalStateException expected) {}
                }
              });
              threads[index].start();
            }
            for (var thread : threads) thread.join();
            System.gc();
            try (var phase = phase("x".repeat(1000))) {}
            System.out.print(timerTable());
        """)
        for done in (self.execute(*command), self.record(*command)):
            self.assertRegex(done.stdout, r"\n +10000 .* work ")
            self.assertEqual(done.stderr, "")
        self.assertEqual(self.phases(), {"work": 10_000, "work/🚀": 10_000, "x" * 1000: 1})
        threads = "SELECT count(DISTINCT thread), sum(payload) FROM marks"
        self.assertEqual(self.sql(threads), [(50, 20_000)])

    def test_a_timer_takes_jcuda_s_stream(self):
        # Only the thread that began a timer on the per-thread stream, handle 2, can end it there.
        body = f"""
            System.load("{BUILD}/programs/libscenario.so");
            warmUp();
            var timer = timer("legacy", new jcuda.driver.CUstream(1));
            try (timer) {{ launch(2000); }}
            assert timer.gpuNs() >= 2e6 && timer.hostNs() > 0;

            var perThread = timer("per thread", new jcuda.driver.CUstream(2));
            var other = new Thread(perThread::close);
            other.start();
            other.join();
            assert Double.isNaN(perThread.gpuNs());
            try {{ timer("bad", "text"); assert false; }} catch (IllegalArgumentException e) {{}}
        """
        self.execute(*self.compiled(body, "WrongPhase"))  # The library's methods have that name.
