#include "runtime/entry.hpp"

namespace kernscope::sim {

RUNTIME_CALL(cudaStreamCreate_v3020) {
  return cuStreamCreate(p.pStream, CU_STREAM_DEFAULT);
}

RUNTIME_CALL(cudaStreamCreateWithFlags_v5000) {
  return cuStreamCreate(p.pStream, p.flags);
}

RUNTIME_CALL(cudaStreamCreateWithPriority_v5050) {
  return cuStreamCreateWithPriority(p.pStream, p.flags, p.priority);
}

RUNTIME_CALL(cudaDeviceGetStreamPriorityRange_v5050) {
  if (p.leastPriority) *p.leastPriority = 0;
  if (p.greatestPriority) *p.greatestPriority = -5;
  return CUDA_SUCCESS;
}

RUNTIME_CALL(cudaStreamDestroy_v5050) {
  return cuStreamDestroy(p.stream);
}

RUNTIME_CALL(cudaStreamGetFlags_v5050) {
  return cuStreamGetFlags(p.hStream, p.flags);
}

RUNTIME_CALL(cudaStreamGetPriority_v5050) {
  return cuStreamGetPriority(p.hStream, p.priority);
}

RUNTIME_CALL(cudaStreamSynchronize_v3020) {
  return cuStreamSynchronize(p.stream);
}

RUNTIME_CALL(cudaStreamQuery_v3020) {
  return cuStreamQuery(p.stream);
}

RUNTIME_CALL(cudaStreamWaitEvent_v3020) {
  return cuStreamWaitEvent(p.stream, p.event, p.flags);
}

RUNTIME_CALL(cudaLaunchHostFunc_v10000) {
  return cuLaunchHostFunc(p.stream, p.fn, p.userData);
}

RUNTIME_CALL(cudaStreamAddCallback_v5000) {
  return cuStreamAddCallback(p.stream, reinterpret_cast<CUstreamCallback>(p.callback), p.userData,
                             p.flags);
}

RUNTIME_CALL(cudaEventCreate_v3020) {
  return cuEventCreate(p.event, CU_EVENT_DEFAULT);
}

RUNTIME_CALL(cudaEventCreateWithFlags_v3020) {
  return cuEventCreate(p.event, p.flags);
}

RUNTIME_CALL(cudaEventDestroy_v3020) {
  return cuEventDestroy(p.event);
}

RUNTIME_CALL(cudaEventRecord_v3020) {
  return cuEventRecord(p.event, p.stream);
}

RUNTIME_CALL(cudaEventRecordWithFlags_v11010) {
  return cuEventRecordWithFlags(p.event, p.stream, p.flags);
}

RUNTIME_CALL(cudaEventSynchronize_v3020) {
  return cuEventSynchronize(p.event);
}

RUNTIME_CALL(cudaEventQuery_v3020) {
  return cuEventQuery(p.event);
}

RUNTIME_CALL(cudaEventElapsedTime_v12080) {
  return cuEventElapsedTime(p.ms, p.start, p.end);
}

RUNTIME_CALL(cudaStreamBeginCapture_v10000) {
  return cuStreamBeginCapture(p.stream, static_cast<CUstreamCaptureMode>(p.mode));
}

RUNTIME_CALL(cudaStreamEndCapture_v10000) {
  return cuStreamEndCapture(p.stream, p.pGraph);
}

RUNTIME_CALL(cudaStreamIsCapturing_v10000) {
  CUstreamCaptureStatus status;
  check(cuStreamIsCapturing(p.stream, &status));
  return give(p.pCaptureStatus, status);
}

RUNTIME_QUERY(cudaThreadExchangeStreamCaptureMode_v10010) {
  require(p.mode);
  auto mode = static_cast<CUstreamCaptureMode>(*p.mode);
  check(cuThreadExchangeStreamCaptureMode(&mode));
  return give(p.mode, mode);
}

RUNTIME_CALL(cudaGraphCreate_v10000) {
  return cuGraphCreate(p.pGraph, p.flags);
}

RUNTIME_CALL(cudaGraphGetNodes_v10000) {
  return cuGraphGetNodes(p.graph, p.nodes, p.numNodes);
}

RUNTIME_CALL(cudaGraphDestroy_v10000) {
  return cuGraphDestroy(p.graph);
}

RUNTIME_CALL(cudaGraphInstantiate_v12000) {
  return cuGraphInstantiateWithFlags(p.pGraphExec, p.graph, p.flags);
}

RUNTIME_CALL(cudaGraphInstantiateWithFlags_v11040) {
  return cuGraphInstantiateWithFlags(p.pGraphExec, p.graph, p.flags);
}

RUNTIME_CALL(cudaGraphExecDestroy_v10000) {
  return cuGraphExecDestroy(p.graphExec);
}

RUNTIME_CALL(cudaGraphLaunch_v10000) {
  return cuGraphLaunch(p.graphExec, p.stream);
}

}  // namespace kernscope::sim
