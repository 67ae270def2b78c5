// check_recording RECORDING REPORT.json OUTPUT: whether a recording and its JSON report hold the
// launches that a program announced in its output, in lines of `expect COUNT PART-OF-NAME`, and
// the memory that it announced in lines of `peak BYTES KEY`.
#include <simdjson.h>
#include <sqlite3.h>

#include <fstream>
#include <sstream>

#include "store/sqlite.hpp"
#include "support/error.hpp"

namespace kernscope {
namespace {

bool compare(std::string_view what, std::int64_t found, std::int64_t expected) {
  if (found != expected) fmt::print("{}: found {}, expected {}\n", what, found, expected);
  return found == expected;
}

std::int64_t launches_of(simdjson::dom::element report, std::string_view text) {
  std::int64_t launches = 0;
  for (const simdjson::dom::element kernel : report["kernels"]) {
    if (std::string_view(kernel["name"]).find(text) == std::string_view::npos) continue;
    launches += std::int64_t{kernel["calls"]};
  }
  return launches;
}

bool check_launches(simdjson::dom::element report, const char* output_path) {
  std::ifstream output(output_path);
  int expectations = 0, met = 0;
  for (std::string line; std::getline(output, line);) {
    std::istringstream words(line);
    std::string keyword, text;
    std::int64_t expected = 0;
    if (!(words >> keyword >> expected) || keyword != "expect") continue;
    std::getline(words >> std::ws, text);
    ++expectations;
    met += compare(fmt::format("launches of *{}*", text), launches_of(report, text), expected);
  }
  if (expectations == 0) fail("{} holds no expectation", output_path);
  return met == expectations;
}

bool check_peaks(simdjson::dom::element report, const char* output_path) {
  std::ifstream output(output_path);
  bool all_met = true;
  for (std::string line; std::getline(output, line);) {
    std::string keyword, key;
    std::int64_t expected = 0;
    if (!(std::istringstream(line) >> keyword >> expected >> key) || keyword != "peak") continue;
    const simdjson::dom::element found = report["memory"][key];
    all_met &= compare(key, found.is_null() ? 0 : std::int64_t{found}, expected);
  }
  return all_met;
}

bool check_pairing(const char* recording_path) {
  store::Database recording(recording_path, store::Database::Access::read);
  // The store shuts views out, for files from anywhere. This one is our own.
  sqlite3_db_config(recording.handle(), SQLITE_DBCONFIG_ENABLE_VIEW, 1, nullptr);
  const std::int64_t unpaired = recording.integer(
      "SELECT count(*) FROM (SELECT pid, correlation FROM kernels"
      " EXCEPT SELECT pid, correlation FROM calls)");
  return compare("kernels without their launch", unpaired, 0);
}

}  // namespace
}  // namespace kernscope

int main(int argc, char** argv) try {
  using namespace kernscope;
  if (argc != 4) fail("usage: check_recording RECORDING REPORT.json OUTPUT");
  simdjson::dom::parser parser;
  const simdjson::dom::element report = parser.load(argv[2]);
  const bool counted = check_launches(report, argv[3]);
  const bool paired = check_pairing(argv[1]);
  const bool whole = compare("dropped records", std::int64_t{report["dropped"]}, 0);
  return check_peaks(report, argv[3]) && counted && paired && whole ? 0 : 1;
} catch (const std::exception& error) {
  std::printf("%s\n", error.what());
  return 1;
}
