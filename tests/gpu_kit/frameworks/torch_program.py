"""PyTorch: element-wise kernels, cuBLAS, cuDNN, autograd's thread and a CUDA graph.

With a file name it runs under torch.profiler, saves that trace, and expects what the trace holds.
"""

import sys

import torch
from torch_peer import launches_in


def train():
    layers = [torch.nn.Conv2d(3, 8, 3), torch.nn.Flatten(), torch.nn.Linear(8 * 14 * 14, 10)]
    model = torch.nn.Sequential(*layers).cuda()
    optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
    for _ in range(3):
        with torch.cuda.nvtx.range("step"):
            optimizer.zero_grad()
            loss = model(torch.ones(16, 3, 16, 16, device="cuda")).square().mean()
            loss.backward()
            optimizer.step()
            loss.item()


def run():
    values = torch.ones(4096, device="cuda")
    for _ in range(25):
        values.sin_()
    train()

    values.cos_()  # Loads the kernel ahead of the capture.
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        for _ in range(4):
            values.cos_()
    for _ in range(10):
        graph.replay()
    torch.cuda.synchronize()
    return {"sin_kernel_cuda": 25, "cos_kernel_cuda": 1 + 4 * 10}


print("torch", torch.__version__)
for text, launches in (launches_in(run, sys.argv[1]) if len(sys.argv) > 1 else run()).items():
    print("expect", launches, text)
if len(sys.argv) == 1:
    print("peak", torch.cuda.max_memory_allocated(), "tensors_peak_bytes")
    print("peak", torch.cuda.max_memory_reserved(), "reserved_peak_bytes")
