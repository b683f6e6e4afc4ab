#include "base/archive.h"

#include <algorithm>

namespace pipelint {

// Seven bits a byte, lowest first.
size_t ArchiveWriter::count(size_t known) {
  size_t rest = known;
  for (; rest >= 0x80; rest >>= 7) bytes += static_cast<char>(rest | 0x80);
  bytes += static_cast<char>(rest);
  return known;
}

// A path is written out the first time, and is a number from then on.
void ArchiveWriter::file(FileId file) {
  const auto found = std::find(files_.begin(), files_.end(), file);
  if (count(static_cast<size_t>(found - files_.begin())) < files_.size()) return;
  files_.push_back(file);
  (*this)(file.path());
}

size_t ArchiveReader::number() {
  size_t value = 0;
  for (int shift = 0; shift < 64; shift += 7) {
    unsigned char byte = 0;
    raw(&byte, 1);
    value |= size_t{byte & 0x7fU} << shift;
    if (byte < 0x80) break;
  }
  return value;
}

size_t ArchiveReader::count(size_t /*known*/) {
  const size_t value = number();
  if (value > rest_.size()) throw ArchiveEndsEarly();
  return value;
}

void ArchiveReader::file(FileId& file) {
  if (const size_t index = number(); index < files_.size()) {
    file = files_[index];
    return;
  }
  std::string path;
  (*this)(path);
  file = files_.emplace_back(path);
}

}  // namespace pipelint
