#pragma once

#include <chrono>
#include <string>
#include <string_view>

#include "report/report.hpp"

namespace kernscope::cli {

report::Screen screen_of(int descriptor);

/// Writes "kernscope: TEXT" to standard error as one line, whatever the text holds. It never fails.
void say(std::string_view text);

/// Drawn on standard error if that is a terminal, and only once the job has proved slow.
class ProgressBar {
 public:
  explicit ProgressBar(std::string label);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  Progress part();

 private:
  void draw(double share);

  std::string label_;
  bool wanted_, drawn_ = false;
  std::chrono::steady_clock::time_point due_;
};

}  // namespace kernscope::cli
