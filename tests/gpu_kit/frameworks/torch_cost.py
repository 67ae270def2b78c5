"""Times three loops, so that runs under different tools can be compared.

With the argument `profiled`, each runs under torch.profiler.
"""

import contextlib
import statistics
import sys
import time

import torch
from torch_peer import profiler

device = "cuda" if torch.cuda.is_available() else "cpu"
values = torch.ones(256, device=device)
square = torch.randn(2048, 2048, device=device)
features = torch.randn(3000, 64, device=device)
sources, targets = torch.randint(3000, (2, 10_000), device=device)
layers = torch.nn.ModuleList(torch.nn.Linear(64, 64) for _ in range(3)).to(device)
optimizer = torch.optim.SGD(layers.parameters(), lr=1e-6)


def tiny_operation():
    values.sin_()


def gnn_step():
    state = features
    for layer in layers:
        state = layer(torch.zeros_like(state).index_add(0, targets, state[sources])).relu()
    optimizer.zero_grad()
    state.mean().backward()
    optimizer.step()


def gpu_bound():
    torch.mm(square, square)


def time_of_a_step(step, steps):
    start = time.perf_counter_ns()
    for _ in range(steps):
        step()
    values[0].item()  # Waits for the stream.
    return (time.perf_counter_ns() - start) // steps


rounds = 5
for step, steps in (tiny_operation, 4000), (gnn_step, 50), (gpu_bound, 50):
    time_of_a_step(step, 1)
    with profiler() if sys.argv[1:] == ["profiled"] else contextlib.nullcontext():
        times = [time_of_a_step(step, steps) for _ in range(rounds)]
    print("measured", step.__name__, "ns_per_step", statistics.median(times), sep="\t")
print("expect", 1 + rounds * 4000, "sin_kernel_cuda")
