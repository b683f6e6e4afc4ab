#include "lsp/workspace.h"

#include <utility>

#include "base/error.h"
#include "base/path.h"

namespace pipelint::lsp {

Workspace::Workspace(const std::string& root)
    : root_(root), disk_(std::make_shared<CachedDisk>(root)), buffers_(disk_) {}

void Workspace::set_scope(Scope scope) {
  is_stale_ |= scope.paths != scope_.paths;
  scope_ = std::move(scope);
}

void Workspace::set_buffer(const std::string& path, const std::string& text) {
  if (!paths::is_within(paths::parent(path), root_)) return;
  buffers_.set(file_at(path).path(), text);
  want_fixes_in(path);
  is_stale_ = true;
}

void Workspace::unset_buffer(const std::string& path) {
  if (!paths::is_within(paths::parent(path), root_)) return;
  buffers_.unset(file_at(path).path());
  fixes_for_.paths.erase(file_at(path).path());
  is_stale_ = true;
}

void Workspace::want_fixes_in(const std::string& path) {
  if (paths::is_within(paths::parent(path), root_))
    is_stale_ |= fixes_for_.paths.insert(file_at(path).path()).second;
}

bool Workspace::refresh_disk() {
  const bool has_changed = disk_->refresh();
  is_stale_ |= has_changed;
  return has_changed;
}

FileId Workspace::file_at(const std::string& path) const { return FileId(paths::relative(path, root_)); }

std::string Workspace::path_of(FileId file) const { return paths::join(root_, file.path()); }

Request Workspace::request() const {
  return {.tree = std::make_shared<OverlayTree>(buffers_), .scope = scope_, .fixes_for = fixes_for_};
}

// The last good analysis outlives a fault, so that its units serve again when the fault is mended.
void Workspace::update(const std::atomic<bool>* cancelled) {
  Request next = request();
  next.cancelled = cancelled;
  try {
    auto replaced =
        std::exchange(analysis_, std::make_unique<const Analysis>(analyze(next, analysis_.get())));
    freeing_ = std::async(std::launch::async, [old = std::move(replaced)]() mutable { old = nullptr; });
    fault_ = {};
  } catch (const UserError& error) {
    fault_ = {error.span, error.what()};
  } catch (const std::exception& error) {
    fault_ = {{}, std::string("internal error: ") + error.what()};
  }
  is_stale_ = false;
}

}  // namespace pipelint::lsp
