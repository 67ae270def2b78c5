#pragma once

#include <map>

#include "import/database/tables.hpp"
#include "import/device_list.hpp"

namespace kernscope::import {

/// The processes, threads and devices of an Nsight Systems file. It lists all that the machine
/// had, so each enters the recording only when a record refers to it.
class NsysPlaces {
 public:
  NsysPlaces(Tables& tables, model::Builder& builder);

  /// A global id packs the machine, the pid and the thread, the last two in 24 bits each.
  static constexpr int thread_bits = 24;
  static std::int64_t process_key(std::int64_t global_id) { return global_id >> thread_bits; }
  static std::int64_t thread_of(std::int64_t global_id) { return global_id & 0xffffff; }

  model::ProcessId process(std::int64_t global_id);
  model::Track thread_track(std::int64_t global_id);
  model::DeviceId device(model::ProcessId process, std::int64_t ordinal);

  /// These add nothing.
  std::optional<model::ProcessId> known_process(std::int64_t global_id) const;
  std::optional<model::ProcessId> known_pid(std::int64_t pid) const;

  /// The name that the program gave a thread, which overrides the system's.
  void note_thread_name(std::int64_t global_id, std::string_view name);
  const auto& given_thread_names() const { return given_names_; }

  void add_names(Strings& strings);

 private:
  void read_gpus(const std::string& table);
  void read_ordinals();

  Tables& tables_;
  model::Builder& builder_;
  std::map<std::int64_t, model::ProcessId> processes_, pids_;
  DeviceList gpus_{builder_};
  std::map<std::pair<std::int64_t, std::int64_t>, std::int64_t> gpu_ids_;  // By pid and ordinal.
  std::map<std::int64_t, std::string> given_names_;
};

}  // namespace kernscope::import
