// The events of Kind::memory. They have no length, and their names say what they are.
#pragma once

#include <map>
#include <string_view>

#include "model/event.hpp"

namespace kernscope::model {

// name                  value                     extra
// allocation            bytes; negative if freed  the address. Label::target is the kind of memory
// tensor                the same                  the address, if known
// tensor failure        the bytes asked for       -
// tensor totals         bytes in tensors          bytes that the allocator has reserved
// virtual memory        bytes                     the handle from cuMemCreate
// mapping               the handle                the address that cuMemMap gave it
// context end           -                         -  Label::context is the one that was destroyed
// process end           -                         -
// the name of a call    as for that call, which was made while capture was off
namespace memory_event {
inline constexpr std::string_view allocation = "allocation", tensor = "tensor",
                                  tensor_failure = "tensor failure",
                                  tensor_totals = "tensor totals", physical = "virtual memory",
                                  mapping = "mapping", context_end = "context end",
                                  process_end = "process end";
}  // namespace memory_event

/// PyTorch gives its totals with every tensor. They are kept, just ahead of the tensor's event,
/// only where they do not follow from the thread's last.
class TensorTotals {
 public:
  struct Change {
    Ns time;
    std::int64_t bytes, allocated_before, reserved;
  };

  bool are_news(TrackId track, const Change& change);

 private:
  std::map<TrackId, Change> last_;
};

}  // namespace kernscope::model
