#include "targets/targets.hpp"

#include "import/import.hpp"
#include "store/store.hpp"
#include "support/error.hpp"
#include "testing/files.hpp"

namespace kernscope::fuzz {

std::vector<Target> all_targets() {
  return {kineto_target(), nsys_target(),  nvprof_target(), recording_target(),
          events_target(), spool_target(), graph_target()};
}

bool accepts_file(const std::string& path) {
  try {
    use_in_every_way(import::open_any(path));
    return true;
  } catch (const Error&) {
    return false;
  }
}

std::string scratch_file(std::string_view name, std::string_view contents) {
  static const testing::TemporaryFolder folder;
  return folder.write(name, contents);
}

std::string newest_fixture() {
  return testing::source_file(
      fmt::format("tests/fixtures/format-{}.kscope", store::format_version));
}

std::int64_t telling_number(std::uint16_t choice) {
  const std::uint64_t rest = choice >> 2;
  if (choice % 4 < 2) return static_cast<std::int64_t>(choice % 4 == 0 ? rest % 16 : rest);
  constexpr int widths[] = {0, 8, 16, 24, 31, 32, 40, 48, 53, 56, 58, 60, 61, 62, 63, 63};
  const std::uint64_t near_limit = (std::uint64_t{1} << widths[rest % 16]) - rest / 16 % 2;
  return static_cast<std::int64_t>(choice % 4 == 2 ? near_limit : -near_limit);
}

}  // namespace kernscope::fuzz
