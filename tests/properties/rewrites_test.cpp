// How a file is saved, laid out or commented never changes what is found in it.
#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <random>

#include "base/text.h"
#include "report/places.h"
#include "support/case.h"
#include "support/catch.h"

namespace pipelint::testing {
namespace {

using Rewrite = std::function<std::string(std::string_view path, const std::string& text)>;
enum class Places { Stay, Move };

std::string summary_of(const Case& sample, Places places) {
  const Analysis analysis = analyze(sample.request());
  std::vector<std::string> lines;
  for (const Finding& finding : analysis.findings) {
    // Where the parser gives up, and on what, does depend on the layout.
    const bool is_syntax_error = finding.rule.ends_with("/syntax-error");
    const Position at = report::Places(analysis).range(finding.span).begin;
    lines.push_back(fmt::format(
        "{} {} {} {} {}\n", finding.rule, severity_name(finding.severity), finding.span.file.path(),
        is_syntax_error ? "" : finding.fingerprint,
        places == Places::Stay && !is_syntax_error ? fmt::format("{}:{}", at.line, at.column) : ""));
  }
  std::sort(lines.begin(), lines.end());
  return join(lines, "");
}

void check_all_cases(const Rewrite& rewrite, Places places) {
  static const std::vector<Case> cases = load_cases();
  size_t changed = 0;
  for (const Case& sample : cases) {
    Case rewritten = sample;
    for (Files* files : {&rewritten.files, &rewritten.base_files}) {
      for (auto& [path, text] : *files) text = rewrite(path, text);
    }
    if (rewritten.files == sample.files) continue;
    ++changed;
    INFO(sample.name);
    CHECK(summary_of(rewritten, places) == summary_of(sample, places));
  }
  CHECK(changed > cases.size() / 4);
}

size_t occurrences(std::string_view text, std::string_view part) {
  size_t count = 0;
  for (size_t at = text.find(part); at != std::string_view::npos; at = text.find(part, at + part.size()))
    ++count;
  return count;
}

// Whether a line that starts after this text starts outside every string, tag and comment.
bool is_between_tokens(std::string_view before) {
  const auto is_even = [&](std::string_view quote) { return occurrences(before, quote) % 2 == 0; };
  const auto is_closed = [&](std::string_view open, std::string_view close) {
    return occurrences(before, open) == occurrences(before, close);
  };
  return !before.ends_with("\\\n") && is_even("\"\"\"") && is_even("'") && is_even("$$") &&
         is_closed("{{", "}}") && is_closed("{%", "%}") && is_closed("/*", "*/");
}

// Puts one of the fillers before about half of the lines.
std::string scatter(const std::string& text, const std::vector<std::string>& fillers, std::mt19937& chance) {
  if (contains(text, "pipelint:")) return text;  // a suppression belongs to the next line
  std::string result;
  for (size_t at = 0; at < text.size();) {
    const size_t end = std::min(text.find('\n', at), text.size() - 1) + 1;
    const std::string_view line = trim(std::string_view(text).substr(at, end - at));
    const bool eats_line_end = line.starts_with("{%-") || line.starts_with("{{-") || line.starts_with("{#-");
    if (chance() % 2 == 0 && !eats_line_end && is_between_tokens(std::string_view(text).substr(0, at)))
      result += fillers[chance() % fillers.size()];
    result.append(text, at, end - at);
    at = end;
  }
  return result;
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
  return text;
}

TEST_CASE("CRLF line ends change nothing") {
  check_all_cases([](auto, const std::string& text) { return replaced(text, "\n", "\r\n"); }, Places::Stay);
}

TEST_CASE("a byte order mark and no final newline change nothing") {
  const auto rewrite = [](auto, const std::string& text) {
    if (text.empty() || text.starts_with("\xef")) return text;
    return "\xef\xbb\xbf" + text.substr(0, text.size() - 1);
  };
  check_all_cases(rewrite, Places::Stay);
}

TEST_CASE("tabs and upper-case SQL keywords change no finding") {
  const auto rewrite = [](std::string_view path, const std::string& text) {
    if (path.ends_with(".py") && !contains(text, "\t")) return replaced(text, "    ", "\t");
    if (!path.ends_with(".sql")) return text;
    return replaced(replaced(replaced(text, "\nselect ", "\nSELECT\t"), "\nfrom ", "\nFROM\n\t"), "\n  ",
                    "\n\t");
  };
  check_all_cases(rewrite, Places::Move);
}

TEST_CASE("comments and empty lines change no finding") {
  std::mt19937 chance(GENERATE(1U, 2U));
  const auto rewrite = [&](std::string_view path, const std::string& text) {
    if (text.starts_with("---") || text.starts_with("# ---")) return text;  // its header is YAML
    if (path.ends_with(".py")) return scatter(text, {"\n", "# a >> b, \"\xc3\xa9\n", "  # end)\n"}, chance);
    if (path.ends_with(".sql")) return scatter(text, {"\n", "-- from x; (\n", "/* a, \xc3\xa9 */\n"}, chance);
    const bool has_block_scalar = contains(text, " |") || contains(text, " >");
    if (path.ends_with(".yml") && !has_block_scalar) return scatter(text, {"\n", "# - name: [x\n"}, chance);
    return text;
  };
  check_all_cases(rewrite, Places::Move);
}

}  // namespace
}  // namespace pipelint::testing
