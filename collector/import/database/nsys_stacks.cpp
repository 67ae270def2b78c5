#include "import/database/nsys_stacks.hpp"

#include <set>

#include "model/activity.hpp"
#include "spool/module_names.hpp"

namespace kernscope::import {
namespace {

using model::Activity;
using model::Ns;

// "void a::f<int>(int) const@@V1" gives "a::f<int>". Brackets may hold anything.
std::string_view function_in(std::string_view symbol) {
  symbol = symbol.substr(0, symbol.find('@'));
  std::size_t start = 0, end = symbol.size();
  int depth = 0;
  for (std::size_t at = 0; at < symbol.size(); ++at) {
    const char letter = symbol[at];
    if (depth == 0 && letter == ':') end = symbol.size();
    if (depth == 0 && letter == '(' && at > start) end = at;
    if (depth == 0 && letter == ' ' && at < end && !symbol.substr(0, at).ends_with("operator")) {
      start = at + 1;
    }
    if (letter == '(' || letter == '<') ++depth;
    if ((letter == ')' || letter == '>') && depth > 0) --depth;
  }
  return symbol.substr(start, end - start);
}

// The trace has no source files to tell by. A static CUDA runtime lies in the user's module.
bool is_users(std::string_view function, std::string_view module) {
  constexpr std::string_view generated[] = {"_", "cuda", "libcudart"};
  constexpr std::string_view libraries[] = {"std::", "thrust::", "cub::", "__gnu_cxx::"};
  const std::string_view qualified = function.substr(0, function.find('<'));
  return !function.empty() && !spool::is_ready_made(module) &&
         module.find(".so.") == std::string_view::npos &&
         module.find("Injection") == std::string_view::npos &&
         !spool::starts_with_any(function, generated) && !spool::contains_any(qualified, libraries);
}

class StackReader {
 public:
  StackReader(Tables& tables, Strings& strings, NsysPlaces& places, Intake& intake)
      : tables_(tables), strings_(strings), places_(places), intake_(intake) {
    intake.builder().flush();
    run_ = {intake.catalog().run.start, intake.catalog().run.end};
    for (const model::Track& track : intake.catalog().tracks) {
      if (track.lane != model::Lane::calls) continue;
      wanted_.emplace(track.process, track.thread);
      wanted_.emplace(track.process, intake.catalog().processes[track.process].pid);
    }
  }

  void read_waits() {
    Rows rows(tables_, "OSRT_API");
    const Column start = rows.required("start"), end = rows.required("end");
    const Column thread = rows.column("globalTid"), name = rows.column("nameId");
    const Column level = rows.column("nestingLevel"), chain = rows.column("callchainId");
    std::vector<Found> found;
    std::map<std::int64_t, Activity> wait_by_name;
    while (rows.next()) {
      if (level.integer() != 0 || !is_wanted(thread.integer())) continue;
      if (start.integer() >= end.integer()) continue;
      const auto [known, is_new] = wait_by_name.try_emplace(name.integer());
      if (is_new) known->second = model::wait_in(strings_[name.integer()]);
      const Activity wait = known->second;
      found.push_back({{start.integer(), end.integer(), 0, 0, model::measured_sample},
                       thread.integer(),
                       chain.integer(),
                       wait != Activity::unspecified ? wait : Activity::system,
                       name.integer()});
      waits_[{thread.integer(), end.integer()}] = start.integer();
    }
    add(found, "OSRT_CALLCHAINS");
  }

  // The period follows the CPU's clock, so each stands for the time since the last, up to twice
  // what is usual.
  void read_samples() {
    Rows rows(tables_, "COMPOSITE_EVENTS");
    const Column id = rows.required("id"), time = rows.required("start");
    const Column thread = rows.column("globalTid"), cycles = rows.column("cpuCycles");
    std::vector<Found> found;
    while (rows.next()) {
      // Those without cycles mark a thread's leaving its core.
      if (cycles.value() == 0 || !is_wanted(thread.integer())) continue;
      const Ns end = model::checked_time(time.integer());
      found.push_back({{end, end}, thread.integer(), id.integer(), Activity::computing});
    }
    std::ranges::sort(found, {},
                      [](const Found& one) { return std::pair(one.thread, one.event.end); });
    std::vector<Ns> periods;
    for (std::size_t index = 1; index < found.size(); ++index) {
      if (found[index].thread != found[index - 1].thread) continue;
      found[index].event.start = found[index - 1].event.end;
      periods.push_back(found[index].event.duration());
    }
    if (periods.empty()) return;
    std::ranges::nth_element(periods, periods.begin() + std::ssize(periods) / 2);
    const Ns usual = periods[periods.size() / 2];
    for (Found& one : found) {
      if (one.event.duration() / 2 > usual) one.event.start = one.event.end - usual;
    }
    std::erase_if(found, [&](const Found& one) { return is_in_wait(one.thread, one.event.end); });
    add(found, "SAMPLING_CALLCHAINS");
  }

 private:
  struct Found {
    model::Event event;
    std::int64_t thread, chain;
    Activity activity;
    std::int64_t call = -1;  // Its name stands in where there is no stack.
  };

  bool is_wanted(std::int64_t thread) const {
    const auto process = places_.known_process(thread);
    return process && wanted_.contains({*process, NsysPlaces::thread_of(thread)});
  }

  bool is_in_wait(std::int64_t thread, Ns time) const {
    const auto wait = waits_.lower_bound({thread, time});
    return wait != waits_.end() && wait->first.first == thread && wait->second <= time;
  }

  void add(const std::vector<Found>& found, const std::string& table) {
    std::map<std::int64_t, model::SiteId> stacks;
    for (const Found& one : found) stacks[one.chain] = 0;
    if (!found.empty()) read_chains(table, stacks);
    for (const Found& one : found) {
      model::Event event = one.event;
      model::SiteId stack = stacks[one.chain];
      if (stack == 0 && one.call >= 0) {
        stack = intake_.builder().site(
            {.function = frame_of(one.call, -1).function, .ordinal = model::library_frame});
      }
      event.value = stack;
      event.start = std::max(event.start, run_.start);
      event.end = std::min(event.end, run_.end);
      if (event.start >= event.end) continue;
      intake_.add(event, model::sample_label(intake_.builder(), one.activity, stack),
                  places_.thread_track(one.thread));
    }
  }

  void read_chains(const std::string& table, std::map<std::int64_t, model::SiteId>& stacks) {
    Rows rows(tables_, table, "ORDER BY id DESC, stackDepth DESC");
    const Column id = rows.required("id"), symbol = rows.required("symbol");
    const Column module = rows.required("module"), unresolved = rows.column("unresolved");
    const Column special = rows.column("specialEntry");
    while (rows.next()) {
      const auto stack = stacks.find(id.integer());
      if (stack == stacks.end() || special.integer() != 0) continue;
      model::Site frame =
          frame_of(unresolved.integer() != 0 ? -1 : symbol.integer(), module.integer());
      frame.caller = stack->second;
      const bool says_nothing_new =
          frame.function == 0 && intake_.catalog().sites[frame.caller].file == frame.file;
      if (!says_nothing_new) stack->second = intake_.builder().site(frame);
    }
  }

  const model::Site& frame_of(std::int64_t symbol, std::int64_t module) {
    const auto [entry, added] = frames_.try_emplace({symbol, module});
    if (added) {
      const std::string path(strings_[module]);
      const std::string_view function = function_in(strings_[symbol]);
      entry->second = {.file = intake_.builder().string(spool::file_name_of(path)),
                       .function = intake_.builder().string(function),
                       .ordinal = is_users(function, path) ? 0 : model::library_frame};
    }
    return entry->second;
  }

  Tables& tables_;
  Strings& strings_;
  NsysPlaces& places_;
  Intake& intake_;
  model::Window run_;  // As the other events make it.
  std::set<std::pair<model::ProcessId, std::int64_t>> wanted_;
  std::map<std::pair<std::int64_t, Ns>, Ns> waits_;  // Starts, by thread and end.
  std::map<std::pair<std::int64_t, std::int64_t>, model::Site> frames_;
};

}  // namespace

void read_nsys_stacks(Tables& tables, Strings& strings, NsysPlaces& places, Intake& intake) {
  StackReader reader(tables, strings, places, intake);
  reader.read_waits();
  reader.read_samples();
}

}  // namespace kernscope::import
