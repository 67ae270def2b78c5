#pragma once

#include "import/intake.hpp"
#include "import/kineto/places.hpp"
#include "model/memory_events.hpp"

namespace kernscope::import::kineto {

/// Takes the allocator's events, which `profile_memory=True` adds.
class Tensors {
 public:
  Tensors(Intake& intake, Places& places) : intake_(intake), places_(places) {}

  static bool is_one(const Record& record) {
    return record.name == "[memory]" || record.name == "[OutOfMemory]";
  }

  void take(const Record& record);

 private:
  Intake& intake_;
  Places& places_;
  model::TensorTotals totals_;
};

}  // namespace kernscope::import::kineto
