// Recording a notebook's kernel, one file a cell. CUPTI cannot be left and joined again, so one
// session lasts as long as the kernel, and capture is off between cells.
//
// The kernel writes a letter, and reads an answer that ends in a null:
//
//   (at the start)   the spool's folder
//   b                nothing; capture is on
//   e                the finished file, which is removed when the kernel ends

#include <poll.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>

#include "record/guarded_collector.hpp"
#include "support/process.hpp"

namespace kernscope::record {
namespace {

class CellFiles {
 public:
  CellFiles() : folder_(std::filesystem::absolute(temporary_folder()) / "kernscope-cells-XXXXXX") {
    if (mkdtemp(folder_.data()) == nullptr) fail_with_errno("cannot create " + folder_);
  }
  CellFiles(const CellFiles&) = delete;
  ~CellFiles() {
    std::error_code ignored;
    std::filesystem::remove_all(folder_, ignored);
  }

  std::string create_next() {
    std::string path = fmt::format("{}/cell-{}.kscope", folder_, ++count_);
    if (!std::ofstream(path)) fail_with_errno("cannot create " + path);
    return path;
  }

 private:
  std::string folder_;
  int count_ = 0;
};

void answer(const std::string& text) {
  if (write(STDOUT_FILENO, text.c_str(), text.size() + 1) < 0) fail_with_errno("cannot answer");
}

// 0 if there is none yet; nothing if the kernel has hung up.
std::optional<char> next_request(int timeout_ms) {
  pollfd input{STDIN_FILENO, POLLIN, 0};
  char request = 0;
  if (poll(&input, 1, timeout_ms) > 0 && read(STDIN_FILENO, &request, 1) <= 0) return std::nullopt;
  return request;
}

}  // namespace

int collect_cells(std::int64_t pid, Options options) {
  constexpr int between_cells_ms = 100;
  options.capture_signal = SIGUSR1;  // Never sent: the requests throw its switch.
  const std::string python = fmt::format("/proc/{}/exe", pid);
  const Session session(options, std::filesystem::read_symlink(python));
  session.ask_leave_to_read();
  CellFiles files;
  std::string path = files.create_next();
  Plan plan = plan_for(session, options, path, {"%%kernscope"});
  plan.is_recoverable = false;  // The files go with the kernel.
  Collector collector(session, plan, pid);
  answer(session.folder());

  for (bool in_cell = false; is_running(pid);) {
    const auto request = next_request(collector.drain() ? 0 : in_cell ? idle_ms : between_cells_ms);
    if (!request) break;
    if (*request == 'b') {
      // An interrupt may have kept the last cell from ending.
      if (!std::exchange(in_cell, true)) collector.begin_part();
      answer("");
    } else if (*request == 'e' && std::exchange(in_cell, false)) {
      const std::string finished = std::exchange(path, files.create_next());
      collector.end_part(path);
      answer(finished);
    }
  }
  return 0;
}

}  // namespace kernscope::record
