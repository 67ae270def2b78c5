#pragma once

#include <array>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "record/samples/remote_memory.hpp"
#include "spool/python_layout.hpp"
#include "spool/sampling.hpp"

namespace kernscope::record {

struct PythonCode {
  std::array<Address, 4> identity{};  // Tells it from a later one at the same address.
  std::string file, function, line_table;
  int first_line = 0;
};

struct PythonFrame {
  Address code_address = 0;
  std::int64_t instruction = 0;
  std::shared_ptr<const PythonCode> code;
  int line = 0;

  bool operator==(const PythonFrame&) const = default;
};

using PythonFrames = std::vector<PythonFrame>;  // Outermost first.

/// Reads the Python frames of another process, which runs on meanwhile. Nothing read is trusted.
class PythonReader {
 public:
  PythonReader(pid_t pid, const spool::PythonLayout& layout) : memory_(pid), layout_(layout) {}

  /// What is still as in `earlier` is not looked up again.
  PythonFrames frames(const spool::Mailbox& thread, const PythonFrames& earlier);

  /// Whether the garbage collector of that thread's interpreter is at work.
  bool is_collecting(const spool::Mailbox& thread);

 private:
  std::optional<PythonFrames> walk(const spool::Mailbox& thread);
  std::optional<Address> word_at(Address address);
  std::shared_ptr<const PythonCode> code_at(Address address, Address code_type);
  std::string text_at(Address string) const;
  std::string bytes_at(Address object) const;
  Address find_collecting_flag(const spool::Mailbox& thread) const;

  static constexpr std::size_t window_words = 256;

  RemoteMemory memory_;
  const spool::PythonLayout& layout_;
  std::unordered_map<Address, std::shared_ptr<const PythonCode>> codes_;
  std::optional<Address> collecting_flag_;

  // Neighbouring frames come with one read, and so from one moment.
  Address window_start_ = 0;
  std::array<Address, window_words> window_{};
};

}  // namespace kernscope::record
