"""Numba: a kernel compiled at run time and launched through the driver, on two streams."""

import numba
import numpy
from numba import cuda


@cuda.jit
def numba_increment(values):
    values[cuda.grid(1)] += 1


values = cuda.to_device(numpy.zeros(32, dtype=numpy.float32))
for stream in 0, cuda.stream():
    for _ in range(12):
        numba_increment[1, 32, stream](values)
    cuda.synchronize()

assert values.copy_to_host()[0] == 2 * 12
print("numba", numba.__version__)
print("expect", 2 * 12, "numba_increment")
