#include "record/samples/sampled_thread.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <utility>

namespace kernscope::record {

using model::Activity;
using model::Ns;
using spool::Mailbox;

SampledThread::SampledThread(const spool::Announcement& announcement,
                             std::shared_ptr<SampledProcess> process)
    : announcement_(announcement),
      memory_(announcement.pid),
      status_(announcement.pid, announcement.thread),
      process_(std::move(process)) {}

std::optional<Mailbox> SampledThread::mailbox() const {
  errno = 0;
  const auto mailbox = memory_.read<Mailbox>(announcement_.mailbox);
  return mailbox && mailbox->key == announcement_.key ? mailbox : std::nullopt;
}

std::optional<Reading> SampledThread::read(const Mailbox& mailbox, spool::Tick now, Ns weight) {
  // A thread that has moved on while it was read gets read again, wherever it then is.
  std::optional<ThreadStatus::Wait> wait = status_.wait();
  for (int attempt = 0; attempt < 3; ++attempt) {
    read_python(mailbox, now);
    if (!wait && python_.empty()) {
      return is_in_kernel(weight) ? Reading{now, Activity::system, describe({})}
                                  : read_running(mailbox, now);
    }
    std::optional<Reading> reading =
        wait ? read_waiting(mailbox, *wait, now) : read_running(mailbox, now);
    const std::optional<ThreadStatus::Wait> afterwards = status_.wait();
    if (std::exchange(wait, afterwards) == afterwards) return reading;
  }
  return std::nullopt;
}

void SampledThread::read_python(const Mailbox& mailbox, spool::Tick now) {
  const spool::PythonLayout* layout = spool::python_layout(mailbox.python_minor_version);
  if (layout == nullptr) return;
  if (!process_->python) process_->python.emplace(memory_.pid(), *layout);
  PythonFrames frames = process_->python->frames(mailbox, python_);
  if (frames != python_) python_since_ = now;
  python_ = std::move(frames);
}

Reading SampledThread::read_waiting(const Mailbox& mailbox, const ThreadStatus::Wait& wait,
                                    spool::Tick now) {
  // Under Python only the frames inside the interpreter's are needed.
  const std::size_t most = Mailbox::max_stack_bytes / (python_.empty() ? 1 : 8);
  const bool on_own_stack = wait.stack >= mailbox.stack_start && wait.stack < mailbox.stack_end;
  copy_stack(wait.stack, on_own_stack ? std::min(mailbox.stack_end - wait.stack, most) : 0);
  return {now, status_.activity_of(wait),
          describe(unwind(mailbox, {wait.instruction - 1, wait.stack, 0}))};
}

std::optional<Reading> SampledThread::read_running(const Mailbox& mailbox, spool::Tick now) {
  const std::optional<Activity> unseen = unseen_work(mailbox);
  if (python_.empty()) {
    if (unseen) return Reading{now, *unseen, describe({})};
    const std::vector<NativeFrame> native = caught_frames(mailbox);
    if (native.empty()) return std::nullopt;
    // At its own time, so that it falls in the right phase.
    return Reading{mailbox.tick, Activity::computing, describe(native)};
  }
  if (process_->python && process_->python->is_collecting(mailbox)) {
    return Reading{now, Activity::gc, describe({})};
  }
  // The two stacks are read at different moments, and belong together only if Python stood still.
  const bool in_native_code = !unseen && mailbox.tick > python_since_;
  return Reading{now, unseen.value_or(Activity::computing),
                 describe(in_native_code ? caught_frames(mailbox) : std::vector<NativeFrame>())};
}

// The timer stays silent while the thread waits for a core, which changes nothing. If the thread
// has used much time all the same, it is in a long system call, or has no timer.
std::optional<Activity> SampledThread::unseen_work(const Mailbox& mailbox) {
  constexpr std::int64_t much = 3;
  if (std::exchange(version_, mailbox.version) != mailbox.version) {
    usage_before_.reset();
    return std::nullopt;
  }
  const ThreadStatus::Usage usage = status_.usage();
  if (!usage_before_) usage_before_ = usage;
  const std::int64_t user = usage.user - usage_before_->user;
  const std::int64_t system = usage.system - usage_before_->system;
  if (user + system < much) return std::nullopt;
  return system > user ? Activity::system : Activity::computing;
}

// If it has run for two periods and the timer has not fired, the last stack caught is no guide.
// Short bursts can also miss the ticks, so no more is put down to the kernel than that has lately
// counted.
bool SampledThread::is_in_kernel(Ns weight) {
  constexpr Ns second = 1'000'000'000, lately = second / 5;
  static const Ns period = [] {
    timespec tick{};
    clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
    return std::max(spool::timer_period_ns, tick.tv_nsec);
  }();
  const Ns used = status_.used();
  const std::optional<Mailbox> latest = mailbox();
  if (!latest || used - latest->used_ns < period * 3 / 2) return false;
  const Ns system_time = status_.usage().system * (second / sysconf(_SC_CLK_TCK));
  if (system_time <= system_time_spent_) return false;
  system_time_spent_ = std::max(system_time_spent_, system_time - lately) + weight;
  return true;
}

void SampledThread::copy_stack(Address from, std::size_t bytes) {
  stack_.resize(std::min(bytes, Mailbox::max_stack_bytes) / sizeof(Address));
  if (!memory_.copy(from, stack_.data(), stack_.size() * sizeof(Address))) stack_.clear();
}

std::vector<NativeFrame> SampledThread::caught_frames(const Mailbox& mailbox) {
  if (mailbox.version == 0 || mailbox.version % 2 != 0) return {};
  copy_stack(announcement_.mailbox + sizeof mailbox, mailbox.stack_bytes);
  const std::optional<Mailbox> afterwards = this->mailbox();
  if (!afterwards || afterwards->version != mailbox.version) return {};
  return unwind(mailbox, mailbox.registers);
}

std::vector<NativeFrame> SampledThread::unwind(const Mailbox& mailbox,
                                               const spool::Registers& registers) {
  return process_->code.unwind(registers, stack_, python_.empty() ? 0 : mailbox.python_function,
                               memory_.read<std::uint32_t>(mailbox.module_era).value_or(0));
}

std::string SampledThread::describe(const std::vector<NativeFrame>& native) const {
  std::string text;
  const auto add = [&](std::string_view field) { text.append(field).push_back('\0'); };
  std::string_view last_file;
  const auto add_frame = [&](std::string_view file, std::string_view detail, std::uint64_t number) {
    add(std::exchange(last_file, file) == file ? "" : file);
    add(detail);
    add(std::to_string(number));
  };
  add(std::string(1, static_cast<char>(spool::Origin::sample)));
  add(std::to_string(native.size()));
  for (const auto& [module, address] : native) {
    add_frame(module->path(), module->build_id(), address);
  }
  for (auto frame = python_.rbegin(); frame != python_.rend(); ++frame) {
    if (frame->code) add_frame(frame->code->file, frame->code->function, frame->line);
  }
  return text;
}

}  // namespace kernscope::record
