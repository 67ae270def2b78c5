#include "trace/nvtx_text.hpp"

#include <cwchar>

#include "trace/guest.hpp"

namespace kernscope::trace {
namespace {

constexpr std::size_t bucket_count = 16 * 1024;

constinit Mutex mutex;
RegisteredText* buckets[bucket_count];
std::size_t domain_count = 0;
RegisteredText further_domains;

char* append_utf8(char* out, std::uint32_t letter) {
  if (letter > 0x10ffff || (letter >= 0xd800 && letter <= 0xdfff)) letter = 0xfffd;
  const int continuations = (letter >= 0x80) + (letter >= 0x800) + (letter >= 0x10000);
  constexpr std::uint32_t leads[] = {0, 0xc0, 0xe0, 0xf0};
  *out++ = static_cast<char>(leads[continuations] | letter >> (6 * continuations));
  for (int left = continuations - 1; left >= 0; --left) {
    *out++ = static_cast<char>(0x80 | (letter >> (6 * left) & 0x3f));
  }
  return out;
}

RegisteredText* find_or_add(const HashedText& text) {
  RegisteredText*& bucket = buckets[text.hash % bucket_count];
  for (RegisteredText* known = bucket; known != nullptr; known = known->next) {
    if (known->hashed.text == text.text) return known;
  }
  auto* added = allocate<RegisteredText>(text.text.size());
  if (added == nullptr) return nullptr;
  auto* copy = reinterpret_cast<char*>(added + 1);
  std::memcpy(copy, text.text.data(), text.text.size());
  added->hashed = HashedText(std::string_view(copy, text.text.size()));
  added->next = bucket;
  // A fork on another thread must find the list whole.
  std::atomic_thread_fence(std::memory_order_release);
  return bucket = added;
}

}  // namespace

NarrowedText::NarrowedText(const wchar_t* wide) {
  constexpr std::size_t max_letter_bytes = 4;
  std::size_t length = wide != nullptr ? std::wcslen(wide) : 0;
  if (length > sizeof small_ / max_letter_bytes) {
    large_ = allocate<char>(length * max_letter_bytes);
    if (large_ == nullptr) length = sizeof small_ / max_letter_bytes;
  }
  char* const start = large_ != nullptr ? large_ : small_;
  char* end = start;
  for (std::size_t index = 0; index < length; ++index) {
    end = append_utf8(end, static_cast<std::uint32_t>(wide[index]));
  }
  hashed_ = HashedText(std::string_view(start, end - start));
}

NarrowedText::~NarrowedText() {
  std::free(large_);
}

const RegisteredText* register_text(const HashedText& text) {
  const Locked locked(mutex);
  return find_or_add(text);
}

const RegisteredText* register_domain(const HashedText& name) {
  const Locked locked(mutex);
  RegisteredText* domain = find_or_add(name);
  if (domain == nullptr || domain->domain != 0) return domain;
  if (domain_count + 2 < spool::max_domains) {
    domain->domain = static_cast<std::uint8_t>(++domain_count);
    return domain;
  }
  if (further_domains.domain == 0) {
    further_domains = {HashedText("further domains"), nullptr, spool::max_domains - 1};
  }
  return &further_domains;
}

void unlock_texts_after_fork() {
  mutex.reset();
}

}  // namespace kernscope::trace
