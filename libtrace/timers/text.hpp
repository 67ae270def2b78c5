// The pieces of the tables. Names come last on a line, so no column depends on their width.
#pragma once

#include <cstdio>

namespace kernscope::timers {

/// Text that grows in memory.
class Text {
 public:
  Text() : file_(open_memstream(&data_, &size_)) {}
  Text(const Text&) = delete;
  ~Text();

  __attribute__((format(printf, 2, 3))) void add(const char* format, ...);

  /// Whatever could steer a terminal, or is not UTF-8, becomes \xNN.
  void add_name(const char* name);

  /// A column of 10, with a dash for NaN.
  void add_time(double ns);

  /// Each of them that was measured, after two spaces.
  void add_rates(double bytes_per_second, double edges_per_second);

  /// For free(); null without memory.
  char* release();

 private:
  char* data_ = nullptr;
  std::size_t size_ = 0;
  std::FILE* file_;
};

/// Writes it to standard error, and frees it.
void print_and_free(char* text);

}  // namespace kernscope::timers
