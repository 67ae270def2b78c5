#pragma once

#include <cstring>
#include <string>
#include <type_traits>
#include <utility>

#include "support/error.hpp"

namespace kernscope::record {

/// Turns state into bytes for this same build of kernscope, or back. A class lists its members
/// once for both directions, in `void keep(Archive&)`.
class Archive {
 public:
  Archive() = default;
  explicit Archive(std::string bytes) : bytes_(std::move(bytes)), is_loading_(true) {}

  bool is_loading() const { return is_loading_; }
  bool is_used_up() const { return position_ == bytes_.size(); }
  const std::string& bytes() const { return bytes_; }

  void operator()(auto&... values) { (transfer(values), ...); }

 private:
  template <typename Value>
  void transfer(Value& value) {
    if constexpr (requires { value.keep(*this); }) {
      value.keep(*this);
    } else if constexpr (std::is_trivially_copyable_v<Value>) {
      transfer_bytes(&value, sizeof value);
    } else if constexpr (requires { typename Value::first_type; }) {
      (*this)(value.first, value.second);
    } else if constexpr (requires { typename Value::mapped_type; }) {
      transfer_map(value);
    } else {
      transfer_sequence(value);
    }
  }

  template <typename Sequence>
  void transfer_sequence(Sequence& sequence) {
    sequence.resize(transfer_count(sequence.size()));
    if constexpr (std::is_same_v<Sequence, std::string>) {
      transfer_bytes(sequence.data(), sequence.size());
    } else {
      for (auto& element : sequence) transfer(element);
    }
  }

  template <typename Map>
  void transfer_map(Map& map) {
    std::size_t count = transfer_count(map.size());
    if (is_loading_) {
      for (map.clear(); count > 0; --count) {
        std::pair<typename Map::key_type, typename Map::mapped_type> entry;
        transfer(entry);
        map.insert(std::move(entry));
      }
      return;
    }
    for (auto& entry : map) {
      typename Map::key_type key = entry.first;
      (*this)(key, entry.second);
    }
  }

  std::size_t transfer_count(std::size_t count) {
    transfer(count);
    if (is_loading_) require(count);
    return count;
  }

  void transfer_bytes(void* place, std::size_t size) {
    if (!is_loading_) {
      bytes_.append(static_cast<const char*>(place), size);
      return;
    }
    require(size);
    std::memcpy(place, bytes_.data() + position_, size);
    position_ += size;
  }

  void require(std::size_t size) const {
    if (size > bytes_.size() - position_) fail("the checkpoint is cut short");
  }

  std::string bytes_;
  std::size_t position_ = 0;
  bool is_loading_ = false;
};

}  // namespace kernscope::record
