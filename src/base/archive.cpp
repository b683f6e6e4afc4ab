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

size_t ArchiveReader::long_number() {
  size_t value = 0;
  for (int shift = 0; shift < 64; shift += 7) {
    const auto byte = static_cast<unsigned char>(take(1)[0]);
    value |= size_t{byte & 0x7fU} << shift;
    if (byte < 0x80) break;
  }
  return value;
}

FileId ArchiveReader::new_file() { return files_.emplace_back(take(number())); }

}  // namespace pipelint
