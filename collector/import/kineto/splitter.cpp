#include "import/kineto/splitter.hpp"

#include <algorithm>

#include "import/kineto/value_copier.hpp"
#include "support/error.hpp"

namespace kernscope::import::kineto {
namespace {

constexpr std::size_t read_bytes = 256 << 10;  // Small enough to be scanned while still in cache.
constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";

}  // namespace

Splitter::Splitter(Input& input, std::span<const std::string_view> kept_keys)
    : input_(input), kept_keys_(kept_keys), rest_(buffer_) {
  refill();
  if (rest_.starts_with(byte_order_mark)) rest_.remove_prefix(byte_order_mark.size());
  if (!skip_spaces()) fail("the file is empty");
  bare_array_ = take('[');
  if (!bare_array_ && !take('{')) {
    fail(
        "this is not a kernscope, PyTorch, Nsight Systems or nvprof file: it starts with neither "
        "SQLite's header nor a JSON bracket");
  }
  in_events_ = bare_array_ || read_members();
  if (!in_events_) fail("this JSON has no \"traceEvents\", so it is not a PyTorch trace");
}

bool Splitter::next(std::string& window) {
  if (!in_events_) return false;
  window.assign(1, '[');
  while (in_events_ && window.size() < window_bytes) {
    // A comma before the bracket is allowed: PyTorch has written that.
    if (take(']')) {
      finish();
    } else {
      if (peek() != '{') fail_here("an event is not a JSON object");
      if (window.size() > 1) window += ',';
      take_value(window);
      ++event_count_;
      if (peek() != ']') expect(',');
    }
  }
  window += ']';
  return true;
}

std::string Splitter::header() const {
  std::string object = "{";
  for (const auto& [key, value] : kept_) {
    object += fmt::format("{}\"{}\":{}", object.size() > 1 ? "," : "", key, value);
  }
  return object + "}";
}

bool Splitter::read_members() {
  while (!take('}')) {
    std::string key, value;
    if (peek() != '"') fail_here("the JSON is damaged: a key is missing");
    take_value(key);
    key = key.substr(1, key.size() - 2);
    expect(':');
    if (key == "traceEvents") {
      if (!take('[')) fail_here("\"traceEvents\" is not an array");
      return true;
    }
    take_value(value);
    const auto kept = std::find(kept_keys_.begin(), kept_keys_.end(), key);
    if (kept != kept_keys_.end() && !value.empty()) kept_[*kept] = std::move(value);
    if (peek() != '}') expect(',');
  }
  return false;
}

void Splitter::finish() {
  in_events_ = false;
  if (!bare_array_) {
    if (peek() != '}') expect(',');
    if (read_members()) fail_here("there is a second \"traceEvents\"");
  }
  if (skip_spaces()) fail_here("more follows the end of the trace; give each trace its own file");
}

bool Splitter::refill() {
  const std::size_t kept = rest_.size();
  std::memmove(buffer_.data(), rest_.data(), kept);
  // Doubling keeps the rescans of a long value linear.
  const std::size_t wanted = std::min(std::max(read_bytes, 2 * kept), max_value_bytes + 1);
  if (buffer_.size() < wanted) buffer_.resize(wanted);
  const std::size_t count = input_.read(buffer_.data() + kept, wanted - kept);
  bytes_read_ += count;
  rest_ = {buffer_.data(), kept + count};
  return count > 0;
}

bool Splitter::skip_spaces() {
  do {
    while (!rest_.empty() && is_space(rest_.front())) rest_.remove_prefix(1);
  } while (rest_.empty() && refill());
  return !rest_.empty();
}

char Splitter::peek() {
  if (!skip_spaces()) fail_here("the JSON is cut short");
  return rest_.front();
}

bool Splitter::take(char letter) {
  if (peek() != letter) return false;
  rest_.remove_prefix(1);
  return true;
}

void Splitter::expect(char letter) {
  if (!take(letter)) fail_here(fmt::format("the JSON is damaged: '{}' is missing", letter));
}

void Splitter::take_value(std::string& copy) {
  peek();
  do {
    try {
      if (const auto length = copy_value(rest_, copy)) return rest_.remove_prefix(*length);
    } catch (const Error& error) {
      fail_here(error.what());
    }
    if (rest_.size() > max_value_bytes) {
      fail_here(fmt::format("a JSON value is larger than {} MiB", max_value_bytes >> 20));
    }
  } while (refill());
  fail_here("the JSON is cut short");
}

void Splitter::fail_here(std::string_view problem) const {
  fail("{} (after byte {})", problem, bytes_read_ - rest_.size());
}

}  // namespace kernscope::import::kineto
