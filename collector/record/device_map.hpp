#pragma once

#include <map>

#include "model/builder.hpp"
#include "spool/records.hpp"

namespace kernscope::record {

class Archive;

/// One process's devices, contexts and streams. Processes may number the same GPU differently.
class DeviceMap {
 public:
  DeviceMap(model::Builder& builder, model::ProcessId process)
      : builder_(builder), process_(process) {}

  void add(const spool::Device& device, const std::string& name);
  void add(const spool::Context& context);
  void add(const spool::Stream& stream);
  void name(const spool::Stream& stream, const std::string& name);

  bool empty() const { return devices_.empty(); }

  /// Whether CUPTI has described this device yet. -1, for no device, counts as known.
  bool knows(std::int32_t ordinal) const { return ordinal < 0 || devices_.contains(ordinal); }

  /// A device that was never described is added without a name.
  model::DeviceId id_of(std::int32_t ordinal);

  void keep(Archive& archive);

 private:
  void set_device(std::int32_t ordinal, model::Device device);

  model::Builder& builder_;
  model::ProcessId process_;
  std::map<std::int32_t, model::DeviceId> devices_;
  std::multimap<std::int32_t, std::int32_t> contexts_awaiting_device_;
};

}  // namespace kernscope::record
