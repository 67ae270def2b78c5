"""Prints the nanoseconds that time.perf_counter takes in a loop: the best of many rounds."""

from time import perf_counter

READS = 2000


def round_ns():
    start = perf_counter()
    for _ in range(READS):
        perf_counter()
    return (perf_counter() - start) * 1e9 / READS


print(f"ns: {min(round_ns() for _ in range(200)):.1f}")
