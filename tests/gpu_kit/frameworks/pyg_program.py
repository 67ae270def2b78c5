"""PyG: a GNN's training steps, with and without torch.compile.

With a file name it runs under torch.profiler, saves that trace, and expects what the trace holds.
"""

import sys

import torch
import torch._inductor.config as inductor
import torch_geometric
from torch_peer import launches_in

# Tuning would launch kernels an unknown number of times, and a cache would make runs differ.
inductor.triton.autotune_pointwise = inductor.dynamic_scale_rblock = inductor.shape_padding = False
inductor.force_disable_caches = True
device = "cuda" if torch.cuda.is_available() else "cpu"


def run():
    torch.manual_seed(1)
    features = torch.randn(20_000, 64).to(device)
    edges = torch.randint(20_000, (2, 400_000)).to(device)
    model = torch_geometric.nn.GraphSAGE(64, 64, num_layers=2, out_channels=8).to(device)
    optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
    for form in model, torch.compile(model):
        for _ in range(5):
            optimizer.zero_grad()
            loss = form(features, edges).square().mean()
            loss.backward()
            optimizer.step()
            loss.item()
    for _ in range(7):
        features.sin_()
    features[0, 0].item()
    return {"sin_kernel_cuda": 7}


print("PyG", torch_geometric.__version__, "on", device)
for text, launches in (launches_in(run, sys.argv[1]) if len(sys.argv) > 1 else run()).items():
    print("expect", launches, text)
