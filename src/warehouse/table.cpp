#include "warehouse/table.h"

#include <charconv>
#include <utility>

#include "base/text.h"
#include "base/utc.h"
#include "lang/sql/lineage.h"
#include "lang/sql/parser.h"
#include "lang/sql/placeholder.h"

namespace pipelint::warehouse {
namespace {

using sql::Expr;
using sql::ExprKind;
using Form = KeyPart::Form;

void collect_columns(const Expr& expression, const MappedText& text, KeyPart& part) {
  if (expression.kind == ExprKind::Unknown || expression.kind == ExprKind::Opaque) part.form = Form::Unknown;
  if (expression.kind == ExprKind::Column) {
    const sql::Name& name = expression.path.back();
    part.columns.push_back({to_lower(name.text), text.locate(name.range.begin, name.range.end)});
  }
  for (const sql::Exprs inner : {expression.operands, expression.controls}) {
    for (const Expr* operand : inner) collect_columns(*operand, text, part);
  }
}

bool is_cast(const Expr& expression) {
  return expression.kind == ExprKind::Cast || expression.kind == ExprKind::TryCast;
}

bool gives_time(const Expr& expression) {
  const std::string name = to_lower(expression.text);
  if (is_cast(expression)) return name == "date" || is_timestamp_type(name);
  if (expression.kind != ExprKind::Call) return false;
  const auto names_unit = [](const Expr* argument) {
    return argument->kind == ExprKind::Literal && !is_digit(argument->text.back());
  };
  if (name == "trunc") return std::any_of(expression.operands.begin(), expression.operands.end(), names_unit);
  return is_one_of(name,
                   {"date", "to_date", "try_to_date", "date_trunc", "time_slice", "last_day", "year"}) ||
         contains(name, "to_timestamp");
}

bool rounds(const Expr& expression) {
  if (expression.kind == ExprKind::Operator) return expression.text == "/";
  return expression.kind == ExprKind::Call &&
         is_one_of(expression.text, {"round", "trunc", "truncate", "floor", "ceil"});
}

KeyPart describe_part(const Expr& expression, sql::Range range, const MappedText& text) {
  KeyPart part{.text = text.text().substr(range.begin, range.end - range.begin),
               .span = text.locate(range.begin, range.end)};
  collect_columns(expression, text, part);
  if (sql::has_placeholder(part.text) || part.form == Form::Unknown) return {Form::Unknown, "...", part.span};
  if (expression.kind == ExprKind::Column) {
    part.form = Form::Column;
  } else if (gives_time(expression)) {
    part.form = Form::Time;
  } else if (part.columns.size() == 1 && rounds(expression)) {
    part.form = Form::Rounded;
  } else if (part.columns.size() == 1 && is_cast(expression)) {
    part.form = Form::Cast;
  }
  std::replace(part.text.begin(), part.text.end(), '\n', ' ');
  return part;
}

// Hands over the parts of `linear(a, b)` and `(a, b)` too.
void read_parts(sql::Parser& parser, const MappedText& text, std::vector<KeyPart>& parts) {
  while (!parser.at_end()) {
    const size_t start = parser.position();
    const Expr* expression = parser.parse_expression();
    const size_t end = parser.position();
    while (!parser.at_end() && !parser.at(",")) parser.skip();
    const sql::Range range = parser.range_from(start);
    if (parser.position() > end) {
      parts.push_back({Form::Unknown, "...", text.locate(range.begin, range.end)});
    } else if (expression->kind == ExprKind::Call && is_one_of(expression->text, {"", "linear"})) {
      for (const Expr* inner : expression->operands)
        parts.push_back(describe_part(*inner, inner->range, text));
    } else {
      parts.push_back(describe_part(*expression, range, text));
    }
    parser.accept(",");
  }
}

std::optional<double> seconds_per_unit(std::string_view property) {
  if (property == "data_retention_time_in_days") return kSecondsPerDay;
  if (property == "history.expire.max-snapshot-age-ms") return 0.001;
  if (property == "vacuum_max_snapshot_age_seconds") return 1;
  return std::nullopt;
}

}  // namespace

Column column_from(const sql::Column& output) {
  return {{output.name, output.item},
          {output.type, output.definition},
          output.truncated_time,
          {},
          output.constant};
}

std::vector<KeyPart> parse_key_parts(const MappedText& text) {
  Arena arena;
  sql::Parser parser(text.text(), sql::Dialect::Snowflake, arena);
  std::vector<KeyPart> parts;
  read_parts(parser, text, parts);
  return parts;
}

std::string ClusterKey::display() const {
  std::string text;
  for (const KeyPart& part : parts) text += (text.empty() ? "" : ", ") + part.text;
  return text;
}

const Column* Table::find_column(std::string_view lower_name) const {
  for (const Column& column : columns) {
    if (column.name.value == lower_name) return &column;
  }
  return nullptr;
}

Column* Table::find_column(std::string_view lower_name) {
  return const_cast<Column*>(std::as_const(*this).find_column(lower_name));
}

std::string_view base_type(std::string_view type) { return trim(type.substr(0, type.find('('))); }

bool is_timestamp_type(std::string_view type) {
  return type.starts_with("timestamp") || base_type(type) == "datetime";
}

bool is_retention_property(std::string_view lower_name) { return seconds_per_unit(lower_name).has_value(); }

std::optional<double> retention_seconds(std::string_view lower_name, std::string_view value) {
  const std::optional<double> unit = seconds_per_unit(lower_name);
  const std::optional<double> amount = parse_amount(value);
  return unit && amount ? std::optional(*unit * *amount) : std::nullopt;
}

std::optional<double> parse_amount(std::string_view text) {
  text = trim(text);
  double amount = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), amount);
  const bool is_number = error == std::errc() && end == text.data() + text.size() && is_digit(text[0]);
  return is_number ? std::optional(amount) : std::nullopt;
}

}  // namespace pipelint::warehouse
