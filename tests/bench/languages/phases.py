import contextlib
import timeit

import kernscope

COUNT = 5000
kernscope.print_timers_at_exit(False)
names = {"kernscope": kernscope, "decorated": kernscope.phase("x")(lambda: None)}
cases = {
    "phase": "with kernscope.phase('x'): pass",
    "decorated": "decorated()",
    "timer": "with kernscope.timer('x'): pass",
    "note": "kernscope.note('x', 1)",
}
with contextlib.suppress(ImportError):
    import nvtx

    names.update(nvtx=nvtx, annotated=nvtx.annotate("x")(lambda: None), kept=nvtx.annotate("x"))
    cases["nvtx"] = "with nvtx.annotate('x'): pass"
    cases["nvtx_reused"] = "with kept: pass"
    cases["nvtx_decorated"] = "annotated()"
    cases["nvtx_push_pop"] = "nvtx.push_range('x'); nvtx.pop_range()"

for name, statement in cases.items():
    best = min(timeit.repeat(statement, number=COUNT, repeat=30, globals=names))
    print(f"{name}\t{best / COUNT * 1e9}")
