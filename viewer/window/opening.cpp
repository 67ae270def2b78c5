#include "window/opening.hpp"

#include <filesystem>

#include "import/several.hpp"
#include "model/ranks.hpp"
#include "support/error.hpp"
#include "support/progress_part.hpp"
#include "sweep/outcome.hpp"
#include "sweep/study_folder.hpp"

namespace kernscope::viewer {
namespace {

namespace fs = std::filesystem;

constexpr double reading_share = 0.8;

// A file dialog picks files, so a study is also known by the one that describes it.
std::optional<std::string> study_folder(const std::string& path) {
  std::error_code error;
  if (fs::is_directory(path, error)) return path;
  if (fs::path(path).filename() != "study.json") return std::nullopt;
  return fs::absolute(path).parent_path();
}

Opened open_studies(const Request& request) {
  std::vector<sweep::Study> studies;
  sweep::Words inputs;
  for (const std::string& path : request.paths) {
    const std::optional<std::string> folder = study_folder(path);
    if (!folder) fail("{}: a recording cannot be shown together with a study", path);
    const sweep::Words& more = studies.emplace_back(sweep::read_study(*folder)).plan.inputs;
    inputs.insert(inputs.end(), more.begin(), more.end());
  }
  const sweep::PropertyTable table = request.properties.empty()
                                         ? sweep::PropertyTable()
                                         : sweep::read_properties(request.properties, inputs);
  return {.title = studies.front().folder,
          .study = std::make_shared<sweep::Outcome>(
              sweep::evaluate(studies, table, compare::default_tolerance))};
}

bool hold_different_ranks(const std::vector<model::Recording>& recordings) {
  model::Ranks seen;
  for (const model::Recording& recording : recordings) {
    const model::Ranks own = model::ranks_of(recording.catalog());
    const std::size_t all = seen.size() + own.size();
    seen.insert(own.begin(), own.end());
    if (own.empty() || seen.size() < all) return false;
  }
  return true;
}

Source source_of(const std::vector<std::string>& paths, std::vector<model::Recording> recordings,
                 const Progress& progress) {
  Source source{import::name_of_files(paths), paths};
  try {
    source.timeline =
        timeline::plain_timeline(std::make_shared<model::Recording>(import::merged(
                                     std::move(recordings), part_of(progress, reading_share, 0.9))),
                                 part_of(progress, 0.9, 1));
  } catch (const Error& error) {
    fail("{}: {}", source.name, error.what());
  }
  return source;
}

}  // namespace

Source open_source(const std::vector<std::string>& paths, const Progress& progress) {
  return source_of(paths, import::open_all(paths, part_of(progress, 0, reading_share)), progress);
}

Opened open_request(const Request& request, const Progress& progress) {
  const std::vector<std::string>& paths = request.paths;
  if (std::ranges::any_of(paths, [](const auto& path) { return study_folder(path).has_value(); })) {
    return open_studies(request);
  }
  std::vector<model::Recording> recordings =
      import::open_all(paths, part_of(progress, 0, reading_share));
  const bool is_compared = paths.size() == 2 && (request.pair == Request::Pair::by_rank
                                                     ? !hold_different_ranks(recordings)
                                                     : request.pair == Request::Pair::compared);
  if (!is_compared) {
    Source source = source_of(paths, std::move(recordings), progress);
    return {source.name, {source}};
  }
  Opened opened;
  for (std::size_t side = 0; side < 2; ++side) {
    std::vector<model::Recording> one;
    one.push_back(std::move(recordings[side]));
    opened.sources.push_back(source_of({paths[side]}, std::move(one), progress));
  }
  if (opened.sources[0].name == opened.sources[1].name) {
    for (Source& source : opened.sources) source.name = source.paths.front();
  }
  opened.title = opened.sources[0].name + " and " + opened.sources[1].name;
  return opened;
}

}  // namespace kernscope::viewer
