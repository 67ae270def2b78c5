import kernscope


@kernscope.phase
def total(count: int) -> int:
    kernscope.note("edges", count)
    return sum(range(count))


for step in range(3):
    with kernscope.timer(f"step#{step}"):
        total(100_000)
