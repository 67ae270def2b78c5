#pragma once

#include "spool/memory_record.hpp"
#include "trace/thread_state.hpp"

namespace kernscope::trace {

inline void write_memory(ThreadState& thread, spool::Memory::What what, spool::Memory record,
                         spool::Slot site = spool::no_site) {
  record.head = {
      .type = spool::Type::memory, .flags = static_cast<std::uint8_t>(what), .name = site};
  thread.writer.write(record);
}

}  // namespace kernscope::trace
