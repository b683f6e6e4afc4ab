#include "base/line_index.h"

#include <algorithm>

#include "base/utf8.h"

namespace pipelint {

LineIndex::LineIndex(std::string_view text) : text_(text), starts_{0} {
  for (size_t at = text.find('\n'); at != std::string_view::npos; at = text.find('\n', at + 1)) {
    starts_.push_back(static_cast<uint32_t>(at + 1));
  }
}

uint32_t LineIndex::line_of(size_t offset) const {
  return static_cast<uint32_t>(std::upper_bound(starts_.begin(), starts_.end(), offset) - starts_.begin());
}

Position LineIndex::position(size_t offset) const {
  const uint32_t line = line_of(offset);
  const size_t start = line_start(line);
  return {line, static_cast<uint32_t>(count_code_points(text_.substr(start, offset - start)) + 1)};
}

size_t LineIndex::line_start(uint32_t line) const {
  return line > starts_.size() ? text_.size() : starts_[std::max(line, 1U) - 1];
}

std::string_view LineIndex::line_text(uint32_t line) const {
  const std::string_view rest = text_.substr(line_start(line));
  return rest.substr(0, rest.find('\n'));
}

}  // namespace pipelint
