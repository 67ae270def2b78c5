#include "import/intake.hpp"

#include <strings.h>

#include "model/names.hpp"
#include "spool/call_class.hpp"
#include "support/secrets.hpp"
#include "support/text.hpp"

namespace kernscope::import {
namespace {

// Kineto's and Nsight Systems' words for CUPTI's kinds of overhead.
constexpr std::pair<const char*, std::int64_t> overhead_kinds[] = {
    {"Driver Compiler", 1},
    {"Buffer Flush", 1 << 16},
    {"Instrumentation", 2 << 16},
    {"Resource", 3 << 16},
    {"Resource Management", 3 << 16},
    {"Runtime Triggered Module Loading", 4 << 16},
    {"Lazy Function Loading", 5 << 16},
    {"Command Buffer Full", 6 << 16},
    {"Activity Buffer Request", 7 << 16},
    {"UVM Activity Init", 8 << 16},
};

}  // namespace

std::optional<model::Event> Intake::timed(model::Kind kind, std::optional<model::Ns> start,
                                          std::optional<model::Ns> end) {
  if (start && end && *start <= *end) {
    // CUPTI writes 0 for a time that it could not take. Among small times, 0 is a real start.
    const bool unset = *start == 0 && (std::max(*end, latest_) > model::least_unix_time ||
                                       (*end == 0 && model::runs_on_gpu(kind)));
    if (!unset) return model::Event{.start = *start, .end = *end};
  }
  ++left_out_;
  return std::nullopt;
}

void Intake::add(model::Event event, const model::Label& label, model::Track track) {
  event.label = builder_.label(label);
  place(event, label.kind, track);
}

void Intake::add_named(model::Event event, const model::Label& label, model::Track track,
                       std::string_view name) {
  builder_.name_range(event, label, name);
  place(event, label.kind, track);
}

void Intake::place(model::Event& event, model::Kind kind, model::Track track) {
  guard_.add(event, kind);
  latest_ = std::max(latest_, event.end);
  track.lane = model::lane_of(kind);
  event.track = builder_.track(track);
  builder_.add(event);
}

void Intake::cover(model::Ns start, model::Ns end) {
  if (model::checked_time(start) >= model::checked_time(end)) return;
  model::Run& run = catalog().run;
  const bool has_span = run.start != 0 || run.end != 0;
  run.start = has_span ? std::min(run.start, start) : start;
  run.end = has_span ? std::max(run.end, end) : end;
  latest_ = std::max(latest_, end);
}

model::StringId Intake::kernel_name(std::string_view name) {
  const model::StringId symbol = builder_.string(name.empty() ? "unnamed kernel" : name);
  if (!name.starts_with("_Z")) return symbol;
  if (symbol >= demangled_.size()) demangled_.resize(symbol + 1);
  if (demangled_[symbol] == 0) demangled_[symbol] = builder_.string(demangled(std::string(name)));
  return demangled_[symbol];
}

model::StringId Intake::call_name(std::string_view name) {
  return builder_.string(name.empty() ? "unnamed call" : spool::plain_call_name(name));
}

model::StringId Intake::overhead_name(std::string_view name, const std::string& prefix) {
  const std::string words(name.starts_with("CUPTI ") ? name.substr(6) : name);
  for (const auto& [known, kind] : overhead_kinds) {
    if (strcasecmp(words.c_str(), known) == 0) {
      return builder_.string(model::overhead_name_from_cupti(kind));
    }
  }
  return builder_.string(prefix + std::string(name));
}

void Intake::finish() {
  builder_.flush();
  model::TotalsGuard::check_span(catalog());
  // A process or a thread may be named by its whole command line.
  for (model::Process& process : catalog().processes) process.name = without_secrets(process.name);
  for (model::Thread& thread : catalog().threads) thread.name = without_secrets(thread.name);
  if (left_out_ == 0) return;
  catalog().set_notice(
      {"untimed-records",
       fmt::format("Records left out for a missing time, or an end before the start: {}.",
                   left_out_),
       true});
}

}  // namespace kernscope::import
