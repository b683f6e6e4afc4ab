#include "base/span.h"

#include <array>
#include <deque>
#include <mutex>

#include "base/hash.h"

namespace pipelint {

FileId::FileId(std::string_view path) {
  struct Shard {
    std::mutex mutex;
    std::deque<Path> paths;
    std::unordered_multimap<Hash, const Path*> by_hash;
  };
  // Several, so that threads seldom wait for one another.
  static auto& shards = *new std::array<Shard, 61>;
  const Hash hash = hash_text(path);
  Shard& shard = shards[hash % shards.size()];
  const std::scoped_lock lock(shard.mutex);
  for (auto [found, last] = shard.by_hash.equal_range(hash); found != last; ++found) {
    path_ = found->second;
    if (path_->text == path) return;
  }
  path_ = &shard.paths.emplace_back(Path{std::string(path), hash});
  shard.by_hash.emplace(hash, path_);
}

const std::string& FileId::path() const {
  static const std::string none;
  return path_ != nullptr ? path_->text : none;
}

Hash hash_span(Span span) { return hash_combine(span.file.hash(), Hash{span.begin} << 32 | span.end); }

}  // namespace pipelint
