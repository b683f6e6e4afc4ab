#include "workspace/disk.h"

#include <fmt/core.h>

#include "base/error.h"
#include "base/limits.h"
#include "platform/file_writing.h"
#include "platform/native_path.h"

namespace pipelint::disk {

std::string current_folder() {
  const auto folder = platform::real_path(".");
  if (!folder) throw UserError("the current folder no longer exists");
  return *folder;
}

std::string too_large_problem() { return fmt::format("is larger than {} MiB", limits::kFileBytes >> 20); }

std::string problem_of(std::error_code error) {
  if (!error || platform::means_absent(error)) return "";
  return error == std::errc::file_too_large ? too_large_problem() : "cannot be read: " + error.message();
}

Contents read_bytes(const std::string& path, platform::Links links) {
  platform::FileContents file = platform::read_file(path, links, limits::kFileBytes);
  if (file.type == platform::FileType::File) return {std::move(file.bytes), ""};
  return {std::nullopt,
          file.type == platform::FileType::Other ? "is not a regular file" : problem_of(file.error)};
}

SourcePtr read_source(const std::string& path, std::string_view name) {
  Contents contents = read_bytes(path);
  if (contents.bytes) return decode_source(name, std::move(*contents.bytes));
  return contents.problem.empty() ? nullptr : unreadable_source(name, std::move(contents.problem));
}

void write_atomically(const std::string& path, std::string_view bytes) {
  if (const std::error_code error = platform::write_file(path, bytes))
    throw UserError(fmt::format("cannot write {}: {}", platform::to_native(path), error.message()));
}

}  // namespace pipelint::disk
