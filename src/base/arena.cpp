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

// Blocks start small and grow slowly, since the rest of the last one is wasted.
void Arena::add_block(size_t bytes, size_t alignment) {
  left_ = std::max(bytes + alignment, size_t{1024} << std::min<size_t>(blocks_.size() / 8, 5));
  next_ = blocks_.emplace_back(new std::byte[left_]).get();
  std::align(alignment, bytes, next_, left_);
}

}  // namespace pipelint
