"""The ranks of an invented job, as PyTorch's profiler would write them. Times are microseconds."""

import json
import random

NOON = 1_750_000_000_000_000
ALL_REDUCE = "ncclDevKernel_AllReduce_Sum_f32_RING_LL"
COMPUTE, SKEW = 2_000, 4


class Job:
    """In each step every rank computes, and then waits until the last has got there."""

    def __init__(self, ranks, steps=50, wait=ALL_REDUCE, seed=1, jitter=100, kernels=1):
        self.ranks, self.steps, self.wait, self.seed = ranks, steps, wait, seed
        self.jitter, self.kernels = jitter, kernels
        self.extra_compute, self.extra_host = {}, {}  # By rank, in each step.
        self.offsets, self.drifts = {}, {}  # Of each rank's clock.

    def schedule(self):
        chance, now = random.Random(self.seed), 0
        for _ in range(self.steps):
            now += 20 + chance.randint(0, self.jitter)
            starts = [now + self.extra_host.get(rank, 0) for rank in range(self.ranks)]
            ends = [at + COMPUTE + self.extra_compute.get(r, 0) for r, at in enumerate(starts)]
            now = max(ends) + 100
            yield starts, ends, now

    def events(self, rank, steps):
        chance = random.Random(self.seed * 1000 + rank)
        offset, rate = self.offsets.get(rank, 0), 1 + self.drifts.get(rank, 0)
        count = 0

        def event(category, name, start, end, **arguments):
            start, end = (NOON + offset + round(time * rate) for time in (start, end))
            fields = {"ph": "X", "cat": category, "name": name, "ts": start, "dur": end - start}
            return {**fields, "pid": 7, "tid": 7, "args": {"correlation": count, **arguments}}

        def launch(name, issued, start, end):
            nonlocal count
            count += 1
            yield event("cuda_runtime", "cudaLaunchKernel", issued - 2, issued - 1)
            yield event("kernel", name, start, end, device=0, context=1, stream=7)

        for step, (starts, ends, released) in enumerate(self.schedule()):
            start, end = starts[rank], ends[rank]
            released += chance.randint(0, SKEW)
            if step not in steps:
                continue
            cuts = [
                start + (end - start) * part // self.kernels for part in range(self.kernels + 1)
            ]
            for part in range(self.kernels):
                yield from launch(f"work{part}", start + 2 * part, cuts[part], cuts[part + 1])
            issued = start + 2 * self.kernels
            if self.wait == ALL_REDUCE:
                yield from launch(ALL_REDUCE, issued, end, released)
                end = released
            count += 1
            yield event("cuda_runtime", "cudaDeviceSynchronize", issued, end + 1)
            if self.wait not in (ALL_REDUCE, None):
                yield event("user_annotation", self.wait, end + 2, released)

    def write(self, folder, rank, steps=None, name=None):
        path = folder / (name or f"rank{rank}.json")
        events = list(self.events(rank, steps or range(self.steps)))
        place = {"rank": rank, "world_size": self.ranks}
        path.write_text(json.dumps({"distributedInfo": place, "traceEvents": events}))
        return path

    def write_all(self, folder):
        return [self.write(folder, rank) for rank in range(self.ranks)]
