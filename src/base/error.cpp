#include "base/error.h"

#include <fmt/core.h>

#include "base/line_index.h"
#include "base/source.h"

namespace pipelint {

UserError error_at(const SourceFile& file, size_t offset, std::string_view message) {
  const Position position = LineIndex(file.text).position(offset);
  return UserError(fmt::format("{}:{}:{}: {}", file.id.path(), position.line, position.column, message));
}

}  // namespace pipelint
