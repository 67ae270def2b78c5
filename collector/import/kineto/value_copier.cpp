#include "import/kineto/value_copier.hpp"

#include "support/error.hpp"

namespace kernscope::import::kineto {
namespace {

constexpr std::size_t too_short = std::string_view::npos;

constexpr bool ends_value(char letter) {
  return letter == ',' || letter == '}' || letter == ']';
}

// Each step takes a position in the text, and returns a later one or `too_short`.
class Copier {
 public:
  Copier(std::string_view text, std::string& copy) : text_(text), copy_(copy) {}

  std::size_t copy() {
    const char first = text_.front();
    const std::size_t end = first == '{' || first == '[' ? after_container()
                            : first == '"'               ? after_quote(0)
                                                         : text_.find_first_of(",]}");
    if (end != too_short) copy_up_to(end);
    return end;
  }

 private:
  std::size_t after_container() {
    int depth = 0;
    for (std::size_t at = 0; at < text_.size();) {
      const char letter = text_[at];
      if (letter == '"') {
        at = after_string(at);
        continue;
      }
      ++at;
      if (letter == '{' || letter == '[') {
        if (++depth > max_nesting) fail("the JSON is nested more than {} deep", max_nesting);
      } else if ((letter == '}' || letter == ']') && --depth == 0) {
        return at;
      }
    }
    return too_short;
  }

  std::size_t after_spaces(std::size_t at) const {
    while (at < text_.size() && is_space(text_[at])) ++at;
    return at < text_.size() ? at : too_short;
  }

  // Just past the next quote that no backslash escapes.
  std::size_t after_quote(std::size_t at) const {
    while ((at = text_.find('"', at + 1)) != too_short) {
      std::size_t backslashes = 0;
      while (text_[at - 1 - backslashes] == '\\') ++backslashes;
      if (backslashes % 2 == 0) return at + 1;
    }
    return too_short;
  }

  std::size_t after_string(std::size_t opening) {
    const std::size_t next = after_spaces(after_quote(opening));
    if (next == too_short || ends_value(text_[next])) return next;
    if (text_[next] != ':') return after_mended_string(opening);
    const std::size_t value = after_spaces(next + 1);
    if (value != too_short && ends_value(text_[value])) {
      copy_up_to(value);
      copy_ += "null";
    }
    return value;
  }

  std::size_t after_mended_string(std::size_t opening) {
    if (text_[opening - 1] == '\\') fail("the JSON is damaged: a backslash is outside any string");
    const std::size_t closing = true_closing_quote(opening);
    if (closing == too_short) return too_short;
    copy_up_to(opening + 1);
    for (; copied_ < closing; ++copied_) {
      if (text_[copied_] == '"' || text_[copied_] == '\\') copy_ += '\\';
      copy_ += text_[copied_];
    }
    return closing + 1;
  }

  // A name can hold any source text, but Kineto always writes the pid next. Any other string ends
  // with its line at the latest. Neither may swallow the start of another event.
  std::size_t true_closing_quote(std::size_t opening) const {
    const bool is_name = text_.substr(0, opening).ends_with(R"(", "name": )");
    for (std::size_t at = opening + 1; at + 1 < text_.size(); ++at) {
      const std::string_view rest = text_.substr(at);
      if (rest.starts_with(R"("ph")") || (!is_name && rest.front() == '\n')) {
        fail("the JSON is damaged: a string does not end where it should");
      }
      if (is_name ? rest.starts_with(R"(", "pid": )")
                  : rest.front() == '"' && ends_value_at(at + 1)) {
        return at;
      }
    }
    return too_short;
  }

  bool ends_value_at(std::size_t at) const {
    const std::size_t next = after_spaces(at);
    return next != too_short && ends_value(text_[next]);
  }

  void copy_up_to(std::size_t end) {
    copy_.append(text_.substr(copied_, end - copied_));
    copied_ = end;
  }

  std::string_view text_;
  std::string& copy_;
  std::size_t copied_ = 0;
};

}  // namespace

std::optional<std::size_t> copy_value(std::string_view text, std::string& copy) {
  const std::size_t size_before = copy.size();
  const std::size_t end = Copier(text, copy).copy();
  if (end != too_short) return end;
  copy.resize(size_before);
  return std::nullopt;
}

}  // namespace kernscope::import::kineto
