#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include "support/file.hpp"

namespace kernscope::analysis::looping {

using Index = std::int64_t;

/// A temporary file for the pages of many arrays. It is made when the first page is full.
class PageFile {
 public:
  /// Returns the offset at which the bytes went.
  std::int64_t append(const void* data, std::size_t size) {
    if (!file_) file_ = unnamed_file();
    write_at(file_, data, size, size_);
    return std::exchange(size_, size_ + static_cast<std::int64_t>(size));
  }

  void read(void* data, std::size_t size, std::int64_t offset) const {
    read_at(file_, data, size, offset);
  }

 private:
  Descriptor file_;
  std::int64_t size_ = 0;
};

/// An array that is filled once and then read, with only a few of its pages in memory.
template <typename Item, std::size_t page_items = 4096>
class Paged {
 public:
  explicit Paged(PageFile& file) : file_(file) {}

  Index size() const { return static_cast<Index>(offsets_.size() * page_items + tail_.size()); }

  void push_back(const Item& item) {
    tail_.push_back(item);
    if (tail_.size() < page_items) return;
    offsets_.push_back(file_.append(tail_.data(), page_items * sizeof(Item)));
    tail_.clear();
  }

  Item operator[](Index index) const { return *find(index); }

  /// Calls `visit(index, item)` in order, for as long as it returns true. Returns the index at
  /// which it stopped. The visitor must not read this array.
  template <typename Visit>
  Index scan(Index begin, Index end, const Visit& visit) const {
    while (begin < end) {
      const Index page_end = std::min(end, (begin | Index{page_items - 1}) + 1);
      for (const Item* item = find(begin); begin < page_end; ++begin) {
        if (!visit(begin, *item++)) return begin;
      }
    }
    return begin;
  }

 private:
  struct Slot {
    std::size_t page = SIZE_MAX;
    std::vector<Item> items;
  };

  const Item* find(Index index) const {
    const auto place = static_cast<std::size_t>(index);
    const std::size_t page = place / page_items;
    Slot& slot = slots_[page % slots_.size()];
    if (slot.page != page) load(slot, page);
    return &slot.items[place % page_items];
  }

  [[gnu::noinline]] void load(Slot& slot, std::size_t page) const {
    slot.page = page;
    if (page == offsets_.size()) {
      slot.items = tail_;
      return;
    }
    slot.items.resize(page_items);
    file_.read(slot.items.data(), page_items * sizeof(Item), offsets_[page]);
  }

  PageFile& file_;
  std::vector<std::int64_t> offsets_;
  std::vector<Item> tail_;
  mutable std::array<Slot, 16> slots_;
};

}  // namespace kernscope::analysis::looping
