#pragma once

#include <unordered_map>

#include "import/database/tables.hpp"
#include "import/intake.hpp"

namespace kernscope::import {

inline const std::string cupti_prefix = "CUPTI_ACTIVITY_KIND_";

/// Nsight Systems and nvprof both store CUPTI's records, much as CUPTI gave them. This reads the
/// tables that they have in common; a subclass says what the ids in them stand for.
class CuptiReader {
 public:
  virtual ~CuptiReader() = default;

 protected:
  CuptiReader(Tables& tables, Intake& intake, Strings strings, int memory_kind_offset);

  /// For the `globalPid` of a row, which is 0 where there is no such column.
  virtual model::ProcessId process(std::int64_t global_id) = 0;
  virtual model::DeviceId device(model::ProcessId process, std::int64_t ordinal) = 0;

  /// These take a table's name without `cupti_prefix`.
  void read_kernels(const std::string& table);
  void read_copies(const std::string& table);
  void read_memsets();
  void read_graphs();
  void read_waits();

  /// Adds the stream and event of each call in that table which records an event. `same_process`
  /// is the SQL condition that the call and `e.globalPid` are of one process.
  void read_event_records(const std::string& calls_table, const std::string& same_process);

  void describe_context(model::ProcessId process, std::int32_t context, std::int64_t ordinal,
                        std::int32_t default_stream);
  void describe_stream(model::ProcessId process, std::int32_t context, std::int32_t stream,
                       std::int64_t flag, std::int32_t priority);

  /// Looks a name up once for each id.
  using NameCache = std::unordered_map<std::int64_t, model::StringId>;
  model::StringId name(NameCache& cache, std::int64_t id,
                       model::StringId (Intake::*spelling)(std::string_view));

  Tables& tables_;
  Intake& intake_;
  model::Builder& builder_;
  Strings strings_;

 private:
  /// Calls `describe(event, label, track)` for each timed row of a table of GPU operations.
  void read_operations(Rows& rows, model::Kind kind, auto&& describe);

  model::Memory memory(const Column& kind) const;

  int memory_kind_offset_;
};

/// The columns of a table of devices, under CUPTI's names or those of Nsight Systems.
class DeviceColumns {
 public:
  explicit DeviceColumns(Rows& rows);

  /// All but the name, the uuid and the number.
  model::Device device() const;

 private:
  Column multiprocessors_, major_, minor_, memory_, bandwidth_, kilobyte_bandwidth_;
  Column warps_, warp_size_, blocks_, registers_, shared_;
};

}  // namespace kernscope::import
