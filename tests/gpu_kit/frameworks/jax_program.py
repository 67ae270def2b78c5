"""JAX: one fused kernel, whose name is read from the compiled program."""

import os
import re

os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
# Tuning would launch the kernel an unknown number of times.
os.environ["XLA_FLAGS"] = "--xla_gpu_autotune_level=0"

import jax
import numpy

values = jax.device_put(numpy.ones(4096, dtype=numpy.float32), jax.devices("gpu")[0])
step = jax.jit(lambda x: jax.numpy.sin(x) * 2 + 1).lower(values).compile()
for _ in range(20):
    values = step(values)
values.block_until_ready()

print("jax", jax.__version__)
print(step.as_text())
for fusion in re.findall(r"([\w.-]+) = \S+ fusion\(", step.as_text()):
    print("expect 20", re.sub(r"\W", "_", fusion))
