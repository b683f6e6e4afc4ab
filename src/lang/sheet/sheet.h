// An export as a spreadsheet saves it: with any separator, title rows above its header, and empty rows.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/source.h"

namespace pipelint::sheet {

struct Row {
  std::vector<std::string> cells;  // trimmed
  Span span;
};

// "tablename" for "TABLE_NAME", "Table Name" and "tableName".
std::string heading_of(std::string_view text);

// Each method that cannot understand the file throws a UserError that names the line.
class Sheet {
 public:
  // Its header is the first row that has all of these headings. `kind` names the export for a message.
  Sheet(const SourceFile& file, const std::vector<std::string>& required, std::string_view kind);

  // Passes over empty rows, and the header where it is repeated.
  std::optional<Row> next_row();

  // Empty when there is no such column. Of several with one heading, the first that is filled.
  std::string_view cell(const Row& row, std::string_view heading) const;

  // Nothing for an empty cell. Neither is ever negative.
  std::optional<double> amount(const Row& row, std::string_view heading) const;
  std::optional<double> count(const Row& row, std::string_view heading) const;

  UserError fault(const Row& row, std::string_view message) const;

 private:
  std::optional<double> number(const Row& row, std::string_view heading, bool is_whole) const;

  const SourceFile& file_;
  char separator_ = ',';
  size_t at_ = 0;
  std::vector<std::string> headings_;
};

}  // namespace pipelint::sheet
