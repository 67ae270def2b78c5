#include "import/kineto/places.hpp"

#include "import/kineto/numbers.hpp"
#include "support/text.hpp"

namespace kernscope::import::kineto {
namespace {

// A tid that is a word, and not a number, gets a number that no real thread has.
constexpr std::int64_t first_worded_thread = std::int64_t{1} << 32;

std::int32_t id_of(std::string_view text) {
  return static_cast<std::int32_t>(whole_number(text).value_or(model::unknown));
}

}  // namespace

Places::Places(model::Builder& builder) : builder_(builder) {
  builder_.add_process({});
}

// GPU records name no process, and some Python frames and overhead records have pid 0 or -1. They
// belong to the first process, which as a rule is the only one.
model::ProcessId Places::process(std::string_view pid) {
  const std::int64_t number = whole_number(pid).value_or(0);
  if (number <= 0) return 0;
  const auto [entry, added] = processes_.try_emplace(number, 0);
  if (added) {
    if (processes_.size() > 1) entry->second = builder_.add_process({});
    builder_.catalog().processes[entry->second].pid = number;
  }
  return entry->second;
}

std::int64_t Places::thread(std::string_view tid) {
  if (const auto number = whole_number(tid)) return *number;
  if (const auto known = worded_threads_.find(tid); known != worded_threads_.end()) {
    return known->second;
  }
  const std::int64_t number = first_worded_thread + std::ssize(worded_threads_);
  worded_threads_.emplace(tid, number);
  return number;
}

model::Track Places::host_track(const Record& record) {
  return {.process = process(record.pid), .thread = thread(record.tid)};
}

model::Track Places::stream_track(const Record& record) {
  const Record::Arguments& given = record.arguments;
  owner_assumed_ |= given.pid.empty();
  const std::string_view tid = record.tid.substr(record.tid.rfind(' ') + 1);  // Once "stream 7".
  return {
      .process = process(given.pid),
      .device = device(whole_number(given.device.empty() ? record.pid : given.device).value_or(0)),
      .context = id_of(given.context),
      .stream = id_of(given.stream.empty() ? tid : given.stream)};
}

void Places::note_name(const Record& record) {
  const std::int64_t pid = whole_number(record.pid).value_or(0);
  if (pid <= 0) return;
  if (record.name == "process_name") process_names_[pid] = record.arguments.name;
  if (record.name == "thread_name")
    thread_names_[{pid, thread(record.tid)}] = record.arguments.name;
}

void Places::name_threads() {
  std::map<std::int64_t, std::string_view> words;
  for (const auto& [word, number] : worded_threads_) words[number] = word;
  const model::Catalog& catalog = builder_.catalog();
  for (const model::Track& track : catalog.tracks) {
    if (track.thread == model::unknown) continue;
    const auto named = thread_names_.find({catalog.processes[track.process].pid, track.thread});
    const std::string_view name =
        named != thread_names_.end() ? named->second : words[track.thread];
    if (!name.empty()) builder_.name_thread(track.process, track.thread, name);
  }
}

void Places::finish(const Header& header) {
  model::Catalog& catalog = builder_.catalog();
  for (model::Process& process : catalog.processes) {
    process.name = valid_utf8(process_names_[process.pid]);
    process.rank = header.rank;
  }
  name_threads();
  for (const model::Device& listed : header.devices) devices_.describe(listed.number, listed);
  for (const model::Track& track : catalog.tracks) {
    if (track.context == model::unknown) continue;
    builder_.context(track.process, track.context).device = track.device;
  }
  if (owner_assumed_ && processes_.size() > 1) {
    catalog.set_notice({"several-processes",
                        "The trace holds several processes and does not say whose each GPU "
                        "operation is, so all were given to the first. Give each process its own "
                        "file."});
  }
}

}  // namespace kernscope::import::kineto
