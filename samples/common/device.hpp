// Memory on the GPU or, for a run with --cpu, on the host.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <vector>

namespace samples {

enum class Device { gpu, cpu };

/// Throws if a CUDA call has failed.
void check(cudaError_t result);

/// Starts CUDA, or throws with the reason why there is no GPU to use.
void start_gpu();

void* allocate(Device device, std::size_t bytes);
void release(Device device, void* memory);
void copy(Device device, void* to, const void* from, std::size_t bytes, cudaMemcpyKind direction);

template <class T>
class Array {
 public:
  Array(Device device, std::size_t size)
      : device_(device), size_(size), data_(static_cast<T*>(allocate(device, bytes()))) {}
  Array(Device device, const std::vector<T>& values) : Array(device, values.size()) {
    copy(device_, data_, values.data(), bytes(), cudaMemcpyHostToDevice);
  }
  Array(const Array&) = delete;
  Array& operator=(const Array&) = delete;
  ~Array() { release(device_, data_); }

  T* data() const { return data_; }

  /// Waits for all work that was launched before it.
  std::vector<T> read() const {
    std::vector<T> values(size_);
    copy(device_, values.data(), data_, bytes(), cudaMemcpyDeviceToHost);
    return values;
  }

 private:
  std::size_t bytes() const { return size_ * sizeof(T); }

  Device device_;
  std::size_t size_;
  T* data_;
};

}  // namespace samples
