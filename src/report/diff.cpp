#include "report/diff.h"

#include <fmt/core.h>

#include <algorithm>

#include "report/terminal.h"

namespace pipelint::report {
namespace {

constexpr size_t kContextLines = 3;

using Lines = std::vector<std::string_view>;

struct Row {
  char sign = ' ';
  std::string_view line;  // with its line end
};

Lines lines_of(std::string_view text) {
  Lines lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
    text.remove_prefix(lines.back().size());
  }
  return lines;
}

// Myers's search. reach[d][i] is how far into `before` d edits get when i of them are deletions.
class Alignment {
 public:
  Alignment(const Lines& before, const Lines& after) : before_(before), after_(after) {}

  std::vector<Row> rows() {
    for (size_t edits = 0;; ++edits) {
      reach_.emplace_back();
      for (size_t deletions = 0; deletions <= edits; ++deletions) {
        size_t x = start(edits, deletions);
        size_t y = x + edits - 2 * deletions;
        for (; x < before_.size() && y < after_.size() && before_[x] == after_[y]; ++y) ++x;
        reach_.back().push_back(x);
        if (x == before_.size() && y == after_.size()) return trace_back(edits, deletions);
      }
    }
  }

 private:
  bool ends_in_insertion(size_t edits, size_t deletions) const {
    return deletions == 0 ||
           (deletions < edits && reach_[edits - 1][deletions - 1] < reach_[edits - 1][deletions]);
  }

  size_t start(size_t edits, size_t deletions) const {
    if (edits == 0) return 0;
    return ends_in_insertion(edits, deletions) ? reach_[edits - 1][deletions]
                                               : reach_[edits - 1][deletions - 1] + 1;
  }

  std::vector<Row> trace_back(size_t edits, size_t deletions) const {
    std::vector<Row> rows;
    for (;; --edits) {
      const size_t first = start(edits, deletions);
      for (size_t x = reach_[edits][deletions]; x > first; --x) rows.push_back({' ', before_[x - 1]});
      if (edits == 0) return {rows.rbegin(), rows.rend()};
      if (ends_in_insertion(edits, deletions)) {
        rows.push_back({'+', after_[first + edits - 2 * deletions - 1]});
      } else {
        rows.push_back({'-', before_[first - 1]});
        --deletions;
      }
    }
  }

  const Lines& before_;
  const Lines& after_;
  std::vector<std::vector<size_t>> reach_;
};

std::vector<bool> rows_near_changes(const std::vector<Row>& rows) {
  std::vector<bool> near(rows.size());
  for (size_t at = 0; at < rows.size(); ++at) {
    if (rows[at].sign == ' ') continue;
    const size_t end = std::min(rows.size(), at + kContextLines + 1);
    for (size_t other = at - std::min(at, kContextLines); other < end; ++other) near[other] = true;
  }
  return near;
}

std::string hunk_range(size_t lines_before, size_t count) {
  return fmt::format("{},{}", lines_before + (count > 0 ? 1 : 0), count);
}

}  // namespace

std::string render_diff(std::string_view path, const FixedFile& file) {
  const Lines before = file.before ? lines_of(*file.before) : Lines();
  const Lines after = lines_of(file.after);
  const std::vector<Row> rows = Alignment(before, after).rows();
  const std::vector<bool> shown = rows_near_changes(rows);
  const std::string name = printable(path) + (path.find(' ') != std::string_view::npos ? "\t" : "");
  std::string text = fmt::format("--- {}\n+++ b/{}\n", file.before ? "a/" + name : "/dev/null", name);
  for (size_t at = 0, old_line = 0, new_line = 0; at < rows.size();) {
    const bool is_hunk = shown[at];
    size_t old_count = 0;
    size_t new_count = 0;
    std::string body;
    for (; at < rows.size() && shown[at] == is_hunk; ++at) {
      old_count += rows[at].sign != '+' ? 1 : 0;
      new_count += rows[at].sign != '-' ? 1 : 0;
      body += fmt::format("{}{}{}", rows[at].sign, rows[at].line,
                          rows[at].line.ends_with('\n') ? "" : "\n\\ No newline at end of file\n");
    }
    if (is_hunk)
      text += fmt::format("@@ -{} +{} @@\n{}", hunk_range(old_line, old_count),
                          hunk_range(new_line, new_count), body);
    old_line += old_count;
    new_line += new_count;
  }
  return text;
}

}  // namespace pipelint::report
