#include "record/open_work.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "model/open_work.hpp"
#include "support/text.hpp"
#include "support/units.hpp"

namespace kernscope::record {
namespace {

constexpr std::size_t max_name_bytes = 80, max_ranges = 8, max_flight_names = 3;
constexpr std::size_t max_sentences = 256;

std::string shortened(std::string_view name) {
  if (name.size() <= max_name_bytes) return std::string(name);
  std::size_t length = max_name_bytes;
  while (length > 0 && (name[length] & 0xc0) == 0x80) --length;
  return std::string(name.substr(0, length)) + "...";
}

std::string kernel_name(std::string_view name) {
  if (name.starts_with("void ")) name.remove_prefix(5);
  constexpr std::string_view unnamed = "(anonymous namespace)::";
  if (name.starts_with(unnamed)) name.remove_prefix(unnamed.size());
  return shortened(name);
}

}  // namespace

OpenWork::OpenWork(const model::Catalog& catalog, model::ProcessId process, model::Ns now,
                   bool by_exec)
    : catalog_(catalog), process_(process), now_(now), by_exec_(by_exec) {}

void OpenWork::add(const std::string& subject, const std::string& state) {
  const model::Process& process = catalog_.processes[process_];
  const std::string owner = process.rank >= 0 ? fmt::format("rank {}", process.rank)
                                              : fmt::format("process {}", process.pid);
  sentences.push_back(
      fmt::format("{} of {}{}: {}.", subject, owner, by_exec_ ? ", at its exec" : "", state));
}

std::string OpenWork::age(model::Ns start) const {
  return duration_text(std::max<model::Ns>(0, now_ - start));
}

std::string OpenWork::place(model::SiteId id) const {
  const model::Site& site = catalog_.sites[id];
  if (site.line == 0) {
    return site.function == 0 ? "" : " from " + shortened(catalog_.strings[site.function]);
  }
  const std::string& file = catalog_.strings[site.file];
  return fmt::format(" at {}:{}", file.substr(file.rfind('/') + 1), site.line);
}

// The last ones say most.
std::string OpenWork::range_list(std::span<const model::Event> ranges,
                                 std::string_view separator) const {
  std::string text = ranges.size() > max_ranges ? "..." : "";
  for (const model::Event& range : ranges.last(std::min(ranges.size(), max_ranges))) {
    if (!text.empty()) text += separator;
    text += fmt::format("{} ({})", shortened(catalog_.full_name(range)), age(range.start));
  }
  return text;
}

void OpenWork::add_thread(std::int64_t thread, const OpenCall& call,
                          std::span<const model::Event> ranges) {
  std::string state;
  if (!call.name.empty()) {
    state = fmt::format("in {}{} for {}", valid_utf8(shortened(call.name)), place(call.site),
                        age(call.start));
  }
  if (!ranges.empty()) {
    state += (state.empty() ? "in no CUDA call" : "") + (", within " + range_list(ranges, " > "));
  }
  if (state.empty()) return;
  std::string subject = fmt::format("Thread {}", thread);
  for (const model::Thread& named : catalog_.threads) {
    if (named.process == process_ && named.thread == thread) {
      subject += " (" + shortened(named.name) + ")";
    }
  }
  add(subject, state);
}

void OpenWork::add_loose_ranges(std::vector<model::Event> ranges) {
  if (ranges.empty()) return;
  std::ranges::sort(ranges, {}, &model::Event::start);
  add("Start/end ranges", range_list(ranges, ", "));
}

void OpenWork::add_flights(std::span<const Flight> flights) {
  std::map<Queue, std::vector<const Flight*>> by_queue;
  for (const Flight& flight : flights) by_queue[flight.queue].push_back(&flight);
  for (auto& [queue, list] : by_queue) {
    std::ranges::sort(list, {}, &Flight::id);
    std::string state = count_of(std::ssize(list), "operation") + " not seen to finish: ";
    for (std::size_t index = 0; index < std::min(list.size(), max_flight_names); ++index) {
      const Flight& flight = *list[index];
      state += fmt::format("{}{}{} (queued {} ago)", index > 0 ? ", then " : "",
                           kernel_name(catalog_.strings[flight.name]),
                           place(flight.resolved_site()), age(flight.start));
    }
    if (list.size() > max_flight_names) state += ", and more";
    add(queue.stream >= 0 ? fmt::format("Stream {}", queue.stream) : "GPU work", state);
  }
}

void set_open_work_notices(std::span<const std::string> sentences, std::int64_t program,
                           model::Catalog& catalog) {
  std::erase_if(catalog.notices, model::is_open_work);
  const auto add = [&](std::size_t index, const std::string& text) {
    catalog.notices.push_back(
        {fmt::format("{}{}-{}", model::open_work_prefix, program, index + 1), text});
  };
  for (std::size_t index = 0; index < std::min(sentences.size(), max_sentences); ++index) {
    add(index, sentences[index]);
  }
  if (sentences.size() > max_sentences) {
    add(max_sentences,
        fmt::format("{} more threads and streams.", sentences.size() - max_sentences));
  }
}

}  // namespace kernscope::record
