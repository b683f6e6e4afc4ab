#include "lang/sql/signatures.h"

#include <fmt/core.h>

#include <unordered_map>
#include <vector>

#include "base/text.h"
#include "lang/sql/dialect_table.h"
#include "lang/sql/functions.h"
#include "lang/sql/lexer.h"
#include "lang/sql/words.h"

namespace pipelint::sql {
namespace {

constexpr size_t kAnyNumber = SIZE_MAX;

struct Signature {
  Dialects dialects;
  size_t fewest = 0;
  size_t most = 0;
  std::string_view functions;
};

// The first row that names a function and the dialect counts.
std::span<const Signature> signatures() {
  using enum Dialect;
  using dialects::kAll;
  static constexpr Signature kRows[] = {
      {{Snowflake, Trino}, 2, kAnyNumber, "coalesce"},
      {{Snowflake, BigQuery, Postgres, Redshift, Databricks}, 1, 1, "min max"},
      {{BigQuery, Postgres, Redshift}, 1, 1, "count"},
      {{Trino, DuckDb}, 0, 1, "count"},
      {{Postgres, Redshift, Trino, DuckDb}, 1, 2, "round"},
      {{BigQuery, Postgres, Redshift, DuckDb}, 3, 3, "replace"},
      {{Snowflake, Redshift, Databricks, Trino, DuckDb}, 2, 2, "date_trunc"},
      {{Snowflake, BigQuery, Redshift, Databricks, Trino, DuckDb}, 1, 1, "length"},
      {{Snowflake, BigQuery, Postgres, Redshift, Trino, DuckDb}, 0, 0, "row_number"},
      {{Snowflake, BigQuery, Postgres, Redshift, Trino, DuckDb}, 1, 3, "lag lead"},
      {{Snowflake, Postgres, Redshift, Databricks, Trino, DuckDb}, 3, 3, "split_part"},
      {{Snowflake, BigQuery, Databricks, DuckDb}, 2, 2, "ifnull"},
      {{Snowflake, Databricks}, 2, 2, "nvl add_months"},
      {{Snowflake, Redshift, Databricks}, 3, 3, "nvl2"},
      {{Snowflake, Redshift}, 3, 3, "dateadd datediff"},
      {{Snowflake, Postgres, Redshift, Databricks}, 2, 2, "date_part"},
      {{Snowflake}, 3, 3, "iff timeadd timediff timestampadd timestampdiff date_from_parts"},
      {{Snowflake}, 2, 2, "div0 div0null equal_null split startswith endswith contains"},
      {{Snowflake}, 1, 1, "zeroifnull nullifzero count_if array_size year month day"},
      {{Snowflake}, 1, 2, "to_date try_to_date listagg"},
      {{Snowflake}, 2, 3, "convert_timezone"},
      {{Snowflake}, 3, kAnyNumber, "decode"},
      {{BigQuery, Databricks, DuckDb}, 3, 3, "if"},
      {{BigQuery, Trino, DuckDb}, 3, 3, "date_diff"},
      {{BigQuery}, 3, 3, "datetime_diff timestamp_diff time_diff"},
      {{BigQuery},
       2,
       2,
       "date_add date_sub datetime_add datetime_sub timestamp_add timestamp_sub safe_divide "
       "parse_date starts_with ends_with regexp_contains"},
      {{BigQuery}, 2, 3, "datetime_trunc timestamp_trunc format_date"},
      {{BigQuery}, 1, 1, "countif array_length"},
      {{Postgres}, 2, 2, "string_agg to_date"},
      {{Databricks}, 2, 3, "datediff"},
      {{Databricks, Unknown}, 0, 1, "ntile"},
      {{Trino}, 3, 3, "date_add"},
      {{Trino}, 2, 3, "if"},
      {{Trino}, 2, 2, "date_format date_parse element_at"},
      {{Trino}, 2, kAnyNumber, "concat"},
      {{DuckDb}, 3, 3, "datediff"},
      {{DuckDb}, 2, 2, "strftime"},
      {kAll, 1, 1, "abs avg lower md5 sum upper ntile"},
      {kAll, 1, 2, "min max length first_value last_value"},
      {kAll, 1, 3, "round"},
      {kAll, 1, kAnyNumber, "coalesce greatest least"},
      {kAll, 2, 2, "nullif left right power"},
      {kAll, 2, 3, "date_trunc replace substr substring lpad rpad"},
  };
  return kRows;
}

const Signature* find_signature(std::string_view function, Dialect dialect) {
  static const auto by_name = [] {
    std::unordered_map<std::string_view, std::vector<const Signature*>> rows;
    for (const Signature& row : signatures()) {
      for (const std::string_view name : split(row.functions, ' ')) rows[name].push_back(&row);
    }
    return rows;
  }();
  const auto found = by_name.find(function);
  if (found == by_name.end()) return nullptr;
  const auto row =
      std::ranges::find_if(found->second, [&](const Signature* own) { return own->dialects.has(dialect); });
  return row == found->second.end() ? nullptr : *row;
}

Fault call_fault(const Expr& call, Range range, std::string message, std::string help) {
  return {.kind = FaultKind::InvalidCall,
          .name = std::string(call.text),
          .message = std::move(message),
          .help = std::move(help),
          .range = range,
          .context = call.range};
}

std::optional<Fault> check_count(const Expr& call, Dialect dialect) {
  const Signature* signature = find_signature(call.text, dialect);
  const size_t count = call.operands.size();
  if (signature == nullptr || (count >= signature->fewest && count <= signature->most)) return {};
  const bool is_short = count < signature->fewest;
  const std::string_view bound = signature->fewest == signature->most ? ""
                                 : is_short                           ? "at least "
                                                                      : "at most ";
  return call_fault(call, call.range,
                    fmt::format("`{}` takes {}{}, and is given {}", call.text, bound,
                                count_of(is_short ? signature->fewest : signature->most, "argument"), count),
                    "check its arguments, and where its brackets close");
}

// Which argument is a date part, if one is.
std::optional<size_t> date_part_place(std::string_view function, Dialect dialect) {
  if (dialect == Dialect::Unknown) return {};
  if (dialect == Dialect::BigQuery) {
    if (is_one_of(function, {"date_trunc", "datetime_trunc", "timestamp_trunc", "last_day"})) return 1;
    if (is_one_of(function, {"date_diff", "datetime_diff", "timestamp_diff", "time_diff"})) return 2;
    return {};
  }
  const bool leads =
      function == "date_trunc" ||
      (dialects::kLeadingDateParts.has(dialect) && is_one_of(function, {"dateadd", "datediff"})) ||
      (dialect == Dialect::Trino && is_one_of(function, {"date_add", "date_diff"}));
  return leads ? std::optional<size_t>(0) : std::nullopt;
}

std::optional<Fault> check_date_part(const Expr& call, Dialect dialect) {
  const std::optional<size_t> place = date_part_place(call.text, dialect);
  if (!place || *place >= call.operands.size()) return {};
  const auto quoted_part = [](const Expr* argument) {
    const bool is_string = argument->kind == ExprKind::Literal && unquoted(argument->text) != argument->text;
    return is_string && is_date_part(to_lower(unquoted(argument->text)));
  };
  const auto quoted = std::ranges::find_if(call.operands, quoted_part);
  const Expr& part = *call.operands[*place];
  if (quoted != call.operands.end() && (dialect == Dialect::BigQuery || !quoted_part(&part))) {
    const std::string word = to_lower(unquoted((*quoted)->text));
    if (dialect != Dialect::BigQuery)
      return call_fault(call, (*quoted)->range, fmt::format("`{}` takes its date part first", call.text),
                        "change the order of the arguments");
    return call_fault(call, (*quoted)->range,
                      fmt::format("`{}` takes its date part last, and without quotes", call.text),
                      fmt::format("write `{}(..., {})`", call.text, word));
  }
  if (part.kind != ExprKind::Literal) return {};
  const std::string word = to_lower(unquoted(part.text));
  // Each warehouse has abbreviations of its own, so only a slip in a whole word is sure.
  if (is_date_part(word) || word.size() < 4 || word == "mons") return {};
  for (const std::string_view unit : {"year", "quarter", "month", "week", "hour", "minute", "second"}) {
    if (edit_distance(word, unit) == 1 && trim(word) == word)
      return call_fault(call, part.range, fmt::format("`{}` is not a date part", word),
                        fmt::format("did you mean `{}`?", unit));
  }
  return {};
}

}  // namespace

std::optional<Fault> find_call_fault(const Expr& call, Dialect dialect) {
  if (call.is_qualified || !call.is_plain) return {};
  if (needs_window(call.text) && !call.is_windowed && call.controls.empty() && !call.precedes_hole)
    return call_fault(call, call.range, fmt::format("`{}` has no window", call.text),
                      "add `over (order by ...)`");
  // A star stands for any number of arguments in some dialects.
  const auto is_open = [](const Expr* argument) {
    return argument->kind == ExprKind::Star || argument->kind == ExprKind::Unknown;
  };
  if (std::ranges::any_of(call.operands, is_open)) return {};
  std::optional<Fault> fault = check_count(call, dialect);
  return fault ? fault : check_date_part(call, dialect);
}

}  // namespace pipelint::sql
