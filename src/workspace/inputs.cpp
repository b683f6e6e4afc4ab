#include "workspace/inputs.h"

#include "base/error.h"
#include "base/path.h"
#include "workspace/snapshot.h"

namespace pipelint {

Inputs::Inputs(Snapshot& snapshot, UnitRecord& record, FactHashes facts)
    : snapshot_(snapshot), record_(record), facts_(std::move(facts)) {}

FileId Inputs::note_reading(Reading::Kind kind, std::string_view path) {
  Reading reading{kind, FileId(path)};
  reading.answer = snapshot_.answer(reading);
  const std::scoped_lock lock(record_.mutex);
  record_.readings.push_back(reading);
  return reading.path;
}

SourcePtr Inputs::read(std::string_view path) {
  return snapshot_.read(note_reading(Reading::Kind::Text, path));
}

ListingPtr Inputs::list(std::string_view folder) {
  return snapshot_.list(note_reading(Reading::Kind::Listing, folder));
}

EntryKind Inputs::kind(std::string_view path) {
  return snapshot_.kind(note_reading(Reading::Kind::Entry, path));
}

std::vector<std::string> Inputs::files_under(std::string_view folder) {
  struct Visit {
    std::string folder;
    bool through_link = false;
  };
  std::vector<std::string> files;
  std::vector<Visit> visits{{std::string(folder)}};
  for (size_t next = 0; next < visits.size(); ++next) {
    const Visit visit = std::move(visits[next]);
    const ListingPtr listing = list(visit.folder);
    if (!listing->problem.empty()) files.push_back(visit.folder);
    for (const FolderEntry& entry : listing->entries) {
      std::string path = visit.folder.empty() ? entry.name : visit.folder + "/" + entry.name;
      if (entry.kind != EntryKind::Folder) {
        files.push_back(std::move(path));
      } else if (!entry.is_link || !visit.through_link) {  // one link on a way down: no loop can form
        visits.push_back({std::move(path), visit.through_link || entry.is_link});
      }
    }
  }
  return files;
}

void Inputs::use_fact(std::string_view name) {
  const std::scoped_lock lock(record_.mutex);
  if (!record_.facts.contains(name)) record_.facts.emplace(name, facts_(name));
}

void Inputs::check_cancelled() const {
  if (snapshot_.cancelled_ != nullptr && *snapshot_.cancelled_) throw Cancelled();
}

std::shared_ptr<const void> Inputs::run_unit(std::string_view type, std::string_view key,
                                             const Compute& compute, const FactHashes& facts) {
  check_cancelled();
  const std::string full_key = std::string(type).append(":").append(key);
  Snapshot::Slot& slot = snapshot_.slot(full_key);
  const std::scoped_lock running(slot.mutex);
  if (!slot.record) slot.record = snapshot_.reusable_unit(full_key, facts);
  if (!slot.record) {
    const auto record = std::make_shared<UnitRecord>();
    record->key = full_key;
    Inputs inputs(snapshot_, *record, facts);
    record->result = compute(inputs);
    slot.record = record;
    ++snapshot_.units_computed_;
  }
  const std::scoped_lock lock(record_.mutex);
  record_.children.push_back(slot.record);
  return slot.record->result;
}

}  // namespace pipelint
