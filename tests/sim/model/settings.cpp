#include "model/settings.hpp"

#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <string_view>

namespace kernscope::sim {
namespace {

template <typename Value>
struct Named {
  std::string_view name;
  Value value;
};

constexpr Named<std::int64_t Settings::*> counts[] = {
    {"devices", &Settings::devices},
    {"subscribe-error", &Settings::subscribe_error},
    {"drop-records", &Settings::drop_records},
    {"untimed", &Settings::untimed},
    {"first-correlation", &Settings::first_correlation},
    {"fatal-after", &Settings::fatal_after},
    {"takeover-after", &Settings::takeover_after},
};

constexpr Named<std::int64_t Settings::*> offsets[] = {
    {"clock-offset", &Settings::clock_offset},
    {"gpu-clock-skew", &Settings::gpu_clock_skew},
    {"gpu-clock-drift", &Settings::gpu_clock_drift},
};

constexpr Named<bool Settings::*> flags[] = {
    {"no-kernel-records", &Settings::no_kernel_records},
    {"ids-need-api-records", &Settings::ids_need_api_records},
    {"internal-launches", &Settings::internal_launches},
    {"nested-records", &Settings::nested_records},
    {"odd-names", &Settings::odd_names},
    {"hollow-copies", &Settings::hollow_copies},
    {"early-teardown", &Settings::early_teardown},
};

constexpr Named<CuptiVersion> versions[] = {
    {"cupti=12.1", CuptiVersion::v12_1},
    {"cupti=12.8", CuptiVersion::v12_8},
    {"cupti=13.0", CuptiVersion::v13_0},
    {"cupti=future", CuptiVersion::future},
};

constexpr int most_devices = 64;

template <typename Value, std::size_t size>
const Value* find(const Named<Value> (&table)[size], std::string_view name) {
  for (const auto& entry : table) {
    if (entry.name == name) return &entry.value;
  }
  return nullptr;
}

bool parse_number(std::string_view text, std::int64_t& number) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size();
}

bool parse_count(std::string_view text, std::int64_t& count) {
  return parse_number(text, count) && count >= 0;
}

bool apply(std::string_view item, Settings& to) {
  if (const auto* flag = find(flags, item)) {
    to.** flag = true;
    return true;
  }
  if (const auto* version = find(versions, item)) {
    to.cupti = *version;
    return true;
  }
  const std::size_t equals = item.find('=');
  if (equals == std::string_view::npos) return false;
  const std::string_view name = item.substr(0, equals), value = item.substr(equals + 1);
  if (const auto* offset = find(offsets, name)) return parse_number(value, to.**offset);
  const auto* count = find(counts, name);
  return count && parse_count(value, to.**count) && to.devices <= most_devices;
}

[[noreturn]] void refuse(const char* variable, std::string_view text) {
  std::fprintf(stderr, "simulated GPU: %s cannot be '%.*s' (see docs/simulator.md)\n", variable,
               static_cast<int>(text.size()), text.data());
  std::_Exit(2);
}

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

Settings read_settings() {
  Settings result;
  for (std::string_view rest = variable("KERNSCOPE_SIM"); !rest.empty();) {
    const std::string_view item = rest.substr(0, rest.find(','));
    if (!item.empty() && !apply(item, result)) refuse("KERNSCOPE_SIM", item);
    rest.remove_prefix(item.size() < rest.size() ? item.size() + 1 : item.size());
  }
  const std::string_view cost = variable("KERNSCOPE_SIM_LAUNCH_NS");
  if (!cost.empty() && !parse_count(cost, result.launch_ns)) {
    refuse("KERNSCOPE_SIM_LAUNCH_NS", cost);
  }
  result.launch_blocking = variable("CUDA_LAUNCH_BLOCKING") == "1";
  return result;
}

}  // namespace

const Settings& settings() {
  static const Settings result = read_settings();
  return result;
}

}  // namespace kernscope::sim
