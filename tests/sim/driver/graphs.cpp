#include <utility>

#include "driver/entry.hpp"
#include "model/graph.hpp"
#include "model/schedule.hpp"

namespace kernscope::sim {

DRIVER_CALL(cuStreamBeginCapture_v2) {
  GpuLock lock = lock_gpu();
  begin_capture(find_stream(p.hStream, lock), p.mode);
  return CUDA_SUCCESS;
}

DRIVER_CALL(cuStreamEndCapture) {
  give(p.phGraph, nullptr);
  GpuLock lock = lock_gpu();
  return give(p.phGraph, new Graph(end_capture(find_stream(p.hStream, lock))));
}

DRIVER_CALL(cuStreamIsCapturing) {
  GpuLock lock = lock_gpu();
  const Stream& stream = find_stream(p.hStream, lock);
  // Unlike a use of the legacy stream, asking does not spoil the capture.
  require(!capture_that_bars(stream), CUDA_ERROR_STREAM_CAPTURE_IMPLICIT);
  const auto& capture = stream.point.capture;
  if (!capture) return give(p.captureStatus, CU_STREAM_CAPTURE_STATUS_NONE);
  return give(p.captureStatus, capture->invalidated ? CU_STREAM_CAPTURE_STATUS_INVALIDATED
                                                    : CU_STREAM_CAPTURE_STATUS_ACTIVE);
}

DRIVER_CALL(cuThreadExchangeStreamCaptureMode) {
  require(p.mode);
  std::swap(*p.mode, this_thread.capture_mode);
  return CUDA_SUCCESS;
}

DRIVER_CALL(cuGraphCreate) {
  require(p.phGraph);
  return give(p.phGraph, new Graph);
}

DRIVER_CALL(cuGraphDestroy) {
  require(p.hGraph);
  delete p.hGraph;
  return CUDA_SUCCESS;
}

DRIVER_CALL(cuGraphInstantiateWithFlags) {
  require(p.phGraphExec && p.hGraph);
  spend(hardware::allocation_ns());
  const GpuLock lock = lock_gpu();
  return give(p.phGraphExec, new CUgraphExec_st{*p.hGraph, ++gpu().graphs_made});
}

DRIVER_CALL(cuGraphExecDestroy) {
  require(p.hGraphExec);
  delete p.hGraphExec;
  return CUDA_SUCCESS;
}

DRIVER_CALL(cuGraphLaunch) {
  require(p.hGraph);
  submit_graph(p.hStream, *p.hGraph);
  return CUDA_SUCCESS;
}

}  // namespace kernscope::sim
