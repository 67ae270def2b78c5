#include "record/cupti_search.hpp"

#include <glob.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "record/program.hpp"
#include "support/process.hpp"

namespace kernscope::record {
namespace {

namespace fs = std::filesystem;

// PREFIX, for the PREFIX/bin/program that a shell would run.
std::string prefix_of(const std::string& program) {
  const std::string file = find_program(program);
  return file.empty() ? "" : fs::absolute(file).parent_path().parent_path().string();
}

void add_matches(std::vector<std::string>& folders, const std::string& prefix,
                 const std::string& pattern) {
  if (prefix.empty()) return;
  std::string escaped;
  for (const char letter : prefix) {
    if (letter != '/') escaped += '\\';
    escaped += letter;
  }
  glob_t found{};
  glob((escaped + pattern + "/libcupti.so.1[23]").c_str(), GLOB_BRACE, nullptr, &found);
  // Higher versions sort last.
  for (std::size_t index = found.gl_pathc; index-- > 0;) {
    const std::string folder = fs::path(found.gl_pathv[index]).parent_path();
    if (std::find(folders.begin(), folders.end(), folder) == folders.end()) {
      folders.push_back(folder);
    }
  }
  globfree(&found);
}

}  // namespace

std::vector<std::string> cupti_folders(const std::string& program) {
  const std::string in_packages = "/nvidia/{cuda_cupti,cu13}/lib";
  const std::string in_wheels = "/lib/python3*/*-packages" + in_packages;
  const std::string in_toolkit = "/{lib,lib64,extras/CUPTI/lib64}";
  std::vector<std::string> folders;
  for (const std::string& prefix :
       {prefix_of(program), variable("VIRTUAL_ENV"), variable("CONDA_PREFIX"), prefix_of("python3"),
        variable("HOME") + "/.local"}) {
    add_matches(folders, prefix, in_wheels);
  }
  // Installed from a wheel, this is site-packages/kernscope/bin/kernscope.
  const fs::path above = fs::path(own_path()).parent_path().parent_path().parent_path();
  if (access((above / "kernscope/__init__.py").c_str(), F_OK) == 0)
    add_matches(folders, above, in_packages);
  for (const std::string& prefix : {variable("CONDA_PREFIX"), variable("CUDA_HOME"),
                                    variable("CUDA_PATH"), prefix_of("nvcc")}) {
    add_matches(folders, prefix, in_toolkit);
  }
  add_matches(folders, "/usr/local", "/cuda*" + in_toolkit);
  add_matches(folders, "/opt/cuda", in_toolkit);
  add_matches(folders, KERNSCOPE_BUILD_TOOLKIT, in_toolkit);
  return folders;
}

}  // namespace kernscope::record
