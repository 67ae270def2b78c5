#include <map>

#include "report/highlights.hpp"
#include "report/row_names.hpp"
#include "report/sections.hpp"
#include "support/units.hpp"

namespace kernscope::report {
namespace {

using analysis::RunPart;
using analysis::Summary;
using model::Ns;
using Kind = RunPart::Kind;

constexpr std::size_t max_loops_shown = 2;

Row part_header() {
  return {"WHERE THE TIME WENT", {"wall", "kernels", "copies", "idle"}};
}

std::string part_note(const Summary& summary, const RunPart& part) {
  const Ns startup = part.gaps[analysis::Cause::startup];
  if (startup > part.wall / 10 && startup > part.transfer_time) {
    return duration_text(startup) + " start-up";
  }
  if (part.loop != model::unknown) {
    return duration_text(summary.loops[part.loop].typical_iteration) + " each";
  }
  if (part.copy_bytes == 0 || part.transfer_time < part.kernel_time) return "";
  return size_text(part.copy_bytes) + (part.pageable_bytes == part.copy_bytes ? ", pageable" : "");
}

Row part_row(const Summary& summary, std::string name, const RunPart& part) {
  Row row{std::move(name), {duration_text(part.wall)}, part_note(summary, part)};
  for (const Ns time : {part.kernel_time, part.transfer_time, part.gaps.total()}) {
    row.figures.push_back(time == 0 ? "-" : duration_text(time));
  }
  return row;
}

struct Fold {
  RunPart sum;
  std::int64_t parts = 1;

  void add(const RunPart& part) {
    ++parts;
    sum.loop = model::unknown;
    sum.wall += part.wall;
    sum.kernel_time += part.kernel_time;
    sum.transfer_time += part.transfer_time;
    sum.copy_bytes += part.copy_bytes;
    sum.pageable_bytes += part.pageable_bytes;
    sum.gaps += part.gaps;
  }
};

// The longest loops stay apart. Other parts join the first of their kind.
std::vector<Fold> folded(const std::vector<RunPart>& parts) {
  std::vector<double> weights;
  weights.reserve(parts.size());
  for (const RunPart& part : parts) {
    weights.push_back(part.kind == Kind::loop ? static_cast<double>(part.wall) : -1);
  }
  std::vector<std::size_t> longest = heaviest_rows(weights);
  longest.resize(std::min(longest.size(), max_loops_shown));
  std::vector<Fold> folds;
  std::map<Kind, std::size_t> fold_of_kind;
  for (std::size_t index = 0; index < parts.size(); ++index) {
    const RunPart& part = parts[index];
    const bool stays_apart = part.kind == Kind::loop && std::ranges::count(longest, index) > 0;
    if (stays_apart || fold_of_kind.try_emplace(part.kind, folds.size()).second) {
      folds.push_back({part});
    } else {
      folds[fold_of_kind[part.kind]].add(part);
    }
  }
  return folds;
}

}  // namespace

Section part_section(const Summary& summary) {
  const auto row = [&summary](std::size_t index) {
    return part_row(summary, row_name(summary, summary.parts[index]), summary.parts[index]);
  };
  return {part_header(), summary.parts.size(), row};
}

Section folded_part_section(const Summary& summary) {
  const Ns trifle = std::min(gpu_span(summary), summary.totals.captured) / 100;
  std::vector<Row> rows;
  for (const auto& [sum, parts] : folded(summary.parts)) {
    if (sum.wall <= trifle && sum.kind != Kind::loop) continue;
    const bool is_loops = sum.kind == Kind::loop && parts > 1;
    rows.push_back(
        part_row(summary, is_loops ? count_of(parts, "other loop") : row_name(summary, sum), sum));
  }
  return {.header = part_header(),
          .size = rows.size(),
          .row = [rows](std::size_t index) { return rows[index]; },
          .ranking = first_rows(rows.size()),
          .notes_matter = true};
}

Section loop_section(const Summary& summary) {
  std::map<std::string_view, std::string_view> short_names;
  for (const auto& kernel : summary.kernels) short_names[kernel.name] = kernel.short_name;
  const auto row = [&summary, short_names](std::size_t index) {
    const analysis::Loop& loop = summary.loops[index];
    Row shown{row_name(loop),
              {count_text(loop.runs), duration_text(loop.total),
               duration_text(loop.typical_iteration), loop.grids_vary ? "vary" : "fixed"}};
    for (auto outer = loop.parent; outer != model::unknown; outer = summary.loops[outer].parent) {
      shown.name.insert(0, "  ");
    }
    for (const std::string& name : loop.operations) {
      const auto kernel = short_names.find(name);
      shown.note += shown.note.empty() ? "" : " > ";
      shown.note += kernel != short_names.end() ? kernel->second : name;
    }
    return shown;
  };
  const Row header{"LOOPS", {"runs", "total", "median", "grids"}, "a typical iteration"};
  return {header, summary.loops.size(), row};
}

Section critical_path_section(const Summary& summary) {
  const analysis::CriticalPath& path = summary.critical_path;
  const auto row = [&path](std::size_t index) {
    const Ns time = path.times.at(index);
    return Row{std::string(analysis::path_part_names[index]),
               {duration_text(time), share_text(time, path.total())}};
  };
  return {{"CRITICAL PATH", {"time", "share"}}, summary.parts.empty() ? 0 : path.times.size(), row};
}

}  // namespace kernscope::report
