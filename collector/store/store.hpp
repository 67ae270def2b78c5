// The .kscope file. docs/format.md describes it.
#pragma once

#include <memory>
#include <string>

#include "model/recording.hpp"

namespace kernscope::store {

inline constexpr std::int32_t format_version = 2;

/// "KSCP", at bytes 68 to 71 of the file, most significant first.
inline constexpr std::int32_t application_id = 0x4b534350;

/// Writes a recording. Give it to a model::Builder, and commit after flushing that.
class Writer : public model::BlockSink {
 public:
  /// The file exists and is empty. Errors do not name it.
  explicit Writer(const std::string& path);

  /// Goes on with an unfinished file from an earlier commit, at which it had this catalog and so
  /// many events. What came after is removed.
  Writer(const std::string& path, const model::Catalog& catalog, std::int64_t events);
  ~Writer() override;

  void append(const model::Catalog& catalog, std::span<const model::Event> events) override;

  /// Makes everything so far visible to readers, and safe from a kill.
  void commit(const model::Catalog& catalog);

  /// The same, but it leaves the work for the next commit if a reader is in the way.
  bool commit_if_free(const model::Catalog& catalog);

  std::int64_t events() const;

  /// Leaves the file as last committed, and goes on in another empty one.
  void continue_in(const std::string& path);

  /// The size that the file has once committed.
  std::int64_t bytes(const model::Catalog& catalog);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Notes in an unfinished file how its run ended and how many records it lacks. Unlike a commit,
/// that needs no room on the disk.
void note_loss(const std::string& path, const std::string& ending, std::int64_t dropped);

/// Opens a recording, which may still be growing. Errors do not name the file.
model::Recording open(const std::string& path);

}  // namespace kernscope::store
