#include "imported.hpp"

#include <zlib.h>

#include "import/import.hpp"
#include "support/error.hpp"
#include "support/file.hpp"
#include "testing/files.hpp"

namespace kernscope::testing {

Imported::Imported(const model::Recording& recording) : catalog(recording.catalog()) {
  model::EventStream stream(recording, [](const model::Track&) { return true; });
  while (const model::Event* event = stream.next()) events.push_back(*event);
}

Imported::Imported(const std::string& path) : Imported(import::open_any(path)) {}

std::vector<model::Event> Imported::of(model::Kind kind) const {
  std::vector<model::Event> chosen;
  for (const model::Event& event : events) {
    if (catalog.label(event).kind == kind) chosen.push_back(event);
  }
  return chosen;
}

std::vector<std::string> Imported::names(model::Kind kind) const {
  std::vector<std::string> found;
  for (const model::Event& event : of(kind)) found.push_back(catalog.full_name(event));
  return found;
}

const model::Event& Imported::named(const std::string& name) const {
  std::vector<const model::Event*> found;
  for (const model::Event& event : events) {
    if (catalog.full_name(event) == name) found.push_back(&event);
  }
  if (found.size() != 1) fail("{} events are named {}", found.size(), name);
  return *found.front();
}

std::string Imported::notice(const std::string& id) const {
  for (const model::Notice& entry : catalog.notices) {
    if (entry.id == id) return entry.text;
  }
  return "";
}

std::string refusal(const std::string& path) {
  try {
    import::open_any(path);
  } catch (const Error& error) {
    const std::string line = error.what();
    if (!line.starts_with(path + ": ") || line.find('\n') != std::string::npos) throw;
    return line.substr(path.size() + 2);
  }
  fail("{} was not refused", path);
}

std::string gzipped(const std::string& bytes) {
  const TemporaryFolder folder;
  gzFile file = gzopen(folder.file("packed").c_str(), "wb");
  gzfwrite(bytes.data(), 1, bytes.size(), file);
  gzclose(file);
  return read_small_file(folder.file("packed"));
}

}  // namespace kernscope::testing
