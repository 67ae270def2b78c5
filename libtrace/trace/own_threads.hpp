// A process whose main thread has left by pthread_exit ends with its last thread. Ours and CUPTI's
// never end, so they must not count.
#pragma once

namespace kernscope::trace {

/// The threads that this thread starts while one lives are ours. There is one in a process.
class StartingOwnThreads {
 public:
  StartingOwnThreads();
  StartingOwnThreads(const StartingOwnThreads&) = delete;
  ~StartingOwnThreads();

 private:
  char name_[16] = "";
};

/// If no thread of the program is left, has the process exit as the C library would have. The
/// caller runs on, since exit handlers may need it.
void exit_if_only_own_threads_remain();

}  // namespace kernscope::trace
