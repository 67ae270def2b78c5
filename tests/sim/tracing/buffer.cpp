#include "tracing/buffer.hpp"

#include <algorithm>
#include <cstring>
#include <random>
#include <string>
#include <string_view>
#include <unordered_map>

#include "model/settings.hpp"
#include "tracing/buffers.hpp"
#include "tracing/layout.hpp"
#include "tracing/records.hpp"
#include "tracing/subscriber.hpp"

namespace kernscope::sim {
namespace {

using Record = std::span<std::uint8_t>;

constexpr std::ptrdiff_t shuffle_window = 16;
constexpr std::size_t huge_name_size = 100'000;

// Real records are out of order by a little, not at random.
void shuffle(std::vector<Record>& records) {
  std::minstd_rand random(records.size());
  for (auto first = records.begin(); first != records.end();) {
    const auto last = first + std::min(shuffle_window, records.end() - first);
    std::shuffle(first, last, random);
    first = last;
  }
}

void clear_unfinished_times(const std::vector<Record>& records) {
  const std::uint64_t present = gpu_timestamp(now());
  for (const Record record : records) {
    GpuRecord* work = as_gpu_record(record.data());
    if (work && work->end > present) work->start = work->end = 0;
  }
}

// Of every ten kernels, the third has no name and the seventh a huge one. The names of the rest lie
// at addresses that hold other names in the next buffer.
void make_names_odd(const std::vector<Record>& records) {
  static const auto& huge = *new std::string(huge_name_size, 'x');
  thread_local auto& pool = *new std::string(huge_name_size, '\0');
  std::unordered_map<std::string_view, const char*> copies;
  std::size_t used = 0;
  for (const Record record : records) {
    auto& kernel = *reinterpret_cast<CUpti_ActivityKernel10*>(record.data());
    if (kernel.kind != CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) continue;
    const std::string_view name = kernel.name;
    if (!copies.contains(name) && used + name.size() < pool.size()) {
      copies[name] = static_cast<char*>(std::memcpy(&pool[used], kernel.name, name.size() + 1));
      used += name.size() + 1;
    }
    if (copies.contains(name)) kernel.name = copies[name];
    if (kernel.gridId % 10 == 3) kernel.name = nullptr;
    if (kernel.gridId % 10 == 7) kernel.name = huge.c_str();
  }
}

}  // namespace

Buffer::Buffer(CUpti_BuffersCallbackRequestFunc request) {
  const CallbackScope scope(InCallback::other);
  request(&data_, &size_, &most_records_);
  if (!data_ && settings().cupti < CuptiVersion::v13_0) crash("a buffer was declined");
  if (reinterpret_cast<std::uintptr_t>(data_) % 8 != 0) crash("a buffer is not aligned");
}

bool Buffer::has_room(std::size_t size) const {
  return data_ && used_ + size <= size_ && (most_records_ == 0 || count_ < most_records_);
}

void Buffer::append(std::span<const std::byte> record, std::size_t size, Nanos complete_at,
                    bool zeroed) {
  std::uint8_t* target = data_ + used_;
  const std::size_t known = std::min(size, record.size());
  std::uint64_t dirt = 0;
  if (zeroed) {
    const auto* words = reinterpret_cast<const std::uint64_t*>(target);
    for (std::size_t i = 0; i < size / 8; ++i) dirt |= words[i];
  }
  std::memcpy(target, record.data(), known);
  std::memset(target + known, 0xEE, size - known);
  if (dirt != 0) {
    // The kind survives so that the buffer can be walked, and so do pointers.
    if (GpuRecord* work = as_gpu_record(target)) work->start = work->end = dirt;
  }
  used_ += size;
  ++count_;
  complete_at_ = std::max(complete_at_, complete_at);
}

void Buffer::remove_gpu_records(std::uint32_t context) {
  std::vector<Record> kept = records();
  std::erase_if(kept, [&](Record record) {
    const GpuRecord* work = as_gpu_record(record.data());
    return work && context_of(*work) == context;
  });
  if (kept.size() < count_) rewrite(kept);
}

void Buffer::deliver(CUpti_BuffersCallbackCompleteFunc completed) {
  std::vector<Record> order = records();
  if (!complete(now())) clear_unfinished_times(order);
  shuffle(order);
  if (settings().odd_names) make_names_odd(order);
  rewrite(order);
  const CallbackScope scope(InCallback::other);
  completed(nullptr, 0, data_, size_, used_);
}

std::vector<Record> Buffer::records() const {
  std::vector<Record> result;
  result.reserve(count_);
  for (std::size_t at = 0; at < used_; at += result.back().size()) {
    const std::size_t size = record_size(reinterpret_cast<CUpti_Activity*>(data_ + at)->kind);
    if (size == 0) crash("a buffer was overwritten before it came back");
    result.emplace_back(data_ + at, size);
  }
  return result;
}

void Buffer::rewrite(const std::vector<Record>& records) {
  thread_local auto& scratch = *new std::vector<std::uint8_t>;
  scratch.clear();
  for (const Record record : records) scratch.insert(scratch.end(), record.begin(), record.end());
  std::fill(std::copy(scratch.begin(), scratch.end(), data_), data_ + used_, 0);
  used_ = scratch.size();
  count_ = records.size();
}

}  // namespace kernscope::sim
