"""Makes tensors with the stand-in for PyTorch's allocator, loaded privately as Python does it."""

import ctypes
import sys

MB = 1_000_000
allocator = ctypes.CDLL(sys.argv[1])
allocator.new_tensor.restype = ctypes.c_void_p
allocator.new_tensor.argtypes = [ctypes.c_size_t]
allocator.delete_tensor.argtypes = [ctypes.c_void_p, ctypes.c_int64]
allocator.new_host_tensor.argtypes = [ctypes.c_int64]

allocator.new_host_tensor(99 * MB)
weights = allocator.new_tensor(3 * MB)  # @weights
for _ in range(2):
    messages = allocator.new_tensor(11 * MB)  # @messages
    allocator.delete_tensor(messages, 11 * MB)
allocator.new_tensor(9_000_000 * MB)  # @refused
