#include "import/database/nsys_memory.hpp"

#include "model/memory_events.hpp"
#include "model/names.hpp"
#include "support/command_line.hpp"
#include "support/text.hpp"

namespace kernscope::import {
namespace {

constexpr std::int64_t deallocation = 1;

// The kinds above are a module's static variables, which name no device and are never freed.
constexpr std::int64_t last_dynamic_kind = 4;

}  // namespace

void read_nsys_memory(Tables& tables, NsysPlaces& places, Intake& intake) {
  Rows rows(tables, "CUDA_GPU_MEMORY_USAGE_EVENTS");
  const Column start = rows.required("start"), bytes = rows.required("bytes");
  const Column operation = rows.required("memoryOperationType"), kind = rows.required("memKind");
  const Column owner = rows.column("globalPid"), ordinal = rows.column("deviceId");
  const Column address = rows.required("address"), correlation = rows.column("correlationId");
  const Column context = rows.column("contextId");
  while (rows.next()) {
    if (kind.integer() <= 0 || kind.integer() > last_dynamic_kind || bytes.integer() <= 0) continue;
    auto event = intake.timed(model::Kind::memory, start.value(), start.value());
    if (!event) continue;
    event->value = operation.integer() == deallocation ? -bytes.integer() : bytes.integer();
    event->extra = address.integer();
    event->correlation = correlation.integer();
    const model::Label label{.kind = model::Kind::memory,
                             .name = intake.builder().string(model::memory_event::allocation),
                             .target = model::memory_from_cupti(kind.integer() + 1),
                             .context = context.id()};
    model::Track track{.process = places.process(owner.integer())};
    if (label.target != model::Memory::pinned && label.target != model::Memory::managed) {
      track.device = places.device(track.process, ordinal.integer());
    }
    intake.add(*event, label, track);
  }
}

std::string read_nsys_command(Tables& tables) {
  constexpr std::string_view program = "PROCESS_0:COMMAND", argument = "PROCESS_0:ARGUMENT_";
  Rows rows(tables, "META_DATA_CAPTURE");
  const Column name = rows.column("name"), value = rows.column("value");
  std::map<int, std::string> in_order;
  while (rows.next()) {
    const std::string_view key = name.text();
    if (key == program) in_order[-1] = value.text();
    if (!key.starts_with(argument)) continue;
    if (const auto index = number_in<int>(key.substr(argument.size())))
      in_order[*index] = value.text();
  }
  if (!in_order.contains(-1) || in_order[-1].empty()) return "";
  std::vector<std::string> words;
  words.reserve(in_order.size());
  for (auto& [index, word] : in_order) words.push_back(std::move(word));
  return shareable_command_line(words);
}

}  // namespace kernscope::import
