// Reads what the user has named, and decides how it is shown. Nothing here touches a widget.
#pragma once

#include "timeline/timeline.hpp"

namespace kernscope::sweep {
struct Outcome;
}

namespace kernscope::viewer {

struct Request {
  enum class Pair { by_rank, merged, compared };

  std::vector<std::string> paths;
  Pair pair = Pair::by_rank;  // Two files are compared, unless they hold different ranks.
  std::string phase;          // What a comparison's verdict is about.
  std::string properties;     // A CSV file about a study's inputs.
};

/// One timeline, and the files that it is made of.
struct Source {
  std::string name;
  std::vector<std::string> paths;
  std::shared_ptr<const timeline::Timeline> timeline;
};

/// One source, two to compare, or a study.
struct Opened {
  std::string title;
  std::vector<Source> sources;
  std::shared_ptr<const sweep::Outcome> study;
};

Opened open_request(const Request& request, const Progress& progress);

/// The plain timeline of these files, merged.
Source open_source(const std::vector<std::string>& paths, const Progress& progress);

}  // namespace kernscope::viewer
