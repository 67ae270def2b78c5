#include "model/unfinished.hpp"

#include "support/process.hpp"

namespace kernscope::model {
namespace {

const char* why_unfinished(const Run& run) {
  if (!run.ending.empty() && run.collector == 0) return "Recording stopped before the run did.";
  if (run.host != host_name() || run.collector == 0) {
    return "The recording is still being written, or its collector was killed.";
  }
  if (is_running(run.collector)) return "The recording is still being written.";
  return is_running(run.program) ? "The collector was killed, and the program still runs."
                                 : "The collector was killed before it had finished the recording.";
}

}  // namespace

Notice unfinished_notice(const Run& run) {
  return {"unfinished", why_unfinished(run), true};
}

}  // namespace kernscope::model
