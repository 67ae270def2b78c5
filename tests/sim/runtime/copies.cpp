#include "model/memory.hpp"
#include "runtime/entry.hpp"

namespace kernscope::sim {
namespace {

CUresult copy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) {
  const CUdeviceptr target = device_pointer(to), source = device_pointer(from);
  switch (kind) {
    case cudaMemcpyHostToDevice: return cuMemcpyHtoD(target, from, bytes);
    case cudaMemcpyDeviceToHost: return cuMemcpyDtoH(to, source, bytes);
    case cudaMemcpyDeviceToDevice: return cuMemcpyDtoD(target, source, bytes);
    default: return cuMemcpy(target, source, bytes);
  }
}

CUresult copy_async(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind,
                    CUstream stream) {
  const CUdeviceptr target = device_pointer(to), source = device_pointer(from);
  switch (kind) {
    case cudaMemcpyHostToDevice: return cuMemcpyHtoDAsync(target, from, bytes, stream);
    case cudaMemcpyDeviceToHost: return cuMemcpyDtoHAsync(to, source, bytes, stream);
    case cudaMemcpyDeviceToDevice: return cuMemcpyDtoDAsync(target, source, bytes, stream);
    default: return cuMemcpyAsync(target, source, bytes, stream);
  }
}

template <typename Params>
CUDA_MEMCPY2D rectangle(const Params& p) {
  return {.srcMemoryType = CU_MEMORYTYPE_UNIFIED,
          .srcDevice = device_pointer(p.src),
          .srcPitch = p.spitch,
          .dstMemoryType = CU_MEMORYTYPE_UNIFIED,
          .dstDevice = device_pointer(p.dst),
          .dstPitch = p.dpitch,
          .WidthInBytes = p.width,
          .Height = p.height};
}

// A `__device__` variable lives in its host shadow.
char* symbol_address(const void* symbol, std::size_t offset = 0) {
  require(offset < bytes_from(symbol));
  return static_cast<char*>(const_cast<void*>(symbol)) + offset;
}

unsigned char low_byte(int value) {
  return static_cast<unsigned char>(value);
}

}  // namespace

RUNTIME_CALL(cudaMemcpy_v3020) {
  return copy(p.dst, p.src, p.count, p.kind);
}

RUNTIME_CALL(cudaMemcpyAsync_v3020) {
  return copy_async(p.dst, p.src, p.count, p.kind, p.stream);
}

RUNTIME_CALL(cudaMemcpy2D_v3020) {
  const CUDA_MEMCPY2D shape = rectangle(p);
  return cuMemcpy2DUnaligned(&shape);
}

RUNTIME_CALL(cudaMemcpy2DAsync_v3020) {
  const CUDA_MEMCPY2D shape = rectangle(p);
  return cuMemcpy2DAsync(&shape, p.stream);
}

RUNTIME_CALL(cudaMemcpyToSymbol_v3020) {
  return copy(symbol_address(p.symbol, p.offset), p.src, p.count, p.kind);
}

RUNTIME_CALL(cudaMemcpyToSymbolAsync_v3020) {
  return copy_async(symbol_address(p.symbol, p.offset), p.src, p.count, p.kind, p.stream);
}

RUNTIME_CALL(cudaMemcpyFromSymbol_v3020) {
  return copy(p.dst, symbol_address(p.symbol, p.offset), p.count, p.kind);
}

RUNTIME_CALL(cudaMemcpyFromSymbolAsync_v3020) {
  return copy_async(p.dst, symbol_address(p.symbol, p.offset), p.count, p.kind, p.stream);
}

RUNTIME_CALL(cudaGetSymbolAddress_v3020) {
  return give(p.devPtr, symbol_address(p.symbol));
}

RUNTIME_CALL(cudaGetSymbolSize_v3020) {
  return give(p.size, bytes_from(symbol_address(p.symbol)));
}

RUNTIME_CALL(cudaMemcpyPeer_v4000) {
  return cuMemcpyPeer(device_pointer(p.dst), primary_context(p.dstDevice), device_pointer(p.src),
                      primary_context(p.srcDevice), p.count);
}

RUNTIME_CALL(cudaMemcpyPeerAsync_v4000) {
  return cuMemcpyPeerAsync(device_pointer(p.dst), primary_context(p.dstDevice),
                           device_pointer(p.src), primary_context(p.srcDevice), p.count, p.stream);
}

RUNTIME_CALL(cudaMemset_v3020) {
  return cuMemsetD8(device_pointer(p.devPtr), low_byte(p.value), p.count);
}

RUNTIME_CALL(cudaMemsetAsync_v3020) {
  return cuMemsetD8Async(device_pointer(p.devPtr), low_byte(p.value), p.count, p.stream);
}

RUNTIME_CALL(cudaMemset2D_v3020) {
  return cuMemsetD2D8(device_pointer(p.devPtr), p.pitch, low_byte(p.value), p.width, p.height);
}

RUNTIME_CALL(cudaMemset2DAsync_v3020) {
  return cuMemsetD2D8Async(device_pointer(p.devPtr), p.pitch, low_byte(p.value), p.width, p.height,
                           p.stream);
}

}  // namespace kernscope::sim
