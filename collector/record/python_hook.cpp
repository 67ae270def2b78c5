#include "record/python_hook.hpp"

#include <filesystem>
#include <fstream>

#include "record/program.hpp"
#include "spool/python_hook.hpp"
#include "support/file.hpp"

namespace kernscope::record {
namespace {

namespace fs = std::filesystem;

// In a wheel, under an installed prefix, or in a build folder. Empty if there is none.
fs::path python_package() {
  const fs::path prefix = fs::path(own_path()).parent_path().parent_path();
  for (const fs::path& folder :
       {prefix, prefix / "share/kernscope/python/kernscope", prefix / "python/kernscope"}) {
    std::error_code ignored;
    if (fs::exists(folder / "_startup.py", ignored)) return folder;
  }
  return {};
}

void write_file(const fs::path& path, std::string_view text) {
  if (!(std::ofstream(path) << text << std::flush)) fail("cannot write {}", path.string());
}

}  // namespace

void offer_python_hook(const std::string& spool_folder, Annotate annotate) {
  const fs::path package = python_package(), folder = spool_folder;
  std::error_code error;
  if (!package.empty()) {
    fs::create_symlink(package / "_startup.py", folder / spool::python_hook_file, error);
  }
  if (annotate == Annotate::no) return;
  if (package.empty()) {
    fail("--annotate needs kernscope's Python package, which is not installed with this command");
  }
  if (error) fail("--annotate cannot make a link in {}: {}", spool_folder, error.message());
  write_file(folder / spool::annotate_file,
             annotate == Annotate::operators ? "operators" : "phases");
  // The package removes this once it is at work.
  write_file(folder / (spool::notice_prefix + std::string("not-annotated")),
             "--annotate added no phases: no process imported PyTorch in CPython 3.9 to 3.14 (with "
             "the GIL).");
}

void take_python_notices(const std::string& spool_folder, model::Catalog& catalog) {
  const std::string_view prefix = spool::notice_prefix;
  std::error_code error;
  for (fs::directory_iterator entry(spool_folder, error), end; entry != end;
       entry.increment(error)) {
    const std::string name = entry->path().filename();
    if (!name.starts_with(prefix)) continue;
    catalog.set_notice({name.substr(prefix.size()), read_small_file(entry->path())});
    fs::remove(entry->path(), error);
  }
}

}  // namespace kernscope::record
