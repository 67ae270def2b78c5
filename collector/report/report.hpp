// docs/report.md describes what these write.
#pragma once

#include <string>

#include "analysis/summary.hpp"
#include "report/output.hpp"

namespace kernscope::report {

enum class Format { text, json, csv };

inline constexpr int default_columns = 80;

/// Where text will be read.
struct Screen {
  bool is_terminal = false;
  bool colour = false;
  int columns = default_columns;
};

struct Options {
  Format format = Format::text;

  // With none of these, text is the one-screen overview and CSV is the summary.
  bool summary = false;
  bool gpu_trace = false;
  bool api_trace = false;
  bool findings = false, timers = false, phases = false;
  bool loops = false, gaps = false, launches = false;
  bool iterations = false;  // Needs a summary that kept them.
  bool stages = false;
  bool host_code = false, memory = false, shapes = false;

  std::string subject;  // For the title: the file, or the command that was recorded.
  Screen screen;

  bool names_a_table() const {
    return summary || gpu_trace || api_trace || findings || timers || phases || loops || gaps ||
           launches || iterations || stages || host_code || memory || shapes;
  }
};

/// The overview leaves two of its 45 lines to the caller: to set it apart, and to name a file.
void write_report(const model::Recording& recording, const analysis::Summary& summary,
                  const Options& options, Output& out);

/// Chrome trace JSON, laid out as Kineto does it.
void write_chrome_trace(const model::Recording& recording, Output& out,
                        const Progress& progress = no_progress);

}  // namespace kernscope::report
