#include "base/span.h"

#include <mutex>

#include "base/hash.h"

namespace pipelint {

FileId::FileId(std::string_view path) {
  static std::mutex mutex;
  static StringSet paths;
  const std::scoped_lock lock(mutex);
  auto found = paths.find(path);
  if (found == paths.end()) found = paths.emplace(path).first;
  path_ = &*found;
}

const std::string& FileId::path() const {
  static const std::string none;
  return path_ != nullptr ? *path_ : none;
}

}  // namespace pipelint
