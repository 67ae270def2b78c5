#pragma once

#include <variant>

#include "record/destination.hpp"
#include "record/device_map.hpp"
#include "record/flights.hpp"
#include "record/ledger.hpp"
#include "record/memory_decoder.hpp"
#include "record/records.hpp"

namespace kernscope::record {

/// Turns one process's CUDA calls and GPU records into events, and keeps count of what is amiss.
class CudaDecoder {
 public:
  struct Faults {
    std::int64_t untimed = 0;    // Unfinished when CUPTI had to give them up, or reversed.
    std::int64_t misplaced = 0;  // Timed outside the run.
  };

  CudaDecoder(Destination& destination, model::ProcessId process)
      : devices(destination.builder, process),
        memory(destination, process, devices),
        destination_(destination),
        process_(process) {}

  void decode(const RawRecord& record, Slots& slots, std::int32_t thread);

  /// Ends a round. Some records wait for this, so that they find the calls that came with them.
  void settle(bool process_ended);

  /// Whether the calls that are traced have failed to account for the GPU's work, or the reverse.
  bool pairing_has_failed();

  const Ledger::Counts& counts() const { return ledger_.counts(); }
  const Faults& faults() const { return faults_; }
  const std::vector<Flight>& in_flight() { return flights_.unfinished(ledger_); }

  bool is_settled() const { return deferred_.empty(); }
  void keep(Archive& archive);

  CuptiClock cupti_clock;
  DeviceMap devices;
  MemoryDecoder memory;

 private:
  struct NamedCall {
    spool::Call record;
    model::StringId name;
    spool::CallClass call_class;
    std::int64_t thread;
    std::shared_ptr<SiteEntry> site;
    model::StringId kernel = 0;
  };
  struct NamedKernel {
    spool::Kernel record;
    model::StringId name;
  };
  using Deferred =
      std::variant<NamedCall, NamedKernel, spool::Transfer, spool::Paging, MemoryDecoder::Record>;

  void add(const NamedCall& call);
  void add(const NamedKernel& kernel);
  void add(const spool::Transfer& transfer);
  void add(const spool::Paging& paging);
  void add(const MemoryDecoder::Record& record) { memory.add(record); }
  void follow_flights(const NamedCall& call, const model::Event& event);
  model::StringId kernel_name(Slot& slot);
  void add_clock_read(const spool::ClockRead& read, Slot& site, std::int32_t thread);
  void add_phase_sync(model::Event event, std::int64_t thread);
  void add_overhead(const spool::Overhead& overhead, const std::string& own_name);
  void add_operation(const spool::Operation& operation, std::int64_t correlation,
                     const model::Label& label, std::int64_t value);

  /// Empty, and counted if `kept`, if the times make no sense.
  std::optional<model::Event> timed_by_cupti(std::uint64_t start, std::uint64_t end, bool kept);

  Destination& destination_;
  model::ProcessId process_;
  Ledger ledger_;
  Faults faults_;
  Flights flights_;
  std::unordered_map<std::string, model::StringId> kernel_names_;  // By symbol.
  std::vector<Deferred> deferred_;
  std::optional<model::Ns> awaiting_devices_since_, idle_since_;
  std::optional<std::pair<std::int64_t, model::Ns>> suspect_;  // An orphan, and since when.
};

}  // namespace kernscope::record
