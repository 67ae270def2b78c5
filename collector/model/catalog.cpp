#include "model/catalog.hpp"

#include <algorithm>

namespace kernscope::model {

std::string Catalog::full_name(const Event& event) const {
  const Label& what = label(event);
  const std::string& name = strings[what.name];
  return (what.flags & flag::numbered) != 0 ? name + std::to_string(event.extra) : name;
}

bool Catalog::complete() const {
  return run.finished && run.dropped == 0 &&
         std::none_of(notices.begin(), notices.end(),
                      [](const Notice& notice) { return notice.data_missing; });
}

void Catalog::set_notice(Notice notice) {
  for (Notice& known : notices) {
    if (known.id == notice.id) {
      known = std::move(notice);
      return;
    }
  }
  notices.push_back(std::move(notice));
}

}  // namespace kernscope::model
