// When activity buffers are asked for and when they go back.
#pragma once

#include <cupti.h>

#include <span>

#include "model/clock.hpp"

namespace kernscope::sim {

void set_buffer_callbacks(CUpti_BuffersCallbackRequestFunc request,
                          CUpti_BuffersCallbackCompleteFunc completed);
void set_per_thread_buffers(bool on);
void set_zeroed_buffers(bool on);

/// Cuts or pads the record to the size that it has in this version of CUPTI.
void write_record(std::span<const std::byte> record, Nanos complete_at);

void count_dropped_record();
std::size_t take_dropped_count();

void flush_buffers(bool forced);

/// The GPU records of a context die with it, unless they were flushed.
void lose_records_of(std::uint32_t context);

/// No buffer comes back and none is asked for, until callbacks are registered again.
void abandon_buffers();

/// In the child of a fork, the helper thread is gone and a flush waits for it for ever.
void forget_helper_after_fork();

/// Aborts where the real CUPTI would crash or corrupt something.
[[noreturn]] void crash(const char* reason);

}  // namespace kernscope::sim
