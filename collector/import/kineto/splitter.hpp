#pragma once

#include <map>
#include <span>
#include <string>

#include "import/input.hpp"

namespace kernscope::import::kineto {

inline constexpr std::size_t window_bytes = 1 << 20;
inline constexpr std::size_t max_value_bytes = 32 << 20;

/// Cuts a trace of any size into JSON arrays of whole events, of about `window_bytes` each.
class Splitter {
 public:
  /// Of the top-level members other than the events, it keeps those with these keys.
  Splitter(Input& input, std::span<const std::string_view> kept_keys);

  /// Replaces the contents of `window`. False once the input has ended.
  bool next(std::string& window);

  /// The kept members as one JSON object. Any of them may follow the last event.
  std::string header() const;

  bool is_bare_array() const { return bare_array_; }
  std::int64_t event_count() const { return event_count_; }

 private:
  /// Drops what has been used, and reads on. False at the end of the input.
  bool refill();
  bool skip_spaces();
  char peek();
  bool take(char letter);
  void expect(char letter);
  void take_value(std::string& copy);

  /// True if it stopped inside the array of events, and false at the end of the object.
  bool read_members();
  void finish();
  [[noreturn]] void fail_here(std::string_view problem) const;

  Input& input_;
  std::span<const std::string_view> kept_keys_;
  std::map<std::string_view, std::string> kept_;
  std::string buffer_;
  std::string_view rest_;  // What is in the buffer and not yet used.
  std::size_t bytes_read_ = 0;
  std::int64_t event_count_ = 0;
  bool bare_array_ = false, in_events_ = false;
};

}  // namespace kernscope::import::kineto
