"""Triton: a kernel launched through the driver, alone and in a graph."""

import torch
import triton
import triton.language as tl


@triton.jit
def triton_increment(values, BLOCK: tl.constexpr):
    places = values + tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(places, tl.load(places) + 1)


values = torch.zeros(1024, device="cuda")
for _ in range(15):
    triton_increment[(4,)](values, BLOCK=256)

graph = torch.cuda.CUDAGraph()
with torch.cuda.graph(graph):
    triton_increment[(4,)](values, BLOCK=256)
for _ in range(6):
    graph.replay()

assert values[0].item() == 15 + 6
print("triton", triton.__version__)
print("expect", 15 + 6, "triton_increment")
