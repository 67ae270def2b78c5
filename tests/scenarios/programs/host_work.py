"""host_work.py LIBRARY FORM: keeps the GPU waiting in known functions, and prints for how long."""

import collections
import ctypes
import gc
import os
import queue
import sys
import threading
import time

gpu = ctypes.CDLL(sys.argv[1])
took = collections.Counter()
kept = []  # For the collector to go through.


def timed(function, *arguments):
    start = time.perf_counter()
    function(*arguments)
    took[function.__name__] += time.perf_counter() - start


def use_gpu():
    gpu.gpu_launch(100)
    gpu.gpu_read_back()


def read_graph(seconds):
    end = time.perf_counter() + seconds
    while time.perf_counter() < end:
        sum(range(5000))  # @python-read_graph


def sample_neighbours(seconds):
    end = time.perf_counter() + seconds
    while time.perf_counter() < end:
        sum(range(5000))  # @python-sample_neighbours


def await_batch():
    time.sleep(0.008)  # @python-await_batch


def loop():
    timed(read_graph, 0.3)
    gpu.gpu_warm_up()
    for _ in range(70):
        timed(sample_neighbours, 0.016)
        timed(await_batch)
        use_gpu()


def later(action):
    threading.Timer(0.25, action).start()


def in_gc():
    end = time.perf_counter() + 0.25
    while time.perf_counter() < end:
        gc.collect()


def in_import():
    __import__("slow_module")


def in_jit():
    sys.modules["triton.compiler.compiler"].compile()


def in_worker():
    batches = queue.Queue()
    later(lambda: batches.put(1))
    batches.get()


def in_pipe():
    reading, writing = os.pipe()
    later(lambda: os.write(writing, b"x"))
    os.read(reading, 1)


def in_lock():
    lock = threading.Lock()
    lock.acquire()
    later(lock.release)
    lock.acquire()


def in_gil():
    # A PyDLL keeps the GIL during its calls.
    threading.Thread(target=ctypes.PyDLL(None).usleep, args=(250_000,)).start()
    time.sleep(0.01)


def in_computing():
    # In a library, with or without the GIL.
    text = ctypes.create_string_buffer(b"a" * 20_000_000)
    end = time.perf_counter() + 0.25
    while time.perf_counter() < end:
        ctypes.CDLL(None).strfry(text)


def activities():
    __import__("triton.compiler.compiler")
    kept.extend([] for _ in range(200_000))
    gpu.gpu_warm_up()
    for function in in_gc, in_import, in_jit, in_worker, in_pipe, in_lock, in_gil, in_computing:
        timed(function)
        use_gpu()


def constructors():
    library = __import__("layers")
    gpu.gpu_warm_up()
    for _ in range(150):
        library.Layer(gpu)  # @python-layer
        library.Settings()  # @python-settings


def late_rank():
    if os.fork() != 0:
        gpu.gpu_warm_up()
        os.wait()
        return
    read_graph(1.5)
    gpu.gpu_warm_up()
    for _ in range(20):
        sample_neighbours(0.05)
        use_gpu()


globals()[sys.argv[2]]()
for name, seconds in took.items():
    print(name, seconds)
