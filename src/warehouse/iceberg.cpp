#include "warehouse/iceberg.h"

#include "base/text.h"

namespace pipelint::warehouse {
namespace {

struct Type {
  std::string_view name;  // Iceberg's; empty when it is not understood
  double precision = 0;
  double scale = 0;
};

std::string_view iceberg_name(std::string_view name) {
  if (is_one_of(name, {"int", "integer", "smallint", "tinyint"})) return "int";
  if (is_one_of(name, {"long", "bigint"})) return "long";
  if (is_one_of(name, {"float", "real", "float4"})) return "float";
  if (is_one_of(name, {"double", "double precision", "float8"})) return "double";
  if (is_one_of(name, {"decimal", "number", "numeric"})) return "decimal";
  if (is_one_of(name, {"string", "varchar", "text", "char"})) return "string";
  if (is_one_of(name, {"timestamp_ntz", "datetime"})) return "timestamp";
  if (is_one_of(name, {"timestamptz", "timestamp_ltz", "timestamp_tz"})) return "timestamptz";
  if (name == "timestamp") return "either timestamp";
  return is_one_of(name, {"boolean", "date", "time", "binary"}) ? name : "";
}

Type parse_type(std::string_view text) {
  Type type{iceberg_name(base_type(text))};
  const size_t open = text.find('(');
  if (type.name != "decimal") return type;
  if (open == std::string_view::npos) return {type.name, 38};
  const std::vector<std::string_view> sizes = split(text.substr(open + 1, text.find(')') - open - 1), ',');
  const std::optional<double> precision = parse_amount(sizes[0]);
  const std::optional<double> scale = sizes.size() > 1 ? parse_amount(sizes[1]) : 0;
  return precision && scale ? Type{type.name, *precision, *scale} : Type();
}

bool is_whole_number(const Type& type) {
  return type.name == "int" || type.name == "long" || (type.name == "decimal" && type.scale == 0);
}

}  // namespace

bool breaks_iceberg_column(std::string_view old_type, std::string_view new_type, const Table& table) {
  const Type from = parse_type(old_type);
  const Type to = parse_type(new_type);
  if (from.name.empty() || to.name.empty()) return false;
  if (from.name == to.name) return to.scale != from.scale || to.precision < from.precision;
  if ((from.name == "int" && to.name == "long") || (from.name == "float" && to.name == "double"))
    return false;
  // What a bare `timestamp` means depends on the engine and the session.
  const bool either = from.name == "either timestamp" || to.name == "either timestamp";
  if (either && contains(from.name, "timestamp") && contains(to.name, "timestamp")) return false;
  // Snowflake shows an int as NUMBER(10, 0) and a long as NUMBER(19, 0).
  const auto digits = [](const Type& type) {
    return type.name == "int" ? 10 : type.name == "long" ? 19 : type.precision;
  };
  if (table.is_snowflake && is_whole_number(from) && is_whole_number(to) && digits(from) == digits(to))
    return false;
  return !(table.iceberg_version >= 3 && from.name == "date" && to.name.ends_with("timestamp"));
}

}  // namespace pipelint::warehouse
