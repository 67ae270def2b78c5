#pragma once

#include <map>

#include "model/builder.hpp"

namespace kernscope::import {

/// The GPUs of a file, by the file's own ids. Files list every GPU of their machine, but only
/// those that a record refers to enter the recording.
class DeviceList {
 public:
  explicit DeviceList(model::Builder& builder) : builder_(builder) {}

  /// Gives a GPU its properties, before or after its first use. Its number is left alone.
  void describe(std::int64_t id, model::Device device);

  /// `ordinal` is the number that the program knew it by.
  model::DeviceId use(std::int64_t id, std::int64_t ordinal);

 private:
  model::Builder& builder_;
  std::map<std::int64_t, model::Device> described_;
  std::map<std::int64_t, model::DeviceId> used_;
};

}  // namespace kernscope::import
