#include "lang/python/glued_options.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "lang/python/misfit.h"

namespace pipelint::python {
namespace {

struct Literal {
  std::string_view text;  // as written between the quotes
  size_t end = 0;
};

// The next of several literals that stand side by side. One in triple quotes is never an option.
std::optional<Literal> next_literal(std::string_view written, size_t at) {
  while (at < written.size() &&
         (is_space(written[at]) || is_letter(written[at]) || written[at] == '#' || written[at] == '\\'))
    at = written[at] == '#' ? std::min(written.find('\n', at), written.size()) : at + 1;
  if (at == written.size() || (written[at] != '"' && written[at] != '\'')) return std::nullopt;
  const char quote = written[at];
  if (written.substr(at).starts_with(std::string(3, quote))) return std::nullopt;
  for (size_t end = at + 1; end < written.size(); end += written[end] == '\\' ? 2 : 1) {
    if (written[end] == quote) return Literal{written.substr(at + 1, end - at - 1), end + 1};
  }
  return std::nullopt;
}

// "--tray" of "--tray=lower", or "-n"; empty if the text does not start with an option.
std::string_view leading_option(std::string_view text) {
  const std::string_view name = text.substr(0, text.find_first_of("= "));
  const bool is_long = name.size() > 3 && name.starts_with("--") && (is_letter(name[2]) || name[2] == '{');
  return is_long || (name.size() == 2 && name[0] == '-' && is_letter(name[1])) ? name : "";
}

bool are_glued(std::string_view left, std::string_view right, bool has_spaces) {
  if (left.empty() || right.empty() || contains(" =,;-/", left.substr(left.size() - 1))) return false;
  if (left.size() > 1 && left[left.size() - 2] == '\\') return false;
  // An f-string's field may end in a space, but then the text is a command and not one argument.
  if (left.ends_with('}') && !left.ends_with("}}") && has_spaces) return false;
  if (!leading_option(right).empty()) return true;
  return leading_option(left) == left && !left.ends_with('_') && is_word_char(right[0]) && right[0] != '_';
}

}  // namespace

std::optional<Finding> find_glued_options(const SourceFile& source, const Node& item) {
  if (item.kind != NodeKind::String && item.kind != NodeKind::FString) return std::nullopt;
  const std::string_view written = source.slice(item.span);
  if (!contains(written, "-")) return std::nullopt;
  bool has_spaces = false;
  for (std::optional<Literal> left = next_literal(written, 0); left;) {
    const std::optional<Literal> right = next_literal(written, left->end);
    has_spaces |= contains(left->text, " ");
    if (right && are_glued(left->text, right->text, has_spaces)) {
      const std::string_view option =
          leading_option(leading_option(right->text).empty() ? left->text : right->text);
      const size_t seam = item.span.begin + left->end;
      // Most programs read `-nVALUE` as they do `-n VALUE`.
      const bool may_work = left->text.size() == 2 && leading_option(right->text).empty();
      return Finding{
          .severity = may_work ? Severity::Note : Severity::Warning,
          .subject = fmt::format("{}.{}", module_name_at(item.span), option),
          .message = fmt::format("`{}` and `{}` are joined into one argument", left->text, right->text),
          .span = source.span(seam - left->text.size() - 2, item.span.begin + right->end),
          .help = "put a comma between them"};
    }
    left = right;
  }
  return std::nullopt;
}

}  // namespace pipelint::python
