#include "probe/settings.hpp"

#include <algorithm>
#include <cstdlib>
#include <string_view>

#include "probe/cupti.hpp"

namespace probe {
namespace {

constexpr std::pair<std::string_view, int Settings::*> words[] = {
    {"kernels", &Settings::kernels},
    {"copies", &Settings::copies},
    {"context", &Settings::context},
    {"waits", &Settings::waits},
    {"whole-graphs", &Settings::whole_graphs},
    {"managed", &Settings::managed},
    {"driver-callbacks", &Settings::driver_callbacks},
    {"runtime-callbacks", &Settings::runtime_callbacks},
    {"all-callbacks", &Settings::all_callbacks},
    {"selected-records", &Settings::selected_records},
    {"all-records", &Settings::all_records},
    {"per-thread", &Settings::per_thread},
    {"zeroed", &Settings::zeroed},
    {"pool-limit", &Settings::pool_limit},
    {"buffer-kb", &Settings::buffer_kb},
    {"flush-ms", &Settings::flush_ms},
    {"forced", &Settings::forced},
    {"wait-at-exit", &Settings::wait_at_exit},
    {"verbose", &Settings::verbose},
};

}  // namespace

Settings settings;

bool read_settings(const char* text) {
  for (std::string_view rest = text != nullptr ? text : ""; !rest.empty();) {
    const std::string_view item = rest.substr(0, rest.find(','));
    const std::string_view name = item.substr(0, item.find('='));
    const auto* word = std::find_if(std::begin(words), std::end(words),
                                    [&](const auto& known) { return known.first == name; });
    if (word == std::end(words)) {
      PROBE_LOG("error unknown setting in %s", text);
      return false;
    }
    settings.*word->second = name == item ? 1 : std::atoi(&item[name.size()] + 1);
    rest.remove_prefix(std::min(item.size() + 1, rest.size()));
  }
  return true;
}

}  // namespace probe
