import gzip
import json

from input_case import KINETO, InputCase

MIB = 1 << 20


def kernel(name="k", ts=1, dur=1, **arguments):
    return dict(ph="X", cat="kernel", name=name, pid=0, tid=7, ts=ts, dur=dur, args=arguments)


def host_event(category, name, ts, dur, tid=1, **arguments):
    return dict(ph="X", cat=category, name=name, pid=1, tid=tid, ts=ts, dur=dur, args=arguments)


def doubling_symbol(times):
    """Each parameter is a template of the one before, taken twice."""
    digits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"
    ids = [*digits, *(first + second for first in digits[1:] for second in digits)]
    return "_Z1k1AIiiE" + "".join(f"S_IS{ids[step]}_S{ids[step]}_E" for step in range(times))


class Limits(InputCase):
    def trace(self, *events):
        return self.save(json.dumps({"traceEvents": events}).encode())

    def test_nesting(self):
        def nested(depth):
            value = b"[" * depth + b"]" * depth
            return self.save(KINETO.replace(b'"grid"', b'"deep": ' + value + b', "grid"'))

        self.assertEqual(self.assert_accepted(nested(250))["totals"]["kernels"], 2)
        self.assert_refused(nested(257), "256")
        self.assert_refused(nested(10 * MIB), "256")

    def test_the_size_of_an_event(self):
        large = self.trace(kernel(note="x" * (31 * MIB)))
        self.assertEqual(self.report_on(large)["totals"]["kernels"], 1)
        endless = gzip.compress(b'[{"name": "') + gzip.compress(b"x" * MIB) * 4096
        self.assert_refused(self.save(endless), "32 MiB")

    def test_expansion(self):
        bomb = self.save(gzip.compress(b"[") + gzip.compress(b" " * MIB) * 10240)
        self.assertIn("500-fold", self.kernscope("report", bomb).stderr)

    def test_devices(self):
        def on_devices(count):
            return self.trace(*(kernel(device=number) for number in range(count)))

        self.assertEqual(len(self.report_on(on_devices(4096))["devices"]), 4096)
        self.assert_refused(on_devices(4097), "4096 devices")

    def test_times_and_sums(self):
        self.assert_refused(self.trace(kernel(ts=5e15)), "time.*out of range")
        self.assert_refused(self.trace(*[kernel(dur=2e15)] * 3), "durations are too large")
        copy = {**kernel(bytes=1 << 61), "cat": "gpu_memcpy"}
        self.assert_refused(self.trace(*[copy] * 3), "sizes are too large")

    def test_a_symbol_that_would_demangle_to_terabytes_stays_as_it_is(self):
        report = self.assert_accepted(self.trace(kernel(doubling_symbol(2))))
        self.assertRegex(report["kernels"][0]["name"], r"^k\(A<int, int>, A<A<int, int>, A<")
        symbol = doubling_symbol(40)
        report = self.assert_accepted(self.trace(kernel(symbol)))
        self.assertEqual(report["kernels"][0]["name"], symbol)

    def test_long_and_deep_names(self):
        count = 200_000
        for name in (
            "k" + "<a" * count + ">" * count,
            "k" + "(" * count,
            "a::" * count + "k",
            "k<" + "a, " * count + "a>()",
            "_Z1k" + "P" * 16_000 + "i",
        ):
            with self.subTest(name[:9]):
                call = host_event("user_annotation", name, 0, 9)
                report = self.assert_accepted(self.trace(kernel(name), kernel(name + "b"), call))
                self.assertEqual(report["totals"]["kernels"], 2)

    def test_deep_and_wide_traces(self):
        count = 30_000
        launch = host_event("cuda_runtime", "cudaLaunchKernel", count, 1, correlation=1)
        for shape, event_for in {
            "nested": lambda n: host_event("user_annotation", "down", n, 3 * count - 2 * n),
            "operators": lambda n: host_event("cpu_op", "down", n, 3 * count - 2 * n),
            "overlapping": lambda n: host_event("user_annotation", "over", n, 2 * count),
            "threads": lambda n: host_event("cuda_runtime", "cudaFree", n, count, tid=n),
            "streams": lambda n: kernel(ts=n, dur=count, stream=n),
            "names": lambda n: kernel(f"void k<{n}>()", ts=n),
            "one launch": lambda n: kernel(ts=count + n, correlation=1),
        }.items():
            with self.subTest(shape):
                events = map(event_for, range(1, count))
                path = self.trace(launch, kernel(ts=count + 2, correlation=1), *events)
                self.assertGreater(self.report_on(path)["totals"]["kernels"], 0)

    def test_endless_tables(self):
        path = self.save(KINETO)
        self.assertIn("1 MB", self.kernscope("report", "--stages", "/dev/zero", path).stderr)
        self.assertIn("not a kernscope", self.kernscope("report", "/dev/zero").stderr)
        variant = ["--variant", "a=true {input}", "--inputs", path, "-o", "study"]
        self.assertIn(
            "16 MiB", self.kernscope("sweep", *variant, "--properties", "/dev/zero").stderr
        )
