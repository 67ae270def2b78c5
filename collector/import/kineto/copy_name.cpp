#include "import/kineto/copy_name.hpp"

#include <algorithm>
#include <cctype>

#include "model/names.hpp"

namespace kernscope::import::kineto {
namespace {

// In the order of CUPTI's kinds of copy, from 1; then the migrations that `export` writes.
constexpr std::string_view copy_kinds[] = {
    "HtoD", "DtoH", "HtoA", "AtoH",           "AtoA",           "AtoD",          "DtoA",
    "DtoD", "HtoH", "PtoP", "migration HtoD", "migration DtoH", "migration DtoD"};

model::Direction direction_in(std::string_view words) {
  for (std::int64_t kind = std::ssize(copy_kinds); kind > 0; --kind) {
    if (words.find(copy_kinds[kind - 1]) != std::string_view::npos) {
      return model::direction_from_cupti(kind);
    }
  }
  return model::Direction::unspecified;
}

// Goes by the first word, so `Device Static` is device memory.
model::Memory memory_at(std::string_view words) {
  const auto same_letter = [](unsigned char a, unsigned char b) { return std::tolower(a) == b; };
  for (int number = 1;; ++number) {
    const auto memory = static_cast<model::Memory>(number);
    const std::string_view word = model::name_of(memory);
    if (word.empty()) return model::Memory::unspecified;
    if (std::ranges::equal(words.substr(0, word.size()), word, same_letter)) return memory;
  }
}

}  // namespace

void describe_copy(std::string_view name, model::Label& label) {
  const std::size_t bracket = name.find('(');
  label.direction = direction_in(name.substr(0, bracket));
  if (bracket == std::string_view::npos) return;
  std::string_view memories = name.substr(bracket + 1);
  if (const std::size_t arrow = memories.find("-> "); arrow != std::string_view::npos) {
    label.source = memory_at(memories);
    memories.remove_prefix(arrow + 3);
  }
  label.target = memory_at(memories);
}

}  // namespace kernscope::import::kineto
