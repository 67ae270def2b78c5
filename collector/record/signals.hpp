#pragma once

#include <csignal>
#include <optional>
#include <string>

#include "support/file.hpp"

namespace kernscope::record {

/// Such as "SIGTERM".
std::string signal_name(int signal);

/// While it lives, signals to this process wait to be fetched, and so can be passed on.
class SignalInbox {
 public:
  SignalInbox();
  SignalInbox(const SignalInbox&) = delete;
  SignalInbox& operator=(const SignalInbox&) = delete;
  ~SignalInbox();

  std::optional<siginfo_t> fetch(int timeout_ms) const;

  /// In a child that is about to become the program: undoes all that the constructor changed.
  void restore() const;

 private:
  sigset_t previous_mask_{};
  struct sigaction previous_child_action_ {};
};

/// Tells a signal to kernscope alone from one to its whole process group or job, which the program
/// has had already. Nothing in a signal says which it was, so a small process stands by in the
/// group, and is asked whether it got the signal too.
class Bystander {
 public:
  /// Signals must be blocked.
  Bystander();
  Bystander(const Bystander&) = delete;
  Bystander& operator=(const Bystander&) = delete;
  ~Bystander();

  bool also_received(int signal) const;

 private:
  Descriptor socket_;
  pid_t pid_ = 0;
};

}  // namespace kernscope::record
