#pragma once

#include <sys/uio.h>

#include <cstdint>
#include <optional>

namespace kernscope::record {

using Address = std::uint64_t;

/// Another process's memory. Reading it does not disturb that process, and fails safely.
class RemoteMemory {
 public:
  explicit RemoteMemory(pid_t pid) : pid_(pid) {}

  pid_t pid() const { return pid_; }

  /// False, with errno set, unless all of it could be read.
  bool copy(Address from, void* to, std::size_t size) const {
    const iovec local{to, size}, remote{reinterpret_cast<void*>(from), size};
    return process_vm_readv(pid_, &local, 1, &remote, 1, 0) == static_cast<ssize_t>(size);
  }

  template <typename Plain>
  std::optional<Plain> read(Address from) const {
    Plain value;
    return copy(from, &value, sizeof value) ? std::optional(value) : std::nullopt;
  }

 private:
  pid_t pid_;
};

}  // namespace kernscope::record
