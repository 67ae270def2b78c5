#include "record/samples/python_reader.hpp"

#include <algorithm>
#include <cstring>

#include "record/samples/python_lines.hpp"

namespace kernscope::record {
namespace {

// The same in every version.
constexpr int object_type = 8, object_length = 16, string_state = 32, bytes_content = 32;
constexpr int thread_interpreter = 16;

constexpr Address tag_bits = 7;
constexpr std::size_t max_frames = 256, max_codes = 64 * 1024;

void append_utf8(std::string& text, std::uint32_t letter) {
  const int more = letter < 0x80 ? 0 : letter < 0x800 ? 1 : letter < 0x10000 ? 2 : 3;
  const std::uint32_t lead = more == 0 ? 0 : 0xff80U >> more;
  text += static_cast<char>(lead | letter >> (6 * more));
  for (int part = more - 1; part >= 0; --part) {
    text += static_cast<char>(0x80 | (letter >> (6 * part) & 63));
  }
}

}  // namespace

std::optional<Address> PythonReader::word_at(Address address) {
  const Address start = address / sizeof window_ * sizeof window_;
  if (start == 0 || start != window_start_) {
    window_start_ = memory_.copy(start, window_.data(), sizeof window_) ? start : 0;
    if (window_start_ == 0) return std::nullopt;
  }
  return window_[(address - start) / sizeof(Address)];
}

// Nothing if the thread has moved on, and left a pointer that leads nowhere.
std::optional<PythonFrames> PythonReader::walk(const spool::Mailbox& thread) {
  window_start_ = 0;
  PythonFrames frames;
  // A state that was freed may be another thread's by now.
  if (word_at(thread.python_thread + layout_.thread_id) != thread.pthread) return frames;
  std::optional<Address> frame = word_at(thread.python_thread + layout_.thread_frame);
  if (frame.value_or(0) != 0 && layout_.cframe_frame >= 0) {
    frame = memory_.read<Address>(*frame + layout_.cframe_frame);
  }
  while (frame.value_or(0) != 0 && frames.size() < max_frames) {
    const Address code = word_at(*frame + layout_.frame_code).value_or(0) & ~tag_bits;
    const Address instruction = word_at(*frame + layout_.frame_instruction).value_or(0);
    frames.push_back({code, layout_.instruction_offset(instruction, code)});
    frame = word_at(*frame + layout_.frame_caller);
  }
  std::ranges::reverse(frames);
  return frame ? std::optional(frames) : std::nullopt;
}

PythonFrames PythonReader::frames(const spool::Mailbox& thread, const PythonFrames& earlier) {
  std::optional<PythonFrames> found;
  for (int attempt = 0; attempt < 4; ++attempt) {
    found = walk(thread);
    // A whole stack seldom gives way to another, so that too is most likely a torn reading.
    if (found && (earlier.empty() ||
                  (!found->empty() && found->front().code_address == earlier.front().code_address)))
      break;
  }
  if (!found) return {};
  auto known = earlier.begin();
  for (PythonFrame& frame : *found) {
    if (known != earlier.end() && known->code_address == frame.code_address &&
        known->instruction == frame.instruction) {
      frame = *known++;
      continue;
    }
    known = earlier.end();
    frame.code = code_at(frame.code_address, thread.python_code_type);
    if (!frame.code) {
      // The interpreter's own frames hold no instruction that means anything.
      frame.instruction = 0;
      continue;
    }
    frame.line = python_line(layout_.minor_version, frame.code->line_table, frame.code->first_line,
                             frame.instruction);
  }
  return *found;
}

// Null for the frames that the interpreter puts between calls from C.
std::shared_ptr<const PythonCode> PythonReader::code_at(Address address, Address code_type) {
  using Words = std::array<Address, 18>;
  const Words words = memory_.read<Words>(address).value_or(Words{});
  const auto word = [&](int offset) { return words[offset / sizeof(Address)]; };
  if (word(object_type) != code_type) return nullptr;
  std::int32_t first_line = 0;
  std::memcpy(&first_line, reinterpret_cast<const char*>(&words) + layout_.code_first_line,
              sizeof first_line);
  const std::array identity{word(layout_.code_file), word(layout_.code_name),
                            word(layout_.code_line_table), static_cast<Address>(first_line)};
  if (codes_.size() == max_codes) codes_.clear();
  std::shared_ptr<const PythonCode>& code = codes_[address];
  if (!code || code->identity != identity) {
    code = std::make_shared<PythonCode>(PythonCode{
        identity, text_at(identity[0]), text_at(identity[1]), bytes_at(identity[2]), first_line});
  }
  const bool is_shim = code->file == "<shim>" || code->file == "__init__";
  return code->file.empty() || is_shim ? nullptr : code;
}

std::string PythonReader::text_at(Address string) const {
  constexpr std::uint64_t max_letters = 1024, compact = 1 << 5, ascii = 1 << 6;
  using Words = std::array<std::uint64_t, 5>;
  const Words head = memory_.read<Words>(string).value_or(Words{});
  const std::uint64_t state = head[string_state / 8], width = state >> 2 & 7;
  if ((state & compact) == 0 || width == 0 || width > 4) return "";
  std::string letters(std::min(head[object_length / 8], max_letters) * width, '\0');
  const int start = (state & ascii) != 0 ? layout_.ascii_text : layout_.other_text;
  if (!memory_.copy(string + start, letters.data(), letters.size())) return "";
  std::string text;
  for (std::size_t at = 0; at < letters.size(); at += width) {
    std::uint32_t letter = 0;
    std::memcpy(&letter, &letters[at], width);
    append_utf8(text, letter != 0 ? letter : '?');
  }
  return text;
}

std::string PythonReader::bytes_at(Address object) const {
  constexpr std::uint64_t max_bytes = 1 << 20;
  const std::uint64_t size = memory_.read<std::uint64_t>(object + object_length).value_or(0);
  std::string bytes(std::min(size, max_bytes), '\0');
  return memory_.copy(object + bytes_content, bytes.data(), bytes.size()) ? bytes : "";
}

// The collector's state lies anywhere in the interpreter's. Up to 3.13 it has a pointer to its own
// first generation, by which it is found. 3.14 starts its runtime with offsets for debuggers.
Address PythonReader::find_collecting_flag(const spool::Mailbox& thread) const {
  const auto word = [&](Address address) { return memory_.read<Address>(address).value_or(0); };
  const Address interpreter = word(thread.python_thread + thread_interpreter);
  if (layout_.minor_version >= 14) {
    constexpr Address offset_of_state = 88, offset_of_flag = 656;
    return interpreter + word(thread.python_runtime + offset_of_state) +
           word(thread.python_runtime + offset_of_flag);
  }
  constexpr Address generations_bytes = 72, pointer_to_flag = 104, searched_bytes = 8192;
  for (Address start = interpreter; start < interpreter + searched_bytes; start += sizeof window_) {
    const auto words = memory_.read<std::array<Address, window_words>>(start);
    for (std::size_t index = 0; words && index < window_words; ++index) {
      const Address here = start + index * sizeof(Address);
      if ((*words)[index] == here - generations_bytes) return here + pointer_to_flag;
    }
  }
  return 0;
}

bool PythonReader::is_collecting(const spool::Mailbox& thread) {
  if (!collecting_flag_) collecting_flag_ = find_collecting_flag(thread);
  return *collecting_flag_ != 0 && memory_.read<std::int32_t>(*collecting_flag_) == 1;
}

}  // namespace kernscope::record
