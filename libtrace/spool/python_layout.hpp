// What libtrace and the collector know of CPython, without its headers.
#pragma once

#include "spool/site_text.hpp"

namespace kernscope::spool {

/// Offsets of fields in CPython's structs, on 64-bit machines.
struct PythonLayout {
  int minor_version;
  int thread_frame;  // PyThreadState: frame, cframe or current_frame.
  int cframe_frame;  // _PyCFrame: current_frame; -1 if there is no such step.
  int frame_caller, frame_code, frame_instruction;
  int code_file, code_name;  // The qualified name, from 3.11.
  int code_instructions;     // co_code_adaptive; 0 if frames hold an index and not a pointer.

  // For a reader in another process, which cannot ask the interpreter.
  int thread_id;
  int code_first_line, code_line_table;
  int ascii_text, other_text;  // Where the characters of a compact string begin.

  /// In bytes. `field` is the word at `frame_instruction`.
  constexpr std::int64_t instruction_offset(std::uint64_t field, std::uint64_t code) const {
    if (code_instructions != 0) return static_cast<std::int64_t>(field - code - code_instructions);
    return std::int64_t{static_cast<std::int32_t>(field)} * (minor_version == 9 ? 1 : 2);
  }
};

inline constexpr PythonLayout python_layouts[] = {
    {9, 24, -1, 24, 32, 104, 104, 112, 0, 176, 40, 120, 48, 72},
    {10, 24, -1, 24, 32, 96, 104, 112, 0, 176, 40, 120, 48, 72},
    {11, 56, 8, 48, 32, 56, 112, 128, 184, 152, 72, 136, 48, 72},
    {12, 56, 0, 8, 0, 56, 112, 128, 192, 136, 68, 136, 40, 56},
    {13, 72, -1, 8, 0, 56, 112, 128, 200, 152, 68, 136, 40, 56},
    {14, 72, -1, 8, 0, 56, 112, 128, 208, 152, 68, 136, 40, 56}};

/// Null if that version is not known.
constexpr const PythonLayout* python_layout(int minor_version) {
  for (const PythonLayout& layout : python_layouts) {
    if (layout.minor_version == minor_version) return &layout;
  }
  return nullptr;
}

/// By the file name of its code.
constexpr bool is_users_script(std::string_view file) {
  constexpr std::string_view typed_in[] = {"<string>", "<stdin", "<ipython-input", "<python-input"};
  constexpr std::string_view generated[] = {"/torchinductor_", "/.triton/", "/tqdm/",
                                            "/python/kernscope/_"};
  // From 3.13, a frame with this for a file lies under each constructor that has run often.
  if (file == "__init__") return false;
  return file.starts_with('<') ? starts_with_any(file, typed_in)
                               : !is_installed(file) && !contains_any(file, generated);
}

}  // namespace kernscope::spool
