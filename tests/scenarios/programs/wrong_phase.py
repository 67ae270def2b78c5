"""wrong_phase.py LIBRARY FORM: the wrong-phase scenario, with each of Python's usual timers."""

import ctypes
import logging
import sys
import time
import timeit

gpu = ctypes.CDLL(sys.argv[1])


def by_clock(clock):
    model = loss = 0.0
    for _ in range(20):
        start = clock()  # @python-start
        gpu.gpu_launch(4000)
        middle = clock()  # @python-middle
        gpu.gpu_launch(100)
        gpu.gpu_read_back()  # @python-read
        loss += clock() - middle  # @python-end
        model += middle - start
    print(model, loss)


def run_loss():
    gpu.gpu_launch(100)
    gpu.gpu_read_back()


def by_timeit():
    model_timer = timeit.Timer(lambda: gpu.gpu_launch(4000))
    loss_timer = timeit.Timer(run_loss)
    model = loss = 0.0
    for _ in range(20):
        model += model_timer.timeit(1)  # @timeit-model
        loss += loss_timer.timeit(1)  # @timeit-loss
    print(model, loss)


def sound_with_logging():
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    start = time.time()  # @logging-start
    for _ in range(20):
        logging.info("launching")
        gpu.gpu_launch(20_000)
        logging.info("launched")
        time.sleep(0.0002)
        gpu.gpu_read_back()
    print(time.time() - start)  # @logging-stop


forms = {
    "time": lambda: by_clock(time.time),
    "perf_counter": lambda: by_clock(time.perf_counter),
    "timeit": by_timeit,
    "logging": sound_with_logging,
}
gpu.gpu_warm_up()
forms[sys.argv[2]]()
