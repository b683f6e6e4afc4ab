#include "workspace/snapshot.h"

#include <algorithm>

#include "base/parallel.h"
#include "base/path.h"
#include "workspace/unit_cache.h"

namespace pipelint {
namespace {

uint64_t next_serial() {
  static std::atomic<uint64_t> serial = 0;
  return ++serial;
}

// The tree is asked outside the lock; if two threads race, the first answer stands for both.
template <class Answer, class Ask>
const Answer& ask_once(ShardedMap<FileId, Answer>& answers, FileId path, const Ask& ask) {
  const Answer* known = answers.find(path);
  return known != nullptr ? *known : answers.add(path, ask());
}

bool facts_hold(const UnitRecord& record, const FactHashes& facts) {
  return std::all_of(record.facts.begin(), record.facts.end(),
                     [&](const Fact& fact) { return facts && facts(fact.name) == fact.hash; });
}

template <class Item, class Test>
bool all_hold(const std::vector<Item>& items, const Test& holds) {
  constexpr size_t kWorthSharing = 256;
  if (items.size() < kWorthSharing) return std::all_of(items.begin(), items.end(), holds);
  std::atomic<bool> all = true;
  parallel_for(items.size(), [&](size_t at) {
    if (all && !holds(items[at])) all = false;
  });
  return all;
}

}  // namespace

Snapshot::Snapshot(std::shared_ptr<const FileTree> tree, std::shared_ptr<const Snapshot> previous,
                   const std::atomic<bool>* cancelled, std::shared_ptr<UnitCache> cache)
    : tree_(std::move(tree)),
      previous_(std::move(previous)),
      cancelled_(cancelled),
      cache_(std::move(cache)),
      serial_(next_serial()) {
  if (!previous_) return;
  files_.reserve_like(previous_->files_);
  listings_.reserve_like(previous_->listings_);
  slots_.reserve_like(previous_->slots_);
}

void Snapshot::finish() {
  previous_ = nullptr;
  cancelled_ = nullptr;
}

SourcePtr Snapshot::read(FileId path) const {
  return ask_once(files_, path, [&] { return tree_->read(path.path()); });
}

ListingPtr Snapshot::list(FileId folder) const {
  return ask_once(listings_, folder, [&] { return tree_->list(folder.path()); });
}

EntryKind Snapshot::kind(FileId path) const {
  if (path.path().empty()) return EntryKind::Folder;
  const FolderEntry* entry = list(FileId(paths::parent(path.path())))->find(paths::file_name(path.path()));
  return entry != nullptr ? entry->kind : EntryKind::Missing;
}

std::vector<const SourceFile*> Snapshot::files_read() const {
  std::vector<const SourceFile*> files;
  files_.for_each([&](const SourcePtr& file) {
    if (file) files.push_back(file.get());
  });
  return files;
}

Snapshot::RecordPtr Snapshot::finished_unit(Hash key) const {
  if (const Slot* slot = slots_.find(key)) return slot->record;
  std::call_once(indexed_, [&] {
    std::vector<const UnitRecord*> pending = reused_parents_;
    while (!pending.empty()) {
      const UnitRecord* record = pending.back();
      pending.pop_back();
      for (const RecordPtr& child : record->children) {
        if (inner_units_.try_emplace(child->key, &child).second) pending.push_back(child.get());
      }
    }
  });
  const auto found = inner_units_.find(key);
  return found != inner_units_.end() ? *found->second : nullptr;
}

Snapshot::RecordPtr Snapshot::reusable_unit(Hash key, const FactHashes& facts) {
  RecordPtr record = previous_ ? previous_->finished_unit(key) : nullptr;
  if (!record || !readings_hold(*record) || !facts_hold(*record, facts)) return nullptr;
  if (record->children.empty()) return record;
  const std::scoped_lock lock(mutex_);
  reused_parents_.push_back(record.get());
  return record;
}

Snapshot::RecordPtr Snapshot::stored_unit(Hash key, const FactHashes& facts, const Storage& storage) {
  std::optional<ArchiveReader> archive = cache_->find(storage.segment, key);
  if (!archive) return nullptr;
  auto record = std::make_shared<UnitRecord>();
  record->key = key;
  try {
    (*archive)(record->readings, record->facts);
    if (!readings_hold(*record)) return nullptr;
    UnitRecord unused;
    Inputs own(*this, unused);
    record->result = storage.load(*archive, own);
  } catch (const ArchiveEndsEarly&) {
    return nullptr;
  }
  if (!facts_hold(*record, facts)) return nullptr;  // only now: a fact may be read from the cache too
  cache_->note_use(storage, record, false);
  return record;
}

// A child's facts need no check here: they derive from what its ancestors read.
bool Snapshot::readings_hold(const UnitRecord& record) const {
  const uint64_t last_check = record.last_check;
  if (last_check >> 1 == serial_) return (last_check & 1) != 0;
  const bool hold =
      record.is_reusable &&
      all_hold(record.readings, [&](const Reading& reading) { return answer(reading) == reading.answer; }) &&
      all_hold(record.children, [&](const RecordPtr& child) { return readings_hold(*child); });
  record.last_check = serial_ << 1 | (hold ? 1 : 0);
  return hold;
}

Hash Snapshot::answer(const Reading& reading) const {
  if (reading.kind == Reading::Kind::Listing) return list(reading.path)->hash;
  if (reading.kind == Reading::Kind::Entry) return static_cast<Hash>(kind(reading.path));
  if (reading.kind == Reading::Kind::Tracked) return tree_->tracks(reading.path.path()) ? 1 : 0;
  const SourcePtr file = read(reading.path);
  return file ? file->hash : 0;
}

}  // namespace pipelint
