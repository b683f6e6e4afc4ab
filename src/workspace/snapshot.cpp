#include "workspace/snapshot.h"

#include <algorithm>

#include "base/path.h"

namespace pipelint {
namespace {

uint64_t next_serial() {
  static std::atomic<uint64_t> serial = 0;
  return ++serial;
}

// The tree is asked outside the lock; if two threads race, the first answer stands for both.
template <class Answer, class Ask>
Answer ask_once(std::mutex& mutex, std::unordered_map<FileId, Answer>& answers, FileId path, const Ask& ask) {
  {
    const std::scoped_lock lock(mutex);
    if (const auto found = answers.find(path); found != answers.end()) return found->second;
  }
  Answer answer = ask();
  const std::scoped_lock lock(mutex);
  return answers.try_emplace(path, std::move(answer)).first->second;
}

}  // namespace

Snapshot::Snapshot(std::shared_ptr<const FileTree> tree, std::shared_ptr<const Snapshot> previous,
                   const std::atomic<bool>* cancelled)
    : tree_(std::move(tree)), previous_(std::move(previous)), cancelled_(cancelled), serial_(next_serial()) {
  if (!previous_) return;
  const std::scoped_lock lock(previous_->mutex_);
  files_.reserve(previous_->files_.size());
  listings_.reserve(previous_->listings_.size());
  slots_.reserve(previous_->slots_.size());
}

void Snapshot::finish() {
  previous_ = nullptr;
  cancelled_ = nullptr;
}

SourcePtr Snapshot::read(FileId path) const {
  return ask_once(mutex_, files_, path, [&] { return tree_->read(path.path()); });
}

ListingPtr Snapshot::list(FileId folder) const {
  return ask_once(mutex_, listings_, folder, [&] { return tree_->list(folder.path()); });
}

EntryKind Snapshot::kind(FileId path) const {
  if (path.path().empty()) return EntryKind::Folder;
  const FolderEntry* entry = list(FileId(paths::parent(path.path())))->find(paths::file_name(path.path()));
  return entry != nullptr ? entry->kind : EntryKind::Missing;
}

std::vector<SourcePtr> Snapshot::files_read() const {
  std::vector<SourcePtr> files;
  const std::scoped_lock lock(mutex_);
  for (const auto& [path, file] : files_) {
    if (file) files.push_back(file);
  }
  std::sort(files.begin(), files.end(), [](const SourcePtr& a, const SourcePtr& b) { return a->id < b->id; });
  return files;
}

Snapshot::Slot& Snapshot::slot(const std::string& key) {
  const std::scoped_lock lock(mutex_);
  return slots_[key];
}

Snapshot::RecordPtr Snapshot::finished_unit(const std::string& key) const {
  std::call_once(indexed_, [&] {
    index_.reserve(slots_.size());
    std::vector<const UnitRecord*> pending{&root_};
    while (!pending.empty()) {
      const UnitRecord* record = pending.back();
      pending.pop_back();
      for (const RecordPtr& child : record->children) {
        if (index_.try_emplace(child->key, child).second) pending.push_back(child.get());
      }
    }
  });
  const auto found = index_.find(key);
  return found != index_.end() ? found->second : nullptr;
}

Snapshot::RecordPtr Snapshot::reusable_unit(const std::string& key, const FactHashes& facts) {
  RecordPtr record = previous_ ? previous_->finished_unit(key) : nullptr;
  if (!record || !readings_hold(*record)) return nullptr;
  for (const auto& [name, hash] : record->facts) {
    if (facts(name) != hash) return nullptr;
  }
  return record;
}

// A child's facts need no check here: they derive from what its ancestors read.
bool Snapshot::readings_hold(const UnitRecord& record) const {
  const uint64_t last_check = record.last_check;
  if (last_check >> 1 == serial_) return (last_check & 1) != 0;
  const bool hold = std::all_of(record.readings.begin(), record.readings.end(),
                                [&](const Reading& reading) { return answer(reading) == reading.answer; }) &&
                    std::all_of(record.children.begin(), record.children.end(),
                                [&](const RecordPtr& child) { return readings_hold(*child); });
  record.last_check = serial_ << 1 | (hold ? 1 : 0);
  return hold;
}

Hash Snapshot::answer(const Reading& reading) const {
  if (reading.kind == Reading::Kind::Listing) return list(reading.path)->hash;
  if (reading.kind == Reading::Kind::Entry) return static_cast<Hash>(kind(reading.path));
  const SourcePtr file = read(reading.path);
  return file ? file->hash : 0;
}

}  // namespace pipelint
