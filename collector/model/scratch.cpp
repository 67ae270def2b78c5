#include "model/scratch.hpp"

#include "support/file.hpp"

namespace kernscope::model {
namespace {

class ScratchFile : public BlockSink, public BlockSource {
 public:
  void append(const Catalog& /*catalog*/, std::span<const Event> events) override {
    blocks_.push_back(describe_block(events, rows_));
    write_at(file_, events.data(), events.size_bytes(), rows_ * event_bytes);
    rows_ += std::ssize(events);
  }

  void read(const Block& block, std::int64_t first, std::int64_t count,
            std::vector<Event>& events) override {
    events.resize(count);
    read_at(file_, events.data(), count * event_bytes, (block.first_row + first) * event_bytes);
  }

  std::vector<Block> take_blocks() { return std::move(blocks_); }

 private:
  static constexpr std::int64_t event_bytes = sizeof(Event);

  Descriptor file_ = unnamed_file();
  std::vector<Block> blocks_;
  std::int64_t rows_ = 0;
};

}  // namespace

Recording scratch_recording(const std::function<void(Builder&)>& fill) {
  auto file = std::make_unique<ScratchFile>();
  Builder builder(*file);
  fill(builder);
  builder.flush();
  std::vector<Block> blocks = file->take_blocks();
  return {std::move(builder.catalog()), std::move(blocks), std::move(file)};
}

}  // namespace kernscope::model
