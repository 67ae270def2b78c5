#pragma once

#include "model/memory_events.hpp"
#include "record/destination.hpp"
#include "record/device_map.hpp"
#include "spool/memory_record.hpp"

namespace kernscope::record {

/// Makes the events of model/memory_events.hpp for one process.
class MemoryDecoder {
 public:
  struct Record {
    spool::Memory fields;
    std::int32_t thread;
    std::shared_ptr<SiteEntry> site;
  };

  MemoryDecoder(Destination& destination, model::ProcessId process, DeviceMap& devices)
      : destination_(destination), process_(process), devices_(devices) {}

  void add(const Record& record);

  /// Takes every call. What is allocated while capture is off still fills the device.
  void add_call(model::Event call, model::Label label, spool::CallClass call_class,
                std::int64_t thread, SiteEntry* site, bool is_kept);

  void end_process(model::Ns time);

  void keep(Archive& archive);

 private:
  void add_tensor(const Record& record, model::Event event);
  void emit(std::string_view name, const model::Event& event, model::Label label = {},
            SiteEntry* site = nullptr);
  model::TrackId track(std::int64_t thread, model::DeviceId device);

  Destination& destination_;
  model::ProcessId process_;
  DeviceMap& devices_;
  model::TensorTotals totals_;
  bool has_allocated_ = false;
  model::Ns latest_call_ = 0;
};

}  // namespace kernscope::record
