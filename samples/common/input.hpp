// A file, gzipped or not, as bytes or as lines of fields.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

struct gzFile_s;

namespace samples {

using Fields = std::vector<std::string_view>;

std::string lower_case(std::string_view text);

bool is_comment(std::string_view line);

class Input {
 public:
  explicit Input(std::string path);

  /// Gives fewer bytes than asked for only at the end of the file.
  std::size_t read(void* to, std::size_t bytes);

  /// Moves to the next line that is not blank, if there is one.
  bool next_line();
  std::string_view line() const { return line_; }
  std::int64_t line_number() const { return line_number_; }

  /// The line's fields, up to a comment, without quotes or empty ones at the end. A separator of '
  /// ' stands for any run of blanks.
  const Fields& split(char separator = ' ');

  // Each fails unless the whole field is one.
  std::uint64_t whole_number(std::string_view field, const char* meaning) const;
  float weight(std::string_view field) const;

  /// Throws, naming the file and the current line.
  [[noreturn]] void fail(const std::string& problem) const { fail_at(line_number_, problem); }
  [[noreturn]] void fail_at(std::int64_t number, const std::string& problem) const;

 private:
  bool refill();

  std::string path_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::vector<char> buffer_;
  std::string_view unread_, line_;
  Fields fields_;
  std::int64_t line_number_ = 0;
  char last_ending_ = 0;
};

}  // namespace samples
