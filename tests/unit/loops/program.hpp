#pragma once

#include <string>

#include "analysis/analysis.hpp"

namespace kernscope::testing {

/// GPU work spelled as text: `^` uploads, `!` reads back, `_` is a memset, `~` a migration, and any
/// other character a kernel of that name. An operation starts every 10 us and lasts 6, and the
/// correlation ids count from 1.
class Program {
 public:
  static constexpr model::Ns pace = 10'000, length = 6'000;
  static constexpr model::TrackId streams = 64;  // Of process 0. The next one is of process 1.

  Program() {
    for (int character = 1; character < 256; ++character) {
      model::Label label{.name = static_cast<model::StringId>(character)};
      if (character == '^') label.direction = model::Direction::host_to_device;
      if (character == '!') label.direction = model::Direction::device_to_host;
      if (character == '~') label.direction = model::Direction::migration_to_device;
      if (label.direction != model::Direction::unspecified) label.kind = model::Kind::copy;
      if (character == '_') label.kind = model::Kind::memset;
      catalog_.strings.emplace_back(1, static_cast<char>(character));
      catalog_.labels.push_back(label);
    }
    catalog_.tracks.resize(streams + 1);
    catalog_.tracks.back().process = 1;
    analysis_ = analysis::loops(catalog_);
  }

  Program& run(const std::string& text) {
    for (const char character : text) {
      const model::Ns start = pace * count_++;
      analysis_->add({start, start + duration, count_, size, 0,
                      static_cast<unsigned char>(character) - 1U, stream});
    }
    return *this;
  }

  std::vector<analysis::Loop> loops() {
    analysis::Summary summary;
    analysis_->finish(summary);
    return summary.loops;
  }

  // Of the next operations.
  model::TrackId stream = 0;
  model::Ns duration = length;
  std::int64_t size = 4;

 private:
  model::Catalog catalog_;
  std::unique_ptr<analysis::Analysis> analysis_;
  std::int64_t count_ = 0;
};

inline std::string times(std::int64_t count, const std::string& body) {
  std::string text;
  while (count-- > 0) text += body;
  return text;
}

/// Iteration counts, with those of nested loops in brackets: "100[1000] 20".
inline std::string outline(const std::vector<analysis::Loop>& loops,
                           std::int32_t parent = model::unknown) {
  std::string text;
  for (std::int32_t index = 0; index < std::ssize(loops); ++index) {
    if (loops[index].parent != parent) continue;
    const std::string inner = outline(loops, index);
    text += (text.empty() ? "" : " ") + std::to_string(loops[index].iterations) +
            (inner.empty() ? "" : "[" + inner + "]");
  }
  return text;
}

}  // namespace kernscope::testing
