#include "import/import.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <filesystem>

#include "import/database/formats.hpp"
#include "import/input.hpp"
#include "import/kineto/kineto.hpp"
#include "import/nsys_export.hpp"
#include "model/scratch.hpp"
#include "store/store.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace kernscope::import {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view sqlite_magic = "SQLite format 3\0"sv;
constexpr std::string_view nsys_report_magic = "NVIDIA Tegra Profiler Report";

struct Wrapping {
  std::size_t offset;
  std::string_view magic, advice;
};

constexpr Wrapping wrappings[] = {
    {0, "\x1f\x8b", "gzipped twice; unpack it once"},
    {0, "PK\3\4", "a zip archive; unpack it first"},
    {0, "\x28\xb5\x2f\xfd", "packed with zstd; unpack it first"},
    {0, "\xfd\x37zXZ", "packed with xz; unpack it first"},
    {0, "BZh", "packed with bzip2; unpack it first"},
    {257, "ustar", "a tar archive; unpack it first"},
    {0, "\xff\xfe", "UTF-16 text; save it as UTF-8"},
    {0, "\xfe\xff", "UTF-16 text; save it as UTF-8"},
    {0, "version https://git-lfs", "a Git LFS pointer; fetch the real file with `git lfs pull`"},
};

void refuse_wrapped(std::string_view head) {
  for (const auto& [offset, magic, advice] : wrappings) {
    if (offset < head.size() && head.substr(offset).starts_with(magic)) fail("this is {}", advice);
  }
}

bool is_recording(std::string_view head) {
  constexpr std::size_t id_offset = 68;
  std::uint32_t id = 0;
  for (const unsigned char byte : head.substr(std::min(id_offset, head.size()), sizeof id)) {
    id = id << 8 | byte;
  }
  return id == store::application_id;
}

// Makes the input's bytes available at `path`, without a copy if they are in a file already.
void place(Input& input, const std::string& path, const Progress& progress) {
  if (input.is_plain_file()) {
    if (symlink(std::filesystem::canonical(input.path()).c_str(), path.c_str()) == 0) return;
  }
  const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  if (!file) fail_with_errno("cannot create a temporary file in " + temporary_folder());
  std::vector<char> buffer(256 << 10);
  std::int64_t offset = 0;
  while (const std::size_t count = input.read(buffer.data(), buffer.size())) {
    write_at(file, buffer.data(), count, offset);
    offset += static_cast<std::int64_t>(count);
    progress(input.share_read());
  }
}

model::Recording import_database(const std::string& path, const Progress& progress) {
  return model::scratch_recording([&](model::Builder& builder) {
    Tables tables(path, progress);
    Intake intake(builder);
    if (tables.has("StringIds")) {
      read_nsys(tables, intake);
    } else if (tables.has("StringTable")) {
      read_nvprof(tables, intake);
    } else {
      fail("this SQLite database is not from kernscope, Nsight Systems or nvprof");
    }
    intake.finish();
  });
}

model::Recording open_database(Input& input, const Progress& progress) {
  const auto open = [&](const std::string& path, const Progress& reading) {
    return is_recording(input.head()) ? store::open(path) : import_database(path, reading);
  };
  if (input.is_plain_file()) return open(input.path(), progress);
  const ScratchFolder folder;
  const std::string copy = folder.file("unpacked");
  place(input, copy, [&](double share) { progress(share / 2); });
  return open(copy, [&](double share) { progress((1 + share) / 2); });
}

model::Recording open_nsys_report(Input& input, const Progress& progress) {
  // nsys goes by the extension, so it gets the report under a name that it accepts.
  const ScratchFolder folder;
  const std::string report =
      folder.file(input.path().ends_with(".qdrep") ? "report.qdrep" : "report.nsys-rep");
  place(input, report, no_progress);
  return import_database(export_with_nsys(report, input.path(), folder), progress);
}

model::Recording open_input(Input& input, const Progress& progress) {
  const std::string_view head = input.head();
  if (head.empty()) fail("the file is empty");
  if (head.starts_with(sqlite_magic)) return open_database(input, progress);
  if (head.starts_with(nsys_report_magic)) return open_nsys_report(input, progress);
  refuse_wrapped(head);
  return model::scratch_recording([&](model::Builder& builder) {
    Intake intake(builder);
    read_kineto(input, intake, progress);
    intake.finish();
  });
}

}  // namespace

model::Recording open_any(const std::string& path, const Progress& progress) {
  try {
    Input input(path);
    return open_input(input, progress);
  } catch (const std::runtime_error& error) {
    fail("{}: {}", printable(path), printable(error.what()));
  }
}

}  // namespace kernscope::import
