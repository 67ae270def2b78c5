"""A little work for the simulated GPU."""

import ctypes
import os

runtime = ctypes.CDLL("libcudart.so.13")
library = ctypes.CDLL(os.path.join(os.environ["KERNSCOPE_BUILD"], "programs/libscenario.so"))
launch, read_back, warm_up = library.gpu_launch, library.gpu_read_back, library.gpu_warm_up

FILL_BYTES = 128_000_000
FILL_NS = FILL_BYTES // 16  # At 16 GB/s.


def new_stream():
    """Non-blocking, so that an event on the default stream does not cover it."""
    stream = ctypes.c_void_p()
    assert runtime.cudaStreamCreateWithFlags(ctypes.byref(stream), 1) == 0
    return stream.value


def new_fill(stream):
    memory, size = ctypes.c_void_p(), ctypes.c_size_t(FILL_BYTES)
    assert runtime.cudaMalloc(ctypes.byref(memory), size) == 0
    return lambda: runtime.cudaMemsetAsync(memory, 0, size, ctypes.c_void_p(stream))
