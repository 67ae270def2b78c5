#include <algorithm>
#include <cstring>
#include <map>
#include <string_view>

#include "driver/entry.hpp"
#include "model/graph.hpp"
#include "model/schedule.hpp"
#include "tracing/records.hpp"

/// Never freed: activity records point at its kernels' names.
struct CUmod_st {
  std::map<std::string, CUfunc_st, std::less<>> kernels;
};

namespace kernscope::sim {
namespace {

CUresult load_module(CUmodule* handle, const void* image) {
  current_context();
  require(handle && image);
  const Nanos start = now();
  std::string_view ptx = static_cast<const char*>(image);
  require(ptx.find(".version") != std::string_view::npos, CUDA_ERROR_INVALID_IMAGE);
  *handle = new CUmod_st;
  constexpr std::string_view keyword = ".entry", blanks = " \t\r\n";
  for (std::size_t at; (at = ptx.find(keyword)) != std::string_view::npos;) {
    ptx.remove_prefix(std::min(ptx.size(), ptx.find_first_not_of(blanks, at + keyword.size())));
    const std::string name(ptx.substr(0, ptx.find_first_of("({ \t\r\n")));
    (*handle)->kernels.try_emplace(name, name);
  }
  wait_until(start + hardware::compile_ns);
  record_overhead(CUPTI_ACTIVITY_OVERHEAD_DRIVER_COMPILER, start);
  return CUDA_SUCCESS;
}

// A kernel's code reaches a context on its first use there.
Launch loaded(Launch launch) {
  const std::uint64_t bit = std::uint64_t{1} << current_context().id % 64;
  auto& contexts = launch.kernel->loaded;
  if ((contexts & bit) == 0 && (contexts.fetch_or(bit) & bit) == 0) {
    const Nanos start = now();
    wait_until(start + hardware::kernel_load_ns);
    record_overhead(CUPTI_ACTIVITY_OVERHEAD_LAZY_FUNCTION_LOADING, start);
  }
  return launch;
}

// The driver's launch structs all name these fields alike.
template <typename Shape>
Launch launch_of(CUfunction kernel, const Shape& shape, void** arguments) {
  return loaded(make_launch(kernel, {shape.gridDimX, shape.gridDimY, shape.gridDimZ},
                            {shape.blockDimX, shape.blockDimY, shape.blockDimZ},
                            shape.sharedMemBytes, arguments));
}

// A node's handle is its place in the graph, counted from one.
CUgraphNode node_handle(std::size_t index) {
  return reinterpret_cast<CUgraphNode>(index + 1);
}

}  // namespace

DRIVER_CALL(cuModuleLoadData) {
  return load_module(p.module, p.image);
}

DRIVER_CALL(cuModuleLoadDataEx) {
  return load_module(p.module, p.image);
}

DRIVER_CALL(cuModuleUnload) {
  require(p.hmod, CUDA_ERROR_INVALID_HANDLE);
  return CUDA_SUCCESS;
}

DRIVER_CALL(cuModuleGetFunction) {
  require(p.hmod && p.name);
  const auto found = p.hmod->kernels.find(p.name);
  require(found != p.hmod->kernels.end(), CUDA_ERROR_NOT_FOUND);
  return give(p.hfunc, &found->second);
}

DRIVER_CALL(cuOccupancyMaxActiveBlocksPerMultiprocessor) {
  require(p.func && p.blockSize > 0);
  const std::size_t by_warps = hardware::warps_per_multiprocessor / warp_slots(p.blockSize);
  const std::size_t by_memory =
      hardware::shared_bytes_per_multiprocessor / std::max<std::size_t>(p.dynamicSMemSize, 1);
  return give(p.numBlocks, std::min(by_warps, by_memory));
}

DRIVER_CALL(cuLaunchKernel) {
  submit(p.hStream, launch_of(p.f, p, p.kernelParams));
  return CUDA_SUCCESS;
}

DRIVER_CALL(cuLaunchCooperativeKernel) {
  submit(p.hStream, launch_of(p.f, p, p.kernelParams));
  return CUDA_SUCCESS;
}

DRIVER_CALL(cuLaunchKernelEx) {
  require(p.config);
  submit(p.config->hStream, launch_of(p.f, *p.config, p.kernelParams));
  return CUDA_SUCCESS;
}

DRIVER_CALL(cuGraphAddKernelNode_v2) {
  require(p.hGraph && p.nodeParams);
  auto& nodes = p.hGraph->nodes;
  Graph::Node node{launch_of(p.nodeParams->func, *p.nodeParams, p.nodeParams->kernelParams)};
  for (std::size_t i = 0; i < p.numDependencies; ++i) {
    node.after.push_back(reinterpret_cast<std::size_t>(p.dependencies[i]) - 1);
    require(node.after.back() < nodes.size());
  }
  nodes.push_back(std::move(node));
  return give(p.phGraphNode, node_handle(nodes.size() - 1));
}

DRIVER_CALL(cuGraphGetNodes) {
  require(p.hGraph && p.numNodes);
  const std::size_t count = p.hGraph->nodes.size();
  for (std::size_t i = 0; p.nodes && i < *p.numNodes; ++i) {
    p.nodes[i] = i < count ? node_handle(i) : nullptr;
  }
  return give(p.numNodes, p.nodes ? std::min(count, *p.numNodes) : count);
}

}  // namespace kernscope::sim
