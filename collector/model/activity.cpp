#include "model/activity.hpp"

#include <algorithm>

#include "model/builder.hpp"

namespace kernscope::model {
namespace {

constexpr std::string_view phrases[] = {"",
                                        "computing",
                                        "in the OS",
                                        "collecting garbage",
                                        "importing",
                                        "JIT compiling",
                                        "waiting for a worker",
                                        "waiting for a pipe or socket",
                                        "waiting for a lock",
                                        "waiting for the GIL",
                                        "waiting for a file",
                                        "sleeping",
                                        "waiting"};
static_assert(std::size(phrases) == std::size(activity_names));

// Parts of file names. The compilers' other files are also on the stack when compiled code runs.
constexpr std::string_view compilers[] = {"torch/_dynamo/convert_frame.py",
                                          "torch/_inductor/compile_fx.py",
                                          "torch/_inductor/async_compile.py",
                                          "torch/utils/cpp_extension.py",
                                          "triton/compiler/",
                                          "triton/runtime/build.py",
                                          "numba/core/compiler",
                                          "cuda/compiler.py",
                                          "jax/_src/compiler.py",
                                          "libnvrtc",
                                          "libnvJitLink",
                                          "ptxjitcompiler",
                                          "nvvm.so",
                                          "libjulia-codegen",
                                          "libLLVM"};
constexpr std::string_view importers[] = {"<frozen importlib._bootstrap"};
constexpr std::string_view hands_out_work[] = {"torch/utils/data/", "multiprocessing/",
                                               "concurrent/futures/", "queue.py", "subprocess.py"};
constexpr std::string_view joins[] = {"std::thread::join", "pthread_join", "Thread.join"};

bool any_holds(std::span<const FrameName> frames, std::string_view FrameName::*field,
               std::span<const std::string_view> parts) {
  return std::ranges::any_of(frames, [&](const FrameName& frame) {
    return std::ranges::any_of(parts, [&](std::string_view part) {
      return (frame.*field).find(part) != std::string_view::npos;
    });
  });
}

// Native frames end where the interpreter begins, and of its own waits only that for the GIL is on
// a condition variable with a time limit.
bool awaits_gil(std::span<const FrameName> frames, std::string_view outer_file) {
  const auto is_python = [](std::string_view file) {
    return file.ends_with(".py") || file.starts_with('<');
  };
  const auto wait = std::ranges::find(frames, "pthread_cond_timedwait", &FrameName::function);
  return wait != frames.end() && is_python(wait + 1 != frames.end() ? wait[1].file : outer_file);
}

}  // namespace

Activity activity_named(std::string_view name) {
  const auto* found = std::ranges::find(activity_names, name);
  return static_cast<Activity>(found != std::end(activity_names) ? found - activity_names : 0);
}

std::string_view phrase_for(Activity activity) {
  return phrases[static_cast<std::size_t>(activity)];
}

Activity wait_in(std::string_view function) {
  constexpr std::pair<Activity, std::string_view> waits[] = {
      {Activity::sleep, " sleep usleep nanosleep clock_nanosleep pause "},
      {Activity::worker, " wait waitpid waitid wait4 system pclose pthread_join "},
      {Activity::pipe,
       " poll ppoll select pselect epoll_wait epoll_pwait accept accept4 connect recv recvfrom "
       "recvmsg send sendto sendmsg "},
      {Activity::lock,
       " acquire futex flock sem_wait sem_timedwait pthread_mutex_lock pthread_cond_wait "
       "pthread_cond_timedwait pthread_rwlock_rdlock pthread_rwlock_wrlock pthread_barrier_wait "},
      {Activity::file,
       " open open64 fopen fopen64 fclose read pread pread64 readv fread fgets getc getline "
       "getdelim write pwrite writev fwrite fputs fflush fsync "}};
  const std::string word = " " + std::string(function) + " ";
  for (const auto& [activity, functions] : waits) {
    if (functions.find(word) != std::string_view::npos) return activity;
  }
  return Activity::unspecified;
}

Activity refined(Activity seen, std::span<const FrameName> library_frames) {
  if (seen == Activity::gc || seen == Activity::gil) return seen;
  if (any_holds(library_frames, &FrameName::file, compilers)) return Activity::jit;
  if (any_holds(library_frames, &FrameName::file, importers)) return Activity::import;
  const bool awaits_someone = is_waiting(seen) && seen != Activity::file;
  return awaits_someone && (any_holds(library_frames, &FrameName::file, hands_out_work) ||
                            any_holds(library_frames, &FrameName::function, joins))
             ? Activity::worker
             : seen;
}

Label sample_label(Builder& builder, Activity seen, SiteId innermost) {
  const Catalog& catalog = builder.catalog();
  std::vector<FrameName> frames;
  SiteId users = innermost;
  for (; catalog.sites[users].ordinal == library_frame; users = catalog.sites[users].caller) {
    const Site& site = catalog.sites[users];
    frames.push_back({catalog.strings[site.file], catalog.strings[site.function]});
  }
  if (seen == Activity::lock && awaits_gil(frames, catalog.strings[catalog.sites[users].file])) {
    seen = Activity::gil;
  }
  const Activity activity = refined(seen, frames);
  return {.kind = Kind::sample, .name = builder.string(name_of(activity)), .site = users};
}

}  // namespace kernscope::model
