#include "trace/cupti_library.hpp"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <unistd.h>

#include <cstdio>
#include <cstring>
#include <span>

#include "trace/thread_state.hpp"

namespace kernscope::trace {

constinit Cupti cupti{};

namespace {

using What = spool::Problem::What;

// Newest first. One that is too new for the driver refuses the subscription.
constexpr const char* sonames[] = {"libcupti.so.13", "libcupti.so.12"};

bool find_functions(void* library) {
  bool found_all = true;
#define KERNSCOPE_FIND(name) \
  cupti.name = reinterpret_cast<decltype(cupti.name)>(dlsym(library, "cupti" #name));
#define KERNSCOPE_REQUIRE(name) KERNSCOPE_FIND(name) found_all &= cupti.name != nullptr;
  KERNSCOPE_CUPTI_REQUIRED(KERNSCOPE_REQUIRE)
  KERNSCOPE_CUPTI_OPTIONAL(KERNSCOPE_FIND)
#undef KERNSCOPE_REQUIRE
#undef KERNSCOPE_FIND
  return found_all;
}

// Each `try_` function returns true once the search is over, for better or worse.
class Search {
 public:
  explicit Search(CUpti_CallbackFunc callback) : callback_(callback) {}

  bool try_file(const char* path, int flags = 0) {
    void* library = dlopen(path, RTLD_LAZY | RTLD_LOCAL | flags);
    if (library == nullptr) {
      const char* cause = dlerror();
      if (std::strchr(path, '/') != nullptr) note_failure("cannot be loaded", cause);
      return false;
    }
    if (!find_functions(library)) {
      dlerror();
      dlclose(library);
      note_failure("is not CUPTI 12 or 13", path);
      return false;
    }
    result_ = cupti.Subscribe(&cupti.subscriber, callback_, nullptr);
    if (result_ == CUPTI_SUCCESS) {
      cupti.simulated = dlsym(library, "kernscopeSimulatedGpu") != nullptr;
      dlerror();
      cupti.GetVersion(&cupti.version);
    } else {
      // It stays loaded, as it may have started threads.
      char cause[128];
      std::snprintf(cause, sizeof cause, "failed with %s", cupti.describe(result_));
      note_failure(cause, path);
    }
    return result_ == CUPTI_SUCCESS || result_ == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
  }

  bool try_sonames(int flags) {
    for (const char* soname : sonames) {
      if (try_file(soname, flags)) return true;
    }
    return false;
  }

  bool try_folders(const char* list, std::span<const char* const> names = sonames) {
    while (list != nullptr && *list != '\0') {
      const auto length = static_cast<int>(std::strcspn(list, ":"));
      for (const char* soname : names) {
        char path[PATH_MAX];
        std::snprintf(path, sizeof path, "%.*s/%s", length, list, soname);
        if (length > 0 && access(path, R_OK) == 0 && try_file(path)) return true;
      }
      list += length + (list[length] == ':' ? 1 : 0);
    }
    return false;
  }

  // These may belong to some other program, and an old CUPTI may not know this one's calls or GPU.
  bool try_newest_in(const char* list) {
    for (const char* const& soname : sonames) {
      if (try_folders(list, {&soname, 1})) return true;
    }
    return false;
  }

  // The toolkit, conda and NVIDIA's wheels each keep CUPTI at a fixed place near the runtime.
  bool try_beside_runtime() {
    char runtime[PATH_MAX] = "";
    dl_iterate_phdr(
        [](dl_phdr_info* module, std::size_t, void* folder) {
          const char* name = std::strstr(module->dlpi_name, "/libcudart.so");
          if (name == nullptr) return 0;
          return std::snprintf(static_cast<char*>(folder), PATH_MAX, "%.*s",
                               static_cast<int>(name - module->dlpi_name), module->dlpi_name);
        },
        runtime);
    for (const char* place : {"", "/../../cuda_cupti/lib", "/../extras/CUPTI/lib64"}) {
      char folder[PATH_MAX + 32];
      std::snprintf(folder, sizeof folder, "%s%s", runtime, place);
      if (runtime[0] != '\0' && try_folders(folder)) return true;
    }
    return false;
  }

  bool conclude() const {
    if (result_ == CUPTI_SUCCESS) return true;
    if (result_ == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED) {
      report_problem(What::other_profiler,
                     "Another profiler or a debugger holds CUPTI, which serves one at a time.");
    } else if (failure_[0] != '\0') {
      report_problem(What::no_cupti, "CUPTI %s.", failure_);
    } else {
      report_problem(What::no_cupti, "CUPTI (libcupti.so.13 or .12) was not found.");
    }
    return false;
  }

 private:
  void note_failure(const char* what, const char* detail) {
    if (failure_[0] == '\0') std::snprintf(failure_, sizeof failure_, "%s (%s)", what, detail);
  }

  CUpti_CallbackFunc callback_;
  CUptiResult result_ = CUPTI_ERROR_UNKNOWN;
  char failure_[900] = "";
};

}  // namespace

const char* Cupti::describe(CUptiResult result) const {
  const char* text = nullptr;
  return GetResultString(result, &text) == CUPTI_SUCCESS && text != nullptr ? text
                                                                            : "an unknown error";
}

bool subscribe_to_cupti(const spool::Session& session, CUpti_CallbackFunc callback) {
  Search search(callback);
  if (session.cupti_path[0] != '\0') {
    search.try_file(session.cupti_path);
    return search.conclude();
  }
  // The program's own copy comes first: whichever is loaded first answers to the soname later.
  [[maybe_unused]] const bool over =
      search.try_sonames(RTLD_NOLOAD) || search.try_folders(environment_value("LD_LIBRARY_PATH")) ||
      search.try_beside_runtime() || search.try_newest_in(session.cupti_folders) ||
      search.try_sonames(0);
  return search.conclude();
}

}  // namespace kernscope::trace
