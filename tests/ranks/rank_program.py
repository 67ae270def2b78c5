"""rank_program.py none|mpi|marked-mpi|gloo STEPS [SLOW_RANK]: a kernel and a barrier a step."""

import ctypes
import os
import sys

barrier_kind, steps = sys.argv[1], int(sys.argv[2])
rank = int(os.environ.get("OMPI_COMM_WORLD_RANK", os.environ.get("LOCAL_RANK", 0)))
os.environ["KERNSCOPE_SIM"], os.environ["CUDA_VISIBLE_DEVICES"] = "devices=8", str(rank)
if barrier_kind.endswith("mpi"):
    mpi = ctypes.CDLL("libmpi.so.40", ctypes.RTLD_GLOBAL)
    world = ctypes.byref(ctypes.c_char.in_dll(mpi, "ompi_mpi_comm_world"))
    assert mpi.MPI_Init(None, None) == 0
elif barrier_kind == "gloo":
    import torch.distributed as distributed

    distributed.init_process_group("gloo")

# After PyTorch, which needs a newer C++ runtime than the one that this would load.
import gpu  # noqa: E402


def barrier():
    if barrier_kind == "mpi":
        mpi.MPI_Barrier(world)
    elif barrier_kind == "marked-mpi":
        import kernscope

        with kernscope.phase("MPI_Barrier"):
            mpi.MPI_Barrier(world)
    elif barrier_kind == "gloo":
        distributed.barrier()


gpu.warm_up()
barrier()
for _ in range(steps):
    gpu.launch(100_000 if [str(rank)] == sys.argv[3:] else 20_000)
    gpu.read_back()
    barrier()
if barrier_kind.endswith("mpi"):
    mpi.MPI_Finalize()
elif barrier_kind == "gloo":
    distributed.destroy_process_group()
