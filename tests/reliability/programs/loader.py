"""Sums 0 to 63 twice over, through DataLoader workers that are forked once CUDA runs."""

import ctypes

import torch

runtime = ctypes.CDLL("libcudart.so.13")
runtime.cudaDeviceSynchronize()
loader = torch.utils.data.DataLoader(
    range(64), batch_size=8, num_workers=2, multiprocessing_context="fork"
)
total = 0
for _ in range(2):
    for batch in loader:
        total += int(batch.sum())
        runtime.cudaDeviceSynchronize()
print(total)
