// Phases and notes for C++. Link with -lkernscope.
#pragma once

#include <string>
#include <type_traits>

#include "kernscope.h"

namespace kernscope {

// A name given as a literal or a string. The library copies it.
class Name {
 public:
  Name(const char* text) : text_(text) {}
  Name(const std::string& text) : text_(text.c_str()) {}
  const char* c_str() const { return text_; }

 private:
  const char* text_;
};

// A named NVTX range that lasts as long as the object.
class Phase {
 public:
  explicit Phase(Name name) { kernscope_phase_begin(name.c_str()); }
  ~Phase() { kernscope_phase_end(); }
  Phase(const Phase&) = delete;
  Phase& operator=(const Phase&) = delete;
};

// Attaches a number to the thread's open phase or, outside any, to the run.
template <class Number>
void note(Name name, Number value) {
  if (std::is_integral<Number>::value) {
    kernscope_note_integer(name.c_str(), static_cast<int64_t>(value));
  } else {
    kernscope_note(name.c_str(), static_cast<double>(value));
  }
}

}  // namespace kernscope
