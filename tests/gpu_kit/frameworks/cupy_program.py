"""CuPy: kernels compiled at run time and launched through the driver, alone and in a graph."""

import cupy


def kernel(name):
    source = f'extern "C" __global__ void {name}(float* x) {{ x[threadIdx.x] += 1; }}'
    compiled = cupy.RawKernel(source, name)
    return lambda: compiled((1,), (32,), (values,))


values = cupy.zeros(32, dtype=cupy.float32)
direct, replayed = kernel("cupy_direct"), kernel("cupy_replayed")
for _ in range(30):
    direct()
replayed()  # Compiles it ahead of the capture.
cupy.cuda.Device().synchronize()

with cupy.cuda.Stream(non_blocking=True) as stream:
    stream.begin_capture()
    replayed()
    replayed()
    graph = stream.end_capture()
    for _ in range(5):
        graph.launch(stream)
    stream.synchronize()

assert values.get()[0] == 30 + 1 + 2 * 5
print("cupy", cupy.__version__)
print("expect 30 cupy_direct")
print("expect", 1 + 2 * 5, "cupy_replayed")
