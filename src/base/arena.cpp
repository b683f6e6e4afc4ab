#include "base/arena.h"

#include <algorithm>

namespace pipelint {

Arena::~Arena() {
  for (auto cleanup = cleanups_.rbegin(); cleanup != cleanups_.rend(); ++cleanup)
    cleanup->destroy(cleanup->object);
}

std::string_view Arena::copy_text(std::string_view text) {
  return {copy(std::span<const char>(text)).data(), text.size()};
}

void* Arena::allocate(size_t bytes, size_t alignment) {
  if (std::align(alignment, bytes, next_, left_) == nullptr) {
    // Blocks start small, since most files are.
    left_ = std::max(bytes + alignment, size_t{1024} << std::min<size_t>(blocks_.size(), 6));
    next_ = blocks_.emplace_back(new std::byte[left_]).get();
    std::align(alignment, bytes, next_, left_);
  }
  void* address = next_;
  next_ = static_cast<std::byte*>(next_) + bytes;
  left_ -= bytes;
  return address;
}

}  // namespace pipelint
