#include "report/excerpt.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "base/utf8.h"

namespace pipelint::report {
namespace {

constexpr size_t kLongestLine = 160;
constexpr size_t kContext = 40;

// A span is underlined on its first line only.
struct Mark {
  Span span;
  Position position;
  std::string_view message;
  bool is_main = false;
};

// The part of a line that is shown, in bytes.
struct Window {
  size_t begin = 0;
  size_t end = 0;

  bool operator==(const Window&) const = default;
};

Window window_around(std::string_view line, size_t offset) {
  Window window;
  if (line.size() > kLongestLine && offset > kLongestLine - kContext) window.begin = offset - kContext;
  window.end = std::min(line.size(), window.begin + kLongestLine);
  while (window.begin > 0 && is_continuation_byte(line[window.begin])) --window.begin;
  while (window.end < line.size() && is_continuation_byte(line[window.end])) ++window.end;
  return window;
}

class ExcerptWriter {
 public:
  ExcerptWriter(const Finding& finding, Places& places, const Folders& folders, Painter painter)
      : finding_(finding), places_(places), folders_(folders), painter_(painter) {}

  Excerpt write() {
    std::vector<Mark> marks{{finding_.span, places_.range(finding_.span).begin, finding_.label, true}};
    for (const Label& label : finding_.related)
      marks.push_back({label.span, places_.range(label.span).begin, label.message});
    std::vector<FileId> files;
    for (const Mark& mark : marks) {
      excerpt_.gutter = std::max(excerpt_.gutter, std::to_string(mark.position.line).size());
      if (!has_item(files, mark.span.file)) files.push_back(mark.span.file);
    }
    for (const FileId file : files) {
      std::vector<Mark> own = marks;
      std::erase_if(own, [&](const Mark& mark) { return mark.span.file != file; });
      write_file(own);
    }
    return std::move(excerpt_);
  }

 private:
  void write_row(std::string_view number, std::string_view content) {
    excerpt_.text += painter_.frame(fmt::format("{:>{}} |", number, excerpt_.gutter));
    excerpt_.text += content.empty() ? "\n" : fmt::format(" {}\n", content);
  }

  void write_file(std::vector<Mark>& marks) {
    const Mark& first = marks.front();
    excerpt_.text += fmt::format("{:{}}{} {}:{}:{}\n", "", excerpt_.gutter, painter_.frame("-->"),
                                 printable(folders_.from_current(first.span.file)), first.position.line,
                                 first.position.column);
    write_row("", "");
    std::stable_sort(marks.begin(), marks.end(),
                     [](const Mark& a, const Mark& b) { return a.span.begin < b.span.begin; });
    shown_line_ = 0;
    for (const Mark& mark : marks) write_mark(mark);
    write_row("", "");
  }

  void write_source(const LineIndex& lines, uint32_t number, Window window) {
    const std::string_view line = lines.line_text(number);
    write_row(std::to_string(number),
              fmt::format("{}{}{}", window.begin > 0 ? "..." : "",
                          printable(line.substr(window.begin, window.end - window.begin)),
                          window.end < line.size() ? "..." : ""));
    shown_line_ = number;
    shown_window_ = window;
  }

  void bridge_gap(const LineIndex& lines, uint32_t next) {
    if (shown_line_ == 0 || next <= shown_line_ + 1) return;
    if (next == shown_line_ + 2) {
      write_source(lines, next - 1, window_around(lines.line_text(next - 1), 0));
    } else {
      excerpt_.text += painter_.frame("...") + "\n";
    }
  }

  void write_mark(const Mark& mark) {
    const LineIndex& lines = places_.lines(mark.span.file);
    const uint32_t number = mark.position.line;
    const std::string_view line = lines.line_text(number);
    const size_t begin = std::min(mark.span.begin - lines.line_start(number), line.size());
    const Window window = window_around(line, begin);
    bridge_gap(lines, number);
    if (number != shown_line_ || window != shown_window_) write_source(lines, number, window);

    const size_t length = std::min<size_t>(mark.span.end - mark.span.begin, window.end - begin);
    const size_t indent = display_width(printable(line.substr(window.begin, begin - window.begin))) +
                          (window.begin > 0 ? 3 : 0);
    std::string underline(std::max<size_t>(display_width(printable(line.substr(begin, length))), 1),
                          mark.is_main ? '^' : '-');
    if (!mark.message.empty()) underline += " " + printable(mark.message);
    write_row("", std::string(indent, ' ') + (mark.is_main ? painter_.severity(finding_.severity, underline)
                                                           : painter_.frame(underline)));
  }

  const Finding& finding_;
  Places& places_;
  const Folders& folders_;
  Painter painter_;
  Excerpt excerpt_;
  uint32_t shown_line_ = 0;
  Window shown_window_;
};

}  // namespace

Excerpt render_excerpt(const Finding& finding, Places& places, const Folders& folders, Painter painter) {
  return ExcerptWriter(finding, places, folders, painter).write();
}

}  // namespace pipelint::report
