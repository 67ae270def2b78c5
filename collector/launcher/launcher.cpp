// The `kernscope` that a wheel puts on the PATH. It becomes the real one, which lies in the Python
// package. A console script would first start Python, which takes longer than a short recording,
// and changes the signals and the environment that the profiled program inherits.

#include <glob.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstring>

namespace {

// From the scripts' folder to site-packages; `pip install --target` puts it directly above.
// The version tells this one from what another Python has under the same prefix.
constexpr char own_metadata[] =
    "/../{lib/python3*/*-packages/,lib64/python3*/*-packages/,}kernscope-" KERNSCOPE_VERSION
    ".dist-info";

}  // namespace

int main(int /*argc*/, char** argv) {
  char folder[PATH_MAX] = "", pattern[2 * sizeof folder + sizeof own_metadata] = "";
  if (readlink("/proc/self/exe", folder, sizeof folder - 1) > 0) *std::strrchr(folder, '/') = '\0';
  char* end = pattern;
  for (const char* letter = folder; *letter != '\0'; *end++ = *letter++) {
    if (std::strchr("*?[]{},\\", *letter) != nullptr) *end++ = '\\';
  }
  std::memcpy(end, own_metadata, sizeof own_metadata);

  glob_t found{};
  if (glob(pattern, GLOB_BRACE, nullptr, &found) != 0) {
    std::fprintf(stderr,
                 "kernscope: found no Python package kernscope " KERNSCOPE_VERSION
                 " for the command in %s; install it again, and link to the command instead of "
                 "copying it\n",
                 folder);
    return 127;
  }
  *std::strrchr(found.gl_pathv[0], '/') = '\0';
  char command[2 * sizeof folder];
  std::snprintf(command, sizeof command, "%s/kernscope/bin/kernscope", found.gl_pathv[0]);
  execv(command, argv);
  std::fprintf(stderr, "kernscope: cannot start %s: %s\n", command, std::strerror(errno));
  return 126;
}
