#include "import/database/nsys_places.hpp"

#include <set>

#include "import/database/cupti_reader.hpp"
#include "support/text.hpp"

namespace kernscope::import {
namespace {

constexpr std::int64_t any_process = -1;
constexpr char old_gpu_table[] = "TARGET_INFO_CUDA_GPU";

std::optional<model::ProcessId> find(const std::map<std::int64_t, model::ProcessId>& processes,
                                     std::int64_t key) {
  const auto entry = processes.find(key);
  return entry == processes.end() ? std::nullopt : std::optional(entry->second);
}

}  // namespace

NsysPlaces::NsysPlaces(Tables& tables, model::Builder& builder)
    : tables_(tables), builder_(builder) {
  read_gpus("TARGET_INFO_GPU");
  read_gpus(old_gpu_table);
  read_ordinals();
}

void NsysPlaces::read_gpus(const std::string& table) {
  Rows rows(tables_, table);
  const Column id = rows.column("id", "deviceId"), ordinal = rows.column("cuDevice");
  const Column name = rows.column("name"), uuid = rows.column("uuid");
  const DeviceColumns properties(rows);
  while (rows.next()) {
    model::Device gpu = properties.device();
    gpu.name = name.text();
    // The older table has these two in other units, and its bandwidth is not the device's.
    if (table == old_gpu_table) gpu.memory_bytes = gpu.memory_bandwidth = 0;
    if (uuid.text().find_first_not_of("0-") != std::string_view::npos) gpu.uuid = uuid.text();
    gpus_.describe(id.integer(), gpu);
    if (ordinal.value()) gpu_ids_.try_emplace({any_process, ordinal.integer()}, id.integer());
  }
}

// Records give the CUDA ordinal, which depends on the process's CUDA_VISIBLE_DEVICES.
void NsysPlaces::read_ordinals() {
  Rows rows(tables_, "TARGET_INFO_CUDA_DEVICE");
  const Column gpu = rows.column("gpuId"), ordinal = rows.column("cudaId");
  const Column pid = rows.column("pid");
  while (rows.next()) {
    if (gpu.value()) gpu_ids_[{pid.integer(), ordinal.integer()}] = gpu.integer();
  }
}

model::ProcessId NsysPlaces::process(std::int64_t global_id) {
  const auto [entry, added] = processes_.try_emplace(process_key(global_id));
  if (added) {
    const std::int64_t pid = entry->first & 0xffffff;
    pids_[pid] = entry->second = builder_.add_process({.pid = pid});
  }
  return entry->second;
}

model::Track NsysPlaces::thread_track(std::int64_t global_id) {
  return {.process = process(global_id), .thread = thread_of(global_id)};
}

model::DeviceId NsysPlaces::device(model::ProcessId process, std::int64_t ordinal) {
  auto mapped = gpu_ids_.find({builder_.catalog().processes[process].pid, ordinal});
  if (mapped == gpu_ids_.end()) mapped = gpu_ids_.find({any_process, ordinal});
  return gpus_.use(mapped == gpu_ids_.end() ? ordinal : mapped->second, ordinal);
}

std::optional<model::ProcessId> NsysPlaces::known_process(std::int64_t global_id) const {
  return find(processes_, process_key(global_id));
}

std::optional<model::ProcessId> NsysPlaces::known_pid(std::int64_t pid) const {
  return find(pids_, pid);
}

void NsysPlaces::note_thread_name(std::int64_t global_id, std::string_view name) {
  given_names_[global_id] = name;
}

void NsysPlaces::add_names(Strings& strings) {
  model::Catalog& catalog = builder_.catalog();
  Rows processes(tables_, "PROCESSES");
  const Column process_id = processes.column("globalPid"), name = processes.column("name");
  while (processes.next()) {
    if (const auto process = known_process(process_id.integer())) {
      catalog.processes[*process].name = valid_utf8(name.text());
    }
  }

  std::set<std::pair<model::ProcessId, std::int64_t>> active;
  for (const model::Track& track : catalog.tracks) active.emplace(track.process, track.thread);
  const auto name_thread = [&](std::int64_t global_id, auto&& text) {
    const auto process = known_process(global_id);
    if (!process || !active.contains({*process, thread_of(global_id)})) return;
    builder_.name_thread(*process, thread_of(global_id), text());
  };
  Rows threads(tables_, "ThreadNames");
  const Column thread_id = threads.column("globalTid"), name_id = threads.column("nameId");
  while (threads.next())
    name_thread(thread_id.integer(), [&] { return strings[name_id.integer()]; });
  for (const auto& given : given_names_) name_thread(given.first, [&] { return given.second; });
}

}  // namespace kernscope::import
