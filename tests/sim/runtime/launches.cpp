#include "model/hardware.hpp"
#include "runtime/entry.hpp"

namespace kernscope::sim {
namespace {

CUfunction known_kernel(const void* stub) {
  CUfunction kernel = find_kernel(stub);
  require(kernel, CUDA_ERROR_INVALID_HANDLE);
  return kernel;
}

template <typename Params>
CUresult occupancy(const Params& p) {
  return cuOccupancyMaxActiveBlocksPerMultiprocessor(p.numBlocks, known_kernel(p.func), p.blockSize,
                                                     p.dynamicSMemSize);
}

template <typename Params, typename DriverLaunch, typename... Extra>
CUresult launch_with(const Params& p, DriverLaunch launch, Extra... extra) {
  return launch(find_kernel(p.func), p.gridDim.x, p.gridDim.y, p.gridDim.z, p.blockDim.x,
                p.blockDim.y, p.blockDim.z, static_cast<unsigned>(p.sharedMem), p.stream, p.args,
                extra...);
}

}  // namespace

RUNTIME_CALL(cudaLaunchKernel_v7000) {
  return launch_with(p, cuLaunchKernel, nullptr);
}

RUNTIME_CALL(cudaLaunchCooperativeKernel_v9000) {
  return launch_with(p, cuLaunchCooperativeKernel);
}

RUNTIME_CALL(cudaLaunchKernelExC_v11060) {
  require(p.config);
  const dim3 grid = p.config->gridDim, block = p.config->blockDim;
  const CUlaunchConfig config{grid.x,
                              grid.y,
                              grid.z,
                              block.x,
                              block.y,
                              block.z,
                              static_cast<unsigned>(p.config->dynamicSmemBytes),
                              p.config->stream};
  return cuLaunchKernelEx(&config, find_kernel(p.func), p.args, nullptr);
}

RUNTIME_CALL(cudaGraphAddKernelNode_v10000) {
  require(p.pNodeParams);
  const cudaKernelNodeParams& from = *p.pNodeParams;
  const dim3 grid = from.gridDim, block = from.blockDim;
  const CUDA_KERNEL_NODE_PARAMS node{
      find_kernel(from.func), grid.x,           grid.y, grid.z, block.x, block.y, block.z,
      from.sharedMemBytes,    from.kernelParams};
  return cuGraphAddKernelNode(p.pGraphNode, p.graph, p.pDependencies, p.numDependencies, &node);
}

RUNTIME_CALL(cudaGetFuncBySymbol_v11000) {
  return give(p.functionPtr, known_kernel(p.symbolPtr));
}

RUNTIME_CALL(cudaFuncGetAttributes_v3020) {
  known_kernel(p.func);
  // Libraries such as CUB choose their tuning by the PTX version.
  constexpr int version = hardware::capability_major * 10 + hardware::capability_minor;
  return give(p.attr,
              cudaFuncAttributes{.maxThreadsPerBlock = hardware::threads_per_block,
                                 .numRegs = hardware::registers_per_thread,
                                 .ptxVersion = version,
                                 .binaryVersion = version,
                                 .maxDynamicSharedSizeBytes = hardware::shared_bytes_per_block});
}

// No attribute changes how long a kernel takes here.
RUNTIME_CALL(cudaFuncSetAttribute_v9000) {
  known_kernel(p.func);
  return CUDA_SUCCESS;
}

RUNTIME_CALL(cudaOccupancyMaxActiveBlocksPerMultiprocessor_v6050) {
  return occupancy(p);
}

RUNTIME_CALL(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags_v7000) {
  return occupancy(p);
}

}  // namespace kernscope::sim
