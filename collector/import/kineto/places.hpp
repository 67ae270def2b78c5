#pragma once

#include <map>
#include <string>

#include "import/device_list.hpp"
#include "import/kineto/parser.hpp"

namespace kernscope::import::kineto {

/// The processes, threads and devices of a trace. Their names and properties may come after their
/// events, so they are filled in at the end.
class Places {
 public:
  explicit Places(model::Builder& builder);

  model::Track host_track(const Record& record);
  model::Track stream_track(const Record& record);
  model::ProcessId process(std::string_view pid);
  model::DeviceId device(std::int64_t number) { return devices_.use(number, number); }

  /// Takes a metadata record, which may name a process or a thread.
  void note_name(const Record& record);

  void finish(const Header& header);

 private:
  std::int64_t thread(std::string_view tid);
  void name_threads();

  model::Builder& builder_;
  std::map<std::int64_t, model::ProcessId> processes_;
  DeviceList devices_{builder_};
  std::map<std::string, std::int64_t, std::less<>> worded_threads_;
  std::map<std::int64_t, std::string> process_names_;
  std::map<std::pair<std::int64_t, std::int64_t>, std::string> thread_names_;
  bool owner_assumed_ = false;
};

}  // namespace kernscope::import::kineto
