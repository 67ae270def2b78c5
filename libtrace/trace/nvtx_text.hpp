// The texts that NVTX passes: wide ones, and those that it registers once and names by a handle.
#pragma once

#include "trace/writer.hpp"

namespace kernscope::trace {

/// A wide string as UTF-8, whatever the program's locale.
class NarrowedText {
 public:
  explicit NarrowedText(const wchar_t* wide);
  NarrowedText(const NarrowedText&) = delete;
  ~NarrowedText();

  const HashedText& hashed() const { return hashed_; }

 private:
  char small_[256];
  char* large_ = nullptr;
  HashedText hashed_;
};

/// What a string or domain handle points to. It lives as long as the process.
struct RegisteredText {
  HashedText hashed;
  RegisteredText* next = nullptr;
  std::uint8_t domain = 0;  // Its number, once it has been made a domain.
};

// Equal texts get the same handle, since programs register them again and again. Null without
// memory.
const RegisteredText* register_text(const HashedText& text);
const RegisteredText* register_domain(const HashedText& name);

void unlock_texts_after_fork();

}  // namespace kernscope::trace
