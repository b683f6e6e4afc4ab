#include "warehouse/templates.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <optional>

#include "base/text.h"
#include "lang/jinja/evaluator.h"
#include "lang/jinja/lexer.h"
#include "lang/jinja/parse.h"
#include "lang/jinja/text.h"
#include "lang/sql/placeholder.h"

namespace pipelint::warehouse {
namespace {

// Airflow's `params`. Those that the values lack are unknown.
class Params : public jinja::Object {
 public:
  Params(jinja::Heap& heap, const TemplateValues& values) : heap_(heap), values_(values) {}

  std::optional<jinja::Value> attribute(std::string_view name) override {
    const auto found = values_.find(fmt::format("params.{}", name));
    if (found == values_.end() || jinja::has_reserved(found->second)) return std::nullopt;
    return heap_.string(found->second);
  }

 private:
  jinja::Heap& heap_;
  const TemplateValues& values_;
};

// Works out Jinja's expressions, in which all but the given values is unknown.
class Expressions : public jinja::Host {
 public:
  explicit Expressions(const TemplateValues& values) : values_(values) {}

  std::optional<std::string> printed_by(std::string_view tag) {
    if (is_spent_ || jinja::has_reserved(tag)) return std::nullopt;
    const auto& tree = heap_.keep(jinja::parse(tag, {}));
    if (tree->body == nullptr) return std::nullopt;
    try {
      const std::optional<jinja::Value> text = jinja::Evaluator(heap_, *this, {}).render(*tree->body, {});
      if (text && text->is_known_string()) return std::string(text->bytes());
    } catch (const jinja::OverBudget&) {
      is_spent_ = true;
    }
    return std::nullopt;
  }

  std::optional<jinja::Value> global(const jinja::Node& name) override {
    return name.name() == "params" ? heap_.object<Params>(heap_, values_) : unknown();
  }

  std::optional<jinja::Value> filter(std::string_view /*name*/, jinja::Value /*value*/) override {
    return std::nullopt;
  }

  jinja::Value call_undefined(const jinja::Call& /*call*/) override { return unknown(); }

 private:
  jinja::Value unknown() { return heap_.unknown("it is given when the script runs"); }

  const TemplateValues& values_;
  jinja::Heap heap_;
  bool is_spent_ = false;
};

// A variable of a tool that does not use Jinja: GitHub Actions, Helm, Flyway, Terraform, Snowflake's clients.
struct VariableSyntax {
  std::string_view open;
  std::string_view close;
  bool only_in_sql = false;
};

constexpr std::array<VariableSyntax, 5> kVariableSyntaxes = {{
    {"${{", "}}"},
    {"{{", "}}"},
    {"${", "}", true},
    {"&{", "}", true},
    {"<%", "%>", true},
}};

class Expansion {
 public:
  Expansion(const MappedText& source, const TemplateValues& values, bool in_sql)
      : source_(source), text_(source.text()), values_(values), in_sql_(in_sql) {}

  MappedText run() {
    for (size_t at = 0; at < text_.size(); at = std::max(at + 1, copied_)) {
      const char c = text_[at];
      const bool may_open = c == '$' || c == '{' || c == '&' || c == '<' || c == kHole;
      if (may_open && !expand_jinja(at)) expand_variable(at);
    }
    result_.append(source_, copied_);
    return std::move(result_);
  }

 private:
  void replace(size_t begin, size_t end, std::string_view replacement) {
    result_.append(source_, copied_, begin);
    result_.append(replacement, source_.locate(begin, end));
    copied_ = end;
  }

  // Each failure may have read to the end of the text, so a text with many is taken not to be Jinja.
  std::optional<jinja::Tag> jinja_tag(size_t at) {
    constexpr size_t kMostFailures = 16;
    const bool is_shell_length = !in_sql_ && at > 0 && text_.substr(at - 1).starts_with("${#");
    if (!jinja::has_tags(text_.substr(at, 2)) || is_shell_length || failures_ == kMostFailures)
      return std::nullopt;
    if (filled_.empty()) std::ranges::replace_copy(text_, std::back_inserter(filled_), kHole, '_');
    std::optional<jinja::Tag> tag = jinja::read_tag(std::string_view(filled_).substr(at));
    if (!tag) ++failures_;
    return tag;
  }

  size_t offset_of(const jinja::Token& token) const {
    return static_cast<size_t>(token.text.data() - filled_.data());
  }

  bool expand_jinja(size_t at) {
    const std::optional<jinja::Tag> tag = jinja_tag(at);
    if (!tag) return false;
    const size_t end = at + tag->length;
    if (tag->tokens.empty()) {
      replace(at, end, "");
    } else if (const jinja::Token& first = tag->tokens.front(); first.kind == jinja::TokenKind::Data) {
      replace(at, offset_of(first), "");
      keep_raw(offset_of(first) + first.text.size(), end);
    } else if (first.kind == jinja::TokenKind::TagOpen) {
      replace(at, end, " " + unknown({}) + " ");
    } else {
      expand_expression(*tag, at);
    }
    return true;
  }

  void keep_raw(size_t data_end, size_t block_end) {
    for (size_t at = copied_; at < data_end; ++at) {
      if (text_[at] == kHole) replace(at, at + 1, unknown({}));
    }
    replace(data_end, block_end, "");
  }

  void expand_expression(const jinja::Tag& tag, size_t at) {
    const jinja::Token& open = tag.tokens.front();
    const size_t inside = at + open.text.size();
    const std::string_view expression = trim(text_.substr(inside, offset_of(tag.tokens.back()) - inside));
    const std::optional<std::string> printed = expressions_.printed_by(text_.substr(at, tag.length));
    size_t begin = at;
    while (open.text.ends_with('-') && begin > copied_ && is_space(text_[begin - 1])) --begin;
    replace(begin, at + tag.length, printed ? *printed : value_of(expression));
  }

  void expand_variable(size_t at) {
    const std::string_view rest = text_.substr(at);
    if (rest[0] == kHole) return replace(at, at + 1, unknown({}));
    if (in_sql_ && rest[0] == '&' && rest.size() > 1 && is_letter(rest[1])) {
      const std::string_view name(rest.begin() + 1,
                                  std::find_if_not(rest.begin() + 1, rest.end(), is_word_char));
      return replace(at, at + 1 + name.size(), value_of(name));
    }
    // `$${{ x }}` opens a body in SQL.
    if (in_sql_ && rest.starts_with("${{")) return;
    for (size_t index = 0; index < kVariableSyntaxes.size(); ++index) {
      const VariableSyntax& syntax = kVariableSyntaxes[index];
      if (!rest.starts_with(syntax.open) || (syntax.only_in_sql && !in_sql_) || never_closed_[index])
        continue;
      const size_t close = rest.find(syntax.close, syntax.open.size());
      never_closed_[index] = close == std::string_view::npos;
      if (never_closed_[index]) continue;
      const std::string_view name = trim(rest.substr(syntax.open.size(), close - syntax.open.size()));
      return replace(at, at + close + syntax.close.size(), value_of(name));
    }
  }

  std::string value_of(std::string_view name) const {
    const auto found = values_.find(name);
    return found != values_.end() ? found->second : unknown(name);
  }

  std::string unknown(std::string_view expression) const {
    if (!in_sql_) return {kHole};
    constexpr Hash kNumbers = 99'999'999;
    const auto number = static_cast<uint32_t>(expression.empty() ? 0 : hash_text(expression) % kNumbers + 1);
    return sql::placeholder_text(sql::PlaceholderKind::Hole, number);
  }

  const MappedText& source_;
  std::string_view text_;
  std::string filled_;  // the text with a letter for each hole, as Jinja's lexer needs it
  const TemplateValues& values_;
  bool in_sql_;
  Expressions expressions_{values_};
  MappedText result_;
  size_t copied_ = 0;
  size_t failures_ = 0;
  std::array<bool, kVariableSyntaxes.size()> never_closed_ = {};
};

}  // namespace

MappedText expand_in_command(const MappedText& text, const TemplateValues& values) {
  return Expansion(text, values, false).run();
}

MappedText expand_in_sql(const MappedText& text, const TemplateValues& values) {
  return Expansion(text, values, true).run();
}

}  // namespace pipelint::warehouse
