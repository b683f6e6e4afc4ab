#include "lang/sheet/sheet.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

#include "base/csv.h"
#include "base/text.h"

namespace pipelint::sheet {
namespace {

constexpr size_t kTitleRows = 50;

// Spreadsheets leave no-break spaces, which are stray bytes in a file that is not UTF-8.
std::string tidy_cell(const std::string& cell) {
  const std::string spaced = replace_all(replace_all(cell, "\xC2\xA0", " "), "\xE2\x80\xAF", " ");
  return std::string(trim(replace_all(spaced, kUnknownCharacter, " ")));
}

// Moves `at` past the row that starts there.
Row read_row(const SourceFile& file, size_t& at, char separator) {
  Row row{.span = file.span(at, at)};
  for (const CsvCell& cell : read_csv_row(file.text, at, separator, QuoteAfterSpace::Opens)) {
    row.cells.push_back(tidy_cell(cell.text));
    row.span.end = static_cast<uint32_t>(cell.end);
  }
  return row;
}

std::vector<std::string> headings_in(const Row& row) {
  std::vector<std::string> headings;
  headings.reserve(row.cells.size());
  for (const std::string& cell : row.cells) headings.push_back(heading_of(cell));
  return headings;
}

// The mark that sets off its fraction; nothing when one mark before three digits may set off thousands too.
std::optional<char> decimal_mark(std::string_view digits, char separator, bool is_whole) {
  const size_t last = digits.find_last_of(".,");
  if (last == std::string_view::npos) return '.';
  const char mark = digits[last];
  const char other = mark == '.' ? ',' : '.';
  if (contains(digits, {&other, 1})) return mark;
  if (digits.find(mark) != last) return other;
  if (digits.size() - last != 4 || last == 0 || last > 3 || digits[0] == '0') return mark;
  if (is_whole) return other;
  if (separator == ',') return '.';
  return separator == ';' && mark == ',' ? std::optional(mark) : std::nullopt;
}

}  // namespace

std::string heading_of(std::string_view text) {
  std::string heading = to_lower(text);
  std::erase_if(heading,
                [](char c) { return !is_letter(c) && !is_digit(c) && static_cast<unsigned char>(c) < 0x80; });
  return heading;
}

Sheet::Sheet(const SourceFile& file, const std::vector<std::string>& required, std::string_view kind)
    : file_(file) {
  if (!file.problem.empty())
    throw error_at(file, 0, fmt::format("the export {}; save it as CSV", file.problem));
  std::vector<std::string> fewest_missing = required;
  Span nearest;
  for (const char separator : {',', ';', '\t', '|'}) {
    size_t at = 0;
    for (size_t rows = 0; rows < kTitleRows && at < file.text.size(); ++rows) {
      const Row row = read_row(file, at, separator);
      headings_ = headings_in(row);
      std::vector<std::string> missing = required;
      std::erase_if(missing, [&](const std::string& name) { return has_item(headings_, heading_of(name)); });
      if (missing.size() < fewest_missing.size())
        std::tie(fewest_missing, nearest) = std::pair(missing, row.span);
      if (!missing.empty()) continue;
      separator_ = separator;
      at_ = at;
      return;
    }
  }
  throw error_at(file, nearest.begin,
                 fmt::format("no row names the column{} {}, which {} needs",
                             fewest_missing.size() == 1 ? "" : "s", quoted_list(fewest_missing), kind));
}

std::optional<Row> Sheet::next_row() {
  while (at_ < file_.text.size()) {
    Row row = read_row(file_, at_, separator_);
    const bool is_empty = std::ranges::all_of(row.cells, &std::string::empty);
    if (!is_empty && (heading_of(row.cells[0]) != headings_[0] || headings_in(row) != headings_)) return row;
  }
  return std::nullopt;
}

std::string_view Sheet::cell(const Row& row, std::string_view heading) const {
  const std::string wanted = heading_of(heading);
  for (size_t at = 0; at < std::min(headings_.size(), row.cells.size()); ++at) {
    if (headings_[at] == wanted && !row.cells[at].empty()) return row.cells[at];
  }
  return {};
}

std::optional<double> Sheet::amount(const Row& row, std::string_view heading) const {
  return number(row, heading, false);
}

std::optional<double> Sheet::count(const Row& row, std::string_view heading) const {
  return number(row, heading, true);
}

std::optional<double> Sheet::number(const Row& row, std::string_view heading, bool is_whole) const {
  const std::string_view written = cell(row, heading);
  if (written.empty() || written == "-" || equals_ignoring_case(written, "null")) return std::nullopt;
  std::string digits = replace_all(replace_all(written, " ", ""), "'", "");
  const std::optional<char> mark = decimal_mark(digits, separator_, is_whole);
  if (!mark) {
    throw fault(
        row, fmt::format("`{}` under `{}` is ambiguous: its mark may set off thousands or a fraction; save "
                         "the export with commas between cells",
                         written, heading));
  }
  std::erase(digits, *mark == '.' ? ',' : '.');
  std::ranges::replace(digits, ',', '.');
  static const RE2 plain(R"(((?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,2})?))");
  double value = 0;
  if (!RE2::FullMatch(digits, plain, &value))
    throw fault(row, fmt::format("`{}` under `{}` is not a number of 0 or more", written, heading));
  return value;
}

UserError Sheet::fault(const Row& row, std::string_view message) const {
  return error_at(file_, row.span.begin, message);
}

}  // namespace pipelint::sheet
