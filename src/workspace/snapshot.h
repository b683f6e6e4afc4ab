#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <unordered_map>

#include "workspace/inputs.h"
#include "workspace/unit_record.h"

namespace pipelint {

// One analysis's view of a tree: each file is read once, and each unit is computed or reused once.
class Snapshot {
 public:
  // `previous` may be null. Its units are reused where this tree gives the same answers.
  explicit Snapshot(std::shared_ptr<const FileTree> tree, std::shared_ptr<const Snapshot> previous = nullptr,
                    const std::atomic<bool>* cancelled = nullptr);

  // The inputs of the analysis as a whole, from which units are started.
  Inputs inputs() { return {*this, root_}; }

  // From here on no unit is reused.
  void forget_previous() { previous_ = nullptr; }

  // Lets go of the previous snapshot, so that a series of analyses keeps no chain alive.
  void finish();

  SourcePtr read(FileId path) const;
  ListingPtr list(FileId folder) const;
  EntryKind kind(FileId path) const;

  // The files that have been read, in sorted order.
  std::vector<SourcePtr> files_read() const;

  // How many units were computed and not reused.
  size_t units_computed() const { return units_computed_; }

 private:
  friend class Inputs;
  using RecordPtr = std::shared_ptr<const UnitRecord>;

  struct Slot {
    std::mutex mutex;  // held while the unit runs, so that others who want it wait
    RecordPtr record;
  };

  Slot& slot(const std::string& key);
  RecordPtr finished_unit(const std::string& key) const;
  RecordPtr reusable_unit(const std::string& key, const FactHashes& facts);
  bool readings_hold(const UnitRecord& record) const;
  Hash answer(const Reading& reading) const;

  std::shared_ptr<const FileTree> tree_;
  std::shared_ptr<const Snapshot> previous_;
  const std::atomic<bool>* cancelled_;
  uint64_t serial_;
  UnitRecord root_;
  std::atomic<size_t> units_computed_ = 0;

  mutable std::mutex mutex_;
  mutable std::unordered_map<FileId, SourcePtr> files_;
  mutable std::unordered_map<FileId, ListingPtr> listings_;
  StringMap<Slot> slots_;

  // Every unit under root_, those inside reused ones too. Built when a later snapshot first asks.
  mutable std::once_flag indexed_;
  mutable std::unordered_map<std::string_view, RecordPtr> index_;
};

}  // namespace pipelint
