#pragma once

#include <map>
#include <span>

#include "record/samples/unwind_tables.hpp"
#include "spool/sampling.hpp"

namespace kernscope::record {

struct NativeFrame {
  UnwindTables* module = nullptr;
  Address address = 0;  // In the module.
};

/// By path and inode. All processes share them.
using Modules = std::map<std::pair<std::string, std::uint64_t>, std::unique_ptr<UnwindTables>>;

/// The code of another process, by which a copy of one of its stacks is unwound.
class AddressSpace {
 public:
  AddressSpace(pid_t pid, Modules& modules) : memory_(pid), modules_(modules) {}

  /// Innermost first. `stack` begins at the stack pointer, and the frame pointer is 0 if it is not
  /// known. The frames end before the first in the module that holds `stop_at`, if that is not 0.
  std::vector<NativeFrame> unwind(spool::Registers registers, std::span<const Address> stack,
                                  Address stop_at, std::uint32_t era);

 private:
  struct Mapping {
    Address start = 0, end = 0;
    std::uint64_t offset = 0, inode = 0;
    std::string path;
    UnwindTables* module = nullptr;
  };

  void read_mappings();
  Mapping* known_mapping_at(Address address);
  std::optional<NativeFrame> frame_at(Address address);
  bool may_return_from(Address candidate, Address callee);
  Address search_frame_end(Address instruction, Address from, std::span<const Address> words);

  RemoteMemory memory_;
  Modules& modules_;
  std::vector<Mapping> mappings_;  // Of code, in order.
  std::uint32_t era_ = 0;
  std::int64_t next_reading_ = 0;
};

}  // namespace kernscope::record
