#pragma once

#include <string>
#include <vector>

#include "record/mapping.hpp"
#include "record/record.hpp"
#include "spool/layout.hpp"

namespace kernscope::record {

/// The spool's folder, which is private to this user and lasts as long as this object.
class Session {
 public:
  Session(const Options& options, const std::string& program);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  const std::string& folder() const { return folder_; }
  spool::Session& shared() const { return *shared_; }

  /// The names of the processes' files.
  std::vector<std::string> process_files() const;

 private:
  void create_shared_page(const Options& options, const std::string& program);

  std::string folder_;
  Descriptor file_;
  Mapping<spool::Session> shared_;
};

}  // namespace kernscope::record
