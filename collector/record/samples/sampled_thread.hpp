#pragma once

#include "record/samples/address_space.hpp"
#include "record/samples/python_reader.hpp"
#include "record/samples/thread_status.hpp"

namespace kernscope::record {

/// What the threads of a process share.
struct SampledProcess {
  AddressSpace code;
  std::optional<PythonReader> python;
  bool uses_cuda = false;
};

struct Reading {
  spool::Tick tick = 0;
  model::Activity activity = model::Activity::computing;
  std::string stack;  // As in spool/site_text.hpp.
};

/// Reads what one thread of another process is doing, without stopping it.
class SampledThread {
 public:
  SampledThread(const spool::Announcement& announcement, std::shared_ptr<SampledProcess> process);

  const spool::Announcement& announcement() const { return announcement_; }
  SampledProcess& process() { return *process_; }

  /// Nothing once the thread has ended. errno is EPERM if it may not be read.
  std::optional<spool::Mailbox> mailbox() const;

  /// Nothing if the timer has yet to catch it. The reading is to stand for `weight`.
  std::optional<Reading> read(const spool::Mailbox& mailbox, spool::Tick now, model::Ns weight);

 private:
  void read_python(const spool::Mailbox& mailbox, spool::Tick now);
  Reading read_waiting(const spool::Mailbox& mailbox, const ThreadStatus::Wait& wait,
                       spool::Tick now);
  std::optional<Reading> read_running(const spool::Mailbox& mailbox, spool::Tick now);
  std::optional<model::Activity> unseen_work(const spool::Mailbox& mailbox);
  bool is_in_kernel(model::Ns weight);
  void copy_stack(Address from, std::size_t bytes);
  std::vector<NativeFrame> unwind(const spool::Mailbox& mailbox, const spool::Registers& registers);
  std::vector<NativeFrame> caught_frames(const spool::Mailbox& mailbox);
  std::string describe(const std::vector<NativeFrame>& native) const;

  spool::Announcement announcement_;
  RemoteMemory memory_;
  ThreadStatus status_;
  std::shared_ptr<SampledProcess> process_;
  std::vector<Address> stack_;

  PythonFrames python_;
  spool::Tick python_since_ = 0;  // When they were first seen as they are.

  std::optional<std::uint32_t> version_;             // Of the mailbox, at the last reading.
  std::optional<ThreadStatus::Usage> usage_before_;  // When that was first found unchanged.

  model::Ns system_time_spent_ = 0;  // The part that readings stand for, or that is long past.
};

}  // namespace kernscope::record
