#include "trace/python_stack.hpp"

#include <atomic>
#include <cstdlib>
#include <utility>

#include "spool/python_layout.hpp"
#include "trace/nvtx_text.hpp"
#include "trace/python_api.hpp"
#include "trace/sampling.hpp"

namespace kernscope::trace {
namespace {

using namespace python;
using spool::Origin;

constinit spool::PythonLayout layout{};

enum class Author : std::uint8_t { library, user, timeit };

// What is known of the code objects whose addresses hash to this.
struct CodeSlot {
  std::atomic<std::uintptr_t> code_and_author;
  std::atomic<std::uint32_t> era;  // Moves on when one dies, since its address will be reused.
};

constexpr std::uintptr_t low_bits = 7;
CodeSlot code_slots[4096];
void (*deallocate_code)(Object*) = nullptr;

CodeSlot& slot_of(const Object* code) {
  return code_slots[reinterpret_cast<std::uintptr_t>(code) * 0x9e3779b97f4a7c15 >> 52];
}

void on_code_death(Object* code) {
  CodeSlot& slot = slot_of(code);
  if (slot.code_and_author.load(std::memory_order_relaxed) != 0) {
    // Not 0, which stands for a slot that was never used.
    slot.code_and_author = low_bits;
    ++slot.era;
  }
  deallocate_code(code);
}

class CodeText {
 public:
  CodeText(const Object* code, int field) : narrowed_(widen(field_at<Object*>(code, field))) {}
  std::string_view view() const { return narrowed_.hashed().text; }

 private:
  const wchar_t* widen(Object* text) {
    PyUnicode_AsWideChar(text, wide_, std::ssize(wide_) - 1);
    return wide_;
  }

  wchar_t wide_[1024] = {};
  NarrowedText narrowed_;
};

__attribute__((noinline)) Author judge(const Object* code) {
  const CodeText text(code, layout.code_file);
  const std::string_view file = text.view();
  if (file == "<timeit-src>" || file == "<magic-timeit>") return Author::timeit;
  return spool::is_users_script(file) ? Author::user : Author::library;
}

class Frames {
 public:
  Frames() {
    // Once Python shuts down, it frees the frames of the threads that are left.
    if (layout.minor_version == 0 || Py_IsInitialized() == 0) return;
    const void* thread = PyGILState_GetThisThreadState();
    show_python_thread(thread);
    if (thread != nullptr) next_ = field_at<const void*>(thread, layout.thread_frame);
    if (next_ != nullptr && layout.cframe_frame >= 0) {
      next_ = field_at<const void*>(next_, layout.cframe_frame);
    }
  }

  /// Moves outwards to the next frame that runs code.
  bool step() {
    while ((frame_ = next_) != nullptr) {
      next_ = field_at<const void*>(frame_, layout.frame_caller);
      code_ = reinterpret_cast<const Object*>(field_at<std::uintptr_t>(frame_, layout.frame_code) &
                                              ~low_bits);
      if (code_ != nullptr && type_of(code_) == &PyCode_Type) return true;
    }
    return false;
  }

  Author author() const {
    const auto address = reinterpret_cast<std::uintptr_t>(code_);
    std::atomic<std::uintptr_t>& slot = slot_of(code_).code_and_author;
    std::uintptr_t known = slot.load(std::memory_order_relaxed);
    if ((known & ~low_bits) != address) [[unlikely]] {
      slot = known = address | static_cast<std::uintptr_t>(judge(code_));
    }
    return static_cast<Author>(known & low_bits);
  }

  /// Moves outwards to the next frame of the user's, and adds it.
  bool add_next_of_user(Stack& stack) {
    constexpr int max_depth = 256;
    for (int depth = 0; depth < max_depth && step(); ++depth) {
      if (author() != Author::user) continue;
      add_to(stack);
      return true;
    }
    return false;
  }

  void add_to(Stack& stack) const {
    stack.add({reinterpret_cast<std::uintptr_t>(code_), instruction_offset()},
              slot_of(code_).era.load(std::memory_order_relaxed));
  }

 private:
  std::intptr_t instruction_offset() const {
    return layout.instruction_offset(field_at<std::uint64_t>(frame_, layout.frame_instruction),
                                     reinterpret_cast<std::uintptr_t>(code_));
  }

  const void* next_ = nullptr;
  const void* frame_ = nullptr;
  const Object* code_ = nullptr;
};

}  // namespace

bool recognise_python() {
  // Builds without a GIL, and those that trace references, have other layouts. The latter lack
  // PyModule_Create2.
  if (PyModule_Create2 == nullptr || &PyCode_Type == nullptr || sizeof(void*) != 8) return false;
  const char* version = Py_GetVersion();
  if (std::strncmp(version, "3.", 2) != 0 || std::strstr(version, "free-threading") != nullptr) {
    return false;
  }
  const spool::PythonLayout* known = spool::python_layout(std::atoi(version + 2));
  if (known == nullptr) return false;
  layout = *known;
  deallocate_code = std::exchange(PyCode_Type.deallocate, on_code_death);
  return true;
}

void describe_python(spool::Mailbox& mailbox) {
  if (layout.minor_version == 0) return;
  mailbox.python_minor_version = layout.minor_version;
  mailbox.python_runtime = reinterpret_cast<std::uintptr_t>(_PyRuntime);
  mailbox.python_code_type = reinterpret_cast<std::uintptr_t>(&PyCode_Type);
  mailbox.python_function = reinterpret_cast<std::uintptr_t>(&PyCode_Addr2Line);
  if (Py_IsInitialized() == 0) return;
  mailbox.python_thread = reinterpret_cast<std::uintptr_t>(PyGILState_GetThisThreadState());
}

bool capture_python_call(Stack& stack) {
  stack.origin = Origin::python_call;
  return Frames().add_next_of_user(stack);
}

bool capture_python_read(Stack& stack) {
  constexpr int max_callers = 2;
  Frames frames;
  if (!frames.step()) return false;
  const Author author = frames.author();
  if (author == Author::library) return false;
  frames.add_to(stack);
  stack.origin = author == Author::timeit ? Origin::timeit_read : Origin::python_read;
  if (author == Author::timeit) return frames.add_next_of_user(stack);
  while (stack.count <= max_callers && frames.add_next_of_user(stack)) {
  }
  return true;
}

void describe_python_frame(const Stack::Frame& frame, SiteText& text) {
  const auto* code = reinterpret_cast<const Object*>(frame.code);
  const int line = PyCode_Addr2Line(code, static_cast<int>(frame.instruction));
  text.add_frame(CodeText(code, layout.code_file).view(), CodeText(code, layout.code_name).view(),
                 line > 0 ? line : 0);
}

}  // namespace kernscope::trace
