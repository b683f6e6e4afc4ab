#include "report/places.h"

#include <algorithm>

#include "base/path.h"
#include "platform/native_path.h"
#include "workspace/mount_tree.h"

namespace pipelint::report {
namespace {

std::string way_to(const std::string& path, const std::string& folder) {
  return platform::share_drive(path, folder) ? paths::relative(path, folder) : platform::to_native(path);
}

}  // namespace

std::string Folders::absolute(FileId file) const {
  const auto mounted = find_mount(file.path());
  if (mounted && mounted->index < consumers.size())
    return paths::join(consumers[mounted->index], mounted->path);
  return paths::join(root, file.path());
}

std::string Folders::from_current(FileId file) const {
  const std::string path = way_to(absolute(file), current);
  return path.empty() ? "." : path;
}

std::string Folders::from_root(FileId file) const { return way_to(absolute(file), root); }

const LineIndex& Places::lines(FileId file) {
  if (const auto found = indexes_.find(file); found != indexes_.end()) return found->second;
  const SourcePtr source = analysis_.source(file);  // the snapshot keeps it alive
  return indexes_.emplace(file, source ? std::string_view(source->text) : "").first->second;
}

Range Places::range(Span span) {
  const LineIndex& index = lines(span.file);
  Range range{index.position(span.begin), index.position(std::max(span.begin, span.end))};
  if (range.end.line > range.begin.line && range.end.column == 1) {
    range.end = index.position(index.line_start(range.end.line) - 1);
  }
  return range;
}

}  // namespace pipelint::report
