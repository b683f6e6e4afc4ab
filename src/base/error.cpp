#include "base/error.h"

#include <fmt/core.h>

#include "base/line_index.h"
#include "base/source.h"

namespace pipelint {

UserError error_at(const SourceFile& file, size_t offset, std::string_view message) {
  const Position position = LineIndex(file.text).position(offset);
  UserError error(fmt::format("{}:{}:{}: {}", file.id.path(), position.line, position.column, message));
  error.span = file.span(offset, std::min(file.text.find('\n', offset), file.text.size()));
  return error;
}

}  // namespace pipelint
