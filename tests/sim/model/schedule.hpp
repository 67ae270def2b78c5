// Gives work its times, from stream order and from what the device has free.
#pragma once

#include "model/gpu.hpp"
#include "model/work.hpp"

namespace kernscope::sim {

/// Enqueues or captures the work, and returns when the real call would.
void submit(CUstream handle, const Work& work);

void submit_graph(CUstream handle, const CUgraphExec_st& executable);

/// When all that the stream's next work must wait for has ended. Needs the GPU's lock.
Nanos ready_time(const Stream& stream);

/// Holds the stream's later work back until a time. Needs the GPU's lock.
void extend(Stream& stream, Nanos time);

bool finished(Nanos time);

/// Returns once the host can see that the work which ends at this time has finished.
void await(Nanos time);

void drain(Context& context);

}  // namespace kernscope::sim
