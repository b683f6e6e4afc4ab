#include "base/span.h"

#include <array>
#include <mutex>

#include "base/hash.h"

namespace pipelint {

FileId::FileId(std::string_view path) {
  struct Shard {
    std::mutex mutex;
    StringSet paths;
  };
  // Several, so that threads seldom wait for one another.
  static auto& shards = *new std::array<Shard, 61>;
  Shard& shard = shards[path.size() % shards.size()];
  const std::scoped_lock lock(shard.mutex);
  auto found = shard.paths.find(path);
  if (found == shard.paths.end()) found = shard.paths.emplace(path).first;
  path_ = &*found;
}

const std::string& FileId::path() const {
  static const std::string none;
  return path_ != nullptr ? *path_ : none;
}

}  // namespace pipelint
