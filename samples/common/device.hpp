// Memory and streams on the GPU or, for a run with --cpu, on the host.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstring>
#include <vector>

/// Marks a function that both a kernel and the host call.
#define ANYWHERE __host__ __device__

namespace samples {
// kernscope passes over a namespace of this name, and so names the lines that call into it.
inline namespace cuda_wrappers {

/// Throws if a CUDA call has failed.
void check(cudaError_t result);

/// Starts CUDA, or throws with the reason why there is no GPU to use.
void start_gpu();

/// Where work runs.
struct Device {
  bool is_gpu = true;
  cudaStream_t stream = nullptr;

  void wait() const {
    if (is_gpu) check(cudaStreamSynchronize(stream));
  }
};

/// A device with a stream of its own, which the default stream does not hold up.
struct OwnStream : Device {
  explicit OwnStream(Device device) : Device(device) {
    if (is_gpu) check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  }
  OwnStream(const OwnStream&) = delete;
  OwnStream& operator=(const OwnStream&) = delete;
  ~OwnStream() {
    if (is_gpu) cudaStreamDestroy(stream);
  }
};

template <class T>
class Array {
 public:
  Array(Device device, std::size_t size) : device_(device), size_(size) {
    void* memory = nullptr;
    if (!device.is_gpu) memory = operator new(bytes());
    if (device.is_gpu && size > 0) check(cudaMalloc(&memory, bytes()));
    data_ = static_cast<T*>(memory);
  }
  Array(Device device, const std::vector<T>& values) : Array(device, values.size()) {
    write(values);
  }
  Array(const Array&) = delete;
  Array& operator=(const Array&) = delete;
  ~Array() {
    if (device_.is_gpu) {
      cudaFree(data_);
    } else {
      operator delete(data_);
    }
  }

  T* data() const { return data_; }
  std::size_t bytes() const { return size_ * sizeof(T); }

  void fill_bytes(int byte) const {
    if (size_ == 0) return;
    if (device_.is_gpu) return check(cudaMemsetAsync(data_, byte, bytes(), device_.stream));
    std::memset(data_, byte, bytes());
  }

  void write(const std::vector<T>& values) const {
    copy(data_, values.data(), values.size(), cudaMemcpyHostToDevice);
  }

  // Both wait for all earlier work on the stream.
  std::vector<T> read() const {
    std::vector<T> values(size_);
    copy(values.data(), data_, size_, cudaMemcpyDeviceToHost);
    return values;
  }
  T read(std::size_t index) const {
    T value{};
    copy(&value, data_ + index, 1, cudaMemcpyDeviceToHost);
    return value;
  }

 private:
  void copy(T* to, const T* from, std::size_t count, cudaMemcpyKind direction) const {
    const std::size_t size = count * sizeof(T);
    if (size == 0) return;
    if (!device_.is_gpu) {
      std::memcpy(to, from, size);
    } else if (device_.stream == nullptr) {
      check(cudaMemcpy(to, from, size, direction));
    } else {
      check(cudaMemcpyAsync(to, from, size, direction, device_.stream));
      device_.wait();
    }
  }

  Device device_;
  std::size_t size_;
  T* data_ = nullptr;
};

}  // namespace cuda_wrappers
}  // namespace samples
